"""From the observed winners of tableaux to the ERC set that engines take."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.tableaux import Tableau, Tableaux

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
    def winners(self) -> tuple[int | None, ...]:
        """For each tableau the row of its winner, or None if it is unobserved or skipped."""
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
                f"{self._inputs(self.varying)}; --variation top keeps the most frequent, "
                "and --variation skip leaves these inputs out",
                file=self.file,
            )
        skipped = set(self.varying) if self.variation == "skip" else set()
        return tuple(
            None if i in skipped else max(t.observed, key=t.frequencies.__getitem__, default=None)
            for i, t in enumerate(tableaux)
        )

    @cached_property
    def observed(self) -> ERCSet:
        """A row for each winner–loser pair of the data."""
        if isinstance(self.data, ERCSet):
            return self.data
        return self.given.with_rows(
            erc
            for tableau, winner in zip(self.data, self.winners, strict=True)
            if winner is not None
            for erc in tableau.ercs(winner)
        )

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
        if not any(tableau.observed for tableau in self.data):
            notes.append("No candidate is marked as a winner, so the data rule out no ranking.")
        if self.varying:
            done = "Left out" if self.variation == "skip" else "Kept the first most frequent winner"
            notes.append(f"{done}, for variation: {self._inputs(self.varying)}.")
        for tableau, winner in zip(self.data, self.winners, strict=True):
            if winner is not None and (ties := _tied_losers(tableau, winner)):
                notes.append(
                    f"{tableau.input}: {', '.join(ties)} would surface too, having the very "
                    f"violations of the winner {tableau.candidates[winner]}."
                )
        return tuple(notes)

    def _inputs(self, positions: tuple[int, ...] | list[int]) -> str:
        named = ", ".join(repr(self.tableaux[i].input) for i in positions[:_INPUTS_NAMED])
        rest = len(positions) - _INPUTS_NAMED
        return f"{named} and {rest} more" if rest > 0 else named


def _differ(tableau: Tableau, rows: tuple[int, ...]) -> bool:
    return len({tableau.violations[row].tobytes() for row in rows}) > 1


def _has_hidden_structure(tableau: Tableau) -> bool:
    parses: dict[str, tuple[int, ...]] = {}
    for row in tableau.observed:
        parses[tableau.overt[row]] = (*parses.get(tableau.overt[row], ()), row)
    return any(_differ(tableau, rows) for rows in parses.values())


def _tied_losers(tableau: Tableau, winner: int) -> list[str]:
    equal = (tableau.violations == tableau.violations[winner]).all(axis=1).nonzero()[0]
    winning = {tableau.candidates[row] for row in tableau.observed}
    forms = dict.fromkeys(tableau.candidates[row] for row in equal)
    return [form for form in forms if form not in winning]
