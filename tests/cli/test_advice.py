"""A likely slip gets an error that says what to do."""

from pathlib import Path

import pytest

from otsolve.examples import example_path

DUTCH, SYSTEM = example_path("dutch"), example_path("dutch-system")
SIGNS = "| | /tap/ | NoCoda | Max |\n|-|-|-|-|\n| 💣 | a. ta | | * |\n| ☹ | b. tap | *! | |\n"
COMMA = "input,output,frequency,Align(Ft,L),Max\npat,pa,1,0,1\n,pat,0,1,0\n"
TWICE = 'segments = "a b"\n[constraints]\nX = "a"\nX = "b"\n'


@pytest.mark.parametrize(
    ("content", "line", "advice"),
    [
        (SIGNS, ["solve", "typed"], "'💣' is no sign that is known here"),
        (COMMA, ["solve", "typed"], "'Align(Ft,L)' has a comma"),
        (
            TWICE,
            ["gen", "typed", "--input", "a"],
            "row 4: 'X = \"b\"' defines a name for the second",
        ),
        ("bɛd,bɛt\npɛt,pɛt\n", ["solve", "typed"], "with --words beside a system"),
        ("ta\ntha\n", ["solve", "typed"], "A word list goes with --words"),
        ("pɛt,3\nbɛd,bɛt\n", ["solve", SYSTEM, "--words", "typed"], "an input and an output"),
        ("Max F\n", ["solve", DUTCH, "--classes", "typed"], "a tab or a comma"),
        ("", ["count", DUTCH, "--given", "Max << Dep"], "neither a file nor a ranking"),
        ("", ["example", "dutch", "-o", "dutch.xlsx"], "save it as dutch.txt"),
        ("", ["convert", DUTCH, "--to", "otsoft", "-o", "paper.docx"], "use show"),
        ("", ["fit", DUTCH, "--grammar", "given", "--ranking", "Max"], "--grammar or --ranking"),
    ],
)
def test_advice(cli, tmp_path, monkeypatch, content, line, advice):
    monkeypatch.chdir(tmp_path)
    Path("typed").write_text(content, "utf-8")
    assert advice in cli(*line, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["typed"]


def test_brackets_in_neighbouring_names_are_no_slip(cli, tmp_path):
    (path := tmp_path / "feet.csv").write_text(
        "input,output,frequency,*σ(,*σ)\na,a,1,0,1\n,b,0,1,0\n", "utf-8"
    )
    assert cli("solve", path, "--json")["ranking"] == ["*σ(", "*σ)"]


def test_weights_say_that_they_ignore_the_rich_base(cli):
    notes = cli("solve", example_path("azba-observed"), "--framework", "hg", "--json")["notes"]
    assert any("not those that admit the fewest forms" in note for note in notes)
