"""Plain text fitted to standard output: to its encoding and, on a screen, to its width.

A pipe gets whole lines, which ``grep`` can search.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich.cells import cell_len

from otsolve.display.blocks import FROWN, HAND, Block, Facts, Heading, Table
from otsolve.display.media import text
from otsolve.display.table_sizes import column_groups, texts, widths, wrapped

_WIDEST_PROSE = 100
_NARROWEST_COLUMN = 20
_SPELLINGS = {HAND: "->", FROWN: ":(", "≫": ">>", "μ": "mu", "χ": "chi", "²": "^2", "×": "x"}
_SPELLINGS |= {"→": "->", "≤": "<=", "≥": ">=", "±": "+-", "–": "-", "−": "-", "…": "..."}


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as text for standard output, in its encoding."""
    encoding = (sys.stdout.encoding or "utf-8").lower()
    if not encoding.startswith("utf"):
        blocks = [_respelled(block, encoding) for block in blocks]
    if not sys.stdout.isatty():
        return text.lay_out(blocks)
    room = shutil.get_terminal_size().columns
    return "\n\n".join(part for block in blocks for part in _fitted(block, room))


def _respelled(block: Block, encoding: str) -> Block:
    """Replace the characters that an encoding lacks, before the layout aligns the columns."""
    lacking = {ord(c): plain for c, plain in _SPELLINGS.items() if not c.encode(encoding, "ignore")}

    def spell(value: object) -> str:
        return str(value).translate(lacking).encode(encoding, "backslashreplace").decode(encoding)

    match block:
        case Facts(items):
            return Facts((spell(label), spell(value)) for label, value in items)
        case Table():
            header, *rows = ([spell(cell) for cell in row] for row in texts(block))
            return replace(block, header=header, rows=rows, caption=spell(block.caption))
    return type(block)(spell(block))


def _fitted(block: Block, room: int) -> Iterator[str]:
    """Yield a block as text that is no wider than ``room``, where that is possible."""
    match block:
        case Heading():
            yield text.lay_out([block])
        case Facts(items):
            indent = max((cell_len(label) + 1 for label, _ in items), default=0) + len(text.GAP)
            rows = [[label, str(value)] for label, value in items]
            rows = _with_column_wrapped(rows, 1, room - indent)
            yield text.lay_out([Facts([(label, value) for label, value in rows])])
        case Table():
            caption = _prose(block.caption, room) + "\n" if block.caption else ""
            yield caption + text.lay_out(_narrowed(replace(block, caption=""), room))
        case _:
            yield _prose(block, room)


def _narrowed(table: Table, room: int) -> Iterable[Table]:
    """Wrap the widest column if that makes the table fit, and otherwise split the table."""
    header, *rows = everything = texts(table)
    own = widths(everything)
    sizes = [size + len(gap) for size, gap in zip(own, text.gaps(table), strict=True)]
    if sum(sizes) <= room:
        return [table]
    widest = own.index(max(own))
    left = own[widest] - (sum(sizes) - room)
    if left >= max(_NARROWEST_COLUMN, cell_len(header[widest])):
        return [replace(table, rows=_with_column_wrapped(rows, widest, left))]
    if sum(sizes[: table.labels]) > room - _NARROWEST_COLUMN:
        return [table]
    return column_groups(table, sizes, room)


def _with_column_wrapped(rows: list[list[str]], column: int, width: int) -> list[list[str]]:
    folded = []
    for row in rows:
        for number, line in enumerate(wrapped(row[column], max(width, _NARROWEST_COLUMN))):
            cells = [""] * len(row) if number else row.copy()
            cells[column] = line
            folded.append(cells)
    return folded


def _prose(paragraph: str, room: int) -> str:
    return "\n".join(wrapped(paragraph, min(room, _WIDEST_PROSE)))
