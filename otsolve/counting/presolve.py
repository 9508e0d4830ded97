"""ERC sets made as small as they can be before the search: merged, split and pruned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import pairwise
from math import factorial, prod

from otsolve.core.bits import mask_of, members, transpose
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import all_rows
from otsolve.counting.weights import PLAIN, Weight
from otsolve.logic.rcd import columns_of, unplaced

Row = tuple[int, int]
"""The W set and the L set of an ERC."""

_MOST_COPIES_IN_A_SOURCE = 8


@dataclass(frozen=True)
class System:
    """Consistent rows over *elements*, each standing for a group of constraints."""

    weights: tuple[Weight, ...]
    rows: tuple[Row, ...]

    @classmethod
    def of(cls, ercs: ERCSet) -> "System":
        return cls((PLAIN,) * ercs.size, tuple((row.w, row.l) for row in ercs))

    @property
    def mass(self) -> int:
        """The number of constraints."""
        return sum(weight.degree + 1 for weight in self.weights)

    @property
    def is_partial_order(self) -> bool:
        return all(w.bit_count() == 1 for w, _ in self.rows)

    @cached_property
    def parents(self) -> list[int]:
        """For each element, those that are the only W of a row in which it is L."""
        parents = [0] * len(self.weights)
        for w, l in self.rows:
            for child in members(l) if w.bit_count() == 1 else ():
                parents[child] |= w
        return parents

    def restricted(self, kept: Sequence[int]) -> "System":
        """The rows among these elements, which are numbered afresh in this order."""
        position = {element: i for i, element in enumerate(kept)}
        inside = mask_of(kept)

        def renumbered(elements: int) -> int:
            return mask_of(position[element] for element in members(elements & inside))

        return System(
            tuple(self.weights[element] for element in kept),
            tuple(
                (renumbered(w), renumbered(l)) for w, l in self.rows if w & inside and l & inside
            ),
        )

    @cached_property
    def copies(self) -> list[list[int]]:
        """The elements, gathered by identical columns."""
        ws, ls = (transpose([row[side] for row in self.rows], len(self.weights)) for side in (0, 1))
        groups: dict[Row, list[int]] = defaultdict(list)
        for element, column in enumerate(zip(ws, ls, strict=True)):
            groups[column].append(element)
        return list(groups.values())

    def merged(self) -> "System":
        """An unpruned system with one element for each group of :attr:`copies`."""
        weights = list(self.weights)
        for group in self.copies:
            weights[group[0]] = Weight.first_of(sum(self.weights[e].degree + 1 for e in group))
        return System(tuple(weights), self.rows).restricted([group[0] for group in self.copies])

    def tiers(self) -> list["System"]:
        """The parts of an unpruned system that each outrank all the next, whose counts multiply."""
        size = len(self.weights)
        ercs = ERCSet([ERC(w, l) for w, l in self.rows], Constraints.numbered(size))
        columns, cuts = columns_of(ercs), [0]
        above, below_all = 0, ercs.constraints.everything
        for element, *_ in columns:
            above |= element
            below_all &= unplaced(columns, element, all_rows(ercs)) & ~above
            # Of several copies, only the first need outrank anything.
            if not below_all or self.weights[element.bit_length() - 1] != PLAIN:
                break
            if above | below_all == ercs.constraints.everything:
                cuts.append(above)
        return [
            System(self.weights, tuple(row for row in self.rows if not row[0] & higher)).restricted(
                list(members(through & ~higher))
            )
            for higher, through in pairwise([*cuts, ercs.constraints.everything])
        ]

    def top_down(self) -> list[int]:
        graph = {child: members(parents) for child, parents in enumerate(self.parents)}
        return list(TopologicalSorter(graph).static_order())

    def components(self) -> Iterator["System"]:
        """The parts that share no row, whose volumes multiply."""
        parts = [1 << element for element in range(len(self.weights))]
        for w, l in self.rows:
            span = w | l
            parts = [p for p in parts if not p & span] + [sum(p for p in parts if p & span)]
        return (self.restricted(list(members(part))) for part in parts)

    def mirrored(self) -> "System":
        """A partial order upside down, which has as many rankings."""
        rows = tuple((1 << child, parents) for child, parents in enumerate(self.parents) if parents)
        return System(tuple(weight.mirrored() for weight in self.weights), rows)

    def pruned(self) -> "System":
        """Each tree that hangs from one element, folded leaf by leaf into that element's weight."""
        weights = list(self.weights)
        neighbours = list(self.parents)
        for child, parents in enumerate(self.parents):
            for parent in members(parents):
                neighbours[parent] |= 1 << child
        in_disjunction = 0
        for w, l in self.rows:
            in_disjunction |= w | l if w.bit_count() > 1 else 0
        kept = set(range(len(weights)))
        leaves = list(kept)
        for leaf in leaves:
            if neighbours[leaf].bit_count() == 1 and not in_disjunction >> leaf & 1:
                host = neighbours[leaf].bit_length() - 1
                is_below = self.parents[leaf] >> host & 1
                weights[host] *= weights[leaf].after() if is_below else weights[leaf].before()
                neighbours[host] ^= 1 << leaf
                neighbours[leaf] = 0
                kept.remove(leaf)
                leaves.append(host)
        order = [element for element in self.top_down() if element in kept]
        return System(tuple(weights), self.rows).restricted(order)

    def sources(self) -> int:
        """Elements to leave unbranched: they are L nowhere, and no two are W in one row."""
        rows_of: dict[int, list[int]] = defaultdict(list)
        barred = chosen = 0
        for w, l in self.rows:
            barred |= l
            for element in members(w):
                rows_of[element].append(w)
        for element in sorted(rows_of, key=lambda element: len(rows_of[element])):
            weight = self.weights[element]
            # Many copies would lengthen every polynomial more than they save states.
            crowded = len(weight.ways) == 1 and weight.degree >= _MOST_COPIES_IN_A_SOURCE
            if not barred >> element & 1 and not crowded:
                chosen |= 1 << element
                for w in rows_of[element]:
                    barred |= w
        return chosen

    def bound(self) -> int:
        """No fewer than the rankings of an unpruned system: those of a forest within it.

        A forest's count is Knuth's hook formula. Deep parents make the hooks long.
        """
        order, depth, parent = self.top_down(), {}, {}
        for element in order:
            depth[element] = 0
            if self.parents[element]:
                parent[element] = max(members(self.parents[element]), key=depth.__getitem__)
                depth[element] = depth[parent[element]] + 1
        masses = [weight.degree + 1 for weight in self.weights]
        hooks = list(masses)
        for element in reversed(order):
            if element in parent:
                hooks[parent[element]] += hooks[element]
        return factorial(self.mass) * prod(masses) // prod(hooks)
