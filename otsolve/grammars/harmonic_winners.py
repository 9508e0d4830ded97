"""Moved."""

from otsolve.encoding.integers import Exact as Integers  # noqa: F401
from otsolve.encoding.simplex_kernel import unweighted, winnable, working_integers  # noqa: F401
