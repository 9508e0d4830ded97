"""Find in a workbook's XML what calamine does not report.

That is the size of a sheet before it is loaded, formulas with no saved value, raised, lowered
and struck-out text, and the merged cells of an ods sheet.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from otsolve.formats.containers.documents import Address, bounded_xml
from otsolve.formats.containers.rich_text import Run, plain_text
from otsolve.formats.grids import check_size
from otsolve.runtime.limits import checkpoint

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
_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*+)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
_FONT_EFFECT = re.compile(rb'vertAlign val="su|strike(?! val="[0f])')
_TAG_PREFIX = re.compile(rb"(</?)\w+:")
_XLSX_FORMATS_AND_STRINGS = ("xl/styles.xml", "xl/sharedStrings.xml")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?(table(?:-row|-cell)?)(?![\w-])([^>]*)")
_REPEATED = re.compile(rb'-repeated="(\d+)"')
_ODS_EFFECT = re.compile(rb'text-position="[^0]|line-through-style="[^n]')
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class SheetDetails:
    """The cells of a sheet that need more than their stored value."""

    unsaved: list[Address] = field(default_factory=list)
    """Formulas with no saved value."""
    merged: list[tuple[Address, Address]] = field(default_factory=list)
    """The top left and bottom right corner of each merged cell."""
    texts: dict[Address, str] = field(default_factory=dict)
    """The text of each cell in which some is raised, lowered or struck out."""
    may_have_errors: bool = True
    """If false, the cells need not be searched for errors."""


def check_sheet_sizes(archive: ZipFile) -> None:
    """Refuse a huge sheet. It is loaded as one rectangle, so a stray cell could fill the memory."""
    for name in archive.namelist():
        if name == "content.xml":
            _check_ods_size(archive.read(name))
        elif name in _XLSX_FORMATS_AND_STRINGS:
            bounded_xml(archive, name)
        elif name.startswith("xl/worksheets/") and name.endswith(".xml"):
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


def _check_ods_size(xml: bytes) -> None:
    rows = columns = width = 0
    for tag in _ODS_TAG.finditer(xml):
        count = int(match[1]) if (match := _REPEATED.search(tag[2])) else 1
        if tag[1] == b"table":
            rows = width = 0
        elif tag[1] == b"table-row":
            checkpoint()
            rows, columns = rows + count, 0
        else:
            columns += count
            if b"value-type=" in tag[2]:
                check_size(rows, width := max(width, columns))


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def sheet_details(archive: ZipFile, sheet: str) -> SheetDetails | None:
    """The details of a sheet of an xlsx or ods file, or None for another kind of file."""
    if "xl/workbook.xml" in archive.namelist():
        return _xlsx_details(archive, sheet)
    return _ods_details(archive, sheet) if "content.xml" in archive.namelist() else None


def _xlsx_details(archive: ZipFile, sheet: str) -> SheetDetails:
    book = fromstring(bounded_xml(archive, "xl/workbook.xml"))
    entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
    ids = [value for key, value in entry.items() if key.endswith("}id")]
    links = fromstring(bounded_xml(archive, "xl/_rels/workbook.xml.rels"))
    (target,) = (link.get("Target", "") for link in links if link.get("Id") in ids)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    details = SheetDetails(texts=dict(_xlsx_texts(archive, xml)), may_have_errors=b' t="e' in xml)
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


def _xlsx_texts(archive: ZipFile, xml: bytes) -> Iterator[tuple[Address, str]]:
    """The cells of a sheet that have raised, lowered or struck-out text, each with its text."""
    names = archive.namelist()
    parts = [bounded_xml(archive, n) if n in names else b"<a/>" for n in _XLSX_FORMATS_AND_STRINGS]
    # Only a sheet with text of its own, in place of shared strings, has formats of its own.
    if not any(map(_FONT_EFFECT.search, [*parts, xml] if b"rPr>" in xml else parts)):
        return
    styles, strings = map(fromstring, parts)
    fonts = styles.findall("{*}fonts/*")
    cell_fonts = [fonts[int(xf.get("fontId", 0))] for xf in styles.iterfind("{*}cellXfs/*")]

    @cache
    def text(attributes: bytes, content: bytes) -> str | None:
        cell = fromstring(_TAG_PREFIX.sub(rb"\1", b"<c %s>%s</c>" % (attributes, content)))
        font = cell_fonts[int(cell.get("s", 0))] if cell_fonts else None
        value = cell.findtext("v", "")
        string = strings[int(value)] if value and cell.get("t") == "s" else cell.find("is")
        runs = [_xlsx_run(value if string is None else string.findtext("{*}t", ""), font)]
        for run in () if string is None else string.iterfind("{*}r"):
            runs.append(_xlsx_run(run.findtext("{*}t", ""), next(run.iterfind("{*}rPr"), font)))
        return None if all(run.is_plain for run in runs) else plain_text(runs)

    for cell in _CELL.finditer(xml):
        checkpoint()
        spelled = text(_REFERENCE.sub(b"", cell[1]), cell[2])
        if spelled is not None and (reference := _REFERENCE.search(cell[1])):
            yield (int(reference[2]), _column(reference[1])), spelled


def _xlsx_run(text: str, font: Element | None) -> Run:
    formats = {} if font is None else {e.tag.split("}")[-1]: e.get("val", "1") for e in font}
    return Run(text, formats.get("vertAlign"), formats.get("strike") in ("1", "true"))


def _ods_details(archive: ZipFile, sheet: str) -> SheetDetails:
    details, xml = SheetDetails(), archive.read("content.xml")
    if b"-spanned=" not in xml and b":formula=" not in xml and not _ODS_EFFECT.search(xml):
        return details
    root = fromstring(bounded_xml(archive, "content.xml"))
    table = {each.get(f"{_TABLE}name"): each for each in root.iter(f"{_TABLE}table")}[sheet]
    styles = {
        style.get(f"{_STYLE}name"): formats.attrib
        for style in root.iter(f"{_STYLE}style")
        for formats in style.iter(f"{_STYLE}text-properties")
    }
    top = 1
    for row in table.iter(f"{_TABLE}table-row"):
        left, rows = 1, range(top, top + _count(row, "rows-repeated"))
        for cell in row:
            # A formula whose value is the empty string has no type, but has a paragraph.
            if cell.get(f"{_TABLE}formula") and not cell.get(_VALUE_TYPE) and not len(cell):
                details.unsaved.append((top, left))
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                details.merged.append(((top, left), (top + height - 1, left + width - 1)))
            columns = range(left, left + _count(cell, "columns-repeated"))
            runs = list(_ods_runs(cell, styles, {}))
            if cell.get(_VALUE_TYPE) and not all(run.is_plain for run in runs):
                details.texts |= dict.fromkeys(product(rows, columns), plain_text(runs).strip())
            left = columns.stop
        top = rows.stop
    return details


def _ods_runs(
    element: Element, styles: dict[str | None, dict[str, str]], formats: dict[str, str]
) -> Iterator[Run]:
    """The text within an element, whose style overrides the ``formats`` that it inherits."""
    name = element.get(f"{_TEXT}style-name", element.get(f"{_TABLE}style-name"))
    formats = formats | styles.get(name, {})
    shift = formats.get(f"{_STYLE}text-position", "0")  # "super", "sub" or a percentage.
    position = "subscript" if shift.startswith(("sub", "-")) else "superscript"
    is_struck = formats.get(f"{_STYLE}text-line-through-style", "none") != "none"
    run = Run("", None if shift.startswith("0") else position, is_struck)
    is_space = element.tag in (f"{_TEXT}p", f"{_TEXT}s")
    yield run._replace(text=" " * is_space + (element.text or ""))
    for child in element.iterfind(f"{_TEXT}*"):
        yield from _ods_runs(child, styles, formats)
        yield run._replace(text=child.tail or "")


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
