"""The most informative and the skeletal basis, in polynomial time.

Fusional Reduction (Brasoveanu and Prince 2011) fuses ever smaller residues of the rows, in a
recursion that can take exponential time. But the residue that gives a basis row is just the
rows left live when the Ws of some one row of the data are withheld, so a closure per row finds
them all. The fusion of such a residue is a row of the most informative basis if one of its Ls
is marked only in rows that have all its Ws. Those Ls are the roots of critical circuits (Korte,
Lovász and Schrader 1991), and make the row of the skeletal basis.
"""

from collections.abc import Iterator
from typing import NamedTuple

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.formats.loading import Source
from otsolve.logic.closure import all_rows
from otsolve.logic.entailment import ercs_of, weakness
from otsolve.logic.withholding import columns_of, unplaced, withhold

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
    """The fusions of the basis, each before those that its Ls head."""
    if len(ercs) > _BATCH:
        # A closure takes time for every row, so reduce the strongest first and add the rest.
        rest = sorted(ercs.informative(), key=weakness)
        ercs = ercs.with_rows([])
        while len(rest) > (batch := max(_BATCH, 2 * len(ercs))):
            ercs = ercs.with_rows([ERC(w, l) for w, _, l in _fusions(ercs + rest[:batch])])
            del rest[:batch]
        ercs += rest
    return sorted(_fusions(ercs), key=lambda row: (-row.l.bit_count(), row.w))


def _fusions(ercs: ERCSet) -> Iterator[_Fusion]:
    columns, everywhere = columns_of(ercs), all_rows(ercs)
    if unplaced(columns, 0, everywhere):
        raise InputError("no ranking satisfies these ERCs, so they have no basis")
    seen = set()
    for count, withheld in enumerate({row.w for row in ercs.rows if row.l}):
        if count % 64 == 63:
            checkpoint("Reducing the ERCs to a basis")
        waiting, live = withhold(columns, withheld, everywhere)
        if live in seen:
            continue
        seen.add(live)
        w = l = skeletal_l = lacking_a_w = 0
        for constraint, losing, unsatisfied in waiting:
            if losing & live:
                l |= constraint
            else:
                w |= constraint
                lacking_a_w |= unsatisfied
        lacking_a_w &= live
        for constraint, losing, _ in waiting:
            if constraint & l and not losing & lacking_a_w:
                skeletal_l |= constraint
        if skeletal_l:
            yield _Fusion(w, l, skeletal_l)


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
