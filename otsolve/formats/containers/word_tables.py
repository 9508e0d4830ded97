"""Read the tables of a Word document (.docx) as grids of text."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from operator import eq
from string import ascii_letters, digits
from typing import Any, TypeAlias

from otsolve.formats.cells import ERC_MARKS, is_text
from otsolve.formats.containers.documents import (
    ZIP_ERRORS,
    Address,
    Document,
    bounded_xml,
    fill_merged,
    open_archive,
)
from otsolve.formats.containers.rich_text import Run, plain_text
from otsolve.formats.files import normalised
from otsolve.formats.grids import Grid, filled_rows
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

_Styles: TypeAlias = dict[str | None, Any]
"""A document's styles by their identifiers."""

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_POSITIONS = {f"{_MATH}sup": "superscript", f"{_MATH}sub": "subscript"}
_NOTE_MARKS = (f"{_W}footnoteReference", f"{_W}endnoteReference")
_ON = ("", "1", "true", "on")
_MAX_SPAN = 63  # Word allows no more columns.
_UNKNOWN = "\ufffd"
_ELEMENT_TEXT = {
    **dict.fromkeys([f"{_W}tab", f"{_W}br", f"{_W}cr"], " "),
    **dict.fromkeys([f"{_W}drawing", f"{_W}pict", f"{_W}object"], _UNKNOWN),
    f"{_W}noBreakHyphen": "-",
}
# A symbol font draws its own glyph for each byte. Word stores the byte, or U+F000 plus the byte.
_SYMBOL_FONT = re.compile("symbol$|w[ie][nb]g?dings|.*dingbats|monotype sorts")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(0x[\da-f]+|\d+)(?:.*\\f\s*"?([^"\\]*\w))?', re.IGNORECASE)
_ZAPF_FONT = re.compile(".*zapf ?dingbats|monotype sorts")
_AS_IN_ASCII = digits + "!#%&()*+,-./:;<=>?[]_{|}"
_SYMBOL_BYTES = ascii_letters + "\xae\xde\xc6\xd6" + _AS_IN_ASCII
_SYMBOL_GLYPHS = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ→⇒∅√" + _AS_IN_ASCII
_GLYPHS = {
    "zapf": dict(zip("*+34\xd4\xd5\xe2\xe4", "☛☞✓✔➔→➢➤", strict=True)),
    "wingdings": dict(zip("EFJLMN\xd8\xe0\xe8\xf0\xfc", "☜☞☺☹💣☠➢→➔⇨✓", strict=True)),
    "symbol": dict(zip(_SYMBOL_BYTES, _SYMBOL_GLYPHS, strict=True)),
}
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ"
_TO_LOWER_CASE = str.maketrans(_SMALL_CAPITALS, "abcdefghijklmnoprstuvwyz")
# Some small capitals are also IPA letters, so a word needs one that is not.
_SMALL_CAPITAL_WORD = re.compile(r"\b(?=\w*?[ᴀᴄᴅᴇꜰᴊᴋᴍᴏᴘꜱᴛᴜᴠᴡᴢ])[A-Z]\w+")


def is_word(content: bytes) -> bool:
    """Whether a zip archive is a Word document, going by the names of its parts."""
    try:
        return any(name.startswith("word/") for name in open_archive(content).namelist())
    except ZIP_ERRORS:
        return False


def read_word(content: bytes) -> Document:
    """A grid for each table. Of nested tables, only the innermost are read."""
    from docx.oxml import parse_xml

    try:
        archive = open_archive(content)
        links = parse_xml(bounded_xml(archive, "_rels/.rels"))
        (main,) = (link.get("Target") for link in links if link.get("Type").endswith("Document"))
        body = parse_xml(bounded_xml(archive, main.lstrip("/"))).body
        styles: _Styles = {}
        if "word/styles.xml" in archive.namelist():
            found = parse_xml(bounded_xml(archive, "word/styles.xml")).iter(f"{_W}style")
            styles = {style.get(f"{_W}styleId", ""): style for style in found}
        document, rows_before = Document([], "Word"), 0
        for rows in _tables(body, styles):
            document.parts[rows_before] = f"table {len(document.grids) + 1}"
            document.grids.append(_grid(rows, styles, rows_before + 1, document.unknown))
            rows_before += len(rows)
    except InputError:
        raise
    except (SyntaxError, AttributeError, TypeError, *ZIP_ERRORS) as error:
        raise InputError(f"this Word document is damaged ({error})") from None
    if not document.grids:
        raise InputError(
            "this Word document has no table; select the tableau and choose Convert Text to Table"
        )
    return document


def _tables(body: Any, styles: _Styles) -> list[list[list[Any]]]:
    """The cells of each table by row. The parts of a table that was split are joined again."""
    tables: list[list[list[Any]]] = []
    for table in body.iter(f"{_W}tbl"):
        # A text box is stored twice, the second time as a fallback for old programs.
        if table.find(f".//{_W}tbl") is not None or list(table.iterancestors(_FALLBACK)):
            continue
        rows = [list(row.iter(f"{_W}tc")) for row in table.iter(f"{_W}tr")]
        if tables and (labels := _repeated_labels(tables[-1], rows, styles)):
            for row, more in zip(tables[-1], rows, strict=True):
                row += more[labels:]
        else:
            tables.append(rows)
    return tables


def _repeated_labels(rows: list[list[Any]], more: list[list[Any]], styles: _Styles) -> int:
    """How many columns of labels a table repeats, if it continues the one above; otherwise 0.

    A continuation has the same input and candidates, and then marks under other constraints.
    """
    if len(rows) != len(more) or len(rows) < 2:
        return 0
    names, header = ([_cell_text(cell, styles) for cell in table[0]] for table in (rows, more))
    labels = sum(takewhile(bool, map(eq, names, header)))
    if not header[labels:] or not set(names).isdisjoint(header[labels:]):
        return 0
    above = [[_cell_text(cell, styles) for cell in row[:labels]] for row in rows[1:]]
    below = [[_cell_text(cell, styles) for cell in row] for row in more[1:]]
    marks = {mark for row in below for mark in row[labels:]}
    # Only a table of W and L has no input over its labels.
    are_marks = not any(map(is_text, marks)) if any(header[:labels]) else marks <= {"", *ERC_MARKS}
    return labels if are_marks and above == [row[:labels] for row in below] else 0


def _spans(rows: list[list[Any]]) -> list[list[int]]:
    """For each row, the number of columns before its first cell, and then under each cell.

    Word adds columns to its grid where borders are slightly out of line. So the longest row gives
    the columns, provided that the cells of each shorter row cover them all.
    """
    stored = [
        [_number(row[0].getparent(), "trPr", "gridBefore", 0) if row else 0]
        + [max(1, _number(cell, "tcPr", "gridSpan", 1)) for cell in row]
        for row in rows
    ]
    longest: list[int] = max(stored, key=len, default=[])
    columns = list(pairwise(accumulate(longest)))
    seen = []
    for spans in stored:
        if len(spans) > len(columns):
            seen.append([0] + [1] * len(columns))
            continue
        before, *covered = (
            sum(left <= start and end <= right for start, end in columns)
            for left, right in pairwise(accumulate(spans, initial=0))
        )
        seen.append([before, *(max(1, count) for count in covered)])
    return seen if all(sum(spans) == len(columns) for spans in seen) else stored


def _grid(
    rows: list[list[Any]], styles: _Styles, first_row: int, unknown: dict[Address, str]
) -> Grid:
    records = []
    merged: dict[Address, Address] = {}
    top_of_column: dict[int, Address] = {}
    for number, (skipped, *spans) in enumerate(_spans(rows), first_row):
        checkpoint()
        row, record = rows[number - first_row], [""] * skipped
        for cell, span in zip(row, spans, strict=True):
            text = _cell_text(cell, styles)
            if not record and len(row) > 1:
                # A label that also covers the column of hands belongs with the other labels.
                record, span = [""] * (span - 1), 1
            column = len(record) + 1
            if _setting(cell, "tcPr", "vMerge") not in ("", "continue") or text:
                top_of_column[column] = number, column
            merged[top_of_column.get(column, (number, column))] = number, column + span - 1
            if _UNKNOWN in text:
                unknown[number, column] = (
                    "this cell has a picture or a symbol of unknown meaning; type it as text, "
                    "with ☞ for a winner"
                )
            record += [text, *[""] * (span - 1)]
        records.append(record)
    # A number was typed in the conventions of an unknown place.
    grid = Grid(filled_rows(enumerate(records, first_row)), separators=",.")
    return fill_merged(grid, merged.items(), unknown)


def _setting(element: Any, group: str, name: str, attribute: str = "val") -> str | None:
    """The value of a formatting property: None if it is absent, and empty if it has no value."""
    found = element.find(f"{_W}{group}/{_W}{name}")
    return None if found is None else str(found.get(f"{_W}{attribute}", ""))


def _number(element: Any, group: str, name: str, default: int) -> int:
    return min(int(_setting(element, group, name) or default), _MAX_SPAN)


def _cell_text(cell: Any, styles: _Styles) -> str:
    """The text as it is seen once tracked changes are accepted."""
    text = " ".join(normalised(plain_text(_runs(cell, styles))).split())
    return _SMALL_CAPITAL_WORD.sub(lambda word: word[0].translate(_TO_LOWER_CASE), text)


def _runs(cell: Any, styles: _Styles) -> Iterator[Run]:
    """The visible text of a cell, without the marks of footnotes and endnotes."""
    field = ""  # The instruction of a field, until its result is seen.
    for run in cell.iter(f"{_W}p", f"{_W}fldSimple", f"{_W}r", f"{_MATH}r"):
        if run.tag == f"{_W}p":
            yield Run(" ")
            continue
        formats = _formats(run, styles)
        is_deleted = list(run.iterancestors(f"{_W}del", f"{_W}moveFrom"))
        if formats.get("vanish") in _ON or is_deleted or list(run.iterchildren(*_NOTE_MARKS)):
            continue
        text = "" if list(run.iter(f"{_W}t", f"{_W}sym")) else _field(run.get(f"{_W}instr", ""))
        for element in run:
            if element.tag in (f"{_W}t", f"{_MATH}t"):
                text += _glyphs(element.text or "", formats.get("rFonts"))
            elif element.tag == f"{_W}sym":
                text += _glyphs(chr(int(element.get(f"{_W}char"), 16)), element.get(f"{_W}font"))
            elif element.tag == f"{_W}instrText":
                field += element.text or ""
            elif element.get(f"{_W}fldCharType") == "end":
                text, field = text + _field(field), ""
            elif element.tag != f"{_W}r":
                text += "".join(_ELEMENT_TEXT.get(each.tag, "") for each in element.iter())
        field = "" if text else field
        in_formula = (_MATH_POSITIONS[part.tag] for part in run.iterancestors(*_MATH_POSITIONS))
        is_struck = formats.get("strike") in _ON or formats.get("dstrike") in _ON
        yield Run(text, next(in_formula, formats.get("vertAlign")), is_struck)


def _formats(run: Any, styles: _Styles) -> dict[str, str]:
    """The properties of a run by name: its own, its style's, or those of its paragraph's style."""
    sources = [run]
    paragraph_styles = (_setting(each, "pPr", "pStyle") for each in run.iterancestors(f"{_W}p"))
    for name in (_setting(run, "rPr", "rStyle"), next(paragraph_styles, None)):
        while name in styles and styles[name] not in sources:
            sources.append(styles[name])
            name = styles[name].basedOn_val
    return {
        each.tag.removeprefix(_W): each.get(f"{_W}val", each.get(f"{_W}ascii", ""))
        for source in reversed(sources)
        for each in source.iterfind(f"{_W}rPr/*")
    }


def _field(instruction: str) -> str:
    """What a field shows that has no stored result: a symbol, an equation, or nothing."""
    if match := _SYMBOL_FIELD.match(instruction):
        return _glyphs(chr(int(match[1], 10 if match[1].isdigit() else 16)), match[2])
    return _UNKNOWN if instruction.upper().split()[:1] == ["EQ"] else ""


def _glyphs(text: str, font: str | None) -> str:
    """The characters that a font draws for this text."""
    if not _SYMBOL_FONT.match(font := (font or "").casefold()):
        return text
    glyphs = _GLYPHS.get("zapf" if _ZAPF_FONT.match(font) else font, {}) | {" ": " "}
    return "".join(
        glyphs.get(chr(ord(character) & 0xFF), _UNKNOWN)
        if ord(character) >> 8 in (0, 0xF0)
        else character
        for character in text
    )
