from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

from otsolve import ERC, Constraints, ERCSet, Stopped
from otsolve.counting import walk as module
from otsolve.counting.walk import MarkedRows, walk, walks
from otsolve.runtime.limits import limits
from tests import strategies
from tests.oracles import naive


@given(strategies.erc_sets(max_size=4, consistent=True))
def test_reaches_every_fitting_ranking_and_no_other(ercs):
    orders = walk(ercs, 3000, np.random.default_rng(0))
    assert orders.shape == (3000, ercs.size)
    assert set(map(tuple, orders.tolist())) == set(naive.fitting(ercs))


@pytest.mark.parametrize("rows", [["WeeL", "WLWL"], ["WeeeL", "WLeWL"], ["WWLe"]])
def test_long_walks_are_uniform(rows):
    ercs = ERCSet(rows)
    orders = walk(ercs, 5000, np.random.default_rng(1), burn_in=500, steps_between=200)
    seen = Counter(map(tuple, orders.tolist()))
    assert chisquare([seen[order] for order in naive.fitting(ercs)]).pvalue > 0.001


def test_a_step_swaps_given_neighbours_once_in_k_times():
    orders = walk(ERCSet(["eeee"]), 20_000, np.random.default_rng(2))
    changed = orders[1:] != orders[:-1]
    assert set(changed.sum(axis=1)) == {0, 2}
    outcomes = np.where(changed.any(axis=1), changed.argmax(axis=1), 3)
    assert chisquare(np.bincount(outcomes)).pvalue > 0.001


def test_the_seed_places_a_random_free_constraint():
    # C3 is on top of a third of the rankings, but of half the seeds.
    (visits,) = walks(
        MarkedRows.of(ERCSet(["WLe"])), 20_000, 1, np.random.default_rng(3), burn_in=0
    )
    after_one_step = 1 / 2 * 2 / 3 + 1 / 4 * 1 / 3
    assert (visits.orders[:, 0] == 2).mean() == pytest.approx(after_one_step, abs=0.015)


def test_cutting_the_walk_into_pieces_changes_nothing(monkeypatch):
    def run():
        return walk(ERCSet(["WWLee"]), 40, np.random.default_rng(4), burn_in=23, steps_between=7)

    whole = run()
    for words in (2, 7, 30):
        monkeypatch.setattr(module, "_WORDS_PER_CALL", words)
        assert np.array_equal(run(), whole)


def test_more_constraints_and_rows_than_a_word_holds():
    ercs = ERCSet([ERC(3 << i, 4 << i) for i in range(148)], Constraints.numbered(150))
    for order in walk(ercs, 5, np.random.default_rng(5), steps_between=5000).tolist():
        assert sorted(order) == list(range(150))
        assert all(naive.satisfies(order, erc) for erc in ercs)


def test_stops_at_a_limit():
    with limits(time_limit=0.05), pytest.raises(Stopped):
        walk(ERCSet(["WLe"]), 1, np.random.default_rng(0), burn_in=10**15)
