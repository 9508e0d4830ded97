"""Tableaux and results as text, Markdown, HTML and LaTeX."""

import io
import re
import shutil
import subprocess
import sys
import unicodedata
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import otsolve
from otsolve import Constraints, Ranking, Tableau, Tableaux
from otsolve.display.blocks import Facts, Heading, Shaded, Table
from otsolve.display.media import html, latex, markdown, terminal
from otsolve.display.render import blocks_of, render
from otsolve.display.tableau_blocks import tableau_table
from tests.awkward import FORMS, INPUT, NAMES, awkward_tableaux

DUTCH_WRONG = "*Voice >> {Max, Dep} >> NoCoda >> *VoicedCoda >> Ident(voice)"


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.texts, self.tags = [], set()
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def awkward_blocks():
    everywhere = [Heading(NAMES[0]), Facts([(NAMES[4], NAMES[1])]), "1. " + NAMES[2]]
    prose = Table(["a", "b"], [[name, " ".join([name] * 9)] for name in NAMES], 2, "- " + NAMES[3])
    return [*everywhere, prose, *blocks_of(otsolve.show(awkward_tableaux(), solve=True))]


@given(st.data())
def test_marks_and_shading_follow_the_competition(data):
    size = data.draw(st.integers(1, 4))
    row = st.lists(st.integers(0, 3), min_size=size, max_size=size)
    rows = data.draw(st.lists(row, min_size=1, max_size=5))
    order = data.draw(st.permutations(range(size)))
    constraints = Constraints.numbered(size)
    tableau = Tableau("x", map(str, range(len(rows))), rows)
    table = tableau_table(tableau, constraints, Ranking.from_order(order, constraints))

    alive = set(range(len(rows)))
    for place, column in enumerate(order, table.labels):
        decided = len({tuple(rows[i]) for i in alive}) == 1
        best = min(rows[i][column] for i in alive)
        for i, cells in enumerate(table.rows):
            stars = ["*"] * rows[i][column]
            if i in alive and len(stars) > best:
                stars.insert(best + 1, "!")
            assert (cells[place], isinstance(cells[place], Shaded)) == (
                "".join(stars),
                decided or i not in alive,
            )
        alive = {i for i in alive if rows[i][column] == best}
    assert {i for i, cells in enumerate(table.rows) if cells[0] == "☞"} == alive


def test_many_fractional_and_negative_violations_are_numbers():
    data = Tableaux([Tableau("x", "abcd", [[-1], [0], [0.5], [12]], [0, 2.5, 0, 0])], ["A"])
    (table,) = blocks_of(otsolve.show(data, ["A"]))
    assert [list(map(str, row)) for row in table.rows] == [
        ["☞", "a", "", "-1"],
        ["☹", "b", "2.5", "0!"],
        ["", "c", "", "0.5!"],
        ["", "d", "", "12!"],
    ]


def test_show_chooses_inputs_and_columns(cli, tmp_path):
    cli("example", "dutch", "-o", path := tmp_path / "dutch.txt")
    shown = cli("show", path, "--ranking", DUTCH_WRONG, "--input", "bɛd-ən", "--brief").stdout
    assert shown.splitlines()[:4] == [
        "   /bɛd-ən/ | *Voice | NoCoda | Ident(voice)",
        "☹  bɛ.dən   | **!    | *      |",
        "☞  bɛ.tən   | *      | *      | *",
        "   bɛ.də    | **!    |        |",
    ]
    compared = cli("show", path, "--ranking", DUTCH_WRONG, "--comparative").stdout
    failing = [line.split(" | ")[0].strip() for line in compared.splitlines() if "☹" in line]
    assert failing == ["☹  /bɛd/: bɛt ~ pɛt", "☹  /bɛd-ən/: bɛ.dən ~ bɛ.tən"]
    answer = cli("show", path, "--ranking", DUTCH_WRONG, "--json")
    assert [tableau["optimal"] for tableau in answer["tableaux"]] == [[2], [1], [0]]
    assert "no input 'bed'" in cli("show", path, "--input", "bed", code=2).stderr
    assert "conflict" in cli("show", "-e", "WL", "-e", "LW", "--solve", code=1).stdout


def test_a_winner_that_hangs_on_a_tie_is_flagged():
    data = {"pat": {"pa": {"Max": 1}, "pat": {"NoCoda": 1}}}
    assert "ties are broken" in str(otsolve.show(data, [["Max", "NoCoda"]]))
    assert "ties are broken" not in str(otsolve.show(data, "Max >> NoCoda"))


@pytest.mark.parametrize("name", ["dutch", "azba-observed", "awkward"])
def test_markdown_tableaux_read_back(name, tmp_path):
    data = awkward_tableaux() if name == "awkward" else otsolve.example(name)
    (path := tmp_path / "page.md").write_text(data.to_markdown(), "utf-8")
    again = otsolve.read(path)
    assert again.constraints.names == data.constraints.names
    for mine, theirs in zip(data, again, strict=True):
        assert (mine.input, mine.candidates) == (theirs.input, theirs.candidates)
        assert mine.frequencies == theirs.frequencies
        assert (mine.violations == theirs.violations).all()


def test_names_stay_text_in_html_and_markdown():
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = awkward_blocks()
    for page in (html.lay_out(blocks), parser.render(markdown.lay_out(blocks))):
        found = Texts(page)
        assert {*NAMES, *FORMS, INPUT, "1. " + NAMES[2], "- " + NAMES[3]} <= set(found.texts)
        assert found.tags.isdisjoint({"b", "i", "em", "img", "script", "code", "s", "ol"})


def compiled(fragment, folder):
    """The log and the text of a document with the preamble that the fragment asks for."""
    preamble = re.findall(r"^% (\\usepackage.*)", fragment, re.MULTILINE)
    parts = [
        r"\documentclass{article}",
        *preamble,
        r"\begin{document}",
        fragment,
        r"\end{document}",
    ]
    (folder / "page.tex").write_text("\n".join(parts), "utf-8")
    options = {"cwd": folder, "capture_output": True, "encoding": "utf-8", "errors": "replace"}
    run = subprocess.run(["xelatex", "-interaction=batchmode", "page.tex"], **options)
    log = (folder / "page.log").read_text("utf-8", "replace")
    assert run.returncode == 0, log[-3000:]
    return log, subprocess.run(["pdftotext", "-raw", "page.pdf", "-"], **options).stdout


@pytest.mark.skipif(not all(map(shutil.which, ["xelatex", "pdftotext"])), reason="needs XeLaTeX")
def test_latex_compiles_fits_the_page_and_shows_names_as_typed(tmp_path):
    names = [f"Constraint{n}" for n in range(74)]
    large = Tableaux([Tableau("x", map(str, range(70)), [[1] * 74] * 70)], names)
    dutch = otsolve.example("dutch")
    subjects = [large, otsolve.basis(dutch), otsolve.solve(dutch), otsolve.solve(large)]
    blocks = [*awkward_blocks(), *(block for each in subjects for block in blocks_of(each))]
    log, text = compiled(latex.lay_out([*blocks, Facts([("Count", 10**150)])]), tmp_path)
    assert not re.findall("Missing character.*|Overfull.*", log)
    text = unicodedata.normalize("NFC", "".join(text.split()))
    for typed in (*NAMES, *FORMS, INPUT, "Constraint73"):
        assert unicodedata.normalize("NFC", "".join(typed.split())) in text


class Screen(io.TextIOWrapper):
    def isatty(self):
        return True


def on(stream, blocks, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        return terminal.lay_out(blocks)


def test_a_screen_gets_lines_that_fit_and_a_pipe_whole_ones(monkeypatch):
    words = [f"word{n}" for n in range(30)]
    line = " ".join(words)
    wide = Table(["", *words], [["row", *range(30)]])
    for block in (line, Facts([("Label", line)]), Table(["#", "Text"], [[1, line]], 2), wide):
        fitted = on(Screen(io.BytesIO(), "utf-8"), [block], monkeypatch)
        assert max(map(len, fitted.splitlines())) <= 50
        assert re.findall(r"word\d+", fitted) == words
        piped = on(io.TextIOWrapper(io.BytesIO(), "utf-8"), [block], monkeypatch)
        assert any(line in " ".join(each.split()) for each in piped.splitlines())


def test_columns_stay_aligned_without_unicode(monkeypatch):
    blocks = blocks_of(otsolve.show(otsolve.example("dutch"), solve=True, inputs="pɛt"))
    lines = on(Screen(io.BytesIO(), "ascii"), blocks, monkeypatch).split("\n\n")[0].splitlines()
    assert lines[1].startswith(r"->  p\u025bt")
    assert len({line.index("|") for line in lines}) == 1


def test_a_notebook_gets_a_fragment_of_bounded_size():
    gordon = otsolve.example("gordon")
    brief = gordon._repr_html_()
    assert "print() shows everything" in brief
    assert len(brief) < len(render(gordon, "html")) / 3
    assert "<html" not in brief
    assert len(repr(gordon)) < 80
    assert "shows everything" not in render(otsolve.example("dutch"), "notebook")
