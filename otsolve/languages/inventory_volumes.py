"""Inventories: the sets of overt forms that the languages of a typology have."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import quoted
from otsolve.languages.listing import Language, row_bytes
from otsolve.languages.sizes.language_counts import TypologySize
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import mask_of, to_words
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.numerals import printable
from otsolve.utils.records import Forwarded, Record, fraction_text

_BATCH = 4096


@dataclass(frozen=True, slots=True)
class Inventory(Record):
    """A set of overt forms, with the languages that have it."""

    rankings: int
    """The number of rankings that give these forms."""
    languages: int
    """The number of languages that have these forms."""
    largest: Language
    """The one with most rankings. The rankings of them all need not be those of any ERC set."""

    forms = Forwarded[tuple[str, ...]]("largest.inventory")
    """The overt forms."""

    inventory = forms

    @property
    def volume(self) -> Fraction:
        """The sum of the r-volumes of its languages."""
        return printable(self.largest.volume * self.rankings / self.largest.rankings)

    winners = Forwarded[dict[str, tuple[str, ...]]]("largest.winners")
    """The winners of its largest language."""
    ercs = Forwarded[ERCSet]("largest.ercs")
    """The basis of its largest language."""
    strata = Forwarded[list[list[str]]]("largest.strata")
    """Strata that give its largest language."""

    def including(self, language: Language) -> "Inventory":
        """This inventory with one more of its languages counted."""
        largest = language if language.rankings > self.largest.rankings else self.largest
        return Inventory(printable(self.rankings + language.rankings), self.languages + 1, largest)

    def cells(self) -> list[str | float]:
        """Its row of a table: its forms and size, and then the grammar of its largest language."""
        own = ", ".join(map(quoted, self.forms)), str(self.languages), str(self.rankings)
        return [*own, float(self.volume), *self.largest.cells()[2:]]

    def to_json(self) -> dict[str, Any]:
        return {
            "inventory": list(self.forms),
            "languages": self.languages,
            **self.largest.to_json(),
            "rankings": str(self.rankings),
            "volume": fraction_text(self.volume),
        }


class InventoryKeys:
    """Encodes sets of overt forms as bit sets in bytes, to serve as dictionary keys."""

    def __init__(self, system: TypologyProblem) -> None:
        system.problem.tableaux.require_all_outputs()
        self._numbers = {form: number for number, form in enumerate(system.table.forms)}
        self._by_group = self._words(system.overt)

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
        return row_bytes(np.bitwise_or.reduce(self._by_group[winners.T], axis=0))


def count_inventories(problem: Problem) -> TypologySize:
    """Count the distinct sets of overt forms, by enumerating every language.

    Parameters
    ----------
    problem : Problem

    Returns
    -------
    TypologySize
        At a limit, a lower bound.
    """
    system = TypologyProblem(problem)
    keys, seen = InventoryKeys(system), set[bytes]()
    try:
        for batch in system.search().batches(_BATCH):
            seen.update(keys.of_languages(batch.winners))
            checkpoint(f"At least {len(seen):,} inventories")
    except Stopped as stop:
        return TypologySize(len(seen), stop.reason)
    return TypologySize(len(seen), None)
