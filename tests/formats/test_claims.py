import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsolve import Constraint, Constraints, InputError, Ranking
from otsolve.formats.claims.claim_sources import read_claims, read_ranking
from otsolve.formats.containers.workbooks import workbook_bytes
from otsolve.verification.claims import NoRankingClaim

CONSTRAINTS = Constraints(
    [
        Constraint("*No Onset", "*Ons"),
        Constraint("Align(a, b)", "Al"),
        Constraint("Max(t)", "Max"),
        Constraint("Dep 2", "Dep"),
    ]
)
STRATA = (("*No Onset",), ("Align(a, b)", "Max(t)"), ("Dep 2",))

OTSOFT = """Results of Applying Recursive Constraint Demotion to data.txt

1. Result

A ranking was found that generates the correct outputs.

   Stratum #1
      *No Onset                                 *Ons
   Stratum #2
      Align(a, b)                               Al
      Max(t)                                    Max
   Stratum #3
      Dep 2                                     Dep

2. Ranking Arguments, based on the Fusional Reduction Algorithm

The final rankings obtained are as follows:

      *Ons >> { Max, Dep }
      At least one of { Al, Max } >> Dep
"""
GLA = """Result of Applying Gradual Learning Algorithm to data.txt

1. Ranking Values Found

*Ons    1,004.500
Al      99.000
Max     99.000
Dep     -3.250

2. Parameter Values Used by the GLA

*Ons    100.000    1,004.500
"""
PRAAT = """File type = "ooTextFile"
Object class = "OTGrammar 2"

<OptimalityTheory>
0 ! leak
4 constraints
constraint [1]: "*No Onset" 110 90 1
constraint [2]: "Align(a, b)" 100 95 1
constraint [3]: "Max(t)" 100 97 1
constraint [4]: "Dep 2" 90 120 1

0 fixed rankings

1 tableaus
input [1]: "a" 1
   candidate [1]: "a" 1 0 0 0
"""


def claim_in(tmp_path, content, name="claim.txt"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (claim,) = read_claims(path, CONSTRAINTS)
    return claim


@pytest.mark.parametrize(
    "content",
    [
        "*Ons >> {Al, Max} >> Dep",
        '# learned today\n*No Onset ≫\n{"Align(a, b)", Max(t)} ≫\nDep 2\n',
        '"*No Onset" >> {Al, Max}\n>> Dep',
        OTSOFT,
        OTSOFT.replace("\n", "\r\n").encode("utf-16"),
        GLA,
        PRAAT,
        "Stratum #1\n*Ons\nStratum #2\nAl\nMax\nStratum #3\nDep\n",
        "My strata\nStratum 1: *Ons\nStratum 2: Align(a, b), Max\nStratum 3: Dep 2\n",
        "1. *Ons\n2. Al, Max\n3. Dep 2",
        "stratum,constraint\n1,*Ons\n2,Al\n2,Max\n3,Dep\n",
        "stratum,constraint\n3,Dep\n1,*Ons\n2,Al\n2,Max\n",
        "stratum,constraint,note\n1,*Ons,a > b\n2,Al,\n2,Max,\n3,Dep,\n",
        "Constraint\tRanking\n*Ons\t110\nAl\t100\nMax\t100\nDep\t90\n",
        "*Ons\t3\nAl\t2\nMax\t2\nDep\t1\n",
        "constraint;rank\nDep;3\n*Ons;1\nAl;2\nMax;2\n",
        "*Ons\nAl, Max\nDep\n",
        "*No Onset\nAlign(a, b)\tMax(t)\nDep 2\n",
        "*Ons\t 104.5 \nAl\t 99 \nMax\t 99 \nDep\t-3 \n",
        "*No Onset 104.5\nAlign(a, b)   99\nMax(t) 99\nDep 2 -3e0\n",
        "Dep = 1, Al = 2, Max = 2, *Ons = 3.5",
        "Values\n\nConstraint;Ranking value\n*Ons;104,5\nAl;99\nMax;99,0\nDep;−3\n",
        ',name,disharmony,ranking\n1,*Ons,1,9\n2,"Align(a, b)",2,5\n3,Max,3,5\n4,Dep,4,0\n',
        "*Ons,Al,Max,Dep\n9,5,5,0\n",
        "| Constraint | Value |\n|---|---|\n| \\*Ons | 9 |\n| Al | 5 |\n| Max | 5 |\n| Dep | 0 |\n",
        workbook_bytes([["constraint", "value"], ["*Ons", 9], ["Al", 5], ["Max", 5], ["Dep", 0.5]]),
        '[["*Ons"], ["Al", "Max"], "Dep"]',
        '{"*Ons": 9, "Al": 5, "Max": 5.0, "Dep": 0}',
        json.dumps({"ranking": ["*Ons", "Al", "Max", "Dep"], "strata": STRATA}),
    ],
    ids=lambda content: repr(content[:24]),
)
def test_every_form_of_a_ranking_reads_alike(tmp_path, content):
    assert claim_in(tmp_path, content).grammar.as_ranking().strata == STRATA


@given(st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_rankings_read_back_from_all_that_we_print(depths):
    levels = [sum(1 << c for c, depth in enumerate(depths) if depth == d) for d in range(4)]
    ranking = Ranking(tuple(levels), CONSTRAINTS)
    for form in (
        str(ranking),
        ranking._display("render", "text"),
        ranking.to_markdown(),
        ranking.strata,
    ):
        assert read_ranking(form, CONSTRAINTS) == ranking


def test_pandas_objects_are_read():
    pd = pytest.importorskip("pandas")
    series = pd.Series({"*Ons": 9, "Al": 5, "Max": 5, "Dep": 0})
    assert read_ranking(series, CONSTRAINTS).strata == STRATA
    assert read_ranking(series.to_frame("value"), CONSTRAINTS).strata == STRATA
    for weights in (series.rename("weight"), series.to_frame("weights")):
        with pytest.raises(InputError, match="has weights"):
            read_ranking(weights, CONSTRAINTS)


def test_only_the_output_of_a_gla_is_stochastic(tmp_path):
    table = "*Ons\t9\nAl\t5\nMax\t5\nDep\t0\n"
    assert claim_in(tmp_path, GLA).grammar.values == (1004.5, 99, 99, -3.25)
    assert claim_in(tmp_path, GLA).stochastic
    assert claim_in(tmp_path, table, "dataMostRecentRankingValues.txt").stochastic
    assert claim_in(tmp_path, f"----- RESULTS -----\n{table}\nrounded:\n{table}").stochastic
    assert not claim_in(tmp_path, table).stochastic
    assert not claim_in(tmp_path, PRAAT).stochastic


@pytest.mark.parametrize(
    "content",
    [
        "WeLL eWWL",
        "WeLL\neWWL\n",
        "*Ons >> {Max, Dep}\nAt least one of { Al, Max } >> Dep\n",
        "*Ons ≫ {Max, Dep}; Al or Max ≫ Dep",
        "\tDep\tMax\tAl\t*Ons\nfirst\tL\tL\te\tW\nsecond\tL\tW\tW\t\n",
        '{"ercs": ["LLeW", "LWWe"], "constraints": ["Dep", "Max", "Al", "*Ons"]}',
    ],
)
def test_every_form_of_a_basis_reads_alike(tmp_path, content):
    assert claim_in(tmp_path, content).ercs.texts == ("WeLL", "eWWL")


def test_otsoft_arguments_and_failure(tmp_path):
    assert claim_in(tmp_path, OTSOFT).arguments.texts == ("WeLL", "eWWL")
    failed = OTSOFT[: OTSOFT.index("A ranking was")] + "There is no ranking of the constraints."
    assert isinstance(claim_in(tmp_path, failed), NoRankingClaim)


@pytest.mark.parametrize(
    ("source", "figures"),
    [
        ("14,304", {"rankings": 14304}),
        (9, {"rankings": 9}),
        ("3/8", {"volume": Fraction(3, 8)}),
        ('{"rankings": "9", "volume": "3/8"}', {"rankings": 9, "volume": Fraction(3, 8)}),
        ('{"rankings": 9}', {"rankings": 9}),
        ('{"by": "inventory", "count": 4, "rankings": "24"}', {"inventories": 4}),
    ],
)
def test_counts(source, figures):
    assert read_claims(source, CONSTRAINTS)[0].figures == figures


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("*Ons >> Al >> Maks >> Dep", "no constraint 'Maks'; the nearest name is 'Max'"),
        ("*Ons >> Al; Al >> *Ons", "contradicts itself"),
        ("*Ons >> Al >> Max >> Dep >> Al", "ranked twice"),
        ("*Ons\t9\nAl\t5\nMaks\t5\nDep\t0\n", "row 3: there is no constraint 'Maks'"),
        ("*Ons\t9\nAl\t5\nMax\tn/a\nDep\t0\n", "row 3: 'Max' needs a number"),
        ("*Ons\t9\nAl\t5\nMax\t5\nDep\t0\nAl\t1\n", "two numbers"),
        ("*Ons\t1\nAl\t2\nMax\t2\nDep\t3\n", "could be strata"),
        ("name,ranking\nDep,3\n*Ons,1\nAl,2\nMax,2\n", "could be strata"),
        ("name,rank\n*Ons,110\nAl,100\nMax,100\nDep,90\n", "could be strata"),
        ("<html><body>1. Result</body></html>", "web page"),
        ("*Ons\t9\t1\nAl\t5\t1\nMax\t5\t1\nDep\t0\t1\n", "several columns hold numbers"),
        (OTSOFT.replace("Max(t)  ", "Maks(t) ").replace(" Max\n", " Mks\n"), "row 11: there is no"),
        (OTSOFT[: OTSOFT.index("   Stratum #3")], "leaves out 'Dep 2'"),
        (GLA.replace("Gradual Learning Algorithm", "Noisy Harmonic Grammar"), "Noisy Harmonic"),
        ('{"strata": [["Al"],', "not valid JSON"),
        ('{"strata": 3, "mu": null}', "a ranking is a list"),
        ('{"*Ons": NaN, "Al": 5, "Max": 5, "Dep": 0}', "is nan"),
        ('{"Al": 1, "Al": 2}', "twice"),
        ('{"rankings": "many"}', "must be a number"),
        ('{"nodes": []}', "found no 'strata'"),
        ("WeL", "3 letters, not 4"),
        ("\n\n", "empty"),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_bad_claims_are_refused_with_file_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=r"claim\.txt") as caught:
        claim_in(tmp_path, content)
    assert message in str(caught.value)


def test_a_missing_file_is_not_taken_for_a_constraint():
    with pytest.raises(InputError, match="neither a file nor a claim"):
        read_claims("results.txt", CONSTRAINTS)


def test_a_name_may_hold_a_sign_of_dominance():
    constraints = Constraints(["*σ>2", "Max"])
    assert read_ranking("*σ>2\t3\nMax\t7\n", constraints).names == ("Max", "*σ>2")
