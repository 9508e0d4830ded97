"""Word documents, and the cells of workbooks that are formatted, merged or have no value."""

import zipfile

import docx
import pytest
import xlsxwriter
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn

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


def ods(path, last_cell, attributes="", styles=""):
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
        for name in ("office", "style", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}>{styles}<table:table table:name="S">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:document-content>",
        )
    return path


def test_merged_cells_and_formulas_in_ods(tmp_path):
    path = ods(tmp_path / "a.ods", "<table:covered-table-cell/>", 'table:number-rows-spanned="2"')
    assert otsolve.read(path)[0].violations.tolist() == [[0, 1], [1, 1]]
    with pytest.raises(InputError, match="row 3, column 5: this formula has no saved value"):
        otsolve.read(ods(path, '<table:table-cell table:formula="of:=1"/>'))


@pytest.mark.parametrize("case", ["struck-star", "symbol-field", "dingbat", "uneven-borders"])
def test_a_word_table_is_read_as_it_looks(cases, case):
    data = otsolve.read(cases / f"word-{case}.docx")
    assert data.constraints.names == ("NoCoda", "Max", "Dep")
    assert (data[0].candidates, data[0].observed) == (("pa", "pat", "pata"), (0,))
    assert data[0].violations.tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


def test_superscripts_tell_forms_apart(cases):
    path = cases / "word-superscripts.docx"
    assert otsolve.read(path, sheet=1)[0].candidates == ("kᵊla", "kəla")
    assert otsolve.read(cases / "sheet-superscript.xlsx")[0].candidates == ("ta", "tʰa")


def test_a_note_mark_is_no_digit(cases):
    with pytest.raises(InputError, match=r"row 2, column 3.* not a number"):
        otsolve.read(cases / "word-note-mark.docx")


def test_subscripts_survive(cases, tmp_path):
    data = otsolve.read(cases / "subscripts.docx")
    assert data[0].candidates[:2] == ("məm₁,₂ilih", "məm₁p₂ilih")
    assert "Ident_{I→O}(ObsVce)" in data.constraints.names
    for name in ("a.docx", "a.tex"):
        otsolve.show(data, small_caps=True, output=tmp_path / name)
    assert otsolve.read(tmp_path / "a.docx") == data
    header = docx.Document(tmp_path / "a.docx").tables[0].rows[0].cells
    runs = [run for cell in header for run in cell.paragraphs[0].runs]
    assert [run.text for run in runs if run.font.subscript] == ["I→O"]
    latex = (tmp_path / "a.tex").read_text("utf-8")
    assert r"\textsc{Ident}\textsubscript{I$\to$O}" in latex
    assert "məm₁,₂ilih" in latex
    assert otsolve.count(data, given="{Ident_{I→O}(ObsVce), Max} >> Dep").rankings == 8


def formatted_docx(path, column, runs):
    """A table whose last row has these runs in a column. Each format comes by way of a style."""
    document = docx.Document()
    for name in ("superscript", "subscript", "strike"):
        base = document.styles.add_style(f"base {name}", WD_STYLE_TYPE.CHARACTER)
        setattr(base.font, name, True)
        document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER).base_style = base
    cell = add_table(document, [[*map(str, row[:5])] for row in TITLED]).cell(2, column)
    cell.text = ""
    for text, style in runs:
        cell.paragraphs[0].add_run(text, style)
    document.save(path)


def formatted_xlsx(path, column, runs):
    fonts = {"superscript": {"font_script": 1}, "subscript": {"font_script": 2}, None: {}}
    fonts["strike"] = {"font_strikeout": True}
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(TITLED):
            sheet.write_row(number, 0, row[:5])
        parts = [part for text, style in runs for part in (book.add_format(fonts[style]), text)]
        if len(runs) > 1:
            sheet.write_rich_string(2, column, *parts)
        else:
            sheet.write(2, column, parts[1], parts[0])


def formatted_ods(path, column, runs):
    formats = {
        "superscript": 'text-position="33% 58%"',
        "subscript": 'text-position="sub 58%"',
        "strike": 'text-line-through-style="solid"',
    }
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{value}/></style:style>'
        for name, value in formats.items()
    )
    spans = "".join(f'<text:span text:style-name="{s}">{text}</text:span>' for text, s in runs)
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    with zipfile.ZipFile(ods(path, cell.format(0), styles=styles)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    before, _, after = parts["content.xml"].rpartition(f">{TITLED[2][column]}<")
    parts["content.xml"] = f"{before}>{spans}<{after}"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


@pytest.fixture(params=[formatted_docx, formatted_xlsx, formatted_ods])
def formatted(request, tmp_path):
    def read(column, *runs):
        path = tmp_path / request.param.__name__.replace("_", ".")
        request.param(path, column, runs)
        return otsolve.read(path)[0]

    return read


@pytest.mark.parametrize(
    ("runs", "form"),
    [
        ([("wh", "superscript")], "nuʷʰ"),
        ([("w", "superscript"), ("h", "superscript")], "nuʷʰ"),
        ([("ʔ", "superscript"), ("1", "subscript")], "nuˀ₁"),
        ([("51", "superscript")], "nu⁵¹"),
        ([("St", "subscript"), ("em", "subscript")], "nu_{Stem}"),
        ([("ǃ", "superscript")], "nu^{ǃ}"),
        ([("p", "strike")], "nup\u0336"),
    ],
)
def test_formatted_letters(formatted, runs, form):
    assert formatted(1, ("nu", None), *runs).candidates == ("nup", form)


def test_formatted_marks(formatted):
    assert formatted(4, ("*", None), ("**", "strike")).violations[1, 1] == 1
    assert formatted(4, ("**", "strike")).violations[1, 1] == 0
    for runs in ([("1", None), ("2", "superscript")], [("2", "superscript")]):
        with pytest.raises(InputError, match=r"row 3, column 5.* not a number"):
            formatted(4, *runs)


@pytest.mark.parametrize(
    "xml",
    [
        r'<w:fldSimple w:instr="SYMBOL 0x46 \f Wingdings \s 12"/>',
        '<w:r><w:instrText>SYMBOL 7</w:instrText></w:r><w:r><w:instrText>0 \\f "Wingdings"'
        '</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>',
        '<w:r><w:instrText>SYMBOL 70 \\f "Wingdings"</w:instrText></w:r><w:r><w:t>☞</w:t></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
        '<w:r><w:t>☞</w:t></w:r><w:r><w:footnoteReference w:id="2"/><w:t>†</w:t></w:r>',
    ],
)
def test_a_hand_in_a_field_or_with_a_footnote(tmp_path, xml):
    document = docx.Document()
    paragraph = add_table(document, PRINTED).cell(2, 0).paragraphs[0]
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    tableau = saved(document, tmp_path)[0]
    assert (tableau.candidates, tableau.observed) == (("nup", "nu"), (1,))


@pytest.mark.parametrize(
    ("case", "part", "megabytes", "cause"),
    [
        ("word-table.docx", "word/document.xml", 257, "more than the limit of 256 MB"),
        ("word-table.docx", "word/document.xml", 32, "5,000,000 XML tags"),
        ("sheet-superscript.xlsx", "xl/sharedStrings.xml", 65, "limit of 64 MB"),
    ],
)
def test_a_small_file_that_would_fill_the_memory(cases, tmp_path, case, part, megabytes, cause):
    with (
        zipfile.ZipFile(cases / case) as old,
        zipfile.ZipFile(tmp_path / case, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as stream:
                start, sign, end = old.read(name).rpartition(b"</")
                stream.write(start)
                stream.writelines([b"<p/>" * 2**18] * megabytes * (name == part))
                stream.write(sign + end)
    with pytest.raises(InputError, match=cause):
        otsolve.read(tmp_path / case)


def test_only_filled_cells_count_towards_the_size_of_an_ods_sheet(tmp_path):
    cell = '<table:table-cell table:number-columns-repeated="1000" {}/>'
    row = '</table:table-row><table:table-row table:number-rows-repeated="90000">' + cell
    assert len(otsolve.read(ods(tmp_path / "a.ods", row.format("")))) == 1
    with pytest.raises(InputError, match="90,003 rows by 1,000 columns"):
        otsolve.read(
            ods(tmp_path / "a.ods", row.format('office:value-type="float" office:value="1"'))
        )
