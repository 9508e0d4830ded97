"""Compare the attested frequencies of patterns with their r-volumes (Riggle 2010, §4.1).

A *pattern* is what can be observed of a language: its inventory, or the overt forms of some inputs.
"""

import csv
import heapq
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import inf, isfinite, log2
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.formats.cells import frequency
from otsolve.formats.files import FilePath, name_of, naming, read_bytes
from otsolve.formats.grids import Grid, Row
from otsolve.formats.reading import grids_of
from otsolve.languages.inventory_volumes import InventoryKeys
from otsolve.languages.listing import LanguageBatch, row_bytes
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.numerals import printable
from otsolve.utils.options import option

AttestedSource: TypeAlias = "FilePath | Mapping[Any, float] | None"
"""A table's path, or counts keyed by a winner for each input or by an inventory's forms."""

_COUNT_TITLES = ("attested", "frequency", "count")
# All but the first are columns of the CSV that a typology writes, which can be read back.
_OTHER_TITLES = ("name", "inventory", "languages", "rankings", "volume", "ranking", "ercs")
_UNATTESTED_IN_PATTERNS = 20
_UNATTESTED_KEPT = 10_000


class Pattern(NamedTuple):
    """An inventory, or the overt forms of some inputs."""

    name: str
    """Its label in the table of frequencies, or else its forms."""
    attested: float
    """Its frequency."""
    volume: Fraction
    """The sum of the r-volumes of the languages that have it."""


@dataclass(frozen=True)
class AttestedFit:
    """Attested frequencies against r-volumes. A figure is None where it is undefined."""

    patterns: tuple[Pattern, ...]
    """Those attested, most frequent first; then the twenty largest of the rest."""
    unattested: tuple[Pattern, ...]
    """Those predicted and never seen, largest first: up to 10,000, or ``top`` if that is more."""
    predicted: int
    """The number of patterns with some volume."""
    divergence: float
    """The Kullback–Leibler divergence of the volumes from the frequencies, in bits."""
    correlation: float | None
    """Pearson's r, over every pattern that is predicted or attested."""
    log_correlation: float | None
    """Pearson's r between the logarithms, over the patterns that are both."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "divergence": self.divergence if isfinite(self.divergence) else None,
            "patterns": [pattern._asdict() for pattern in self.patterns],
            "unattested": [pattern._asdict() for pattern in self.unattested],
        }


class Attestation:
    """Attested counts, and the rankings of each pattern as languages are added.

    A pattern is an inventory if ``inputs`` is None, and otherwise those inputs' overt forms.
    """

    def __init__(self, system: TypologyProblem, inputs: list[int] | None) -> None:
        self._system, self._inputs = system, inputs
        self._inventories = InventoryKeys(system)
        self._first_parse = np.array(system.first_parse, np.int64)
        self._overt_mapping = cache(system.overt_mapping)
        self.counts: dict[bytes, float] = {}
        self._names: dict[bytes, str] = {}
        self._rankings: Counter[bytes] = Counter()

    def attest(self, forms: list[str], count: float, name: str = "") -> None:
        """Record the frequency of a pattern."""
        if not 0 <= count < inf:
            raise InputError(f"an attested frequency must be a number from 0 up, not {count}")
        if self._inputs is None:
            key = self._inventories.of_forms(forms)
        elif len(forms) == len(self._inputs):
            groups = list(map(self._system.group_named, self._inputs, forms))
            key = self._first_parse[groups].tobytes()
        else:
            raise InputError(f"{forms!r} needs a winner for each of {len(self._inputs)} inputs")
        if count:
            self.counts[key] = self.counts.get(key, 0) + count
        if name:
            self._names.setdefault(key, name)

    def analyses(self) -> list[tuple[list[ERCSet], float]]:
        """For each attested pattern, its count and an ERC set for each way to parse it.

        The sets are consistent, include the given ERCs, and share no ranking.
        """
        if self._inputs is None:
            raise InputError("copies are fitted to attested languages, not to inventories")
        possible = self._system.search().possible
        return [(self._analyses(key, possible), count) for key, count in self.counts.items()]

    def _analyses(self, key: bytes, possible: NDArray[np.bool_]) -> list[ERCSet]:
        system = self._system
        parses = [(possible & (self._first_parse == group)).nonzero()[0] for group in _groups(key)]
        choices = [list(map(system.ercs, groups)) for groups in parses if len(groups) != 1]
        certain = [row for groups in parses if len(groups) == 1 for row in system.ercs(groups[0])]
        found = [system.given]
        for alternatives in [[certain], *sorted(choices, key=len)]:
            checkpoint()
            extended = [ercs + rows for ercs in found for rows in alternatives]
            found = [skeletal_basis(ercs) for ercs in extended if is_consistent(ercs)]
        return found

    def add(self, batch: LanguageBatch) -> None:
        """Add the rankings of these languages to their patterns."""
        if self._inputs is None:
            keys = self._inventories.of_languages(batch.groups)
        else:
            keys = row_bytes(self._first_parse[batch.groups[:, self._inputs]])
        for key, rankings in zip(keys, batch.rankings, strict=True):
            self._rankings[key] += rankings

    def compare(self, top: int = 0) -> AttestedFit:
        """The comparison, once every language has been added."""
        counts, rankings = self.counts, self._rankings
        tokens, total = sum(counts.values()), rankings.total()
        keys = [*counts, *(key for key in rankings if key not in counts)]
        shares = np.array([counts.get(key, 0) / tokens for key in keys])
        volumes = np.array([rankings[key] / total for key in keys])
        both = (shares > 0) & (volumes > 0)
        divergence = sum(
            count / tokens * (log2(count / tokens) - log2(rankings[key]) + log2(total))
            if rankings[key]
            else inf
            for key, count in counts.items()
        )
        shown = sorted(counts, key=lambda key: (-counts[key], -rankings[key]))
        unseen = heapq.nlargest(
            max(top, _UNATTESTED_KEPT), keys[len(counts) :], rankings.__getitem__
        )
        unattested = tuple(self._pattern(key, total) for key in unseen)
        return AttestedFit(
            patterns=(
                *(self._pattern(key, total) for key in shown),
                *unattested[:_UNATTESTED_IN_PATTERNS],
            ),
            unattested=unattested,
            predicted=len(rankings),
            divergence=max(0.0, divergence),
            correlation=_correlation(shares, volumes),
            log_correlation=_correlation(np.log(shares[both]), np.log(volumes[both])),
        )

    def _pattern(self, key: bytes, total: int) -> Pattern:
        if self._inputs is None:
            forms = self._inventories.forms(key)
        else:
            forms = [self._overt_mapping(group).output for group in _groups(key)]
        volume = printable(Fraction(self._rankings[key], total))
        return Pattern(self._names.get(key, ", ".join(forms)), self.counts.get(key, 0), volume)


def _groups(key: bytes) -> list[int]:
    return np.frombuffer(key, np.int64).tolist()


def _correlation(xs: NDArray[np.float64], ys: NDArray[np.float64]) -> float | None:
    if len(xs) < 2 or not np.ptp(xs) or not np.ptp(ys):
        return None
    return float(np.corrcoef(xs, ys)[0, 1])


def read_attestation(
    source: AttestedSource, system: TypologyProblem, by: str
) -> Attestation | None:
    """Read attested counts. Without a source, use those of a lone tableau with several winners."""
    if source is None:
        return _from_frequencies(system)
    with naming(name_of(source) if isinstance(source, str | os.PathLike) else ""):
        if isinstance(source, str | os.PathLike):
            attestation = _from_grid(grids_of(read_bytes(source))[0], system, by)
        else:
            inputs = None if by == "inventory" else list(range(len(system.inputs)))
            attestation = Attestation(system, inputs)
            for forms, count in source.items():
                attestation.attest([forms] if isinstance(forms, str) else list(forms), count)
        if not attestation.counts:
            raise InputError("no pattern has an attested frequency above 0")
    return attestation


def _from_frequencies(system: TypologyProblem) -> Attestation | None:
    observations = system.problem.tableaux.observations
    if len(system.inputs) != 1 or len(observations) < 2:
        return None
    attestation = Attestation(system, [0])
    for each in observations:
        groups = system.table.group_of[list(each.parses)]
        untied = min(groups, key=lambda group: len(system.overt[group]))
        attestation.attest([system.mappings[untied].output], each.frequency)
    return attestation


def _from_grid(grid: Grid, system: TypologyProblem, by: str) -> Attestation:
    header, *rows = grid.rows or [Row(1, [])]
    inputs = {name: position for position, name in enumerate(system.inputs)}
    own = {cell.casefold(): i for i, cell in enumerate(header.cells) if cell not in inputs}
    count_column = next((own[title] for title in _COUNT_TITLES if title in own), None)
    if count_column is None:
        raise InputError("the header needs a column named 'attested'", row=header.number)
    for title, column in own.items():
        if title and title not in _OTHER_TITLES and column != count_column:
            title = header.cells[column]
            cause = f"{title!r} is not an input, 'name', 'inventory' or the one count"
            raise InputError(cause, row=header.number, column=column + 1)
    if by == "inventory":
        columns, wanted = [own["inventory"]] if "inventory" in own else [], "'inventory'"
        attestation = Attestation(system, None)
    else:
        columns = [i for i, cell in enumerate(header.cells) if cell in inputs]
        first = system.inputs[0]
        wanted = f"after an input, such as {first!r}, or else {option('by', 'inventory')}"
        attestation = Attestation(system, [inputs[header.cells[i]] for i in columns])
    if not columns:
        raise InputError(f"the header needs a column named {wanted}", row=header.number)
    for row in rows:
        forms = [row.cell(column) for column in columns]
        if by == "inventory":
            forms = [form.strip() for form in next(csv.reader(forms, skipinitialspace=True), [])]
        try:
            count = frequency(row.cell(count_column), grid.separators)
            attestation.attest(forms, count, row.cell(own.get("name")))
        except InputError as error:
            raise InputError(error.cause, row=row.number) from None
    return attestation
