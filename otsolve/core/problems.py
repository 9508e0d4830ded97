"""From the observed winners of tableaux to the ERC set that engines take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateSet, CandidateTable
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Observation, Tableau, Tableaux
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import check_choice, option

Variation = Literal["refuse", "top", "skip"]
_INPUTS_NAMED = 12


class ParseChoice(NamedTuple):
    """An observed form that holds if any one of several parses is optimal."""

    observation: Observation
    parses: list[int]
    """Their rows in its tableau. Of parses with equal violations, only the first is here."""


@dataclass(frozen=True)
class Problem:
    """Data, the rankings given beforehand, and what to do where an input has several winners.

    A ranking fits if it satisfies :attr:`certain` and, of each of :attr:`choices`, makes one parse
    optimal. Bare ERCs and tableaux without hidden structure have no choices.

    Winners are worked out on first use, so a question that needs none, such as the typology,
    is not refused for variation.
    """

    data: Tableaux | ERCSet
    given: ERCSet
    variation: Variation = "refuse"
    file: str = ""
    most_ties: int | None = None
    """If set, a ranking fits only if no more of the forms in :attr:`hidden` tie with a rival."""
    regenerate: Callable[[CandidateSet], Tableaux] | None = field(
        default=None, compare=False, repr=False
    )
    """If a system made the data, a function that makes them again with other candidates."""

    def __post_init__(self) -> None:
        check_choice("variation", self.variation, Variation)

    @classmethod
    def of(cls, data: "Problem | ERCSet") -> "Problem":
        """The problem itself, or the problem that has just these ERCs."""
        return data if isinstance(data, Problem) else cls(data, data.with_rows(()), file=data.file)

    @property
    def constraints(self) -> Constraints:
        return self.data.constraints

    @property
    def tableaux(self) -> Tableaux:
        if isinstance(self.data, ERCSet):
            raise InputError("this needs tableaux of violations, not ERCs", file=self.file)
        return self.data

    def with_candidates(self, needs: CandidateSet) -> Self:
        """The problem with at least these candidates. A system is run again if need be."""
        sets = get_args(CandidateSet)
        if isinstance(self.data, ERCSet) or self.data.pruned_to not in sets[: sets.index(needs)]:
            return self
        if self.regenerate:
            return replace(self, data=self.regenerate(needs))
        raise InputError(
            f"these tableaux have only the contenders of {self.data.pruned_to!r}, which are too "
            f"few for {needs!r}; give the system itself as the source",
            file=self.file,
        )

    @cached_property
    def _by_input(self) -> dict[int, list[Observation]]:
        """The observed forms of each tableau that has any."""
        found: dict[int, list[Observation]] = {}
        for each in () if isinstance(self.data, ERCSet) else self.data.observations:
            found.setdefault(each.position, []).append(each)
        return found

    @cached_property
    def varying(self) -> tuple[int, ...]:
        """The positions of the tableaux with several observed overt forms that cannot tie.

        Forms tie, and so win together, if they have parses with equal violations.
        """
        return tuple(i for i, forms in self._by_input.items() if not _tying(forms))

    @property
    def varies(self) -> bool:
        """Whether some input has several winners, and ``variation`` does not say which counts."""
        return bool(self.varying) and self.variation == "refuse"

    @cached_property
    def observations(self) -> tuple[Observation, ...]:
        """The observations that a ranking must fit: at most one for each input.

        One holds if any of its parses is optimal. Of several forms that tie, the most frequent
        stands for all, with only those of its parses under which they do tie.
        """
        self.tableaux  # noqa: B018 - This raises an error for ERCs.
        if self.varies:
            raise InputError(
                f"variation: no single ranking gives the several winners of "
                f"{self._inputs(self.varying)}; {option('variation', 'top')} keeps the most "
                f"frequent, and {option('variation', 'skip')} leaves these inputs out",
                file=self.file,
            )
        kept = []
        for forms in self._by_input.values():
            if tying := _tying(forms):
                kept.append(tying)
            elif self.variation == "top":
                kept.append(_most_frequent(forms))
        return tuple(kept)

    @cached_property
    def choices(self) -> tuple[ParseChoice, ...]:
        """The observations whose parses differ in their violations, each with those parses."""
        forms = self.observations if self._by_input else ()
        return tuple(ParseChoice(o, rows) for o in forms if len(rows := distinct_parses(o)) > 1)

    @cached_property
    def hidden(self) -> tuple[Observation, ...]:
        """The observation of each of :attr:`choices`."""
        return tuple(choice.observation for choice in self.choices)

    @property
    def has_hidden_structure(self) -> bool:
        """Whether an observation leaves a choice of parses, so that no one ERC set says it all."""
        return bool(self.hidden)

    def with_parses(self, parses: Iterable[int]) -> Self:
        """The problem in which each of :attr:`hidden` has only this parse, and any equal to it."""
        if not self.hidden:
            return self
        tableaux = list(self.tableaux)
        for each, row in zip(self.hidden, parses, strict=True):
            marks, frequencies = each.tableau.violations, each.tableau.frequencies
            kept = (marks == marks[row]).all(axis=1) * frequencies
            tableaux[each.position] = replace(each.tableau, frequencies=tuple(kept.tolist()))
        return replace(self, data=replace(self.tableaux, tableaux=tuple(tableaux)))

    def with_sorted_columns(self, tableaux: Iterable[Tableau]) -> Self:
        """The problem for these of its tableaux, with the constraints in order of name."""
        order = sorted(range(len(self.constraints)), key=self.constraints.names.__getitem__)
        constraints = Constraints(self.constraints[column] for column in order)
        moved = []
        for t in tableaux:
            marks = t.violations.take(order, axis=1)
            marks.flags.writeable = False
            moved.append(Tableau.unchecked(t.input, t.candidates, marks, t.frequencies, t.overt))
        data = replace(
            self.tableaux, tableaux=tuple(moved), constraints=constraints, given=(), values={}
        )
        return replace(self, data=data, given=self.given.over(constraints))

    @cached_property
    def observed_table(self) -> CandidateTable:
        """The candidates of the observed inputs, input ``i`` being that of observation ``i``."""
        tableaux = [each.tableau for each in self.observations]
        if len(tableaux) == len(self.tableaux):
            return self.tableaux.table
        overt = (form for tableau in tableaux for form in tableau.overt)
        return CandidateTable.stack([t.violations for t in tableaux], len(self.constraints), overt)

    @property
    def winners_by_row(self) -> NDArray[Any]:
        """For each row of :attr:`observed_table`, the violations of its winner or first parse."""
        table = self.observed_table
        winners = table.starts[:-1] + np.array([each.winner for each in self.observations], int)
        return table.violations[winners[table.input_of]]

    @cached_property
    def observed(self) -> ERCSet:
        """A row for each winner–loser pair of the data."""
        if isinstance(self.data, ERCSet):
            return self.data
        if self.hidden:
            raise InputError(
                "hidden structure: this needs one winner for each input, but the observed form "
                f"has several parses for {self._inputs([each.position for each in self.hidden])}; "
                "mark a single parse as the winner. otsolve solve can choose them",
                file=self.file,
            )
        return self.given.with_rows(row for each in self.observations for row in each.ercs())

    @cached_property
    def ercs(self) -> ERCSet:
        """Everything a ranking must satisfy: the observed rows, then the given ones.

        Hidden structure is refused, as each of its analyses has an ERC set of its own.
        """
        return self.observed + self.given if self.given.rows else self.observed

    @cached_property
    def certain(self) -> ERCSet:
        """What a ranking must satisfy whatever the parses: all but the ERCs of :attr:`hidden`."""
        if not self.hidden:
            return self.ercs
        open = {each.position for each in self.hidden}
        rows = [
            row for each in self.observations if each.position not in open for row in each.ercs()
        ]
        return self.given.with_rows([*rows, *self.given])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What every answer that rests on the winners should say about them."""
        notes, forms = list(self.data.notes), self.observations if self._by_input else ()
        if self.varying:
            done = "Left out" if self.variation == "skip" else "Kept the first most frequent winner"
            notes.append(f"{done}, for variation: {self._inputs(self.varying)}.")
        if parsed := [each.position for each in forms if _has_unmarked_parse(each)]:
            notes.append(
                f"The structure marked for {self._inputs(parsed)} was taken as heard; with "
                f"{option('overt', True)}, any parse of the same overt form will do."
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

    @cached_property
    def tied_rivals(self) -> dict[tuple[int, int], tuple[str, ...]]:
        """The unobserved overt forms that have an observed parse's violations, and so win with it.

        A key is the position of a tableau and the parse's row there, as in ``distinct_parses``.
        """
        if not self._by_input:
            return {}
        table, observations = self.tableaux.table, self.tableaux.observations
        # A checksum of each row finds the few tableaux that are worth a closer look.
        weights = np.cumprod(np.full(len(self.constraints) + 1, 1_000_003, np.int64))
        sums = table.violations.view(np.int64) @ weights[1:] + table.input_of
        starts = table.starts.tolist()
        parses = np.array([starts[o.position] + r for o in observations for r in o.parses], int)
        own = np.sort(sums[parses])
        is_suspect = own.take(own.searchsorted(sums), mode="clip") == sums
        is_suspect[parses] = False
        suspects = set(table.input_of[is_suspect].tolist())
        return {
            (each.position, row): rivals
            for each in observations
            if each.position in suspects
            for row in distinct_parses(each)
            if (rivals := self._unobserved_equals(each, row))
        }

    def _unobserved_equals(self, observation: Observation, row: int) -> tuple[str, ...]:
        tableau, heard_as = observation.tableau, self.tableaux.heard_as
        observed = {heard_as.get(o.overt, o.overt) for o in self._by_input[observation.position]}
        equals = np.flatnonzero((tableau.violations == tableau.violations[row]).all(axis=1))
        heard = (heard_as.get(tableau.overt[i], tableau.overt[i]) for i in equals.tolist())
        return tuple(dict.fromkeys(form for form in heard if form not in observed))

    def _inputs(self, positions: tuple[int, ...] | list[int]) -> str:
        return listed((self.tableaux[i].input for i in positions), _INPUTS_NAMED)


def distinct_parses(observation: Observation) -> list[int]:
    """Return the first row of each group of parses that have equal violations."""
    if len(observation.parses) == 1:
        return [observation.winner]
    first: dict[bytes, int] = {}
    for row in observation.parses:
        first.setdefault(observation.tableau.violations[row].tobytes(), row)
    return list(first.values())


def is_bounded(violations: NDArray[Any], row: int) -> bool:
    """Return whether some one row is better than this on a constraint, and worse on none."""
    no_worse = violations[~(violations > violations[row]).any(axis=1)]
    return bool((no_worse < violations[row]).any())


def _most_frequent(forms: list[Observation]) -> Observation:
    return max(forms, key=lambda form: form.frequency)


def _tying(forms: list[Observation]) -> Observation | None:
    """Return the one observation that makes all the forms of an input win, if there is one."""
    if len(forms) == 1:
        return forms[0]
    top, marks = _most_frequent(forms), forms[0].tableau.violations
    shared = set.intersection(*({marks[row].tobytes() for row in form.parses} for form in forms))
    parses = tuple(row for row in top.parses if marks[row].tobytes() in shared)
    return replace(top, parses=parses) if parses else None


def _has_unmarked_parse(observation: Observation) -> bool:
    """Return whether a parse of the observed form is no winner, as if its structure were heard."""
    tableau = observation.tableau
    if tableau.overt.count(observation.overt) == len(observation.parses):
        return False
    rows = zip(tableau.overt, tableau.frequencies, strict=True)
    return (observation.overt, 0) in rows


def counted_tableaux(problem: Problem) -> Tableaux:
    """The tableaux without the frequencies that the option ``variation`` leaves out."""
    if problem.variation == "refuse" or not problem.varying:
        return problem.tableaux
    tableaux, kept = list(problem.tableaux), {o.position: o.parses for o in problem.observations}
    for position in problem.varying:
        old, rows = tableaux[position], kept.get(position, ())
        frequencies = tuple(n * (row in rows) for row, n in enumerate(old.frequencies))
        tableaux[position] = replace(old, frequencies=frequencies)
    return replace(problem.tableaux, tableaux=tuple(tableaux))


def sorted_rows(tableaux: Tableaux) -> Tableaux:
    """The same tableaux, with their inputs and candidates in alphabetical order."""
    found = []
    for t in tableaux:
        labels = zip(t.candidates, t.frequencies, t.overt, range(len(t.overt)), strict=True)
        candidates, frequencies, overt, rows = zip(*sorted(labels), strict=True)
        found.append(Tableau(t.input, candidates, t.violations[rows, :], frequencies, overt))
    found.sort(key=lambda t: (t.input, t.candidates, t.frequencies))
    return replace(tableaux, tableaux=tuple(found))


def canonical(problem: Problem) -> Problem:
    """The problem's observed tableaux, with inputs, candidates and constraints in order of name."""
    return problem.with_sorted_columns(t for t in sorted_rows(problem.tableaux) if t.observed)
