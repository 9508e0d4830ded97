"""The ``learn`` command: run one learner on one set of data."""

from math import inf
from typing import TYPE_CHECKING, Unpack

from otsolve.api.remarks import with_remarks
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.options import option
from otsolve.core.problems import Variation
from otsolve.formats.loading import Faith, Given, ReadOptions, Source, load
from otsolve.learning.initial_vectors import (
    ConstraintClasses,
    Initial,
    initial_vector,
    mistake_limit,
    positional_constraints,
)
from otsolve.learning.names import BATCH, ONLINE, RULES, canonical, name_of
from otsolve.learning.results import LearningRun
from otsolve.logic.repairs import diagnose
from otsolve.restrictive import heuristics

if TYPE_CHECKING:
    from otsolve.learning.protocol import MakeLearner


def learn(
    source: Source,
    learner: "str | MakeLearner" = "rcd",
    *,
    trace: bool = False,
    shuffle: bool = False,
    initial: Initial = None,
    max_mistakes: int | None = None,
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
        faithfulness, or values by name. By default all are 0.
    max_mistakes : int, optional
        Stop after this many mistakes. By default only the GLA and your own learners stop, after
        10,000 plus the number of constraints times the spread of the initial values.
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

    References
    ----------
    Riggle (2010), "Sampling Rankings", §3.
    Magri, "The OT online model of the acquisition of phonotactics", class 4, (17).
    """
    if isinstance(learner, str):
        learner = canonical(learner, BATCH + ONLINE)
    name = name_of(learner)
    if initial and learner not in RULES:
        raise InputError(f"{name} has no ranking values; those that do are {', '.join(RULES)}")
    if max_mistakes is not None and max_mistakes < 1:
        raise InputError(f"{option('max_mistakes', max_mistakes)} must be 1 or more")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation, **reading)
        constraints = problem.constraints
        positional = positional_constraints(problem.data) if initial else 0
        classes = ConstraintClasses.of(constraints, positional)
        values = initial_vector(initial, constraints, classes, (0, 0, 0))
        if inconsistency := diagnose(problem):
            run = LearningRun(name, constraints, "inconsistent", inconsistency=inconsistency)
        elif learner in BATCH:
            if learner != "rcd":
                problem.require_classes()
            run = LearningRun(name, constraints, "converged", getattr(heuristics, name)(problem))
        else:
            from otsolve.learning.training import Trainer  # The batch learners need no Numba.

            must_converge = isinstance(learner, str) and learner != "gla"
            limit = max_mistakes or (inf if must_converge else mistake_limit(values))
            run = Trainer(problem, learner, values, seed or 0, trace).run(shuffle, limit)
    return with_remarks(run, problem, uses_classes=learner in ("bcd", "lfcd") or bool(initial))
