"""Subclasses of Numba's private classes, which must be checked on each new release of it.

:class:`KernelCache` is its disk cache, made quick to load and safe against damaged files and full
disks. :class:`KernelPart` compiles a part of a kernel only as far as its callers need it.

Numba optimises each function and turns it into machine code, and then does both again in every
caller that inlines it. It also compiles a function anew for each constant that is passed to it.
Leaving out that work cuts the wait on first use by about a third.
"""

import pickle
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from numba.core import types
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class _ChecksummedResults(CompileResultCacheImpl):
    """Stores a checksum with each kernel, since loading damaged machine code can crash."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, content = payload
        if zlib.crc32(content) != checksum:
            raise pickle.UnpicklingError("the cached kernel is damaged")
        if b"NRT_" in content:  # It calls Numba's runtime, which is slow to set up.
            rtsys.initialize(context)
        return super().rebuild(context, pickle.loads(content))


class KernelCache(FunctionCache):
    """The cache of one kernel. What cannot be loaded is compiled again and replaced."""

    _impl_class = _ChecksummedResults

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class would first import all that compiling needs, which takes 0.2 s.
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except Exception:  # Unpickling arbitrary bytes can raise anything.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _PartLibrary(JITCodeLibrary):
    """Hands its functions to callers before inlining, and makes no machine code for them."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        linkages = {"linkonce_odr": self._shared_module, "available_externally": self._final_module}
        for linkage, module in linkages.items():
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage


class _PartPipeline(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class KernelPart(CPUDispatcher):
    """A function that is inlined into kernels, and cannot be called from Python."""

    def __init__(self, function: Any, **options: Any) -> None:
        options |= {"nopython": True, "forceinline": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_PartPipeline)

    def get_call_template(self, arguments: Sequence[Any], keywords: Any) -> Any:
        return super().get_call_template([*map(types.unliteral, arguments)], keywords)
