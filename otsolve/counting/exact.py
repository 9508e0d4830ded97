"""Exact counts of rankings, and r-volumes."""

from fractions import Fraction
from math import comb, factorial, inf, prod

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.counting.simplification import ReducedERCs
from otsolve.logic.bases import skeletal_basis
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.numerals import printable


def count_rankings(ercs: ERCSet, *, most_states: float = inf) -> int:
    """Return the number of rankings that satisfy every row.

    Riggle's recursion (9) with a memo, after the rows are reduced to a basis, identical columns
    are merged, independent parts are split and trees are removed. A part that would fill a large
    memo is counted layer by layer if that is expected to be quicker.

    Parameters
    ----------
    ercs : ERCSet
    most_states : float, optional
        Give up once the memo has grown past about this many states. A million take a second.
        The layered count is used only if it is expected to take no longer than that.

    Returns
    -------
    int

    Raises
    ------
    Stopped
        At ``most_states``, or at the limits in force.

    Examples
    --------
    >>> count_rankings(ERCSet(["WeeeL", "WWWeL", "WLeWL", "WLWWe"]))
    45

    References
    ----------
    Riggle (2010), "Sampling Rankings", §2.2.
    """
    if not is_consistent(ercs):
        return 0
    try:
        return printable(_count(ReducedERCs.of(skeletal_basis(ercs)), most_states))
    except MemoryError as error:  # As a stop, it leaves the caller its partial answer.
        raise Stopped(Stop.MEMORY) from error


def _count(reduced: ReducedERCs, most_states: float) -> int:
    """Multiply the counts of the components, and the ways to interleave them."""
    rankings, placed = 1, 0
    for part in reduced.merged().components():
        placed += part.size
        rankings *= comb(placed, part.size) * _count_connected(part, most_states)
    return rankings


def _count_connected(reduced: ReducedERCs, most_states: float) -> int:
    """Try a short search first; only if that fails is it worth looking for a cheaper route."""
    core = reduced.without_trees()
    if not core.rows:
        return core.densities[0].after().ways[0]
    from otsolve.counting.memo_search import MemoSearch  # Numba is imported only for a search.

    if (rankings := MemoSearch(core, reduced.bound(), core.sources()).attempt()) is not None:
        return rankings
    if len(parts := reduced.series_parts()) > 1:
        return prod(_count(part, most_states) for part in parts)
    from otsolve.counting.layered import count_large

    return count_large(reduced, most_states)


def upper_bound(ercs: ERCSet) -> int:
    """A quick upper bound on the number of rankings that satisfy consistent rows."""
    return printable(ReducedERCs.of(ercs.informative()).merged().bound())


def volume(ercs: ERCSet, given: ERCSet | None = None) -> Fraction:
    """Return the r-volume: the share of all rankings that satisfy the rows.

    Parameters
    ----------
    ercs : ERCSet
    given : ERCSet, optional
        Consider only the rankings that satisfy these rows.

    Returns
    -------
    Fraction

    Raises
    ------
    InputError
        If no ranking satisfies ``given``.

    Examples
    --------
    >>> volume(ERCSet(["WeLe"]), given=ERCSet(["LLeW"]))
    Fraction(3, 8)
    """
    if given is None:
        return printable(Fraction(count_rankings(ercs), factorial(ercs.size)))
    if not (possible := count_rankings(given)):
        raise InputError("no ranking satisfies the given rankings, so there is no share of them")
    return printable(Fraction(count_rankings(ercs + given), possible))
