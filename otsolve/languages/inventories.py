"""Languages gathered by their sets of surface forms."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import mask_of, to_words
from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.results import fraction_text
from otsolve.languages.listing import Language
from otsolve.languages.systems import System
from otsolve.languages.tally import Tally

_BATCH = 4096


@dataclass(frozen=True, slots=True)
class Inventory:
    """A set of surface forms, and how many ``languages`` and ``rankings`` have it.

    Their union need not be an ERC set, so the grammar given is that of the ``largest``.
    """

    rankings: int
    languages: int
    largest: Language

    @property
    def forms(self) -> tuple[str, ...]:
        return self.largest.inventory

    @property
    def volume(self) -> Fraction:
        return self.largest.volume * self.rankings / self.largest.rankings

    def including(self, language: Language) -> "Inventory":
        largest = language if language.rankings > self.largest.rankings else self.largest
        return Inventory(self.rankings + language.rankings, self.languages + 1, largest)

    def to_json(self) -> dict[str, Any]:
        return {
            "inventory": list(self.forms),
            "languages": self.languages,
            **self.largest.to_json(),
            "rankings": str(self.rankings),
            "volume": fraction_text(self.volume),
        }


class InventoryKeys:
    """Sets of surface forms as short strings of bytes."""

    def __init__(self, system: System) -> None:
        forms = dict.fromkeys(form for forms in system.forms for form in forms)
        self._numbers = {form: number for number, form in enumerate(forms)}
        self._by_outcome = self._words(system.forms)

    def _words(self, sets: Iterable[Iterable[str]]) -> NDArray[np.uint64]:
        masks = [mask_of(self._numbers[form] for form in forms) for forms in sets]
        return to_words(masks, len(self._numbers))

    def of_forms(self, forms: list[str]) -> bytes:
        if unknown := [form for form in forms if form not in self._numbers]:
            raise InputError(f"no input has a candidate {unknown[0]!r}")
        return self._words([forms]).tobytes()

    def forms(self, key: bytes) -> list[str]:
        mask = int.from_bytes(key, "little")
        return [form for form, number in self._numbers.items() if mask >> number & 1]

    def of_languages(self, winners: NDArray[np.int64]) -> list[bytes]:
        words = np.zeros((len(winners), self._by_outcome.shape[1]), np.uint64)
        for outcomes in winners.T:
            words |= self._by_outcome[outcomes]
        return list(map(bytes, words))


def count_inventories(problem: Problem) -> Tally:
    """The number of distinct inventories, for which every language is visited."""
    system = System.of(problem)
    keys, seen = InventoryKeys(system), set[bytes]()
    try:
        for batch in system.search().batches(_BATCH):
            seen.update(keys.of_languages(batch.winners))
            checkpoint(f"At least {len(seen):,} inventories")
    except Stopped as stop:
        return Tally(len(seen), stop.reason)
    return Tally(len(seen), None)
