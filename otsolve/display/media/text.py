"""Blocks as plain text, with a line for each paragraph, fact and row."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from otsolve.display.blocks import Block, Facts, Heading, Table
from otsolve.display.table_sizes import one_line, padded, texts, widths

GAP = "  "


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as plain text."""
    return "\n\n".join("\n".join(_lines(block)) for block in blocks)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield one_line(text)
            yield "-" * cell_len(text)
        case Facts(items):
            rows = [[one_line(label) and f"{one_line(label)}:", one_line(v)] for label, v in items]
            yield from _aligned(rows, ["", GAP])
        case Table():
            if block.caption:
                yield one_line(block.caption)
            yield from _aligned(texts(block), gaps(block))
        case _:
            yield one_line(block)


def gaps(table: Table) -> list[str]:
    """Return the separator before each column. In a tableau, ``|`` is dominance and ``:`` a tie."""
    before = ["", *(GAP for _ in table.header[1:])]
    if table.ruled:
        for column in range(max(1, table.labels), len(before)):
            before[column] = " : " if column in table.tied else " | "
    return before


def _aligned(rows: list[list[str]], before: list[str]) -> Iterator[str]:
    sizes, line = widths(rows), "{}".join([*before, ""])
    for row in rows:
        yield line.format(*map(padded, row, sizes)).rstrip()
