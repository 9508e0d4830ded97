"""Observed frequencies as arrays, and their log-likelihood under any grammar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.grammars import Grammar
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError

_MOST_TOKENS = 1e100


@dataclass(frozen=True, eq=False)
class Frequencies:
    """How often each *outcome*, an overt form of an input, was heard.

    Where only some parses of a form are marked, they and any parses equal to them are one outcome,
    and the rest another. Outcomes are numbered in the order of their first rows.

    >>> from otsolve import Tableau
    >>> parses = Tableau("in", "abc", [[0], [1], [2]], [5, 5, 1], overt="xxy")
    >>> frequencies = Frequencies.of(Tableaux([parses], "C"))
    >>> frequencies.outcome_of.tolist(), frequencies.counts.tolist()
    ([0, 0, 1], [5.0, 1.0])
    """

    table: CandidateTable
    outcome_of: Indices
    """For each row, the number of its outcome."""
    counts: Floats
    """For each outcome, its tokens."""

    @classmethod
    def of(cls, tableaux: Tableaux) -> Self:
        """The frequencies of :attr:`Tableaux.observations`."""
        tableaux.require_all_outputs()  # Tied outputs share their probability.
        table = tableaux.table
        marked = np.fromiter(chain.from_iterable(t.frequencies for t in tableaux), float)
        if marked.max(initial=0) > _MOST_TOKENS:
            raise InputError(f"a frequency is over {_MOST_TOKENS:g}", file=tableaux.file)
        first_parses = np.arange(len(table))
        for start, tableau in zip(table.starts.tolist(), tableaux, strict=False):
            if len(set(tableau.overt)) < len(tableau.overt):
                check_frequencies(tableau, tableaux.file)
                parses = list(zip(tableau.overt, map(bytes, tableau.violations), strict=True))
                heard = {parses[row] for row in tableau.observed}
                first: dict[tuple[str, bool], int] = {}
                for row, parse in enumerate(parses, start):
                    first_parses[row] = first.setdefault((parse[0], parse in heard), row)
        firsts, outcome_of = np.unique(first_parses, return_inverse=True)
        counts = np.zeros(len(firsts))
        np.maximum.at(counts, outcome_of, marked)  # Each parse carries its form's frequency.
        return cls(table, outcome_of, counts)

    @cached_property
    def first_rows(self) -> Indices:
        """For each outcome, its first row."""
        return np.unique(self.outcome_of, return_index=True)[1]

    @cached_property
    def input_of(self) -> Indices:
        """For each outcome, the number of its input."""
        return self.table.input_of[self.first_rows]

    @cached_property
    def tokens(self) -> Floats:
        """For each input, the tokens of all its outcomes."""
        return np.bincount(self.input_of, self.counts, self.table.input_count).astype(float)

    @cached_property
    def observed_rows(self) -> Indices:
        """The rows of the outcomes that were heard."""
        return np.flatnonzero(self.counts[self.outcome_of])

    @cached_property
    def hidden_inputs(self) -> Indices:
        """The inputs with an observed form whose parses differ in their violations."""
        rows, marks = self.observed_rows, self.table.violations
        differs = (marks[rows] != marks[self.first_rows[self.outcome_of[rows]]]).any(axis=1)
        return np.flatnonzero(np.bincount(self.table.input_of[rows[differs]]))

    @cached_property
    def portions(self) -> Floats:
        """For each row, its outcome's share of the rows that tie with it, itself included."""
        groups = self.table.group_of
        pairs = groups * len(self.counts) + self.outcome_of
        _, pair_of, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        return sizes[pair_of] / np.bincount(groups)[groups]

    def by_outcome(self, probabilities: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
        """The sum of the rows' probabilities for each outcome. Fractions stay exact."""
        shares = np.asarray(probabilities)
        sums = np.zeros(len(self.counts), shares.dtype)
        np.add.at(sums, self.outcome_of, shares)
        return sums

    def log_likelihood(self, grammar: Grammar, probabilities: Sequence[Any] | None = None) -> float:
        """Σ tokens × ln(probability). Pass the grammar's ``probabilities`` if they are known."""
        rows = self.observed_rows
        if not len(rows):
            return 0.0
        logs = grammar.log_probabilities(self.table, rows, probabilities)
        totals, heard = np.full(len(self.counts), -np.inf), self.counts > 0
        with np.errstate(over="ignore"):
            np.logaddexp.at(totals, self.outcome_of[rows], logs)
            return min(0.0, float(self.counts[heard] @ totals[heard]))

    def mean_error(self, probabilities: Sequence[Any]) -> float | None:
        """The mean of |observed rate − probability| over the outcomes of the observed inputs."""
        tokens, predicted = self.tokens[self.input_of], self.by_outcome(probabilities).astype(float)
        used = tokens > 0
        errors = np.abs(self.counts[used] / tokens[used] - predicted[used])
        return float(errors.mean()) if used.any() else None


def check_frequencies(tableau: Tableau, file: str) -> None:
    """Refuse rows of one form that disagree on its frequency, which is counted only once."""
    heard: dict[str, float] = {}
    for row in tableau.observed:
        form, frequency = tableau.overt[row], tableau.frequencies[row]
        if heard.setdefault(form, frequency) != frequency:
            raise InputError(
                f"{tableau.input!r} has rows for {form!r} with the frequencies {heard[form]:g} and "
                f"{frequency:g}; give each the total for that form, or label them differently",
                file=file,
            )


def log_likelihood(problem: Problem, grammar: Grammar) -> float:
    """The natural log of the chance of the observed tokens; ``-inf`` if one has no chance.

    A form's frequency is counted once, and its chance is that of all its marked parses. Ranking
    values with noise are integrated and not sampled, so a rare variant keeps its small chance.

    >>> from otsolve import Tableau
    >>> from otsolve.formats.loading import load
    >>> from otsolve.grammars import MaxEnt
    >>> problem = load(Tableaux([Tableau("in", "ab", [[0], [1]], [3, 1])], "C"))
    >>> round(log_likelihood(problem, MaxEnt([0], problem.constraints)), 4)
    -2.7726
    """
    return Frequencies.of(problem.tableaux).log_likelihood(grammar)
