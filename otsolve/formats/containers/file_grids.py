"""Turn a file's content into grids, be it delimited text, Markdown, a workbook or Word."""

from dataclasses import replace

from otsolve.formats import other_formats, praat
from otsolve.formats.containers import workbooks
from otsolve.formats.containers.delimited import text_grid
from otsolve.formats.containers.documents import Document, with_cells
from otsolve.formats.containers.pipe_tables import markdown_grids
from otsolve.formats.files import decode_and_name
from otsolve.formats.grids import Grid
from otsolve.utils.errors import InputError
from otsolve.utils.options import option, refuse_options


def grids_of(content: bytes, encoding: str | None = None) -> list[Grid]:
    """The cells of delimited text, of one sheet, or of each table of a Markdown or Word file."""
    text, _ = text_of(content, encoding)
    if praat.is_praat(text):
        raise InputError("expected a table, not a Praat file")
    return document_of(content, text, None, is_data=False).grids


def only_grid(content: bytes, encoding: str | None = None, sheet: str | int | None = None) -> Grid:
    """The one table of a word list or feature chart, with ``#N/A`` in cells of unknown value."""
    document = document_of(content, text_of(content, encoding)[0], sheet, is_data=False)
    grid, *others = document.grids
    if others:
        advice = f"keep only one or, for a word list, choose it with {option('sheet')}"
        raise InputError(f"there are {len(document.grids)} tables; {advice}")
    if document.left_out:
        grid.notes.append(f"Left out: {document.left_out[0]}; {option('sheet')} chooses the sheet.")
    return with_cells(grid, dict.fromkeys(document.unknown, "#N/A"))


def text_of(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file and the name of its encoding. Both are empty for an Office file."""
    other_formats.refuse_binary_formats(content)
    return ("", "") if workbooks.is_workbook(content) else decode_and_name(content, encoding)


def document_of(content: bytes, text: str, sheet: str | int | None, is_data: bool) -> Document:
    """The tables of a file, or the one that ``sheet`` names. ``is_data`` expects tableaux."""
    if workbooks.is_workbook(content):
        from otsolve.formats.containers import word_tables

        if not word_tables.is_word(content):
            return workbooks.read_workbook(content, sheet)
        document = word_tables.read_word(content)
    elif grids := markdown_grids(text):
        document = Document(grids, "Markdown")
    else:
        refuse_options("does not apply to delimited text", sheet=sheet)
        if is_data:
            other_formats.refuse_text_formats(text)
        return Document([text_grid(text)])
    if sheet is None:
        return document
    if not str(sheet).isdecimal() or not 1 <= int(sheet) <= len(document.grids):
        raise InputError(
            f"{option('sheet')} takes the number of a table here, from 1 to {len(document.grids)}"
        )
    chosen = document.grids[int(sheet) - 1]
    return replace(document, grids=[chosen], container=f"{document.container} table {sheet}")
