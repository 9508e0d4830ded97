"""From a learner's name to the learner."""

from collections.abc import Sequence

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.learning.halving import RVolumeLearner
from otsolve.learning.knowledge import Hierarchy, Knowledge, Support, UniformSupport, Vector
from otsolve.learning.names import ONLINE, RULES, canonical
from otsolve.learning.predictors import (
    ConstantSampling,
    ErrorDrivenSampling,
    Polling,
    Pooling,
    PoolingByLot,
)
from otsolve.learning.protocol import Learner, MakeLearner


def make_learner(
    learner: str | MakeLearner,
    given: ERCSet,
    rng: np.random.Generator,
    initial: Sequence[float] | None = None,
) -> Learner:
    """A learner that has seen no data.

    Parameters
    ----------
    learner : str or callable
        A name such as ``"edcd"`` or ``"rvl3"``, or what makes a :class:`Learner` of your own.
    given : ERCSet
        It names the constraints. Learners that store ERCs start from its rows.
    rng : numpy.random.Generator
    initial : sequence of numbers, optional
        The ranking value of each constraint, for an update rule to start from; by default 0.

    Examples
    --------
    Pooling picks a candidate that the other two bound:

    >>> edcd = make_learner("edcd", ERCSet(["ee"]), np.random.default_rng(0))
    >>> edcd.predict([[3, 0], [0, 3], [1, 1]])
    2
    """
    if not isinstance(learner, str):
        return learner(given, rng)
    name = canonical(learner, ONLINE)
    if name.startswith("edcd"):
        return (Pooling if name == "edcd" else PoolingByLot)(Hierarchy(given.constraints), rng)
    if name == "rvl":
        return RVolumeLearner(given, rng)
    if name == "rvl0":
        return ConstantSampling(Support(given), rng)
    if name.startswith("rvl"):
        return Polling(Support(given), rng, int(name[-1]))
    if name in RULES:
        values = [0] * given.size if initial is None else initial
        return ConstantSampling(Vector(given.constraints, name, values), rng)
    source, when = name.split("-")
    knowledge: Knowledge
    if source == "strata":
        knowledge = Hierarchy(given.constraints)
    else:
        knowledge = Support(given) if source == "ercs" else UniformSupport(given)
    return (ConstantSampling if when == "constant" else ErrorDrivenSampling)(knowledge, rng)
