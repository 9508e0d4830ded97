"""Ranking arguments in words, as OTSoft, ``otsolve basis`` and papers state them."""

import re
from itertools import pairwise

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.ranking_syntax import parse_chains
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError

_ANY_OF = re.compile(r"at least one of\s*", re.IGNORECASE)
_OR, _AND = re.compile(r"\s+or\s+"), re.compile(r"\s+and\s+")
# A semicolon separates statements unless it stands within quotation marks.
_STATEMENT = re.compile(r'(?:"[^"\n]*"|[^;\n])+')


def has_disjunction(text: str, constraints: Constraints) -> bool:
    """Whether the text says "or" or "at least one of"."""
    return bool(_ANY_OF.search(text)) or _with_commas(_OR, text, constraints) != text


def read_arguments(text: str, constraints: Constraints) -> ERCSet:
    """Statements such as ``A >> {B, C}``, ``At least one of {A, B} >> C`` and ``A or B ≫ C``.

    >>> read_arguments("A >> {B, C}; B or C ≫ D", Constraints("ABCD")).texts
    ('WLLe', 'eWWL')
    """
    rows: list[ERC] = []
    for statement in filter(None, map(str.strip, _STATEMENT.findall(text))):
        either = has_disjunction(statement, constraints)
        plain = _ANY_OF.sub("", statement)
        for word in (_OR, _AND):
            plain = _with_commas(word, plain, constraints)
        (chain,) = parse_chains(plain, constraints)
        if len(chain) < 2 or (either and len(chain) > 2):
            raise InputError(f"{statement!r} needs two sides, as in A >> B")
        for upper, lower in pairwise(chain):
            if both := constraints.names_of(upper & lower):
                raise InputError(f"{both[0]!r} is on both sides of {statement!r}")
            ws = [upper] if either else [1 << above for above in members(upper)]
            rows += [ERC(w, lower, statement) for w in ws]
    return ERCSet(rows, constraints)


def _with_commas(word: re.Pattern[str], text: str, constraints: Constraints) -> str:
    """The text with a comma for the word, except within quotation marks or a constraint's name."""
    labels = (label for c in constraints for label in (c.name, c.abbreviation))
    kept = ['"[^"]*"', "“[^”]*”", *(re.escape(label) for label in labels if word.search(label))]
    return re.sub(f"({'|'.join(kept)})|{word.pattern}", lambda match: match[1] or ", ", text)
