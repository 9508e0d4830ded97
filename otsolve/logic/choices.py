"""Find the ways to make several choices so that some ranking satisfies all that they require.

A *choice* is a list of alternatives, such as the parses of an overt form. An *alternative* adds
ERCs, and may bring further choices, as one step of a derivation brings the next.

Whether any way exists is NP-hard. The search drops every alternative that RCD finds inconsistent
with those taken so far, takes any that is the last of its choice, and otherwise branches on the
choice with the fewest left. This use of inconsistency is from Tesar (2004), "Using inconsistency
detection to overcome structural ambiguity".
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.core.rcd_columns import broken_by, rcd_without
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, from_words, to_matrix

_BRANCHES_KEPT = 1000


class Alternative(NamedTuple):
    """One way to make a choice."""

    marks: NDArray[np.int8]
    """Its ERCs by constraint and then by row: 1 for W, -1 for L and 0 for e."""
    penalty: int = 0
    """What taking it adds to a total that the search may limit; at least 0."""
    brings: Sequence[Hashable] = ()
    """The keys of the choices that must be made too if it is taken."""

    @classmethod
    def of(cls, ercs: ERCSet, penalty: int = 0, brings: Sequence[Hashable] = ()) -> Self:
        """Return the alternative that adds these ERCs."""
        ws, ls = (to_matrix(rows, len(ercs)).view(np.int8) for rows in (ercs.w_rows, ercs.l_rows))
        return cls(ws - ls, penalty, brings)


class Node(NamedTuple):
    """Some choices made. Alternatives are numbered through all the choices."""

    rows: int
    """The set of the rows of ERCs that must hold."""
    chosen: tuple[int, ...]
    """The alternatives taken."""
    open: tuple[list[int], ...]
    """For each choice still to be made, the alternatives that are consistent with those."""


class ChoiceSearch:
    """The tree of consistent ways to make the choices, in the same order every time.

    Parameters
    ----------
    certain : ERCSet
        What must hold whatever is chosen.
    keys : sequence
        A key for each choice that must be made in any case.
    alternatives_of : function
        From a key to its alternatives. It is called once, when the search first needs that
        choice. A choice that several alternatives bring is still made only once.
    most_penalty : int, optional
        The most that the penalties of the alternatives taken may add up to.

    Examples
    --------
    >>> choices = {
    ...     "first": [Alternative.of(ERCSet(["WLe"]), brings=["second"])],
    ...     "second": [Alternative.of(ERCSet([erc])) for erc in ("LeW", "eLW", "LWe")],
    ... }
    >>> search = ChoiceSearch(ERCSet(["eWL"]), ["first"], choices.get)
    >>> list(search.leaves())
    []
    >>> search = ChoiceSearch(ERCSet(["eee"]), ["first"], choices.get)
    >>> [search.picks(leaf) for leaf in search.leaves()]
    [{'first': 0, 'second': 0}, {'first': 0, 'second': 1}]
    """

    def __init__(
        self,
        certain: ERCSet,
        keys: Sequence[Hashable],
        alternatives_of: Callable[[Any], Iterable[Alternative]],
        most_penalty: int | None = None,
    ) -> None:
        self._certain, self._keys = certain.informative() if keys else certain, keys
        self._alternatives_of, self._most_penalty = alternatives_of, most_penalty
        self._numbers: dict[Hashable, list[int]] = {}
        """The alternatives of each choice that has been built."""
        self._built: list[Alternative] = []
        self._key_of: list[Hashable] = []
        self._starts: list[int] = []
        """For each alternative, its first row."""
        self._columns, self._row_count = [(1 << c, 0, 0) for c in range(certain.size)], 0
        self._children: dict[tuple[int, tuple[int, ...]], Node | None] = {}
        """The first branches taken, since one command walks the tree several times."""
        self._certain_marks = Alternative.of(self._certain if keys else certain.with_rows(())).marks
        self._certain_rows = self._add_rows(self._certain_marks)

    @cached_property
    def root(self) -> Node | None:
        """The alternatives that are forced from the start, or None if they are inconsistent."""
        if not is_consistent(self._certain):
            return None
        if not self._keys:
            return Node(0, (), ())
        return self._propagated(self._certain_rows, [], sorted(self._choices(self._keys), key=len))

    @property
    def has_choices(self) -> bool:
        """Whether the search must branch. If not, there is at most one leaf."""
        return bool(self.root and self.root.open)

    def branches(self, node: Node, among: Collection[Hashable] | None = None) -> Iterator[Node]:
        """Yield a node for each alternative of the open choice with fewest, of those ``among``."""
        choice = next(c for c in node.open if among is None or self._key_of[c[0]] in among)
        rest = [other for other in node.open if other is not choice]
        for alternative in choice:
            rows, chosen = node.rows | self._rows(alternative), [*node.chosen, alternative]
            if (key := (rows, tuple(chosen))) in self._children:
                child = self._children[key]
            else:
                child = self._propagated(rows, chosen, rest + self._brought(chosen, -1, rest))
                if len(self._children) < _BRANCHES_KEPT:
                    self._children[key] = child
            if child:
                yield child

    def leaves(self, allowing: ERC | None = None) -> Iterator[Node]:
        """Yield each node that has every choice made; if asked, only those that allow one ERC."""
        start = self.root
        if start and allowing:
            # Without choices, the certain ERCs have no rows yet.
            added = self._certain.with_rows([allowing, *(() if self._keys else self._certain)])
            rows = start.rows | self._add_rows(Alternative.of(added).marks)
            if rcd_without(self._columns, 0, rows)[0]:
                return
            start = self._propagated(rows, list(start.chosen), start.open)
        stack: list[Iterator[Node]] = [iter([start] if start else [])]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
            elif node.open:
                stack.append(self.branches(node))
            else:
                yield node

    def picks(self, node: Node) -> dict[Any, int]:
        """Return the key of each choice made at a node, with the position of its alternative."""
        return dict(map(self._place, sorted(node.chosen)))

    def remaining(self, node: Node) -> dict[Any, list[int]]:
        """Return the key of each open choice, with the positions of the alternatives left."""
        return {self._key_of[c[0]]: [self._place(a)[1] for a in c] for c in node.open}

    def penalty(self, node: Node) -> int:
        """Return the total penalty of the alternatives taken at a node."""
        return sum(map(self._penalty, node.chosen))

    def ercs(self, node: Node) -> ERCSet:
        """Return the certain ERCs and those of the alternatives taken at a node."""
        if not node.chosen:
            return self._certain
        marks = np.hstack([self._certain_marks, *(self._built[a].marks for a in node.chosen)])
        marks = marks.compress((marks < 0).any(axis=0), axis=1)
        ws, ls = np.packbits([marks > 0, marks < 0], axis=1, bitorder="little")
        # ERCs with the same Ws are merged, which leaves far fewer.
        order = np.lexsort(ws)
        ws, ls = ws.take(order, axis=1), ls.take(order, axis=1)
        firsts = np.flatnonzero(np.diff(ws, prepend=~ws[:, :1]).any(axis=0))
        merged = from_words(ws[:, firsts].T), from_words(np.bitwise_or.reduceat(ls, firsts, 1).T)
        size = self._certain.size
        return self._certain.with_rows(ERC(w, l, "", size) for w, l in zip(*merged, strict=True))

    def taken_under(self, order: Iterable[int]) -> Node:
        """Return the node that takes, of each choice, the first alternative that an order allows.

        A choice that has none is left out.
        """
        order, rows, chosen, keys = list(order), self._certain_rows, [], list(self._keys)
        broken = row_count = 0
        for key in keys:
            (choice,) = self._choices([key])
            if row_count != (row_count := self._row_count):
                broken = broken_by(map(self._columns.__getitem__, order), (1 << row_count) - 1)
            if (taken := next((a for a in choice if not broken & self._rows(a)), None)) is not None:
                rows |= self._rows(taken)
                chosen.append(taken)
                keys += [key for key in dict.fromkeys(self._built[taken].brings) if key not in keys]
        return Node(rows, tuple(chosen), ())

    def _propagated(self, rows: int, chosen: list[int], open: Sequence[list[int]]) -> Node | None:
        """Drop the inconsistent alternatives and take the forced ones, until nothing changes."""
        checkpoint("Trying the alternatives")
        while (affordable := self._affordable(chosen, open)) is not None:
            before, columns, open = len(chosen), self._columns, []
            for choice in affordable:
                checkpoint()
                left = [a for a in choice if not rcd_without(columns, 0, rows | self._rows(a))[0]]
                if not left:
                    return None
                if len(left) == 1:
                    rows |= self._rows(left[0])
                    chosen += left
                else:
                    open.append(left)
            open += self._brought(chosen, before, open)
            open.sort(key=len)
            if len(chosen) == before:
                return Node(rows, tuple(chosen), tuple(open))
        return None

    def _brought(self, chosen: list[int], since: int, open: list[list[int]]) -> list[list[int]]:
        """Return the choices that ``chosen[since:]`` bring, unless they are made or open."""
        if not (keys := [key for a in chosen[since:] for key in self._built[a].brings]):
            return []
        known = {self._key_of[a] for each in (chosen, *open) for a in each}
        return self._choices([key for key in keys if key not in known])

    def _affordable(
        self, chosen: list[int], open: Sequence[list[int]]
    ) -> Sequence[list[int]] | None:
        """Return the choices without the alternatives whose penalty is too high, or None."""
        if self._most_penalty is None:
            return open
        penalty = self._penalty
        least = [min(map(penalty, choice), default=0) for choice in open]
        if (spare := self._most_penalty - sum(map(penalty, chosen)) - sum(least)) < 0:
            return None
        pairs = zip(open, least, strict=True)
        return [[a for a in choice if penalty(a) <= own + spare] for choice, own in pairs]

    def _choices(self, keys: Sequence[Hashable]) -> list[list[int]]:
        """Return the alternatives of these choices, and build those that are new."""
        keys, start, before = list(dict.fromkeys(keys)), self._row_count, len(self._built)
        new = {key: list(self._alternatives_of(key)) for key in keys if key not in self._numbers}
        for key, alternatives in new.items():
            self._numbers[key] = [len(self._built) + i for i in range(len(alternatives))]
            for alternative in alternatives:
                self._built.append(alternative)
                self._key_of.append(key)
                self._starts.append(start)
                start += alternative.marks.shape[1]
        if added := self._built[before:]:
            self._add_rows(np.hstack([each.marks for each in added]))
        return [self._numbers[key] for key in keys]

    def _add_rows(self, marks: NDArray[np.int8]) -> int:
        """Put these ERCs after all the rows so far, and return the set of their rows."""
        start, self._row_count = self._row_count, self._row_count + marks.shape[1]
        added = zip(self._columns, from_matrix(marks < 0), from_matrix(marks <= 0), strict=True)
        self._columns = [
            (c, l_rows | ls << start, non_w_rows | non_ws << start)
            for (c, l_rows, non_w_rows), ls, non_ws in added
        ]
        return (1 << marks.shape[1]) - 1 << start

    def _rows(self, alternative: int) -> int:
        return (1 << self._built[alternative].marks.shape[1]) - 1 << self._starts[alternative]

    def _penalty(self, alternative: int) -> int:
        return self._built[alternative].penalty

    def _place(self, alternative: int) -> tuple[Hashable, int]:
        """Return the key of an alternative's choice, and its position there."""
        key = self._key_of[alternative]
        return key, alternative - self._numbers[key][0]
