"""Blocks as Markdown with pipe tables, for GitHub and Pandoc. It has no shading and no rules."""

import re
from collections.abc import Iterable, Iterator

from otsolve.display.blocks import Block, Facts, Heading, Table
from otsolve.display.table_sizes import one_line, padded, texts, widths

# Dollars and carets are markup in some dialects only, and the others would show a backslash.
_ESCAPES = str.maketrans({c: f"\\{c}" for c in "\\`*_[]<|~&#"} | {"$": "&#36;", "^": "&#94;"})
_STARTS_A_BLOCK = re.compile(r"^(\d*)([>+-]|(?<=\d)[.)](?= ))")
_SHORTEST_RULE = 3
_WIDEST_PADDING = 40


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as Markdown."""
    return "\n\n".join("\n".join(_lines(block)) for block in blocks)


def _text(value: object) -> str:
    return one_line(value).translate(_ESCAPES)


def _paragraph(text: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\\2", _text(text).strip())


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {_text(text)}"
        case Facts(items):
            yield from (f"- **{_text(label)}:** {_text(value)}" for label, value in items)
        case Table():
            if block.caption:
                yield from (_paragraph(block.caption), "")
            yield from _table(block)
        case _:
            yield _paragraph(block)


def _table(table: Table) -> Iterator[str]:
    header, *rows = ([cell.translate(_ESCAPES) for cell in row] for row in texts(table))
    sizes = [min(max(size, _SHORTEST_RULE), _WIDEST_PADDING) for size in widths([header, *rows])]
    rule = [
        "-" * size if column < table.labels else f":{'-' * (size - 2)}:"
        for column, size in enumerate(sizes)
    ]
    for row in (header, rule, *rows):
        yield f"| {' | '.join(map(padded, row, sizes))} |"
