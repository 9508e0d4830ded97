"""Word documents, and the cells of workbooks that are merged or have no value."""

import zipfile

import docx
import pytest
import xlsxwriter
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

import otsolve
from otsolve import InputError

PRINTED = [["", "/nup/", "NoCoda", "Max"], ["", "nup", "*!", ""], ["", "nu", "", "*"]]
TITLED = [
    ["input", "output", "frequency", "Max", "NoCoda", "notes"],
    ["nup", "nup", 0, 0, 1, "a"],
    ["nup", "nu", 1, 1, 0, "b"],
]


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def add_symbol(cell, font, code):
    symbol = OxmlElement("w:sym", {qn("w:font"): font, qn("w:char"): code})
    cell.paragraphs[0].add_run()._r.append(symbol)


def saved(document, tmp_path, **options):
    document.save(tmp_path / "a.docx")
    return otsolve.read(tmp_path / "a.docx", **options)


def test_a_word_table(cases):
    result = otsolve.count(cases / "word-table.docx")
    assert (result.rankings, result.out_of) == (1, 2)


@pytest.mark.parametrize("as_symbol", [True, False])
def test_a_hand_in_wingdings(tmp_path, as_symbol):
    document = docx.Document()
    cell = add_table(document, PRINTED).cell(2, 0)
    if as_symbol:
        add_symbol(cell, "Wingdings", "F046")
    else:
        cell.paragraphs[0].add_run("F").font.name = "Wingdings"
    tableau = saved(document, tmp_path)[0]
    assert (tableau.candidates, tableau.observed) == (("nup", "nu"), (1,))


def test_an_unknown_symbol_is_named_by_its_table_and_cell(tmp_path):
    document = docx.Document()
    add_table(document, PRINTED)
    add_symbol(add_table(document, PRINTED).cell(2, 0), "Wingdings 3", "F041")
    with pytest.raises(InputError, match=r"table 2, row 3, column 1: .* symbol of unknown meaning"):
        saved(document, tmp_path)
    assert len(saved(document, tmp_path, sheet=1)) == 1


def test_styles_and_merged_cells_in_word(tmp_path):
    document = docx.Document()
    rows = [["", "/nup/", "NᴏCᴏᴅᴀ", ""], ["", "nup", "*", "*"], ["☞", "ɴu", "", ""]]
    table = add_table(document, rows)
    table.cell(0, 3).paragraphs[0].add_run("Max").font.small_caps = True
    table.cell(1, 1).paragraphs[0].add_run("h").font.superscript = True
    table.cell(1, 2).paragraphs[0].add_run("**").font.hidden = True
    table.cell(1, 0).merge(table.cell(1, 1))
    table.cell(1, 3).merge(table.cell(2, 3))
    data = saved(document, tmp_path)
    assert (data.constraints.names, data[0].candidates) == (("NoCoda", "Max"), ("nupʰ", "ɴu"))
    assert (data[0].violations.tolist(), data[0].observed) == ([[1, 1], [0, 1]], (1,))


def test_a_mark_under_two_constraints_is_refused(tmp_path):
    document = docx.Document()
    table = add_table(document, PRINTED)
    table.cell(1, 2).merge(table.cell(1, 3))
    with pytest.raises(InputError, match=r"row 2, column 3: .* merged across columns"):
        saved(document, tmp_path)


def test_a_document_without_a_table(tmp_path):
    with pytest.raises(InputError, match="has no table"):
        saved(docx.Document(), tmp_path)


def test_a_formula_without_a_value(cases):
    with pytest.raises(InputError, match="row 2, column 5: this formula has no saved value"):
        otsolve.count(cases / "formula-without-value.xlsx")


def test_a_merged_mark_holds_for_both_rows(cases):
    assert otsolve.read(cases / "merged-violation.xlsx")[0].violations.tolist() == [[0, 1], [1, 1]]


def with_formulas(path, **values):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(TITLED):
            sheet.write_row(number, 0, row)
        for cell, value in values.items():
            sheet.write_formula(cell, "=A9", None, value)
    return path


@pytest.mark.parametrize("value", ["", 0, "#REF!"])
def test_only_a_cell_that_is_needed_must_have_a_value(tmp_path, value):
    path = tmp_path / "a.xlsx"
    assert otsolve.read(with_formulas(path, F2=value)) == otsolve.read(TITLED)
    with pytest.raises(InputError, match=r"row 3, column 4: this (formula|cell) has"):
        otsolve.read(with_formulas(path, F2=value, D3=value))
    with pytest.raises(InputError, match=r"column 5: this (formula|cell) has"):
        otsolve.read(with_formulas(path, E2=value, E3=value))


def test_saved_values_are_read(tmp_path):
    assert otsolve.read(with_formulas(tmp_path / "a.xlsx", D2=0, D3=1)) == otsolve.read(TITLED)


def ods(path, last_cell, attributes=""):
    def cell(value, extra=""):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return (
            f'<table:table-cell office:value-type="{kind}" {extra}>'
            f"<text:p>{value}</text:p></table:table-cell>"
        )

    header, first, second = ("".join(map(cell, row[:4])) for row in TITLED)
    rows = [header + cell("NoCoda"), first + cell(1, attributes), second + last_cell]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="S">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:document-content>",
        )
    return path


def test_merged_cells_and_formulas_in_ods(tmp_path):
    path = ods(tmp_path / "a.ods", "<table:covered-table-cell/>", 'table:number-rows-spanned="2"')
    assert otsolve.read(path)[0].violations.tolist() == [[0, 1], [1, 1]]
    with pytest.raises(InputError, match="row 3, column 5: this formula has no saved value"):
        otsolve.read(ods(path, '<table:table-cell table:formula="of:=1"/>'))
