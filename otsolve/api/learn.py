"""The ``learn`` command: run one learner on one set of data."""

from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem, Variation
from otsolve.core.tableaux import Observation
from otsolve.formats.loading import Faith, Given, ReadOptions, Source, load
from otsolve.grammars import StrictRanking
from otsolve.learning.initial_vectors import (
    ConstraintClasses,
    Initial,
    initial_vector,
    mistake_limit,
    positional_constraints,
)
from otsolve.learning.learners.names import BATCH, ONLINE, RULES, STOCHASTIC, canonical, name_of
from otsolve.learning.training.erc_tableaux import observations_of
from otsolve.learning.training.runs import LearningRun
from otsolve.learning.training.schedules import Plasticity, Schedule
from otsolve.logic.repairs import diagnose
from otsolve.restrictive import heuristics
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_seed, option

if TYPE_CHECKING:
    from otsolve.learning.learners.protocol import MakeLearner


def learn(
    source: Source,
    learner: "str | MakeLearner" = "rcd",
    *,
    trace: bool = False,
    shuffle: bool = False,
    initial: Initial = None,
    max_mistakes: int | None = None,
    noise: float | None = None,
    plasticity: Plasticity = None,
    tableaux: int | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> LearningRun:
    """Run a ranking learner on the data, and return the strata that it arrives at.

    An online learner sees the observed tableaux pass after pass. It has converged once it gets
    a whole pass right and every refinement of its strata fits the data.

    The GLA and EDCD see data drawn by frequency instead, if ``noise``, ``plasticity`` or
    ``tableaux`` is set. They also do so on hidden structure, where they use robust interpretive
    parsing, and the GLA does on data that vary. It then learns a grammar of Stochastic OT.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    learner : str or callable
        ``rcd``, ``bcd`` or ``lfcd``; ``edcd`` or ``edcd-lots``; ``rvl``, or ``rvl0`` and up;
        ``strata-``, ``ercs-`` or ``uniform-`` with ``constant`` or ``error``; one of the update
        rules ``demotion``, ``magri``, ``calibrated`` and ``gla``; or a class of your own that
        follows :class:`otsolve.learning.Learner`.
    trace : bool
        Keep each mistake, with the learner's state after it.
    shuffle : bool
        Show each pass in a new random order, not in the file's.
    initial : optional
        Where an update rule starts: three values, for markedness, positional and other
        faithfulness, or values by name. By default all are 0, or 100 on drawn data.
    max_mistakes : int, optional
        Stop after this many mistakes. By default only the GLA and your own learners stop, after
        10,000 plus the number of constraints times the spread of the initial values. On drawn data
        there is no such default.
    noise : float, optional
        The standard deviation of the noise that each evaluation adds to each ranking value. By
        default 2 for the GLA, and 0 for EDCD.
    plasticity : float, list or str, optional
        The size of an update, in each of some equally long stages. By default 1, 0.1, 0.01 and
        0.001 for the GLA, and 1 for EDCD.
    tableaux : int, optional
        How many data to draw; by default 400,000.
    seed : int, optional
        By default 0, so that a run can be repeated.
    faith, given, variation, time_limit, memory_limit : optional
        As in :func:`otsolve.solve`.
    **reading
        How to read the source: the keywords of :func:`otsolve.read`.

    Returns
    -------
    LearningRun

    Examples
    --------
    >>> run = learn(["WLe", "eWL"], "rvl")
    >>> run.strata, run.mistakes
    ((('C1',), ('C2',), ('C3',)), 2)
    >>> learn(["WLWee", "eWLWe", "eeWLW", "eeeWL"], "gla", max_mistakes=100).status
    'unfinished'
    >>> data = {"pat": {"pa": {"frequency": 3, "Max": 1}, "pat": {"frequency": 1, "NoCoda": 1}}}
    >>> max_io, no_coda = learn(data, "gla").grammar.values
    >>> round(no_coda - max_io)
    2

    References
    ----------
    Riggle (2010), "Sampling Rankings", §3.
    Magri, "The OT online model of the acquisition of phonotactics", class 4, (17).
    Boersma and Hayes (2001), "Empirical tests of the Gradual Learning Algorithm".
    Tesar and Smolensky (2000), "Learnability in Optimality Theory".
    """
    check_seed(seed)
    if isinstance(learner, str):
        if (kind := learner.lower()) in ("maxent", "stochastic"):
            raise InputError(f"{learner!r} is no learner; use fit with {option('grammar', kind)}")
        learner = canonical(learner, BATCH + ONLINE)
    name = name_of(learner)
    settings = {"noise": noise, "plasticity": plasticity, "tableaux": tableaux}
    chosen = [keyword for keyword, value in settings.items() if value is not None]
    if chosen and learner not in STOCHASTIC:
        raise InputError(f"{option(chosen[0])} goes with {', '.join(STOCHASTIC)}, not {name}")
    if max_mistakes is not None and max_mistakes < 1:
        raise InputError(f"{option('max_mistakes', max_mistakes)} must be 1 or more")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation, **reading)
        constraints = problem.constraints
        positional = positional_constraints(problem.data) if initial else 0
        classes = ConstraintClasses.of(constraints, positional)
        varies = bool(problem.varying) and problem.variation == "refuse"
        keeps_variation = varies and (learner == "gla" or bool(noise))
        is_drawn = learner in STOCHASTIC and bool(chosen or keeps_variation or problem.hidden)
        if initial and learner not in RULES and not is_drawn:
            raise InputError(f"{name} has no ranking values; those that do are {', '.join(RULES)}")
        values = initial_vector(initial, constraints, classes, (100 * is_drawn,) * 3)
        if not is_drawn:
            _refuse_hidden_structure(problem, name)
        # Drawn data need not be consistent: how a learner copes with them is the question.
        must_fit = Problem(problem.given.with_rows([]), problem.given) if is_drawn else problem
        if inconsistency := diagnose(must_fit):
            run = LearningRun(name, constraints, "inconsistent", inconsistency=inconsistency)
        elif is_drawn:
            from otsolve.learning.training.noisy_training import StochasticTrainer

            schedule = Schedule.of(name, noise, plasticity, tableaux)
            observed = _observations(problem, keeps_variation)
            trainer = StochasticTrainer(observed, problem.given, name, values, schedule)
            run = trainer.run(seed or 0, trace, max_mistakes)
        elif learner in BATCH:
            if learner != "rcd":
                problem.require_classes()
            run = LearningRun(name, constraints, "converged", getattr(heuristics, name)(problem))
        else:
            from otsolve.learning.training.trainer import (
                Trainer,  # The batch learners need no Numba.
            )

            must_converge = isinstance(learner, str) and learner != "gla"
            limit = max_mistakes or (inf if must_converge else mistake_limit(values))
            run = Trainer(problem, learner, values, seed or 0, trace).run(shuffle, limit)
    uses_classes = learner in ("bcd", "lfcd") or bool(initial)
    grammars = [run.grammar or StrictRanking(run.ranking)] if run.ranking else []
    return with_remarks(
        run, problem, uses_winners=not keeps_variation, uses_classes=uses_classes, grammars=grammars
    )


def _refuse_hidden_structure(problem: Problem, learner: str) -> None:
    if problem.hidden:
        raise InputError(
            f"hidden structure: {learner} needs one winner for each input, but the observed form "
            f"of {problem.hidden[0].input!r} has several parses; the learners that choose among "
            f"them are {', '.join(STOCHASTIC)}",
            file=problem.file,
        )


def _observations(problem: Problem, keeps_variation: bool) -> Sequence[Observation]:
    if isinstance(problem.data, ERCSet):
        return observations_of(problem.data)
    from otsolve.weights.likelihood import check_frequencies

    for tableau in problem.data:
        check_frequencies(tableau, problem.file)
    return problem.data.observations if keeps_variation else problem.observations
