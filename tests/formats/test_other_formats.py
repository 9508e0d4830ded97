"""Files that are not tables, the MaxEnt Grammar Tool's output, and the line on what was read."""

import pytest

import otsolve
from otsolve import InputError

TABLE = "\t\t\tMax\tNoCoda\ncafé\ta\t1\t1\t0\n\tb\t0\t0\t1\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("latex-tabular.tex", "LaTeX; copy"),
        ("latex-ot-tableau.tex", "LaTeX; copy"),
        ("typst-tableau.typ", "not a table but Typst"),
        ("pairs-as-data.txt", "--winners"),
    ],
)
def test_cases_that_are_no_table(cli, cases, name, message):
    assert message in cli("show", cases / name, code=2).stderr


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("/a/ & Max & Dep \\\\ \\hline\na & * & \\\\\n", "LaTeX"),
        ('# Settings\nname = "a, b"\n[weights]\nMax = [1, 2]\n', "TOML"),
        ('{"a": {"b": [1, 0],\n"c": [0, 1]}}', "JSON"),
        ("<p>A tableau</p>\n<table>\n<tr><td>a, b</td></tr></table>", "HTML"),
        ("import numpy as np\nf(a, b, 1)\n", "source code"),
        ('marks <- c(1, 0, 1)\nnames <- c("a", "b")\n', "source code"),
        ("%PDF-1.4\n", "PDF"),
        ("input,output,frequency\nnup,nu,3\nnup,nup,1\n", "list of inputs and outputs"),
        ("nup\tnu\nsel\tse\n", "list of inputs and outputs"),
    ],
)
def test_text_is_refused_as_what_it_is(tmp_path, text, kind):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=f"this is .*{kind}"):
        otsolve.read(tmp_path / "a.txt")


@pytest.mark.parametrize("input", [r"\textipa{N}", "[a]", "#pa(t)", "<tr>", "{a}", "a = b"])
@pytest.mark.parametrize("delimiter", "\t,")
def test_labels_in_any_notation_are_still_data(tmp_path, input, delimiter):
    (tmp_path / "a.txt").write_text(TABLE.replace("café", input).replace("\t", delimiter))
    assert otsolve.read(tmp_path / "a.txt")[0].input == input


def test_the_output_of_the_maxent_grammar_tool(cases):
    data = otsolve.read(cases / "maxent-tool-output.txt")
    assert [(t.input, t.frequencies) for t in data] == [("nup", (2, 8)), ("sel", (1, 9))]
    assert data[1].violations.tolist() == [[1, 0], [0, 1]]
    assert data.values == {"weights": (1.7, 0), "mu": (0, 0), "sigma": (50**0.5, 50**0.5)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nu\t8.0\t", "nu\t", "row 3: expected a candidate"),
        ("sel\tNoCoda", "sel\tOnset", "row 4: these constraints differ"),
        ("Max (mu", "Max (", "2 constraints but 1 weights"),
    ],
)
def test_damaged_output_is_refused(cases, tmp_path, old, new, message):
    (tmp_path / "a").write_text((cases / "maxent-tool-output.txt").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        otsolve.read(tmp_path / "a")


@pytest.mark.parametrize(
    ("codec", "option", "name"),
    [
        ("utf-8", None, ""),
        ("utf-8-sig", None, ""),
        ("utf-16", None, "UTF-16"),
        ("cp1252", None, "Windows-1252"),
        ("mac_roman", "mac_roman", "mac-roman"),
    ],
)
def test_any_encoding_but_utf8_is_reported(tmp_path, codec, option, name):
    (tmp_path / "a.txt").write_bytes(TABLE.encode(codec))
    assert otsolve.read(tmp_path / "a.txt", encoding=option).read.encoding == name


def test_an_answer_says_what_was_read(cli, tmp_path):
    (tmp_path / "a.txt").write_text(TABLE, encoding="utf-8")
    (tmp_path / "pairs").write_text("café\tb\n", encoding="utf-8")
    otsolve.convert(tmp_path / "a.txt", tmp_path / "a.xlsx")
    arguments = tmp_path / "a.xlsx", "--winners", tmp_path / "pairs", "-o", tmp_path / "b.csv"
    read = cli("convert", *arguments, "--json")["read"]
    assert read["format"].endswith("(sheet 'Sheet1')")
    assert (read["inputs"], read["candidates"], read["constraints"]) == (1, 2, 2)
    assert read["winners"] == "pairs"
