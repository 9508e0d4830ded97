"""Blocks as plain text for a terminal."""

from collections.abc import Iterable

from rich.cells import cell_len

from otsolve.display.blocks import Block, Facts, Heading, Table


def lay_out(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"{text}\n{'-' * cell_len(text)}"
        case Facts(items):
            return _aligned([[f"{label}:", str(value)] for label, value in items])
        case Table(header, rows, _, caption):
            table = _aligned([list(header), *([str(cell) for cell in row] for row in rows)])
            return f"{caption}\n{table}" if caption else table
    return block


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )
