"""Simplify an ERC set before counting: merge identical columns, split it, and remove trees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import pairwise
from math import factorial, prod

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import all_rows
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.counting.densities import UNIFORM, Density
from otsolve.utils.bits import mask_of, members, transpose, union

_MOST_COPIES_IN_A_SOURCE = 8


@dataclass(frozen=True)
class ReducedERCs:
    """Consistent rows over *elements*, each of which stands for a group of constraints.

    Here the three L columns merge into one element, which then folds into the W's density:

    >>> merged = ReducedERCs.of(ERCSet(["WLLL"])).merged()
    >>> len(merged.densities), merged.size, merged.without_trees().rows
    (2, 4, ())
    """

    densities: tuple[Density, ...]
    rows: tuple[tuple[int, int], ...]
    """The W set and the L set of each ERC."""

    @classmethod
    def of(cls, ercs: ERCSet) -> "ReducedERCs":
        """The same rows, with one element for each constraint."""
        return cls((UNIFORM,) * ercs.size, tuple((row.w, row.l) for row in ercs))

    @property
    def size(self) -> int:
        """The number of constraints that the elements stand for."""
        return sum(density.degree + 1 for density in self.densities)

    @property
    def is_partial_order(self) -> bool:
        """Whether every row has a single W."""
        return all(w.bit_count() == 1 for w, _ in self.rows)

    @cached_property
    def parents(self) -> list[int]:
        """For each element, those that are the only W of a row in which it is L."""
        parents = [0] * len(self.densities)
        for w, l in self.rows:
            for child in members(l) if w.bit_count() == 1 else ():
                parents[child] |= w
        return parents

    def restricted(self, kept: Sequence[int]) -> "ReducedERCs":
        """Keep only these elements, renumbered in this order, and the rows that relate them."""
        position = {element: i for i, element in enumerate(kept)}
        inside = mask_of(kept)

        def renumbered(elements: int) -> int:
            return mask_of(position[element] for element in members(elements & inside))

        rows = [(renumbered(w), renumbered(l)) for w, l in self.rows if w & inside and l & inside]
        return ReducedERCs(tuple(self.densities[element] for element in kept), tuple(rows))

    @cached_property
    def copies(self) -> list[list[int]]:
        """The groups of elements that have identical columns."""
        ws = transpose([w for w, _ in self.rows], len(self.densities))
        ls = transpose([l for _, l in self.rows], len(self.densities))
        groups: dict[tuple[int, int], list[int]] = defaultdict(list)
        for element, column in enumerate(zip(ws, ls, strict=True)):
            groups[column].append(element)
        return list(groups.values())

    def merged(self) -> "ReducedERCs":
        """Replace each group of :attr:`copies` by one element. Call it before removing trees."""
        densities = list(self.densities)
        for group in self.copies:
            densities[group[0]] = Density.first_of(sum(self.densities[e].degree + 1 for e in group))
        firsts = [group[0] for group in self.copies]
        return ReducedERCs(tuple(densities), self.rows).restricted(firsts)

    def unmerged(self) -> "ReducedERCs":
        """Undo :meth:`merged`, and number the constraints in topological order."""
        copies, size = {}, 0
        for element in self.topological_order():
            start, size = size, size + self.densities[element].degree + 1
            copies[element] = (1 << size) - (1 << start)

        def expanded(elements: int) -> int:
            return union(copies[element] for element in members(elements))

        return ReducedERCs(
            (UNIFORM,) * size, tuple((expanded(w), expanded(l)) for w, l in self.rows)
        )

    def series_parts(self) -> list["ReducedERCs"]:
        """Split into parts that each outrank all later ones, so that their counts multiply.

        Call it before removing trees.
        """
        size = len(self.densities)
        ercs = ERCSet([ERC(w, l) for w, l in self.rows], Constraints.numbered(size))
        columns, cuts = columns_of(ercs), [0]
        above, below_all = 0, ercs.constraints.everything
        for element, *_ in columns:
            above |= element
            below_all &= dominated_by(columns, element, all_rows(ercs)) & ~above
            # No cut follows merged copies, since only the first of them need outrank anything.
            if not below_all or self.densities[element.bit_length() - 1] != UNIFORM:
                break
            if above | below_all == ercs.constraints.everything:
                cuts.append(above)
        parts = []
        for higher, through in pairwise([*cuts, ercs.constraints.everything]):
            rows = tuple((w, l) for w, l in self.rows if not w & higher)
            rest = ReducedERCs(self.densities, rows)
            parts.append(rest.restricted(list(members(through & ~higher))))
        return parts

    def topological_order(self) -> list[int]:
        """The elements, each after its parents."""
        graph = {child: members(parents) for child, parents in enumerate(self.parents)}
        return list(TopologicalSorter(graph).static_order())

    def components(self) -> Iterator["ReducedERCs"]:
        """Split into parts that share no row, so that their r-volumes multiply."""
        parts = [1 << element for element in range(len(self.densities))]
        for w, l in self.rows:
            span = w | l
            parts = [p for p in parts if not p & span] + [sum(p for p in parts if p & span)]
        return (self.restricted(list(members(part))) for part in parts)

    def dual(self) -> "ReducedERCs":
        """A partial order turned upside down, which has the same number of rankings."""
        rows = tuple((1 << child, parents) for child, parents in enumerate(self.parents) if parents)
        return ReducedERCs(tuple(density.reflected() for density in self.densities), rows)

    def without_trees(self) -> "ReducedERCs":
        """Repeatedly remove an element with one neighbour, folding it into that one's density.

        The elements that remain are numbered in topological order.
        """
        densities = list(self.densities)
        neighbours = list(self.parents)
        for child, parents in enumerate(self.parents):
            for parent in members(parents):
                neighbours[parent] |= 1 << child
        in_disjunction = union(w | l for w, l in self.rows if w.bit_count() > 1)
        kept = set(range(len(densities)))
        leaves = list(kept)
        for leaf in leaves:
            if neighbours[leaf].bit_count() == 1 and not in_disjunction >> leaf & 1:
                neighbour = neighbours[leaf].bit_length() - 1
                is_below, own = self.parents[leaf] >> neighbour & 1, densities[leaf]
                densities[neighbour] *= own.after() if is_below else own.before()
                neighbours[neighbour] ^= 1 << leaf
                neighbours[leaf] = 0
                kept.remove(leaf)
                leaves.append(neighbour)
        order = [element for element in self.topological_order() if element in kept]
        return ReducedERCs(tuple(densities), self.rows).restricted(order)

    def sources(self) -> int:
        """Choose elements for the search not to branch on.

        Each is L in no row, and no two are W in the same row.
        """
        rows_of: dict[int, list[int]] = defaultdict(list)
        barred, chosen = union(l for _, l in self.rows), 0
        for w, _ in self.rows:
            for element in members(w):
                rows_of[element].append(w)
        for element in sorted(rows_of, key=lambda element: len(rows_of[element])):
            density = self.densities[element]
            # A source with many copies lengthens every polynomial, which costs more than it saves.
            too_many_copies = len(density.ways) == 1 and density.degree >= _MOST_COPIES_IN_A_SOURCE
            if not barred >> element & 1 and not too_many_copies:
                chosen |= 1 << element
                barred |= union(rows_of[element])
        return chosen

    def bound(self) -> int:
        """An upper bound on the number of rankings. Call it before removing trees.

        Keeping one parent of each element leaves a forest, which the hook length formula counts
        (Knuth, *The Art of Computer Programming*, §5.1.4). Deeper parents give a tighter bound.
        """
        order, depth, parent = self.topological_order(), {}, {}
        for element in order:
            depth[element] = 0
            if self.parents[element]:
                parent[element] = max(members(self.parents[element]), key=depth.__getitem__)
                depth[element] = depth[parent[element]] + 1
        sizes = [density.degree + 1 for density in self.densities]
        hooks = list(sizes)
        for element in reversed(order):
            if element in parent:
                hooks[parent[element]] += hooks[element]
        return factorial(self.size) * prod(sizes) // prod(hooks)
