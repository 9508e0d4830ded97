"""A priori rankings, given as text such as ``A >> {B, C}``, turned into ERCs."""

from itertools import pairwise

from otsolve.core.bits import members
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC
from otsolve.core.errors import InputError
from otsolve.core.ranking_syntax import parse_chains
from otsolve.core.rankings import quoted


def parse_dominations(text: str, constraints: Constraints) -> list[ERC]:
    """An ERC for each pair of constraints in neighbouring strata. Not all need be named.

    >>> [erc.text(4) for erc in parse_dominations("A >> {B, C}", Constraints("ABCD"))]
    ['WLee', 'WeLe']
    """
    chains = parse_chains(text, constraints)
    if any(len(chain) < 2 for chain in chains):
        raise InputError("each statement of a given ranking needs two sides, as in A >> B")
    return [
        domination(high, low, constraints)
        for chain in chains
        for upper, lower in pairwise(chain)
        for high in members(upper)
        for low in members(lower)
    ]


def domination(high: int, low: int, constraints: Constraints) -> ERC:
    """The ERC that puts one column above another."""
    above, below = constraints.names[high], constraints.names[low]
    if high == low:
        raise InputError(f"{above!r} cannot dominate itself")
    return ERC(1 << high, 1 << low, f"{quoted(above)} >> {quoted(below)}")
