"""Choose how to train a learner: on all the data at once, pass after pass, or on drawn data."""

from collections.abc import Sequence

from otsolve.answers.remarks import with_remarks
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Observation, Tableau
from otsolve.grammars import StrictRanking
from otsolve.learning.initial_vectors import (
    ConstraintClasses,
    initial_vector,
    positional_constraints,
)
from otsolve.learning.learners.names import BATCH, RULES, STOCHASTIC
from otsolve.learning.training.runs import LearningRun
from otsolve.learning.training.settings import Training
from otsolve.logic.repairs import diagnose
from otsolve.restrictive import heuristics
from otsolve.utils.bits import to_matrix
from otsolve.utils.errors import InputError
from otsolve.utils.options import option


def run_learner(problem: Problem, training: Training) -> LearningRun:
    """The strata that a learner arrives at, or the conflict in data that it needs to fit."""
    learner, name, constraints = training.learner, training.name, problem.constraints
    varies = bool(problem.varying) and problem.variation == "refuse"
    keeps_variation = varies and (learner == "gla" or bool(training.noise))
    is_drawn = _is_drawn(problem, training, keeps_variation)
    positional = positional_constraints(problem.data) if training.initial else 0
    classes = ConstraintClasses.of(constraints, positional)
    values = initial_vector(training.initial, constraints, classes, (100 * is_drawn,) * 3)
    # Drawn data need not be consistent: how a learner copes with them is the question.
    must_fit = Problem(problem.given.with_rows([]), problem.given) if is_drawn else problem
    if inconsistency := diagnose(must_fit):
        run = LearningRun(name, constraints, "inconsistent", inconsistency=inconsistency)
    elif learner in BATCH:
        if learner != "rcd":
            problem.require_classes()
        run = LearningRun(name, constraints, "converged", getattr(heuristics, name)(problem))
    elif is_drawn:  # The trainers are imported late, as only they need Numba.
        from otsolve.learning.training.noisy_training import StochasticTrainer
        from otsolve.weights.likelihood import check_frequencies

        for tableau in () if isinstance(problem.data, ERCSet) else problem.data:
            check_frequencies(tableau, problem.file)
        observed = problem.tableaux.observations if keeps_variation else _observations(problem)
        run = StochasticTrainer(observed, problem.given, training, values).run()
    else:
        from otsolve.learning.training.pass_training import PassTrainer

        observed = (*_observations(problem), *_as_observations(problem.given))
        run = PassTrainer(problem, observed, training, values).run()
    uses_classes = learner in ("bcd", "lfcd") or bool(training.initial)
    grammars = [run.grammar or StrictRanking(run.ranking)] if run.ranking else []
    return with_remarks(
        run, problem, uses_winners=not keeps_variation, uses_classes=uses_classes, grammars=grammars
    )


def _is_drawn(problem: Problem, training: Training, keeps_variation: bool) -> bool:
    """Whether the learner sees data drawn by frequency. If not, refuse what would need that."""
    name = training.name
    chosen = [
        key for key in ("noise", "plasticity", "tableaux") if getattr(training, key) is not None
    ]
    if training.learner in STOCHASTIC and (chosen or keeps_variation or problem.hidden):
        return True
    if chosen:
        raise InputError(f"{option(chosen[0])} goes with {', '.join(STOCHASTIC)}, not {name}")
    if training.initial and training.learner not in RULES:
        raise InputError(f"{name} has no ranking values; those that do are {', '.join(RULES)}")
    if problem.hidden:
        raise InputError(
            f"hidden structure: {name} needs one winner for each input, but the observed form "
            f"of {problem.hidden[0].input!r} has several parses; the learners that choose among "
            f"them are {', '.join(STOCHASTIC)}",
            file=problem.file,
        )
    return False


def _observations(problem: Problem) -> Sequence[Observation]:
    return (
        _as_observations(problem.data) if isinstance(problem.data, ERCSet) else problem.observations
    )


def _as_observations(data: ERCSet) -> list[Observation]:
    """Each ERC as two candidates. The loser is first, so that guessing the first is a mistake."""
    observations = []
    for position, row in enumerate(data):
        label = str(row.origin) or row.text(data.size)
        pair = row.origin if isinstance(row.origin, Pair) else Pair(label, "winner", "loser")
        marks = to_matrix([row.w, row.l], data.size)
        tableau = Tableau(pair.input, [pair.loser, pair.winner], marks, [0, 1])
        observations.append(Observation(tableau, position, (1,)))
    return observations
