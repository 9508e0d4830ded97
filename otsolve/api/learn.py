"""Run one learner on one file."""

from math import inf
from typing import TYPE_CHECKING

from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.learning.names import BATCH, ONLINE, RULES, canonical, name_of
from otsolve.learning.outcomes import Learned
from otsolve.learning.vectors import (
    Initial,
    Tiers,
    initial_vector,
    mistake_limit,
    positional_constraints,
)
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
) -> Learned:
    """What a learner arrives at.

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
        Stop at so many. The default is none for learners that must converge, and for the GLA
        and your own 10,000 plus k times the spread of the initial vector.
    seed : int, optional
        By default 0, so that a run can be repeated.

    Returns
    -------
    Learned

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
        raise InputError(f"the most mistakes to allow must be 1 or more, not {max_mistakes}")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        constraints = problem.constraints
        tiers = Tiers.of(constraints, positional_constraints(problem.data) if initial else 0)
        values = initial_vector(initial, constraints, tiers, (0, 0, 0))
        inconsistency = diagnose(problem)
        if inconsistency or learner in BATCH:
            return Learned(
                learner=name,
                constraints=constraints,
                status="inconsistent" if inconsistency else "converged",
                ranking=None if inconsistency else getattr(heuristics, name)(problem),
                inconsistency=inconsistency,
                notes=problem.notes,
            )
        from otsolve.learning.lessons import Lesson  # The batch learners need no Numba.

        must_converge = isinstance(learner, str) and learner != "gla"
        most = max_mistakes or (inf if must_converge else mistake_limit(values))
        return Lesson(problem, learner, values, seed or 0, trace).run(shuffle, most)
