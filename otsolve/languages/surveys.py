"""One pass over a typology's languages, keeping only what the answer needs."""

from collections.abc import Iterator
from operator import attrgetter

from otsolve.core.errors import CheckFailed, Stop, Stopped
from otsolve.core.limits import checkpoint, limits, seconds_left
from otsolve.core.problems import Problem
from otsolve.languages.attestation import Attestation
from otsolve.languages.inventories import Inventory, InventoryKeys
from otsolve.languages.listing import Language, Space, language_batches
from otsolve.languages.tally import Tally, count_languages

_LISTED_BEFORE_COUNTING = 5000
_SECONDS_TO_COUNT = 2.0
_INVENTORIES_AT_ONCE = 4096
_BY_RANKINGS = attrgetter("rankings")


class Survey:
    """The ``top`` largest languages, or every inventory, among those passed so far."""

    def __init__(self, space: Space, by: str, top: int, attestation: Attestation | None) -> None:
        self._space, self._top, self._attestation = space, top, attestation
        self._keys = InventoryKeys(space.system) if by == "inventory" else None
        self._largest: list[Language] = []
        self._floor = 0
        self._inventories: dict[bytes, Inventory] = {}
        self._tally: Tally | None = None
        self.listed = self.rankings = 0
        self.stopped: Stop | None = None

    def batches(self) -> Iterator[list[Language]]:
        """Run the survey to its end or to a limit, handing on the languages."""
        try:
            for winners, languages in language_batches(self._space):
                self.listed += len(languages)
                self.rankings += sum(map(_BY_RANKINGS, languages))
                if self._keys:
                    self._gather(self._keys.of_languages(winners), languages)
                else:
                    self._keep_largest(languages)
                if self._attestation:
                    self._attestation.add(winners, languages)
                yield languages
                if self.rankings < self._space.rankings:
                    checkpoint(self._progress())
        except Stopped as stop:
            self.stopped = stop.reason
            return
        if self.rankings != self._space.rankings:
            raise CheckFailed(
                f"the languages have {self.rankings} rankings, not {self._space.rankings}"
            )

    def _progress(self) -> str:
        if self._tally is None and self.listed > _LISTED_BEFORE_COUNTING:
            checkpoint()
            with limits(working_limit=min(_SECONDS_TO_COUNT, seconds_left() / 4)):
                self._tally = count_languages(
                    Problem(self._space.system.tableaux, self._space.system.given)
                )
        if self._tally is None:
            return f"Listed {self.listed:,} languages"
        count, stopped = self.tally
        return f"Listed {self.listed:,} of {'at least ' * bool(stopped)}{count:,} languages"

    def _keep_largest(self, languages: list[Language]) -> None:
        self._largest += [language for language in languages if language.rankings > self._floor]
        if len(self._largest) > 1.25 * self._top:
            self._largest = list(self.largest)
            self._floor = self._largest[-1].rankings

    def _gather(self, keys: list[bytes], languages: list[Language]) -> None:
        for key, language in zip(keys, languages, strict=True):
            known = self._inventories.get(key)
            self._inventories[key] = (
                known.including(language) if known else Inventory(language.rankings, 1, language)
            )

    @property
    def tally(self) -> Tally:
        """The number of languages, which may be known though they were not all listed."""
        if self.rankings and self.rankings == self._space.rankings:
            return Tally(self.listed, None)
        count, stopped = self._tally or Tally(0, self.stopped)
        return Tally(max(count, self.listed), stopped)

    @property
    def largest(self) -> tuple[Language, ...]:
        return tuple(sorted(self._largest, key=_BY_RANKINGS, reverse=True)[: self._top])

    @property
    def inventories(self) -> tuple[Inventory, ...]:
        return tuple(sorted(self._inventories.values(), key=_BY_RANKINGS, reverse=True))

    def inventory_batches(self) -> Iterator[tuple[Inventory, ...]]:
        inventories = self.inventories
        for first in range(0, len(inventories), _INVENTORIES_AT_ONCE):
            checkpoint(f"Wrote {first:,} of {len(inventories):,} inventories")
            yield inventories[first : first + _INVENTORIES_AT_ONCE]
