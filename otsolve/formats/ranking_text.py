"""A priori rankings, as text such as ``A >> {B, C}`` or as pairs, turned into ERCs."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC
from otsolve.core.ranking_syntax import parse_statements
from otsolve.core.rankings import quoted
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError


def parse_dominations(text: str, constraints: Constraints) -> list[ERC]:
    """An ERC for each pair of constraints in neighbouring strata. Not all need be named.

    Alternatives before the first ``>>`` give an ERC with several Ws.

    >>> [erc.text(4) for erc in parse_dominations("A >> {B, C}; B or C >> D", Constraints("ABCD"))]
    ['WLee', 'WeLe', 'eWWL']
    """
    rows = []
    for strata, either in parse_statements(text, constraints):
        if len(strata) < 2:
            raise InputError("each statement of a given ranking needs two sides, as in A >> B")
        for depth, (upper, lower) in enumerate(pairwise(strata)):
            highs = [upper] if either and not depth else [1 << high for high in members(upper)]
            rows += [_outranking(ws, low, constraints) for ws in highs for low in members(lower)]
    return rows


def fixed_rankings(pairs: Sequence[tuple[int, int]], constraints: Constraints) -> list[ERC]:
    """The ERCs for pairs of a higher and a lower column, which must not run in a circle."""
    order: TopologicalSorter[int] = TopologicalSorter()
    for high, low in pairs:
        order.add(low, high)
    try:
        order.prepare()
    except CycleError as error:
        circle = " >> ".join(constraints.names[position] for position in error.args[1])
        raise InputError(f"the a priori rankings run in a circle: {circle}") from None
    return [_outranking(1 << high, low, constraints) for high, low in pairs]


def _outranking(ws: int, low: int, constraints: Constraints) -> ERC:
    """The ERC that puts some constraint of the set ``ws`` above one column."""
    below = constraints.names[low]
    if ws >> low & 1:
        raise InputError(f"{below!r} cannot dominate itself")
    above = " or ".join(map(quoted, constraints.names_of(ws)))
    return ERC(ws, 1 << low, f"{above} >> {quoted(below)}")
