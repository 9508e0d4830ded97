"""Partial rankings as claims, against every total order."""

from fractions import Fraction
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import Constraints, InputError, Ranking, Tableau, Tableaux
from otsolve.formats.claims.claim_sources import read_ranking

ROWS = st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4), min_size=4, max_size=4)


def test_a_paper_s_ranking_is_judged_and_completed(cli, cases):
    claim = "RootLinearity >> *NC̥ >> Linearity"
    verdict = cli("verify", cases / "nasal.csv", "--claim", claim, "--json", code=1)
    # Of the orders of seven constraints, 1/6 have the chain and 1/42 have all that is needed.
    assert (verdict["completions"], verdict["share"]) == ("some", "1/7")
    names = ["Max-IO", "Dep-IO", "Ident(nas)", "Ident(ObsVce)"]
    assert verdict["missing"] == [f"{name} ≫ *NC̥" for name in names]
    mended = "; ".join([claim, *verdict["missing"]])
    assert (
        "exactly what the data force"
        in cli("verify", cases / "nasal.csv", "--claim", mended).stdout
    )
    stronger = cli("verify", cases / "nasal.csv", "--claim", f"{mended}; NasAssim >> Max-IO").stdout
    assert "not forced by the data:\nRanking\nNasAssim ≫ Max-IO" in stronger


@pytest.mark.parametrize("overt", ["wxyz", "xxyy"])
@given(data=st.data())
def test_against_every_order(overt, data):
    target, tableaux = data.draw(st.permutations(range(4))), []
    for number, marks in enumerate(data.draw(st.lists(ROWS, min_size=1, max_size=3))):
        heard = overt[min(range(4), key=lambda row: [marks[row][c] for c in target])]
        tableaux.append(Tableau(f"/{number}/", "pqrs", marks, [f == heard for f in overt], overt))
    possible = list(combinations(data.draw(st.permutations(range(4))), 2))
    pairs = data.draw(st.lists(st.sampled_from(possible), min_size=1, max_size=4, unique=True))
    text = "; ".join(f"{'ABCD'[high]} >> {'ABCD'[low]}" for high, low in pairs)
    verdict = otsolve.verify(Tableaux(tableaux, "ABCD"), text)

    def obeying(orders, rows):
        return {o for o in orders if not Ranking.from_order(o, Constraints("ABCD")).failures(rows)}

    orders = list(permutations(range(4)))
    fitting = {o for o in orders if all(set(t.optimal(o)) & set(t.observed) for t in tableaux)}
    completions = {o for o in orders if all(o.index(a) < o.index(b) for a, b in pairs)}
    share = Fraction(len(completions & fitting), len(completions))
    assert verdict.share == share
    assert verdict.completions == {0: "none", 1: "all"}.get(share, "some")
    assert verdict.consistent == (share == 1)
    assert verdict.equivalent == (completions == fitting)
    assert list(verdict.unsupported) == [
        r for r in verdict.ercs if obeying(fitting, [r]) != fitting
    ]
    assert bool(verdict.contradiction) == (share == 0)
    if share < 1:
        assert verdict.counterexample.order in completions - fitting
    if share:
        assert verdict.completion.order in completions & fitting
        mended = obeying(completions, verdict.missing)
        assert mended
        assert mended == completions & fitting if verdict.is_only_repair else mended <= fitting
        for row in verdict.missing:
            assert obeying(completions, set(verdict.missing) - {row}) != mended
    assert verdict.completions in str(verdict)


def test_a_claim_against_a_given_ranking_fails():
    verdict = otsolve.verify(["WeL"], "C1 >> C3", given="C3 >> C2 >> C1")
    assert (verdict.completions, verdict.consistent) == ("none", False)


def test_some_questions_need_a_whole_ranking():
    with pytest.raises(InputError, match="leaves out 'C'"):
        read_ranking("A >> B", Constraints("ABC"))
    with pytest.raises(InputError, match="all the constraints"):
        otsolve.verify(["WeL"], "C1 >> C3", restrictive=True)


def test_names_with_or_are_quoted_and_read_back():
    data = otsolve.ERCSet(["WeeL", "WWLe"], ["A or B", "A", "B", "or"])
    ranking = Ranking.from_order(range(4), data.constraints)
    assert str(ranking) == '"A or B" >> A >> B >> "or"'
    assert otsolve.verify(data, str(ranking)).consistent
    assert otsolve.verify(data, '"A or B" >> "or"; "A or B" or A >> B').consistent


def test_the_best_maxent_weights_pass_though_they_miss_a_rate(cli, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Input,Output,Frequency,A,B\ni,a,90,1,0\ni,b,10,0,1\nj,c,30,1,0\nj,d,70,0,1\n")
    options = "verify", path, "--framework", "maxent", "--claim"
    best = cli(*options, "A = 0, B = 0.405", "--json")
    assert (best["consistent"], best["too_rare_at_best"]) == (True, ["i: a", "j: d"])
    assert "as well as these constraints allow" in cli(*options, "A = 0, B = 0.405").stdout
    assert cli(*options, "A = 0, B = 1", "--json", code=1)["failures"] == ["j: d ~ c"]
