"""Evaluate rankings on all the inputs of a rich base at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.restrictive.strata import stratify
from otsolve.utils.records import Forwarded, Record

Order: TypeAlias = Sequence[int]
"""A total ranking, as column positions from the top."""

FormSet: TypeAlias = NDArray[np.bool_]
"""A set of overt forms, as a Boolean for each form of the candidate table."""


class Outputs(NamedTuple):
    """An input with its output, or its several outputs if they tie."""

    input: str
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Inventory(Record):
    """The overt forms that surface under a ranking."""

    json_fields = "ranking.names strata mu inventory unobserved mappings"

    forms: tuple[str, ...]
    """The surface forms, in the file's order or a system's shortest first. Parses count as one."""
    ranking: Ranking
    """Strata whose refinements all have the same mappings and μ_PT."""
    unobserved: tuple[str, ...]
    """Those of ``forms`` that are the observed winner of no input."""
    mappings: tuple[Outputs, ...]
    """What each unobserved input maps to."""

    inventory = Forwarded[tuple[str, ...]]("forms")
    """The same as ``forms``."""
    strata = Forwarded[tuple[tuple[str, ...], ...]]("ranking.strata")
    """The names in each stratum of the ranking."""
    mu = Forwarded[int]("ranking.mu")
    """μ_PT of the ranking."""


def has_rich_base(problem: Problem) -> bool:
    """Return whether a system added a rich base, or phonotactic data have unobserved inputs."""
    if isinstance(problem.data, Tableaux) and problem.data.base_lengths:
        return True
    return problem.is_phonotactic and not all(tableau.observed for tableau in problem.tableaux)


class RichBase:
    """The tableaux of a problem, less those that it skips for variation.

    A large rich base repeats a few patterns of violations with different forms. So rankings are
    evaluated on ``distinct``, which has one tableau for each pattern, and ``distinct_row`` maps
    each row of ``table`` to its row there.
    """

    def __init__(self, problem: Problem) -> None:
        if problem.variation == "skip" and (skipped := set(problem.varying)):
            kept = (t for position, t in enumerate(problem.tableaux) if position not in skipped)
            problem = replace(problem, data=replace(problem.tableaux, tableaux=tuple(kept)))
        problem.tableaux.require_all_outputs()
        self.tableaux, self.given = problem.tableaux, problem.given
        self.table = table = self.tableaux.table
        self.distinct, self.distinct_row = _distinct_tableaux(table)
        self.unobserved = np.ones(table.input_count, bool)
        """For each input, whether it has no observed winner."""
        winners, attested = [], []
        for each in problem.observations:
            self.unobserved[each.position] = False
            start, marks = table.starts[each.position], each.tableau.violations
            ties = np.flatnonzero((marks == marks[each.winner]).all(axis=1)).tolist()
            winners += [start + row for row in ties]
            attested += [start + row for row in ties if each.tableau.frequencies[row]]
        self.attested = self.forms_of(attested)
        self.required = self.forms_of(winners)
        """The attested forms, and the forms of candidates that tie with them."""

    def copies_of(self, distinct_rows: Indices | list[int]) -> Indices:
        """Return the rows of ``table`` for which these rows of ``distinct`` stand."""
        chosen = np.zeros(len(self.distinct), bool)
        chosen[distinct_rows] = True
        return np.flatnonzero(chosen[self.distinct_row])

    def winners(self, order: Order) -> Indices:
        """Return the rows of ``table`` that win: one for each input, or several that tie."""
        return self.copies_of(self.distinct.optimal(order))

    def forms_of(self, rows: Indices | list[int]) -> FormSet:
        """Return the overt forms of these rows of ``table``."""
        return np.bincount(self.table.form_of[rows], minlength=len(self.table.forms)) > 0

    def spelled(self, forms: FormSet) -> tuple[str, ...]:
        """Return the forms as text: in the order of the file, or a system's shortest first."""
        spelled = list(compress(self.table.forms, forms.tolist()))
        if lengths := self.tableaux.base_lengths:
            spelled.sort(key=lambda form: lengths.get(form, len(form)))
        return tuple(spelled)

    def ercs_to_win(self, distinct_row: int) -> list[ERC]:
        """Return the ERCs under which a row of ``distinct`` wins."""
        table = self.distinct
        marks, rivals = table.violations, table.rows(table.input_of[distinct_row])
        return _simplified(compare(marks[distinct_row], marks[rivals.start : rivals.stop]))

    def language(self, order: Order) -> ERCSet:
        """Return the ERCs of the rankings that pick the same winners as a fitting order."""
        table, winners = self.distinct, self.distinct.optimal(order)
        winner_of = np.empty(table.input_count, np.int64)
        winner_of[table.input_of[winners]] = winners
        ls: dict[int, int] = {}  # ERCs with the same Ws are merged, which leaves far fewer.
        for w, l in compare(table.violations[winner_of[table.input_of]], table.violations):
            ls[w] = ls.get(w, 0) | l
        return self.given + [ERC(w, l) for w, l in ls.items() if l]

    def inventory(self, order: Order) -> Inventory:
        """Return an order's inventory, with strata that give its language and no greater μ_PT."""
        table, winners = self.table, self.winners(order)
        forms = self.forms_of(winners)
        outputs = [table.overt[row] for row in winners.tolist()]
        spans = pairwise(winners.searchsorted(table.starts).tolist())
        unobserved = compress(zip(self.tableaux, spans, strict=True), self.unobserved.tolist())
        return Inventory(
            self.spelled(forms),
            stratify(self.language(order), order),
            self.spelled(forms & ~self.attested),
            tuple(Outputs(t.input, tuple(dict.fromkeys(outputs[a:b]))) for t, (a, b) in unobserved),
        )


def _distinct_tableaux(table: CandidateTable) -> tuple[CandidateTable, Indices]:
    """Merge the tableaux that are equal once the marks common to all candidates are cancelled.

    Returns the smaller table, and for each row of ``table`` its row there.

    >>> table = CandidateTable.stack([[[0, 1], [1, 0]], [[2, 1], [3, 0]], [[5, 5]]], 2)
    >>> distinct, distinct_row = _distinct_tableaux(table)
    >>> distinct.violations.tolist(), distinct_row.tolist()
    ([[0, 1], [1, 0], [0, 0]], [0, 1, 0, 1, 2])
    """
    marks = table.violations
    if marks.dtype.kind == "f" or marks.min(initial=0) < 0:
        marks = table.ranks
    marks = marks.astype(np.min_scalar_type(marks.max(initial=0)))
    marks -= np.minimum.reduceat(marks, table.starts[:-1])[table.input_of]
    seen: dict[tuple[int, bytes], int] = {}
    spans = pairwise(table.starts.tolist())
    # For each row, how many rows earlier the first copy of its tableau stands.
    back = [a - seen.setdefault((b - a, marks[a:b].tobytes()), a) for a, b in spans]
    offsets = np.array(back, np.int64)[table.input_of]
    kept = np.flatnonzero(offsets == 0)
    starts = kept.searchsorted([*seen.values(), len(table)])
    return CandidateTable(marks[kept], starts), kept.searchsorted(np.arange(len(table)) - offsets)


def _simplified(comparisons: Iterable[tuple[int, int]]) -> list[ERC]:
    """Return the ERCs, dropping an L wherever another ERC has that L and a subset of the Ws.

    >>> ercs = map(ERC.parse, ["WWLL", "WeLe", "WWLe"])
    >>> [erc.text(4) for erc in _simplified((erc.w, erc.l) for erc in ercs)]
    ['WeLe', 'WWeL']
    """
    kept: list[ERC] = []
    for w, l in sorted(comparisons, key=lambda pair: pair[0].bit_count()):
        not_w = ~w
        for other in kept:
            if not other.w & not_w and not (l := l & ~other.l):
                break
        if l:
            kept.append(ERC(w, l))
    return kept
