"""Shrink an ERC set to a smaller problem with the same optimum."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import run_rcd
from otsolve.restrictive.measures import PLAIN_MU, Measure
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import mask_of, members, transpose, union

_MOST_ORDERED = 200
"""The most constraints to order pair by pair: their transitivity takes 2.6 million clauses."""

Needs = dict[int, frozenset[int]]
"""For each constraint, the sets of which it needs one member each above it."""


@dataclass(frozen=True)
class ReducedProblem:
    """The presolved problem. Its nodes are the Fs that matter, then classes of merged Ms."""

    columns: tuple[int, ...]
    """For each F, its column in the original problem."""
    weights: tuple[int, ...]
    """For each node, the number of Ms that it stands for."""
    needs: tuple[tuple[int, ...], ...]
    """For each node, the sets of nodes of which it needs one each above it."""
    measure: Measure = field(default=PLAIN_MU, repr=False)
    """The objective, over the original columns."""

    @property
    def fs(self) -> int:
        return len(self.columns)

    @property
    def has_few_ms(self) -> bool:
        """Whether it is simpler to order the Ms, with any Fs that must wait, than the Fs."""
        ordered = sum(map(bool, self.needs))
        return 2 * ordered <= self.fs and ordered <= _MOST_ORDERED

    @property
    def has_majority_class(self) -> bool:
        """Whether one class of Ms outweighs all the others together."""
        return 2 * max(self.weights, default=0) > sum(self.weights)

    @property
    def specific_f_is_l(self) -> bool:
        """Whether an F that is more specific than another needs some constraint above it."""
        specific = union(self.measure.specifics.values())
        return any(self.needs[f] for f, column in enumerate(self.columns) if specific >> column & 1)

    @cached_property
    def ercs(self) -> ERCSet:
        size = len(self.needs)
        rows = (ERC(ws, 1 << node, size=size) for node, own in enumerate(self.needs) for ws in own)
        nodes = (Constraint(str(i), kind="F" if i < self.fs else "M") for i in range(size))
        return ERCSet(rows, Constraints(nodes))

    def weight(self, nodes: int) -> int:
        return sum(self.weights[node] for node in members(nodes))

    def price(self, nodes: int) -> int:
        """What one M adds to the score if just the Fs among these nodes are above it."""
        fs = nodes & (1 << self.fs) - 1
        if not self.measure.specifics:
            return fs.bit_count()
        return self.measure.price(mask_of(self.columns[f] for f in members(fs)))


def presolve(
    ercs: ERCSet, measure: Measure = PLAIN_MU, *, keep_ties: bool = False
) -> ReducedProblem:
    """Place the free Ms, merge those that are freed together, and drop the Fs that cannot help.

    The ERCs must be consistent. ``keep_ties`` keeps every optimum, where otherwise a choice is
    made between Fs that could replace each other.

    >>> presolve(ERCSet(["WWLLe", "WeLLe"], ["Max", "Dep", "*A", "*B", "*C"]))
    ReducedProblem(columns=(0,), weights=(0, 2), needs=((), (1,)))
    """
    constraints = ercs.constraints
    top = run_rcd(ercs, constraints.markedness)
    columns = list(members(constraints.faithfulness))
    classes: dict[int, list[int]] = {}
    for m in members(constraints.markedness & ~top.placed):
        classes.setdefault(ercs.l_rows[m] & top.live, []).append(m)
    if not classes:
        return ReducedProblem((), (), ())
    groups = [[f] for f in columns] + list(classes.values())
    w_rows = [union(ercs.w_rows[c] for c in group) for group in groups]
    ws = transpose(w_rows, len(ercs))
    needs = {
        node: minimal_sets({ws[row] for row in members(ercs.l_rows[group[0]] & top.live)})
        for node, group in enumerate(groups)
    }
    weights = {node: len(groups[node]) for node in range(len(columns), len(groups))}
    counted = [measure.with_specifics(1 << column) for column in columns]
    specific = union(measure.specifics.values())

    def no_dearer(g: int, f: int) -> bool:
        """Whether putting g in the place of f can never raise a price."""
        extra = counted[g] & ~counted[f]
        return not extra or (extra == 1 << columns[g] and not specific >> columns[f] & 1)

    named_generally = _named_generally([constraints.names[column] for column in columns])
    size = None
    while size != len(needs):
        size = len(needs)
        needs = _without_unneeded(_merged(needs, weights), weights)
        if not keep_ties:
            needs = _without_dominated(needs, weights, no_dearer, named_generally)
    if not keep_ties:
        fs = needs.keys() - weights.keys()
        times_counted = Counter(column for f in fs for column in members(counted[f]))
        fixed_prices = {
            f: measure.price(1 << columns[f])
            for f in fs
            if not needs[f] and all(times_counted[c] == 1 for c in members(counted[f]))
        }
        needs |= _independent_fs_in_order(needs, weights, fixed_prices)
    number = {node: i for i, node in enumerate(sorted(needs))}
    kept = tuple(columns[node] for node in number if node not in weights)
    return ReducedProblem(
        kept,
        tuple(weights.get(node, 0) for node in number),
        tuple(
            tuple(sorted(mask_of(number[w] for w in members(need)) for need in needs[node]))
            for node in number
        ),
        measure.restricted(kept),
    )


def _named_generally(names: list[str]) -> set[int]:
    """The Fs whose names begin another's. If the data tie Ident with Ident/Onset, Ident goes."""
    return {
        f
        for (name, f), (longer, _) in pairwise(sorted((name, f) for f, name in enumerate(names)))
        if longer.startswith(name) and not longer.removeprefix(name).isdigit()
    }


def minimal_sets(sets: set[int]) -> frozenset[int]:
    """Drop each set that contains another, since a need is met whenever a smaller one is."""
    kept: list[int] = []
    for candidate in sorted(sets, key=int.bit_count):
        if len(kept) > 100:
            checkpoint("Presolving")
        if all(smaller & ~candidate for smaller in kept):
            kept.append(candidate)
    return frozenset(kept)


def _replaced(needs: Needs, old: int, new: int) -> Needs:
    """Put the set ``new`` wherever a member of ``old`` stood, and forget those members."""
    kept = {node: own for node, own in needs.items() if not old >> node & 1}
    for node, own in kept.items():
        if union(own) & old:
            kept[node] = minimal_sets({need & ~old | new if need & old else need for need in own})
    return kept


def _merged(needs: Needs, weights: dict[int, int]) -> Needs:
    """Make one node of Ms with equal needs, and add up their ``weights``."""
    alike: dict[frozenset[int], list[int]] = {}
    for m in weights:
        alike.setdefault(needs[m], []).append(m)
    for first, *others in alike.values():
        if others:
            weights[first] += sum(weights.pop(other) for other in others)
            needs = _replaced(needs, mask_of(others), 1 << first)
    return needs


def _without_unneeded(needs: Needs, weights: dict[int, int]) -> Needs:
    """Keep the Fs that some M waits for, directly or not."""
    wanted = fresh = mask_of(weights)
    while fresh:
        fresh = union(need for node in members(fresh) for need in needs[node]) & ~wanted
        wanted |= fresh
    return {node: needs[node] for node in members(wanted)}


def _without_dominated(
    needs: Needs,
    weights: dict[int, int],
    no_dearer: Callable[[int, int], bool],
    drop_first: set[int],
) -> Needs:
    """Drop an F if another meets every need that it meets, is free when it is, and is no dearer."""
    faith = mask_of(needs.keys() - weights.keys())
    substitutes = dict.fromkeys(members(faith), faith)
    for own in needs.values():
        for need in own:
            for f in members(need & faith):
                substitutes[f] &= need
    dropped = 0
    for f in sorted(substitutes, key=lambda f: (f in drop_first, f), reverse=True):
        others = members(substitutes[f] & ~dropped & ~(1 << f))
        if any(needs[g] <= needs[f] and no_dearer(g, f) for g in others):
            dropped |= 1 << f
    return _replaced(needs, dropped, 0)


def _independent_fs_in_order(
    needs: Needs, weights: dict[int, int], prices: dict[int, int]
) -> Needs:
    """Chain the Fs that only free Ms of their own, by falling weight per price (Smith's rule).

    ``prices`` has the free Fs whose price does not depend on which others are placed.
    """
    uses = Counter(w for own in needs.values() for need in own for w in members(need))
    only_need = {frozenset({1 << f}): f for f in prices if uses[f] == 1}
    gains = {}
    for m, weight in weights.items():
        if (f := only_need.get(needs[m])) is not None and not uses[m]:
            gains[f] = Fraction(weight, prices[f])
    queue = sorted(gains, key=lambda f: -gains[f])
    return {later: frozenset({1 << earlier}) for earlier, later in pairwise(queue)}
