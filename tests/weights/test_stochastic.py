"""Stochastic OT: its integrals against a sum over all rankings, and its fits."""

from math import erfc, inf, log

import numpy as np
import pytest

import otsolve
from otsolve import Stop, Stopped, Tableau, Tableaux
from otsolve.formats.loading import load
from otsolve.grammars import RankingValues, quadrature
from otsolve.grammars.quadrature import COARSE, Integrals, winning_conditions
from otsolve.weights import stochastic_values
from otsolve.weights.likelihood import log_likelihood
from tests.oracles import naive_likelihood as naive

pytestmark = pytest.mark.filterwarnings("error")


def random_tableaux(seed, size=4, inputs=1):
    rng = np.random.default_rng(seed)
    marks = rng.integers(0, 2 + seed % 2, (inputs, 6, size))
    tableaux = [Tableau(f"in{number}", "abcdef", own) for number, own in enumerate(marks)]
    return Tableaux(tableaux, "ABCDEFGH"[:size]), rng.normal(100, 2, size)


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_match_a_sum_over_rankings(seed):
    data, values = random_tableaux(seed)
    found = RankingValues(values, data.constraints, 2, integrated=True).probabilities(data.table)
    assert found == pytest.approx(naive.stochastic_probabilities(data[0], values, 2), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_gradient_matches_differences(seed):
    data, values = random_tableaux(seed, 7, 3)
    integrals = Integrals(winning_conditions(data.table, np.arange(18)), 7)
    values, weights = values / 2, np.arange(18.0) % 5

    def total(point):
        return weights @ integrals.chances(point, COARSE)[0]

    slopes = [(total(values + step) - total(values - step)) / 2e-4 for step in 1e-4 * np.eye(7)]
    assert integrals.chances(values, COARSE)[1](weights) == pytest.approx(slopes, abs=1e-5)


def test_a_rare_variant_keeps_its_small_chance():
    data = Tableaux([Tableau("in", "ab", [[0, 1], [1, 0]], [0, 1])], "AB")
    found = log_likelihood(load(data), RankingValues([140, 100], data.constraints, noise=2))
    assert found == pytest.approx(log(erfc(10) / 2))


@pytest.mark.parametrize("overt", ["abcdef", "xxyyzz"])
@pytest.mark.parametrize("seed", range(4))
def test_a_fit_is_as_likely_as_the_grammar_that_made_the_data(seed, overt):
    data, values = random_tableaux(seed, 5, 6)
    truth, tableaux = RankingValues(values, data.constraints, 2, integrated=True), []
    for tableau, shares in zip(data, np.reshape(truth.probabilities(data.table), (6, 6)), strict=1):
        counts = [round(1000 * shares[np.array(list(overt)) == form].sum()) for form in overt]
        tableaux.append(Tableau(tableau.input, "abcdef", tableau.violations, counts, overt))
    data = Tableaux(tableaux, data.constraints)
    result = otsolve.fit(data, grammar="stochastic")

    def probabilities(tableau):
        return result.grammar.probabilities(Tableaux([tableau], data.constraints).table)

    assert result.log_likelihood == pytest.approx(naive.log_likelihood(data, probabilities), 1e-4)
    assert result.log_likelihood >= log_likelihood(load(data), truth) - 0.01
    assert (result.proved, result.to_json()["proved"]) == (False, False)


def test_ilokano_is_matched(shared):
    path = shared / "real" / "otsoft" / "BoersmaHayes_Ilokano_metathesis.txt"
    result = otsolve.fit(path, grammar="stochastic")
    assert result.log_likelihood == pytest.approx(-1.780773, abs=1e-4)
    assert result.mean_error < 1e-4


def test_a_form_that_never_wins_does_not_spoil_the_rest():
    data = Tableaux([Tableau("in", "abc", [[0, 1], [1, 0], [1, 1]], [3, 1, 2])], "AB")
    result = otsolve.fit(data, grammar="stochastic")
    assert (result.log_likelihood, result.to_json()["log_likelihood"]) == (-inf, None)
    assert [cell.probability for cell in result.predicted] == pytest.approx([0.75, 0.25, 0], 1e-3)
    assert "No ranking gives 'in → c'" in str(result)


def test_a_limit_leaves_the_best_so_far(monkeypatch):
    def stop(*_):
        raise Stopped(Stop.TIME)

    monkeypatch.setattr(stochastic_values, "checkpoint", stop)
    result = otsolve.fit(otsolve.example("td-aave"), grammar="stochastic")
    assert (result.stopped, set(result.values.values())) == (Stop.TIME, {100})


def test_too_many_integrals_are_refused(monkeypatch):
    monkeypatch.setattr(quadrature, "_MOST_TERMS", 2)
    with pytest.raises(Stopped, match="over 2 integrals"):
        otsolve.fit(otsolve.example("td-aave"), grammar="stochastic")


@pytest.mark.parametrize("seed", range(8))
def test_values_far_apart_are_integrated_as_if_never_reversed(seed):
    data, values = random_tableaux(seed)
    values += np.random.default_rng(seed).choice([0, 18, 40], 4)
    grammar, rows = RankingValues(values, data.constraints, 2, integrated=True), np.arange(6)
    whole = Integrals(winning_conditions(data.table, rows), 4).chances(values / 2, quadrature.FINE)
    expected = whole[0] / np.bincount(data.table.group_of)[data.table.group_of]
    assert grammar.probabilities(data.table) == pytest.approx(expected, abs=1e-5)
    assert np.exp(grammar.log_probabilities(data.table, rows)) == pytest.approx(
        expected, 1e-6, 1e-200
    )


def test_constraints_that_only_help_go_on_top():
    marks = [[0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0]]
    varying = Tableau("x", "abc", marks, [76025, 23975, 0])
    fixed = Tableau("y", "ab", [[0, 1, 0, 0], [1, 0, 0, 0]], [5, 0])
    result = otsolve.fit(Tableaux([varying, fixed], "ABCD"), grammar="stochastic")
    a, b, c, d = result.values.values()
    assert (a - b, b - d, d - c) == pytest.approx((20, 20, 2), abs=0.01)
    assert result.log_likelihood == pytest.approx(76025 * log(0.76025) + 23975 * log(0.23975))
    assert (result.diverging, result.to_json()["attained"]) == (("A", "B"), False)


@pytest.mark.parametrize("overt", [False, True])
def test_data_that_one_ranking_fits_need_no_climb(overt, shared, monkeypatch):
    monkeypatch.setattr(stochastic_values, "_MOST_STEPS", 0)
    path = shared / "real/otsoft/Sandell_C_Skt_for_RIP.txt"
    result = otsolve.fit(path, grammar="stochastic", overt=overt)
    assert (result.log_likelihood, result.mean_error) == pytest.approx((0, 0), abs=1e-6)


def test_nothing_diverges_where_every_ranking_fits():
    data = Tableaux([Tableau("in", "abc", [[0, 1], [1, 0], [1, 1]], [1, 1, 0], "xxy")], "AB")
    result = otsolve.fit(data, grammar="stochastic")
    assert (result.diverging, result.values) == ((), {"A": 100, "B": 100})
