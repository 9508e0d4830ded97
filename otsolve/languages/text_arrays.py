"""Join many short texts into lines, without a Python object for each."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numba.core import cgutils, types
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.runtime.jit import bare_kernel, intrinsic

Bytes = NDArray[np.uint8]


class Texts(NamedTuple):
    """An array of texts, each of which is a span of ``content`` in UTF-8."""

    content: Bytes
    starts: Indices
    lengths: Indices

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        encoded = list(map(str.encode, texts))
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        content = np.frombuffer(bytearray(b"".join(encoded)), np.uint8)
        return cls(content, lengths.cumsum() - lengths, lengths)

    def take(self, indices: Indices) -> Self:
        """The texts at these positions, in the shape of ``indices``."""
        return type(self)(self.content, self.starts.take(indices), self.lengths.take(indices))


def joined(lines: int, *parts: str | Texts) -> memoryview:
    """Join lines whose parts are the same for all, one text for each, or a row of texts for each.

    >>> names = Texts.of(["a", "ŋ"])
    >>> str(joined(2, names, ":", names.take(np.array([[1, 1], [0, 1]])), ";"), "utf-8")
    'a:ŋŋ;ŋ:aŋ;'
    """
    if not lines:
        return memoryview(b"")
    first = np.zeros(lines, np.int64)
    columns = [Texts.of([part]).take(first) if isinstance(part, str) else part for part in parts]
    columns = [Texts(c.content, *(a.reshape(lines, -1) for a in c[1:])) for c in columns]
    lengths = np.sum([column.lengths.sum(axis=1) for column in columns], axis=0)
    ends, text = lengths.cumsum() - lengths, np.empty(lengths.sum(), np.uint8)
    for column in columns:
        _append(text, ends, *column)
    return text.data


@intrinsic
def _copy(typing: Any, target: Any, at: Any, source: Any, start: Any, length: Any) -> Any:
    """``target[at : at + length] = source[start : start + length]``, for arrays of bytes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            return builder.gep(array.data, [arguments[place + 1]])

        cgutils.raw_memcpy(builder, address(0), address(2), arguments[4], 1)
        return context.get_dummy_value()

    return types.void(target, at, source, start, length), emit


@bare_kernel
def _append(text: Bytes, ends: Indices, content: Bytes, starts: Indices, lengths: Indices) -> None:
    """Add a row of texts to each line, which so far runs up to its place in ``ends``."""
    for line in range(len(ends)):
        end = ends[line]
        for column in range(starts.shape[1]):
            _copy(text, end, content, starts[line, column], lengths[line, column])
            end += lengths[line, column]
        ends[line] = end
