"""Probabilities and statistics go by overt form, whatever ties and in whatever order."""

from collections import Counter
from dataclasses import replace
from itertools import permutations
from math import inf, log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from otsolve import ERCSet, Ranking, Tableau, Tableaux
from otsolve.grammars import MaxEnt, RankingValues
from otsolve.variation.sampling_grammars import ERCGrammar
from tests import strategies
from tests.oracles import naive, naive_likelihood, naive_typology

SEARCHED = "strata", "partial", "ercs:1"


@st.composite
def counted(draw, parses=True):
    """Tableaux with many ties, some of whose inputs vary."""
    data, tableaux = draw(strategies.tied_tableaux(max_size=3)), []
    for t in data:
        if not parses:
            t = replace(t, overt=t.candidates)
        counts = {form: draw(st.sampled_from([0, 0, 1, 5])) for form in sorted(set(t.overt))}
        if any(counts.values()) and draw(st.booleans()):
            t = replace(t, frequencies=[counts[form] for form in t.overt])
        tableaux.append(t)
    return replace(data, tableaux=tuple(tableaux))


def drawing_from(orders):
    def probabilities(tableau):
        shares = [0] * len(tableau.candidates)
        for order in orders:
            for row in (winners := naive.winners(tableau, order)):
                shares[row] += 1 / len(orders) / len(winners)
        return shares

    return probabilities


def brute_force(grammar):
    """A function from a tableau to the probability of each row."""
    if isinstance(grammar, MaxEnt):
        return lambda t: naive_likelihood.maxent_probabilities(t, grammar.weights)
    if isinstance(grammar, RankingValues):
        return lambda t: naive_likelihood.stochastic_probabilities(t, grammar.values, grammar.noise)
    parts = getattr(grammar, "parts", [grammar])
    return drawing_from([order for part in parts for order in naive.fitting(part.ercs)])


def by_form(data, probabilities):
    """For each input and overt form: its tokens, those of its input, and its probability."""
    cells = {}
    for t in data:
        counts, shares = dict(zip(t.overt, t.frequencies, strict=True)), Counter()
        for form, share in zip(t.overt, probabilities(t), strict=True):
            shares[form] += share
        cells |= {(t.input, f): (n, sum(counts.values()), shares[f]) for f, n in counts.items()}
    return cells


def chi_square(cells):
    pairs = [(count, tokens * share) for count, tokens, share in cells.values()]
    return sum((o - e) ** 2 / e if e else inf if o else 0 for o, e in pairs)


def figures(fit):
    cells = {(cell.input, cell.output): cell.probability for cell in fit.predicted if cell.tokens}
    return cells | {name: getattr(fit, name) for name in ("log_likelihood", "mean_error", "aic")}


@pytest.mark.parametrize("kind", ["categorical", *SEARCHED, "stochastic", "maxent"])
@settings(max_examples=30)
@given(data=st.data())
def test_a_fit_goes_by_overt_form_in_any_order(kind, data):
    tableaux = data.draw(counted(parses=kind != "maxent"))
    fit = otsolve.fit(tableaux, grammar=kind)
    other = otsolve.fit(data.draw(strategies.shuffled(tableaux)), grammar=kind)
    assert figures(other) == pytest.approx(figures(fit), abs=1e-4)
    if kind == "stochastic":
        assert other.values == fit.values
    if kind in SEARCHED:
        assert set(other.ercs.over(tableaux.constraints)) == set(fit.ercs)
    if fit.grammar:
        probabilities = brute_force(fit.grammar)
        cells = by_form(tableaux, probabilities)
        shares = [float(cell.probability) for cell in fit.predicted]
        assert shares == pytest.approx([share for *_, share in cells.values()], abs=1e-4)
        if all(share > 0.01 for count, _, share in cells.values() if count):
            assert fit.chi_square == pytest.approx(chi_square(cells), 1e-2, 1e-2)
            expected = naive_likelihood.log_likelihood(tableaux, probabilities)
            assert fit.log_likelihood == pytest.approx(expected, abs=1e-2)


@given(counted(), st.sampled_from(SEARCHED))
def test_the_search_finds_the_least_chi_square_by_overt_form(data, kind):
    grammars = naive_typology.grammars(kind, len(data.constraints))
    least = min(chi_square(by_form(data, drawing_from(orders))) for orders in grammars)
    assert otsolve.fit(data, grammar=kind).chi_square == pytest.approx(least)


@given(strategies.tied_tableaux())
def test_stochastic_ot_does_as_well_as_any_one_ranking(data):
    orders = permutations(range(len(data.constraints)))
    best = max(naive_likelihood.log_likelihood(data, drawing_from([order])) for order in orders)
    assert otsolve.fit(data, grammar="stochastic").log_likelihood >= best - 1e-3


@pytest.mark.parametrize("kind", ["maxent", "stochastic", "sampling"])
@settings(max_examples=30)
@given(data=st.data())
def test_verified_rates_go_by_overt_form_in_any_order(kind, data):
    tableaux = data.draw(counted())
    numbers = {name: data.draw(st.integers(0, 4)) for name in tableaux.constraints.names}

    def judged(tableaux):
        constraints = tableaux.constraints
        values = [numbers[name] for name in constraints.names]
        grammar = {
            "maxent": MaxEnt(values, constraints),
            "stochastic": RankingValues(values, constraints, 2, integrated=True),
            "sampling": ERCGrammar(
                ERCSet(Ranking.from_values(values, constraints).ercs(), constraints)
            ),
        }[kind]
        return otsolve.verify(tableaux, grammar)

    verdict, other = judged(tableaux), judged(data.draw(strategies.shuffled(tableaux)))
    cells = by_form(tableaux, brute_force(verdict.grammar))
    expected = [(n / tokens, share) for n, tokens, share in cells.values() if n]
    for rate, (observed, share) in zip(verdict.rates, expected, strict=True):
        assert (rate.observed, rate.rate) == pytest.approx((observed, share), abs=1e-4)
    rates = [{rate.winner: rate.rate for rate in each.rates} for each in (verdict, other)]
    assert rates[0] == pytest.approx(rates[1], abs=1e-5)
    assert verdict.consistent == other.consistent
    assert set(verdict.too_rare_at_best) == set(other.too_rare_at_best)


@pytest.mark.parametrize("kind", ["maxent", "stochastic"])
@settings(max_examples=30)
@given(data=counted(parses=False), tolerance=st.sampled_from([0, 0.05, 0.25]))
def test_the_best_numbers_never_fail_though_rounded(kind, data, tolerance):
    fit = otsolve.fit(data, grammar=kind)
    if kind == "maxent":
        claim = MaxEnt([round(weight, 4) for weight in fit.grammar.weights], data.constraints)
    else:
        claim = RankingValues([round(v, 3) for v in fit.grammar.values], data.constraints, noise=2)
    verdict = otsolve.verify(data, claim, tolerance=tolerance)
    if verdict.best_log_likelihood not in (None, -inf):
        assert verdict.consistent


@given(counted(parses=False), st.data())
@settings(max_examples=15)
def test_the_folds_do_not_depend_on_the_order(tableaux, data):
    tens = (replace(t, frequencies=[10 * n for n in t.frequencies]) for t in tableaux)
    tableaux = replace(tableaux, tableaux=tuple(tens))
    one, other = (
        otsolve.fit(each, grammar="maxent", sigma=3, folds=3).cross_validation.log_likelihood
        for each in (tableaux, data.draw(strategies.shuffled(tableaux)))
    )
    assert one == pytest.approx(other, abs=1e-4)


def test_tied_rivals_are_not_credited_to_the_winner(cases):
    verdict = otsolve.verify(cases / "tie-rate.csv", "A=0,B=10", framework="maxent")
    assert verdict.rates[0].rate == pytest.approx(1 / 3, abs=1e-4)
    assert (verdict.consistent, verdict.too_rare_at_best) == (True, ("x: good",))
    assert not otsolve.verify(cases / "tie-rate.csv", "A=10,B=0", framework="maxent").consistent


@pytest.mark.parametrize(("ranking", "ties"), [("A >> B", False), ("B >> A", True)])
def test_a_tie_in_data_that_vary_is_reported_only_if_it_occurs(ranking, ties):
    data = Tableaux([Tableau("x", "abc", [[1, 0], [1, 0], [0, 1]], [5, 0, 5])], "AB")
    fit = otsolve.fit(data, grammar="given", given=ranking)
    for result in fit, otsolve.verify(data, fit):
        assert any("x → b" in str(warning) for warning in result.warnings) == ties


def test_a_form_that_ties_still_fits_under_noise(cases):
    verdict = otsolve.verify(cases / "tie-parse.csv", "Iamb=120,Trochee=100", noise=2)
    assert (verdict.consistent, verdict.rates[0].rate) == (True, 0.5)


@pytest.mark.parametrize("rows", list(permutations(range(3))))
def test_stochastic_ot_picks_the_parse_that_wins_alone(rows, cases, tmp_path):
    header, *lines = (cases / "tie-parse.csv").read_text().splitlines()
    (path := tmp_path / "rows.csv").write_text("\n".join([header, *(lines[r] for r in rows)]))
    fit = otsolve.fit(path, grammar="stochastic")
    assert (fit.log_likelihood, fit.diverging) == (pytest.approx(0, abs=1e-6), ("Trochee",))


def test_equal_predictions_have_equal_statistics(cases):
    for fit in otsolve.fit(cases / "tie-statistic.csv", grammar=["strata", "maxent"]).fits:
        assert (fit.chi_square, fit.goodness.degrees_of_freedom) == (pytest.approx(64), 2)


def test_an_unmarked_parse_counts_for_its_form_only_if_it_ties():
    tableau = Tableau("in", "abc", [[0, 1], [0, 1], [1, 0]], [1, 0, 0], overt="xxx")
    fit = otsolve.fit(Tableaux([tableau], "AB"), grammar="given")
    assert [cell.output for cell in fit.predicted] == ["a or b", "c"]
    assert fit.log_likelihood == pytest.approx(log(1 / 2))


@pytest.mark.parametrize(
    ("weight", "fits"), [(0.619039, True), (0.619, True), (0.62, True), (0.7, False)]
)
def test_the_best_weights_fit_on_the_edge_of_the_tolerance(weight, fits, cases):
    claim = f"*Complex={weight},Max=0"
    verdict = otsolve.verify(cases / "best-on-tolerance.csv", claim, framework="maxent")
    assert verdict.consistent == fits


def test_small_weights_are_printed_closely_enough_to_fit():
    data = Tableaux([Tableau("in", "ab", [[0], [1000]], [74, 26])], "A")
    assert " 0.001046 " in str(otsolve.fit(data, grammar="maxent"))
