"""LLVM instructions that Numba lacks: wide bit sets, hashing, wide products and locks.

A set of any width is one LLVM integer, so it stays in registers and takes ``&``, ``|``, ``~``
and ``if`` as a Python int does. The width is part of its type, so each is compiled separately.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from otsolve.runtime.jit import intrinsic

_WORD, _TWO_WORDS = ir.IntType(64), ir.IntType(128)
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class WideSet(types.Type):
    """The Numba type of a bit set of so many 64-bit words."""

    def __init__(self, words: int) -> None:
        self.llvm = ir.IntType(64 * words)
        super().__init__(f"WideSet({words})")


register_model(WideSet)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def instruction(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Let kernels call a function that takes an LLVM builder and then their arguments.

    It receives a number as a 64-bit word, and an array as the address of its first item.
    ``result`` is the Numba type that it returns, or a function of the arguments' types.
    """

    def decorate(build: Callable[..., Any]) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = list(arguments)
            for i, kind in enumerate(signature.args):
                if isinstance(kind, types.Array):
                    values[i] = context.make_array(kind)(context, builder, values[i]).data
            value = build(builder, *values)
            return context.get_dummy_value() if value is None else value

        @wraps(build)
        def typed(typing: Any, *kinds: Any) -> Any:
            returned = result if isinstance(result, types.Type) else result(*kinds)
            cast = (types.int64 if isinstance(kind, types.Number) else kind for kind in kinds)
            return returned(*cast), emit

        return intrinsic(typed)

    return decorate


def _define(function: Any, arity: int, build: Callable[..., Any], result: Any = None) -> None:
    """Give wide sets an operator of one or two arguments, as a single instruction."""

    def unary(a: Any) -> Any:
        return (result or a) if isinstance(a, WideSet) else None

    def binary(a: Any, b: Any) -> Any:
        return unary(a) if a == b else None

    type_callable(function)(lambda context: unary if arity == 1 else binary)
    lower_builtin(function, *[WideSet] * arity)(lambda _, builder, __, sets: build(builder, *sets))


_define(operator.and_, 2, ir.IRBuilder.and_)
_define(operator.iand, 2, ir.IRBuilder.and_)
_define(operator.or_, 2, ir.IRBuilder.or_)
_define(operator.ior, 2, ir.IRBuilder.or_)
_define(operator.invert, 1, ir.IRBuilder.not_)
_define(operator.eq, 2, lambda builder, a, b: builder.icmp_unsigned("==", a, b), types.boolean)
_define(bool, 1, lambda builder, a: builder.icmp_unsigned("!=", a, a.type(0)), types.boolean)


def _words_of(builder: Any, value: Any) -> list[Any]:
    """The 64-bit words of a wide integer, from the lowest."""
    shifts = range(0, value.type.width, 64)
    return [builder.trunc(builder.lshr(value, value.type(shift)), _WORD) for shift in shifts]


def _wide_product(builder: Any, a: Any, b: Any) -> list[Any]:
    """The low and high words of a product."""
    return _words_of(builder, builder.mul(builder.zext(a, _TWO_WORDS), builder.zext(b, _TWO_WORDS)))


def address_in(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    """The address of ``array[index]``, as that of a value of this LLVM type."""
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


@instruction(lambda width: WideSet(len(width)))
def empty(builder: Any, width: Any) -> Any:
    """The empty set of as many words as the tuple ``width`` has items."""
    return ir.IntType(64 * len(width.type))(0)


@instruction(lambda like, member: like)
def single(builder: Any, like: Any, member: Any) -> Any:
    """The set of one member, as wide as ``like``."""
    return builder.shl(like.type(1), builder.zext(member, like.type))


@instruction(types.int64)
def first(builder: Any, members: Any) -> Any:
    """The least member of a set that is not empty."""
    return builder.trunc(builder.cttz(members, cgutils.true_bit), _WORD)


@instruction(types.int64)
def size_of(builder: Any, members: Any) -> Any:
    """The number of members."""
    return builder.trunc(builder.ctpop(members), _WORD)


@instruction(types.int64)
def words_in(builder: Any, like: Any) -> Any:
    """The number of 64-bit words in a set."""
    return _WORD(like.type.width // 64)


@instruction(types.int64)
def bucket(builder: Any, members: Any, buckets: Any) -> Any:
    """A hash in ``range(buckets)``. It keeps its order in a larger table, so rehashing is quick.

    Removing a given member moves every set by the same distance.
    """
    total = _WORD(0)
    for power, word in enumerate(_words_of(builder, members), 1):
        multiplier = _WORD(pow(_GOLDEN_RATIO, power, 1 << 64))
        total = builder.add(total, builder.add(*_wide_product(builder, word, multiplier)))
    return _wide_product(builder, total, buckets)[1]


@instruction(lambda unions, members, like: like)
def union_of(builder: Any, unions: Any, members: Any, like: Any) -> Any:
    """The union of the members' sets. ``unions`` has it for each value of each byte in turn."""
    vector = ir.VectorType(_WORD, like.type.width // 64)
    total = vector(None)
    for byte in range(members.type.width // 8):
        value = builder.trunc(builder.lshr(members, members.type(8 * byte)), _WORD)
        index = builder.mul(builder.and_(value, _WORD(255)), _WORD(vector.count))
        table = builder.gep(unions, [_WORD(256 * byte * vector.count)])
        total = builder.or_(total, builder.load(address_in(builder, table, index, vector), align=8))
    return builder.bitcast(total, like.type)


@instruction(lambda words, start, like: like)
def read(builder: Any, words: Any, start: Any, like: Any) -> Any:
    """The set, as wide as ``like``, that lies in an array of words from ``start`` on."""
    return builder.load(address_in(builder, words, start, like.type), align=8)


@instruction(types.void)
def write(builder: Any, words: Any, start: Any, members: Any) -> None:
    """Store a set in an array of words, from ``start`` on."""
    builder.store(members, address_in(builder, words, start, members.type), align=8)


@instruction(types.int64)
def montgomery(builder: Any, a: Any, b: Any, modulus: Any, inverse: Any) -> Any:
    """a · b / 2⁶⁴ modulo ``modulus``, given its inverse modulo 2⁶⁴."""
    low, high = _wide_product(builder, a, b)
    rest = builder.sub(high, _wide_product(builder, builder.mul(low, inverse), modulus)[1])
    return builder.add(rest, builder.and_(builder.ashr(rest, _WORD(63)), modulus))


@instruction(types.UniTuple(types.int64, 2))
def multiply_add(builder: Any, a: Any, b: Any, c: Any, carry: Any) -> Any:
    """The low and high words of a · b + c + ``carry``, all taken as unsigned."""
    a, b, c, carry = (builder.zext(word, _TWO_WORDS) for word in (a, b, c, carry))
    total = builder.add(builder.add(builder.mul(a, b), c), carry)
    return cgutils.pack_array(builder, _words_of(builder, total))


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


@instruction(types.boolean)
def replace_first(builder: Any, words: Any, expected: Any, new: Any) -> Any:
    """In one step, set ``words[0]`` to ``new`` if it is ``expected``; return whether it was."""
    return builder.extract_value(builder.cmpxchg(words, expected, new, "acquire"), 1)


@instruction(types.void)
def publish_first(builder: Any, words: Any, new: Any) -> None:
    """Set ``words[0]``, so that a thread that sees it also sees this thread's earlier writes."""
    builder.store_atomic(new, words, "release", 8)


@instruction(types.void)
def prefetch_to_write(builder: Any, address: Any) -> None:
    """Start to bring an address into this core's cache, and out of the other cores' caches."""
    pointer, flag = builder.inttoptr(address, _WORD.as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[flag] * 3])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    for_writing, keep_close, as_data = flag(1), flag(3), flag(1)
    builder.call(function, [pointer, for_writing, keep_close, as_data])
