"""The names of the learners, kept apart from their code so that reading them needs no Numba."""

import difflib
import re
from collections.abc import Callable

from otsolve.utils.errors import InputError

BATCH = ("rcd", "bcd", "lfcd")
RULES = ("demotion", "magri", "calibrated", "gla")
STOCHASTIC = ("gla", "edcd", "edcd-lots")
"""The learners that take evaluation noise and hidden structure."""
SAMPLERS = tuple(
    f"{source}-{when}" for source in ("strata", "ercs", "uniform") for when in ("constant", "error")
)
ONLINE = ("edcd", "edcd-lots", "rvl", "rvl0", "rvl1", "rvl2", "rvl3", "rvl4", *SAMPLERS, *RULES)


def canonical(name: str, choices: tuple[str, ...]) -> str:
    """The choice that a name spells, in any letter case. RVL^n may have any digit n.

    >>> canonical("RVL^5", ONLINE)
    'rvl5'
    """
    folded = name.strip().lower().replace("^", "").replace("_", "-")
    if folded in choices or ("rvl" in choices and re.fullmatch(r"rvl[0-9]", folded)):
        return folded
    nearest = "".join(f" (perhaps {n!r})" for n in difflib.get_close_matches(folded, choices, 1))
    raise InputError(f"{name!r}{nearest} is not one of {', '.join(choices)}")


def name_of(learner: str | Callable[..., object]) -> str:
    """A learner's name in results. For a class or function, this is its ``__name__``."""
    if isinstance(learner, str):
        return learner
    if not callable(learner):
        raise InputError(f"a learner is given by its name or its class, not as {learner!r}")
    return getattr(learner, "__name__", type(learner).__name__)
