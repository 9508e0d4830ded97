"""Recognise files that hold no table of data, and refuse them with advice.

Almost any text can be split on commas or bars, so without this check a LaTeX source could be
read as a tableau.
"""

import re
from importlib import import_module

from otsolve.formats.cells import is_count, is_mark
from otsolve.formats.grids import Grid
from otsolve.formats.labels import class_of
from otsolve.formats.praat import BINARY_SIGNATURE
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

_SAMPLE_LENGTH = 30_000
_RETYPE = "copy the tableau into a spreadsheet, or type it as a Markdown table"
_AS_WORD = "save it as a .docx file"
_BINARY = {
    b"%PDF-": f"a PDF file; {_RETYPE}",
    b"{\\rtf": f"an RTF document; {_AS_WORD}",
    b"\x89PNG": f"a picture; {_RETYPE}",
    b"\xff\xd8\xff": f"a picture; {_RETYPE}",
    BINARY_SIGNATURE: "a binary Praat file; in Praat, choose Save as text file",
}
_OTSOFT_RESULTS = re.compile(r"\s*(Results? of (Applying|Factorial Typology Search)|Stratum #1)")
# Each pattern matches the start of a line that only this kind of text has.
_TYPICAL_LINES = {
    f"LaTeX; {_RETYPE}": (
        r"\\(?:begin|documentclass|usepackage|newcommand|ProvidesPackage)[{\[]"
        r"|\\(?:inp|cand|const)\*?[{\[].*\\(?:vio|const)\b|[^&]*&.*\\\\(?:\s*\\\w+\S*)*\s*$"
    ),
    f"Typst; {_RETYPE}": (
        r'#(?:import|include) "|#(?:let|set|show) \S.*[=(:]|#[a-z][\w.-]+\((?:\s*$|[\w-]+: )'
    ),
    "HTML or XML; open it in a browser, and copy the table into a spreadsheet": (
        r"(?i:<(?:!doctype|\?xml|html|table|svg)[\s>]|<tr>\s*<t[dh])"
    ),
    "a Boolean formula in DIMACS form": r"p cnf \d+ \d+\s*$",
    "source code; have the program save its table as CSV": (
        r"#!/|#include\s*[<\"]|import [\w.]+(?: as \w+)?;?$|from [\w.]+ import |def \w+\(.*:$"
        r"|(?:library|require)\([\w.\"']+\)$|[\w.]+ <- (?:[\w.]+\(|[\d\"'])|function\s*\w*\(.*\{$"
        r"|(?:const|let|var) \w+ = |\w+ = (?:\w+\.[a-z]\w*\(|[\[{(]$|[\[{][\[{\"'])"
    ),
}
_ANY_TYPICAL_LINE = "|".join(f"({pattern})" for pattern in _TYPICAL_LINES.values())
# How the text starts, and the standard module that decides whether it is in this language.
_DATA_LANGUAGES = {
    "JSON": (r"\s*[\[{]", "json"),
    "TOML": (r"(?:\s++|#.*+)*+(?:\[|[\w\"'.-]+ *=)", "tomllib"),
}
_PAIR_TITLES = re.compile(r"inputs?,(?:output|candidate)s?,(?:freq\w*|counts?|prob\w*)")


def refuse_binary_formats(content: bytes) -> None:
    """Raise an error if the content starts as a known format that is not read."""
    for signature, description in _BINARY.items():
        if content.startswith(signature):
            raise InputError(f"this is {description}")


def refuse_text_formats(text: str) -> None:
    r"""Raise an error if the text is markup, code or another program's results.

    >>> refuse_text_formats(r"\begin{tabular}{|l|c|}")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    otsolve.utils.errors.InputError: row 1: this is not a table but LaTeX; copy the tableau ...
    """
    if _OTSOFT_RESULTS.match(text):
        raise InputError(
            f"these are OTSoft's results, not data; verify takes them with {option('claim')}"
        )
    for name, (start, module) in _DATA_LANGUAGES.items():
        if re.match(start, text) and _parses(module, text):
            raise InputError(
                f"this is not a table but {name}; save the tableaux as CSV, or load them in "
                "Python and pass the lists or dicts to otsolve.read"
            )
    for number, line in enumerate(text[:_SAMPLE_LENGTH].split("\n"), 1):
        line = line.strip()[:1000]
        # Labels may be in any notation, so a row of tab-separated cells proves nothing.
        if "\t" in line and "&" not in line:
            continue
        if match := re.match(_ANY_TYPICAL_LINE, line):
            description = list(_TYPICAL_LINES)[(match.lastindex or 1) - 1]
            raise InputError(f"this is not a table but {description}", row=number)


def _parses(module: str, text: str) -> bool:
    try:
        return bool(import_module(module).loads(text))
    except (ValueError, RecursionError):
        return False


def refuse_pairs(grid: Grid) -> None:
    """Raise an error if every row is an input, an output and perhaps a frequency."""
    rows = grid.rows
    if rows and _PAIR_TITLES.fullmatch(",".join(rows[0].cells).casefold()):
        rows = rows[1:]
    if len(rows) > 1 and all(_is_pair(row.cells) for row in rows):
        raise InputError(
            "this is a list of inputs and outputs, with no constraints; give it with "
            f"{option('winners')} beside tableaux, or with {option('words')} beside a system"
        )


def _is_pair(cells: list[str]) -> bool:
    if len(cells) == 2:
        is_other = is_mark(cells[1]) or class_of(cells[1]) or not cells[1].strip("WLe")
        return bool(cells[0]) and not is_other
    has_frequency = len(cells) == 3 and is_count(cells[2]) and cells[2][0].isdigit()
    return has_frequency and all(cells) and not is_count(cells[1])
