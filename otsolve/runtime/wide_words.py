"""LLVM instructions that Numba lacks: wide bit sets, hashing, wide products and locks.

A set of any width is one LLVM integer, so it stays in registers and takes ``&``, ``|``, ``~``
and ``if`` as a Python int does. The width is part of its type, so each is compiled separately.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable

from otsolve.runtime.jit import intrinsic

_WORD = ir.IntType(64)
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class WideSet(types.Type):
    """The Numba type of a bit set of so many 64-bit words."""

    def __init__(self, words: int) -> None:
        self.words = words
        self.llvm = ir.IntType(64 * words)
        super().__init__(f"WideSet({words})")


@register_model(WideSet)
class _WideSetModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: WideSet) -> None:
        super().__init__(manager, kind, kind.llvm)


def _emitting(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: build(builder, *arguments)


def _define(
    operators: list[Any], arity: int, build: Callable[..., Any], result: Any = None
) -> None:
    """Give wide sets an operator of one or two arguments, as a single instruction."""

    def unary(a: Any) -> Any:
        return (result or a) if isinstance(a, WideSet) else None

    def binary(a: Any, b: Any) -> Any:
        return unary(a) if a == b else None

    for function in operators:
        type_callable(function)(lambda context: unary if arity == 1 else binary)
        lower_builtin(function, *[WideSet] * arity)(_emitting(build))


_define([operator.and_, operator.iand], 2, lambda builder, a, b: builder.and_(a, b))
_define([operator.or_, operator.ior], 2, lambda builder, a, b: builder.or_(a, b))
_define([operator.invert], 1, lambda builder, a: builder.not_(a))
_define([operator.eq], 2, lambda builder, a, b: builder.icmp_unsigned("==", a, b), types.boolean)
_define([bool], 1, lambda builder, a: builder.icmp_unsigned("!=", a, a.type(0)), types.boolean)


@intrinsic
def empty(typing: Any, width: Any) -> Any:
    """The empty set of as many words as the tuple ``width`` has items."""
    kind = WideSet(len(width))
    return kind(width), _emitting(lambda builder, _: kind.llvm(0))


@intrinsic
def single(typing: Any, like: Any, member: Any) -> Any:
    """The set of one member, as wide as ``like``."""
    return like(like, types.int64), _emitting(
        lambda builder, _, member: builder.shl(like.llvm(1), builder.zext(member, like.llvm))
    )


@intrinsic
def first(typing: Any, members: Any) -> Any:
    """The least member of a set that is not empty."""
    never_empty = ir.IntType(1)(1)
    return types.int64(members), _emitting(
        lambda builder, members: builder.trunc(builder.cttz(members, never_empty), _WORD)
    )


@intrinsic
def size_of(typing: Any, members: Any) -> Any:
    """The number of members."""
    return types.int64(members), _emitting(
        lambda builder, members: builder.trunc(builder.ctpop(members), _WORD)
    )


@intrinsic
def bucket(typing: Any, members: Any, buckets: Any) -> Any:
    """A hash in ``range(buckets)``. It keeps its order in a larger table, so rehashing is quick."""

    def build(builder: Any, value: Any, buckets: Any) -> Any:
        mixed = _WORD(0)
        for word in range(members.words):
            part = builder.trunc(builder.lshr(value, members.llvm(64 * word)), _WORD)
            low, high = _wide_product(builder, builder.xor(mixed, part), _WORD(_GOLDEN_RATIO))
            mixed = builder.xor(low, high)
        return _wide_product(builder, builder.mul(mixed, _WORD(_GOLDEN_RATIO)), buckets)[1]

    return types.int64(members, types.int64), _emitting(build)


@intrinsic
def additive_bucket(typing: Any, members: Any, buckets: Any) -> Any:
    """Like :func:`bucket`, but removing a given member moves every set by the same distance."""

    def build(builder: Any, value: Any, buckets: Any) -> Any:
        total = _WORD(0)
        for word in range(members.words):
            part = builder.trunc(builder.lshr(value, members.llvm(64 * word)), _WORD)
            multiplier = _WORD(pow(_GOLDEN_RATIO, word + 1, 1 << 64))
            total = builder.add(total, builder.add(*_wide_product(builder, part, multiplier)))
        return _wide_product(builder, total, buckets)[1]

    return types.int64(members, types.int64), _emitting(build)


@intrinsic
def union_of(typing: Any, unions: Any, members: Any, like: Any) -> Any:
    """The union of the members' sets. ``unions`` has it for each value of each byte in turn."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_WORD, like.words)
        start = context.make_array(unions)(context, builder, arguments[0]).data
        total = vector(None)
        for byte in range(8 * members.words):
            value = builder.trunc(builder.lshr(arguments[1], members.llvm(8 * byte)), _WORD)
            index = builder.mul(builder.and_(value, _WORD(255)), _WORD(like.words))
            address = builder.gep(builder.gep(start, [_WORD(256 * byte * like.words)]), [index])
            part = builder.load(builder.bitcast(address, vector.as_pointer()), align=8)
            total = builder.or_(total, part)
        return builder.bitcast(total, like.llvm)

    return like(unions, members, like), emit


def _set_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.gep(array.data, [arguments[1]])
    return builder.bitcast(address, signature.args[2].llvm.as_pointer())


@intrinsic
def read(typing: Any, words: Any, start: Any, like: Any) -> Any:
    """The set, as wide as ``like``, that lies in an array of words from ``start`` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_set_address(context, builder, signature, arguments), align=8)

    return like(words, types.int64, like), emit


@intrinsic
def write(typing: Any, words: Any, start: Any, members: Any) -> Any:
    """Store a set in an array of words, from ``start`` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _set_address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.void(words, types.int64, members), emit


@intrinsic
def words_in(typing: Any, like: Any) -> Any:
    """The number of 64-bit words in a set."""
    return types.int64(like), _emitting(lambda builder, _: _WORD(like.words))


def _wide_product(builder: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """The low and high words of a product."""
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(product, _WORD), builder.trunc(builder.lshr(product, wide(64)), _WORD)


@intrinsic
def montgomery(typing: Any, a: Any, b: Any, modulus: Any, inverse: Any) -> Any:
    """a · b / 2⁶⁴ modulo ``modulus``, given its inverse modulo 2⁶⁴."""

    def build(builder: Any, a: Any, b: Any, modulus: Any, inverse: Any) -> Any:
        low, high = _wide_product(builder, a, b)
        rest = builder.sub(high, _wide_product(builder, builder.mul(low, inverse), modulus)[1])
        return builder.add(rest, builder.and_(builder.ashr(rest, _WORD(63)), modulus))

    return types.int64(*[types.int64] * 4), _emitting(build)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any, carry: Any) -> Any:
    """The low and high words of a · b + c + ``carry``, all taken as unsigned."""
    pair = types.UniTuple(types.int64, 2)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        a, b, c, carry = (builder.zext(word, wide) for word in arguments)
        total = builder.add(builder.add(builder.mul(a, b), c), carry)
        halves = total, builder.lshr(total, wide(64))
        return context.make_tuple(builder, pair, [builder.trunc(half, _WORD) for half in halves])

    return pair(*[types.int64] * 4), emit


@intrinsic
def words_at(typing: Any, address: Any, length: Any) -> Any:
    """So many words from an address on, as an array."""
    kind = types.Array(types.int64, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        array.data = builder.inttoptr(arguments[0], _WORD.as_pointer())
        array.shape = builder.insert_value(array.shape, arguments[1], 0)
        return array._getvalue()

    return kind(types.int64, types.int64), emit


@intrinsic
def replace_first(typing: Any, words: Any, expected: Any, new: Any) -> Any:
    """In one step, set ``words[0]`` to ``new`` if it is ``expected``; return whether it was."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(words)(context, builder, arguments[0]).data
        return builder.extract_value(builder.cmpxchg(address, *arguments[1:], "acquire"), 1)

    return types.boolean(words, types.int64, types.int64), emit


@intrinsic
def publish_first(typing: Any, words: Any, new: Any) -> Any:
    """Set ``words[0]``, so that a thread that sees it also sees this thread's earlier writes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(words)(context, builder, arguments[0]).data
        builder.store_atomic(arguments[1], address, "release", 8)
        return context.get_dummy_value()

    return types.void(words, types.int64), emit


@intrinsic
def prefetch_to_write(typing: Any, address: Any) -> Any:
    """Start to bring an address into this core's cache, and out of the other cores' caches."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = builder.inttoptr(arguments[0], _WORD.as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[flag] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        for_writing, keep_close, as_data = flag(1), flag(3), flag(1)
        builder.call(function, [pointer, for_writing, keep_close, as_data])
        return context.get_dummy_value()

    return types.void(types.int64), emit
