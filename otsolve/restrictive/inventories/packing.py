"""A rich base as flat arrays, and the decorators for the kernels that take them."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import to_words
from otsolve.core.jit import Compiler
from otsolve.core.limits import checkpoint
from otsolve.restrictive.inventories.exclusions import Exclusions

# What is here is compiled into kernels elsewhere, so their cache must follow this file.
_compiler = Compiler([Path(__file__)])
kernel, inlined = _compiler.kernel, _compiler.inlined


class Packed(NamedTuple):
    """The unobserved inputs, and the ERCs that stand for the observed ones."""

    contests: NDArray[np.uint32]
    """For each input in turn, its number of rows and then those rows."""
    marks: NDArray[np.uint32]
    """By constraint and row, numbers in the same order as the violations."""
    forms: NDArray[np.uint32]
    """The number of each row's form."""
    certain: NDArray[np.bool_]
    """For each form, whether it is known to surface under every ranking that fits."""
    is_markedness: NDArray[np.bool_]
    w_rows: NDArray[np.uint64]
    l_rows: NDArray[np.uint64]

    @classmethod
    def of(cls, exclusions: Exclusions) -> Self:
        base, fit = exclusions.base, exclusions.fit
        numbers = {form: number for number, form in enumerate(dict.fromkeys(base.forms))}
        contests = (n for i in base.unobserved for n in (len(base.rows[i]), *base.rows[i]))
        marks = np.empty(base.violations.T.shape, np.uint32)
        for constraint, column in enumerate(base.violations.T):
            checkpoint()
            marks[constraint] = np.unique(column).searchsorted(column)
        return cls(
            np.fromiter(contests, np.uint32),
            marks,
            np.array([numbers[form] for form in base.forms], np.uint32),
            np.array([form in exclusions.certain for form in numbers], np.bool_),
            np.array([not constraint.is_faithfulness for constraint in base.constraints]),
            to_words(fit.w_rows, len(fit)),
            to_words(fit.l_rows, len(fit)),
        )


@inlined
def marks_any(column: Any, live: Any) -> bool:
    """Whether a column of Ws or of Ls has a mark in one of the ERCs that are ``live``."""
    common = np.uint64(0)
    for word in range(len(live)):
        common |= column[word] & live[word]
    return bool(common)


@inlined
def keep_best(marks: Any, rows: Any, begin: int, end: int, out: Any, at: int) -> int:
    """Copy to ``out[at:]`` those of ``rows[begin:end]`` with fewest marks; return their number."""
    least, kept = marks[rows[begin]], at
    for i in range(begin + 1, end):
        least = min(least, marks[rows[i]])
    for i in range(begin, end):
        out[kept] = row = rows[i]
        kept += marks[row] == least
    return kept - at
