from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import factorial, inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import otsolve
from otsolve import ERC, ERCSet, InputError, Ranking, Tableau, Tableaux
from otsolve.display.rate_plots import plot_reach
from otsolve.examples.catalogue import example_path
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.variation import counted_rates, grammar_search, probabilities
from otsolve.variation.counted_rates import CountedRates
from otsolve.variation.grammar_spaces import ERCSets, PartialOrders, Strata, levels_of
from otsolve.variation.reachable_rates import reachable_rates
from otsolve.variation.stratified_rates import StratifiedRates
from tests import strategies
from tests.oracles import naive, naive_typology

every_grammar = cache(naive_typology.grammars)
KINDS = {"strata": Strata(4), "partial": PartialOrders(4), "ercs:2": ERCSets(4, 2)}


def orders_of(grammar, size):
    return frozenset(naive.fitting(ERCSet([ERC(*row) for row in grammar], "ABCDEF"[:size])))


def sampled_tableaux(seed, size=4):
    """Tableaux with noisy counts on some of the candidates that can win."""
    rng = np.random.default_rng(seed)
    tableaux = []
    for number in range(3):
        marks = rng.permuted(np.eye(size, dtype=int), axis=1)[:3] + rng.integers(0, 2, (3, size))
        counts = np.zeros(3)
        for _ in range(6):
            winner = naive.winners(Tableau("", "abc", marks), rng.permutation(size))[-1]
            counts[winner] += rng.integers(1, 40)
        tableaux.append(Tableau(f"in{number}", "abc", marks, counts))
    return Tableaux(tableaux, map(str, range(size)))


@given(strategies.tableaux(), st.data())
def test_probabilities_match_brute_force(tableaux, data):
    size, constraints = len(tableaux.constraints), tableaux.constraints
    rows = data.draw(st.lists(st.text("eWWL", min_size=size, max_size=size), max_size=2))
    if orders := naive.fitting(ercs := ERCSet(rows, constraints)):
        found = {mapping: p for mapping, p in probabilities(tableaux, ercs).items() if p}
        assert found == naive_typology.probabilities(tableaux, orders)
    else:
        with pytest.raises(InputError, match="no ranking satisfies"):
            probabilities(tableaux, ercs)
    bag = data.draw(st.lists(st.permutations(range(size)), min_size=1, max_size=4))
    rankings = [Ranking.from_order(order, constraints) for order in bag]
    for multiset in rankings, Counter(map(str, rankings)):
        found = {m: p for m, p in probabilities(tableaux, rankings=multiset).items() if p}
        assert found == naive_typology.probabilities(tableaux, bag)


@given(strategies.tableaux(), st.data())
def test_rates_under_strata_match_the_counts(tableaux, data):
    size = len(tableaux.constraints)
    given = ERCSet(data.draw(st.lists(st.text("eWWL", min_size=size, max_size=size), max_size=1)))
    given = ERCSet(given.rows, tableaux.constraints)
    conditions = [t.ercs(row) for t in tableaux for row in range(len(t.candidates))]
    if conditions := [rows for rows in conditions if otsolve.logic.is_consistent(given + rows)]:
        every = np.concatenate(list(Strata(size).every(1000)))
        counted, stratified = CountedRates(conditions, given), StratifiedRates(conditions, given)
        for ours, theirs in zip(stratified.rates(every), counted.rates(every), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-12)
        one = every[data.draw(st.integers(0, len(every) - 1))]
        assert stratified.counts(levels_of(one.tolist())) == counted.counts(one[None])[0].tolist()


def test_wide_strata():
    marks = np.zeros((2, 80), int)
    marks[:, :4], marks[:, 40:] = [[1, 1, 0, 0], [0, 0, 1, 0]], [[0], [1]]
    wide = Tableaux([Tableau("in", "ab", marks)], map(str, range(80)))
    strata = Ranking((2**40 - 1, 2**80 - 2**40), wide.constraints)
    assert list(probabilities(wide, strata).values()) == [Fraction(1, 3), Fraction(2, 3)]


def test_tableau_30():
    six = otsolve.example("riggle-six")
    strata = Ranking.from_names([["C1", "C2"], "C3"], six.constraints)
    cases = ("C1 >> {C2, C3}", "ab"), (strata, "ac"), ("C1 >> C3", "abc"), ("WWL", "abcd")
    for grammar, variants in cases:
        found = {output: p for (_, output), p in probabilities(six, grammar).items() if p}
        assert found == dict.fromkeys(variants, Fraction(1, len(variants)))


@pytest.mark.parametrize("name", KINDS)
def test_kinds_list_and_step_within_themselves(name):
    kind, expected = KINDS[name], every_grammar(name, 4)
    listed = [grammar for batch in kind.every(100) for grammar in batch.tolist()]
    assert {orders_of(grammar, 4) for grammar in listed} - {frozenset()} == expected
    if name != "ercs:2":
        assert len(listed) == len(expected)
        members = {tuple(map(tuple, grammar)) for grammar in listed}
        assert set().union(*map(kind.neighbours, members)) == members


def test_sets_of_three_ercs_are_each_listed_once():
    listed = [frozenset(map(tuple, g)) for batch in ERCSets(3, 3).every(7) for g in batch.tolist()]
    assert len(listed) == len(set(listed)) == 1 + 12 + 66 + 220


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_best_grammars_match_brute_force(name, seed, monkeypatch):
    tableaux = sampled_tableaux(seed)
    least = min(naive_typology.chi_square(tableaux, g) for g in every_grammar(name, 4))
    best = otsolve.fit(tableaux, grammar=name)
    assert (best.chi_square, best.proved) == (pytest.approx(least), True)
    assert frozenset(orders := naive.fitting(best.ercs)) in every_grammar(name, 4)
    assert naive_typology.chi_square(tableaux, orders) == pytest.approx(least)

    for module in counted_rates, grammar_search:
        monkeypatch.setattr(module, "LARGEST_TABULATED", 0)
    assert otsolve.fit(tableaux, grammar=name) == best
    monkeypatch.undo()
    monkeypatch.setattr(grammar_search, "_MICROSECONDS_TO_TRY_ALL", 0)
    climbed = otsolve.fit(tableaux, grammar=name, effort=0.3)
    assert (climbed.chi_square, climbed.proved) == (pytest.approx(least), False)
    assert climbed.to_json()["proved"] is False


def test_given_rankings_join_every_grammar():
    tableaux, fixed = sampled_tableaux(0), orders_of([(1, 2)], 4)
    grammars = {grammar & fixed for grammar in every_grammar("ercs:1", 4)} - {frozenset()}
    least = min(naive_typology.chi_square(tableaux, grammar) for grammar in grammars)
    best = otsolve.fit(tableaux, grammar="ercs:1", given="0 >> 1")
    assert best.chi_square == pytest.approx(least)
    assert set(naive.fitting(best.ercs)) <= fixed


@pytest.mark.parametrize(
    ("dialect", "pair", "rankings", "deletion", "chi_square", "least"),
    [
        ("aave", "WLWWeL eeLLWL", 102, "13/17 5/17 13/17", 0.260, 0.073),
        ("tejano", "WLWWWW eLeWWe", 480, "5/8 1/4 11/24", 0.170, 0.170),
        ("chicano", "WeeWLe LLWeeW", 220, "34/55 5/11 4/11", 0.385, 0.385),
        ("british", "eLLeeW LLWWWe", 152, "17/38 3/38 1/19", 0.410, 0.410),
        ("jamaican", "WeLLWL eWLWeL", 168, "6/7 9/14 5/7", 1.091, 1.091),
    ],
)
def test_table_5(dialect, pair, rankings, deletion, chi_square, least):
    data = otsolve.example(f"td-{dialect}")
    stated = otsolve.fit(data, grammar="given", given=pair.split())
    assert [str(cell.probability) for cell in stated.predicted[1::2]] == deletion.split()
    assert (stated.rankings, round(stated.chi_square, 3)) == (rankings, chi_square)
    best = otsolve.fit(data, grammar="ercs:2")
    assert (round(best.chi_square, 3), best.proved) == (least, True)
    better = ["WWWeeL", "eLeeWe"] if dialect == "aave" else pair.split()
    assert otsolve.logic.equivalent(best.ercs, better)


def test_statistics_agree_with_scipy():
    result = otsolve.fit(otsolve.example("td-british"), grammar="strata")
    observed, expected, tokens = np.array(
        [(cell.observed, cell.expected, cell.tokens) for cell in result.predicted]
    ).T
    statistic, p_value = chisquare(observed, expected, ddof=2)
    goodness = result.goodness
    assert (goodness.chi_square, goodness.p_value) == pytest.approx((statistic, p_value), 1e-12, 0)
    unexplained = np.mean(((observed - expected) / tokens) ** 2) / np.var(observed / tokens)
    assert goodness.r_squared == pytest.approx(1 - unexplained)


def test_banes_grammar_comes_from_the_inputs_that_do_not_vary():
    fixed = Tableau("fixed", "ab", [[0, 1, 0], [1, 0, 0]], [9, 0])
    varying = Tableau("varying", "cd", [[0, 0, 1], [1, 0, 0]], [20, 10])
    result = otsolve.fit(Tableaux([fixed, varying], "ABC"))
    assert (result.ercs.texts, result.proved_best, result.chi_square) == (("WLe",), None, 0)
    opposite = Tableau("opposite", "ab", fixed.violations, [0, 1])
    assert otsolve.fit(Tableaux([fixed, opposite], "ABC")).refuted


def test_a_variant_that_never_wins_does_not_blind_the_search():
    tableau = Tableau("in", "abc", [[0, 0, 1], [1, 0, 0], [1, 1, 1]], [20, 10, 1])
    result = otsolve.fit(Tableaux([tableau], "ABC"), grammar="partial")
    assert [cell.probability for cell in result.predicted] == [Fraction(2, 3), Fraction(1, 3), 0]
    assert (result.chi_square, result.to_json()["chi_square"]) == (inf, None)


def test_many_constraints():
    marks = np.eye(70, dtype=int)[[0, 69]]
    wide = Tableaux([Tableau("in", "ab", marks, [10, 20])], map(str, range(70)))
    result = otsolve.fit(wide, grammar="ercs:1", effort=0.2)
    assert (result.chi_square, result.proved) == (0, False)
    assert factorial(70) > result.rankings > 0


def test_hard_variants_are_charged_for_their_states():
    rng = np.random.default_rng(0)
    rows = [
        "".join(rng.choice(list("Wee"), 20)) + ("e" * i + "L").ljust(14, "e") for i in range(14)
    ]
    hard, easy, free = (ERCSet(some, map(str, range(34))) for some in (rows, rows[:1], []))
    assert CountedRates([hard], free).microseconds > 3 * CountedRates([easy], free).microseconds


def test_a_limit_leaves_the_best_so_far():
    result = otsolve.fit(otsolve.example("td-aave"), grammar="ercs:4", effort=1e6, time_limit=0.2)
    assert (result.stopped, result.proved) == ("time limit reached", False)
    assert result.chi_square < otsolve.fit(otsolve.example("td-aave")).chi_square


@pytest.mark.parametrize("name", KINDS)
def test_reach_matches_brute_force(name):
    fitted = otsolve.fit(tableaux := sampled_tableaux(1), grammar="given")
    groups = [o for o, cell in enumerate(fitted.predicted) if 0 < cell.probability < 1]
    axes = groups[0], groups[-1]
    chances = (naive_typology.probabilities(tableaux, g) for g in every_grammar(name, 4))
    expected = {
        tuple(
            round(1000 * float(each.get(TypologyProblem(fitted.problem).mappings[o], 0)))
            for o in axes
        )
        for each in chances
    }
    reached = reachable_rates(TypologyProblem(fitted.problem), axes, KINDS[name])
    assert reached.complete
    assert set(map(tuple, (1000 * reached.rates).round().tolist())) == expected


def test_plot_places_the_observed_and_fitted_rates():
    fitted = otsolve.fit(sampled_tableaux(1), grammar="strata")
    across, up = fitted.predicted[0], fitted.predicted[-1]
    (axes,) = plot_reach({"$name": fitted}, [across[:2], up[:2]]).axes
    points = {each.get_label(): each.get_offsets().tolist() for each in axes.collections}
    assert points["Observed"] == [[across.observed / across.tokens, up.observed / up.tokens]]
    assert points["Fitted"] == [[float(across.probability), float(up.probability)]]


def test_command_line(cli, tmp_path):
    finnish = example_path("finnish")
    answer = cli("fit", finnish, "--json", "--plot", tmp_path / "reach.svg")
    assert [cell["exact_probability"] for cell in answer["predicted"]] == [
        "2/3",
        "1/3",
        "1/2",
        "1/2",
    ]
    assert "<svg" in (tmp_path / "reach.svg").read_text(encoding="utf-8")
    orders = [" >> ".join(order) for order in permutations(answer["constraints"])]
    listed = cli("fit", finnish, "--json", *(word for o in orders for word in ("--ranking", o)))
    assert listed["predicted"] == answer["predicted"]
    for arguments, message in [
        (["--grammar", "ercs:0"], "N from 1 to 50"),
        (["--grammar", "strata"], "no candidate has a frequency"),
        (["--ranking", "{Ident(high), Ident(low)} >> *Diphthong"], "cannot have ties"),
        (["--plot", tmp_path / "reach.txt"], "must end in"),
        (["--plot", tmp_path / "x.png", *["--axis", "suomi", "x"] * 2], "no input 'suomi'"),
    ]:
        assert message in cli("fit", finnish, *arguments, code=2).stderr


def test_a_perfect_fit_is_still_subject_to_the_tie_rule(cases):
    result = otsolve.fit(cases / "fit-tie.csv", grammar="partial")
    assert (result.ercs.texts, result.rankings, result.proved) == (("WeeeeeL",), 2520, True)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("counts", [(10, 0), (10, 10), (20, 10), (30, 10)])
def test_a_climb_is_proved_only_if_it_has_the_most_rankings(name, counts, monkeypatch):
    tableaux = Tableaux([Tableau("in", "ab", [[0, 0, 0, 1], [1, 0, 0, 0]], counts)], "ABCD")
    best = otsolve.fit(tableaux, grammar=name)
    monkeypatch.setattr(grammar_search, "_MICROSECONDS_TO_TRY_ALL", 0)
    for effort in 1e-9, 0.1:
        climbed = otsolve.fit(tableaux, grammar=name, effort=effort)
        assert not climbed.proved or (climbed.chi_square, climbed.rankings) == (0, best.rankings)
    assert climbed.rankings == best.rankings


def test_a_fitted_grammar_applies_to_other_tableaux():
    fitted = otsolve.fit(Tableaux([Tableau("in", "ab", [[0, 1, 0], [1, 0, 0]], [1, 0])], "ABC"))
    other = Tableaux([Tableau("new", "abc", [[0, 1, 0], [0, 0, 1], [0, 0, 1]])], "ABC")
    assert list(map(str, fitted.grammar.probabilities(other.table))) == ["2/3", "1/6", "1/6"]
    assert fitted.to_dataframe()["expected"].tolist() == [1, 0]


def test_equal_parses_of_one_form_are_counted_once():
    tableau = Tableau("in", "abc", [[0, 1], [0, 1], [1, 0]], [5, 5, 5], overt="xxy")
    assert otsolve.fit(Tableaux([tableau], "AB")).chi_square == 0


def test_a_count_of_over_4300_digits_prints():
    tableau = otsolve.Tableau("x", "ab", np.eye(2, 1600, dtype=int), [1, 1])
    fitted = otsolve.fit(otsolve.Tableaux([tableau], map(str, range(1600))))
    assert len(fitted.to_json()["rankings"]) > 4300
    assert str(fitted.rankings) in repr(fitted)
