from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import binomtest, chisquare

import otsolve
from benchmarks import families
from otsolve import ERC, ERCSet
from otsolve.counting import UniformSampler, count_rankings, samples, volume
from tests import strategies
from tests.oracles import naive


@pytest.mark.parametrize("method", ["exact", "walk"])
@pytest.mark.parametrize(
    "rows",
    [["eeee"], ["WeeL", "WLWL"], ["WWLLe"], ["WLeeee", "eeWWLe", "eWeeeL"], ["WWWLee", "eeeWLL"]],
)
def test_samples_are_uniform_over_the_rankings_that_fit(rows, method):
    ercs = ERCSet(rows)
    fitting = [tuple(ercs.constraints.names[c] for c in order) for order in naive.fitting(ercs)]
    result = otsolve.sample(ercs, 60 * len(fitting), method=method, seed=1)
    drawn = Counter(result.rankings)
    assert result.method == method
    assert drawn.keys() == set(fitting)
    assert chisquare(list(drawn.values())).pvalue > 0.001


@given(strategies.erc_sets(max_size=7, consistent=True))
def test_every_draw_fits(ercs):
    sampler, fitting = UniformSampler(ercs), set(naive.fitting(ercs))
    assert sampler.rankings == len(fitting)
    assert set(map(tuple, sampler.draw(20, np.random.default_rng(0)).tolist())) <= fitting


def test_draws_follow_exact_volumes_where_counts_take_several_words():
    ercs = families.disjunctive(36, 44, 2)
    assert count_rankings(ercs) > 2**64
    places = UniformSampler(ercs).draw(3000, np.random.default_rng(0)).argsort(axis=1)
    for high in range(0, 12, 2):
        share = volume(ercs.with_rows([ERC(1 << high, 2 << high)]), given=ercs)
        above = int((places[:, high] < places[:, high + 1]).sum())
        assert binomtest(above, len(places), float(share)).pvalue > 0.001


def test_a_set_too_large_for_the_memo_is_walked_and_says_so(monkeypatch):
    monkeypatch.setattr(samples, "_STATES_BEFORE_WALKING", 1000)
    ercs = families.poset(60, 4, 1)
    result = otsolve.sample(ercs, 3, seed=0)
    assert (result.method, len(result.rankings)) == ("walk", 3)
    assert "random walk" in str(result)
    for names in result.rankings:
        assert not otsolve.Ranking.from_names(names, ercs.constraints).failures(ercs)


def test_the_command_repeats_with_its_seed_and_shows_a_conflict(cli):
    arguments = ("sample", "-e", "WeeLe", "-n", 9, "--seed", 3, "--json")
    assert cli(*arguments) == cli(*arguments) != cli(*arguments, "--seed", 4)
    answer = cli("sample", "-e", "WL", "-e", "LW", "--json", code=1)
    assert (answer["rankings"], answer["conflict"]) == ([], ["row 1", "row 2"])
    assert "n must be from 0" in cli("sample", "-e", "WL", "-n", 10**9, code=2).stderr


def test_intervals_cover_the_exact_count_about_as_often_as_they_claim():
    problems = [families.disjunctive(16, 18, seed) for seed in range(30)]
    problems += [families.poset(16, 4, seed) for seed in range(30)]
    covered = 0
    for seed, ercs in enumerate(problems):
        estimate = otsolve.count(ercs, approximate=True, seed=seed).estimate
        assert estimate.error <= 0.05
        covered += estimate.low <= log(count_rankings(ercs)) <= estimate.high
    assert covered >= 52


@pytest.mark.parametrize(("row", "rankings"), [("eee", 6), ("WeLee", 60), ("WWLe", 16)])
def test_estimates_through_the_command(cli, row, rankings):
    answer = cli("count", "-e", row, "--approximate", "--seed", 0, "--json")
    low, high = answer["log_interval"]
    assert low <= answer["log_rankings"] <= high
    assert answer["log_rankings"] == pytest.approx(log(rankings), abs=0.02)
    assert answer["rankings"] is None


def test_an_estimate_cut_short_keeps_its_interval():
    ercs = families.poset(30, 4, 0)
    otsolve.count(ercs, approximate=True)
    result = otsolve.count(ercs, approximate=True, error=1e-7, time_limit=2, seed=0)
    assert result.stopped == "time limit reached"
    assert result.estimate.log == pytest.approx(log(count_rankings(ercs)), abs=0.05)


def test_a_sample_as_a_dataframe():
    frame = otsolve.sample(["WLe", "eWL"], 2).to_dataframe()
    assert frame.to_dict("list") == {1: ["C1"] * 2, 2: ["C2"] * 2, 3: ["C3"] * 2}
