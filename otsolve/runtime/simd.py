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

from otsolve.runtime.jit import intrinsic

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


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    scalar, zeros = context.cast(builder, value, kind, types.int32), _VECTOR(None)
    return builder.shuffle_vector(
        builder.insert_element(zeros, scalar, scalar.type(0)), zeros, zeros
    )


def _define(function: Any, result: Any, instruction: Callable[..., Any]) -> None:
    """Let kernels call a function of two arguments on vectors."""

    def typer(left: Any, right: Any) -> Any:
        return result if left == _vector else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _as_vector(context, builder, arguments[1], signature.args[1])
        return instruction(builder, arguments[0], right)

    type_callable(function)(lambda context: typer)
    lower_builtin(function, _VectorType, _VectorType)(emit)
    lower_builtin(function, _VectorType, types.Integer)(emit)


def _comparison(sign: str) -> Callable[..., Any]:
    def instruction(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.icmp_signed(sign, left, right), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return instruction


_define(operator.add, _vector, ir.IRBuilder.add)
_define(operator.sub, _vector, ir.IRBuilder.sub)
_define(operator.mul, _vector, ir.IRBuilder.mul)
_define(operator.rshift, _vector, ir.IRBuilder.ashr)
_define(operator.lt, types.int64, _comparison("<"))
_define(operator.gt, types.int64, _comparison(">"))
_define(min, _vector, lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
_define(max, _vector, lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    first = builder.gep(data, [builder.mul(index, index.type(LANES))])
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """``array[row]`` as a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, signature, arguments), align=4)

    return _vector(array, row), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    """Set ``array[row]`` to a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, row, _vector), emit


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A vector with one integer in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], signature.args[0])

    return _vector(number), emit


@intrinsic
def where(typing: Any, mask: Any, inside: Any, outside: Any) -> Any:
    """``inside`` in the lanes of a mask, ``outside`` in the rest. Either may be an integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.trunc(arguments[0], ir.IntType(LANES))
        values = (_as_vector(context, builder, arguments[i], signature.args[i]) for i in (1, 2))
        return builder.select(builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES)), *values)

    return _vector(types.int64, inside, outside), emit
