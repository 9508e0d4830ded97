"""The languages of Harmonic Grammar, by depth-first search over the inputs.

Each step picks a winner for one input and imposes its requirements on the least weights so far.
Weights that give some winners can always be nudged to decide the other inputs, so no branch that
is still feasible ends without a language.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.rcd import is_consistent
from otsolve.encoding.integers import Exact
from otsolve.encoding.simplex import requirements_of
from otsolve.encoding.simplex_kernel import unweighted, winnable, working_integers
from otsolve.runtime.limits import checkpoint
from otsolve.weights.least_weights import binding, given_differences

_CONTENDERS_WORTH_SIFTING = 8


class HarmonicWinners(NamedTuple):
    """A language of Harmonic Grammar."""

    groups: tuple[int, ...]
    """Each input's winner, as the number of its group in the candidate table."""
    least: tuple[int, ...]
    """The numerators of the least weights that give these winners, and then their denominator."""
    in_ot: bool
    """Whether some ranking gives them too."""


@dataclass(eq=False)
class _PossibleWinner:
    group: int
    requirements: Exact
    ercs: int
    """Its ERCs, as a set of rows of the search's one ERC set."""


class _Input(NamedTuple):
    marks: Exact
    """The violations of the groups that matter as rivals."""
    margin: int
    contenders: dict[int, _PossibleWinner]
    """The rows of ``marks`` that some weights let win."""


def harmonic_languages(table: CandidateTable, given: ERCSet) -> Iterator[HarmonicWinners]:
    """Yield each choice of winners that some weights give, with the least such weights.

    Examples
    --------
    Only weights can tolerate one violation of B, but not two.

    >>> table = CandidateTable.stack([[[1, 0], [0, 1]], [[1, 0], [0, 2]]], 2)
    >>> [(found.groups, found.in_ot) for found in harmonic_languages(table, ERCSet([], "AB"))]
    [((1, 3), True), ((1, 2), False), ((0, 2), True)]
    """
    fixed = requirements_of(given_differences(given)[0], 1)
    no_rivals = np.zeros((1, given.size), np.int64)
    if (root := dict(winnable(no_rivals, 1, unweighted(given.size), fixed)).get(0)) is None:
        return
    numbers = {erc: number for number, erc in enumerate(given.informative())}
    given_rows, groups = (1 << len(numbers)) - 1, table.merged
    spans = map(range, groups.starts[:-1], groups.starts[1:])
    inputs = [_input(groups, span, root, fixed, numbers) for span in spans]
    ercs = given.with_rows(numbers)

    @cache
    def compatible(input: int, before: _PossibleWinner | None) -> Exact:
        """The contenders that can win beside one of the input before. They are often few."""
        marks, margin, contenders = inputs[input]
        rows = np.array(list(contenders))
        if before is None or len(rows) < _CONTENDERS_WORTH_SIFTING:
            return rows
        required = np.concatenate([fixed, before.requirements])
        return np.array([row for row, _ in winnable(marks, margin, root, required, rows)])

    stack: list[Any] = [((), root, True, fixed, given_rows, None)]
    while stack:
        chosen, vertex, in_ot, required, live, last = stack.pop()
        if len(chosen) == len(inputs):
            yield HarmonicWinners(chosen, tuple(vertex[-1].tolist()), in_ot)
            continue
        if last:
            required = np.concatenate([required, last.requirements])
        marks, margin, contenders = inputs[len(chosen)]
        for row, least in winnable(marks, margin, vertex, required, compatible(len(chosen), last)):
            own = contenders[row]
            both = live | own.ercs
            still_in_ot = in_ot and (both == live or is_consistent(ercs, both))
            stack.append(((*chosen, own.group), least, still_in_ot, required, both, own))


def _input(
    groups: CandidateTable, span: range, root: Exact, fixed: Exact, numbers: dict[ERC, int]
) -> _Input:
    """Find the contenders among an input's groups. New ERCs are added to ``numbers``."""
    checkpoint("Finding the candidates that can win")
    marks, margin = working_integers(groups.violations[span])
    winners = [row for row, _ in winnable(marks, margin, root, fixed)]
    # A group that trails some contender by the margin under any weights asks nothing more.
    matters = np.ones(len(marks), bool)
    for row in winners:
        excess = marks - marks[row]
        matters &= (excess < 0).any(axis=1) | (excess.sum(axis=1) < margin)
    rivals, contenders = marks[matters], {}
    for row in winners:
        checkpoint()
        rows = requirements_of(rivals - marks[row], margin)
        rows = rows[binding(rows)]
        ercs = {ERC(w, l) for w, l in compare(0, rows[:, :-1]) if l}
        mask = sum(1 << numbers.setdefault(erc, len(numbers)) for erc in ercs)
        contenders[int(matters[:row].sum())] = _PossibleWinner(span[row], rows, mask)
    return _Input(rivals, margin, contenders)
