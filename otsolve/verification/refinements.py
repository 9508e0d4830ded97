"""Compare strata with the data: which pairs they break, and which of their refinements fit.

A refinement of strata is a total order that breaks their ties.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.core.tableaux import Observation, Tableau
from otsolve.grammars.strict_ranking import best_parse
from otsolve.logic.entailment import fitting_ranking
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members
from otsolve.verification.verdicts import Failure, comparison


def _highest(ranking: Ranking, constraints: int) -> int:
    """Those of a set of constraints that are in the highest stratum that has any."""
    return next((level & constraints for level in ranking.levels if level & constraints), 0)


def failures(ranking: Ranking, ercs: ERCSet) -> tuple[Failure, ...]:
    """The rows that some refinement breaks, each with the constraints that break it.

    >>> ercs = ERCSet(["WL"], ["Max", "NoCoda"])
    >>> failures(Ranking.from_order([1, 0], ercs.constraints), ercs)[0].reason
    'NoCoda (L) outranks Max (highest W)'
    """

    def named(constraints: int) -> str:
        return ", ".join(ercs.constraints.names_of(constraints))

    def reason(erc: ERC) -> str:
        top = _highest(ranking, erc.w | erc.l)
        against = f"{named(top & erc.l)} (L)"
        if not erc.w:
            return f"{against} is unopposed: no constraint prefers the winner"
        relation = "ties with" if top & erc.w else "outranks"
        return f"{against} {relation} {named(_highest(ranking, erc.w))} (highest W)"

    broken = ercs.with_rows(ranking.failures(ercs))
    reasons = {erc: reason(erc) for erc in broken.informative()}
    return tuple(
        Failure(pair, reasons[erc], erc) for pair, erc in zip(broken.origins, broken, strict=True)
    )


def within_strata(ranking: Ranking, broken: Iterable[ERC]) -> ERCSet:
    """What a refinement must do to satisfy rows that the strata leave open.

    The highest stratum with a mark decides a row. Each row is cut down to that stratum, so the
    r-volume of the result is the share of the refinements that fit.

    >>> ercs = ERCSet(["WLW"])
    >>> within_strata(Ranking((0b011, 0b100), ercs.constraints), ercs).texts
    ('WLe',)
    """
    tops = ((erc, _highest(ranking, erc.w | erc.l)) for erc in dict.fromkeys(broken))
    rows = (ERC(erc.w & top, erc.l & top) for erc, top in tops)
    return ERCSet(rows, ranking.constraints).informative()


def fitting_refinement(ranking: Ranking, open_rows: ERCSet) -> Ranking | None:
    """The strata split as the rows of :func:`within_strata` demand, or None if they cannot be."""
    inner = fitting_ranking(open_rows)
    return ranking.refined_by(inner.levels) if inner else None


def forced_dominations(*sets: ERCSet) -> tuple[int, ...]:
    """For each constraint, the set that it outranks in every ranking that fits any of these.

    These are the constraints that RCD cannot place while that one is held back.

    >>> forced_dominations(ERCSet(["WLe", "eWL"]))
    (6, 4, 0)
    """
    forced = [sets[0].constraints.everything ^ 1 << c for c in range(sets[0].size)]
    for ercs in map(ERCSet.informative, sets):
        columns, rows = columns_of(ercs), all_rows(ercs)
        for c, prefers_winner in enumerate(ercs.w_rows):
            checkpoint("Finding the dominations that the data force")
            forced[c] &= dominated_by(columns, 1 << c, rows) if prefers_winner else 0
    return tuple(forced)


def depends_on_ties(tableau: Tableau, ranking: Ranking) -> bool:
    """Whether two refinements give this input different winners."""
    return bool(ranking.failures(tableau.ercs(tableau.optimal(ranking.order)[0])))


def dominations(ranking: Ranking) -> dict[int, int]:
    """For each constraint from the top, the set of those in lower strata."""
    below, found = ranking.constraints.everything, {}
    for level in ranking.levels:
        below ^= level
        found.update(dict.fromkeys(members(level), below))
    return found


def lost_by(ranking: Ranking, problem: Problem) -> tuple[tuple[Failure, ...], set[int]]:
    """The pairs and given rows that some refinement breaks, and the positions of their tableaux."""
    if problem.hidden:
        lost = [(o.position, erc) for o in problem.observations for erc in _lost_pairs(ranking, o)]
        rows = problem.given.with_rows([*(erc for _, erc in lost), *problem.given])
        return failures(ranking, rows), {position for position, _ in lost}
    broken = failures(ranking, problem.ercs)
    if not broken or isinstance(problem.data, ERCSet):
        return broken, set()
    failing = {failure.erc for failure in broken}
    positions = (o.position for o in problem.observations for _ in o.tableau.candidates[1:])
    return broken, {p for p, erc in zip(positions, problem.observed, strict=True) if erc in failing}


def _lost_pairs(ranking: Ranking, observation: Observation) -> Iterator[ERC]:
    """The observed form's best parse against each loser that can beat every parse at once.

    Different refinements may pick different parses, so no one parse need win in them all.

    >>> from otsolve import Tableaux
    >>> marks = [[0, 1], [1, 0], [1, 1]]
    >>> tableau = Tableau("x", ["(a)b", "a(b)", "c"], marks, [1, 1, 0], ["ab", "ab", "c"])
    >>> data = Tableaux([tableau], "AB")
    >>> list(_lost_pairs(Ranking.parse("{A, B}", data.constraints), data.observations[0]))
    []
    """
    checkpoint()
    tableau, parses = observation.tableau, observation.parses
    best = best_parse(observation, ranking)
    safe = {tableau.violations[row].tobytes() for row in parses}
    rivals = (row for row in range(len(tableau.candidates)) if row != best)
    for row, erc in zip(rivals, tableau.ercs(best), strict=True):
        if not ranking.satisfies(erc) and tableau.violations[row].tobytes() not in safe:
            against = (comparison(tableau, row, parse) for parse in parses)
            if fitting_refinement(ranking, within_strata(ranking, against)):
                yield erc


def among_refinements(ranking: Ranking, problem: Problem) -> Problem:
    """The problem that only the refinements of these strata can fit."""
    return replace(problem, given=problem.given + ranking.ercs())
