"""A theory is one module: put among the others, it works in every command with no other change."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import otsolve

# Under the weights 1 and 3, b wins for x only if the two marks of a count as four.
DATA = "input,output,frequency,A,B\nx,a,0,2,0\nx,b,1,0,1\ny,a,1,1,0\ny,b,0,0,1\n"
PROGRAM = """import sys, otsolve.theories, otsolve.cli.main
otsolve.theories.__path__.append(sys.argv.pop(1))
otsolve.cli.main.main()"""


@pytest.fixture
def run(tmp_path):
    shutil.copy(Path(__file__).with_name("squared.py"), tmp_path)
    (tmp_path / "data.csv").write_text(DATA)

    def run(command, *options, code=0):
        line = [sys.executable, "-c", PROGRAM, tmp_path, command, tmp_path / "data.csv", *options]
        done = subprocess.run(line, capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in options else done.stdout + done.stderr

    return run


def test_fit(run):
    fit = run("fit", "--grammar", "squared", "--json")
    assert [each["probability"] for each in fit["predicted"]] == [0, 1, 1, 0]
    assert "squared" in run("fit", "--grammar", "squared", "--grammar", "maxent", "--folds", "2")


def test_verify(run):
    verdict = run("verify", "--claim", "A=1,B=3", "--framework", "squared", "--json")
    assert (verdict["consistent"], verdict["framework"]) == (True, "squared")
    assert run("verify", "--claim", "A=1,B=3", "--framework", "hg", "--json", code=1)["failures"]
    assert "Squared Harmony" in run("verify", "--claim", "A=1,B=5", "--framework=squared", code=1)


def test_show(run):
    printed = run("show", "--ranking", "A=1,B=3", "--framework", "squared")
    assert "Penalty" in printed
    assert "☹" not in printed
    assert "☹" in run("show", "--ranking", "A=1,B=3", "--framework", "hg")


def test_typology(run):
    languages = run("typology", "--framework", "squared", "--json")["languages"]
    assert sorted(each["winners"]["y"] for each in languages) == [["a"], ["b"]]
    assert {tuple(each["winners"]["x"]) for each in languages} == {("b",)}


def test_the_help_and_refusals_know_it(run):
    assert "squared" in run("typology", "--help")
    assert "squared" not in run("solve", "--help")
    assert "Squared Harmony is for fit" in run("solve", "--framework", "squared", code=2)
    assert "--sigma is only for MaxEnt" in run("fit", "--grammar=squared", "--sigma=1", code=2)


def test_another_theorys_option_is_refused_unless_it_has_its_default():
    data = otsolve.example("dutch")
    assert otsolve.solve(data, framework="hg", all=False, method="auto", objective=None).weights
    with pytest.raises(otsolve.InputError, match="all= is only for OT"):
        otsolve.solve(data, framework="hg", all=True)
    with pytest.raises(TypeError, match="objectiv"):
        otsolve.solve(data, objectiv="mu")
