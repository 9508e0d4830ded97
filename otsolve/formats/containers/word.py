"""Read the tables of a Word document (.docx) as grids of text."""

import io
import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from string import ascii_letters, digits
from typing import Any

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.formats.cells import ERC_MARKS, is_text
from otsolve.formats.containers.documents import (
    ZIP_ERRORS,
    Cell,
    Document,
    fill_merged,
    open_archive,
)
from otsolve.formats.files import normalised
from otsolve.formats.grids import Grid, Rows

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MAX_SPAN = 63  # Word allows no more columns.
_UNKNOWN = "\ufffd"
_ELEMENT_TEXT = {
    **dict.fromkeys([f"{_W}tab", f"{_W}br", f"{_W}cr"], " "),
    **dict.fromkeys([f"{_W}drawing", f"{_W}pict", f"{_W}object"], _UNKNOWN),
    f"{_W}noBreakHyphen": "-",
}
# A symbol font draws its own glyph for each byte. Word stores the byte, or U+F000 plus the byte.
_SYMBOL_FONT = re.compile("symbol$|w[ie][nb]g?dings|.*dingbats|monotype sorts")
_GLYPHS = {
    "wingdings": dict(zip("EFJLMN\xd8\xe0\xe8\xf0\xfc", "☜☞☺☹💣☠➢→➔⇨✓", strict=True)),
    "symbol": dict(
        zip(
            ascii_letters + "\xae\xde\xc6\xd6" + digits + "!#%&()*+,-./:;<=>?[]_{|}",
            "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ→⇒∅√"
            + digits
            + "!#%&()*+,-./:;<=>?[]_{|}",
            strict=True,
        )
    ),
}
_RAISED = str.maketrans("hjwlmnŋɣʕ", "ʰʲʷˡᵐⁿᵑˠˤ")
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
    import docx
    from docx.opc.exceptions import OpcError

    try:
        body = docx.Document(io.BytesIO(content)).element.body
        document, parts, rows_before = Document([], "Word"), {}, 0
        for rows in _tables(body):
            parts[rows_before] = f"table {len(document.grids) + 1}"
            document.grids.append(_grid(rows, rows_before + 1, document.unknown))
            rows_before += len(rows)
    except InputError:
        raise
    except (OpcError, SyntaxError, AttributeError, TypeError, *ZIP_ERRORS) as error:
        raise InputError(f"this Word document is damaged ({error})") from None
    if not document.grids:
        raise InputError(
            "this Word document has no table; select the tableau and choose Convert Text to Table"
        )
    document.parts = parts
    return document


def _tables(body: Any) -> list[list[list[Any]]]:
    """The cells of each table by row. The parts of a table that was split are joined again."""
    tables: list[list[list[Any]]] = []
    for table in body.iter(f"{_W}tbl"):
        # A text box is stored twice, the second time as a fallback for old programs.
        if table.find(f".//{_W}tbl") is not None or list(table.iterancestors(_FALLBACK)):
            continue
        rows = [list(row.iter(f"{_W}tc")) for row in table.iter(f"{_W}tr")]
        if tables and (labels := _repeated_labels(tables[-1], rows)):
            for row, more in zip(tables[-1], rows, strict=True):
                row += more[labels:]
        else:
            tables.append(rows)
    return tables


def _repeated_labels(rows: list[list[Any]], more: list[list[Any]]) -> int:
    """How many columns of labels a table repeats, if it continues the one above; otherwise 0.

    A continuation has the same input and candidates, and then marks under other constraints.
    """
    if len(rows) != len(more) or len(rows) < 2:
        return 0
    names, header = ([*map(_cell_text, table[0])] for table in (rows, more))
    labels = sum(takewhile(bool, map(eq, names, header)))
    if not header[labels:] or not set(names).isdisjoint(header[labels:]):
        return 0
    above = [[*map(_cell_text, row[:labels])] for row in rows[1:]]
    below = [[*map(_cell_text, row)] for row in more[1:]]
    marks = {mark for row in below for mark in row[labels:]}
    # Only a table of W and L has no input over its labels.
    are_marks = not any(map(is_text, marks)) if any(header[:labels]) else marks <= {"", *ERC_MARKS}
    return labels if are_marks and above == [row[:labels] for row in below] else 0


def _grid(rows: list[list[Any]], first_row: int, unknown: dict[Cell, str]) -> Grid:
    # Word adds spans where borders are slightly out of line. With equal rows, that is all they are.
    is_regular = len(set(map(len, rows))) == 1
    records = []
    merged: dict[Cell, Cell] = {}
    top_of_column: dict[int, Cell] = {}
    for number, row in enumerate(rows, first_row):
        checkpoint()
        skipped = _number(row[0].getparent(), "trPr", "gridBefore", 0) if row else 0
        record = [""] * (0 if is_regular else skipped)
        for cell in row:
            span = 1 if is_regular else max(1, _number(cell, "tcPr", "gridSpan", 1))
            text = _cell_text(cell)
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
    grid = Grid(Rows.of(records, first_row), separators=",.")
    return fill_merged(grid, merged.items(), unknown)


def _setting(element: Any, group: str, name: str, attribute: str = "val") -> str | None:
    """The value of a formatting property: None if it is absent, and empty if it has no value."""
    found = element.find(f"{_W}{group}/{_W}{name}")
    return None if found is None else str(found.get(f"{_W}{attribute}", ""))


def _number(element: Any, group: str, name: str, default: int) -> int:
    return min(int(_setting(element, group, name) or default), _MAX_SPAN)


def _cell_text(cell: Any) -> str:
    """The text as it is seen once tracked changes are accepted."""
    paragraphs = (
        "".join(text for run in paragraph.iter(f"{_W}r", f"{_MATH}r") for text in _run_text(run))
        for paragraph in cell.iter(f"{_W}p")
    )
    text = " ".join(normalised(" ".join(paragraphs)).split())
    return _SMALL_CAPITAL_WORD.sub(lambda word: word[0].translate(_TO_LOWER_CASE), text)


def _run_text(run: Any) -> Iterator[str]:
    is_hidden = _setting(run, "rPr", "vanish") in ("", "1", "true", "on")
    if is_hidden or list(run.iterancestors(f"{_W}del", f"{_W}moveFrom")):
        return
    for element in run.iter():
        if element.tag in (f"{_W}t", f"{_MATH}t"):
            text = _glyphs(element.text or "", _setting(run, "rPr", "rFonts", "ascii"))
            is_raised = _setting(run, "rPr", "vertAlign") == "superscript"
            yield text.translate(_RAISED) if is_raised and len(text) == 1 else text
        elif element.tag == f"{_W}sym":
            yield _glyphs(chr(int(element.get(f"{_W}char"), 16)), element.get(f"{_W}font"))
        else:
            yield _ELEMENT_TEXT.get(element.tag, "")


def _glyphs(text: str, font: str | None) -> str:
    """The characters that a font draws for this text."""
    if not _SYMBOL_FONT.match(font := (font or "").casefold()):
        return text
    glyphs = _GLYPHS.get(font, {}) | {" ": " "}
    return "".join(
        glyphs.get(chr(ord(character) & 0xFF), _UNKNOWN)
        if ord(character) >> 8 in (0, 0xF0)
        else character
        for character in text
    )
