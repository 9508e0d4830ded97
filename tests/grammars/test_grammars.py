from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otsolve import ERC, Constraints, ERCSet, InputError, Ranking, Tableau, Tableaux, show, verify
from otsolve.core.candidates import CandidateTable
from otsolve.grammars import Grammar, RankingValues, StrictRanking
from otsolve.grammars.ranking_values import TRIALS
from tests import strategies
from tests.oracles import naive

GANG = Tableaux([Tableau("x", ["win", "lose"], [[0, 1, 1], [1, 0, 0]], [1, 0])], "ABC")


class Halving(Grammar):
    """Each violation halves a candidate's odds, once for each unit of its constraint's weight."""

    constraints = GANG.constraints

    def __init__(self, *weights):
        self.weights = weights

    def probabilities(self, table):
        odds = [Fraction(1, 2 ** int(n)) for n in table.violations @ self.weights]
        return [odds[r] / sum(odds[s] for s in table.rows(i)) for r, i in enumerate(table.input_of)]


class LabelledHalving(Halving):
    def constraint_values(self):
        return {"Weight": self.weights}

    def candidate_values(self, table):
        return {"Harmony": (-table.violations @ self.weights).tolist()}


def test_verify_takes_a_new_kind_of_grammar():
    right, wrong = verify(GANG, Halving(9, 1, 1), Halving(3, 2, 2)).verdicts
    assert (right.consistent, right.proved, right.rates[0].rate) == (True, True, 128 / 129)
    assert wrong.refuted
    assert "x: win ~ lose  the loser wins 66.7% of the time" in str(wrong)
    assert wrong.to_json()["strata"] is None
    assert wrong.to_dataframe()["pair"].tolist() == ["x: win ~ lose"]
    assert "33.3%" in str(verify(GANG, Halving(3, 2, 2), "A >> B >> C"))


def test_show_takes_a_new_kind_of_grammar():
    shown = show(GANG, Halving(3, 2, 2))
    (tableau,) = shown.to_json()["tableaux"]
    assert (tableau["optimal"], tableau["probabilities"]) == ([1], [1 / 3, 2 / 3])
    assert shown.to_dataframe()["probability"].tolist() == [1 / 3, 2 / 3]
    lines = (
        str(show(GANG, LabelledHalving(3, 2, 2))).replace("|", " ").replace(":", " ").splitlines()
    )
    assert [line.split() for line in lines[:4]] == [
        ["x", "A", "B", "C", "Harmony", "Probability"],
        ["Weight", "3", "2", "2"],
        ["win", "*", "*", "-4", "0.3333"],
        ["☞", "lose", "*", "-3", "0.6667"],
    ]


@pytest.mark.parametrize("command", [show, verify])
def test_a_grammar_must_suit_the_data(command):
    with pytest.raises(InputError, match="in the same order"):
        command(Tableaux(GANG, "BAC"), Halving(1, 1, 1))
    with pytest.raises(InputError, match="ERCs"):
        command(ERCSet(["WLL"], "ABC"), Halving(1, 1, 1))


@given(strategies.tableaux(max_size=4), st.data())
def test_a_ranking_shares_each_input_among_its_optimal_candidates(tableaux, data):
    order = data.draw(st.permutations(range(len(tableaux.constraints))))
    expected = []
    for tableau in tableaux:
        winners = naive.winners(tableau, order)
        expected += [Fraction(r in winners, len(winners)) for r in range(len(tableau.candidates))]
    grammar = StrictRanking(Ranking.from_order(order, tableaux.constraints))
    assert grammar.probabilities(tableaux.table) == expected


@settings(max_examples=25)
@given(strategies.tableaux(max_size=4))
def test_noise_agrees_with_evaluating_each_trial(tableaux):
    values, table = range(len(tableaux.constraints)), tableaux.table
    points = np.random.default_rng(3).normal(values, 2, (TRIALS, len(values)))
    expected = np.zeros(len(table))
    for order, times in zip(
        *np.unique((-points).argsort(), axis=0, return_counts=True), strict=True
    ):
        for start, tableau in zip(table.starts, tableaux, strict=False):
            winners = naive.winners(tableau, order.tolist())
            expected[[start + row for row in winners]] += times / TRIALS / len(winners)
    grammar = RankingValues(values, tableaux.constraints, noise=2, seed=3)
    assert grammar.probabilities(table) == pytest.approx(expected)


def test_a_verdict_from_trials_is_not_proved():
    verdict = verify(GANG, RankingValues([120, 100, 100], GANG.constraints, noise=2))
    assert (verdict.consistent, verdict.proved, verdict.noise) == (True, False, 2)


@given(
    st.lists(
        st.text('aB ,;{}>≫⪢"“”\n', min_size=1, max_size=4), min_size=3, max_size=3, unique=True
    )
)
def test_a_ranking_parses_back_whatever_its_names(names):
    ranking = Ranking((0b010, 0b101), Constraints(names))
    assert Ranking.parse(str(ranking), ranking.constraints) == ranking


def test_ercs_parse_back():
    ercs = ERCSet([ERC(1, 2), ERC(0, 0)], "ABC")
    assert [str(erc) for erc in ercs] == ["WLe", "eee"]
    assert ERCSet(map(str, ercs), "ABC") == ercs
    assert repr(ercs.rows[0]) == "ERC.parse('WLe')"


@pytest.mark.parametrize("seed", range(5))
def test_a_row_has_a_chance_just_if_some_trial_picks_it(seed):
    rng = np.random.default_rng(seed)
    table = CandidateTable.stack([rng.integers(0, 3, (30, 4))], 4)
    grammar = RankingValues((100, 99, 97, 60), Constraints("ABCD"), noise=2, seed=seed)
    expected = [share > 0 for share in grammar.probabilities(table)]
    assert [grammar.has_chance(table, row) for row in range(30)] == expected
    assert 0 < sum(expected) < 30
