"""Create an online learner from its name."""

from collections.abc import Sequence

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.learning.learners.hypotheses import (
    RankingVector,
    StoredERCs,
    StratifiedHierarchy,
    UniformStoredERCs,
)
from otsolve.learning.learners.names import ONLINE, RULES, canonical
from otsolve.learning.learners.predictors import (
    ConstantSampling,
    ErrorDrivenSampling,
    MajorityVote,
    Pooling,
    PoolingWithRandomTies,
)
from otsolve.learning.learners.protocol import Learner, MakeLearner
from otsolve.learning.learners.rvolume_learner import RVolumeLearner


def make_learner(
    learner: str | MakeLearner,
    given: ERCSet,
    rng: np.random.Generator,
    initial: Sequence[float] | None = None,
) -> Learner:
    """Create an online learner that has seen no data.

    Parameters
    ----------
    learner : str or callable
        A name such as ``"edcd"`` or ``"rvl3"``, or a class that follows :class:`Learner`.
    given : ERCSet
        The constraints, and any ERCs known beforehand. Only learners that store ERCs use those.
    rng : numpy.random.Generator
        The source of all the learner's random choices.
    initial : sequence of numbers, optional
        The ranking value of each constraint, for an update rule to start from; by default 0.

    Returns
    -------
    Learner

    Examples
    --------
    EDCD sums violations, so it can predict a candidate that no total ranking makes optimal:

    >>> edcd = make_learner("edcd", ERCSet(["ee"]), np.random.default_rng(0))
    >>> edcd.predict([[3, 0], [0, 3], [1, 1]])
    2
    """
    if not isinstance(learner, str):
        return learner(given, rng)
    name = canonical(learner, ONLINE)
    if name.startswith("edcd"):
        pooling = Pooling if name == "edcd" else PoolingWithRandomTies
        return pooling(StratifiedHierarchy(given.constraints), rng)
    if name == "rvl":
        return RVolumeLearner(given, rng)
    if name == "rvl0":
        return ConstantSampling(StoredERCs(given), rng)
    if name.startswith("rvl"):
        return MajorityVote(given, rng, int(name[-1]))
    if name in RULES:
        values = [0] * given.size if initial is None else initial
        return ConstantSampling(RankingVector(given.constraints, name, values), rng)
    source, when = name.split("-")
    sampling = ConstantSampling if when == "constant" else ErrorDrivenSampling
    if source == "strata":
        return sampling(StratifiedHierarchy(given.constraints), rng)
    return sampling(StoredERCs(given) if source == "ercs" else UniformStoredERCs(given), rng)
