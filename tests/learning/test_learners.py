from fractions import Fraction
from importlib.resources import files
from math import factorial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import otsolve
from otsolve import Constraints, ERCSet, InputError, Ranking, Tableau, Tableaux
from otsolve.core.candidates import CandidateTable
from otsolve.counting.walk import MarkedRows
from otsolve.learning import RVolumeLearner, chained_tableaux, compress, decompress, make_learner
from otsolve.learning.learners.evaluation import UNDECIDED, TableauBatch
from otsolve.learning.learners.hypotheses import StratifiedHierarchy
from otsolve.learning.learners.names import BATCH, ONLINE, RULES
from otsolve.learning.learners.update_rules import from_units, in_units, train_vector
from tests import strategies
from tests.oracles import naive, naive_learning

EXAMPLES = files("otsolve.examples")
PATER = EXAMPLES / "pater.txt"


def batch_of(tableaux, size):
    return TableauBatch.of(CandidateTable.stack(tableaux, size))


def profiles(size):
    return st.lists(
        st.lists(st.integers(0, 2), min_size=size, max_size=size), min_size=1, max_size=5
    )


@st.composite
def training_sets(draw):
    """A target ranking and the violations of some tableaux."""
    size = draw(st.integers(1, 5))
    return draw(st.permutations(range(size))), draw(st.lists(profiles(size), max_size=8))


def marked(target, tableaux):
    wins = (np.eye(len(marks))[naive_learning.best(marks, target)] for marks in tableaux)
    data = [
        Tableau(f"in{i}", "abcde"[: len(marks)], marks, frequencies)
        for i, (marks, frequencies) in enumerate(zip(tableaux, wins, strict=True))
    ]
    return Tableaux(data, Constraints.numbered(len(target)))


def test_rvl_follows_riggles_three_steps(cli):
    answer = cli("learn", EXAMPLES / "riggle-steps.txt", "-l", "rvl", "--trace", "--json")
    steps = [(step["predicted"], step["volume"], step["rankings"]) for step in answer["trace"]]
    assert steps == [("a", "2/3", "8"), ("d", "5/8", "3"), ("e", "2/3", "1")]
    assert answer["ercs"] == ["LLeW", "WeLe", "LWLe"]
    assert (answer["mistakes"], answer["strata"]) == (3, [["C4"], ["C2"], ["C1"], ["C3"]])


@given(training_sets())
def test_rvl_is_the_halving_algorithm_and_keeps_its_bound(training_set):
    target, tableaux = training_set
    ours = RVolumeLearner(ERCSet(["e" * len(target)]).informative())
    listed, mistakes = naive_learning.Halving(len(target)), 0
    for marks in tableaux * 2:
        guess, winner = ours.predict(np.array(marks)), naive_learning.best(marks, target)
        assert guess == listed.predict(marks)
        if marks[guess] != marks[winner]:
            mistakes += 1
            ours.update(np.array(marks), winner, guess)
            listed.update(marks, winner)
    assert ours.hypothesis.rows == listed.rows
    assert ours.viable == len(listed.viable)
    assert 2**mistakes <= 2 ** len(listed.rows) <= factorial(len(target))


def test_rvl_takes_the_largest_volume_in_a_circle():
    circle = np.array([[3, 3, 3], [2, 0, 1], [1, 2, 0], [0, 1, 2]])
    learner = RVolumeLearner(ERCSet(["eee"]))
    assert learner.condorcet_winner(circle) is None
    assert learner.predict(circle) == 1
    learner.update(circle, 3, 1)
    assert learner.predict(circle) == 3
    with pytest.raises(InputError, match="no ranking"):
        learner.update(circle, 0, 3)


@given(training_sets())
def test_compression_loses_no_winner(training_set):
    data = marked(*training_set)
    rows = compress(data)
    assert 2 ** len(rows) <= factorial(len(data.constraints))
    bare = [Tableau(t.input, t.candidates, t.violations) for t in data]
    restored = decompress(Tableaux(bare, data.constraints), rows.texts)
    assert [t.observed for t in restored] == [naive.winners(t, training_set[0]) for t in data]


def test_compression_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="no winner"):
        compress(chained_tableaux(3))
    with pytest.raises(InputError, match="not the compression"):
        decompress(chained_tableaux(3), ["WeL"])


def test_no_ranking_gives_what_rvl_and_edcd_predict_in_the_circle():
    data = otsolve.read(EXAMPLES / "riggle-circle.txt")
    for name in ("rvl", "edcd"):
        learner = make_learner(name, ERCSet(["eee"]), np.random.default_rng(0))
        assert [learner.predict(tableau.violations) for tableau in data] == [0, 0, 0]
    assert not naive.fitting(ERCSet([t.ercs(0)[0] for t in data], data.constraints))


@pytest.mark.parametrize("size", [2, 4, 7])
def test_the_chain_is_shattered(size):
    assert len(list(otsolve.languages.all_winners(chained_tableaux(size)))) == 2 ** (size - 1)


def test_the_bundled_chain_is_the_chain():
    bundled = otsolve.read(EXAMPLES / "riggle-chain.txt")
    assert [t.violations.tolist() for t in bundled] == [
        t.violations.tolist() for t in chained_tableaux(4)
    ]


@given(st.data(), strategies.erc_sets(max_size=5, consistent=True))
def test_unanimous_winners_are_those_of_every_fitting_ranking(data, ercs):
    tableaux = data.draw(st.lists(profiles(ercs.size), min_size=1, max_size=4))
    found = batch_of(list(map(np.array, tableaux)), ercs.size).unanimous_winners(
        MarkedRows.of(ercs)
    )
    for marks, winner in zip(tableaux, found, strict=True):
        possible = {naive_learning.best(marks, order) for order in naive.fitting(ercs)}
        assert winner == (possible.pop() if len(possible) == 1 else UNDECIDED)


@given(st.data(), st.lists(st.integers(0, 2), min_size=1, max_size=5))
def test_pooling_adds_violations_within_strata(data, values):
    marks = data.draw(profiles(len(values)))
    batch = batch_of([np.array(marks)] * 100, len(values))
    winners = batch.pooled_winners(np.array(values), np.random.default_rng(0))
    best = naive_learning.pooled_best(marks, values)
    assert set(winners[:, 0]) == set(best) >= set(winners[:, 1])
    tie = any(marks[row] != marks[best[0]] for row in best)
    assert {marks[one] != marks[other] for one, other in winners} == {tie}


def test_demotion_moves_the_ls_in_the_stratum_of_the_highest_w_too():
    hierarchy = StratifiedHierarchy(Constraints("ABCD"))
    for row in ([1, -1, 0, -1], [0, 1, -1, -1]):
        hierarchy.learn(np.int8(row))
    assert str(hierarchy.ranking()) == "A >> B >> {C, D}"
    orders = hierarchy.draw(1000, np.random.default_rng(0))
    seen, counts = np.unique(orders, axis=0, return_counts=True)
    assert seen.tolist() == [[0, 1, 2, 3], [0, 1, 3, 2]]
    assert chisquare(counts).pvalue > 0.001


@given(st.data(), strategies.erc_sets(consistent=True), st.sampled_from(RULES))
def test_update_rules_are_exact(data, ercs, rule):
    expected = tuple(data.draw(st.lists(st.integers(0, 3), min_size=ercs.size, max_size=ercs.size)))
    values = in_units(expected)
    for text in ercs.texts * 3:
        row = np.int8([["LeW".index(mark) - 1 for mark in text]])
        before, expected = expected, naive_learning.updated(expected, text, rule)
        assert train_vector(values, row, np.array([0]), rule) == (before != expected)
        assert from_units(values) == tuple(map(float, expected))


@pytest.mark.parametrize(("name", "share"), [("uniform-constant", 5 / 8), ("rvl6", 1.0)])
def test_a_sample_matches_the_volume_and_a_majority_vote_maximises_it(name, share):
    learner = make_learner(name, ERCSet(["LLeW"]), np.random.default_rng(0))
    guesses = learner.predict_each(batch_of([np.array([[0, 0, 1, 0], [1, 0, 0, 0]])] * 2000, 4))
    assert guesses.mean() == pytest.approx(share, abs=0.04)


def test_a_majority_vote_names_the_row_among_bounded_candidates():
    marks = np.array([[2, 2, 2]] * 9 + [[0, 1, 1], [2, 2, 2], [1, 0, 0]])
    assert make_learner("rvl6", ERCSet(["eee"]), np.random.default_rng(0)).predict(marks) == 11


@pytest.mark.parametrize("name", [n for n in BATCH + ONLINE if n not in ("gla", "rvl4")])
@settings(max_examples=15)
@given(training_set=training_sets(), shuffle=st.booleans())
def test_converged_strata_give_the_data(name, training_set, shuffle):
    data = marked(*training_set)
    run = otsolve.learn(data, name, shuffle=shuffle)
    rows = [row for tableau in data for row in tableau.ercs(tableau.observed[0])]
    assert run.converged == (not run.ranking.failures(rows))
    assert run.converged or (name.startswith("edcd") and run.status == "stalled")
    if name.startswith(("edcd", "strata")):
        size = len(data.constraints)
        assert run.mistakes <= size * (size - 1) // 2


@pytest.mark.parametrize("name", ["rvl0", "rvl1", "strata-constant", "edcd", "calibrated"])
def test_more_constraints_than_a_word_holds(name):
    rows = ["e" * i + "WL" + "e" * (68 - i) for i in range(58, 69)]
    run = otsolve.learn(rows, name)
    assert run.converged
    assert [stratum[-1] for stratum in run.strata][-11:] == [f"C{n}" for n in range(60, 71)]


@pytest.mark.parametrize("order", [(), ("--shuffle",)])
def test_the_gla_fails_on_paters_chain_where_the_calibrated_rule_succeeds(cli, order):
    gla = cli("learn", PATER, "-l", "gla", "--max-mistakes", 2000, *order, "--json", code=3)
    assert (gla["converged"], gla["mistakes"]) == (False, 2000)
    assert gla["failures"]
    values = gla["values"]
    assert values["C1"] + values["C2"] == values["C4"] + values["C5"]
    calibrated = cli("learn", PATER, "-l", "calibrated", *order, "--json")
    assert calibrated["strata"] == [[f"C{n}"] for n in range(1, 6)]


def test_pooling_stalls_and_says_so(cli):
    # Two Ws outweigh one L, so pooling never errs, and never learns that one must be higher.
    outcome = cli("learn", "-e", "WWL", "-l", "edcd", code=1)
    assert "did not converge" in outcome.stdout
    assert cli("learn", "-e", "WWL", "-l", "strata-constant", "--json")["mistakes"] == 1


def test_batch_learners_and_given(cli):
    rows = ["WeeLeee", "eWeeLLL", "eeWeLLL"]
    options = [word for row in rows for word in ("-e", row)]
    faith = [word for name in ("C1", "C2", "C3") for word in ("--faith", name)]
    assert cli("learn", *options, *faith, "-l", "BCD", "--json")["mu"] == 10
    for name in ("rcd", "lfcd", "rvl", "strata-error", "magri"):
        answer = cli("learn", "-e", "WLe", "--given", "C2 >> C3", "-l", name, "--json")
        assert answer["strata"] == [["C1"], ["C2"], ["C3"]]


def test_a_conflict_is_the_answer_of_every_learner(cli):
    for name in ("rcd", "gla"):
        answer = cli("learn", "-e", "WL", "-e", "LW", "-l", name, "--json", code=1)
        assert (answer["conflict"], answer["strata"]) == (["row 1", "row 2"], None)


def test_initial_values_and_their_trace():
    data = ERCSet(["WeL"], ["Max", "Dep", "NoCoda"])
    run = otsolve.learn(data, "calibrated", initial=["3,0,0", "dep=0.25"], trace=True)
    assert [step.values for step in run.trace][:2] == [(0.5, 0.25, 2), (1, 0.25, 1)]
    assert run.values == (Fraction(3, 2), 0.25, 0)
    assert "1.5" in str(run)


@pytest.mark.parametrize(("rows", "name"), [(PATER, "gla"), (["WL" + "e" * 50], "rvl9")])
def test_a_time_limit_keeps_the_state(rows, name):
    run = otsolve.learn(rows, name, max_mistakes=10**12, time_limit=0.3)
    assert (run.stopped, run.status) == ("time limit reached", "unfinished")


class MoveToFront:
    def __init__(self, given, rng):
        self.constraints, self.order = given.constraints, list(range(given.size))

    def predict(self, violations):
        return naive_learning.best(violations.tolist(), self.order)

    def update(self, violations, winner, guess):
        self.order.sort(key=lambda c: violations[winner, c] >= violations[guess, c])

    def ranking(self):
        return Ranking.from_order(self.order, self.constraints)


def test_a_learner_of_ones_own():
    run = otsolve.learn(["LWe", "eLW"], MoveToFront)
    assert (run.learner, run.mistakes, run.ranking.order) == ("MoveToFront", 2, (2, 1, 0))


@pytest.mark.parametrize("guess", [2, -1, 0.0, None, []])
def test_a_guess_must_be_a_row(guess):
    wild = type("Wild", (MoveToFront,), {"predict": lambda self, violations: guess})
    with pytest.raises(InputError, match="rows from 0 to 1"):
        otsolve.learn(["WL"], wild)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-l", "edc"], "perhaps 'edcd'"),
        (["-l", "rvl", "--initial", "1,0,0"], "no ranking values"),
        (["-l", "gla", "--initial", "1,0"], "three values"),
        (["-l", "gla", "--initial", "C1=nan"], "is a number"),
        (["-l", "gla", "--initial", "C9=1"], "no constraint 'C9'"),
    ],
)
def test_bad_options(cli, options, cause):
    assert cause in cli("learn", "-e", "WL", *options, code=2).stderr


def test_violations_that_a_float_would_confuse_are_refused():
    huge = Tableau("x", "ab", [[2**53 + 1, 0], [2**53, 1]], [0, 1])
    with pytest.raises(InputError, match="violations below"):
        otsolve.learn(Tableaux([huge], "AB"), "demotion")


def test_pooled_fractions_tie_as_whole_numbers_do():
    for marks in [[0, 0, 3], [1, 2, 0]], [[0, 0, 0.3], [0.1, 0.2, 0]]:
        run = otsolve.learn(Tableaux([Tableau("x", "ab", marks, [1, 0])], "ABC"), "edcd")
        assert (run.status, run.mistakes) == ("converged", 1)


def test_a_run_as_a_table_and_what_it_proves():
    run = otsolve.learn(["LW"], "magri")
    assert run.to_dataframe().to_numpy().tolist() == [["C2", 1, 1], ["C1", 2, -1]]
    unfinished = otsolve.learn(PATER, "gla", max_mistakes=50)
    assert (run.proved, unfinished.proved) == (True, False)
    assert "Gave up: no convergence in 50 mistakes." in unfinished.notes


@pytest.mark.parametrize("learner", ["bcd", "lfcd"])
def test_a_biased_learner_asks_about_a_doubtful_class(cli, tmp_path, learner):
    path = tmp_path / "data.csv"
    path.write_text("input,output,frequency,Fill,Onset\nx,a,1,0,1\nx,b,0,1,0\n")
    asked = cli("learn", path, "-l", learner, code=2).output
    assert "is 'Fill' faithfulness?" in asked
    assert "--faith Fill" in asked
    assert cli("learn", path, "-l", learner, "--faith", "Fill", "--json")["mu"] == 1
    assert cli("learn", path, "-l", learner, "--faith", "none", "--json")["mu"] == 0
    assert cli("learn", path, "-l", "rcd", "--json")["converged"]
