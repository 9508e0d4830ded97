"""Tableaux made ready for the searches: equal candidates merged, violations turned into ranks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.labels import distinct
from otsolve.formats.loading import Given, Source, load

if TYPE_CHECKING:
    from otsolve.languages.search import Search

TIE = " = "
"""What stands between the forms that win together."""

_BATCH = 1024


class Outcome(NamedTuple):
    """The candidates of one tableau that have equal violations, and so win together."""

    tableau: int
    rows: tuple[int, ...]


class Mapping(NamedTuple):
    """An input and an output, by name."""

    input: str
    output: str

    def __str__(self) -> str:
        return f"{self.input} → {self.output}"


@dataclass(frozen=True, eq=False)
class System:
    """Tableaux with the rankings that are given. A language is one outcome for each input."""

    tableaux: Tableaux
    given: ERCSet

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem.tableaux, problem.given.informative())

    @cached_property
    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(
            Outcome(position, rows)
            for position, tableau in enumerate(self.tableaux)
            for rows in tableau.groups()
        )

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Input i owns the outcomes from ``starts[i]`` to ``starts[i + 1]``."""
        inputs = [outcome.tableau for outcome in self.outcomes]
        return np.searchsorted(inputs, np.arange(len(self.tableaux) + 1))

    def span(self, tableau: int) -> range:
        """The outcomes of one input."""
        return range(self.starts[tableau], self.starts[tableau + 1])

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """For each outcome and constraint, how many smaller violation counts its input has."""
        ranks = np.zeros((len(self.outcomes), self.given.size), np.int64)
        for position, tableau in enumerate(self.tableaux):
            span = slice(*self.starts[position : position + 2])
            marks = tableau.violations[[outcome.rows[0] for outcome in self.outcomes[span]]]
            order = marks.argsort(axis=0)
            ascending = np.take_along_axis(marks, order, axis=0)
            steps = (ascending[1:] != ascending[:-1]).cumsum(axis=0)
            np.put_along_axis(ranks[span], order[1:], steps, axis=0)
        return ranks

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """A distinct name for each tableau."""
        return tuple(distinct([tableau.input for tableau in self.tableaux]))

    @cached_property
    def forms(self) -> tuple[tuple[str, ...], ...]:
        """The labels of each outcome's candidates, without repeats."""
        return tuple(
            tuple(dict.fromkeys(self.tableaux[tableau].candidates[row] for row in rows))
            for tableau, rows in self.outcomes
        )

    @cached_property
    def mappings(self) -> tuple[Mapping, ...]:
        """A distinct name for each outcome."""
        return tuple(
            Mapping(input, output)
            for position, input in enumerate(self.inputs)
            for output in distinct([TIE.join(self.forms[o]) for o in self.span(position)])
        )

    def outcome_named(self, tableau: int, name: str) -> int:
        """The outcome with this name, or else the only one with this form."""
        span = self.span(tableau)
        found = [o for o in span if self.mappings[o].output == name]
        found = found or [o for o in span if name in self.forms[o]]
        if len(found) != 1:
            fault = "several candidates" if found else "no candidate"
            raise InputError(f"{self.inputs[tableau]!r} has {fault} {name!r}")
        return found[0]

    def ercs(self, outcome: int) -> list[ERC]:
        """What an outcome needs in order to win."""
        tableau, rows = self.outcomes[outcome]
        return [erc for erc in self.tableaux[tableau].ercs(rows[0]) if erc.l]

    def search(self) -> "Search":
        from otsolve.languages.search import Search  # Numba is imported only for a search.

        return Search(self.ranks, self.starts, self.given)


def all_winners(source: Source, *, given: Given = None) -> Iterator[tuple[tuple[int, ...], ...]]:
    """Yield every language as the winning rows of each tableau, without volumes or bases.

    Parameters
    ----------
    source : tableaux or path
    given : ranking text, ERCs or path, optional
        Only the rankings that satisfy it count.

    Examples
    --------
    >>> from otsolve import Tableau, Tableaux
    >>> pat = Tableau("pat", ["pat", "pa", "pata"], [[0, 1], [1, 0], [1, 0]])
    >>> sorted(all_winners(Tableaux([pat], ["Faith", "NoCoda"])))
    [((0,),), ((1, 2),)]
    """
    system = System.of(load(source, given=given))
    rows = [outcome.rows for outcome in system.outcomes]
    for batch in system.search().batches(_BATCH):
        checkpoint()
        for winners in batch.winners.tolist():
            yield tuple([rows[winner] for winner in winners])
