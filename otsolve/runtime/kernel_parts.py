"""Compile a part of a kernel only as far as its callers need it.

Numba optimises each function and turns it into machine code, and then does both again in every
caller that inlines it. It also compiles a function anew for each constant that is passed to it.
Leaving out that work cuts the wait on first use by about a third.
"""

from collections.abc import Sequence
from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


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
