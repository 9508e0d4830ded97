"""The inputs, candidates and constraints whose typology is sought.

Candidates of one input that have equal violations form a *group*, as in
:class:`~otsolve.core.candidates.CandidateTable`. A language is one group for each input.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.problems import Problem
from otsolve.core.rcd_columns import contending_rows
from otsolve.core.tableaux import Tableaux
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct

if TYPE_CHECKING:
    from otsolve.languages.enumeration import LanguageSearch

TIE = " = "
"""The separator between forms that win together."""

By = Literal["language", "inventory"]
"""What the entries of a typology are."""

_BATCH = 1024


class Entry(Protocol):
    """A language or an inventory, as a line of JSON or as a row of a table."""

    def to_json(self) -> dict[str, Any]: ...
    def cells(self) -> Sequence[str | float]: ...


class EntryWriter(Protocol):
    """A file that takes entries as they are found, and then has the name ``written``."""

    written: str | None

    def write(self, header: Sequence[str], entries: Iterable[Entry]) -> None: ...


def tie_name(forms: Iterable[str]) -> str:
    """The name of forms that win together. The empty form is ∅."""
    return TIE.join(form or "∅" for form in forms)


class IOMapping(NamedTuple):
    """An input and an output, by name."""

    input: str
    output: str

    def __str__(self) -> str:
        return f"{self.input} → {self.output}"


def group_ercs(table: CandidateTable, group: int) -> list[ERC]:
    """The ERCs that a ranking must satisfy for this group to win."""
    merged = table.merged
    rivals, own = merged.violations[merged.rows(merged.input_of[group])], merged.violations[group]
    return [ERC(w, l) for w, l in compare(own, rivals) if l]


def possible_groups(table: CandidateTable, ercs: ERCSet) -> list[int]:
    """The groups that win under some ranking that satisfies the ERCs."""
    merged, possible = table.merged, []
    for groups in map(merged.rows, range(merged.input_count)):
        possible += [groups[row] for row in contending_rows(merged.violations[groups], ercs)]
    return possible


@dataclass(frozen=True, eq=False)
class TypologyProblem:
    """A problem without its observed winners, with names for its inputs and groups."""

    problem: Problem

    @cached_property
    def table(self) -> CandidateTable:
        return self.problem.tableaux.table

    @cached_property
    def given(self) -> ERCSet:
        return self.problem.given.informative()

    @cached_property
    def input_of(self) -> list[int]:
        """For each group, the number of its input."""
        return self.table.merged.input_of.tolist()

    def groups_of(self, input: int) -> range:
        return self.table.merged.rows(input)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """A distinct name for each input."""
        return tuple(distinct([tableau.input for tableau in self.problem.tableaux]))

    @cached_property
    def labels(self) -> list[tuple[str, ...]]:
        """For each group, the labels of its candidates, which may show hidden structure."""
        return self._by_group([label for t in self.problem.tableaux for label in t.candidates])

    @cached_property
    def overt(self) -> list[tuple[str, ...]]:
        """For each group, the overt forms of its candidates."""
        return self._by_group(list(self.table.overt))

    def _by_group(self, names: list[str]) -> list[tuple[str, ...]]:
        return [tuple({names[row]: None for row in rows}) for rows in self.table.group_rows]

    @cached_property
    def mappings(self) -> tuple[IOMapping, ...]:
        """A distinct name for each group."""
        return tuple(
            IOMapping(input, output)
            for number, input in enumerate(self.inputs)
            for output in distinct([tie_name(self.labels[g]) for g in self.groups_of(number)])
        )

    @cached_property
    def first_parse(self) -> list[int]:
        """For each group, the first group of its input that has the same overt forms.

        Groups with the same first parse sound alike, so it stands for them all.
        """
        first: dict[object, int] = {}
        keys = zip(self.input_of, map(frozenset, self.overt), strict=True)
        return [first.setdefault(key, group) for group, key in enumerate(keys)]

    def overt_mapping(self, group: int) -> IOMapping:
        """A group's input and what is heard of its output."""
        forms = self.overt[self.first_parse[group]]
        return IOMapping(self.inputs[self.input_of[group]], tie_name(forms))

    def overt_forms(self, chosen: Iterable[bool]) -> set[tuple[int, str]]:
        """The input numbers and overt forms of the groups for which ``chosen`` is true."""
        groups = compress(zip(self.input_of, self.overt, strict=True), chosen)
        return {(input, form) for input, forms in groups for form in forms}

    def group_named(self, input: int, name: str) -> int:
        """A group with this overt form or label. A full name is preferred to one of a tie."""
        groups = self.groups_of(input)
        found = (
            [g for g in groups if self.mappings[g].output == name]
            or [g for g in groups if tie_name(self.overt[g]) == name]
            or [g for g in groups if name in self.overt[g] + self.labels[g]]
        )
        if len({self.first_parse[group] for group in found}) != 1:
            fault = "several candidates" if found else "no candidate"
            raise InputError(f"{self.inputs[input]!r} has {fault} {name!r}")
        return found[0]

    def winners(self, groups: Iterable[int]) -> dict[str, tuple[str, ...]]:
        """Each input's outputs in the language that has these groups."""
        return dict(zip(self.inputs, map(self.labels.__getitem__, groups), strict=True))

    def as_data(self, groups: Iterable[int]) -> Tableaux:
        """The tableaux and the given rankings, with these groups as the observed winners."""
        wins, data = set(groups), self.problem.tableaux
        marks = [float(group in wins) for group in self.table.group_of.tolist()]
        starts = self.table.starts.tolist()
        tableaux = tuple(
            replace(tableau, frequencies=tuple(marks[start : start + len(tableau.candidates)]))
            for tableau, start in zip(data, starts, strict=False)
        )
        return replace(data, tableaux=tableaux, given=self.given.rows, read=None, base_lengths={})

    def ercs(self, group: int) -> list[ERC]:
        """The ERCs that a ranking must satisfy for this group to win."""
        return group_ercs(self.table, group)

    def search(self, given: ERCSet | None = None) -> "LanguageSearch":
        """A new search for the languages, under the problem's given rankings or these."""
        from otsolve.languages.enumeration import LanguageSearch  # It imports Numba.

        merged = self.table.merged
        return LanguageSearch(merged.ranks, merged.starts, self.given if given is None else given)


def all_winners(problem: Problem) -> Iterator[tuple[tuple[int, ...], ...]]:
    """Yield every language as the winning rows of each tableau, without volumes or bases.

    Yields
    ------
    tuple
        For each tableau, the rows that win: several only if their violations are equal.

    Examples
    --------
    >>> from otsolve import Tableau, Tableaux, languages
    >>> pat = Tableau("pat", ["pat", "pa", "pata"], [[0, 1], [1, 0], [1, 0]])
    >>> sorted(languages.all_winners(Tableaux([pat], ["Faith", "NoCoda"])))
    [((0,),), ((1, 2),)]
    """
    system = TypologyProblem(problem)
    table = system.table
    starts = table.starts[system.input_of].tolist()
    rows = [tuple(r - s for r in rows) for rows, s in zip(table.group_rows, starts, strict=True)]
    for batch in system.search().batches(_BATCH):
        checkpoint()
        for winners in batch.winners.tolist():
            yield tuple([rows[winner] for winner in winners])
