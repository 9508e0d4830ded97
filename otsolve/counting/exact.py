"""Exact counts of rankings, and r-volumes."""

from fractions import Fraction
from math import comb, factorial, inf, prod

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.counting.layered.state_counts import estimated_states
from otsolve.counting.simplification import ReducedERCs
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import bytes_left
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.numerals import printable

_LAYER_STATES_PER_MEMO_STATE = 6
"""How many states the layered count visits in the time that the memo takes for one."""
_PREFERENCE_FOR_LAYERS = 1.5
"""Where the estimates are close, the layered count is safer, as it takes far less memory."""
_BYTES_PER_MEMO_STATE, _BYTES_PER_LAYER_STATE = 300, 12
_MEMO_STATES_PER_PAIR_OF_ROWS = 30
"""With disjunctions, estimating is slow, so the memo first gets several times what it will cost."""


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

    bound = reduced.bound()
    search = MemoSearch(core, bound, core.sources())
    if (rankings := search.attempt()) is not None:
        return rankings
    if len(parts := reduced.series_parts()) > 1:
        return prod(_count(part, most_states) for part in parts)
    from otsolve.counting.layered.layers import LARGEST, LayeredCount

    fits_layers = max(reduced.size, len(reduced.rows)) <= LARGEST
    cores, wholes = [core], [reduced.unmerged()] if fits_layers else []
    if core.is_partial_order:  # It has as many rankings upside down.
        cores.append(core.dual().without_trees())
        wholes += [whole.dual().unmerged() for whole in wholes if whole.is_partial_order]
    else:
        patience = _MEMO_STATES_PER_PAIR_OF_ROWS * len(core.rows) ** 2
        if not fits_layers or most_states <= patience:
            return search.count(most_states=most_states)
        if (rankings := search.count_within(patience)) is not None:
            return rankings
    by_memo = {end: estimated_states(end, end.sources()).connected for end in cores}
    by_layers = {end: estimated_states(end).total for end in wholes}
    end = min(by_memo, key=by_memo.__getitem__)
    if wholes and _prefers_layers(
        min(by_layers.values()), by_memo[end] - search.states, most_states
    ):
        del search
        return LayeredCount(min(by_layers, key=by_layers.__getitem__)).count()
    if end is not core:
        search = MemoSearch(end, bound, end.sources())
    return search.count(by_memo[end], most_states)


def _prefers_layers(layer_states: float, memo_states: float, most_states: float) -> bool:
    """Whether the layered count is about as quick as the memo, or smaller if that cannot fit."""
    if layer_states > _LAYER_STATES_PER_MEMO_STATE * most_states:
        return False
    if memo_states * _BYTES_PER_MEMO_STATE > bytes_left():
        return layer_states * _BYTES_PER_LAYER_STATE < memo_states * _BYTES_PER_MEMO_STATE
    return layer_states < _PREFERENCE_FOR_LAYERS * _LAYER_STATES_PER_MEMO_STATE * memo_states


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
