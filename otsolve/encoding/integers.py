"""Exact arithmetic on arrays: in 64 bits where that is safe, and otherwise in Python's integers."""

from fractions import Fraction
from math import lcm
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

Exact = NDArray[Any]
"""Integers of either kind."""

_SAFE_INTEGER = 2**62


def as_integers(numbers: Any) -> tuple[Exact, int]:
    """An array times its least common denominator, and that denominator.

    A float counts as the decimal that it prints as, so that 0.1 + 0.2 ties with 0.3. The
    integers are Python's where the difference of two might overflow NumPy's.

    >>> as_integers([0.1, Fraction(1, 4)])
    (array([2, 5]), 20)
    """
    array, scale = np.asarray(numbers), 1
    if array.dtype.kind not in "iu":
        items = array.ravel().tolist()
        exact = {x: Fraction(x if isinstance(x, Rational) else str(x)) for x in set(items)}
        scale = lcm(*(each.denominator for each in exact.values()))
        whole = {x: int(each * scale) for x, each in exact.items()}
        array = np.array([whole[x] for x in items], object).reshape(array.shape)
    return array.astype(np.int64 if largest(array) < _SAFE_INTEGER else object), scale


def exact_product(matrix: Exact, vector: Exact) -> Exact:
    """``matrix @ vector`` for integers of any size."""
    is_plain = object not in (matrix.dtype, vector.dtype)
    if is_plain and (largest(matrix) + 1) * (largest(vector) + 1) * len(vector) < _SAFE_INTEGER:
        return matrix.astype(np.int64, copy=False) @ vector.astype(np.int64, copy=False)
    return matrix.astype(object, copy=False) @ vector.astype(object, copy=False)


def largest(integers: Exact) -> int:
    """The greatest absolute value in an array."""
    return max(int(integers.max(initial=0)), -int(integers.min(initial=0)))
