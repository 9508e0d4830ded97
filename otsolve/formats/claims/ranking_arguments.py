"""Ranking arguments in words, as OTSoft, ``otsolve basis`` and papers state them."""

import re
from itertools import pairwise

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.ranking_syntax import parse_statements
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError

_ANY_OF = re.compile(r"at least one of\s*", re.IGNORECASE)
# A semicolon separates statements unless it stands within quotation marks.
_STATEMENT = re.compile(r'(?:"[^"\n]*"|[^;\n])+')


def has_disjunction(text: str, constraints: Constraints) -> bool:
    """Whether the text says "or" or "at least one of"."""
    statements = parse_statements(plain := _ANY_OF.sub("", text), constraints)
    return plain != text or any(statement.either for statement in statements)


def read_arguments(text: str, constraints: Constraints) -> ERCSet:
    """Statements such as ``A >> {B, C}``, ``At least one of {A, B} >> C`` and ``A or B ≫ C``.

    >>> read_arguments("A >> {B, C}; B or C ≫ D", Constraints("ABCD")).texts
    ('WLLe', 'eWWL')
    """
    rows: list[ERC] = []
    for statement in filter(None, map(str.strip, _STATEMENT.findall(text))):
        plain = _ANY_OF.sub("", statement)
        ((chain, has_or),) = parse_statements(plain, constraints)
        either = has_or or plain != statement
        if len(chain) < 2 or (either and len(chain) > 2):
            raise InputError(f"{statement!r} needs two sides, as in A >> B")
        for upper, lower in pairwise(chain):
            if both := constraints.names_of(upper & lower):
                raise InputError(f"{both[0]!r} is on both sides of {statement!r}")
            ws = [upper] if either else [1 << above for above in members(upper)]
            rows += [ERC(w, lower, statement) for w in ws]
    return ERCSet(rows, constraints)
