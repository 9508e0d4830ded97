"""Blocks as a web page, from which tables can be pasted into a word processor."""

from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from otsolve.display.blocks import Block, Facts, Heading, Shaded, Table
from otsolve.display.table_sizes import has_turned_header, small_cap_runs

_LONGEST_UNBROKEN = 40


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as a page that needs no other file."""
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    return page.substitute(style=style(), body=fragment(blocks)).rstrip()


@cache
def style() -> str:
    """Return the CSS for a fragment inside an element of the class ``otsolve``."""
    return files(__package__).joinpath("blocks.css").read_text("utf-8")


def fragment(blocks: Iterable[Block]) -> str:
    """Return the blocks as HTML elements, with no page around them."""
    return "\n".join(map(_block, blocks))


def _text(value: object) -> str:
    return escape(str(value), quote=False)


def _name(name: str) -> str:
    # The style is inline so that it survives pasting.
    return "".join(
        f'<bdi style="font-variant: small-caps">{_text(run)}</bdi>' if small else _text(run)
        for run, small in small_cap_runs(name)
    )


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h3>{_text(text)}</h3>"
        case Facts(items):
            facts = (f"<dt>{_text(label)}</dt><dd>{_text(value)}</dd>" for label, value in items)
            return "\n".join(["<dl>", *facts, "</dl>"])
        case Table():
            return _table(block)
    return f"<p>{_text(block)}</p>"


def _table(table: Table) -> str:
    kinds = [
        ("label " if column < table.labels else "") + ("tied " * (column in table.tied))
        for column in range(len(table.header))
    ]
    header = "".join(
        f"<th{_classes(kind)}><span>{_name(name)}</span></th>"
        for name, kind in zip(table.header, kinds, strict=True)
    )
    shape = "ruled " * table.ruled + "turned " * has_turned_header(table)
    lines = [
        *([f'<p class="caption">{_text(table.caption)}</p>'] if table.caption else []),
        f'<div class="scroll"><table{_classes(shape)}>',
        f"<thead><tr>{header}</tr></thead><tbody>",
        *(f"<tr>{''.join(map(_cell, row, kinds))}</tr>" for row in table.rows),
        "</tbody></table></div>",
    ]
    return "\n".join(lines)


def _cell(cell: object, kind: str) -> str:
    text = str(cell)
    kind += "shaded " * isinstance(cell, Shaded)
    kind += "long " * (len(text) > _LONGEST_UNBROKEN)
    return f"<td{_classes(kind)}>{_text(text)}</td>"


def _classes(names: str) -> str:
    return f' class="{names.rstrip()}"' if names else ""
