"""What a ranking makes of every input at once: its winners, its inventory, its strata."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import from_matrix
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import bare_form
from otsolve.restrictive.strata import stratify

Order = Sequence[int]
"""A total ranking, as column positions from the top."""


@dataclass(frozen=True)
class Inventory:
    """The surface forms of a ranking. All its refinements have the same mappings and μ_PT."""

    forms: tuple[str, ...]
    ranking: Ranking
    unobserved: tuple[str, ...]
    """Those of ``forms`` that are the observed winner of no input."""
    mappings: tuple[tuple[str, tuple[str, ...]], ...]
    """Each unobserved input with its output, or its several outputs if they tie."""


def is_faithful(input: str, candidate: str) -> bool:
    """Whether the two are one form, slashes and brackets aside.

    >>> is_faithful("/ta/", "[ta]")
    True
    """
    return bare_form(input) == bare_form(candidate)


def has_rich_base(problem: Problem) -> bool:
    """Whether every observed winner equals its input, and some inputs are unobserved."""
    return problem.is_phonotactic and not all(tableau.observed for tableau in problem.tableaux)


class RichBase:
    """All the tableaux as one table. A *row* is one candidate of one input.

    Inputs that were skipped for variation are left out.
    """

    def __init__(self, problem: Problem) -> None:
        winners = {each.position: each.winner for each in problem.observations}
        kept = [
            (t, winners.get(i))
            for i, t in enumerate(problem.tableaux)
            if i in winners or not t.observed
        ]
        self.given = problem.given
        self.constraints = problem.constraints
        self.inputs = [tableau.input for tableau, _ in kept]
        self.forms = [form for tableau, _ in kept for form in tableau.candidates]
        self.rows: list[range] = []
        """The rows of each input."""
        self.observed: dict[int, list[int]] = {}
        """For each observed input, its winner and the candidates that tie with it."""
        self.attested: set[str] = set()
        for number, (tableau, winner) in enumerate(kept):
            start = self.rows[-1].stop if self.rows else 0
            self.rows.append(range(start, start + len(tableau.candidates)))
            if winner is not None:
                ties = (tableau.violations == tableau.violations[winner]).all(axis=1).nonzero()[0]
                self.observed[number] = (start + ties).tolist()
                self.attested.update(tableau.candidates[i] for i in tableau.observed if i in ties)
        self.unobserved = [i for i in range(len(kept)) if i not in self.observed]
        self.input_of = np.repeat(np.arange(len(kept)), [len(rows) for rows in self.rows])
        nothing = np.zeros((0, len(self.constraints)), np.int64)
        self.violations = np.concatenate([nothing, *(tableau.violations for tableau, _ in kept)])

    def winners(self, order: Order) -> list[int]:
        """The rows that win: one for each input, or several with equal violations."""
        rows, inputs = np.arange(len(self.forms)), np.arange(len(self.inputs))
        for constraint in order:
            if len(rows) == len(inputs):
                break
            marks, owners = self.violations[rows, constraint], self.input_of[rows]
            rows = rows[marks == np.minimum.reduceat(marks, owners.searchsorted(inputs))[owners]]
        return rows.tolist()

    def forms_of(self, rows: Iterable[int]) -> set[str]:
        return {self.forms[row] for row in rows}

    def forms_under(self, order: Order) -> set[str]:
        return self.forms_of(self.winners(order))

    def in_file_order(self, forms: Collection[str]) -> tuple[str, ...]:
        return tuple(form for form in dict.fromkeys(self.forms) if form in forms)

    def requirements(self, row: int) -> list[ERC]:
        """What a row needs in order to win."""
        rivals = self.rows[self.input_of[row]]
        return _strongest(_ercs(self.violations[row], self.violations[rivals.start : rivals.stop]))

    def language(self, order: Order) -> ERCSet:
        """What a ranking must satisfy to pick the same winners as a fitting order."""
        winner_of = np.empty(len(self.inputs), np.int64)
        winners = self.winners(order)
        winner_of[self.input_of[winners]] = winners
        return self.given + _ercs(self.violations[winner_of[self.input_of]], self.violations)

    def inventory(self, order: Order) -> Inventory:
        """The language of an order, under strata that keep it and have no greater μ_PT."""
        winners = self.winners(order)
        outputs = [list(rows) for _, rows in groupby(winners, self.input_of.__getitem__)]
        forms = self.in_file_order(self.forms_of(winners))
        return Inventory(
            forms,
            stratify(self.language(order), order),
            tuple(form for form in forms if form not in self.attested),
            tuple(
                (self.inputs[i], tuple(dict.fromkeys(self.forms[row] for row in outputs[i])))
                for i in self.unobserved
            ),
        )


def _ercs(winners: NDArray[np.generic], losers: NDArray[np.generic]) -> Iterator[ERC]:
    """The distinct comparisons that have an L."""
    ws, ls = from_matrix(np.greater(losers, winners)), from_matrix(np.less(losers, winners))
    return (ERC(w, l) for w, l in dict.fromkeys(zip(ws, ls, strict=True)) if l)


def _strongest(ercs: Iterable[ERC]) -> list[ERC]:
    """The rows without each L that a row with only some of their Ws has too.

    >>> [erc.text(4) for erc in _strongest(map(ERC.parse, ["WWLL", "WeLe", "WWLe"]))]
    ['WeLe', 'WWeL']
    """
    kept: list[ERC] = []
    for erc in sorted(ercs, key=lambda erc: erc.w.bit_count()):
        l, beyond = erc.l, ~erc.w
        for other in kept:
            if not other.w & beyond and not (l := l & ~other.l):
                break
        if l:
            kept.append(ERC(erc.w, l))
    return kept
