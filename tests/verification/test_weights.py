"""Verdicts on weights, on data that vary, and on hidden structure; and what Praat makes of them."""

import json
import shutil
import subprocess
from fractions import Fraction
from itertools import permutations
from math import exp, log

import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import InputError, Ranking, Tableau, Tableaux, show, verify
from otsolve.grammars import HarmonicGrammar, MaxEnt, RankingValues


def tableaux(*frequencies):
    one = Tableau("bobu", ["bobu", "bopu"], [[1, 0], [0, 1]], frequencies[:2])
    two = Tableau("doggu", ["doggu", "dokku"], [[2, 0], [0, 1]], frequencies[2:])
    return Tableaux([one, two], ["No Voice", "Ident"])


GANG, VARYING = tableaux(1, 0, 0, 1), tableaux(73, 27, 27, 73)
NAMES = GANG.constraints
BEST = 2 * (73 * log(0.73) + 27 * log(0.27))
OTSOFT = "Result of Applying Maximum Entropy to a.txt\n\n"


def praat(strategy, *numbers):
    lines = [f'"{name}" {n} 0 1' for name, n in zip(NAMES.names, numbers, strict=True)]
    tail = '0\n1\n"a" 1\n"b" 0 0'
    return "\n".join(['"ooTextFile"\n"OTGrammar 2"', f"<{strategy}>\n0\n2", *lines, tail])


@pytest.mark.parametrize(
    ("text", "framework"),
    [
        ("constraint,weight\nIdent,3\nNo Voice,2", "hg"),
        ("constraint,weight\nIdent,-3\nNo Voice,-2", "hg"),
        ("name,rank,initial weight,final weight\nIdent,1,9,3\nNo Voice,2,9,2e0", "hg"),
        (",No Voice,Ident\nw,2,3\n", "hg"),
        ("MaxEnt results\nIdent\t3\nNo Voice\t2\n", "maxent"),
        ('{"weights": {"Ident": 3, "No Voice": 2}}', "hg"),
        ('{"framework": "maxent", "values": {"Ident": 3, "No Voice": 2}}', "maxent"),
        ("$weights\nNo Voice    Ident \n     2.0      3.0 \n\n$loglik\n[1] -1\n", "maxent"),
        (
            "|weights| after optimization:\nNo Voice (mu=0.0, sigma^2=1.0E7)\t2.0\n"
            "Ident (mu=0.0, sigma^2=1.0E7)\t0.3E1\n",
            "maxent",
        ),
        (OTSOFT + "1. Constraints and weights\n\n   2.000\tNo Voice\n   3.000\tIdent\n", "maxent"),
        (OTSOFT + "3. Weights Found\n\n3,000   3,000   Ident\n2,000   2,000   No Voice", "maxent"),
        (OTSOFT + "1. Weights Found\n\nIdent     3.000\nNo Voice  2.000\n", "maxent"),
        (praat("HarmonicGrammar", 2, 3), "hg"),
        (praat("MaximumEntropy", 2, 3), "maxent"),
        (praat("ExponentialHG", log(2), log(3)), "hg"),
        (str(otsolve.solve(GANG, framework="hg")), "hg"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_weights_from_each_program(text, framework, tmp_path):
    (path := tmp_path / "claim.txt").write_text(text, "utf-8")
    verdict = verify(GANG, path)
    assert verdict.framework == framework
    assert list(verdict.grammar.weights) == pytest.approx([2, 3])
    assert verify(GANG, path, framework="hg").consistent
    assert verdict.conflict is None
    with pytest.raises(InputError, match="not a ranking"):
        verify(GANG, path, framework="ot")


@pytest.mark.parametrize(
    "text",
    [
        "No Voice = 1, Ident = 2",
        '"","x"\n"No Voice",1\n"Ident",2',
        "No Voice    Ident\n       1        2",
    ],
)
def test_unlabelled_numbers_take_the_framework(text):
    assert verify(GANG, text, framework="hg").failures[0].reason == "they tie, with a harmony of -2"
    with pytest.raises(InputError):
        verify(VARYING, text)


def test_what_is_refused():
    weights = {"weights": {"No Voice": 2, "Ident": 3}}
    for claim, options, message in [
        (weights, {"noise": 2}, "Noisy Harmonic Grammar"),
        (weights, {"framework": "nhg"}, "Noisy Harmonic Grammar"),
        (weights | {"framework": "gsc"}, {}, "'gsc'"),
        ("Noisy HG,\nIdent,3\nNo Voice,2", {}, "Noisy Harmonic Grammar"),
        (weights, {"restrictive": True}, "is for a ranking, not weights"),
        ("Ident >> No Voice", {"framework": "hg"}, "needs weights"),
        ("2", {"framework": "hg"}, "needs weights"),
        ({"weights": {"No Voice": 10**400, "Ident": 3}}, {}, "No Voice"),
    ]:
        with pytest.raises(InputError, match=message):
            verify(GANG, claim, **options)
    with pytest.raises(InputError, match="needs tableaux"):
        verify(["WL"], {"weights": {"C1": 2, "C2": 1}})


def test_harmonies_are_compared_exactly():
    data = {"x": {"☞ a": {"C": 1}, "b": {"A": 1, "B": 1}}}
    assert "tie" in verify(data, {"weights": {"A": 0.1, "B": 0.2, "C": 0.3}}).failures[0].reason
    huge = Tableaux([Tableau("x", "ab", [[2**62, 0], [2**62, 1]], [1, 0])], "AB")
    assert verify(huge, {"weights": {"A": 1e300, "B": 1e-300}}).consistent


def test_failing_weights_come_with_the_least_that_fit():
    verdict = verify(GANG, HarmonicGrammar([1, 3], NAMES))
    assert [failure.pair for failure in verdict.failures] == ["doggu: dokku ~ doggu"]
    assert verdict.to_json()["least_weights"] == {"No Voice": 2, "Ident": 3}
    assert "No weights fit" in str(verify(tableaux(0, 1, 1, 0), HarmonicGrammar([1, 3], NAMES)))
    assert verify(GANG, HarmonicGrammar([2, 3], NAMES), given="No Voice >> Ident").refuted


def test_maxent_on_data_that_vary():
    verdict = verify(VARYING, {"weights": {"No Voice": 2, "Ident": 3}})
    p = 1 / (1 + exp(-1))
    assert (verdict.framework, verdict.consistent, verdict.proved) == ("maxent", True, True)
    assert verdict.log_likelihood == pytest.approx(2 * (73 * log(p) + 27 * log(1 - p)))
    assert verdict.best_log_likelihood == pytest.approx(BEST)
    assert verify(VARYING, MaxEnt([0, 0], NAMES)).refuted


def test_maxent_does_not_overflow():
    verdict = verify(VARYING, MaxEnt([1e5, 1e5], NAMES))
    assert verdict.log_likelihood == pytest.approx(100 * log(0.5) - 27e5)
    extreme = MaxEnt([1.7e308, -1.7e308], NAMES)
    assert extreme.probabilities(VARYING.table) == [0, 1, 0, 1]
    for result in verify(VARYING, extreme), show(VARYING, extreme):
        assert "nan" not in str(result) + json.dumps(result.to_json(), allow_nan=False)


def test_ranking_values_on_data_that_vary():
    data = tableaux(76, 24, 76, 24)
    verdict = verify(data, {"values": {"No Voice": 100, "Ident": 102}})
    assert (verdict.noise, verdict.consistent, verdict.proved) == (2, True, False)
    assert verdict.log_likelihood == pytest.approx(2 * (76 * log(0.76) + 24 * log(0.24)), abs=0.1)
    assert verdict.best_log_likelihood == pytest.approx(verdict.log_likelihood, abs=0.1)
    assert verify(data, {"values": {"No Voice": 102, "Ident": 100}}).refuted


def test_weighted_tableaux():
    lines = str(show(VARYING, MaxEnt([2, 3], NAMES), inputs="doggu")).splitlines()
    assert [line.replace("|", "").split() for line in lines] == [
        ["doggu", "Frequency", "Ident", "No", "Voice", "Harmony", "Probability"],
        ["Weight", "3", "2"],
        ["doggu", "27", "**", "-4", "0.2689"],
        ["☞", "dokku", "73", "*", "-3", "0.7311"],
    ]
    solved = show(GANG, solve=True, framework="hg").to_json()
    assert [(t["harmony"], t["optimal"]) for t in solved["tableaux"]] == [
        ([-2, -3], [0]),
        ([-4, -3], [1]),
    ]


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
@pytest.mark.parametrize(
    "grammar",
    [
        HarmonicGrammar([Fraction(4, 3), 2], NAMES),
        MaxEnt([0.8, 1.25], NAMES),
        MaxEnt([-1, 0.5], NAMES),
        RankingValues([99.5, 101], NAMES, 2),
    ],
)
def test_praat_predicts_what_we_do(grammar, tmp_path):
    otsolve.write(GANG, path := tmp_path / "g.OTGrammar", ranking=grammar)
    (script := tmp_path / "run.praat").write_text(
        f'Read from file: "{path.name}"\n'
        f"To output Distributions: 100000, {getattr(grammar, 'noise', 0)}\n"
        "for row to 4\n  n = Get value: row, 1\n  appendInfoLine: n / 100000\nendfor\n"
    )
    command = ["praat", "--no-pref-files", "--run", script]
    shares = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    ours = list(map(float, grammar.probabilities(GANG.table)))
    assert list(map(float, shares)) == pytest.approx(
        ours, abs=0 if grammar.is_categorical else 0.02
    )
    back = show(GANG, path).grammar
    assert (type(back), str(back)) == (type(grammar), str(grammar))


def test_convert_finds_weights_and_spares_their_file(cli, tmp_path):
    otsolve.write(GANG, data := tmp_path / "gang.txt")
    cli("convert", data, "-o", out := tmp_path / "g.Collection", "--framework", "hg")
    assert verify(out, out).grammar.weights == (2, 3)
    cli("convert", data, "-o", out, "--ranking", out, code=2)


@st.composite
def hidden_data(draw):
    def tableau(input):
        rows = draw(st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=3, max_size=5))
        overt = ["p", "p", *(draw(st.sampled_from("pq")) for _ in rows[2:])]
        return Tableau(input, "abcde"[: len(rows)], rows, [form == "p" for form in overt], overt)

    return Tableaux(map(tableau, "xy"), "ABCD")


@given(hidden_data(), st.tuples(*[st.integers(0, 2)] * 4))
def test_hidden_structure_against_brute_force(data, heights):
    def fits(order):
        return all("p" in {t.overt[row] for row in t.optimal(order)} for t in data)

    fitting = set(filter(fits, permutations(range(4))))
    orders = [o for o in permutations(range(4)) if sorted(heights)[::-1] == [heights[c] for c in o]]
    verdict = verify(data, Ranking.from_values(heights, data.constraints), faith="A")
    assert verdict.share == Fraction(len(fitting.intersection(orders)), len(orders))
    assert verdict.consistent == (verdict.share == 1)
    assert (verdict.conflict is None) == bool(fitting)
    assert verify(data, len(fitting)).consistent
    if fitting:
        assert verdict.best_mu == min(3 - order.index(0) for order in fitting)
        for above, below in permutations(range(4), 2):
            forced = all(order.index(above) < order.index(below) for order in fitting)
            assert forced == bool(verdict.forced[above] >> below & 1)

    def harmonic(tableau):
        sums, marks = (tableau.violations @ heights).tolist(), tableau.violations.tolist()
        parses = [marks[row] for row in tableau.observed]
        return all(row in parses for row, n in zip(marks, sums, strict=True) if n == min(sums))

    weights = HarmonicGrammar(heights, data.constraints)
    assert verify(data, weights).consistent == all(map(harmonic, data))


def test_show_and_rates_on_hidden_structure():
    marks, heard = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], ["ab", "ab", "c"]
    data = Tableaux([Tableau("x", ["(a)b", "a(b)", "c"], marks, [5, 5, 0], heard)], "ABC")
    assert "☹" not in str(show(data, "C >> A >> B"))
    assert str(show(data, "A >> B >> C")).count("☹") == 2
    assert show(data, "C >> A >> B", comparative=True).data.texts == ("WLe", "eLW")
    assert show(data, solve=True).ranking
    verdict = verify(data, MaxEnt([0, 0, 0], data.constraints))
    assert (verdict.rates[0].observed, verdict.rates[0].rate) == (1, pytest.approx(2 / 3))
    assert verdict.log_likelihood == pytest.approx(5 * log(2 / 3))
    assert verify(data, RankingValues([0, 0, 20], data.constraints, 2)).consistent


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
def test_a_grammar_that_praat_learns_by_parsing(tmp_path):
    parses = ["[ab] → (a)b", "[ab] → a(b)", "[c] → c"]
    marks, heard = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], ["[ab]", "[ab]", "[c]"]
    data = Tableaux([Tableau("x", parses, marks, [1, 1, 0], heard)], "ABC")
    otsolve.write(data, start := tmp_path / "start.OTGrammar", ranking="A >> B >> C")
    (script := tmp_path / "run.praat").write_text(
        'Read from file: "start.OTGrammar"\nfor datum to 200\n'
        '  Learn one from partial output: "[ab]", 2, "Symmetric all", 1, 0, "yes", 1\nendfor\n'
        'Save as text file: "learned.OTGrammar"\n'
    )
    subprocess.run(["praat", "--no-pref-files", "--run", script], check=True)
    verdicts = verify(data, start, tmp_path / "learned.OTGrammar").verdicts
    assert [verdict.consistent for verdict in verdicts] == [False, True]


def test_a_system_supplies_the_candidates_of_each_theory(tmp_path):
    (system := tmp_path / "voicing.toml").write_text(
        '[segments]\nt = "-son -voice"\nd = "-son +voice"\na = "+son +voice"\n'
        '[gen]\nchange = ["voice"]\n[constraints]\nAgree = "[-son αvoice] [-son -αvoice]"\n'
        'Ident = "[αvoice] > [-αvoice]"\n',
        "utf-8",
    )
    (words := tmp_path / "words.tsv").write_text("addtta\tadddda\nadtdtda\taddddda\n", "utf-8")
    weights = {"Agree": 3, "Ident": 1}
    for framework in ("hg", "maxent"):
        claim = {"framework": framework, "weights": weights}
        told = verify(system, weights, framework=framework, words=words)
        assert verify(system, claim, words=words).pairs == told.pairs
    assert told.pairs == 2**4 - 1 + 2**5 - 1
    assert len(show(system, claim, inputs="adt").data[0].candidates) == 4
    with pytest.raises(InputError, match="contenders"):
        verify(otsolve.read(system, words=words), claim)


def test_fits_are_claims():
    data = tableaux(76, 24, 76, 24)
    both = otsolve.fit(data, grammar=["maxent", "stochastic"])
    printed = [str(otsolve.fit(data, grammar=kind)) for kind in ("maxent", "stochastic")]
    for claims in ([both], both.fits, printed, [json.dumps(both.to_json())]):
        maxent, stochastic = verdicts = verify(data, *claims).verdicts
        assert (maxent.framework, stochastic.noise, stochastic.consistent) == ("maxent", 2, True)
        for verdict, fit in zip(verdicts, both.fits, strict=True):
            assert verdict.log_likelihood == pytest.approx(fit.log_likelihood)
            assert verdict.best_log_likelihood == pytest.approx(fit.log_likelihood)
