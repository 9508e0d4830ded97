"""The GLA and EDCD on data drawn at random, with evaluation noise and hidden structure.

For each datum the learner adds noise to its ranking values, and picks the best candidate under the
resulting order (Boersma and Hayes 2001). If that is no parse of the form that it heard, it takes
the best of those parses for the winner, and updates its values. This guess at the hidden structure
is *robust interpretive parsing* (Tesar and Smolensky 2000). A form with one parse needs no guess.

References
----------
Boersma and Hayes (2001), "Empirical tests of the Gradual Learning Algorithm".
Tesar and Smolensky (2000), "Learnability in Optimality Theory".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation
from otsolve.learning.learners.update_rules import Signs, signs_of
from otsolve.learning.training.runs import LearningRun, LearningStatus, Mistake
from otsolve.learning.training.settings import Training
from otsolve.logic.entailment import fitting_ranking
from otsolve.runtime.jit import inlined, kernel
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Flags, Floats
from otsolve.utils.errors import Stop, Stopped

_CELLS_PER_CALL = 1 << 24
_MOST_DATA_PER_CALL = 1 << 14
_GIVEN_GAP = 10
"""How far apart given rankings are held, in standard deviations of the noise."""


class _Data(NamedTuple):
    """The tableau of each observation, with one row for each group of equal candidates."""

    violations: Floats
    """By constraint and row."""
    starts: Indices
    """Observation ``i`` has the rows ``starts[i]:starts[i + 1]``."""
    is_parse: Flags
    """For each row, whether it is a parse of the observed form."""
    columns: Indices
    """Observation by observation, the constraints on which its rows differ."""
    column_starts: Indices


class _Update(NamedTuple):
    """How the learner evaluates and updates in one stage."""

    plasticity: float
    noise: float
    is_gla: bool
    ties_are_mistakes: bool
    given: Signs
    gap: float
    """How far apart the ``given`` rankings are held."""


class StochasticTrainer:
    """The training of ranking values on observations that are drawn by their frequency."""

    def __init__(
        self,
        observations: Sequence[Observation],
        given: ERCSet,
        training: Training,
        initial: Sequence[float],
    ) -> None:
        self._observations, self._given = observations, given
        self._training, self._stages = training, training.stages()
        self._values = np.array(initial, np.float64)
        self._shown = self._mistakes = 0
        self._trace: list[Mistake] = []
        table = CandidateTable.stack([o.tableau.violations for o in observations], given.size)
        merged = table.merged
        is_parse = np.zeros(len(merged), np.bool_)
        for start, each in zip(table.starts, observations, strict=False):
            is_parse[table.group_of[start + np.array(each.parses)]] = True
        differs = merged.violations != merged.violations[merged.starts[merged.input_of]]
        owners, columns = np.logical_or.reduceat(differs, merged.starts[:-1]).nonzero()
        self._table = table
        self._data = _Data(
            np.ascontiguousarray(merged.violations.T, np.float64),
            merged.starts,
            is_parse,
            columns.copy(),
            owners.searchsorted(np.arange(len(merged.starts))),
        )

    def run(self) -> LearningRun:
        """Train to the end of the schedule or to a limit."""
        stopped, notes = None, []
        try:
            self._train()
        except Stopped as stop:
            stopped = stop.reason
            notes += [f"Gave up: {stop}."] * (stopped is Stop.GAVE_UP)
        ranking, observations = self._ranking(), self._observations
        failures = None
        if len({each.position for each in observations}) == len(observations):
            rows = (row for each in observations for row in _failures(ranking, each))
            failures = self._given.with_rows(rows)
        status: LearningStatus = "unfinished" if stopped else "finished"
        return LearningRun(
            learner=self._training.name,
            constraints=self._given.constraints,
            status=status if stopped or failures is None or failures else "converged",
            ranking=ranking,
            mistakes=self._mistakes,
            failures=failures,
            values=tuple(self._values.tolist()),
            noise=self._training.noise_sd,
            tableaux=self._shown,
            trace=tuple(self._trace) if self._training.trace else None,
            notes=tuple(notes),
            stopped=stopped,
        )

    def _train(self) -> None:
        """Update the values, and with ``trace`` keep each mistake."""
        training, given = self._training, self._given
        name, noise, trace = training.name, training.noise_sd, training.trace
        data_rng, own_rng = np.random.default_rng(training.seed).spawn(2)
        signs, gap = signs_of(given.rows, given.size), float(_GIVEN_GAP * noise or 1)
        _enforce(self._values, signs, gap)
        for plasticity, drawn in self._batches(data_rng):
            rule = _Update(plasticity, noise, name == "gla", name == "edcd", signs, gap)
            while len(drawn):
                checkpoint(f"{self._mistakes:,} mistakes in {self._shown:,} tableaux")
                left = (training.max_mistakes or 1 << 62) - self._mistakes
                if not left:
                    raise Stopped(Stop.GAVE_UP, f"{self._mistakes:,} mistakes were made")
                most = 1 if trace else min(left, len(drawn))
                shown, mistakes, winner, guess = _learn(
                    self._values, self._data, drawn, most, rule, own_rng
                )
                self._shown, self._mistakes = self._shown + shown, self._mistakes + mistakes
                if trace and mistakes:
                    self._trace.append(self._mistake(drawn[shown - 1], winner, guess))
                drawn = drawn[shown:]

    def _batches(self, rng: np.random.Generator) -> Iterator[tuple[float, Indices]]:
        """Runs of independently drawn observations, each with its plasticity."""
        if not self._observations:
            return
        frequencies = np.array([each.frequency for each in self._observations])
        frequencies /= frequencies.max()
        cells = int(np.diff(self._data.starts).max()) * len(self._values)
        size = min(_MOST_DATA_PER_CALL, 1 + _CELLS_PER_CALL // (1 + cells))
        for plasticity, count in self._stages:
            for done in range(0, count, size):
                times = rng.multinomial(min(size, count - done), frequencies / frequencies.sum())
                yield plasticity, rng.permutation(np.repeat(np.arange(len(times)), times))

    def _ranking(self) -> Ranking:
        return Ranking.from_values(self._values.tolist(), self._given.constraints)

    def _mistake(self, position: int, winner: int, guess: int) -> Mistake:
        observation, start = self._observations[position], self._table.starts[position]
        winners, guesses = (np.array(self._table.group_rows[g]) - start for g in (winner, guess))
        parse = next(row for row in observation.parses if row in winners)
        forms = observation.tableau.candidates
        pair = observation.input, forms[parse], forms[guesses[0]]
        return Mistake(self._shown, *pair, self._ranking(), tuple(self._values.tolist()))


def _failures(ranking: Ranking, observation: Observation) -> list[ERC]:
    """The ERCs of the form's best parse that fail, unless every refinement gives some parse."""
    tableau, parses, constraints = observation.tableau, observation.parses, ranking.constraints
    among_parses = CandidateTable.stack([tableau.violations[parses, :]], len(constraints))
    best = parses[among_parses.optimal(ranking.order)[0]]
    others = (row for row in range(len(tableau.candidates)) if row != best)
    pairs = zip(others, tableau.ercs(best), strict=True)
    failing = {row: erc for row, erc in pairs if not ranking.satisfies(erc)}
    if failing and len(parses) > 1:  # Under each refinement, another parse may win.
        strata = ranking.ercs()
        groups = (group for group in tableau.groups() if set(group).isdisjoint(parses))
        rivals = sorted(
            (group[0] for group in groups if group[0] in failing),
            key=lambda row: tableau.violations[row, ranking.order].tolist(),
        )
        if not any(fitting_ranking(ERCSet(strata + tableau.ercs(r), constraints)) for r in rivals):
            return []
    return list(failing.values())


@inlined
def _keep_best(
    violations: Floats, rows: Indices, count: int, columns: Indices, points: Floats, sums: Floats
) -> int:
    """Move the best of ``rows[:count]`` to the front, and return how many they are.

    Constraint ``columns[i]`` stands at ``points[i]``. Those at one point pool their violations.
    """
    ceiling = np.inf
    while count > 1:
        top, highest, ties = -np.inf, 0, 0
        for i in range(len(columns)):
            point = points[i] if points[i] < ceiling else -np.inf
            ties += point == top and point > -np.inf
            highest = i if point > top else highest
            top = max(top, point)
        if top == -np.inf:
            break
        for r in range(count):
            sums[r] = violations[columns[highest], rows[r]]
        for i in range(highest + 1, len(columns) if ties else 0):
            if points[i] == top:
                for r in range(count):
                    sums[r] += violations[columns[i], rows[r]]
        least, kept = np.inf, 0
        for r in range(count):
            least = min(least, sums[r])
        for r in range(count):
            rows[kept] = rows[r]
            kept += sums[r] == least
        ceiling, count = top, kept
    return count


@kernel
def _enforce(values: Floats, given: Signs, gap: float) -> None:
    """Lower each L (-1) of the consistent ERCs ``given`` to ``gap`` under the highest W (1)."""
    changed = True
    while changed:
        changed = False
        for row in range(len(given)):
            top = -np.inf
            for c in range(len(values)):
                if given[row, c] > 0:
                    top = max(top, values[c])
            for c in range(len(values)):
                if given[row, c] < 0 and values[c] > top - gap:
                    values[c], changed = top - gap, True


@kernel
def _learn(
    values: Floats,
    data: _Data,
    drawn: Indices,
    max_mistakes: int,
    rule: _Update,
    rng: np.random.Generator,
) -> tuple[int, int, int, int]:
    """Update ``values`` on the observations ``drawn``, by the GLA's rule or else by EDCD's.

    Returns the numbers of data shown and of mistakes, and the last mistake's winner and guess.
    """
    violations, starts, is_parse, all_columns, column_starts = data
    plasticity, noise, is_gla, ties_are_mistakes, given, gap = rule
    rows, sums = np.empty(len(is_parse), np.int64), np.empty(len(is_parse))
    points = np.empty(len(values))
    shown = mistakes = winner = guess = 0
    while shown < len(drawn) and mistakes < max_mistakes:
        datum = drawn[shown]
        shown += 1
        first, end = starts[datum], starts[datum + 1]
        columns = all_columns[column_starts[datum] : column_starts[datum + 1]]
        for i in range(len(columns)):
            points[i] = values[columns[i]] + noise * rng.standard_normal()
        for row in range(first, end):
            rows[row - first] = row
        count = _keep_best(violations, rows, end - first, columns, points, sums)
        best = rows[int(rng.random() * count) if count > 1 else 0]
        for r in range(count if ties_are_mistakes else 0):
            if is_parse[best]:
                best = rows[r]
        if is_parse[best]:
            continue
        count = 0
        for row in range(first, end):
            rows[count] = row
            count += is_parse[row]
        count = _keep_best(violations, rows, count, columns, points, sums)
        winner, guess = rows[int(rng.random() * count) if count > 1 else 0], best
        mistakes += 1
        if is_gla:
            for c in columns:
                excess = violations[c, guess] - violations[c, winner]
                values[c] += plasticity * ((excess > 0) - (excess < 0))
        else:
            top, pivot = -np.inf, np.inf  # With no W, no ranking can help and nothing moves.
            for i, c in enumerate(columns):
                if violations[c, guess] > violations[c, winner] and points[i] > top:
                    top, pivot = points[i], values[c]
            for c in columns:
                if violations[c, guess] < violations[c, winner] and values[c] >= pivot:
                    values[c] = pivot - plasticity
        if len(given):
            _enforce(values, given, gap)
    return shown, mistakes, winner, guess
