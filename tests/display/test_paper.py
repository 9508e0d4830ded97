"""Tableaux for papers: their lines, their options, and the files that they are written to."""

from itertools import pairwise, permutations

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.display.blocks import SmallCaps, Table
from otsolve.display.render import blocks_of
from otsolve.display.table_sizes import small_cap_runs, texts

PARTIAL = "RootLinearity >> *NC̥ >> Linearity"


@pytest.fixture
def nasal(cases):
    return cases / "nasal.csv"


def tables(result):
    return [block for block in blocks_of(result) if isinstance(block, Table) and block.ruled]


def solid_lines(table):
    pairs = enumerate(pairwise(table.header[table.labels :]), table.labels + 1)
    return [pair for place, pair in pairs if place not in table.tied]


def by_name(data):
    names = data.constraints.names
    return [
        (
            t.input,
            t.candidates,
            t.frequencies,
            dict(zip(names, t.violations.T.tolist(), strict=True)),
        )
        for t in data
    ]


def test_brief_keeps_the_constraint_that_the_winner_violates(cli, nasal):
    header = cli("show", nasal, "--solve", "--brief", "--input", "məN+pilih").stdout.splitlines()[0]
    assert header.endswith("*NC̥ | Linearity")
    assert "RootLinearity" not in header


def test_no_solid_line_after_an_unranked_constraint(nasal):
    for table in tables(otsolve.show(nasal, solve=True)):
        assert solid_lines(table) == [("RootLinearity", "*NC̥"), ("*NC̥", "Linearity")]


@given(st.data())
def test_a_line_is_solid_just_if_every_fitting_ranking_has_it(data):
    rows = st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4), min_size=4, max_size=4)
    hidden, target = data.draw(st.booleans()), data.draw(st.permutations(range(4)))
    tableaux = []
    for number, marks in enumerate(data.draw(st.lists(rows, min_size=1, max_size=3))):
        overt = "xxyy" if hidden else "wxyz"
        heard = overt[min(range(4), key=lambda row: [marks[row][c] for c in target])]
        tableaux.append(Tableau(f"/{number}/", "pqrs", marks, [f == heard for f in overt], overt))
    fitting = [
        ["ABCD"[c] for c in order]
        for order in permutations(range(4))
        if all(set(t.optimal(order)) & set(t.observed) for t in tableaux)
    ]
    result = otsolve.show(Tableaux(tableaux, "ABCD"), " >> ".join("ABCD"[c] for c in target))
    table = tables(result)[-1]
    assert solid_lines(table) == [
        (high, low)
        for high, low in pairwise(table.header[2:])
        if all(order.index(high) < order.index(low) for order in fitting)
    ]


def test_tied_columns_move_so_that_a_forced_ranking_shows():
    (table,) = tables(otsolve.show(["WeL"], "{C1, C2} >> C3"))
    assert table.header[2:] == ["C2", "C1", "C3"]
    assert solid_lines(table) == [("C1", "C3")]


def test_data_without_winners_force_no_line():
    result = otsolve.show({"pat": {"pa": {"Max": 1}, "pat": {"NoCoda": 1}}}, solve=True)
    assert solid_lines(tables(result)[0]) == []


def test_a_wrong_ranking_is_drawn_as_it_was_stated():
    (table,) = tables(otsolve.show(["WeL"], "C3 >> C1"))
    assert solid_lines(table) == [("C3", "C1")]


def test_a_lettered_combination_tableau_of_chosen_rows_and_columns(nasal):
    result = otsolve.show(
        nasal,
        PARTIAL,
        constraints=["Linearity", "*NC̥", "RootLinearity"],
        candidates="[əmat]",
        combination=True,
        letters=True,
    )
    assert list(map(texts, tables(result))) == [
        [
            ["", "/əmpat/", "RootLinearity", "*NC̥", "Linearity"],
            ["☞", "a. əmpat", "", "*", ""],
            ["", "b. əmat", "*! W", "L", "* W"],
        ]
    ]
    (note,) = result.notes
    assert "only some" in note
    assert "Max-IO ≫ *NC̥" in note


def test_what_is_left_out_still_takes_part(nasal):
    result = otsolve.show(nasal, solve=True, constraints="*NC̥", candidates="əpat")
    assert texts(tables(result)[0])[1:] == [["☞", "əmpat", "*"], ["", "əpat", ""]]
    assert "rule out a candidate shown: 'Max-IO'" in result.notes[-1]
    data = {"i": {"☞ a": {"A": 0}, "b": {"A": 1}, "c": {"A": 1}}}
    (table,) = tables(otsolve.show(data, {"A": 0}, framework="maxent", candidates="b"))
    assert texts(table)[2][-1] == "0.3333"


def test_candidates_of_a_comparative_tableau(nasal):
    result = otsolve.show(nasal, comparative=True, candidates="əmat")
    assert result.data.origins == ("/əmpat/: əmpat ~ əmat",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": "əmt"}, "no candidate 'əmt'"),
        ({"constraints": "Linear"}, "nearest name is 'Linearity'"),
        ({"combination": True, "comparative": True}, "not both"),
        ({"output": "tableaux.pdf"}, "must end in .docx or .tex"),
    ],
)
def test_bad_options(nasal, options, message):
    with pytest.raises(InputError, match=message):
        otsolve.show(nasal, **options)


@pytest.mark.parametrize(
    ("name", "small"),
    [
        ("*VoicedCoda", ["VoicedCoda"]),
        ("No-Coda", ["No", "Coda"]),
        ("Ident(Back)/Onset", ["Ident", "Onset"]),
        *((name, []) for name in ("*b", "*Ct", "*NC̥", "*[+Voice]", "*VtV", "*aNd")),
    ],
)
def test_small_capitals_spare_segments_and_features(name, small):
    runs = small_cap_runs(SmallCaps(name))
    assert "".join(run for run, _ in runs) == name
    assert [run for run, is_small in runs if is_small] == small


@pytest.mark.parametrize("example", ["dutch", "korean", "td-aave", "finnish"])
@pytest.mark.parametrize("options", [{}, {"letters": True, "small_caps": True}])
def test_word_reads_back(example, options, tmp_path):
    data = otsolve.example(example)
    otsolve.show(data, output=tmp_path / "t.docx", **options)
    assert by_name(otsolve.read(tmp_path / "t.docx")) == by_name(data)


@pytest.mark.parametrize("more", [["--combination", "--letters"], ["--framework", "hg"]])
def test_evaluated_tableaux_read_back(cli, nasal, more, tmp_path):
    path = tmp_path / "t.docx"
    assert cli("show", nasal, "--solve", *more, "-o", path, "--json")["written"] == str(path)
    assert len(docx.Document(path).tables) == 3
    assert by_name(otsolve.read(path)) == by_name(otsolve.read(nasal))


def test_a_table_too_wide_for_word_is_split_and_joined_again(tmp_path):
    marks = [[(row + column) % 3 for column in range(80)] for row in range(2)]
    forms = ["<w:t>&amp;", "t͡ʃã"]
    data = Tableaux(
        [Tableau(f"/{i}/", forms, marks, [1, 0]) for i in "ab"], [f"*<{c}>" for c in range(80)]
    )
    otsolve.show(data, output=tmp_path / "t.docx")
    parts = docx.Document(tmp_path / "t.docx").tables
    assert len(parts) > 2
    assert all(sum(column.width.twips for column in part.columns) <= 9000 for part in parts)
    assert otsolve.read(tmp_path / "t.docx") == data


def test_a_wide_comparative_tableau_reads_back(tmp_path):
    ercs = otsolve.ERCSet(["WLe" * 20, "eWL" * 20])
    otsolve.show(ercs, output=tmp_path / "t.docx")
    assert otsolve.read(tmp_path / "t.docx") == ercs


def test_tableaux_of_different_inputs_are_not_joined(tmp_path):
    data = {"/a/": {"☞ 01": {}, "10": {"A": 1}}, "/b/": {"☞ 01": {}, "10": {"B": 1}}}
    otsolve.show(data, brief=True, output=tmp_path / "t.docx")
    assert [tableau.input for tableau in otsolve.read(tmp_path / "t.docx")] == ["/a/", "/b/"]


def test_word_has_shading_dashes_and_small_capitals(nasal, tmp_path):
    otsolve.show(nasal, solve=True, small_caps=True, output=tmp_path / "t.docx")
    document = docx.Document(tmp_path / "t.docx")
    header, winner, *_ = (row.cells for row in document.tables[0].rows)
    assert [(run.text, run.font.small_caps) for run in header[5].paragraphs[0].runs] == [
        ("Ident", True),
        ("(nas)", None),
    ]
    assert [cell._tc.xpath(".//w:left/@w:val") for cell in header[-3:]] == [
        ["dashSmallGap"],
        ["single"],
        ["single"],
    ]
    assert [bool(cell._tc.xpath(".//w:shd")) for cell in winner[-2:]] == [False, True]
    assert not any(paragraph.text for paragraph in document.paragraphs)


def test_a_word_file_that_will_not_read_back_says_so(cases, tmp_path):
    path = tmp_path / "t.docx"
    assert "overt forms" in otsolve.show(cases / "staircase-hidden.csv", output=path).notes[-1]
    unmarked = otsolve.show(cases / "nasal-winner-forgotten.csv", solve=True, output=path)
    assert "predicted" in unmarked.notes[-1]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [("tex", r"\textsc{Ident}(nas)"), ("html", "Ident</bdi>(nas)"), ("md", "| Ident(nas) |")],
)
def test_other_files(cli, nasal, suffix, text, tmp_path):
    path = tmp_path / f"t.{suffix}"
    assert cli("show", nasal, "--small-caps", "-o", path).stdout.startswith("Wrote:")
    assert text in path.read_text("utf-8")
    assert "Read:" not in path.read_text("utf-8")


def test_nothing_is_written_over_an_input_or_for_a_conflict(cli, nasal, cases, tmp_path):
    path = tmp_path / "t.docx"
    cli("show", cases / "nasal-star-forgotten.csv", "--solve", "-o", path, code=1)
    assert not path.exists()
    cli("show", nasal, "-o", path)
    assert "is an input" in cli("show", path, "-o", path, code=2).output


def test_an_input_that_a_system_only_shows_needs_no_winner():
    words = [("bɛd", "bɛt"), ("bɛdə", "bɛ.də")]
    system = otsolve.example("dutch-system")
    shown = otsolve.show(system, solve=True, words=words, inputs="dɛb")
    solved = otsolve.solve(system, words=words)
    assert [tableau.input for tableau in shown.data] == ["dɛb"]
    assert (shown.ranking, shown.warnings) == (solved.ranking, solved.warnings)


def test_lines_show_what_the_data_force_without_a_ranking_too():
    def header(*constraints):
        shown = otsolve.show(otsolve.example("dutch"), inputs="pɛt", constraints=constraints)
        return str(shown).splitlines()[0]

    assert header("Max", "NoCoda").endswith("Max | NoCoda")
    assert header("NoCoda", "Max", "Dep").endswith("NoCoda : Max : Dep")


def test_a_wrong_partial_ranking_loses_only_the_winners_that_it_must():
    stated = "Max >> Dep >> Ident(voice) >> *VoicedCoda >> *Voice"
    tableaux = otsolve.show(otsolve.example("dutch"), stated).to_json()["tableaux"]
    assert [t["candidates"][t["optimal"][0]] for t in tableaux] == ["bɛd", "bɛ.dən", "pɛt"]
