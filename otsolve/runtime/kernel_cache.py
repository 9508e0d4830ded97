"""Numba's disk cache, made quick to load, and safe against damaged files and full disks."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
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
