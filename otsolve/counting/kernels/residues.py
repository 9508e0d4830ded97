"""Exact arithmetic in machine words: a number is kept as its residues modulo several moduli."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import factorial, gcd, prod

import numpy as np

from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Integers

_BITS = 62
_MONTGOMERY = 1 << 64

# The rows of `ResidueSystem.table` that kernels read. From INTEGERS on, each n has three in turn.
MODULI, INVERSES, INTEGERS = 0, 1, 2
NUMBER, RECIPROCAL, FACTORIAL, ROWS_PER_INTEGER = 0, 1, 2, 3


class ResidueSystem:
    """A residue number system with ``lanes`` moduli, which can divide by 1 to ``largest``.

    A *lane* is one modulus's place in an array. Residues are in Montgomery form: times 2⁶⁴.

    >>> numbers = ResidueSystem(2, 4)
    >>> numbers.decode(numbers.encode([3], [8]), times=24)
    9
    """

    def __init__(self, lanes: int, largest: int) -> None:
        self.lanes = lanes
        self.moduli = _moduli(lanes, largest)
        self._product = prod(self.moduli)
        self._basis = [
            (others := self._product // m) * pow(others * _MONTGOMERY, -1, m) for m in self.moduli
        ]
        columns = [_column(modulus, largest) for modulus in self.moduli]
        self.table = np.array(columns, np.uint64).T.copy().view(np.int64)

    def encode(self, numerators: Sequence[int], denominators: Sequence[int]) -> list[int]:
        """The residues of fractions, lane by lane for each in turn."""
        return [
            above * _MONTGOMERY * pow(below, -1, m) % m
            for above, below in zip(numerators, denominators, strict=True)
            for m in self.moduli
        ]

    def decode(self, residues: Iterable[int], times: int) -> int:
        """The integer that is ``times`` the fraction with these residues."""
        return sum(map(int.__mul__, residues, self._basis)) * times % self._product

    @cached_property
    def radix_inverses(self) -> Integers:
        """Row i has 1 / (modulus i) in every later lane, for Garner's conversion to digits."""
        rows = [
            [_MONTGOMERY * pow(earlier, -1, m) % m if m < earlier else 0 for m in self.moduli]
            for earlier in self.moduli
        ]
        return np.array(rows, np.int64)


def residues_for(bound: int, largest: int) -> ResidueSystem:
    """A system with enough moduli for the integers up to ``bound``."""
    # A bit is set aside because the moduli fall a little short of 2⁶².
    return _cached(-(-(bound.bit_length() + 1) // _BITS), largest | 31)


_cached = lru_cache(maxsize=32)(ResidueSystem)


def _moduli(lanes: int, largest: int) -> list[int]:
    """Moduli just below 2⁶², coprime to each other and to every integer up to ``largest``."""
    moduli: list[int] = []
    candidate, taken = (1 << _BITS) - 1, factorial(largest)
    while len(moduli) < lanes:
        if gcd(candidate, taken) == 1:
            moduli.append(candidate)
            taken *= candidate
        candidate -= 2
    return moduli


def _column(modulus: int, largest: int) -> list[int]:
    """One lane's column of the table: its modulus, the inverse, and each n, 1/n and n!."""
    checkpoint()
    one = running = _MONTGOMERY % modulus
    column = [modulus, pow(modulus, -1, _MONTGOMERY), 0, 0, one]
    for n in range(1, largest + 1):
        running = running * n % modulus
        column += [one * n % modulus, one * pow(n, -1, modulus) % modulus, running]
    return column
