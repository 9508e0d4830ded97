"""The GLA and EDCD on drawn data: noise, plasticity and robust interpretive parsing."""

import json
from collections import Counter
from itertools import permutations
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from benchmarks.suites import parsing
from otsolve import InputError, Tableau, Tableaux
from tests.oracles import naive_parsing as naive

NAMES = ["A", "B", "C", "D"]
VARIABLE = Tableaux([Tableau("pat", ["pa", "pat"], [[1, 0], [0, 1]], [3, 1])], ["Max", "NoCoda"])


def hidden_data(seed, inputs=3, size=7):
    """Random tableaux whose candidates are labelled by their rows, and are heard as x, y or z."""
    rng, tableaux = np.random.default_rng(seed), []
    for input in range(inputs):
        overt = rng.choice(list("xyz"), size).tolist()
        heard = [form == overt[0] for form in overt]
        marks = rng.integers(0, 3, (size, len(NAMES)))
        tableaux.append(Tableau(f"in{input}", map(str, range(size)), marks, heard, overt))
    return Tableaux(tableaux, NAMES)


def is_parse(tableau, row):
    return any((tableau.violations[row] == tableau.violations[p]).all() for p in tableau.observed)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["gla", "edcd", "edcd-lots"]))
def test_each_step_and_the_verdict_follow_the_definition(seed, learner):
    data = hidden_data(seed)
    run = otsolve.learn(data, learner, noise=0, plasticity=1, tableaux=40, trace=True, seed=seed)
    values = [100] * len(NAMES)
    for mistake in run.trace:
        tableau, winner, guess = data[mistake.pair.input], *map(int, mistake.pair[1:])
        marks = tableau.violations.tolist()
        assert guess in naive.optimal(marks, range(len(marks)), values)
        assert not is_parse(tableau, guess)
        assert winner in naive.optimal(marks, tableau.observed, values)
        values = naive.updated(values, marks[winner], marks[guess], learner, 1)
        assert list(mistake.values) == values
    assert (list(run.values), run.mistakes) == (values, len(run.trace))
    orders = [o for o in permutations(range(4)) if [values[c] for c in o] == sorted(values)[::-1]]
    fits = all(is_parse(t, t.optimal(order)[0]) for order in orders for t in data)
    assert (run.converged, run.refuted) == (fits, not fits)


def test_strata_fit_if_each_refinement_picks_some_parse():
    tableau = Tableau("i", "abc", [[0, 2], [2, 0], [1, 3]], [1, 1, 0], "xxy")
    assert otsolve.learn(Tableaux([tableau], "AB"), "edcd", tableaux=5).converged


def test_noisy_mistakes_are_as_frequent_as_by_the_definition():
    data, values, count = hidden_data(3, inputs=1, size=9), [100, 101, 99, 102], 4000
    initial = dict(zip(NAMES, values, strict=True))
    run = otsolve.learn(data, "gla", initial=initial, plasticity=1e-9, tableaux=count, trace=True)
    marks, expected = data[0].violations.tolist(), Counter()
    for points in np.random.default_rng(0).normal(values, 2, (count, 4)).tolist():
        guess = naive.optimal(marks, range(len(marks)), points)[0]
        if not is_parse(data[0], guess):
            expected[naive.optimal(marks, data[0].observed, points)[0], guess] += 1
    found = Counter(tuple(map(int, mistake.pair[1:])) for mistake in run.trace)
    assert len(expected) > 1
    assert all(abs(found[pair] - expected[pair]) < 0.04 * count for pair in found | expected)


@pytest.mark.parametrize("noise", [1, 2])
def test_the_gla_matches_frequencies(noise):
    run = otsolve.learn(VARIABLE, "gla", noise=noise)
    gap = NormalDist(0, noise * 2**0.5).inv_cdf(0.75)
    assert run.values[1] - run.values[0] == pytest.approx(gap, abs=0.15)
    assert (run.status, run.tableaux, run.proved, run.refuted) == (
        "finished",
        400_000,
        False,
        False,
    )
    assert run.grammar.probabilities(VARIABLE.table)[0] == pytest.approx(0.75, abs=0.02)
    assert json.loads(json.dumps(run.to_json()))["noise"] == noise
    assert otsolve.show(VARIABLE, ranking=run).grammar.noise == noise


def test_inputs_are_drawn_by_frequency():
    rows = [[1, 0], [0, 0]]  # The observed form is harmonically bounded, so it is always missed.
    data = Tableaux([Tableau(name, "ab", rows, [n, 0]) for name, n in [("x", 9), ("y", 1)]], "AB")
    run = otsolve.learn(data, "edcd", tableaux=1000, trace=True)
    assert 860 < sum(mistake.pair.input == "x" for mistake in run.trace) < 940
    assert (run.mistakes, run.values) == (1000, (100, 100))


def test_a_trace_or_a_limit_changes_no_step():
    options = {"tableaux": 300, "plasticity": "2,0.2", "seed": 5}
    traced = otsolve.learn(VARIABLE, "gla", trace=True, **options)
    assert otsolve.learn(VARIABLE, "gla", **options).values == traced.values
    cut = otsolve.learn(VARIABLE, "gla", max_mistakes=7, **options)
    assert (cut.status, cut.mistakes, cut.values) == ("unfinished", 7, traced.trace[6].values)
    steps = np.abs(np.diff([100] + [mistake.values[0] for mistake in traced.trace]))
    assert steps == pytest.approx([2 if m.step <= 150 else 0.2 for m in traced.trace])


def test_given_rankings_are_held_apart():
    run = otsolve.learn(VARIABLE, "gla", given="Max >> NoCoda", tableaux=100)
    assert run.values[0] - run.values[1] == pytest.approx(20)
    circle = ["Max >> NoCoda", "NoCoda >> Max"]
    assert otsolve.learn(VARIABLE, "gla", given=circle).status == "inconsistent"


def test_ercs_and_data_with_no_winner():
    assert otsolve.learn(["WLe", "eWL"], "gla", noise=2).strata == (("C1",), ("C2",), ("C3",))
    unobserved = Tableaux([Tableau("i", "ab", [[0, 1], [1, 0]])], "AB")
    assert otsolve.learn(unobserved, "gla", noise=2).mistakes == 0


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("rvl", {"noise": 2}, "goes with gla"),
        ("rcd", {}, "hidden structure"),
        ("gla", {"noise": float("nan")}, "a number from 0 to 1,000,000"),
        ("gla", {"plasticity": "2,x"}, "numbers above 0"),
        ("gla", {"plasticity": []}, "numbers above 0"),
        ("gla", {"tableaux": 0.5}, "whole number"),
    ],
)
def test_bad_options(learner, options, message):
    with pytest.raises(InputError, match=message):
        otsolve.learn(hidden_data(0), learner, **options)


@pytest.mark.filterwarnings("ignore:Correct output is harmonically bounded")
@pytest.mark.parametrize(("learner", "rule"), [("gla", "Symmetric all"), ("edcd", "EDCD")])
def test_praat_makes_the_same_updates(learner, rule, tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    call, path, changed = parselmouth.praat.call, tmp_path / "g.OTGrammar", 0
    start = [100.0, 100.3, 100.7, 101.1]
    for seed in range(25):
        (plain,) = hidden_data(seed, inputs=1)
        if len(plain.groups()) < len(plain.candidates):
            continue
        labels = [f"[{form}] \\-> /{row}/" for row, form in enumerate(plain.overt)]
        otsolve.convert(Tableaux([Tableau("i", labels, plain.violations)], NAMES), path)
        grammar = parselmouth.read(str(path))
        for number, value in enumerate(start, 1):
            call(grammar, "Set ranking", number, value, value)
        heard = f"[{plain.overt[0]}]"
        call(grammar, "Learn one from partial output", heard, 0, rule, 1, 0, False, 1)
        theirs = [call(grammar, "Get ranking value", number) for number in range(1, 5)]
        data, options = Tableaux([plain], NAMES), {"noise": 0, "plasticity": 1, "tableaux": 1}
        ours = otsolve.learn(data, learner, initial=dict(zip(NAMES, start, strict=True)), **options)
        assert ours.values == pytest.approx(theirs)
        changed += theirs != start
    assert changed > 4


@pytest.mark.parametrize("rule", [(0, "EDCD"), (2, "Symmetric all")])
def test_verify_judges_what_praat_learns_from_overt_forms(rule, shared, tmp_path):
    praat = pytest.importorskip("parselmouth").praat
    praat.run("random_initializeWithSeedUnsafelyButPredictably (0)")
    system = otsolve.read(shared / "real/praat/Jarosz_TS2000Grammar_secondary.txt")
    parsing.write_for_praat(system, path := tmp_path / "feet.OTGrammar")
    languages, verdicts = list(parsing.languages(shared)), []
    for _, forms in (*languages[:4], languages[-1]):  # No ranking gives the last.
        command = "Learn from partial outputs"
        grammar, _ = parsing.praat_learns(path, forms.values(), command, *rule, data=4000)
        praat.call(grammar, "Evaluate", 1e-9)
        grammar.save(str(learned := tmp_path / "learned.OTGrammar"))
        outputs = {input: praat.call(grammar, "Input to output", input, 1e-9) for input in forms}
        data = parsing.observed(system, forms)
        verdict = otsolve.verify(data, claim=learned)
        is_right = all(is_parse(t, int(outputs[t.input].rpartition("]")[2])) for t in data)
        # EDCD leaves ties, and Praat has tried only one way to break them.
        assert verdict.consistent == is_right or (is_right and rule[1] == "EDCD")
        verdicts.append(verdict.consistent)
    assert any(verdicts)
    assert not verdicts[-1]
