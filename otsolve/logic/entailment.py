"""Decide what follows from an ERC set (Prince 2002, "Entailed ranking arguments").

To test an ERC, run RCD on the premises without placing the ERC's Ws. The ERC is entailed exactly
if none of its Ls gets placed.
"""

from collections.abc import Iterable

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.logic.analyses import analyses_of
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members, union


def fitting_ranking(data: Problem | ERCSet) -> Ranking | None:
    """Return the strata that Recursive Constraint Demotion finds, or None if no ranking fits.

    Every refinement of the strata fits the data.

    >>> print(fitting_ranking(ERCSet(["WeL", "eWL"])))
    {C1, C2} >> C3
    """
    for ercs in _erc_sets(data):
        rounds, placed, _ = run_rcd(ercs)
        if placed == ercs.constraints.everything:
            return Ranking(rounds, ercs.constraints)
    return None


def counterexample(premises: Problem | ERCSet, conclusion: ERC | Iterable[ERC]) -> Ranking | None:
    """Return strata whose refinements all fit the premises and not the conclusion, or None."""
    rows = [conclusion] if isinstance(conclusion, ERC) else list(conclusion)
    for ercs in _erc_sets(premises):
        columns, everything = columns_of(ercs), ercs.constraints.everything
        for row in rows:
            checkpoint()
            if row.l & ~dominated_by(columns, row.w, all_rows(ercs)):
                above = run_rcd(ercs, everything ^ row.w)
                below = run_rcd(ercs, everything ^ above.placed, above.live)
                if above.placed | below.placed != everything:
                    return None  # No ranking satisfies the premises.
                return Ranking(above.rounds + below.rounds, ercs.constraints)
    return None


def entails(premises: Problem | ERCSet, conclusion: ERC | Iterable[ERC]) -> bool:
    """Return whether every ranking that fits the premises satisfies the conclusion."""
    return counterexample(premises, conclusion) is None


def _erc_sets(data: Problem | ERCSet) -> Iterable[ERCSet]:
    """Return ERC sets such that a ranking fits the data exactly if it satisfies one of them."""
    return [data] if isinstance(data, ERCSet) else (each.ercs for each in analyses_of(data))


def irredundant(ercs: ERCSet) -> ERCSet:
    """Return an equivalent subset of the ERCs, in which none follows from the others.

    This is one choice of Magri's min(A). It favours ERCs with few Ws and many Ls. The ERCs keep
    their order and labels. For inconsistent data they are a minimal conflict.

    >>> irredundant(ERCSet(["WeL", "WLe", "eWL"])).origins
    ('row 2', 'row 3')
    """
    ercs = ercs.informative()
    if conflict := minimal_conflict(ercs):
        return conflict
    columns, kept = columns_of(ercs), all_rows(ercs)
    order = sorted(range(len(ercs)), key=lambda index: strongest_first(ercs.rows[index]))
    for index in reversed(order):
        checkpoint()
        row, others = ercs.rows[index], kept ^ 1 << index
        if not row.l & ~dominated_by(columns, row.w, others):
            kept = others
    return ercs.with_rows(ercs.rows[index] for index in members(kept))


def strongest_first(row: ERC) -> tuple[int, int]:
    """Return a key that sorts an ERC before any other that it entails."""
    return row.w.bit_count(), -row.l.bit_count()


def fuse(ercs: ERCSet) -> ERC:
    """Return the fusion of the ERCs, which they entail.

    It has L where any ERC has L, and otherwise W where any has W.

    >>> fuse(ERCSet(["WLe", "eWL"])).text(3)
    'WLL'
    """
    w, l = union(row.w for row in ercs), union(row.l for row in ercs)
    return ERC(w & ~l, l)


def negate(erc: ERC | str) -> ERC:
    """Return the ERC with W and L exchanged, as when winner and loser change places.

    A ranking satisfies exactly one of the two, unless they are all e.

    >>> negate("WeL").text(3)
    'LeW'
    """
    row = ERC.parse(erc) if isinstance(erc, str) else erc
    return ERC(row.l, row.w)
