"""What follows from an ERC set (Prince 2002, "Entailed ranking arguments").

These functions take an ERC set, a list of rows such as ``["WLe", "eWL"]``, tableaux or a path.
"""

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, closure
from otsolve.formats.loading import Given, Source, load
from otsolve.logic.conflicts import minimal_conflict
from otsolve.logic.rcd import columns_of, unplaced


def ercs_of(source: Source, *, given: Given = None, variation: Variation = "refuse") -> ERCSet:
    """A row for each winner–loser pair of the data, followed by the given rows.

    >>> ercs_of(["WeL"], given="C1 >> C2").texts
    ('WeL', 'WLe')
    """
    if isinstance(source, ERCSet) and given is None:
        return source
    return load(source, given=given, variation=variation).ercs


def fitting_ranking(source: Source) -> Ranking | None:
    """Strata whose every refinement satisfies all the rows, or None if no ranking does.

    >>> print(fitting_ranking(["WeL", "eWL"]))
    {C1, C2} >> C3
    """
    ercs = ercs_of(source)
    rounds, placed, _ = closure(ercs)
    return Ranking(rounds, ercs.constraints) if placed == ercs.constraints.everything else None


def is_consistent(source: Source) -> bool:
    """Whether some ranking satisfies all the rows.

    The evidence comes from :func:`fitting_ranking` for yes and :func:`diagnose` for no.

    >>> is_consistent(["WLe", "eWL"]), is_consistent(["WLe", "eWL", "LeW"])
    (True, False)
    """
    return fitting_ranking(source) is not None


def counterexample(premises: Source, conclusion: Given) -> Ranking | None:
    """A ranking that satisfies the premises and breaks the conclusion, or None if it follows.

    Parameters
    ----------
    premises : ERC set, list of rows, tableaux or path
    conclusion : ERC, row of letters, ranking text such as ``"A >> B"``, or several

    Returns
    -------
    Ranking or None
        Strata, every refinement of which is a counterexample.

    Examples
    --------
    >>> print(counterexample(["WWL"], "C1 >> C3"))
    C2 >> C3 >> C1
    """
    ercs = ercs_of(premises)
    columns, everything = columns_of(ercs), ercs.constraints.everything
    for row in _rows_over(ercs, conclusion):
        checkpoint()
        if row.l & ~unplaced(columns, row.w, all_rows(ercs)):
            above = closure(ercs, everything ^ row.w)
            below = closure(ercs, everything ^ above.placed, above.live)
            if above.placed | below.placed != everything:
                return None  # No ranking satisfies the premises.
            return Ranking(above.rounds + below.rounds, ercs.constraints)
    return None


def entails(premises: Source, conclusion: Given) -> bool:
    """Whether every ranking that satisfies the premises satisfies the conclusion.

    Inconsistent premises entail everything. :func:`counterexample` gives the evidence for no.

    >>> entails(["WLe", "eWL"], "WeL"), entails(["WWL"], "C1 >> C3")
    (True, False)
    """
    return counterexample(premises, conclusion) is None


def equivalent(first: Source, second: Given) -> bool:
    """Whether the same rankings satisfy both. The second is read over the first's constraints.

    >>> equivalent(["WLW", "LWW"], ["LLW"])
    True
    """
    one = ercs_of(first)
    other = _rows_over(one, second)
    return entails(one, other) and entails(other, one)


def irredundant(source: Source) -> ERCSet:
    """Rows of the source that say all it says, and of which none follows from the others.

    This is one choice of Magri's min(A). It favours rows with few Ws and many Ls, and keeps
    their order and labels. For inconsistent rows it is a minimal conflict.

    >>> irredundant(["WeL", "WLe", "eWL"]).origins
    ('row 2', 'row 3')
    """
    ercs = ercs_of(source).informative()
    if conflict := minimal_conflict(ercs):
        return conflict
    columns, kept = columns_of(ercs), all_rows(ercs)
    for index in sorted(range(len(ercs)), key=lambda i: (weakness(ercs.rows[i]), i), reverse=True):
        checkpoint()
        row, others = ercs.rows[index], kept ^ 1 << index
        if not row.l & ~unplaced(columns, row.w, others):
            kept = others
    return ercs.with_rows(ercs.rows[index] for index in members(kept))


def weakness(row: ERC) -> tuple[int, int]:
    """A key that sorts a row before any other that it entails."""
    return row.w.bit_count(), -row.l.bit_count()


def fuse(source: Source) -> ERC:
    """The fusion of the rows, which they entail: L where any has L, else W where any has W.

    >>> fuse(["WLe", "eWL"]).text(3)
    'WLL'
    """
    w = l = 0
    for row in ercs_of(source):
        w, l = w | row.w, l | row.l
    return ERC(w & ~l, l)


def negate(erc: ERC | str) -> ERC:
    """The row with W and L exchanged, as when winner and loser change places.

    A ranking satisfies exactly one of the two, unless the row is all e.

    >>> negate("WeL").text(3)
    'LeW'
    """
    row = ERC.parse(erc) if isinstance(erc, str) else erc
    return ERC(row.l, row.w)


def _rows_over(ercs: ERCSet, rows: Given) -> ERCSet:
    return load(ercs.with_rows([]), given=rows).given
