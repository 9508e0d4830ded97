"""Split and convert millions of cells at once. Nearly all are digits, or repeat another's text.

Each cell becomes a *code*: the position of its text in a list that starts with ``COMMON_TEXTS``.
"""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from otsolve.core.candidates import Indices

Codes = NDArray[np.int32]

COMMON_TEXTS = ("", *"0123456789")
CELLS_PER_BLOCK = 1 << 17
"""About so many cells are handled together, which keeps the arrays in the processor's cache."""
_OTHER = 255
_MASKS = np.array([256**length - 1 for length in range(9)], np.uint64)
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def line_end(text: str, position: int) -> int:
    """Where the line with this position ends."""
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def split(
    lines: str, delimiter: str, texts: list[str], clean: Callable[[str], str]
) -> tuple[Codes, Indices]:
    r"""The codes of the cells, and where among these each line ends.

    New texts go through ``clean`` and are added to ``texts``. A blank always has the code 0.

    >>> texts = list(COMMON_TEXTS)
    >>> codes, ends = split("pa, ,7\npa", ",", texts, str.strip)
    >>> [texts[code] for code in codes], ends.tolist()
    (['pa', '', '7', 'pa'], [3, 4])
    """
    # The padding gives every cell two bytes before its end, and 16 from its start.
    data = f"\n\n{lines}\n{'':16}".encode(errors="surrogatepass")
    octets = np.frombuffer(data, np.uint8, len(data) - 16)
    is_break = octets == ord("\n")
    is_end = is_break | (octets == ord(delimiter))
    ends = is_end[2:].nonzero()[0]
    # For each byte, the code of a cell that would end there: a digit's, _OTHER, or 0 for a blank.
    digits = octets[1:-1] - np.uint8(ord("0"))
    is_other = (digits > 9) | ~is_end[:-2]
    kinds = ((digits + 1) | is_other.view(np.uint8) * _OTHER) * (~is_end[1:-1]).view(np.uint8)
    kinds = kinds.take(ends, mode="clip")
    codes, others = kinds.astype(np.int32), (kinds == _OTHER).nonzero()[0]
    starts = np.where(others, ends[others - 1] + 3, 2)
    codes[others] = _other_codes(data, starts, ends[others] + 2, texts, clean)
    return codes, ends.searchsorted(is_break[2:].nonzero()[0]) + 1


def _other_codes(
    data: bytes, starts: Indices, stops: Indices, texts: list[str], clean: Callable[[str], str]
) -> Indices:
    """Code the cells that are no digits. A hash table finds most repeats of up to 16 bytes."""
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    lengths, cells = stops - starts, np.arange(len(starts))
    head = words[starts] & _MASKS.take(lengths, mode="clip")
    tail = words[starts + 8] & _MASKS.take(lengths - 8, mode="clip")
    slots = ((head * _HASH_FACTOR + tail) * _HASH_FACTOR >> np.uint64(48)).view(np.int64)
    table = np.empty(1 << 16, np.int64)
    table[slots] = cells
    model = table[slots]
    is_equal = (head == head[model]) & (tail == tail[model]) & (lengths == lengths[model])
    model = np.where(is_equal & (lengths <= 16), model, cells)
    new = (model == cells).nonzero()[0]
    spans = zip(starts[new].tolist(), stops[new].tolist(), strict=True)
    joined = b"\n".join([data[start:stop] for start, stop in spans])
    found = list(map(clean, joined.decode(errors="surrogatepass").split("\n")[: len(new)]))
    cells[new] = (len(texts) + np.arange(len(new))) * np.fromiter(map(bool, found), bool)
    texts += found
    return cells[model]


def windows(codes: Codes, starts: Indices, width: int) -> Codes:
    """A row of ``width`` codes from each start. None may reach past the end."""
    shape = max(len(codes) - width + 1, 0), width
    return as_strided(codes, shape, codes.strides * 2, writeable=False)[starts]


def numbers(
    blocks: Iterable[Codes], texts: NDArray[np.object_], value: Callable[[str], float]
) -> NDArray[Any]:
    """The ``value`` of the text of each code, in a type of few bytes if all are whole.

    >>> texts = np.array([*COMMON_TEXTS, "**"], object)
    >>> numbers([np.array([[11, 0]])], texts, lambda text: text.count("*"))
    array([[2, 0]], dtype=int8)
    """
    common, found = [value(text) for text in COMMON_TEXTS], []
    for block in blocks:
        codes, values = block.ravel(), common
        if len(others := (codes >= len(common)).nonzero()[0]):
            own = codes[others] - (lowest := codes[others].min())
            is_used = np.bincount(own) > 0
            values = common + list(map(value, texts[lowest + is_used.nonzero()[0]]))
            codes = codes.astype(np.intp)
            codes[others] = len(common) - 1 + is_used.cumsum()[own]
        table = np.array(values)
        if (table == np.rint(table)).all():
            table = table.astype(np.min_scalar_type(-1 - int(np.abs(table).max())))
        found.append(table.take(codes, mode="clip").reshape(block.shape))
    return np.concatenate(found)


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Pause Python's search for reference cycles, which would visit every label many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
