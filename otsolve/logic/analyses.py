"""Find the analyses of data with hidden structure.

An observed overt form may have several parses, and holds if any of them is optimal. An *analysis*
picks one parse for each form, such that some ranking makes them all optimal. Parses with equal
violations count as one. No ranking gives two analyses, so the rankings that fit the data are the
disjoint union of the analyses' ERC sets. Ordinary data have one analysis, or none.

Whether an analysis exists is NP-hard. The search drops every parse that RCD finds inconsistent
with those chosen so far, chooses any parse that is the last of its form, and otherwise branches
on the form with the fewest parses left. The use of inconsistency to rule out parses is from Tesar
(2004), "Using inconsistency detection to overcome structural ambiguity".
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice, pairwise
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, distinct_parses
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent
from otsolve.core.rcd_columns import Column, rcd_without
from otsolve.core.tableaux import Observation
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, from_words, to_matrix
from otsolve.utils.errors import CheckFailed, InputError

MOST_LISTED = 1000
"""There can be exponentially many analyses, so no more than these are listed."""


@dataclass(frozen=True)
class Parse:
    """The structure that an analysis assigns to an observed form."""

    input: str
    """The input."""
    overt: str
    """What was heard."""
    parse: str
    """The candidate that wins."""
    candidate: int
    """Its number in the tableau, from 1, for files that give all parses the same label."""
    tied: tuple[str, ...] = ()
    """Other parses of the form that have the same violations, and so win with it."""

    def __str__(self) -> str:
        if self.parse == self.overt and not self.tied:
            return f"candidate {self.candidate}"
        return " = ".join((self.parse, *self.tied))


class Node(NamedTuple):
    """A partial analysis. Parses are numbered through all the forms."""

    rows: int
    """The set of the rows that its parses need."""
    chosen: tuple[int, ...]
    """The parses chosen."""
    open: tuple[list[int], ...]
    """For each other form, the parses that are consistent with those."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """One parse for each observed form, such that some ranking makes them all optimal."""

    source: Problem = field(repr=False)
    """The data."""
    rows: tuple[int, ...]
    """For each observation of ``source.hidden``, the row of its parse."""
    ercs: ERCSet
    """What a ranking must satisfy to give these parses, the given rankings included."""

    @cached_property
    def problem(self) -> Problem:
        """The data with only these parses marked, whose ERCs name their winners and losers."""
        return self.source.with_parses(self.rows)

    @cached_property
    def parses(self) -> tuple[Parse, ...]:
        """The parse of each observed form that has any structure beyond what is heard."""
        if isinstance(self.source.data, ERCSet):
            return ()
        chosen = dict(zip((each.position for each in self.source.hidden), self.rows, strict=True))
        return tuple(
            _parse(each, chosen.get(each.position, each.winner))
            for each in self.source.observations
            if each.position in chosen or each.tableau.candidates[each.winner] != each.overt
        )


def _parse(observation: Observation, row: int) -> Parse:
    marks, labels = observation.tableau.violations, observation.tableau.candidates
    own = marks[row].tobytes()
    equal = [other for other in observation.parses if marks[other].tobytes() == own]
    # Praat's labels repeat the overt form.
    typed, shown = (f"{observation.overt} {arrow} " for arrow in ("\\->", "→"))
    first, *tied = dict.fromkeys(labels[i].removeprefix(typed).removeprefix(shown) for i in equal)
    return Parse(observation.input, observation.overt, first, equal[0] + 1, tuple(tied))


def disputed(parses: Sequence[Sequence[Parse]]) -> list[tuple[Parse, ...]]:
    """From the parses of each analysis, keep those of the forms on which the analyses differ."""
    differs = [len(set(of_form)) > 1 for of_form in zip(*parses, strict=True)]
    return [tuple(compress(own, differs)) for own in parses]


class AnalysisSearch:
    """The tree of partial analyses. Iterating yields the analyses, in the same order every time.

    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> feet = ["(taTA)ta", "ta(TAta)", "(TAta)ta"]
    >>> marks, heard = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], ["taTAta", "taTAta", "TAtata"]
    >>> data = Tableaux([Tableau("tatata", feet, marks, [1, 1, 0], heard)], "ABC")
    >>> [(str(each.parses[0]), each.ercs.texts) for each in AnalysisSearch(load(data))]
    [('(taTA)ta', ('LWe', 'LeW')), ('ta(TAta)', ('WLe', 'eLW'))]
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        distinct = [distinct_parses(each) for each in problem.hidden]
        self._row_of = [row for rows in distinct for row in rows]
        self._form_of = [form for form, rows in enumerate(distinct) for _ in rows]
        bounds = np.cumsum([0, *map(len, distinct)]).tolist()
        self._parses_of = [list(range(start, end)) for start, end in pairwise(bounds)]
        keys = (
            (each.position, row)
            for each, rows in zip(problem.hidden, distinct, strict=True)
            for row in rows
        )
        self._tied = {parse for parse, key in enumerate(keys) if key in problem.tied_rivals}
        """The parses with which an unobserved form would win too."""
        self._certain = problem.certain.informative() if distinct else problem.ercs
        self._children: dict[tuple[int, ...], Node | None] = {}
        """The first branches taken, since one command may walk the tree several times."""
        if distinct:
            self._compare(distinct)

    def _compare(self, distinct: list[list[int]]) -> None:
        """Make a row for each parse and rival, after the rows of the certain ERCs."""
        certain = self._certain
        ws = [to_matrix([row.w for row in certain], certain.size).T]
        ls = [to_matrix([row.l for row in certain], certain.size).T]
        sizes = [len(certain)]
        for each, rows in zip(self.problem.hidden, distinct, strict=True):
            checkpoint()
            marks = _by_constraint(each.tableau.violations)
            own = marks[:, rows, None]
            # A rival that some parse bounds can be left out, as that parse is a stronger one.
            is_rival = np.logical_and.reduce((marks[:, None] < own).any(axis=0))
            is_rival[rows] = True
            rivals = marks.compress(is_rival, axis=1)[:, None]
            ws.append((rivals > own).reshape(certain.size, -1))
            ls.append((rivals < own).reshape(certain.size, -1))
            sizes += [rivals.shape[2]] * len(rows)
        self._starts = np.cumsum(sizes).tolist()
        marked = np.stack([np.concatenate(side, axis=1) for side in (ws, ls)])
        self._has_l = marked[1].any(axis=0)
        self._octets = np.zeros((2, (certain.size + 7) // 8, marked.shape[2]), np.uint8)
        """The Ws and the Ls as bits, by byte and then by row."""
        for c in range(certain.size):
            self._octets[:, c // 8] |= marked[:, c].view(np.uint8) * np.uint8(1 << c % 8)
        columns = zip(from_matrix(marked[1]), from_matrix(~marked[0]), strict=True)
        self._columns: list[Column] = [(1 << c, *rows) for c, rows in enumerate(columns)]

    def _rows(self, parse: int) -> int:
        return (1 << self._starts[parse + 1]) - (1 << self._starts[parse])

    @cached_property
    def root(self) -> Node | None:
        """The parses that are forced before any choice, or None if they are inconsistent."""
        if not is_consistent(self._certain):
            return None
        if not self._parses_of:
            return Node(0, (), ())
        return self._propagated((1 << self._starts[0]) - 1, [], sorted(self._parses_of, key=len))

    @property
    def has_choices(self) -> bool:
        """Whether the search must branch. If not, there is at most one analysis."""
        return bool(self.root and self.root.open)

    def _propagated(self, rows: int, chosen: list[int], open: Sequence[list[int]]) -> Node | None:
        """Drop the inconsistent parses and choose the forced ones, until nothing changes."""
        checkpoint("Choosing parses")
        columns = self._columns
        while True:
            before, undecided = rows, []
            if (spare := self._spare_ties(chosen, open)) < 0:
                return None
            for parses in open:
                if not spare:
                    parses = [p for p in parses if p not in self._tied] or parses
                checkpoint()
                left = [p for p in parses if not rcd_without(columns, 0, rows | self._rows(p))[0]]
                if not left:
                    return None
                if len(left) == 1:
                    rows |= self._rows(left[0])
                    chosen += left
                else:
                    undecided.append(left)
            open = sorted(undecided, key=len)
            if rows == before:
                return Node(rows, tuple(chosen), tuple(open))

    def _spare_ties(self, chosen: Iterable[int | None], open: Iterable[list[int]] = ()) -> float:
        """Return how many more ties the problem allows than these parses make certain."""
        if self.problem.most_ties is None:
            return inf
        certain = len(self._tied.intersection(chosen)) + sum(map(self._tied.issuperset, open))
        return self.problem.most_ties - certain

    def ties(self, leaf: Node) -> int:
        """Return how many of a node's parses tie with an unobserved form."""
        return len(self._tied.intersection(leaf.chosen))

    def branches(self, node: Node, forms: Collection[int] | None = None) -> Iterator[Node]:
        """Yield a node for each parse of the open form with fewest, if need be among ``forms``."""
        parses = next(p for p in node.open if forms is None or self._form_of[p[0]] in forms)
        rest = [other for other in node.open if other is not parses]
        for parse in parses:
            if (chosen := (*node.chosen, parse)) in self._children:
                child = self._children[chosen]
            else:
                child = self._propagated(node.rows | self._rows(parse), list(chosen), rest)
                if len(self._children) < MOST_LISTED:
                    self._children[chosen] = child
            if child:
                yield child

    def __iter__(self) -> Iterator[Analysis]:
        return map(self._analysis, self.leaves())

    def leaves(self) -> Iterator[Node]:
        """Yield the complete nodes, depth first."""
        stack: list[Iterator[Node]] = [iter([self.root] if self.root else [])]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
            elif node.open:
                stack.append(self.branches(node))
            else:
                yield node

    def allowing(self, erc: ERC) -> Analysis | None:
        """Return an analysis that is consistent with one more ERC, if ``has_choices``."""
        assert self.root
        extra, narrowed = 1 << self._starts[-1], copy(self)
        narrowed._children = {}
        narrowed._columns = [
            (c, l_rows | extra * bool(c & erc.l), non_w_rows | extra * (not c & erc.w))
            for c, l_rows, non_w_rows in self._columns
        ]
        rows, chosen, open = self.root
        narrowed.root = narrowed._propagated(rows | extra, list(chosen), open)
        leaf = next(narrowed.leaves(), None)
        return leaf and self._analysis(leaf._replace(rows=leaf.rows ^ extra))

    def _analysis(self, leaf: Node) -> Analysis:
        rows = tuple(self._row_of[parse] for parse in sorted(leaf.chosen))
        return Analysis(self.problem, rows, self.ercs(leaf))

    @cached_property
    def first(self) -> Analysis | None:
        """An analysis, or None if no ranking fits."""
        return next(iter(self), None)

    @cached_property
    def _listed(self) -> list[Node]:
        return list(islice(self.leaves(), MOST_LISTED + 1))

    def count(self) -> int | None:
        """Return the number of analyses, or None if there are more than ``MOST_LISTED``."""
        return len(self._listed) if len(self._listed) <= MOST_LISTED else None

    def listed(self) -> list[Analysis] | None:
        """Return all the analyses, or None if there are more than ``MOST_LISTED``."""
        return None if self.count() is None else list(map(self._analysis, self._listed))

    def numbered(self, number: int) -> Analysis:
        """Return the analysis that has this number, from 1."""
        if number < 1:
            raise InputError(f"analyses are numbered from 1, not {number}")
        found = 0
        for found, leaf in enumerate(self.leaves(), 1):
            if found == number:
                return self._analysis(leaf)
        raise InputError(f"the last analysis is {found}, not {number}", file=self.problem.file)

    def ercs(self, node: Node) -> ERCSet:
        """Return what a ranking must satisfy to give the parses chosen at a node."""
        if not node.chosen:
            return self._certain
        needed = to_matrix([node.rows], self._starts[-1])[0] & self._has_l
        ws, ls = self._octets.compress(needed, axis=2)
        # ERCs with the same Ws are merged, which leaves far fewer.
        order = np.lexsort(ws)
        ws, ls = ws.take(order, axis=1), ls.take(order, axis=1)
        firsts = np.flatnonzero(np.diff(ws, prepend=~ws[:, :1]).any(axis=0))
        merged = from_words(ws[:, firsts].T), from_words(np.bitwise_or.reduceat(ls, firsts, 1).T)
        size = self._certain.size
        return self._certain.with_rows(ERC(w, l, "", size) for w, l in zip(*merged, strict=True))

    @property
    def forced(self) -> ERCSet:
        """ERCs that hold under every analysis of consistent data, though there may be more."""
        assert self.root
        return self.ercs(self.root)

    @property
    def choices(self) -> list[tuple[Observation, list[int]]]:
        """Each form that :attr:`forced` leaves open, with the rows of its remaining parses."""
        assert self.root
        return [
            (self.problem.hidden[self._form_of[parses[0]]], [self._row_of[p] for p in parses])
            for parses in self.root.open
        ]

    def failing(self, order: Iterable[int]) -> set[int]:
        """Return the positions in ``problem.hidden`` of the forms that a total order misses.

        If it has more ties than the problem allows, the forms that tie are missed too.
        """
        parses = self._winning(order)
        refused = {None, *self._tied} if self._spare_ties(parses) < 0 else {None}
        return {form for form, parse in enumerate(parses) if parse in refused}

    def under(self, order: Iterable[int]) -> Analysis:
        """Return the analysis that a fitting total order gives."""
        assert self.root
        parses = [parse for parse in self._winning(order) if parse is not None]
        if len(parses) < len(self._parses_of):
            raise CheckFailed("the ranking found does not give every observed form")
        if self.first and self.first.rows == tuple(self._row_of[parse] for parse in parses):
            return self.first
        rows = self.root.rows
        for parse in parses:
            rows |= self._rows(parse)
        return self._analysis(Node(rows, tuple(parses), ()))

    def _winning(self, order: Iterable[int]) -> list[int | None]:
        if not self._parses_of:
            return []
        live, broken = (1 << self._starts[-1]) - 1, 0
        for _, l_rows, non_w_rows in map(self._columns.__getitem__, order):
            broken |= l_rows & live
            live &= non_w_rows
        return [
            next((parse for parse in parses if not broken & self._rows(parse)), None)
            for parses in self._parses_of
        ]


def _by_constraint(violations: NDArray[Any]) -> NDArray[Any]:
    """Transpose a tableau, into bytes if they hold it, since that makes comparisons quick."""
    is_small = violations.dtype.kind == "i" and np.abs(violations).max(initial=0) < 128
    return violations.T.astype(np.int8 if is_small else violations.dtype, order="C")


def analyses_of(problem: Problem) -> Iterator[Analysis]:
    """Yield each analysis of the data.

    Parameters
    ----------
    problem : Problem
        As from :func:`otsolve.formats.loading.load`.

    Yields
    ------
    Analysis
        Data without hidden structure have one, or none if no ranking fits.
    """
    return iter(AnalysisSearch(problem))


def with_fewest_ties(search: AnalysisSearch) -> AnalysisSearch:
    """Return the search over just those analyses in which the most observed forms win alone."""
    if not (search.has_choices and search._tied):
        return search
    fewest = search
    while leaf := next(search.leaves(), None):
        ties = search.ties(leaf)
        fewest = AnalysisSearch(replace(search.problem, most_ties=ties))
        search = AnalysisSearch(replace(search.problem, most_ties=ties - 1))
    return fewest


def analysis_under(problem: Problem, order: Iterable[int]) -> Analysis | None:
    """Return the analysis that a total order of columns gives, or None if it does not fit."""
    search, ranking = AnalysisSearch(problem), Ranking.from_order(order, problem.constraints)
    if ranking.failures(problem.certain) or search.failing(ranking.order):
        return None
    return search.under(ranking.order)
