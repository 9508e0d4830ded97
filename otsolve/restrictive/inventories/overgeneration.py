"""What a claimed ranking lets surface, and whether some fitting ranking lets less."""

from dataclasses import dataclass
from itertools import compress, pairwise

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.rich_base import Inventory, RichBase
from otsolve.restrictive.inventories.search import Search


@dataclass(frozen=True)
class Overgeneration:
    """The forms that a claim admits and a fitting ranking with a smaller inventory does not."""

    forms: tuple[str, ...] = ()
    witness: Inventory | None = None
    subset: bool = False
    """Whether the claim admits all the witness's forms. If not, the witness only has fewer."""
    stopped: Stop | None = None


def admitted_forms(problem: Problem, ranking: Ranking) -> tuple[str, ...]:
    """The forms that surface under a ranking or, if it has ties, under some refinement of it."""
    base = RichBase(problem)
    return base.in_file_order(base.forms_of(_possible_winners(base, ranking)))


def overgeneration(problem: Problem, claim: Ranking) -> Overgeneration:
    """Better the inventory of a claim's worst refinement, from inside it if that can be done."""
    try:
        exclusions = Exclusions(problem)
        possible = _possible_winners(exclusions.base, claim)
        outside = set(exclusions.base.forms) - exclusions.base.forms_of(possible)
        found = _better(exclusions, claim, possible, banned=outside)
        if outside and not (found.witness or found.stopped):
            found = _better(exclusions, claim, possible, banned=set())
    except Stopped as stop:
        return Overgeneration(stopped=stop.reason)
    return found


def _better(
    exclusions: Exclusions, claim: Ranking, possible: list[int], banned: set[str]
) -> Overgeneration:
    base, stopped = exclusions.base, None
    admitted = base.forms_of(possible)
    if len(admitted) <= len(exclusions.certain):
        return Overgeneration()
    search = Search(exclusions, banned)
    try:
        search.descend()
        search.minimise_size()
    except Stopped as stop:
        stopped = stop.reason
    if not search.best or not _can_exceed(base, claim, possible, len(search.best.forms)):
        return Overgeneration(stopped=stopped)
    order, forms = search.best
    surplus = base.in_file_order(admitted - forms)
    return Overgeneration(surplus, base.inventory(order), forms <= admitted, stopped)


def _possible_winners(base: RichBase, ranking: Ranking) -> list[int]:
    """The rows that win under some refinement."""
    if all(level.bit_count() == 1 for level in ranking.levels):
        return base.winners(ranking.order)
    levels = [list(members(level)) for level in ranking.levels]
    return [row for rows in base.rows for row in _survivors(base, rows, levels)]


def _survivors(base: RichBase, rows: range, levels: list[list[int]]) -> list[int]:
    """Let any constraint of the top stratum that still tells the candidates apart go next."""
    winners: set[int] = set()
    seen: set[tuple[int, ...]] = set()
    pending = [(tuple(rows), 0)]
    while pending:
        checkpoint()
        left, depth = pending.pop()
        if len(left) == 1 or depth == len(levels):
            winners.update(left)
            continue
        marks = base.violations[list(left)][:, levels[depth]]
        best = (marks == marks.min(axis=0)).T
        cuts = {tuple(compress(left, kept)) for kept in best[~best.all(axis=1)].tolist()}
        pending += [(cut, depth) for cut in cuts - seen] if cuts else [(left, depth + 1)]
        seen |= cuts
    return sorted(winners)


def _can_exceed(base: RichBase, claim: Ranking, possible: list[int], size: int) -> bool:
    """Whether some one refinement has more forms than ``size``.

    Each step tries a refinement, and then splits them all by their winner for an input that
    could add a form to it.
    """
    strata = [ERC(1 << c, lower) for upper, lower in pairwise(claim.levels) for c in members(upper)]
    pending = [(ERCSet(strata, base.constraints), possible)]
    while pending:
        ercs, rows = pending.pop()
        if len(base.forms_of(rows)) <= size:
            continue
        forms = base.forms_under(rcd_strata(ercs).order)
        if len(forms) > size:
            return True
        checkpoint("Searching the refinements of the claim")
        rows = [row for row in rows if is_consistent(ercs + base.requirements(row))]
        if new := [row for row in rows if base.forms[row] not in forms]:
            rivals = [row for row in rows if row in base.rows[base.input_of[new[0]]]]
            rivals.sort(key=lambda row: base.forms[row] not in forms)
            pending += [(ercs + base.requirements(row), rows) for row in rivals]
    return False
