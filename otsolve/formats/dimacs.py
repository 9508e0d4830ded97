"""Read Boolean formulas in the DIMACS CNF format."""

import re

from otsolve.hardness.sources import Formula
from otsolve.utils.errors import InputError

_HEADER = re.compile(r"p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)
_LITERAL = re.compile(r"[-+]?\d{1,18}")


def parse_formula(text: str) -> Formula:
    r"""Read DIMACS text. Clauses may span or share lines, and ``%`` ends the data, as in SATLIB.

    >>> parse_formula("c an example\np cnf 3 2\n1 -2 0\n2 3 0\n")
    Formula(variables=3, clauses=((1, -2), (2, 3)))
    """
    header = None
    clauses: list[list[int]] = [[]]
    for row, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("%"):
            break
        if not line or line[0] in "cC":
            continue
        if header is None:
            if not (header := _HEADER.fullmatch(line)):
                raise InputError("expected the line 'p cnf VARIABLES CLAUSES'", row=row)
            continue
        for column, word in enumerate(line.split(), 1):
            if not _LITERAL.fullmatch(word) or abs(int(word)) > int(header[1]):
                cause = f"{word!r} is not a literal of a formula with {header[1]} variables"
                raise InputError(cause, row=row, column=column)
            if literal := int(word):
                clauses[-1].append(literal)
            else:
                clauses.append([])
    if header is None:
        raise InputError("there is no line 'p cnf VARIABLES CLAUSES'")
    if not clauses[-1]:
        clauses.pop()
    if len(clauses) != int(header[2]):
        cause = f"the 'p cnf' line promises {header[2]} clauses, each ended by 0, but there are"
        raise InputError(f"{cause} {len(clauses)}")
    return Formula(int(header[1]), tuple(map(tuple, clauses)))
