"""The most informative and the skeletal basis of an ERC set, and the rows that support them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from otsolve.core.bits import from_words, members, to_words
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import all_rows, is_consistent
from otsolve.formats.loading import Source
from otsolve.logic.entailment import ercs_of, weakness
from otsolve.logic.rcd import columns_of, unplaced, withhold

_BATCH = 2048


class _Fusion(NamedTuple):
    w: int
    l: int
    skeletal_l: int


def most_informative_basis(source: Source) -> ERCSet:
    """The fewest rows that say what the source says, each with the fewest Ws and the most Ls.

    Equivalent sets have the same basis, in the same order. Raises ``InputError`` if no ranking
    fits; :func:`otsolve.basis` answers with the conflict.

    >>> most_informative_basis(["WLe", "eWL", "WWL"]).texts
    ('WLL', 'eWL')
    """
    ercs = ercs_of(source)
    return ercs.with_rows([ERC(w, l) for w, l, _ in _reduce(ercs)])


def skeletal_basis(source: Source) -> ERCSet:
    """The most informative basis without the Ls that follow from its other rows.

    >>> skeletal_basis(["WLL", "eWL", "WWL"]).texts
    ('WLe', 'eWL')
    """
    ercs = ercs_of(source)
    return ercs.with_rows([ERC(w, l) for w, _, l in _reduce(ercs)])


def _reduce(ercs: ERCSet) -> list[_Fusion]:
    ercs = ercs.informative()
    if not is_consistent(ercs):
        raise InputError("no ranking satisfies these ERCs, so they have no basis")
    # A closure takes time for every row, so reduce the strongest first and add the rest.
    rest = sorted(ercs, key=weakness) if len(ercs) > _BATCH else list(ercs)
    basis: list[_Fusion] = []
    while rest:
        batch = max(_BATCH, 2 * len(basis))
        basis = _fused(ercs.size, [*basis, *rest[:batch]])
        del rest[:batch]
    return basis


def _fused(size: int, rows: list[ERC | _Fusion]) -> list[_Fusion]:
    from otsolve.logic.fusions import fusions_of  # Numba is imported only if there are rows.

    ws, ls = to_words([row.w for row in rows], size), to_words([row.l for row in rows], size)
    found = fusions_of(size, ws, ls, np.array([0, len(rows)], np.int64))
    return list(map(_Fusion, *map(from_words, (found.ws, found.ls, found.skeletal_ls))))


def supports(ercs: ERCSet, entailed: ERCSet) -> Iterator[ERCSet]:
    """For each entailed row, rows of ``ercs`` that entail it and of which none can be spared.

    >>> [rows.texts for rows in supports(ERCSet(["WLW", "WeL", "WWL"]), ERCSet(["WLL"]))]
    [('WLW', 'WeL')]
    """
    data = ercs.with_rows(sorted(ercs.informative(), key=weakness))
    columns = columns_of(data)
    for target in entailed:
        checkpoint("Finding the pairs that support each row")
        waiting, live = withhold(columns, target.w, all_rows(data))
        # Take the strongest live row that holds down each L, and so on for that row's other Ws.
        chosen: list[int] = []
        held, needed = target.w, target.l
        while needed & ~held:
            for constraint, losing, _ in waiting:
                if constraint & needed & ~held:
                    chosen.append(next(members(losing & live)))
                    row = data.rows[chosen[-1]]
                    held, needed = held | row.l, needed | row.w
        yield _pruned(data.with_rows([data.rows[index] for index in chosen]), target)


def _pruned(rows: ERCSet, target: ERC) -> ERCSet:
    once = twice = 0
    for row in rows:
        once, twice = once | row.l, twice | once & row.l
    doubtful = [index for index, row in enumerate(rows) if not row.l & target.l & ~twice]
    if not doubtful:
        return rows
    columns = [column for column in columns_of(rows) if column[0] & once]
    kept = all_rows(rows)
    for index in reversed(doubtful):
        if not target.l & ~unplaced(columns, target.w, kept ^ 1 << index):
            kept ^= 1 << index
    return rows.with_rows([rows.rows[index] for index in members(kept)])
