"""Round trips, what each format says it loses, workbooks, and safe writes."""

import csv
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.formula import CNF
from pysat.solvers import Solver

import otsolve
from otsolve import Constraint, InputError, Tableau, Tableaux
from otsolve.formats import files
from otsolve.formats.containers import documents, workbooks
from otsolve.formats.loading import load
from tests import strategies
from tests.oracles import naive

CODAS = Tableaux(
    [Tableau("pat", ["pa", "pat"], [[1, 0], [0, 1]], [0, 1]), Tableau("a", ["a"], [[0, 0]])],
    [Constraint("Max(C)", "Max"), Constraint("Uniformity", kind="M")],
)
AWKWARD = ["Align a b", "Align(a,b)", "*φ", "mI \\L tʼEp", "=1+1", "-a", "+b", "@c", '"a', 'a"']
AWKWARD += ['"a"', "a;b", "a|b", "! c", "<r>a</r>", "01", "e", "L", "(a)", "[a", "#", "NA"]
labels = st.sampled_from(AWKWARD) | st.text("abʃ ,.;*'\"", min_size=1).map(str.strip).filter(bool)
inputs = labels.filter(lambda label: label != '"')  # That is a ditto mark.


@st.composite
def labelled_tableaux(draw, marks):
    names = draw(st.lists(labels.map("{}σ".format), min_size=1, max_size=4, unique=True))
    row = st.lists(marks, min_size=len(names), max_size=len(names))
    frequency = st.sampled_from([0, 0, 1, 0.25, 1.234, 1250, 1e-7])
    tableaux = []
    for input in draw(st.lists(inputs, min_size=1, max_size=4, unique=True)):
        forms = draw(st.lists(labels, min_size=1, max_size=4, unique=True))
        violations = [draw(row) for _ in forms]
        tableaux.append(Tableau(input, forms, violations, [draw(frequency) for _ in forms]))
    return Tableaux(tableaux, names)


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".xlsx", ".Collection"])
@given(data=st.data())
def test_tableaux_round_trip(tmp_path_factory, suffix, data):
    marks = (
        st.integers(-1, 3) if suffix == ".Collection" else st.sampled_from([0, 0, 1, 12, -1, 0.5])
    )
    tableaux = data.draw(labelled_tableaux(marks))
    path = tmp_path_factory.getbasetemp() / f"tableaux{suffix}"
    otsolve.convert(tableaux, path)
    assert otsolve.read(path, sign="positive") == tableaux


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
@settings(max_examples=30)
@given(ercs=strategies.erc_sets())
def test_ercs_round_trip(tmp_path_factory, suffix, ercs):
    path = tmp_path_factory.getbasetemp() / f"ercs{suffix}"
    otsolve.convert(ercs, path)
    assert otsolve.read(path) == ercs


@settings(max_examples=30)
@given(tableaux=strategies.tableaux())
def test_every_format_admits_the_same_rankings(tmp_path_factory, tableaux):
    folder = tmp_path_factory.getbasetemp()
    fitting = naive.fitting(load(tableaux).ercs)
    otsolve.convert(tableaux, folder / "same.erc")
    assert naive.fitting(load(folder / "same.erc").ercs) == fitting
    if load(tableaux).ercs:
        otsolve.convert(folder / "same.erc", folder / "same.txt", to="otsoft")
        assert naive.fitting(load(folder / "same.txt").ercs) == fitting


def test_dimacs_has_a_model_per_ranking(tmp_path):
    otsolve.write(["WeeL", "WLWL"], tmp_path / "a.cnf")
    with Solver(bootstrap_with=CNF(from_file=str(tmp_path / "a.cnf"))) as solver:
        assert len(list(solver.enum_models())) == 9
    with pytest.raises(InputError, match="limited to 300"):
        otsolve.write(["e" * 301], tmp_path / "b.cnf")


def test_otsoft_layout(cli):
    printed = cli("convert", "-", "-o", "-", stdin="input,output,freq,Max\nx,a,2,1\nx,b,,0\n")
    assert printed.stdout_bytes == b"\t\t\tMax\r\n\t\t\tMax\r\nx\ta\t2\t1\r\n\tb\t0\t0\r\n"


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".xlsx", ".Collection"])
def test_winners_survive_reordering_and_repeated_labels(tmp_path, suffix):
    lone = Tableau("x", ["a"], [[1, 1]], [1])
    repeats = Tableau("x", ["a", "b", "a"], [[1, 0], [2, 0], [0, 1]], [0, 0, 1])
    otsolve.convert(Tableaux([lone, repeats], "AB"), tmp_path / f"a{suffix}")
    assert [t.observed for t in otsolve.read(tmp_path / f"a{suffix}")] == [(0,), (2,)]


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".Collection"])
def test_overt_forms_survive(tmp_path, suffix):
    hidden = Tableau("x", ["(a)b", "(ab)"], [[1], [0]], overt=["ab", "ab"])
    otsolve.convert(Tableaux([hidden], "A"), tmp_path / f"a{suffix}")
    assert otsolve.read(tmp_path / f"a{suffix}")[0].overt == ("ab", "ab")


@pytest.mark.parametrize(
    ("to", "named"),
    [
        ("otsoft", ["Declared classes", "to='apriori'", "first candidate as the winner of 'a'"]),
        ("maxent", ["Abbreviations", "Declared classes", "to='apriori'"]),
        ("praat", ["Abbreviations", "Declared classes", "no winners"]),
        ("pairs", ["only forms and frequencies"]),
        ("erc", ["Abbreviations", "Violation counts", "without a winner give no ERC: 'a'"]),
        ("dimacs", ["Declared classes", "Violation counts"]),
    ],
)
def test_losses_are_named(tmp_path, to, named):
    conversion = otsolve.convert(CODAS, tmp_path / "out", to=to, given="Max >> Uniformity")
    assert [loss for loss in named if loss not in " ".join(conversion.notes)] == []


def test_write_warns_of_losses(tmp_path, caplog):
    otsolve.write(CODAS, tmp_path / "a.csv")
    assert "Abbreviations are not written" in caplog.text


def test_given_rankings_as_an_a_priori_table(tmp_path):
    otsolve.convert(CODAS, tmp_path / "a.txt", to="apriori", given="Uniformity >> Max")
    assert load(CODAS, given=tmp_path / "a.txt").given.texts == ("LW",)


def test_variation_is_kept_unless_resolved(tmp_path):
    free = Tableaux([Tableau("x", "ab", [[1, 0], [0, 1]], [1, 3])], "AB")
    assert otsolve.convert(free, tmp_path / "a.txt").data == free
    assert otsolve.convert(free, tmp_path / "a.txt", variation="top").data[0].frequencies == (0, 3)


def test_formulas_stay_text(tmp_path):
    forms = ["=1+1", "+a", "-a", "@a"]
    tableaux = Tableaux([Tableau("=A1", forms, [[1]] * 4)], ["-Max"])
    otsolve.convert(tableaux, tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"<t>=1+1</t>" in sheet
    for name, delimiter in (("a.csv", ","), ("a.txt", "\t")):
        otsolve.convert(tableaux, tmp_path / name)
        rows = csv.reader((tmp_path / name).read_text("utf-8").splitlines(), delimiter=delimiter)
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_an_input_is_never_replaced(cli, tmp_path):
    data, ranks, link = tmp_path / "a.csv", tmp_path / "ranks.txt", tmp_path / "link.txt"
    otsolve.convert(CODAS, data)
    ranks.write_text("Max(C) >> Uniformity")
    # Windows needs a privilege for symbolic links.
    (link.hardlink_to if os.name == "nt" else link.symlink_to)(data)
    before = data.read_bytes(), ranks.read_bytes()
    for target in (data, ranks, link):
        assert "is an input" in cli("convert", data, "--given", ranks, "-o", target, code=2).stderr
    with pytest.raises(InputError, match="is an input"):
        otsolve.write(otsolve.read(link), data)
    assert (data.read_bytes(), ranks.read_bytes()) == before


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield "new"
        raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match="No space left") as raised:
        files.write_file(tmp_path / "a.txt", chunks())
    assert raised.value.filename == str(tmp_path / "a.txt")
    with pytest.raises(InputError, match="Praat cannot hold"):
        otsolve.write(
            replace(CODAS, tableaux=[Tableau("x", "a", [[0.5, 1]])]), tmp_path / "a.txt", to="praat"
        )
    assert (os.listdir(tmp_path), (tmp_path / "a.txt").read_text()) == (["a.txt"], "old")


def test_a_file_that_is_open_elsewhere_is_kept(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError(13, "Access is denied")

    if os.name != "nt":  # Only Windows refuses to replace an open file.
        monkeypatch.setattr(os, "replace", refuse)
    (path := tmp_path / "a.docx").write_text("old")
    with path.open(), pytest.raises(InputError, match="close it if another program has it open"):
        files.write_file(path, "new")
    assert (os.listdir(tmp_path), path.read_text()) == (["a.docx"], "old")


def test_a_forced_exit_leaves_no_draft(tmp_path):
    program = """
import atexit, os
from otsolve.formats.files import write_file
def chunks():
    yield "new"
    drafts = len(os.listdir(FOLDER))
    atexit._run_exitfuncs()
    os._exit(10 + drafts)
write_file(os.path.join(FOLDER, "a.txt"), chunks())
""".replace("FOLDER", repr(str(tmp_path)))
    assert subprocess.run([sys.executable, "-c", program]).returncode == 11
    assert os.listdir(tmp_path) == []


def test_otworkplace_layout(tmp_path):
    otsolve.convert(CODAS, tmp_path / "a.txt", to="otworkplace")
    assert (tmp_path / "a.txt").read_text("utf-8").splitlines()[:4] == [
        "",
        "\t\t\tMax(C)\tUniformity",
        "pat\tpa\t\t1\t0",
        "\tpat\t1\t0\t1",
    ]
    for name in ("a.txt", "a.csv", "a.xlsx"):
        otsolve.convert(CODAS, tmp_path / name, to="otworkplace")
        assert otsolve.read(tmp_path / name).tableaux == CODAS.tableaux


def workbook(path, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path


TABLE = [["", "", "", "A", "B"], ["x", "a", 1, 1], ["", "b", "", "", 2]]


def test_the_sheet_with_the_data_is_found(tmp_path):
    other = [*TABLE[:2], ["", "c", "", 5]]
    path = workbook(tmp_path / "a.xlsx", Cover=[["About"]], One=[*TABLE, [], ["Memo"]], Two=other)
    data = otsolve.read(path)
    assert data[0].candidates == ("a", "b")
    assert "sheets 'Cover', 'Two'" in data.read.left_out
    assert otsolve.read(path, sheet="two") == otsolve.read(path, sheet=3) != data
    workplace = [["P", "VT.ini"], ["input", "output", "opt", "A", "B"], *TABLE[1:]]
    assert otsolve.read(workbook(tmp_path / "b.xlsx", First=other, Data=workplace)) == data


def test_an_error_cell_is_named_by_its_place(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("S")
        for number, row in enumerate(TABLE):
            sheet.write_row(number + 2, 1, row)
        sheet.write_formula("E5", "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match=r"sheet 'S', row 5, column 5: .* the error #DIV/0!"):
        otsolve.read(tmp_path / "a.xlsx")


def test_limits_on_workbooks(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
        otsolve.read(tmp_path / "stray.xlsx")
    monkeypatch.setattr(documents, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        otsolve.read(workbook(tmp_path / "a.xlsx", S=TABLE))


def test_an_input_that_would_be_a_ditto_is_renamed(tmp_path):
    data = Tableaux([Tableau(input, ["a"], [[1]]) for input in ("pa", '"')], ["Max"])
    assert "renamed" in otsolve.convert(data, tmp_path / "data.txt").notes[0]
    assert len(otsolve.read(tmp_path / "data.txt")) == 2


@pytest.mark.parametrize("column", [2, 3])
def test_a_point_that_may_group_thousands_is_refused_in_a_text_cell(tmp_path, column):
    header, row, path = ["", "", "", "Max"], ["pat", "pa", 1.234, 1.234], tmp_path / "data.xlsx"
    path.write_bytes(workbooks.workbook_bytes([header, row]))
    assert otsolve.read(path)[0] == Tableau("pat", ["pa"], [[1.234]], [1.234])
    row[column] = "1.250"
    path.write_bytes(workbooks.workbook_bytes([header, row]))
    with pytest.raises(InputError, match=rf"row 2, column {column + 1}: '1\.250' is ambiguous"):
        otsolve.read(path)
