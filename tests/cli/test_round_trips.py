"""What one command prints is a claim for another, or is refused with the reason."""

import json
import re
from pathlib import Path

import pytest

from otsolve.examples import example_path

DUTCH, AAVE = example_path("dutch"), example_path("td-aave")
TWO_ANALYSES = """input,output,hidden,frequency,Troch,Iamb,L,R
sss,sSs,(sS)s,1,1,0,0,1
sss,sSs,s(Ss),1,0,1,1,0
sss,Sss,(Ss)s,0,0,1,0,1
sss,ssS,s(sS),0,1,0,1,0
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verify(cli, data, claim, *options, code=0):
    return cli("verify", data, "--claim", "-", *options, stdin=claim, code=code)


@pytest.mark.parametrize("grammars", [["strata"], ["categorical"], ["maxent", "ercs:1"]])
def test_the_summary_of_a_sampling_fit_is_not_taken_for_a_count(cli, grammars):
    summary = cli("fit", DUTCH, *(f"--grammar={each}" for each in grammars)).stdout
    assert "fit again with --json" in verify(cli, DUTCH, summary, code=2).stderr


def test_learned_values_are_read_from_the_summary(cli):
    summary = cli("learn", DUTCH, "-l", "calibrated").stdout
    assert verify(cli, DUTCH, summary, "--json")["consistent"]
    options = ("learn", AAVE, "-l", "gla", "--noise", 1.5)
    printed = verify(cli, AAVE, cli(*options).stdout, "--json")
    Path("run.json").write_text(json.dumps(cli(*options, "--json")), "utf-8")
    exact = cli("verify", AAVE, "--claim", "run.json", "--json")
    assert printed["noise"] == 1.5
    assert printed["log_likelihood"] == pytest.approx(exact["log_likelihood"], abs=0.01)


def test_what_analyses_share_is_not_judged_as_a_basis(cli):
    Path("hidden.csv").write_text(TWO_ANALYSES)
    for claim in (
        cli("basis", "hidden.csv").stdout,
        json.dumps(cli("basis", "hidden.csv", "--json")),
    ):
        assert "several analyses" in verify(cli, "hidden.csv", claim, code=2).stderr


def test_edcd_takes_initial_values_on_hidden_structure(cli):
    Path("hidden.csv").write_text(TWO_ANALYSES)
    run = cli("learn", "hidden.csv", "-l", "edcd", "--initial", "Troch=150", "--json")
    assert max(run["values"], key=run["values"].get) == "Troch"


def test_a_verdict_says_that_a_given_ranking_counts(cli):
    verdict = verify(cli, DUTCH, cli("solve", DUTCH).stdout, "--given", "*Voice >> Max", code=1)
    assert "no refinement of it fits the data and the given rankings" in verdict.stdout


def test_several_grammars_each_print_their_predictions(cli):
    Path("new.csv").write_text("input,output,Max,NoCoda\nkat,ka,1,0\nkat,kat,0,1\n")
    Path("old.csv").write_text("input,output,frequency,Max,NoCoda\npat,pa,3,1,0\npat,pat,1,0,1\n")
    kinds = ("--grammar", "maxent", "--grammar", "strata")
    printed = cli("fit", "old.csv", *kinds, "--predict", "new.csv").stdout
    assert re.search(r"under maxent.*kat +ka +0.7500.*under strata.*kat +ka +1/2", printed, re.S)
    assert "Other file" not in printed


def test_a_hardness_instance_is_checked_by_either_of_its_files(cli):
    cli("hard", "make", "--random", 4, 2, "--seed", 1, "-o", "made")
    assert cli("hard", "check", "made/problem.txt", "--json")["answer"] == "yes"
