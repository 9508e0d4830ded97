"""The exclusions as CNF, over only those pairs of constraints that they compare."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from graphlib import TopologicalSorter
from itertools import combinations, count

from otsolve.core.bits import mask_of, members
from otsolve.core.ercs import ERC
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.rich_base import Order

MAX_TRIANGLES = 3_000_000
"""Transitivity over 260 constraints, if every two of them are compared."""

TRUE = 1


class Formula:
    """Clauses whose models are the fitting rankings, each with some forms that it excludes.

    Neither the inventory nor μ_PT is ever the worse for these three moves, so they are made
    beforehand. Markedness that need be below nothing goes on top, and faithfulness that need be
    above nothing at the bottom. Markedness constraints that need be below just the same things
    move as one *block*.
    """

    def __init__(self, exclusions: Exclusions, *, with_mu: bool = False) -> None:
        self._exclusions = exclusions
        self._form_blocks()
        self._fresh = count(TRUE + 1)
        self._pairs: dict[tuple[int, int], int] = {}
        self._defeats: dict[ERC, int] = {}
        self.clauses: list[Sequence[int]] = [[TRUE]]
        for erc in exclusions.fit:
            self.clauses += self._satisfying(erc)
        self.excluded = self._encode_forms()
        """For each form that is not certain, a literal that keeps it from surfacing."""
        self.mu: Counter[int] = self._weigh_pairs() if with_mu else Counter()
        """Literals whose weights add up to μ_PT."""
        self._forbid_circles()
        self.variables = next(self._fresh) - 1

    @property
    def size(self) -> Counter[int]:
        """Literals whose weights add up to the number of forms beyond the certain ones."""
        return Counter(-literal for literal in self.excluded.values())

    def excluding(self, forms: Collection[str]) -> list[int]:
        """The literals of those of these forms that might be excluded."""
        return [literal for form, literal in self.excluded.items() if form in forms]

    def order(self, true: set[int]) -> list[int]:
        """The ranking of a model, given as its true literals."""
        graph: dict[int, list[int]] = {leader: [] for leader in self._blocks}
        for (a, b), literal in self._pairs.items():
            high, low = (a, b) if literal in true else (b, a)
            graph[low].append(high)
        middle = (
            c for leader in TopologicalSorter(graph).static_order() for c in self._blocks[leader]
        )
        return [*members(self._top), *middle, *members(self._bottom)]

    def literals_of(self, order: Order) -> list[int]:
        """The literals on pairs of an order, once each block has risen to its highest member."""
        depth: dict[int, int] = {}
        for c in order:
            depth.setdefault(self._leader[c], len(depth))
        return [v if depth[a] < depth[b] else -v for (a, b), v in self._pairs.items()]

    def _form_blocks(self) -> None:
        fit = self._exclusions.fit
        defeats = {d for known in self._exclusions.defeats.values() for ds in known for d in ds}
        needs = fit + defeats
        faithfulness, markedness = fit.constraints.faithfulness, fit.constraints.markedness
        self._top = mask_of(c for c in members(markedness) if not needs.l_rows[c])
        self._bottom = mask_of(c for c in members(faithfulness) if not needs.w_rows[c])
        self._leader = list(range(fit.size))
        first: dict[int, int] = {}
        for c in members(markedness & ~self._top):
            self._leader[c] = first.setdefault(needs.l_rows[c], c)
        self._blocks: dict[int, list[int]] = defaultdict(list)
        for c in members(fit.constraints.everything & ~self._top & ~self._bottom):
            self._blocks[self._leader[c]].append(c)

    def _above(self, high: int, low: int) -> int:
        if self._top >> high & 1 or self._bottom >> low & 1:
            return TRUE
        a, b = self._leader[high], self._leader[low]
        if a > b:
            return -self._above(b, a)
        if (a, b) not in self._pairs:
            self._pairs[a, b] = next(self._fresh)
        return self._pairs[a, b]

    def _satisfying(self, erc: ERC) -> list[list[int]]:
        """Clauses that put some W above each L."""
        highs = list(members(erc.w))
        lows = dict.fromkeys(self._leader[low] for low in members(erc.l))
        clauses = ([self._above(high, low) for high in highs] for low in lows)
        return [clause for clause in clauses if TRUE not in clause]

    def _defeat(self, defeat: ERC) -> int:
        """A literal that satisfies this ERC."""
        if defeat not in self._defeats:
            self._defeats[defeat] = self._implying(self._satisfying(defeat))
        return self._defeats[defeat]

    def _implying(self, clauses: list[list[int]], *, fresh: bool = False) -> int:
        if not fresh and len(clauses) <= 1 and all(len(clause) == 1 for clause in clauses):
            return clauses[0][0] if clauses else TRUE
        literal = next(self._fresh)
        self.clauses += [[-literal, *clause] for clause in clauses]
        return literal

    def _encode_forms(self) -> dict[str, int]:
        exclusions, base = self._exclusions, self._exclusions.base
        choices = [dict.fromkeys(base.forms[row] for row in base.rows[i]) for i in base.unobserved]
        # Every input has an output. Saying so gives the solver its first bounds.
        outputs = dict.fromkeys(tuple(f) for f in choices if exclusions.certain.isdisjoint(f))
        in_outputs = {form for forms in outputs for form in forms}
        excluded: dict[str, int] = {}
        for form in dict.fromkeys(form for forms in choices for form in forms):
            if form in exclusions.certain:
                continue
            checkpoint()
            known = exclusions.defeats.get(form, ())
            losses = dict.fromkeys(frozenset(map(self._defeat, defeats)) for defeats in known)
            clauses = [sorted(loss) for loss in losses if TRUE not in loss]
            # The known conditions may hold of a form that surfaces all the same, so they can
            # stand for its exclusion only if no clause needs to deny that.
            excluded[form] = self._implying(clauses, fresh=form in in_outputs)
        self.clauses += [[-excluded[form] for form in forms] for forms in outputs]
        return excluded

    def _weigh_pairs(self) -> Counter[int]:
        faithfulness = self._exclusions.fit.constraints.faithfulness
        return Counter(
            {
                self._above(f, m): len(block)
                for f in members(faithfulness & ~self._bottom)
                for m, block in self._blocks.items()
                if not faithfulness >> m & 1
            }
        )

    def _forbid_circles(self) -> None:
        """Make the graph of compared pairs chordal; then any circle shows in a triangle.

        This is vertex elimination (Rankooh and Rintanen 2022), by least degree.
        """
        neighbours: dict[int, set[int]] = {leader: set() for leader in self._blocks}
        for a, b in self._pairs:
            neighbours[a].add(b)
            neighbours[b].add(a)
        cliques = []
        while neighbours:
            a = min(neighbours, key=lambda c: len(neighbours[c]))
            around = neighbours.pop(a)
            for b in around:
                neighbours[b] |= around
                neighbours[b] -= {a, b}
            cliques.append((a, sorted(around)))
        triangles = sum(len(clique) * (len(clique) - 1) // 2 for _, clique in cliques)
        if triangles > MAX_TRIANGLES:
            raise InputError(
                f"comparing inventories is limited to {MAX_TRIANGLES:,} triples of interacting "
                f"constraints, and these data have {triangles:,}; --objective mu has no such limit"
            )
        for a, clique in cliques:
            checkpoint()
            above = {b: self._above(a, b) for b in clique}
            for b, c in combinations(clique, 2):
                between = self._above(b, c)
                self.clauses += (above[b], between, -above[c]), (-above[b], -between, above[c])
