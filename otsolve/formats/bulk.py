"""Convert millions of cells to numbers at once. Such a block has only a few distinct texts."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices

CELLS_PER_BLOCK = 1 << 16
"""So many cells are converted together, which keeps the arrays in the processor's cache."""
PADDING = 8
"""The bytes of one integer."""
_MASKS = np.array([256**length - 1 for length in range(PADDING)], np.int64)


def encoded(text: str) -> NDArray[np.uint8]:
    """The text as UTF-8, followed by ``PADDING`` zero bytes."""
    return np.frombuffer(text.encode(errors="surrogatepass") + bytes(PADDING), np.uint8)


def cell_values(
    octets: NDArray[np.uint8], starts: Indices, lengths: Indices, value: Callable[[str], float]
) -> NDArray[np.float64]:
    r"""The ``value`` of each cell of :func:`encoded` text, asked once for each distinct text.

    A cell is known by its bytes, read as one integer. An empty cell must lie at a zero byte.

    >>> cell_values(encoded("7 12 7"), np.array([0, 2, 5]), np.array([1, 2, 1]), float).tolist()
    [7.0, 12.0, 7.0]
    """
    codes = octets.take(starts).astype(np.intp)
    (longer,) = (lengths > 1).nonzero()
    others = []
    if len(longer):
        starts, lengths = starts[longer], lengths[longer]
        words = np.ndarray(len(octets) - PADDING + 1, "<i8", octets, strides=(1,))
        keys = words[starts] & _MASKS.take(lengths, mode="clip")
        keys = np.where(lengths < PADDING, keys, -1 - starts)  # A long cell counts as distinct.
        ordered = np.sort(keys)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        numbers, examples = distinct.searchsorted(keys), np.empty_like(distinct)
        examples[numbers] = np.arange(len(keys))
        codes[longer] = 256 + numbers
        data, spans = octets.tobytes(), (starts[examples].tolist(), lengths[examples].tolist())
        texts = (
            data[s : s + n].decode(errors="surrogatepass") for s, n in zip(*spans, strict=True)
        )
        others = list(map(value, texts))
    values = np.concatenate([np.empty(256), others])
    for code in np.bincount(codes)[:256].nonzero()[0].tolist():
        values[code] = value(chr(code) if code else "")
    return values.take(codes)


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Pause Python's search for reference cycles, which would visit every cell many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
