"""One pass over the languages of a typology that keeps the largest, or sums them by inventory."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter

from otsolve.languages.attestation import Attestation
from otsolve.languages.inventory_volumes import Inventory, InventoryKeys
from otsolve.languages.listing import Language, RankingSpace, language_batches, largest_first
from otsolve.languages.sizes.language_counts import QUICK_STEPS, TypologySize, count_languages
from otsolve.languages.typology_problem import By, Entry
from otsolve.runtime.limits import checkpoint, working_clock
from otsolve.utils.errors import CheckFailed, Stop, Stopped
from otsolve.utils.numerals import printable

_SECONDS_BEFORE_COUNTING = 1.0
_UNITS = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60}
_INVENTORIES_BETWEEN_REPORTS = 4096


class TopLanguages:
    """The ``top`` largest languages, or every inventory, among the languages seen so far."""

    def __init__(
        self,
        space: RankingSpace,
        by: By,
        top: int,
        attestation: Attestation | None,
        size: TypologySize | None = None,
    ) -> None:
        self._space, self._top, self._attestation = space, top, attestation
        self._keys = InventoryKeys(space.system) if by == "inventory" else None
        self._largest: list[Language] = []
        self._threshold = 0
        self._inventories: dict[bytes, Inventory] = {}
        self._size = size
        self._began = 0.0
        self.listed = self._rankings = 0

    def batches(self, every: bool = False) -> Iterator[list[Language]]:
        """Record all the languages, and yield ``every`` one or just those that may be kept."""
        self._began = working_clock.now()
        for batch in language_batches(self._space):
            self.listed += len(batch.rankings)
            self._rankings += sum(batch.rankings)
            languages = batch.languages(least=0 if every else self._threshold)
            if self._keys:
                self._add_to_inventories(self._keys.of_languages(batch.groups), languages)
            else:
                self._keep_largest(languages)
            if self._attestation:
                self._attestation.add(batch)
            yield languages
            if not self.complete:
                checkpoint(self._progress())
        if not self.complete:
            found, expected = printable(self._rankings), self._space.rankings
            raise CheckFailed(f"the languages have {found} rankings, not {expected}")

    def entries(self) -> Iterator[Entry]:
        """Make the pass, and yield each language as it is found or each inventory at the end."""
        if not self._keys:
            yield from chain.from_iterable(self.batches(every=True))
            return
        try:
            deque(self.batches(), maxlen=0)
        except Stopped:
            yield from self.inventories
            raise
        for number, inventory in enumerate(self.inventories, 1):
            if not number % _INVENTORIES_BETWEEN_REPORTS:
                checkpoint(f"Wrote {number:,} of {len(self._inventories):,} inventories")
            yield inventory

    def _progress(self) -> str:
        """Say how far the pass has come and, after a while, how long the rest will take."""
        now = working_clock.now()
        seconds = now - self._began
        if self._size is None and seconds > _SECONDS_BEFORE_COUNTING:
            self._size = count_languages(self._space.system.problem, QUICK_STEPS)
            self._began += working_clock.now() - now
        if self._size is None or not self.listed:
            return f"Listed {self.listed:,} languages"
        count, stopped = self.size
        bound = "at least " if stopped else ""
        left = duration_text(int(1000 * seconds) * (count - self.listed) // (1000 * self.listed))
        return (
            f"Listed {self.listed:,} of {bound}{count:,} languages; {bound or 'about '}{left} left"
        )

    def _keep_largest(self, languages: list[Language]) -> None:
        self._largest += [each for each in languages if each.rankings >= self._threshold]
        if len(self._largest) > 2 * self._top:
            self._largest = list(self.largest)
            self._threshold = self._largest[-1].rankings

    def _add_to_inventories(self, keys: list[bytes], languages: list[Language]) -> None:
        for key, language in zip(keys, languages, strict=True):
            known = self._inventories.get(key) or Inventory(0, 0, language)
            self._inventories[key] = known.including(language)

    @property
    def complete(self) -> bool:
        """Whether every language has been seen."""
        return self._rankings == self._space.rankings

    @property
    def size(self) -> TypologySize:
        """The number of languages, which may be known though they were not all listed."""
        if self.complete:
            return TypologySize(self.listed, None)
        count, stopped = self._size or TypologySize(0, Stop.GAVE_UP)
        return TypologySize(max(count, self.listed, 1), stopped)

    @property
    def largest(self) -> tuple[Language, ...]:
        return tuple(largest_first(self._largest)[: self._top])

    @property
    def inventories(self) -> tuple[Inventory, ...]:
        return tuple(sorted(self._inventories.values(), key=attrgetter("rankings"), reverse=True))


def duration_text(seconds: int) -> str:
    """A length of time, in the largest unit of which it has at least two.

    >>> duration_text(90), duration_text(20_000)
    ('90 s', '5 hours')
    """
    units = (f"{seconds // n:,} {unit}" for unit, n in _UNITS.items() if seconds >= 2 * n)
    return next(units, f"{seconds} s")
