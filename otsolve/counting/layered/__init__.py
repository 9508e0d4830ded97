"""Speed up large counts, with a second exact counter and an estimate of what each would cost."""

from otsolve.counting.layered.state_counts import estimated_states
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.runtime.limits import bytes_left

_LARGEST = 512
"""The most constraints, and rows, to count by layers. A step's cost grows with their product."""
_LAYER_STATES_PER_MEMO_STATE = 6
"""How many states the layered count visits in the time that the memo takes for one."""
_PREFERENCE_FOR_LAYERS = 1.5
"""Where the estimates are close, the layered count is safer, as it takes far less memory."""
_BYTES_PER_MEMO_STATE, _BYTES_PER_LAYER_STATE = 300, 12
_MEMO_STATES_PER_PAIR_OF_ROWS = 30
"""With disjunctions, estimating is slow, so the memo first gets several times what it will cost."""


def count_large(reduced: ReducedERCs, most_states: float) -> int:
    """Return the count that ``MemoSearch`` would, by the route that is estimated to be quickest.

    It is chosen for a connected part that cannot be split and fills the memo's first table, which
    holds a few thousand states. The routes are the memo and the layered count, each from the top
    or, for a partial order, from the bottom.
    """
    core, bound = reduced.without_trees(), reduced.bound()
    search = MemoSearch(core, bound, core.sources())
    fits_layers = max(reduced.size, len(reduced.rows)) <= _LARGEST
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
        from otsolve.counting.layered.layers import LayeredCount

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
