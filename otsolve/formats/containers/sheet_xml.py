"""Find in a workbook's XML what calamine does not report.

That is the size of an xlsx sheet before it is loaded, formulas with no saved value, and the merged
cells of an ods sheet.
"""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from otsolve.formats.containers.documents import Cell
from otsolve.formats.grids import check_size

_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"(?:[^>]*[^/])?>')
_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_SMALL_SHEET = 10_000_000
_FORMULA_TAG = re.compile(rb"f(?<=[<:]f)")  # A search for a rare first letter is quickest.
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*+)>\s*+<(?:\w+:)?f\b(?:[^>]*/>|[^>]*+>[^<]*+<[^>]*+>)"
    rb"\s*+(?:<(?:\w+:)?v\b[^>]*+>([^<]*+))?"
)
_REFERENCE = re.compile(rb'\br="([A-Z]+)(\d+)"')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class SheetDetails:
    """The cells of a sheet that need more than their stored value."""

    unsaved: list[Cell] = field(default_factory=list)
    """Formulas with no saved value."""
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    """The top left and bottom right corner of each merged cell."""
    may_have_errors: bool = True
    """If false, the cells need not be searched for errors."""


def check_sheet_sizes(archive: ZipFile) -> None:
    """Refuse a huge sheet. It is loaded as one rectangle, so a stray cell could fill the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as part:
                xml = part.read(4096)
                extent = _EXTENT.search(xml)
                if not extent or _column(extent[1]) * int(extent[2]) > _SMALL_SHEET:
                    # The stated extent includes cells that are only formatted, and cost nothing.
                    columns, row = set(), b"0"
                    for cell in _FILLED_CELL.finditer(xml + part.read()):
                        columns.add(cell[1])
                        row = cell[2]
                    check_size(int(row), max(map(_column, columns), default=0))


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def sheet_details(archive: ZipFile, sheet: str) -> SheetDetails | None:
    """The details of a sheet of an xlsx or ods file, or None for another kind of file."""
    if "xl/workbook.xml" in archive.namelist():
        return _xlsx_details(archive, sheet)
    return _ods_details(archive, sheet) if "content.xml" in archive.namelist() else None


def _xlsx_details(archive: ZipFile, sheet: str) -> SheetDetails:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
    ids = [value for key, value in entry.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    (target,) = (link.get("Target", "") for link in links if link.get("Id") in ids)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    details = SheetDetails(may_have_errors=b' t="e' in xml)
    for left, top, right, bottom in _MERGED.findall(xml, max(0, xml.rfind(b"sheetData>"))):
        details.merged.append(((int(top), _column(left)), (int(bottom), _column(right))))
    formulas = _FORMULA.findall(xml) if _FORMULA_TAG.search(xml) else []
    # Libraries that cannot calculate may store 0 for every formula, and ask for a recalculation.
    asks = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    is_uncalculated = asks and all(value in (b"", b"0") for _, value in formulas)
    for attributes, value in formulas:
        is_saved = (value or b't="str"' in attributes) and not is_uncalculated
        if not is_saved and (reference := _REFERENCE.search(attributes)):
            details.unsaved.append((int(reference[2]), _column(reference[1])))
    return details


def _ods_details(archive: ZipFile, sheet: str) -> SheetDetails:
    details, xml = SheetDetails(), archive.read("content.xml")
    if b"-spanned=" not in xml and b":formula=" not in xml:
        return details
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    table = {each.get(f"{_TABLE}name"): each for each in tables}[sheet]
    top = 1
    for row in table.iter(f"{_TABLE}table-row"):
        left = 1
        for cell in row:
            # A formula whose value is the empty string has no type, but has a paragraph.
            if cell.get(f"{_TABLE}formula") and not cell.get(_VALUE_TYPE) and not len(cell):
                details.unsaved.append((top, left))
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                details.merged.append(((top, left), (top + height - 1, left + width - 1)))
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")
    return details


def _count(element: ElementTree.Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
