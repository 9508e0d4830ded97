"""What all kinds of fit share: likelihoods, hidden structure, predictions, tests and plots."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import log

import numpy as np
import pytest
from scipy.stats import chi2

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.examples.catalogue import example_path
from otsolve.formats.loading import load
from otsolve.variation.goodness_of_fit import chi_square_tail
from otsolve.variation.model_comparison import divide
from otsolve.weights.likelihood import Frequencies
from tests.oracles import naive_likelihood as naive

KINDS = ["maxent", "stochastic", "strata", "categorical"]
COIN = Tableaux([Tableau("in", "ab", [[0, 1], [1, 0]], [30, 10])], "AB")


def hidden_tableaux(seed):
    rng, tableaux = np.random.default_rng(seed), []
    for number, varies in enumerate([False, True, True]):
        marks = rng.permutation(np.eye(4, dtype=int))
        marks[:, number] += rng.integers(0, 2, 4)
        first, second = rng.integers(1, 20, 2) * [1, varies]
        tableaux.append(Tableau(f"in{number}", "abcd", marks, [first] * 2 + [second] * 2, "xxyy"))
    return Tableaux(tableaux, "ABCD")


def shares(tableau, orders):
    found = [Fraction(0)] * len(tableau.candidates)
    for order in orders:
        for row in (winners := tableau.optimal(order)):
            found[row] += Fraction(1, len(orders) * len(winners))
    return found


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 777])
def test_the_tail_of_chi_square(freedom):
    for statistic in 0, 1e-9, 0.5, 12, 800, 1e6:
        assert chi_square_tail(statistic, freedom) == pytest.approx(chi2.sf(statistic, freedom))


@pytest.mark.parametrize("seed", range(6))
def test_hidden_structure_is_fitted_by_overt_form(seed):
    data, orders = hidden_tableaux(seed), list(permutations(range(4)))
    counts = Frequencies.of(data).counts
    assert counts[counts > 0].tolist() == [each.frequency for each in data.observations]

    fitting = [order for order in orders if data[0].optimal(order)[0] < 2]
    banes = otsolve.fit(data)
    assert banes.rankings == len(fitting)
    assert [cell.output for cell in banes.predicted] == ["x", "y"] * 3
    expected = naive.log_likelihood(data, lambda tableau: shares(tableau, fitting))
    assert banes.log_likelihood == pytest.approx(expected)

    def chi_square(depths):
        own = [order for order in orders if sorted(depths) == [depths[c] for c in order]]
        total = 0
        for tableau in data:
            observed, rates = tableau.frequencies[::2], shares(tableau, own)
            for count, rate in zip(observed, (sum(rates[:2]), sum(rates[2:])), strict=True):
                mean = float(rate) * sum(observed)
                total += (count - mean) ** 2 / mean if mean else np.inf if count else 0
        return total

    least = min(map(chi_square, np.ndindex(4, 4, 4, 4)))
    assert otsolve.fit(data, grammar="strata").chi_square == pytest.approx(least)
    assert banes.plot().axes[0].get_xlabel() == "Observed rate"


def test_one_table_compares_every_kind(cli, tmp_path):
    path = example_path("td-aave")
    options = [word for kind in KINDS for word in ("--grammar", kind)]
    fits = cli("fit", path, *options, "--json", "--plot", tmp_path / "fits.svg")["fits"]
    assert [fit["grammar"] for fit in fits] == KINDS
    assert "Stochastic OT" in (tmp_path / "fits.svg").read_text("utf-8")
    for fit in fits:
        cells = [(c["observed"], float(Fraction(c["probability"]))) for c in fit["predicted"]]
        likelihood = sum(count * log(chance) for count, chance in cells)
        assert fit["log_likelihood"] == pytest.approx(likelihood)
        assert fit["aic"] == pytest.approx(2 * fit["parameters"] - 2 * likelihood)
        assert fit["bic"] == pytest.approx(log(382) * fit["parameters"] - 2 * likelihood)
    table = otsolve.fit(path, grammar=KINDS, folds=2).to_dataframe()
    assert table["aic"].tolist() == [fit["aic"] for fit in fits]
    assert (table["cross_validation"] <= table["log_likelihood"].max()).all()


def test_a_comparison_goes_on_where_no_ranking_fits():
    once = Tableau("once", "ab", [[0, 1], [1, 0]], [1, 0])
    twice = Tableau("twice", "ab", [[0, 2], [1, 0]], [0, 1])
    result = otsolve.fit(Tableaux([once, twice], "AB"), grammar=["categorical", "maxent"])
    assert "no ranking fits" in str(result)
    assert (result.refuted, result.fits[1].log_likelihood) == (False, pytest.approx(0, abs=1e-6))


def test_the_plot_has_observed_across_and_predicted_up():
    result = otsolve.fit(COIN, grammar="maxent", sigma=0.1)
    (points,) = result.plot().axes[0].collections
    expected = [[cell.observed / 40, cell.probability] for cell in result.predicted]
    assert points.get_offsets().tolist() == expected


@pytest.mark.parametrize("kind", ["maxent", "stochastic"])
def test_dropping_a_constraint(kind):
    data = Tableaux([Tableau("in", "ab", [[0, 1, 0], [1, 0, 0]], [30, 10])], "ABC")
    needed, idle = otsolve.fit(data, grammar=kind, drop=["A", "C"]).dropped
    assert (idle.constraint, idle.chi_square, idle.p_value) == ("C", 0, 1)
    statistic = 2 * (30 * log(3 / 2) + 10 * log(1 / 2)) if kind == "maxent" else np.inf
    assert needed.chi_square == pytest.approx(statistic)
    sides = 2 if kind == "maxent" else 1
    assert needed.p_value == pytest.approx(chi2.sf(statistic, 1) / sides, rel=1e-5)


def test_leaving_one_token_out_has_its_closed_form():
    found = otsolve.fit(COIN, grammar="maxent", folds=40).cross_validation
    assert found.unit == "tokens"
    assert found.log_likelihood == pytest.approx(30 * log(29 / 39) + 10 * log(9 / 39))


def test_rates_are_divided_by_input():
    tableaux = [replace(COIN[0], input=name, frequencies=(0.5, 0.25)) for name in "xyz"]
    folds = divide(load(Tableaux(tableaux, "AB")), 3, None)
    assert folds.unit == "inputs"
    parts = sorted(part.reshape(3, 2).sum(axis=1).tolist() for part in folds.held_out())
    assert parts == [[0, 0, 0.75], [0, 0.75, 0], [0.75, 0, 0]]


@pytest.mark.parametrize(("kind", "rate"), [("maxent", 0.9), ("stochastic", 0.75), ("given", 0.5)])
def test_predicting_other_tableaux_matches_columns_by_name(kind, rate):
    other = Tableaux([Tableau("new", "ab", [[2, 0], [0, 2]], [1, 0])], "BA")
    result = otsolve.fit(COIN, grammar=kind, predict=other)
    assert result.prediction.log_likelihood == pytest.approx(log(rate), abs=1e-4)
    assert result.to_json()["prediction"]["predicted"][0]["input"] == "new"
    assert "new" in str(result)
    with pytest.raises(InputError, match="need one column for 'B'"):
        otsolve.fit(COIN, grammar=kind, predict=Tableaux([Tableau("x", "a", [[0]])], "A"))


@pytest.mark.parametrize("kind", ["maxent", "stochastic", "strata", "gla"])
def test_rows_that_disagree_on_a_frequency_lose_no_tokens(kind):
    data = Tableaux([Tableau("in", "aab", [[0, 1], [0, 1], [1, 0]], [5, 3, 2])], "AB")
    with pytest.raises(InputError, match=r"'a' with the frequencies (5 and 3|3 and 5)"):
        otsolve.learn(data, kind) if kind == "gla" else otsolve.fit(data, grammar=kind)


def test_tests_go_on_where_one_grammar_has_no_likelihood():
    data = Tableaux([Tableau("in", "abc", [[1, 0], [0, 1], [1, 1]], [6, 3, 1])], "AB")
    result = otsolve.fit(data, grammar=["MaxEnt", "stochastic"], drop="A")
    (test,), none = (fit.dropped for fit in result.fits)
    assert (test.proved, none) == (True, ())
    reduced = 6 * log(0.6) + 4 * log(0.2)
    assert test.chi_square == pytest.approx(2 * (6 * log(0.6) + 3 * log(0.3) + log(0.1) - reduced))
    assert "Stochastic OT has no likelihood-ratio tests" in str(result)
    assert not otsolve.fit(COIN, grammar="stochastic", drop="A").dropped[0].proved


def test_predictions_from_weights_that_nothing_fixes_are_marked():
    heard = Tableau("in", "ab", [[0, 0], [1, 0]], [3, 1])
    for marks, sigma, is_marked in ([0, 1], None, True), ([0, 1], 10, False), ([2, 0], None, False):
        new = Tableau("wug", "ab", [[0, 0], marks])
        for data, other in ([heard, new], None), ([heard], Tableaux([new], "AB")):
            result = otsolve.fit(Tableaux(data, "AB"), grammar="maxent", sigma=sigma, predict=other)
            assert any("weights of 'B', so" in note for note in result.notes) == is_marked


def test_folds_that_leave_a_weight_unfixed_are_marked():
    tableaux = [Tableau(f"in{c}", "ab", [[0, 0], np.eye(2)[c]], [0.7, 0.3]) for c in range(2)]
    for sigma in None, 10:
        result = otsolve.fit(Tableaux(tableaux, "AB"), grammar="maxent", sigma=sigma, folds=2)
        assert any("no single best weights" in note for note in result.notes) == (not sigma)


def test_a_mean_is_never_ignored():
    with pytest.raises(InputError, match="'B' has a μ but no σ"):
        otsolve.fit(COIN, grammar="maxent", mu={"B": 3}, sigma={"A": 1})


@pytest.mark.parametrize("kind", ["maxent", "stochastic", "strata"])
def test_the_method_predict_agrees_with_the_option(kind):
    data, other = otsolve.example("td-aave"), otsolve.example("td-tejano")
    expected = otsolve.fit(data, grammar=kind, predict=other).prediction
    fitted = otsolve.fit(data, grammar=[kind, "given"]).fits[0]
    assert fitted.predict(other).predicted == expected.predicted
    with pytest.raises(otsolve.InputError):
        fitted.predict(otsolve.example("finnish"))


@pytest.mark.parametrize("kind", ["maxent", "stochastic", "strata"])
def test_json_fields_are_attributes_and_probabilities_are_numbers(kind):
    fitted = otsolve.fit(otsolve.example("td-aave"), grammar=kind)
    fields = fitted.to_json()
    assert [name for name in fields if not hasattr(fitted, name)] == []
    assert fields["proved"] == fitted.proved
    for cell, own in zip(fields["predicted"], fitted.predicted, strict=True):
        assert type(cell["probability"]) is float
        exact = cell["exact_probability"]
        assert Fraction(exact) == own.probability if kind == "strata" else exact is None
