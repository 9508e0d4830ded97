"""Encode the fitting rankings, and the forms that each excludes, as CNF."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from itertools import combinations, count

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERC
from otsolve.restrictive.inventories.exclusions import Exclusions, LossCondition
from otsolve.restrictive.inventories.rich_base import FormSet, Order
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

MAX_TRIANGLES = 3_000_000
"""Transitivity over 260 constraints, if every two of them are compared."""

TRUE = 1
"""A literal that is true in every model."""

_MAX_OUTPUT_CLAUSES = 2000


class InventoryFormula:
    """Clauses whose models are the fitting rankings, each with some forms that it excludes.

    Only pairs of constraints that some ERC compares get a variable. Three simplifications never
    make the inventory or μ_PT worse. Markedness that is never an L goes on top, and faithfulness
    that is never a W goes at the bottom. Markedness constraints with equal L columns move
    together as a *block*, which its first member, the *leader*, represents.
    """

    def __init__(self, exclusions: Exclusions, *, with_mu: bool = False) -> None:
        self._exclusions = exclusions
        groups = exclusions.forms_by_conditions()
        self._find_blocks({erc for condition in frozenset().union(*groups) for erc in condition})
        self._fresh = count(TRUE + 1)
        self._pairs: dict[tuple[int, int], int] = {}
        self._selectors: dict[ERC, int] = {}
        self.clauses: list[Sequence[int]] = [[TRUE]]
        for erc in exclusions.basis:
            self.clauses += self._satisfying(erc)
        self.excluded = self._encode_forms(groups)
        """For each form, a literal that implies the known conditions for excluding it."""
        self.mu: Counter[int] = self._mu_weights() if with_mu else Counter()
        """Literals whose weights add up to μ_PT."""
        self._forbid_cycles()
        self.variables = next(self._fresh) - 1

    @property
    def size(self) -> Counter[int]:
        """Literals whose weights add up to the number of forms beyond the unavoidable ones."""
        return Counter((-self.excluded[self.excluded != -TRUE]).tolist())

    def excluding(self, forms: FormSet) -> list[int]:
        """Return the distinct literals that exclude these forms."""
        return list(dict.fromkeys(self.excluded[forms].tolist()))

    def order(self, true: set[int]) -> list[int]:
        """Return the ranking of a model, which is given as its true literals."""
        graph: dict[int, list[int]] = {leader: [] for leader in self._blocks}
        for (a, b), literal in self._pairs.items():
            high, low = (a, b) if literal in true else (b, a)
            graph[low].append(high)
        leaders = TopologicalSorter(graph).static_order()
        middle = (c for leader in leaders for c in self._blocks[leader])
        return [*members(self._top), *middle, *members(self._bottom)]

    def literals_of(self, order: Order) -> list[int]:
        """Return the literals of an order, with each block moved up to its highest member."""
        depth: dict[int, int] = {}
        for c in order:
            depth.setdefault(self._leader[c], len(depth))
        return [v if depth[a] < depth[b] else -v for (a, b), v in self._pairs.items()]

    def _find_blocks(self, losses: Iterable[ERC]) -> None:
        needs = self._exclusions.basis + losses
        faithfulness, markedness = needs.constraints.faithfulness, needs.constraints.markedness
        self._top = mask_of(c for c in members(markedness) if not needs.l_rows[c])
        self._bottom = mask_of(c for c in members(faithfulness) if not needs.w_rows[c])
        self._leader = list(range(needs.size))
        first: dict[int, int] = {}
        for c in members(markedness & ~self._top):
            self._leader[c] = first.setdefault(needs.l_rows[c], c)
        self._blocks: dict[int, list[int]] = defaultdict(list)
        for c in members(needs.constraints.everything & ~self._top & ~self._bottom):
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
        """Return clauses that put some W above each L."""
        highs = list(members(erc.w))
        lows = dict.fromkeys(self._leader[low] for low in members(erc.l))
        clauses = ([self._above(high, low) for high in highs] for low in lows)
        return [clause for clause in clauses if TRUE not in clause]

    def _selector(self, erc: ERC) -> int:
        """Return a literal that implies the ERC."""
        if erc not in self._selectors:
            self._selectors[erc] = self._implying(self._satisfying(erc))
        return self._selectors[erc]

    def _implying(self, clauses: list[list[int]], *, fresh: bool = False) -> int:
        """Return a literal that implies the clauses: a new one if need be, or if ``fresh``."""
        if not fresh and len(clauses) <= 1 and all(len(clause) == 1 for clause in clauses):
            return clauses[0][0] if clauses else TRUE
        literal = next(self._fresh)
        self.clauses += [[-literal, *clause] for clause in clauses]
        return literal

    def _encode_forms(self, groups: dict[frozenset[LossCondition], list[int]]) -> Indices:
        table, unavoidable = self._exclusions.base.table, self._exclusions.unavoidable
        # Redundant clauses, which say that an input has an output, give the first lower bounds.
        inputs = ~np.logical_or.reduceat(unavoidable[table.form_of], table.starts[:-1])
        outputs = dict.fromkeys(
            frozenset(table.form_of[table.rows(input)].tolist())
            for input in np.flatnonzero(inputs)[:_MAX_OUTPUT_CLAUSES]
        )
        # Those clauses deny that a form is excluded, which must not deny its known conditions:
        # they may hold of a form that surfaces anyway. So their forms get literals of their own.
        in_outputs = frozenset().union(*outputs)
        excluded = np.full(len(unavoidable), -TRUE, np.int64)
        for conditions, forms in groups.items():
            checkpoint()
            losses = dict.fromkeys(frozenset(map(self._selector, each)) for each in conditions)
            clauses = [sorted(loss) for loss in losses if TRUE not in loss]
            if not in_outputs.issuperset(forms):
                excluded[forms] = self._implying(clauses)
            for form in in_outputs.intersection(forms):
                excluded[form] = self._implying(clauses, fresh=True)
        self.clauses += [(-excluded[list(forms)]).tolist() for forms in outputs]
        return excluded

    def _mu_weights(self) -> Counter[int]:
        faithfulness = self._exclusions.basis.constraints.faithfulness
        fs = members(faithfulness & ~self._bottom)
        ms = [m for m in self._blocks if not faithfulness >> m & 1]
        return Counter({self._above(f, m): len(self._blocks[m]) for f in fs for m in ms})

    def _forbid_cycles(self) -> None:
        """Make the graph of compared pairs chordal, and forbid a cycle in each of its triangles.

        This is vertex elimination (Rankooh and Rintanen 2022), taking the least degree first.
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
                f"constraints, and these data have {triangles:,}; "
                f"{option('objective', 'mu')} has no such limit"
            )
        for a, clique in cliques:
            checkpoint()
            above = {b: self._above(a, b) for b in clique}
            for b, c in combinations(clique, 2):
                between = self._above(b, c)
                self.clauses += (above[b], between, -above[c]), (-above[b], -between, above[c])
