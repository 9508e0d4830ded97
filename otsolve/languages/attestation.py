"""Compare the attested frequencies of patterns with their r-volumes (Riggle 2010, §4.1).

A *pattern* is what can be observed of a language: its inventory, or the overt forms of some inputs.
"""

import heapq
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import inf, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.languages.inventory_volumes import InventoryKeys
from otsolve.languages.listing import LanguageBatch, row_bytes
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.numerals import printable
from otsolve.utils.records import Record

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
class AttestedFit(Record):
    """Attested frequencies against r-volumes. A figure is None where it is undefined."""

    json_fields = "patterns unattested predicted divergence correlation log_correlation"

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


def own_frequencies(system: TypologyProblem) -> Attestation | None:
    """The frequencies of a lone tableau that has several winners, as attested counts."""
    observations = system.problem.tableaux.observations
    if len(system.inputs) != 1 or len(observations) < 2:
        return None
    attestation = Attestation(system, [0])
    for each in observations:
        groups = system.table.group_of[list(each.parses)]
        untied = min(groups, key=lambda group: len(system.overt[group]))
        attestation.attest([system.mappings[untied].output], each.frequency)
    return attestation
