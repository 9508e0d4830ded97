"""List the languages of a typology, each with its ERCs, a ranking and its r-volume."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import to_words, unpacked
from otsolve.core.ercs import ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.numerals import printable
from otsolve.core.rankings import Ranking
from otsolve.core.results import fraction_text
from otsolve.counting.batches import count_packed
from otsolve.formats.loading import Given, Source, load
from otsolve.languages.enumeration import Words, packed
from otsolve.languages.systems import OTSystem
from otsolve.logic.basis_kernel import BasisArrays, compute_bases

_CELLS_PER_BATCH = 1 << 17
_LETTERS = np.frombuffer(b"eWL", np.uint8)


@dataclass(frozen=True, eq=False)
class RankingSpace:
    """The rankings that satisfy the given ERCs, with so many ``copies`` of each constraint."""

    system: OTSystem
    copies: Sequence[int]

    def count(self, ws: Words, ls: Words, starts: NDArray[np.int64]) -> list[int]:
        """The number of rankings of each ERC set. Set i has the rows from ``starts[i]`` on."""
        size = sum(self.copies)
        if size > len(self.copies):
            bits = (unpacked(side, len(self.copies)) for side in (ws, ls))
            ws, ls = (packed(side.repeat(self.copies, axis=1)) for side in bits)
        return count_packed(size, ws, ls, starts)

    @cached_property
    def form_lists(self) -> list[list[str]]:
        """Each group's labels, as lists that the JSON of all the languages shares."""
        return list(map(list, self.system.labels))

    @cached_property
    def rankings(self) -> int:
        """The number of rankings in the whole space."""
        given = self.system.given
        ws = to_words([row.w for row in given], given.size)
        ls = to_words([row.l for row in given], given.size)
        return printable(self.count(ws, ls, np.array([0, len(given)], np.int64))[0])


@dataclass(frozen=True, slots=True)
class Language:
    """One winner for each input."""

    rankings: int
    """The number of rankings that choose all these winners."""
    _space: RankingSpace = field(compare=False)
    # Packed, since many languages are kept: the winners, each constraint's stratum, and the ERCs.
    _groups: bytes
    _depths: bytes
    _letters: str

    def __repr__(self) -> str:
        return f"Language(winners={self.winners!r}, rankings={self.rankings})"

    @property
    def groups(self) -> list[int]:
        """Each input's winner, as the number of its group in the candidate table."""
        return memoryview(self._groups).cast("I").tolist()

    @property
    def winners(self) -> dict[str, tuple[str, ...]]:
        """Each input's output, or its several outputs if they have equal violations."""
        system = self._space.system
        return dict(zip(system.inputs, map(system.labels.__getitem__, self.groups), strict=True))

    @property
    def inventory(self) -> tuple[str, ...]:
        """The overt forms of the winners."""
        overt = self._space.system.overt
        return tuple(dict.fromkeys(form for group in self.groups for form in overt[group]))

    @property
    def volume(self) -> Fraction:
        """The r-volume, as a share of the rankings that satisfy whatever is given."""
        return printable(Fraction(self.rankings, self._space.rankings))

    @property
    def texts(self) -> list[str]:
        """The rows of :attr:`ercs` as W, L and e."""
        return list(map(sys.intern, self._letters.split()))  # Languages share most rows.

    @property
    def ercs(self) -> ERCSet:
        """The Most Informative Basis of the winners' ERCs and the given ones."""
        return self._space.system.given.with_rows(self.texts)

    @property
    def strata(self) -> list[list[str]]:
        """The strata of :attr:`ranking` as names."""
        depths = memoryview(self._depths).cast("H").tolist()
        strata: list[list[str]] = [[] for _ in range(max(depths, default=-1) + 1)]
        for name, depth in zip(self._space.system.given.constraints.names, depths, strict=True):
            strata[depth].append(name)
        return strata

    @property
    def ranking(self) -> Ranking:
        """Strata whose every refinement gives this language."""
        return Ranking.from_names(self.strata, self._space.system.given.constraints)

    def to_json(self) -> dict[str, Any]:
        forms = map(self._space.form_lists.__getitem__, self.groups)
        return {
            "winners": dict(zip(self._space.system.inputs, forms, strict=True)),
            "rankings": str(self.rankings),
            "volume": fraction_text(Fraction(self.rankings, self._space.rankings)),
            "ercs": self.texts,
            "strata": self.strata,
        }


def language_batches(space: RankingSpace) -> Iterator[tuple[NDArray[np.int64], list[Language]]]:
    """Yield the languages in the order of the search, beside an array of their groups."""
    size = space.system.given.size
    for winners, bases in _reduced_batches(space.system):
        checkpoint()
        rankings = space.count(bases.ws, bases.skeletal_ls, bases.starts)
        letters, cuts = _letters(bases.ws, bases.ls, size), (bases.starts * (size + 1)).tolist()
        texts = [letters[start:end] for start, end in pairwise(cuts)]
        groups = map(bytes, winners.astype(np.uintc))
        depths = map(bytes, bases.depths.astype(np.ushort))
        yield winners, list(map(Language, rankings, repeat(space), groups, depths, texts))


def _reduced_batches(system: OTSystem) -> Iterator[tuple[NDArray[np.int64], BasisArrays]]:
    """Yield winners and their bases. A second thread finds each batch ahead of the caller."""
    search, size = system.search(), system.given.size
    batches = search.batches(1 + _CELLS_PER_BATCH // (system.table.input_count + size))

    def reduced() -> tuple[NDArray[np.int64], BasisArrays]:
        found = next(batches)
        return found.winners, compute_bases(size, found.ws, found.ls, found.starts)

    if search.finished:
        return
    current = reduced()
    with ThreadPoolExecutor(1) as helper:
        while not search.finished:
            ahead = helper.submit(copy_context().run, reduced)
            yield current
            current = ahead.result()
    yield current


def _letters(ws: Words, ls: Words, size: int) -> str:
    """The rows as text, each followed by a space."""
    w, l = (unpacked(side, size).view(np.uint8) for side in (ws, ls))
    letters = np.full((len(ws), size + 1), ord(" "), np.uint8)
    letters[:, :size] = _LETTERS[w + 2 * l]
    return letters.tobytes().decode("ascii")


def all_languages(source: Source, *, given: Given = None) -> Iterator[Language]:
    """Yield every language with its volume, in no set order and in bounded memory.

    Parameters
    ----------
    source : tableaux or path
    given : ranking text, ERCs or path, optional
        Only the rankings that satisfy it count.

    Yields
    ------
    Language

    Examples
    --------
    >>> import otsolve
    >>> sorted(language.rankings for language in all_languages(otsolve.example("finnish")))
    [1, 2, 3]
    """
    system = OTSystem(load(source, given=given))
    for _, languages in language_batches(RankingSpace(system, [1] * system.given.size)):
        yield from languages
