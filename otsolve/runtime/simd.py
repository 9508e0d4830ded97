"""Vectors of 16 integers for kernels, which the processor works on all at once (SIMD).

Each position in a vector is a *lane*. Vectors are stored as the rows of an ``int32`` array with
``LANES`` columns. They take ``+``, ``-``, ``*``, ``>>``, ``min`` and ``max``, with a vector or an
integer on the right. A comparison gives a *mask*: an integer with one bit for each lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from otsolve.runtime.wide_words import address_in, instruction

LANES = 16
_VECTOR = ir.VectorType(ir.IntType(32), LANES)
_ROW_BYTES = 4 * LANES


class _VectorType(types.Type):
    pass


_vector = _VectorType("lanes")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def vectors(count: int) -> NDArray[np.int32]:
    """An array of vectors of zeros, aligned so that none straddles two cache lines."""
    room = np.zeros((count + 1) * LANES, np.int32)
    begin = -room.ctypes.data % _ROW_BYTES // room.itemsize
    return room[begin : begin + count * LANES].reshape(count, LANES)


def _as_vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    scalar, zeros = builder.trunc(value, _VECTOR.element), _VECTOR(None)
    in_first_lane = builder.insert_element(zeros, scalar, scalar.type(0))
    return builder.shuffle_vector(in_first_lane, zeros, zeros)


def _define(function: Any, result: Any, build: Callable[..., Any]) -> None:
    """Let kernels call a function of two arguments on vectors."""

    def typer(left: Any, right: Any) -> Any:
        cast = _vector if right == _vector else types.int64
        return result(left, cast) if left == _vector else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, arguments[0], _as_vector(builder, arguments[1]))

    type_callable(function)(lambda context: typer)
    lower_builtin(function, _VectorType, _VectorType)(emit)
    lower_builtin(function, _VectorType, types.Integer)(emit)


def _comparison(sign: str) -> Callable[..., Any]:
    def build(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.icmp_signed(sign, left, right), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return build


_define(operator.add, _vector, ir.IRBuilder.add)
_define(operator.sub, _vector, ir.IRBuilder.sub)
_define(operator.mul, _vector, ir.IRBuilder.mul)
_define(operator.rshift, _vector, ir.IRBuilder.ashr)
_define(operator.lt, types.int64, _comparison("<"))
_define(operator.gt, types.int64, _comparison(">"))
_define(min, _vector, lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
_define(max, _vector, lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


def _row(builder: Any, array: Any, row: Any) -> Any:
    return address_in(builder, array, builder.mul(row, row.type(LANES)), _VECTOR)


@instruction(_vector)
def load(builder: Any, array: Any, row: Any) -> Any:
    """``array[row]`` as a vector."""
    return builder.load(_row(builder, array, row), align=4)


@instruction(types.void)
def store(builder: Any, array: Any, row: Any, vector: Any) -> None:
    """Set ``array[row]`` to a vector."""
    builder.store(vector, _row(builder, array, row), align=4)


@instruction(_vector)
def splat(builder: Any, number: Any) -> Any:
    """A vector with one integer in every lane."""
    return _as_vector(builder, number)


@instruction(_vector)
def where(builder: Any, mask: Any, inside: Any, outside: Any) -> Any:
    """``inside`` in the lanes of a mask, ``outside`` in the rest. Either may be an integer."""
    bits = builder.trunc(mask, ir.IntType(LANES))
    lanes = builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES))
    return builder.select(lanes, _as_vector(builder, inside), _as_vector(builder, outside))
