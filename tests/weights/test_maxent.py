"""MaxEnt fits, against published values, a general optimiser and closed forms."""

import json
import subprocess
import sys
from dataclasses import replace
from math import inf, log, sqrt

import numpy as np
import pytest
from scipy.optimize import minimize

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.weights import maxent_weights
from tests.oracles import naive_likelihood as naive

pytestmark = pytest.mark.filterwarnings("error")


def one_input(violations, frequencies):
    with np.errstate(invalid="ignore"):  # Tableau tries counts as 64-bit integers first.
        tableau = Tableau("in", "abcdef"[: len(violations)], violations, frequencies)
    return Tableaux([tableau], "ABCD"[: len(violations[0])])


def fitted(data, **options):
    result = otsolve.fit(data, grammar="maxent", **options)
    json.dumps(result.to_json(), allow_nan=False)
    assert "nan" not in str(result).split()
    return result


def random_tableaux(seed):
    rng, tableaux = np.random.default_rng(seed), []
    size = rng.integers(1, 5)
    for number in range(rng.integers(1, 5)):
        rows = rng.integers(2, 5)
        counts = rng.integers(0, 9, rows) * (rng.random(rows) < 0.6)
        counts[0] += number == 0
        marks = rng.integers(0, 3, (rows, size))
        tableaux.append(Tableau(f"in{number}", "abcd"[:rows], marks, counts))
    return Tableaux(tableaux, "ABCD"[:size])


@pytest.mark.parametrize(
    ("name", "supremum", "attained", "objective"),
    [
        ("AnttilaFinnishGenitivePlurals.txt", -922.914013, False, -923.707735),
        ("BoersmaHayes_Ilokano_metathesis.txt", -1.780773, False, -4.489956),
        ("Gouskova_russian_preps.txt", -13.816359, True, -13.993628),
        ("Albright_Degemination-Coalescence.tsv", -323.461718, False, -329.956059),
        ("maxent_hu_simul_response.txt", -1179.797918, True, -1179.797980),
    ],
)
def test_published_files(name, supremum, attained, objective, shared, cli):
    command = "fit", shared / "real" / "otsoft" / name, "--grammar", "maxent", "--json"
    free, drawn = cli(*command), cli(*command, "--mu", 0, "--sigma", 10)
    assert free["log_likelihood"] == pytest.approx(supremum, abs=1e-6)
    assert drawn["objective"] == pytest.approx(objective, abs=1e-6)
    assert (free["attained"], drawn["attained"]) == (attained, True)
    assert (free["proved"], drawn["proved"]) == (True, True)
    assert bool(free["diverging"]) == bool(free["vanishing"]) != attained


@pytest.mark.parametrize("seed", range(60))
def test_no_optimiser_does_better(seed):
    data, negative = random_tableaux(seed), seed % 2 == 1
    size = len(data.constraints)
    sigma = np.array([[inf] * 4, [2] * 4, [1, inf, 3, inf]][seed % 3][:size])

    def objective(weights):
        likelihood = naive.log_likelihood(data, lambda t: naive.maxent_probabilities(t, weights))
        return likelihood - (((weights - 1) / sigma) ** 2).sum() / 2

    result = fitted(data, negative=negative, mu=1, sigma=sigma)
    bounds = [(-30 * negative, 30)] * size
    rival = minimize(lambda weights: -objective(weights), np.zeros(size), bounds=bounds)
    weights = np.array(result.grammar.weights)
    assert result.proved
    assert negative or weights.min() >= 0
    assert result.objective == pytest.approx(objective(weights), abs=1e-9)
    assert result.objective >= -rival.fun - 1e-7
    if seed % 3 == 0:
        assert list(result.best.vanishing) == naive.vanishing_rows(data, negative)


def test_weights_and_standard_errors_have_their_closed_form():
    result = fitted(one_input([[0, 0], [1, 0], [0, 2]], [60, 30, 10]))
    assert result.weights == pytest.approx({"A": log(2), "B": log(6) / 2})
    errors = {"A": sqrt(1 / 60 + 1 / 30), "B": sqrt(1 / 60 + 1 / 10) / 2}
    assert result.standard_errors == pytest.approx(errors)
    assert result.aic == pytest.approx(4 - 2 * result.log_likelihood)
    assert result.bic == pytest.approx(2 * log(100) - 2 * result.log_likelihood)


def test_a_weight_is_held_at_zero_unless_it_may_be_negative():
    data = one_input([[0], [1]], [1, 3])
    assert (fitted(data).weights, fitted(data).standard_errors) == ({"A": 0}, {"A": None})
    assert fitted(data, negative=True).weights["A"] == pytest.approx(-log(3))


def test_duplicate_and_empty_columns_are_not_identified():
    result = fitted(one_input([[0, 0, 0, 1], [1, 1, 0, 1], [0, 0, 1, 1]], [8, 2, 4]))
    assert (result.unidentified, result.proved) == (("A", "B", "D"), True)
    assert result.weights["A"] + result.weights["B"] == pytest.approx(log(4))
    errors = {"A": None, "B": None, "C": pytest.approx(sqrt(1 / 8 + 1 / 4)), "D": None}
    assert result.standard_errors == errors


def test_what_diverges_is_named():
    result = fitted(one_input([[0, 0], [1, 0], [0, 1]], [3, 1, 0]))
    assert (result.diverging, result.vanishing) == (("B",), [("in", "c")])
    assert "those of 'B' go to infinity" in str(result)
    assert "'in → c'" in str(result)


def test_a_candidate_too_unlikely_for_a_float_still_vanishes():
    result = fitted(one_input([[0, 0], [1, 0], [5000, 1]], [3, 1, 0]))
    assert (result.attained, result.proved, result.diverging) == (False, True, ("B",))


@pytest.mark.parametrize("huge", [800, 10**6, 10**12, 2**62, 1e30, 1e140])
def test_huge_counts(huge):
    best = 3 * log(3 / 4) + log(1 / 4)
    scaled = fitted(one_input([[0], [huge]], [3, 1]))
    assert (scaled.weights["A"] * huge, scaled.proved) == (pytest.approx(log(3)), True)
    beside = fitted(one_input([[0], [1], [huge]], [3, 1, 0]))
    assert (beside.log_likelihood, beside.attained) == (pytest.approx(best), True)
    assert beside.proved


@pytest.mark.parametrize("huge", [10**3, 10**5, 10**7, 10**9, 10**13, 10**17])
def test_nearly_equal_columns_are_never_falsely_proved(huge):
    tableaux = [
        Tableau("x", "ab", [[0, 0], [huge, huge]], [1, 1]),
        Tableau("y", "ab", [[0, 0], [huge + 1, huge]], [9, 1]),
    ]
    result = fitted(Tableaux(tableaux, "AB"), negative=True)
    best = 2 * log(1 / 2) + 9 * log(0.9) + log(0.1)
    assert result.proved or huge > 1000
    assert not result.proved or result.log_likelihood == pytest.approx(best, abs=1e-6)
    assert result.unidentified == ()


@pytest.mark.parametrize("frequencies", [(3e-12, 1e-12), (3e15, 1e15), (1e12, 1)])
def test_extreme_frequencies(frequencies):
    result = fitted(one_input([[0], [1]], frequencies))
    assert result.weights["A"] == pytest.approx(log(frequencies[0] / frequencies[1]), abs=1e-3)


def test_decimal_violations_cancel_exactly():
    result = fitted(one_input([[0.1, 0.3], [0.2, 0.6], [0.4, 1.2]], [5, 3, 1]))
    assert (result.unidentified, result.proved) == (("A", "B"), True)


def test_an_unfinished_search_is_not_proved(monkeypatch):
    monkeypatch.setattr(maxent_weights, "_STEPS_IF_FINITE", 1)
    monkeypatch.setattr(maxent_weights, "_MOST_STEPS", 1)
    data = one_input([[0], [1]], [9, 1])
    assert (fitted(data).proved, fitted(data, sigma=3).proved) == (False, False)


def test_priors_by_name_and_from_the_file(cli, tmp_path):
    data, path = one_input([[0, 0], [1, 0], [0, 1]], [3, 1, 0]), tmp_path / "data.csv"
    otsolve.write(data, path)
    expected = fitted(data, mu=[0, 4], sigma=[10, 0.5])
    options = "--sigma", "B=0.5", "--sigma", 10, "--mu", "B=4", "--json"
    assert cli("fit", path, "--grammar", "maxent", *options)["weights"] == expected.weights
    own = replace(data, values={"mu": (0, 4), "sigma": (10, 0.5)})
    assert fitted(own).weights == expected.weights
    assert "prior is the file's" in str(fitted(own))
    assert not fitted(own, sigma=inf).attained


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": 0}, "σ of 'A' must be at least"),
        ({"sigma": float("nan")}, "σ of 'A' must be at least"),
        ({"mu": inf, "sigma": 1}, "μ of 'A' must lie within"),
        ({"mu": 2}, "has a μ but no σ"),
        ({"sigma": [1, 2, 3]}, "2 numbers"),
        ({"sigma": "10"}, "is a number"),
        ({"sigma": {"Z": 1}}, "no constraint 'Z'"),
        ({"drop": "Z*"}, "no constraint's name begins"),
        ({"given": "A >> B"}, "only for sampling grammars"),
        ({"folds": 5}, "observed tokens, which is 4"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        fitted(one_input([[0, 0], [1, 0]], [3, 1]), **options)


def test_data_that_maxent_cannot_take():
    hidden = Tableau("tata", "abc", [[0], [1], [2]], [5, 5, 1], overt="xxy")
    for data, message in [
        (Tableaux([hidden], "A"), "hidden structure.*'tata'"),
        (replace(one_input([[0], [1]], [3, 1]), pruned_to="ot"), "only the contenders of"),
        (one_input([[0], [1]], [0, 0]), "no candidate has a frequency"),
    ]:
        with pytest.raises(InputError, match=message):
            fitted(data)


def test_the_command_loads_no_slow_library():
    script = (
        "import otsolve, sys; data = otsolve.example('td-aave');"
        "[str(otsolve.fit(data, grammar=g)) for g in ('maxent', 'stochastic')];"
        "print(*{'numba', 'scipy', 'ortools', 'matplotlib'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
