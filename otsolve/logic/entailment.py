"""Decide what follows from an ERC set (Prince 2002, "Entailed ranking arguments").

To test an ERC, run RCD on the premises without placing the ERC's Ws. The ERC is entailed exactly
if none of its Ls gets placed.
"""

from collections.abc import Iterable

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.formats.loading import Given, Source, load
from otsolve.logic.analyses import analyses_of
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members, union


def ercs_of(source: Source, *, given: Given = None, variation: Variation = "refuse") -> ERCSet:
    """Return an ERC for each winner–loser pair of the data, followed by the given ERCs.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    given : ranking text, path or ERCs, optional
        Rankings to assume beside the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners.

    Returns
    -------
    ERCSet

    Examples
    --------
    >>> ercs_of(["WeL"], given="C1 >> C2").texts
    ('WeL', 'WLe')
    """
    if isinstance(source, ERCSet) and given is None:
        return source
    return load(source, given=given, variation=variation).ercs


def _alternatives(source: Source) -> Iterable[ERCSet]:
    """Return the ERC set of the data or, for hidden structure, that of each analysis."""
    if isinstance(source, ERCSet):
        return [source]
    problem = load(source)
    if problem.has_hidden_structure:
        return (analysis.ercs for analysis in analyses_of(problem))
    return [problem.ercs]


def fitting_ranking(source: Source) -> Ranking | None:
    """Return the ranking that Recursive Constraint Demotion finds.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings

    Returns
    -------
    Ranking or None
        Strata whose every refinement fits the data, or None if no ranking does.

    Examples
    --------
    >>> print(fitting_ranking(["WeL", "eWL"]))
    {C1, C2} >> C3
    """
    for ercs in _alternatives(source):
        rounds, placed, _ = run_rcd(ercs)
        if placed == ercs.constraints.everything:
            return Ranking(rounds, ercs.constraints)
    return None


def is_consistent(source: Source) -> bool:
    """Return whether some ranking fits the data.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings

    Returns
    -------
    bool
        The evidence comes from :func:`fitting_ranking` for yes and :func:`diagnose` for no.

    Examples
    --------
    >>> is_consistent(["WLe", "eWL"]), is_consistent(["WLe", "eWL", "LeW"])
    (True, False)
    """
    return fitting_ranking(source) is not None


def counterexample(premises: Source, conclusion: Given) -> Ranking | None:
    """Return a ranking that satisfies the premises and not the conclusion.

    Parameters
    ----------
    premises : path, Tableaux, ERCSet or list of ERC strings
    conclusion : ERC, ERC string, ranking text such as ``"A >> B"``, path, or a list of these

    Returns
    -------
    Ranking or None
        Strata whose every refinement is a counterexample, or None if the conclusion follows.

    Examples
    --------
    >>> print(counterexample(["WWL"], "C1 >> C3"))
    C2 >> C3 >> C1
    """
    found = (_counterexample(ercs, conclusion) for ercs in _alternatives(premises))
    return next(filter(None, found), None)


def _counterexample(ercs: ERCSet, conclusion: Given) -> Ranking | None:
    columns, everything = columns_of(ercs), ercs.constraints.everything
    for row in _rows_over(ercs, conclusion):
        checkpoint()
        if row.l & ~dominated_by(columns, row.w, all_rows(ercs)):
            above = run_rcd(ercs, everything ^ row.w)
            below = run_rcd(ercs, everything ^ above.placed, above.live)
            if above.placed | below.placed != everything:
                return None  # No ranking satisfies the premises.
            return Ranking(above.rounds + below.rounds, ercs.constraints)
    return None


def entails(premises: Source, conclusion: Given) -> bool:
    """Return whether every ranking that satisfies the premises satisfies the conclusion.

    Inconsistent premises entail everything.

    Parameters
    ----------
    premises : path, Tableaux, ERCSet or list of ERC strings
    conclusion : ERC, ERC string, ranking text such as ``"A >> B"``, path, or a list of these

    Returns
    -------
    bool
        :func:`counterexample` gives the evidence for no.

    Examples
    --------
    >>> entails(["WLe", "eWL"], "WeL"), entails(["WWL"], "C1 >> C3")
    (True, False)
    """
    return counterexample(premises, conclusion) is None


def equivalent(first: Source, second: Given) -> bool:
    """Return whether the same rankings satisfy two sets of ERCs.

    Parameters
    ----------
    first : path, Tableaux, ERCSet or list of ERC strings
    second : ERC, ERC string, ranking text such as ``"A >> B"``, path, or a list of these
        It is read over the constraints of ``first``.

    Returns
    -------
    bool

    Examples
    --------
    >>> equivalent(["WLW", "LWW"], ["LLW"])
    True
    """
    one = ercs_of(first)
    other = _rows_over(one, second)
    return entails(one, other) and entails(other, one)


def irredundant(source: Source) -> ERCSet:
    """Return an equivalent subset of the ERCs, in which none follows from the others.

    This is one choice of Magri's min(A). It favours ERCs with few Ws and many Ls.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings

    Returns
    -------
    ERCSet
        The ERCs keep their order and labels. For inconsistent data they are a minimal conflict.

    Examples
    --------
    >>> irredundant(["WeL", "WLe", "eWL"]).origins
    ('row 2', 'row 3')
    """
    ercs = ercs_of(source).informative()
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


def fuse(source: Source) -> ERC:
    """Return the fusion of the ERCs, which they entail.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings

    Returns
    -------
    ERC
        It has L where any ERC has L, and otherwise W where any has W.

    Examples
    --------
    >>> fuse(["WLe", "eWL"]).text(3)
    'WLL'
    """
    ercs = ercs_of(source)
    w, l = union(row.w for row in ercs), union(row.l for row in ercs)
    return ERC(w & ~l, l)


def negate(erc: ERC | str) -> ERC:
    """Return the ERC with W and L exchanged, as when winner and loser change places.

    Parameters
    ----------
    erc : ERC or str

    Returns
    -------
    ERC
        A ranking satisfies exactly one of the two, unless they are all e.

    Examples
    --------
    >>> negate("WeL").text(3)
    'LeW'
    """
    row = ERC.parse(erc) if isinstance(erc, str) else erc
    return ERC(row.l, row.w)


def _rows_over(ercs: ERCSet, rows: Given) -> ERCSet:
    return load(ercs.with_rows([]), given=rows).given
