"""Compute the bases of an ERC set, and the ERCs of the data that support each basis row."""

from collections.abc import Iterator

import numpy as np

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import all_rows, is_consistent
from otsolve.core.rcd_columns import columns_of, dominated_by, rcd_without
from otsolve.logic.entailment import strongest_first
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_words, members
from otsolve.utils.errors import InputError

_BATCH = 2048


def most_informative_basis(ercs: ERCSet) -> ERCSet:
    """Return the Most Informative Basis (Brasoveanu and Prince 2011) of the data.

    It is the smallest equivalent ERC set, with the fewest Ws and the most Ls in each ERC.

    Returns
    -------
    ERCSet
        Equivalent data give the same ERCs in the same order.

    Raises
    ------
    InputError
        If no ranking fits. :func:`otsolve.basis` returns the conflict instead.

    Examples
    --------
    >>> most_informative_basis(ERCSet(["WLe", "eWL", "WWL"])).texts
    ('WLL', 'eWL')
    """
    return _basis(ercs, skeletal=False)


def skeletal_basis(ercs: ERCSet) -> ERCSet:
    """Return the Skeletal Basis: the Most Informative Basis without its redundant Ls.

    Its order and its errors are as for :func:`most_informative_basis`.

    >>> skeletal_basis(ERCSet(["WLL", "eWL", "WWL"])).texts
    ('WLe', 'eWL')
    """
    return _basis(ercs, skeletal=True)


def _basis(ercs: ERCSet, skeletal: bool) -> ERCSet:
    ercs = ercs.informative()
    if not is_consistent(ercs):
        raise InputError("no ranking satisfies these ERCs, so they have no basis")
    # The kernel runs RCD over all rows once for each row, so feed it batches, strongest first.
    rest = sorted(ercs, key=strongest_first) if len(ercs) > _BATCH else list(ercs)
    basis: list[ERC] = []
    while rest:
        from otsolve.logic.basis_kernel import compute_bases  # Without rows, Numba is not needed.

        batch = max(_BATCH, 2 * len(basis))
        rows, rest = ercs.with_rows(basis + rest[:batch]), rest[batch:]
        found = compute_bases(ercs.size, *rows.words, np.array([0, len(rows)], np.int64))
        ls = found.skeletal_ls if skeletal else found.ls
        basis = list(map(ERC, from_words(found.ws), from_words(ls)))
    return ercs.with_rows(basis)


def supports(ercs: ERCSet, entailed: ERCSet) -> Iterator[ERCSet]:
    """For each entailed ERC, yield a minimal subset of ``ercs`` that entails it.

    >>> [rows.texts for rows in supports(ERCSet(["WLW", "WeL", "WWL"]), ERCSet(["WLL"]))]
    [('WLW', 'WeL')]
    """
    data = ercs.with_rows(sorted(ercs.informative(), key=strongest_first))
    columns = columns_of(data)
    for target in entailed:
        checkpoint("Finding the pairs that support each row")
        blocked, live = rcd_without(columns, target.w, all_rows(data))
        # For each L, take the strongest live row with that L; then do the same for that row's Ws.
        chosen: list[int] = []
        dominated, needed = target.w, target.l
        while needed & ~dominated:
            for constraint, l_rows, _ in blocked:
                if constraint & needed & ~dominated:
                    chosen.append(next(members(l_rows & live)))
                    row = data.rows[chosen[-1]]
                    dominated, needed = dominated | row.l, needed | row.w
        yield _without_redundant(data.with_rows([data.rows[index] for index in chosen]), target)


def _without_redundant(rows: ERCSet, target: ERC) -> ERCSet:
    """Drop the rows that ``target`` does not need. The only row with one of its Ls must stay."""
    once = twice = 0
    for row in rows:
        once, twice = once | row.l, twice | once & row.l
    removable = [index for index, row in enumerate(rows) if not row.l & target.l & ~twice]
    if not removable:
        return rows
    columns = [column for column in columns_of(rows) if column[0] & once]
    kept = all_rows(rows)
    for index in reversed(removable):
        if not target.l & ~dominated_by(columns, target.w, kept ^ 1 << index):
            kept ^= 1 << index
    return rows.with_rows([rows.rows[index] for index in members(kept)])
