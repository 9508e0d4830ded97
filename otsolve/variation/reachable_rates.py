"""The pairs of rates that each kind of grammar can give two variants."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.languages.typology_problem import TypologyProblem
from otsolve.runtime.limits import checkpoint
from otsolve.variation.counted_rates import Grammars, stacked
from otsolve.variation.grammar_search import MICROSECONDS_PER_NEIGHBOUR, batch_size, rates_for
from otsolve.variation.grammar_spaces import GrammarSpace

_MICROSECONDS_TO_TRY_ALL = 5e6
_MICROSECONDS_TO_SAMPLE = 1e6
_NEIGHBOURS_PER_STEP = 32
_DIGITS = 3


class ReachableRates(NamedTuple):
    """The pairs of rates that some grammar gives two variants."""

    rates: NDArray[np.float64]
    """The distinct pairs, to three places."""
    complete: bool
    """Whether every grammar was tried, and not a sample."""


def reachable_rates(
    system: TypologyProblem, groups: tuple[int, int], space: GrammarSpace
) -> ReachableRates:
    """The rates of two groups under every grammar in a space or, if too many, under a sample."""
    variants = rates_for(space, map(system.ercs, groups), system.given)
    each = variants.microseconds
    complete = space.microseconds(each) <= _MICROSECONDS_TO_TRY_ALL
    reached = np.zeros((10**_DIGITS + 1,) * 2, np.bool_)
    for grammars in space.every(batch_size(variants)) if complete else _walk(space, each):
        checkpoint("Finding the rates that each kind of grammar can reach")
        sizes, rates = variants.rates(grammars)
        reached[tuple((rates[sizes > -np.inf] * 10**_DIGITS).round().astype(int).T)] = True
    return ReachableRates(np.argwhere(reached) / 10**_DIGITS, complete)


def _walk(space: GrammarSpace, each: float) -> Iterator[Grammars]:
    """Sample the neighbours of a random walk that sometimes restarts from the free grammar."""
    rng, here, spent = random.Random(0), space.free, 0.0
    while spent < _MICROSECONDS_TO_SAMPLE:
        neighbours = space.neighbours(here) or [here]
        sample = rng.sample(neighbours, min(len(neighbours), _NEIGHBOURS_PER_STEP))
        yield stacked(sample, space.size)
        spent += len(neighbours) * MICROSECONDS_PER_NEIGHBOUR + len(sample) * each
        here = sample[0] if rng.randrange(2 * space.size) else space.free
