"""Blocks as a Word document with real tables. Unlike the other media, this one gives bytes.

python-docx has no interface for borders or shading, so tables are written as WordprocessingML
(ECMA-376, part 1, section 17.4). Lengths are in twips, of which a point has 20.
"""

import io
import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, Twips
from rich.cells import cell_len

from otsolve.display.blocks import FROWN, HAND, Aside, Block, Facts, Heading, Shaded, Table
from otsolve.display.table_sizes import column_groups, one_line, small_cap_runs
from otsolve.formats.containers.rich_text import script_runs
from otsolve.runtime.limits import checkpoint

_FONT = "Times New Roman"  # It has the IPA on Windows and macOS.
_POINTS = (11, 10, 9)
_ROOM = 9000  # The text width of A4 with margins of an inch, which fits US Letter too.
_PAGE_MARGIN = 1440
_CELL_MARGIN = 60
_SPARE_EMS = 0.4
_ROWS_KEPT_TOGETHER = 32
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def lay_out(blocks: Iterable[Block]) -> bytes:
    """Return the blocks as the contents of a Word file."""
    blocks = [block for block in blocks if not isinstance(block, Aside)]
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    section, normal = document.sections[0], document.styles["Normal"]
    section.left_margin = section.right_margin = Twips(_PAGE_MARGIN)
    normal.font.name, normal.font.size = _FONT, Pt(_POINTS[0])
    points = _font_size([block for block in blocks if isinstance(block, Table)])
    end = document.element.body.sectPr
    for block in blocks:
        match block:
            case Heading(text):
                document.add_heading(_plain(text), 2)
            case Facts(items):
                for label, value in items:
                    document.add_paragraph(_plain(f"{label}: {value}"))
            case Table():
                if block.caption:
                    caption = document.add_paragraph(_plain(block.caption))
                    caption.paragraph_format.keep_with_next = True
                for table in _tables(block, points):
                    end.addprevious(parse_xml(table))
                    # Word joins tables that have no paragraph between them.
                    end.addprevious(parse_xml(f"<w:p {nsdecls('w')}/>"))
            case _:
                document.add_paragraph(_plain(block))
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _plain(value: object) -> str:
    return _NOT_IN_XML.sub("\ufffd", one_line(value))


def _length(cell: object, points: int) -> int:
    """A generous estimate of the room that a cell takes, with its margins."""
    ems = sum(_ems(letter, small) for run, small in small_cap_runs(cell) for letter in run)
    return round(20 * points * (max(ems, 1) + _SPARE_EMS)) + 2 * _CELL_MARGIN


def _ems(letter: str, small_cap: bool) -> float:
    """About how wide a letter is in Times, as a multiple of the font's size."""
    if small_cap and letter.islower():
        return 0.8 * _ems(letter.upper(), False)
    if letter in " !(),-./:I[]fijlrt":
        return 0.33
    if letter in f"{HAND}{FROWN}MWmw%&@":
        return 0.95
    return 0.7 if letter.isupper() else 0.5 * cell_len(letter)


def _widths(table: Table, points: int, turned: bool = False) -> list[int]:
    header = [*table.header[: table.labels], *[""] * (len(table.header) - table.labels)]
    columns = zip(header if turned else table.header, *table.rows, strict=True)
    return [max(_length(cell, points) for cell in set(column)) for column in columns]


def _font_size(tables: list[Table]) -> int:
    """One size for all the tables: the largest at which they fit, if need be with turned names."""
    for turned in (False, True):
        for points in _POINTS:
            if all(sum(_widths(table, points, turned)) <= _ROOM for table in tables):
                return points
    return _POINTS[-1]


def _tables(table: Table, points: int) -> Iterator[str]:
    """A table that is too wide has its names turned, and then goes on in further tables."""
    turned = sum(_widths(table, points)) > _ROOM
    sizes = _widths(table, points, turned)
    sizes[: table.labels] = (min(size, _ROOM // 3) for size in sizes[: table.labels])
    for part in column_groups(table, sizes, _ROOM):
        widths = sizes[: table.labels] + _widths(part, points, turned)[table.labels :]
        yield _table(part, widths, points, turned)


def _border(side: str, line: str = "single") -> str:
    return f'<w:{side} w:val="{line}" w:sz="4" w:space="0" w:color="auto"/>'


def _table(table: Table, widths: list[int], points: int, turned: bool) -> str:
    sides = ("top", "left", "bottom", "right", "insideH") if table.ruled else ("top", "bottom")
    margins = (f'<w:{side} w:w="{_CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
    parts = [
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="0" w:type="auto"/>',
        f"<w:tblBorders>{''.join(map(_border, sides))}</w:tblBorders>",
        f"<w:tblCellMar>{''.join(margins)}</w:tblCellMar>",
        "</w:tblPr><w:tblGrid>",
        *(f'<w:gridCol w:w="{width}"/>' for width in widths),
        "</w:tblGrid>",
    ]
    lines = _vertical_lines(table)
    for number, row in enumerate((table.header, *table.rows)):
        checkpoint("Writing the tables")
        is_turned = turned and not number
        parts.append("<w:tr><w:trPr><w:cantSplit/>")
        if is_turned:
            height = max((_length(name, points) for name in row[table.labels :]), default=0)
            parts.append(f'<w:trHeight w:val="{height + _CELL_MARGIN}"/>')
        parts.append("<w:tblHeader/>" * (not number) + "</w:trPr>")
        keep = "<w:keepNext/>" * (number < len(table.rows) <= _ROWS_KEPT_TOGETHER or not number)
        for column, cell in enumerate(row):
            is_value = column >= table.labels
            is_upright = is_turned and is_value
            parts += [
                f'<w:tc><w:tcPr><w:tcW w:w="{widths[column]}" w:type="dxa"/><w:tcBorders>',
                _border("left", lines[column]),
                _border("bottom", "double" if table.ruled else "single") * (not number),
                _border("right", lines[column + 1]),
                "</w:tcBorders>",
                '<w:shd w:val="clear" w:color="auto" w:fill="D9D9D9"/>' * isinstance(cell, Shaded),
                '<w:textDirection w:val="btLr"/>' * is_upright,
                f'<w:vAlign w:val="{"bottom" if is_turned and not is_value else "center"}"/>',
                f"</w:tcPr><w:p><w:pPr>{keep}",
                '<w:spacing w:before="20" w:after="20" w:line="240" w:lineRule="auto"/>',
                f'<w:ind w:left="{_CELL_MARGIN}"/>' if is_upright else "",
                '<w:jc w:val="center"/>' * (is_value and not is_upright),
                f'<w:rPr><w:sz w:val="{2 * points}"/></w:rPr></w:pPr>',
                *_runs(cell, points),
                "</w:p></w:tc>",
            ]
        parts.append("</w:tr>")
    return "".join(parts) + "</w:tbl>"


def _vertical_lines(table: Table) -> list[str]:
    """The kind of line before each column, and after the last."""
    lines = ["nil"] * (len(table.header) + 1)
    if table.ruled:
        for column in range(table.labels, len(table.header)):
            lines[column] = "dashSmallGap" if column in table.tied else "single"
        lines[table.labels] = "double"
        lines[0] = lines[-1] = "single"
    return lines


def _runs(cell: object, points: int) -> Iterator[str]:
    for part, small in small_cap_runs(cell):
        for text, position, _ in script_runs(_plain(part)):
            style = "<w:smallCaps/>" * small + f'<w:sz w:val="{2 * points}"/>'
            style += f'<w:vertAlign w:val="{position}"/>' if position else ""
            yield f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'
