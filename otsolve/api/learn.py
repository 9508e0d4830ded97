"""The ``learn`` command: run one learner on one set of data."""

from typing import TYPE_CHECKING, Unpack

from otsolve.api.command import command
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.learning.initial_vectors import Initial
from otsolve.learning.learners.names import BATCH, ONLINE, canonical
from otsolve.learning.training.methods import run_learner
from otsolve.learning.training.runs import LearningRun
from otsolve.learning.training.settings import Noise, Plasticity, Training
from otsolve.utils.errors import InputError
from otsolve.utils.options import AtLeastOne, Whole, option

if TYPE_CHECKING:
    from otsolve.learning.learners.protocol import MakeLearner


@command
def learn(
    source: Source,
    learner: "str | MakeLearner" = "rcd",
    *,
    trace: bool = False,
    shuffle: bool = False,
    initial: Initial = None,
    max_mistakes: AtLeastOne | None = None,
    noise: Noise | None = None,
    plasticity: Plasticity = None,
    tableaux: AtLeastOne | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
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
    if isinstance(learner, str):
        if (kind := learner.lower()) in ("maxent", "stochastic"):
            raise InputError(f"{learner!r} is no learner; use fit with {option('grammar', kind)}")
        learner = canonical(learner, BATCH + ONLINE)
    training = Training(
        learner, trace, shuffle, initial, max_mistakes, noise, plasticity, tableaux, seed or 0
    )
    return run_learner(load(source, **options), training)
