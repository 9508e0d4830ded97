"""Decorators that compile *kernels* with Numba, and the machine instructions that kernels share."""

import logging
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
from llvmlite import ir
from numba.core import event, types

from otsolve.runtime.limits import working_clock
from otsolve.runtime.numba_overrides import KernelCache, KernelPart
from otsolve.utils.errors import InputError

# Kernels use machine instructions that Python does not have.
if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise InputError("this needs Numba's compiler; unset the variable NUMBA_DISABLE_JIT")

F = TypeVar("F", bound=Callable[..., Any])

intrinsic: Callable[..., Any] = numba.extending.intrinsic
"""Callers leave out an intrinsic's first argument, which a type checker cannot know."""

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class Compiler:
    """Decorators that compile on first call, cache on disk and release the GIL.

    Numba's cache notices a change only in a kernel's own file. Kernels that call into other
    ``sources`` are cached under a name that changes with those files, and with this one.
    """

    def __init__(self, sources: Iterable[Path] = ()) -> None:
        self._stamp = zlib.crc32(b"".join(map(Path.read_bytes, [Path(__file__), *sorted(sources)])))

    def kernel(self, function: F, **options: Any) -> F:
        """A compiled function. The options are those of ``numba.njit``."""
        function.__qualname__ += f"_{self._stamp:08x}"
        compiled = numba.njit(**_OPTIONS, **options)(function)
        with suppress(RuntimeError):  # Numba found no folder that it may write its cache to.
            compiled._cache = KernelCache(function)
        return cast(F, compiled)

    def bare_kernel(self, function: F) -> F:
        """A kernel that allocates nothing, and so need not count references to its arrays."""
        return self.kernel(function, _nrt=False)

    def inlined(self, function: F) -> F:
        """A part of a kernel that allocates nothing and must never be called from Python."""
        return cast(F, KernelPart(function, _nrt=False, **_OPTIONS))


_for_one_file = Compiler()
kernel, bare_kernel, inlined = (
    _for_one_file.kernel,
    _for_one_file.bare_kernel,
    _for_one_file.inlined,
)


class _CompilationListener(event.Listener):
    """Says once that kernels are compiling, and stops the working clock while they do."""

    announced = False

    def on_start(self, event: Any) -> None:
        working_clock.pause()
        if not self.announced:
            self.announced = True
            logging.getLogger("otsolve").info("Compiling kernels; later runs will reuse them.")

    def on_end(self, event: Any) -> None:
        working_clock.resume()


event.register("numba:compile", _CompilationListener())


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest set bit in a 64-bit word, or 64 if it has none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(word), emit


@intrinsic
def bit_count(typing: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word, unsigned."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.uint64(word), emit


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def atomic_read(typing: Any, array: Any, index: Any) -> Any:
    """``array[index]`` of 64-bit integers, read afresh, so that other threads' writes show."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return array.dtype(array, types.int64), emit


@intrinsic
def is_set(typing: Any, flag: Any) -> Any:
    """Whether a stop flag of :mod:`otsolve.runtime.threads` has been set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(flag)(context, builder, arguments[0]).data
        value = builder.load_atomic(address, "acquire", 8)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return types.boolean(flag), emit


@intrinsic
def atomic_add(typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to ``array[index]`` in one step, and return what it held."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", address, arguments[2], "acq_rel")

    return array.dtype(array, types.int64, array.dtype), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array[index]`` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        flag = ir.IntType(32)
        function = builder.module.declare_intrinsic(
            "llvm.prefetch.p0", fnty=ir.FunctionType(ir.VoidType(), [address.type, *[flag] * 3])
        )
        for_reading, keep_close, as_data = flag(0), flag(3), flag(1)
        builder.call(function, [address, for_reading, keep_close, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit
