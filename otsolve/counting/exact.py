"""Exact numbers of rankings."""

from fractions import Fraction
from math import comb, factorial, inf, prod

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.rcd import is_consistent
from otsolve.counting.ends import estimated_states
from otsolve.counting.presolve import System
from otsolve.logic.reduction import skeletal_basis


def count_rankings(ercs: ERCSet, *, most_states: float = inf) -> int:
    """The number of rankings that satisfy every row.

    Riggle's recursion (9) with a memo, after the rows are reduced to a basis, identical columns
    are merged, independent parts are split and hanging trees are folded away.

    Parameters
    ----------
    ercs : ERCSet
    most_states : float, optional
        Give up once the memo has grown past about this many states. A million take a second.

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
    return _count(System.of(skeletal_basis(ercs)), most_states) if is_consistent(ercs) else 0


def _count(system: System, most_states: float) -> int:
    rankings, placed = 1, 0
    for part in system.merged().components():
        placed += part.mass
        rankings *= comb(placed, part.mass) * _count_connected(part, most_states)
    return rankings


def _count_connected(system: System, most_states: float) -> int:
    core = system.pruned()
    if not core.rows:
        return core.weights[0].after().ways[0]
    from otsolve.counting.searches import Search  # Numba is imported only for a search.

    bound = system.bound()
    search = Search(core, bound, core.sources())
    if (rankings := search.attempt()) is not None:
        return rankings
    if len(tiers := system.tiers()) > 1:
        return prod(_count(tier, most_states) for tier in tiers)
    if not core.is_partial_order:
        return search.count(most_states=most_states)
    mirror = core.mirrored().pruned()
    from_top, from_bottom = estimated_states(core), estimated_states(mirror)
    if from_bottom < from_top:
        search = Search(mirror, bound, mirror.sources())
    return search.count(min(from_top, from_bottom), most_states)


def upper_bound(ercs: ERCSet) -> int:
    """A quick bound on the rankings that satisfy consistent rows."""
    return System.of(ercs.informative()).merged().bound()


def volume(ercs: ERCSet, given: ERCSet | None = None) -> Fraction:
    """The r-volume: the share of all rankings, or of those that satisfy ``given``, that fit.

    >>> volume(ERCSet(["WeLe"]), given=ERCSet(["LLeW"]))
    Fraction(3, 8)
    """
    if given is None:
        return Fraction(count_rankings(ercs), factorial(ercs.size))
    if not (possible := count_rankings(given)):
        raise InputError("no ranking satisfies the given rankings, so there is no share of them")
    return Fraction(count_rankings(ercs + given), possible)
