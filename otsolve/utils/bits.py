"""Sets of small integers as Python ints, bit ``i`` standing for member ``i``."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray


def members(mask: int) -> Iterator[int]:
    """The members of a set, smallest first.

    >>> list(members(0b1010))
    [1, 3]
    """
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(indices: Iterable[int]) -> int:
    """The set that has these members."""
    mask = 0
    for index in indices:
        mask |= 1 << int(index)
    return mask


def union(masks: Iterable[int]) -> int:
    """The union of sets."""
    return reduce(or_, masks, 0)


def to_words(masks: Sequence[int], size: int) -> NDArray[np.uint64]:
    """Sets drawn from ``range(size)`` as rows of 64-bit words, the form that kernels take."""
    width = max(1, -(-size // 64))
    octets = bytearray().join(mask.to_bytes(8 * width, "little") for mask in masks)
    return np.frombuffer(octets, dtype="<u8").reshape(len(masks), width)


def packed(bits: NDArray[Any], size: int | None = None) -> NDArray[np.uint64]:
    """The rows of a matrix of 0 and 1 as rows of words, padded with 0 to ``size`` columns."""
    rows, columns = bits.shape
    padded = np.zeros((rows, 64 * max(1, -(-(size or columns) // 64))), np.uint8)
    padded[:, :columns] = bits
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def unpacked(words: NDArray[np.uint64], size: int) -> NDArray[np.bool_]:
    """Rows of words as the rows of a Boolean matrix with ``size`` columns."""
    return np.unpackbits(words.view(np.uint8), axis=1, count=size, bitorder="little").view(np.bool_)


def to_matrix(masks: Sequence[int], size: int) -> NDArray[np.bool_]:
    """Sets drawn from ``range(size)`` as the rows of a Boolean matrix."""
    return unpacked(to_words(masks, size), size)


def from_words(words: NDArray[np.unsignedinteger]) -> list[int]:
    """Rows of words, the lowest first, as sets."""
    octets, width = words.tobytes(), words.shape[1] * words.itemsize
    return [
        int.from_bytes(octets[row * width : (row + 1) * width], "little")
        for row in range(len(words))
    ]


def from_matrix(matrix: NDArray[np.bool_]) -> list[int]:
    """The rows of a Boolean matrix as sets."""
    return from_words(np.packbits(matrix, axis=1, bitorder="little"))


def transpose(masks: Sequence[int], size: int) -> list[int]:
    """For each member of ``range(size)``, the positions of the sets that hold it."""
    return from_matrix(to_matrix(masks, size).T)
