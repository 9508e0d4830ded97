"""Exact counts of rankings, and r-volumes."""

from fractions import Fraction
from math import comb, factorial, inf, prod

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.numerals import printable
from otsolve.core.rcd import is_consistent
from otsolve.counting.direction import estimated_states
from otsolve.counting.presolve import ReducedERCs
from otsolve.logic.bases import skeletal_basis


def count_rankings(ercs: ERCSet, *, most_states: float = inf) -> int:
    """Return the number of rankings that satisfy every row.

    Riggle's recursion (9) with a memo, after the rows are reduced to a basis, identical columns
    are merged, independent parts are split and trees are removed.

    Parameters
    ----------
    ercs : ERCSet
    most_states : float, optional
        Give up once the memo has grown past about this many states. A million take a second.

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
    return printable(_count(ReducedERCs.of(skeletal_basis(ercs)), most_states))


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
    from otsolve.counting.searches import MemoSearch  # Numba is imported only for a search.

    bound = reduced.bound()
    search = MemoSearch(core, bound, core.sources())
    if (rankings := search.attempt()) is not None:
        return rankings
    if len(parts := reduced.series_parts()) > 1:
        return prod(_count(part, most_states) for part in parts)
    if not core.is_partial_order:
        return search.count(most_states=most_states)
    dual = core.dual().without_trees()
    from_top, from_bottom = estimated_states(core), estimated_states(dual)
    if from_bottom < from_top:
        search = MemoSearch(dual, bound, dual.sources())
    return search.count(min(from_top, from_bottom), most_states)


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
