"""From the observed winners of tableaux to the ERC set that engines take."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import from_matrix
from otsolve.core.candidates import CandidateTable
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet, Pair
from otsolve.core.errors import InputError
from otsolve.core.messages import listed
from otsolve.core.options import option
from otsolve.core.tableaux import Observation, Tableau, Tableaux

Variation = Literal["refuse", "top", "skip"]
_INPUTS_NAMED = 12


@dataclass(frozen=True)
class Problem:
    """Data, the rankings given beforehand, and what to do where an input has several winners.

    Winners are worked out on first use, so a question that needs none, such as the typology,
    is not refused for variation or hidden structure.
    """

    data: Tableaux | ERCSet
    given: ERCSet
    variation: Variation = "refuse"
    file: str = ""

    def __post_init__(self) -> None:
        if self.variation not in get_args(Variation):
            raise InputError(f"variation is 'refuse', 'top' or 'skip', not {self.variation!r}")

    @property
    def constraints(self) -> Constraints:
        return self.data.constraints

    @property
    def tableaux(self) -> Tableaux:
        if isinstance(self.data, ERCSet):
            raise InputError("this needs tableaux of violations, not ERCs", file=self.file)
        return self.data

    @cached_property
    def varying(self) -> tuple[int, ...]:
        """The positions of the tableaux whose observed winners differ in their violations."""
        if isinstance(self.data, ERCSet):
            return ()
        return tuple(i for i, t in enumerate(self.data) if _differ(t, t.observed))

    @cached_property
    def observations(self) -> tuple[Observation, ...]:
        """The observations that a ranking must fit: at most one for each input."""
        tableaux = self.tableaux
        if hidden := [i for i in self.varying if _has_hidden_structure(tableaux[i])]:
            raise InputError(
                f"hidden structure: several parses of one observed form are marked for "
                f"{self._inputs(hidden)}; mark a single parse as the winner",
                file=self.file,
            )
        if self.varying and self.variation == "refuse":
            raise InputError(
                f"variation: no single ranking gives the several winners of "
                f"{self._inputs(self.varying)}; {option('variation', 'top')} keeps the most "
                f"frequent, and {option('variation', 'skip')} leaves these inputs out",
                file=self.file,
            )
        skipped = set(self.varying) if self.variation == "skip" else set()
        kept: dict[int, Observation] = {}
        for each in tableaux.observations:
            if each.position not in skipped:
                rivals = kept.get(each.position, each), each
                kept[each.position] = max(rivals, key=lambda rival: rival.frequency)
        return tuple(kept.values())

    @cached_property
    def observed_table(self) -> CandidateTable:
        """The candidates of the observed inputs, input ``i`` being that of observation ``i``."""
        tableaux = [each.tableau for each in self.observations]
        overt = (form for tableau in tableaux for form in tableau.overt)
        return CandidateTable.stack([t.violations for t in tableaux], len(self.constraints), overt)

    @cached_property
    def preferences(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """By row of :attr:`observed_table` and constraint, the Ws and the Ls against the winner."""
        table = self.observed_table
        winners = table.starts[:-1] + np.array([each.winner for each in self.observations], int)
        best = table.violations[winners[table.input_of]]
        return table.violations > best, table.violations < best

    @cached_property
    def observed(self) -> ERCSet:
        """A row for each winner–loser pair of the data."""
        if isinstance(self.data, ERCSet):
            return self.data
        ws, ls = map(from_matrix, self.preferences)
        size, rows = len(self.constraints), []
        for each, start in zip(
            self.observations, self.observed_table.starts.tolist(), strict=False
        ):
            input, forms, winner = each.input, each.tableau.candidates, each.winner
            rows += [
                ERC(ws[start + row], ls[start + row], Pair(input, forms[winner], loser), size)
                for row, loser in enumerate(forms)
                if row != winner
            ]
        return self.given.with_rows(rows)

    @cached_property
    def ercs(self) -> ERCSet:
        """Everything a ranking must satisfy: the observed rows, then the given ones."""
        return self.observed + self.given if self.given.rows else self.observed

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What every answer that rests on the winners should say about them."""
        if isinstance(self.data, ERCSet):
            return self.data.notes
        notes = list(self.data.notes)
        if self.varying:
            done = "Left out" if self.variation == "skip" else "Kept the first most frequent winner"
            notes.append(f"{done}, for variation: {self._inputs(self.varying)}.")
        is_tied = ~np.logical_or(*self.preferences).any(axis=1)  # True of the winner's row too.
        has_tie = np.bincount(self.observed_table.input_of[is_tied]) > 1
        tied = compress(self.observations, has_tie)
        if ties := [f"{each.input} → {form}" for each in tied for form in _tied_losers(each)]:
            notes.append(
                f"These have the winner's violations, and would surface too: {listed(ties)}."
            )
        return tuple(notes)

    @cached_property
    def is_phonotactic(self) -> bool:
        """Whether the data are tableaux in which each observed winner equals its input."""
        if isinstance(self.data, ERCSet):
            return False
        return all(each.winner in each.tableau.faithful for each in self.observations)

    @property
    def doubtful_classes(self) -> list[str]:
        """The constraints that could be faithfulness or markedness, and are violated somewhere."""
        return [
            constraint.name
            for column, constraint in enumerate(self.constraints)
            if not constraint.kind
            and constraint.inferred == "doubtful"
            and isinstance(self.data, Tableaux)
            and self.data.table.violations[:, column].any()
        ]

    def require_classes(self) -> None:
        """Ask for the class of any doubtful constraint, before an answer that depends on it."""
        if doubtful := self.doubtful_classes:
            sure = list(self.constraints.names_of(self.constraints.faithfulness))
            otherwise = option("faith", sure or "none")
            raise InputError(
                f"is {listed(doubtful)} faithfulness? The name and the data leave it open, and "
                f"the answer depends on it. If so, say {option('faith', sure + doubtful)}; if "
                f"not, {otherwise}",
                file=self.file,
            )

    def _inputs(self, positions: tuple[int, ...] | list[int]) -> str:
        return listed((self.tableaux[i].input for i in positions), _INPUTS_NAMED)


def _differ(tableau: Tableau, rows: tuple[int, ...]) -> bool:
    return len({tableau.violations[row].tobytes() for row in rows}) > 1


def _has_hidden_structure(tableau: Tableau) -> bool:
    parses: dict[str, tuple[int, ...]] = {}
    for row in tableau.observed:
        parses[tableau.overt[row]] = (*parses.get(tableau.overt[row], ()), row)
    return any(_differ(tableau, rows) for rows in parses.values())


def _tied_losers(observation: Observation) -> list[str]:
    tableau, winner = observation.tableau, observation.winner
    equal = (tableau.violations == tableau.violations[winner]).all(axis=1).nonzero()[0]
    winning = {tableau.candidates[row] for row in tableau.observed}
    forms = dict.fromkeys(tableau.candidates[row] for row in equal)
    return [form for form in forms if form not in winning]
