"""Find the forms that a claimed ranking admits, and a fitting ranking that admits fewer."""

from dataclasses import dataclass
from itertools import compress

from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.minimisation import InventorySearch
from otsolve.restrictive.inventories.rich_base import Inventory, RichBase
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members
from otsolve.utils.errors import Stop, Stopped


@dataclass(frozen=True)
class Overgeneration:
    """The forms that a claim admits and a fitting ranking with a smaller inventory does not."""

    forms: tuple[str, ...] = ()
    """The overgenerated forms."""
    witness: Inventory | None = None
    """The smaller inventory with its ranking, or None if none was found."""
    subset: bool = False
    """Whether the claim admits all the witness's forms. If not, the witness only has fewer."""
    stopped: Stop | None = None
    """Why the search ended early, if it did."""


def admitted_forms(problem: Problem, ranking: Ranking) -> tuple[str, ...]:
    """Return the overt forms that surface under a ranking, or under some refinement of strata."""
    base = RichBase(problem)
    return base.spelled(base.forms_of(base.copies_of(_possible_winners(base.distinct, ranking))))


def overgeneration(problem: Problem, claim: Ranking) -> Overgeneration:
    """Look for a fitting ranking with fewer forms than the claim's least restrictive refinement.

    An inventory inside the claim's is preferred to one that merely has fewer forms.
    """
    found = Overgeneration()
    try:
        exclusions = Exclusions(problem)
        base = exclusions.base
        possible = _possible_winners(base.distinct, claim)
        admitted = base.forms_of(base.copies_of(possible))
        for banned in (None,) if admitted.all() else (~admitted, None):
            if found.witness or found.stopped or admitted.sum() <= exclusions.unavoidable.sum():
                break
            search = InventorySearch(exclusions, banned)
            try:
                search.descend()
                search.minimise_size()
            except Stopped as stop:
                found = Overgeneration(stopped=stop.reason)
            if search.best and _some_refinement_exceeds(base, claim, possible, search.best.size):
                order, forms = search.best
                surplus, subset = base.spelled(admitted & ~forms), not (forms & ~admitted).any()
                found = Overgeneration(surplus, base.inventory(order), subset, found.stopped)
    except Stopped as stop:
        return Overgeneration(stopped=stop.reason)
    return found


def _possible_winners(table: CandidateTable, ranking: Ranking) -> list[int]:
    """Return the rows that win under some refinement of the ranking.

    In each tableau, branch on every constraint of the highest stratum that still tells the
    remaining candidates apart.
    """
    levels = [list(members(level)) for level in ranking.levels]
    if len(levels) == len(ranking.order):
        return table.optimal(ranking.order).tolist()
    winners: set[int] = set()
    seen: set[tuple[int, ...]] = set()
    pending = [(tuple(table.rows(input)), 0) for input in range(table.input_count)]
    while pending:
        checkpoint()
        left, depth = pending.pop()
        if len(left) == 1 or depth == len(levels):
            winners.update(left)
            continue
        marks = table.violations[list(left)][:, levels[depth]]
        best = (marks == marks.min(axis=0)).T
        subsets = {tuple(compress(left, kept)) for kept in best[~best.all(axis=1)].tolist()}
        pending += [(rows, depth) for rows in subsets - seen] if subsets else [(left, depth + 1)]
        seen |= subsets
    return sorted(winners)


def _some_refinement_exceeds(
    base: RichBase, claim: Ranking, possible: list[int], size: int
) -> bool:
    """Return whether a single refinement of the claim has more than ``size`` forms.

    Each step tries one refinement. It then branches on the winner of a tableau that could add a
    form, and prunes a branch whose possible winners have too few forms.
    """
    pending = [(ERCSet(claim.ercs(), claim.constraints), possible)]
    while pending:
        ercs, rows = pending.pop()
        if base.forms_of(base.copies_of(rows)).sum() <= size:
            continue
        forms = base.forms_of(base.winners(rcd_strata(ercs).order))
        if forms.sum() > size:
            return True
        checkpoint("Searching the refinements of the claim")
        rows = [row for row in rows if is_consistent(ercs + base.ercs_to_win(row))]
        copies = base.copies_of(rows)
        if new := base.distinct_row[copies[~forms[base.table.form_of[copies]]]].tolist():
            tableau = base.distinct.rows(base.distinct.input_of[new[0]])
            rivals = sorted((row for row in rows if row in tableau), key=set(new).__contains__)
            pending += [(ercs + base.ercs_to_win(row), rows) for row in rivals]
    return False
