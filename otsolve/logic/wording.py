"""ERCs in words."""

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC
from otsolve.core.rankings import quoted
from otsolve.logic.antimatroids import set_text


def reading(erc: ERC, constraints: Constraints) -> str:
    """A row in words: one of the constraints on the left outranks all those on the right.

    >>> reading(ERC.parse("WWLL"), Constraints("ABCD"))
    'A or B ≫ {C, D}'
    """
    above = " or ".join(map(quoted, constraints.names_of(erc.w)))
    below = set_text(erc.l, constraints)
    return f"{above or 'nothing'} ≫ {below[1:-1] if erc.l.bit_count() == 1 else below}"
