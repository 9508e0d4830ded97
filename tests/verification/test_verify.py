import json
import re
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from benchmarks import families
from otsolve import ERCSet, InputError, Ranking, Tableau, Tableaux, verify
from otsolve.formats.loading import load
from otsolve.restrictive.heuristics import bcd, rcd
from otsolve.restrictive.measures import Cost
from otsolve.restrictive.optima import Optimum
from otsolve.verification import grammar_verdicts, restrictiveness
from tests import strategies
from tests.oracles import naive, naive_verify

CODA = ERCSet(["WeL"], ["Max", "Dep", "NoCoda"])
BCD_MISS = ["-e", "WeeLeee", "-e", "eWeeLLL", "-e", "eeWeLLL"]
BCD_MISS += ["--faith", "C1", "--faith", "C2", "--faith", "C3"]


def draw_claim(data, ercs):
    """Random strata, or as often strata that fit."""
    if data.draw(st.booleans()) and (learned := data.draw(st.sampled_from([rcd, bcd]))(ercs)):
        return learned
    depths = data.draw(st.lists(st.integers(0, 3), min_size=ercs.size, max_size=ercs.size))
    levels = [sum(1 << c for c, depth in enumerate(depths) if depth == d) for d in range(4)]
    return Ranking(tuple(levels), ercs.constraints)


def check_rival(verdict, ercs, cost):
    """A better ranking shares no refinement with the claim, and a best refinement is within it."""
    orders = set(naive_verify.refinements(verdict.ranking))
    if rival := verdict.better or verdict.best_refinement:
        assert not rival.failures(ercs)
        theirs = set(naive_verify.refinements(rival))
        assert max(map(cost, theirs)) < max(map(cost, orders))
        assert theirs.isdisjoint(orders) if verdict.better else theirs < orders


@settings(max_examples=200)
@given(strategies.erc_sets(max_size=5), st.data())
def test_verdict_agrees_with_listing_every_refinement(ercs, data):
    claim = draw_claim(data, ercs)
    verdict = verify(ercs, claim, restrictive=True)
    orders, fitting = naive_verify.refinements(claim), naive.fitting(ercs)
    broken = [row for row in ercs if not all(naive.satisfies(order, row) for order in orders)]
    assert [failure.pair for failure in verdict.failures] == [row.origin for row in broken]
    assert verdict.consistent == (not broken)
    assert verdict.share == naive_verify.share(claim, ercs)
    assert verdict.worst_mu == max(naive.mu(order, ercs.constraints) for order in orders)
    assert (verdict.refinement is not None) == (0 < verdict.share < 1)
    if verdict.refinement:
        assert set(naive_verify.refinements(verdict.refinement)) <= set(orders) & set(fitting)
    assert verdict.to_json()["unproved"] == []
    assert str(verdict)
    if not fitting:
        assert verdict.to_json()["conflict"]
        return
    assert verdict.best_mu == min(naive.mu(order, ercs.constraints) for order in fitting)
    assert verdict.refuted == (bool(broken) or verdict.worst_mu > verdict.best_mu)
    rival = verdict.better or verdict.best_refinement
    assert (rival is not None) == verdict.refuted
    if rival:
        assert not rival.failures(ercs)
        assert rival.worst_mu == verdict.best_mu
    if not broken:
        assert (verdict.better is not None) == (verdict.mu > verdict.best_mu)
    pairs = {(above, below) for above, lower in verdict.unforced.items() for below in lower}
    assert pairs == naive_verify.unforced(claim, ercs)


@settings(max_examples=150)
@given(strategies.tableaux(max_size=4), st.data())
def test_overgeneration_agrees_with_listing_every_ranking(tableaux, data):
    ercs = load(tableaux).ercs
    claim = draw_claim(data, ercs)
    verdict = verify(tableaux, claim, restrictive=True, objective="language")
    assert str(verdict)
    if not verdict.consistent:
        return

    def cost(order):
        return len(naive_verify.inventory(tableaux, order)), naive.mu(order, ercs.constraints)

    orders = naive_verify.refinements(claim)
    best, worst = min(map(cost, naive.fitting(ercs))), max(map(cost, orders))
    assert verdict.refuted == (best < worst)
    assert bool(verdict.overgenerated) == (best[0] < worst[0])
    check_rival(verdict, ercs, cost)
    if verdict.overgenerated:
        admitted = set().union(*(naive_verify.inventory(tableaux, order) for order in orders))
        kept = naive_verify.inventory(tableaux, verdict.witness.order)
        assert set(verdict.overgenerated) == admitted - kept


@settings(max_examples=150)
@given(st.data())
def test_the_specific_count_agrees_with_listing_every_ranking(data):
    def candidate():
        onset, elsewhere, *rest = data.draw(st.lists(st.integers(0, 1), min_size=5, max_size=5))
        return [onset, onset + elsewhere, *rest]

    names = ["Ident-Onset", "Ident", "*A", "*B", "*C"]
    marks = [[candidate(), candidate()] for _ in range(3)]
    order = data.draw(st.permutations(range(5)))
    marks = [sorted(rows, key=lambda row: [row[c] for c in order]) for rows in marks]
    tableaux = Tableaux([Tableau(f"i{n}", "ab", m, [1, 0]) for n, m in enumerate(marks)], names)
    ercs = load(tableaux).ercs
    claim = draw_claim(data, ercs)
    verdict = verify(tableaux, claim, restrictive=True, faith=names[:2])
    rows = [row for pair in marks for row in pair]
    is_specific = any(row[0] for row in rows) and any(row[0] < row[1] for row in rows)
    assert verdict.criteria.objective == ("specific" if is_specific else "mu")
    assert str(verdict)
    if not (is_specific and verdict.consistent):
        return

    def cost(order):
        return naive_verify.specific_count(order, 0, 1), naive.mu(order, ercs.constraints)

    costs, worst = (
        list(map(cost, naive.fitting(ercs))),
        max(map(cost, naive_verify.refinements(claim))),
    )
    assert (verdict.specific, verdict.best_specific) == (worst[0], min(costs)[0])
    assert verdict.best_mu == min(mu for _, mu in costs)
    assert verdict.refuted == (min(costs) < worst)
    check_rival(verdict, ercs, cost)


@given(strategies.erc_sets(max_size=5), st.data())
def test_a_basis_is_right_when_the_same_rankings_fit(ercs, data):
    row = st.text("WLe", min_size=ercs.size, max_size=ercs.size)
    kept = [text for text in ercs.texts if data.draw(st.integers(0, 3))]
    claimed = ercs.with_rows(kept + data.draw(st.lists(row, max_size=1)))
    verdict = verify(ercs, claimed)
    ours, theirs = set(naive.fitting(ercs)), set(naive.fitting(claimed))
    assert verdict.consistent == (ours == theirs)
    assert verdict.consistent or verdict.counterexample.order in ours ^ theirs
    assert str(verdict)


def test_each_kind_of_failure_has_its_reason():
    verdict = verify(["LWe", "eWL", "eeL", "WLL"], "C1 >> {C2, C3}")
    assert [failure.reason for failure in verdict.failures] == [
        "C1 (L) outranks C2 (highest W)",
        "C3 (L) ties with C2 (highest W)",
        "C3 (L) is unopposed: no constraint prefers the winner",
    ]


def test_given_rankings_are_held_against_the_claim():
    verdict = verify(CODA, "Max >> NoCoda >> Dep", given="Dep >> Max")
    assert verdict.to_json()["failures"] == ["Dep >> Max"]
    assert verdict.best_mu == 2


def test_the_known_miss_of_bcd_is_caught(cli):
    learned = json.dumps(cli("learn", *BCD_MISS, "--learner", "bcd", "--json"))
    verdict = cli("verify", *BCD_MISS, "--claim", "-", "--json", stdin=learned)
    assert (verdict["consistent"], verdict["mu"], verdict["best_mu"]) == (True, 10, 9)
    cli("verify", *BCD_MISS, "--claim", learned, "--restrictive", code=1)
    cli("verify", *BCD_MISS, "--claim", " >> ".join(verdict["better"]), "--restrictive")


def test_ties_do_not_flatter_a_claim():
    verdict = verify(CODA, "Max >> {Dep, NoCoda}", restrictive=True)
    assert (verdict.mu, verdict.worst_mu, verdict.best_mu, verdict.refuted) == (1, 2, 1, True)
    assert (verdict.better, str(verdict.best_refinement)) == (None, "Max >> NoCoda >> Dep")
    assert "better" not in str(verdict)


@pytest.mark.parametrize(
    ("input", "outcome"), [("pat", "fits, but can be bettered"), ("pa-t-X", "fits")]
)
def test_restrictiveness_is_the_verdict_only_for_phonotactic_data(input, outcome):
    marks = [[0, 0, 1], [1, 0, 0], [1, 1, 0]]
    data = Tableaux([Tableau(input, ["pat", "pa", "ta"], marks, [1, 0, 0])], CODA.constraints)
    text = str(verify(data, "Max >> Dep >> NoCoda"))
    assert re.search("Verdict: +(.*)", text)[1] == outcome
    assert ("only a remark" in text) == ("better" not in text) == (outcome == "fits")
    assert verify(data, "Max >> Dep >> NoCoda", restrictive=True).refuted


def test_a_doubtful_class_is_asked_for_before_judging_restrictiveness():
    data = {"pat": {"☞ pat": {"NoCoda": 1}, "pa": {"Keep": 1}}}
    assert verify(data, "Keep >> NoCoda").consistent
    problem = load(data)
    doubtful = [
        replace(c, inferred="doubtful") if c.name == "Keep" else c for c in problem.constraints
    ]
    with pytest.raises(InputError, match="is 'Keep' faithfulness"):
        verify(replace(problem.data, constraints=doubtful), "Keep >> NoCoda", restrictive=True)


def test_weights_are_never_read_as_an_order(cli, cases):
    gang = cases / "gang.csv"
    verdict = cli("verify", gang, "--claim", cases / "gang-weights.csv", code=1)
    assert "the winner's harmony is -4, and the loser's -3" in verdict.stdout
    numbers = {"A": 3, "B": 2, "C": 2}
    for claim in (numbers, list(numbers.items()), "A=3, B=2, C=2", "name,value\nA,3\nB,2\nC,2"):
        with pytest.raises(InputError, match="as ranking values but not as weights"):
            verify(gang, claim)
        assert verify(gang, claim, noise=0).consistent
    assert verify(gang, "name,ranking value\nA,3\nB,2\nC,2").consistent
    assert verify(gang, {"values": numbers}).consistent
    assert verify(gang, numbers | {"A": 5}).consistent
    assert not verify(gang, numbers | {"A": 1}).consistent


def test_numbers_that_fit_only_as_weights_are_refused():
    data = Tableaux([Tableau("x", "ab", [[1, 0], [0, 2]], [1, 0])], "AB")
    with pytest.raises(InputError, match="as weights but not as ranking values"):
        verify(data, {"A": 3, "B": 2})


def test_the_numbers_in_a_table_are_its_claim(cases):
    gang = otsolve.read(cases / "gang.csv")

    def judged(kind, *numbers):
        data = replace(gang, values={kind: numbers})
        return verify(data, cases / "gang.csv")

    assert judged("ranking values", 3, 2, 2).consistent
    assert not judged("ranking values", 1, 2, 2).consistent
    assert judged("weights", 5, 2, 2).consistent
    assert not judged("weights", 3, 2, 2).consistent
    with pytest.raises(InputError, match="do not say what they are"):
        judged("numbers", 3, 2, 2)
    with pytest.raises(InputError, match="or ranking values to take"):
        verify(gang, cases / "gang.csv")


@pytest.mark.parametrize(
    "command", [["solve"], ["count"], ["basis"], ["typology"], ["sample", "-n", 3]]
)
def test_our_own_answers_are_right(cli, command):
    text = cli("example", "azba-observed").stdout
    answer = json.dumps(cli(*command, "-", "--json", stdin=text))
    strict = ["--restrictive"] * (command == ["solve"])
    assert cli("verify", "-", "--claim", answer, *strict, "--json", stdin=text)["consistent"]


def test_counts_and_their_evidence(cli):
    rows = ["-e", "WeeL", "-e", "WLWL"]
    cli("verify", *rows, "--claim", "9", "--claim", "3/8")
    cli("verify", *rows, "--given", "C1 >> C2", "--claim", "2/3")
    assert cli("verify", *rows, "--claim", "10", "--json", code=1)["actual"] == {"rankings": "9"}


def test_a_basis_names_what_is_spare_missing_and_unsupported():
    data = ["WLee", "eWLe"]
    assert verify(data, "WLee eWLe WeLe").redundant.texts == ("WeLe",)
    wrong = verify(data, "WLee eeWL").to_json()
    assert (wrong["failures"], wrong["unsupported"]) == (["row 2"], ["eeWL"])


def test_the_claim_that_nothing_fits():
    claim = otsolve.solve(["WL", "LW"])
    assert verify(["WL", "LW"], claim).consistent
    assert verify(["WL"], claim).to_json()["better"] == ["C1", "C2"]
    assert verify(["WL"], claim).refuted


@pytest.mark.parametrize("gap", [0.1, 3, 6])
def test_rates_follow_the_normal_distribution(gap):
    values = {"Max": 100 + gap, "Dep": 0, "NoCoda": 100}
    verdict = verify(CODA, values, noise=2)
    expected = NormalDist(0, 2 * 2**0.5).cdf(gap)
    assert verdict.rates[0].rate == pytest.approx(expected, abs=0.015)
    assert verdict.consistent == (expected > 0.95) == (not verdict.failures)
    assert verify(CODA, values).consistent


def test_a_row_that_marks_nothing_never_fails_under_noise():
    assert verify(["ee", "We"], {"C1": 1, "C2": 2}, noise=2).to_json()["rates"] == [
        {"winner": f"row {number}", "observed": 1, "rate": 1} for number in (1, 2)
    ]


def test_a_winner_must_beat_all_its_losers_in_one_trial():
    violations = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    data = Tableaux([Tableau("x", "abc", violations, [35, 33, 32])], "ABC")
    verdict = verify(data, {"A": 100, "B": 100.01, "C": 100.01}, noise=2, variation="top")
    assert verdict.rates[0].rate == pytest.approx(1 / 3, abs=0.015)
    assert (verdict.rates[0].observed, verdict.consistent) == (0.35, True)


def test_noise_on_the_command_line(cli):
    arguments = ["verify", "-e", "WL", "--claim", "C1 = 100.1, C2 = 100"]
    assert "read as an order" in cli(*arguments).stdout
    assert "fails under noise" in cli(*arguments, "--noise", code=1).stdout
    cli(*arguments, "--noise", "0.01")
    cli(*arguments, "--noise", "--tolerance", "0.6")
    cli("verify", "-e", "WL", "--claim", "C1 >> C2", "--noise", code=2)


@pytest.mark.parametrize(
    "options", [{"noise": -1}, {"noise": float("nan")}, {"tolerance": 2}, {"objective": "size"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        verify(CODA, {"Max": 2, "Dep": 0, "NoCoda": 1}, **options)


def test_several_claims_give_one_table(cli):
    claims = ["--claim", "C1 >> C2 >> C3", "--claim", "{C1, C2, C3}"]
    lines = cli("verify", "-e", "WeL", *claims, code=1).stdout.splitlines()
    assert "fits" in lines[1]
    assert "1/2" in lines[2]
    found = cli("verify", "-e", "WeL", *claims, "--json", code=1)
    assert [claim["consistent"] for claim in found["claims"]] == [True, False]


def test_a_share_too_hard_to_count_is_marked_and_decides_nothing(monkeypatch):
    monkeypatch.setattr(grammar_verdicts, "COUNTING_STATES", 1000)
    ercs = families.disjunctive(64, 96, 1)
    verdict = verify(ercs, [ercs.constraints.names])
    assert (verdict.share, verdict.unproved, verdict.stopped) == (None, ("share",), None)
    assert verdict.refuted
    assert not verdict.refinement.failures(ercs)
    assert "unproved" in str(verdict)


def test_an_unfinished_search_is_never_called_proved(monkeypatch):
    monkeypatch.setattr(restrictiveness, "SEARCH_SECONDS", 0.3)
    ercs = families.phonotactic(200, 1)
    verdict = verify(ercs, rcd(ercs))
    assert "best_mu" in verdict.unproved
    assert verdict.lower_bound < verdict.best_mu
    assert (verdict.consistent, verdict.stopped) == (True, None)
    assert verify(ercs, rcd(ercs), time_limit=0.3).stopped


def test_a_claim_can_beat_an_unfinished_search(monkeypatch):
    def first_guess(problem, measure, goal):
        ranking = Ranking.from_order([0, 1, 2], CODA.constraints)
        return Optimum(ranking, Cost(ranking.mu, ranking.mu), Cost(0, 0), "time limit")

    monkeypatch.setattr(restrictiveness, "minimise", first_guess)
    verdict = verify(CODA, "Max >> NoCoda >> Dep")
    assert (verdict.best_mu, verdict.better, verdict.unproved) == (1, None, ("best_mu", "better"))


@pytest.mark.parametrize("rule", ["EDCD", "Symmetric all"])
def test_grammars_learned_by_praat(cli, tmp_path, rule):
    parselmouth = pytest.importorskip("parselmouth")
    call = parselmouth.praat.call
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably(7)")
    data, learned = tmp_path / "data.txt", tmp_path / "learned.OTGrammar"
    tableaux = otsolve.example("azba-observed")
    otsolve.write(tableaux, data)
    otsolve.write(tableaux, learned)
    grammar = parselmouth.read(str(learned))
    call(grammar, "Reset all rankings", 100)
    call(grammar, "Save as text file", str(learned))
    cli("verify", data, "--claim", learned, code=1)

    noise = 2.0 if rule != "EDCD" else 1e-9
    for _ in range(300 if rule != "EDCD" else 30):
        for tableau in tableaux:
            for row in tableau.observed:
                form = tableau.candidates[row]
                call(grammar, "Learn one", tableau.input, form, noise, rule, 1.0, 0.0, "yes")
    call(grammar, "Evaluate", 50.0)  # This scrambles the disharmonies, which must not be read.
    call(grammar, "Save as text file", str(learned))
    options = ["--noise"] * (rule != "EDCD")
    verdict = cli("verify", data, "--claim", learned, *options, "--json")
    assert (verdict["consistent"], verdict["best_mu"]) == (True, 2)
    if options:
        inputs = [tableau.input for tableau in tableaux if tableau.observed]
        noisy = verify(data, learned, noise=6)
        form, rate = min(zip(inputs, noisy.rates, strict=True), key=lambda pair: pair[1].rate)
        outputs = [call(grammar, "Input to output", form, 6.0) for _ in range(2000)]
        assert rate.rate < 0.95
        assert rate.rate == pytest.approx(
            outputs.count(rate.winner.split(": ")[1]) / 2000, abs=0.04
        )


@pytest.mark.parametrize(
    ("data", "result", "worst_mu", "best_mu"),
    [
        ("TinyIllustrativeFile", "Tiny_rcd_apriori", 0, 0),
        ("IlokanoHiatusResolution", "Ilokano_rcd", 10, 0),
        ("IlokanoHiatusResolution", "Ilokano_bcd", 0, 0),
        ("IlokanoHiatusResolution", "Ilokano_lfcd", 0, 0),
        ("Vesik_simpleNEst_LFCD", "Vesik_simpleNEst_LFCD_DraftOutput", 2, 2),
        ("Vesik_simpleNEst_LFCD", "Vesik_simpleNEst_GLA_MostRecentRankingValues", 2, 2),
        ("Vesik_Fin_LFCD", "Vesik_Fin_LFCD_strata", 44, 22),
        ("Vesik_Fin_LFCD", "Vesik_Fin_GLA_python_RESULTS", 144, 22),
        ("Vesik_NEst_LFCD", "Vesik_NEst_LFCD_strata", 35, 35),
        ("Vesik_NEst_LFCD", "Vesik_NEst_GLA_DraftOutput", 95, 35),
        ("Vesik_SSeto_LFCD", "Vesik_SSeto_LFCD_strata", 66, 38),
    ],
)
def test_published_rankings(shared, data, result, worst_mu, best_mu):
    real = shared / "real"
    verdict = verify(real / "otsoft" / f"{data}.txt", real / "outputs" / f"{result}.txt")
    assert (verdict.share, verdict.worst_mu, verdict.best_mu) == (1, worst_mu, best_mu)
    assert bool(verdict.rates) == ("GLA" in result)
    # These values are in the right order, but only about 4 apart in two places that matter.
    assert verdict.consistent == ("MostRecent" not in result)


def test_published_failures_typologies_and_arguments(shared):
    def judged(data, result, **options):
        return verify(shared / "real/otsoft" / data, shared / "real/outputs" / result, **options)

    assert judged("Vesik_SSeto_neg_LFCD.txt", "Vesik_SSeto_neg_LFCD_DraftOutput.txt").inconsistency
    tied = judged("AnttilaFinnishGenitivePlurals.txt", "Anttila_rcd.txt", variation="top")
    assert tied.better
    assert any("avantgardisti → " in str(warning) for warning in tied.warnings)
    assert judged("IlokanoHiatusResolution.txt", "Ilokano_ft.txt").actual == {"languages": 12}
    listing = judged("TinyIllustrativeFile.txt", "Tiny_ft_full_listing.txt")
    assert [verdict.consistent for verdict in listing.verdicts] == [True] * 5
    assert judged("IlokanoHiatusResolution.txt", "Ilokano_rcd.txt").arguments.consistent
    tiny = "TinyIllustrativeFile.txt", "Tiny_rcd_apriori.txt"
    assert not judged(*tiny).arguments.consistent
    assert judged(*tiny, given="*NoOns >> Max").arguments.consistent


def test_swapping_two_columns_makes_a_published_ranking_fail(shared):
    tableaux = otsolve.read(shared / "real/otsoft/IlokanoHiatusResolution.txt")
    columns = list(range(len(tableaux.constraints)))
    dep, max_ = map(tableaux.constraints.position, ("Dep", "Max"))
    columns[dep], columns[max_] = max_, dep
    last = tableaux[-1]
    swapped = Tableau(last.input, last.candidates, last.violations[:, columns], last.frequencies)
    data = replace(tableaux, tableaux=[*tableaux.tableaux[:-1], swapped])
    verdict = verify(data, shared / "real/outputs/Ilokano_bcd.txt")
    assert verdict.refuted
    assert verdict.share == Fraction(0)
    assert "basa-en: a.?e ~ a" in verdict.to_json()["failures"]


def test_rcd_overgenerates_on_pseudo_korean(shared):
    path = shared / "real/otsoft/HayesPseudoKorean-RichBase.txt"
    verdict = verify(path, rcd(load(path)), restrictive=True)
    assert verdict.refuted
    assert len(verdict.to_json()["inventory"]) - len(verdict.overgenerated) == 11
    assert not verify(path, verdict.witness, restrictive=True).overgenerated


@pytest.mark.parametrize("command", ["basis", "basis --skeletal", "solve", "count"])
def test_a_printed_summary_is_a_claim(cli, command):
    data, other = ["-e", "WWLee", "-e", "eeWLL"], ["-e", "LeWee"]
    summary = cli(*command.split(), *data).stdout
    assert cli("verify", *data, "--claim", "-", "--json", stdin=summary)["consistent"]
    cli("verify", *other, "-e", "eLWee", "--claim", "-", stdin=summary, code=1)
    wrapped = summary.replace(", C", ",\n         C")
    cli("verify", *data, "--claim", "-", stdin=wrapped)


def test_other_printed_summaries(cli):
    conflict = ["-e", "WL", "-e", "LW"]
    assert otsolve.verify(["WL", "LW"], cli("solve", *conflict, code=1).stdout).consistent
    assert not otsolve.verify(["WL"], cli("basis", *conflict, code=1).stdout).consistent
    assert otsolve.verify(["We"], cli("basis", "-e", "We").stdout).consistent
    dutch = otsolve.example("dutch")
    assert otsolve.verify(dutch, str(otsolve.typology(dutch))).actual == {"languages": 13}
    with pytest.raises(otsolve.InputError, match="only an exact count"):
        otsolve.verify(["WL"], "Rankings:  about 1.0\n95% interval:  1.0 to 1.0")


def test_show_refuses_the_unlabelled_numbers_that_verify_refuses():
    data = {"in": {"☞ a": {"A": 1}, "b": {"B": 2}}}  # The winner needs B's two marks to add up.
    for command in (verify, otsolve.show):
        with pytest.raises(otsolve.InputError, match="as weights but not as ranking values"):
            command(data, {"A": 3, "B": 2})
    assert otsolve.show(data, {"values": {"A": 3, "B": 2}}).ranking.names == ("A", "B")
    assert otsolve.show(data, {"A": 2, "B": 3}).ranking.names == ("B", "A")
