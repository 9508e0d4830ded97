"""List the languages of a typology, each with its ERCs, a ranking and its r-volume."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking, in_words, quoted
from otsolve.core.tableaux import Tableaux
from otsolve.counting.many_counts import count_bases
from otsolve.languages.enumeration import LanguageArrays
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.basis_kernel import compute_bases
from otsolve.runtime.limits import checkpoint, cores, limits
from otsolve.utils.arrays import Words
from otsolve.utils.bits import packed, unpacked
from otsolve.utils.numerals import printable
from otsolve.utils.records import Record, fraction_text

_CELLS_PER_BATCH = 1 << 17
_MOST_THREADS = 8
_POLL_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class RankingSpace:
    """The rankings that satisfy the given ERCs, with so many ``copies`` of each constraint."""

    system: TypologyProblem
    copies: Sequence[int]

    def count(self, ws: Words, ls: Words, starts: NDArray[np.int64]) -> tuple[list[int], int]:
        """The number of rankings of each ERC set and the work done, as in ``count_bases``."""
        size = sum(self.copies)
        if size > len(self.copies):
            bits = (unpacked(side, len(self.copies)) for side in (ws, ls))
            ws, ls = (packed(side.repeat(self.copies, axis=1)) for side in bits)
        return count_bases(size, ws, ls, starts)

    @cached_property
    def form_lists(self) -> list[list[str]]:
        """Each group's labels, as lists that the JSON of all the languages shares."""
        return list(map(list, self.system.labels))

    @cached_property
    def outputs(self) -> list[str]:
        """Each group's name in a table."""
        return [mapping.output for mapping in self.system.mappings]

    @cached_property
    def quoted_names(self) -> list[str]:
        """Each constraint's name in ranking text."""
        return list(map(quoted, self.system.given.constraints.names))

    @cached_property
    def rankings(self) -> int:
        """The number of rankings in the whole space."""
        given = self.system.given
        return printable(self.count(*given.words, np.array([0, len(given)], np.int64))[0][0])


@dataclass(frozen=True, slots=True)
class Language(Record):
    """One winner for each input."""

    rankings: int
    """The number of rankings that choose all these winners."""
    _space: RankingSpace = field(compare=False)
    # Packed, since many languages are kept: the winners, each constraint's stratum, and the ERCs.
    _groups: bytes
    _depths: bytes
    _letters: str
    number: int | None = field(default=None, compare=False)
    """Its number in the typology, if it was asked for in full."""
    formula: str | None = field(default=None, compare=False)
    """If it was asked for, its volume in n1, n2, …, the numbers of copies of the constraints."""

    def __repr__(self) -> str:
        return f"Language(winners={self.winners!r}, rankings={self.rankings})"

    @property
    def groups(self) -> list[int]:
        """Each input's winner, as the number of its group in the candidate table."""
        return memoryview(self._groups).cast("I").tolist()

    @property
    def winners(self) -> dict[str, tuple[str, ...]]:
        """Each input's output, or its several outputs if they have equal violations."""
        return self._space.system.winners(self.groups)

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
        return self._letters.split()

    @property
    def ercs(self) -> ERCSet:
        """The Most Informative Basis of the winners' ERCs and the given ones."""
        return self._space.system.given.with_rows(self.texts)

    @property
    def readings(self) -> tuple[str, ...]:
        """The Skeletal Basis in words, such as ``A or B ≫ C``. ``given`` takes them as they are."""
        ercs = skeletal_basis(self.ercs)
        return tuple(in_words(row, ercs.constraints) for row in ercs)

    @property
    def strata(self) -> list[list[str]]:
        """The strata of :attr:`ranking` as names."""
        return self._by_stratum(self._space.system.given.constraints.names)

    def _by_stratum(self, names: Sequence[str]) -> list[list[str]]:
        depths = memoryview(self._depths).cast("H").tolist()
        strata: list[list[str]] = [[] for _ in range(max(depths, default=-1) + 1)]
        for name, depth in zip(names, depths, strict=True):
            strata[depth].append(name)
        return strata

    @property
    def ranking(self) -> Ranking:
        """Strata whose every refinement gives this language."""
        return Ranking.from_names(self.strata, self._space.system.given.constraints)

    def as_data(self) -> Tableaux:
        """The tableaux with these winners marked, which every command takes in its place."""
        return self._space.system.as_data(self.groups)

    def cells(self) -> list[str | float]:
        """Its row of a table: rankings, volume, each input's output, ranking and ERCs."""
        strata = map(", ".join, self._by_stratum(self._space.quoted_names))
        return [
            str(self.rankings),
            self.rankings / self._space.rankings,  # A spreadsheet would take a fraction for a date.
            *map(self._space.outputs.__getitem__, self.groups),
            "{" + "} >> {".join(strata) + "}",
            self._letters.rstrip(),
        ]

    def to_json(self) -> dict[str, Any]:
        # Written out, as declared fields are too slow for millions of languages.
        forms = map(self._space.form_lists.__getitem__, self.groups)
        own: dict[str, Any] = {
            "winners": dict(zip(self._space.system.inputs, forms, strict=True)),
            "rankings": str(self.rankings),
            "volume": fraction_text(Fraction(self.rankings, self._space.rankings)),
            "ercs": self.texts,
            "strata": self.strata,
        }
        if self.number:
            own |= {"number": self.number, "readings": list(self.readings)}
        return own | {"formula": self.formula} if self.formula else own


def largest_first(languages: Iterable[Language]) -> list[Language]:
    """Sort by volume, and then by winners, so that every search numbers languages alike."""
    ordered = sorted(languages, key=attrgetter("_groups"))
    ordered.sort(key=attrgetter("rankings"), reverse=True)
    return ordered


class LanguageBatch(NamedTuple):
    """Many languages as arrays, which cost far less than an object for each."""

    space: RankingSpace
    rankings: list[int]
    groups: Indices
    """By language and input, the winner."""
    depths: Indices
    """By language and constraint, the stratum."""
    letters: NDArray[np.uint8]
    """For each ERC of each basis, its letters and then a space."""
    starts: Indices
    """Rows ``starts[i]:starts[i + 1]`` of ``letters`` are those of the i-th language."""

    @classmethod
    def from_search(cls, space: RankingSpace, found: LanguageArrays) -> Self:
        """The languages with these winners and ERCs."""
        size = space.system.given.size
        bases = compute_bases(size, found.ws, found.ls, found.starts)
        rankings, _ = space.count(bases.ws, bases.skeletal_ls, bases.starts)
        w, l = (unpacked(side, size + 1).view(np.uint8) for side in (bases.ws, bases.ls))
        letters = ord("e") - w * (ord("e") - ord("W")) - l * (ord("e") - ord("L"))
        letters[:, size] = ord(" ")
        return cls(space, rankings, found.winners, bases.depths, letters, bases.starts)

    def languages(self, least: int = 0) -> list[Language]:
        """An object for each language that has at least so many rankings."""
        chosen = np.flatnonzero(np.array(self.rankings, object) >= least)
        rankings = map(self.rankings.__getitem__, chosen.tolist())
        groups = row_bytes(self.groups[chosen].astype(np.uintc))
        depths = row_bytes(self.depths[chosen].astype(np.ushort))
        text, cuts = self.letters.tobytes().decode(), self.starts * self.letters.shape[1]
        spans = zip(cuts[chosen].tolist(), cuts[chosen + 1].tolist(), strict=True)
        letters = [text[start:end] for start, end in spans]
        # Filling one slot of them all at a time takes half as long as the frozen `__init__`.
        made = list(map(Language.__new__, repeat(Language, len(chosen))))
        columns: list[Iterable[Any]] = [rankings, repeat(self.space), groups, depths, letters]
        for slot, column in zip(fields(Language), columns + [repeat(None)] * 2, strict=True):
            deque(map(getattr(Language, slot.name).__set__, made, column), maxlen=0)
        return made


def row_bytes(matrix: NDArray[Any]) -> list[bytes]:
    """Each row of a matrix as bytes."""
    if not matrix.size:
        return [b""] * len(matrix)
    return np.ascontiguousarray(matrix).view(f"V{matrix[0].nbytes}").ravel().tolist()


def language_batches(space: RankingSpace) -> Iterator[LanguageBatch]:
    """Yield the languages in the order of the search.

    The search runs in this thread, while a thread for each core finds bases and volumes.
    """
    system = space.system
    search = system.search()
    size = 1 + _CELLS_PER_BATCH // (system.table.input_count + system.given.size)
    threads, abandoned = min(cores(), _MOST_THREADS), threading.Event()
    pending: deque[Future[LanguageBatch]] = deque()

    def complete(found: LanguageArrays) -> LanguageBatch:
        with limits(interrupted=abandoned):
            return LanguageBatch.from_search(space, found)

    with ThreadPoolExecutor(threads) as pool:
        try:
            for found in search.batches(size):
                checkpoint()
                pending.append(pool.submit(copy_context().run, complete, found))
                while pending and (search.finished or len(pending) > threads):
                    job = pending.popleft()
                    while not wait([job], _POLL_SECONDS).done:
                        checkpoint()
                    yield job.result()
        finally:
            abandoned.set()


def all_languages(problem: Problem) -> Iterator[Language]:
    """Yield every language with its volume, in no set order and in bounded memory.

    Examples
    --------
    >>> from otsolve import example, languages
    >>> sorted(each.rankings for each in languages.all_languages(example("finnish")))
    [1, 2, 3]
    """
    system = TypologyProblem(problem)
    for batch in language_batches(RankingSpace(system, [1] * system.given.size)):
        yield from batch.languages()
