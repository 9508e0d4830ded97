"""Blocks as LaTeX to paste into a paper. A comment at the top has the preamble that it needs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from otsolve.display.blocks import FROWN, HAND, Aside, Block, Facts, Heading, Shaded, Table
from otsolve.display.table_sizes import (
    column_groups,
    has_turned_header,
    one_line,
    small_cap_runs,
    texts,
    widths,
)
from otsolve.formats.containers.rich_text import script_runs

_PREAMBLE = r"""%% For XeLaTeX or LuaLaTeX, with this preamble. Any font that has %s will do.
%% \usepackage{fontspec} \setmainfont{%s}
%% \usepackage[table]{xcolor} \usepackage{adjustbox,longtable,pifont,arydshln}"""

_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    HAND: r"\ding{43}",
    FROWN: r"\ding{55}",
    " >> ": r" $\gg$ ",
    "μ_PT": r"$\mu_{\mathrm{PT}}$",
    "χ²": r"$\chi^2$",
    "≫": r"$\gg$",
    "→": r"$\to$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "∅": r"$\emptyset$",
}
_SPECIAL = re.compile("|".join(map(re.escape, sorted(_ESCAPES, key=len, reverse=True))))
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
_LONG_RUN = re.compile(r"[\dWLe,/]{30,}")
_PARAGRAPH_COLUMN = r">{\raggedright\arraybackslash}p{\dimexpr%.2f\linewidth-2\tabcolsep}"
_TABLE_SPACING = r"\renewcommand{\arraystretch}{1.25}\setlength{\arrayrulewidth}{0.6pt}"
_LETTERS_IN_A_LINE = 56
_LETTERS_OF_MARGIN = 3
_LONGEST_UNBROKEN = 40
_NARROWEST_PARAGRAPHS = 0.3
_ROWS_TO_A_PAGE = 32
_MAX_VALUE_COLUMNS = 26


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as LaTeX source."""
    parts = ["\n".join(_lines(block)) for block in blocks]
    font = "the IPA", "DejaVu Serif"
    if any(r"\textsc{" in part for part in parts):
        font = "the IPA and small capitals", "Charis SIL"
    return "\n\n".join([_PREAMBLE % font, *parts])


def _text(value: object) -> str:
    return "".join(
        rf"\text{position}{{{_escaped(text)}}}" if position else _escaped(text)
        for text, position, _ in script_runs(one_line(value))
    )


def _escaped(text: str) -> str:
    text = _SPECIAL.sub(lambda match: _ESCAPES[match[0]], text)
    text = _LONG_RUN.sub(lambda run: r"\linebreak[0]".join(re.findall(".{1,6}", run[0])), text)
    return _LIGATURE.sub(r"\\mbox{}", text)


def _name(name: str) -> str:
    runs = small_cap_runs(name)
    return "".join(rf"\textsc{{{_text(run)}}}" if small else _text(run) for run, small in runs)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield rf"\subsection*{{{_text(text)}}}"
        case Facts(items):
            yield r"\begin{description}\raggedright\setlength{\itemsep}{0pt}"
            yield from (rf"\item[{{{_text(label)}:}}] {_text(value)}" for label, value in items)
            yield r"\end{description}"
        case Table():
            if block.caption:
                yield rf"\noindent {_text(block.caption)}\par\nopagebreak"
            yield from _longtable(block) or _tabulars(block)
        case Aside():
            yield f"% {one_line(block)}"
        case _:
            yield rf"\noindent {_text(block)}"


def _longtable(table: Table) -> list[str]:
    """Return a table of long text, which breaks across lines and pages; else an empty list."""
    sizes = widths(texts(table))
    shares = [(size + _LETTERS_OF_MARGIN) / _LETTERS_IN_A_LINE for size in sizes]
    long = [column for column, size in enumerate(sizes) if size > _LONGEST_UNBROKEN]
    left = 1 - sum(share for column, share in enumerate(shares) if column not in long)
    if table.ruled or not long or left < _NARROWEST_PARAGRAPHS:
        return []
    for column in long:
        shares[column] = left / len(long)
    # With every width fixed, the header lines up on the first run.
    columns = "".join(_PARAGRAPH_COLUMN % (int(100 * share) / 100) for share in shares)
    return [
        rf"{{{_TABLE_SPACING}\begin{{longtable}}[l]{{{columns}}}",
        rf"\hline {_row(map(_text, table.header))} \hline \endhead",
        *(_row(map(_cell, row)) for row in table.rows),
        r"\hline",
        r"\end{longtable}}",
    ]


def _tabulars(table: Table) -> Iterator[str]:
    """Split a table into parts that fit on a page, each scaled down to the line if need be."""
    sizes = [int(column >= table.labels) for column in range(len(table.header))]
    for part in column_groups(table, sizes, _MAX_VALUE_COLUMNS):
        names = [_name(name) for name in part.header]
        if has_turned_header(part):
            names[part.labels :] = (rf"\rotatebox{{90}}{{{n}~}}" for n in names[part.labels :])
        for first in range(0, max(1, len(part.rows)), _ROWS_TO_A_PAGE):
            yield from _tabular(part, names, part.rows[first : first + _ROWS_TO_A_PAGE])


def _tabular(table: Table, names: list[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    values = range(table.labels, len(names))
    if not table.ruled:
        columns, rule = "l" * table.labels + "c" * len(values), ""
    else:
        ruled = "".join(":c" if column in table.tied else "|c" for column in values)
        columns, rule = f"|{'l' * table.labels}|{ruled and f'|{ruled[1:]}|'}", r" \hline"
    yield r"\begin{flushleft}" + _TABLE_SPACING
    yield r"\adjustbox{max totalsize={\linewidth}{0.95\textheight}}{%"
    yield rf"\begin{{tabular}}{{{columns}}} \hline"
    yield rf"{_row(names)} \hline{rule}"
    yield from (_row(map(_cell, row)) + rule for row in rows)
    yield ("" if rule else r"\hline ") + r"\end{tabular}}\end{flushleft}"


def _cell(cell: object) -> str:
    return r"\cellcolor{gray!25}" * isinstance(cell, Shaded) + _text(cell)


def _row(cells: Iterable[str]) -> str:
    row = " & ".join(cells)
    # The line break before a row would take a leading star or bracket as its own argument.
    return "{}" * row.lstrip().startswith(("*", "[")) + row + r" \\"
