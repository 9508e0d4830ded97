"""Recognise files that hold no table of data, and refuse them with advice.

Almost any text can be split on commas or bars, so without this check a LaTeX source could be
read as a tableau.
"""

import re
from importlib import import_module

from otsolve.formats.praat import BINARY_SIGNATURE
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

_SAMPLE_LENGTH = 30_000
_RETYPE = "copy the tableau into a spreadsheet, or type it as a Markdown table"
_BINARY = {
    b"%PDF-": f"a PDF file; {_RETYPE}",
    b"{\\rtf": "an RTF document; save it as a .docx file",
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
# How the text starts, and the standard module that decides whether it is in this language.
_DATA_LANGUAGES = {
    "JSON": (r"\s*[\[{]", "json"),
    "TOML": (r"(?:\s++|#.*+)*+(?:\[|[\w\"'.-]+ *=)", "tomllib"),
}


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
        for description, pattern in _TYPICAL_LINES.items():
            if re.match(pattern, line):
                raise InputError(f"this is not a table but {description}", row=number)


def _parses(module: str, text: str) -> bool:
    try:
        return bool(import_module(module).loads(text))
    except (ValueError, RecursionError):
        return False
