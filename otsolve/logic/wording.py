"""Write ERCs and sets of constraints as text."""

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC
from otsolve.core.rankings import quoted


def set_text(subset: int, constraints: Constraints) -> str:
    """Return a set of constraints as their names in braces."""
    return "{" + ", ".join(map(quoted, constraints.names_of(subset))) + "}"


def in_words(erc: ERC, constraints: Constraints) -> str:
    """Return an ERC in words: one of the constraints on the left outranks all on the right.

    >>> in_words(ERC.parse("WWLL"), Constraints("ABCD"))
    'A or B ≫ {C, D}'
    """
    above = " or ".join(map(quoted, constraints.names_of(erc.w)))
    below = set_text(erc.l, constraints)
    return f"{above or 'nothing'} ≫ {below[1:-1] if erc.l.bit_count() == 1 else below}"
