from math import comb, factorial

import pytest
from hypothesis import assume, given

import otsolve
from benchmarks import families
from otsolve import ERCSet
from otsolve.counting import count_rankings, layered
from otsolve.counting.layered import layers
from otsolve.counting.layered.layers import LayeredCount
from otsolve.counting.layered.state_counts import estimated_states
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.logic import skeletal_basis
from otsolve.runtime.limits import limits
from tests import strategies
from tests.counting.test_counting import dominations
from tests.oracles import naive


def presolved(ercs):
    return ReducedERCs.of(skeletal_basis(ercs)).merged().unmerged()


def by_memo(ercs):
    merged = ReducedERCs.of(skeletal_basis(ercs)).merged()
    core = merged.without_trees()
    return MemoSearch(core, merged.bound(), core.sources()).count()


@pytest.fixture
def layered_counts(monkeypatch):
    """The layered counts that have been started."""
    started, count = [], LayeredCount.count
    monkeypatch.setattr(LayeredCount, "count", lambda self: started.append(self) or count(self))
    return started


@given(strategies.erc_sets(max_size=7))
def test_layers_agree_with_enumeration(ercs):
    rankings = len(naive.fitting(ercs))
    assume(0 < rankings < factorial(ercs.size))
    assert LayeredCount(presolved(ercs)).count() == rankings


@pytest.mark.parametrize("seed", range(3))
def test_layers_agree_with_the_memo_as_tables_grow_and_widen(monkeypatch, seed):
    monkeypatch.setattr(layers, "_SLOTS_PER_CALL", 5000)
    for ercs in (families.disjunctive(36, 50, seed), families.poset(50, 8, seed)):
        assert LayeredCount(presolved(ercs)).count() == by_memo(ercs)


def test_tables_that_are_sized_for_nothing_recover(monkeypatch):
    make_room = LayeredCount._make_room
    monkeypatch.setattr(
        LayeredCount,
        "_make_room",
        lambda self, later, expected, limbs: make_room(self, later, [0] * len(later), limbs),
    )
    ercs = families.disjunctive(38, 52, 1)
    assert LayeredCount(presolved(ercs)).count() == by_memo(ercs)


def test_tables_are_fuller_when_memory_is_short(monkeypatch):
    monkeypatch.setattr(layers, "_LARGE_BYTES", 0)
    monkeypatch.setattr(layers, "bytes_left", lambda: 0)
    ercs = families.disjunctive(38, 52, 1)
    assert LayeredCount(presolved(ercs)).count() == by_memo(ercs)


@pytest.mark.parametrize("rows", [["W" * 20 + "L" * 40], ["WW" + "L" * 50 + "e" * 8]])
def test_a_step_may_isolate_more_elements_than_a_factor_holds(rows):
    ws, ls = rows[0].count("W"), rows[0].count("L")
    assert LayeredCount(presolved(ERCSet(rows))).count() == factorial(60) * ws // (ws + ls)


def test_sets_and_weights_of_several_words():
    rungs = 60
    rails = [(i, i + 2) for i in range(2 * rungs - 2)]
    ladder = dominations(rails + [(i, i + 1) for i in range(0, 2 * rungs, 2)], 2 * rungs)
    assert LayeredCount(presolved(ladder)).count() == comb(2 * rungs, rungs) // (rungs + 1)


def test_states_are_estimated_within_a_small_factor():
    for ercs in (families.poset(100, 17, 1), families.disjunctive(38, 52, 1)):
        count = LayeredCount(presolved(ercs))
        count.count()
        assert 1 / 3 < estimated_states(presolved(ercs)).total / count.states < 3


@pytest.mark.parametrize(
    ("ercs", "by_layers"),
    [
        (families.poset(64, 10, 1), True),
        (families.disjunctive(38, 66, 1), True),
        (families.bipartite(52, 0.3, 1), False),
    ],
)
def test_the_cheaper_method_is_chosen(monkeypatch, layered_counts, ercs, by_layers):
    monkeypatch.setattr(layered, "_MEMO_STATES_PER_PAIR_OF_ROWS", 0)
    assert count_rankings(ercs) == by_memo(ercs)
    assert bool(layered_counts) == by_layers


def test_a_time_limit_stops_it():
    with pytest.raises(otsolve.Stopped, match="time limit"), limits(working_limit=0.2):
        LayeredCount(presolved(families.disjunctive(63, 70, 1))).count()


@pytest.mark.parametrize(("room", "by_layers"), [(1e12, False), (1e6, True)])
def test_the_slower_method_is_chosen_only_if_the_memo_cannot_fit(monkeypatch, room, by_layers):
    monkeypatch.setattr(layered, "bytes_left", lambda: room)
    assert layered._prefers_layers(1e8, 1e7, most_states=1e9) == by_layers
    assert not layered._prefers_layers(1e8, 1e7, most_states=1e6)
