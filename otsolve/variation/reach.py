"""The pairs of rates that each kind of grammar can give two variants."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.limits import checkpoint
from otsolve.languages.systems import System
from otsolve.variation.kinds import Kind
from otsolve.variation.rates import Grammars, stacked
from otsolve.variation.searches import batch_size, variants_under

_MICROSECONDS_TO_TRY_ALL = 5e6
_MICROSECONDS_TO_SAMPLE = 1e6
_MICROSECONDS_PER_NEIGHBOUR = 10
_NEIGHBOURS_PER_STEP = 32
_DIGITS = 3


class Reach(NamedTuple):
    rates: NDArray[np.float64]
    """The distinct pairs, to three places."""
    complete: bool
    """Whether every grammar was tried, and not a sample."""


def reach(system: System, outcomes: tuple[int, int], kind: Kind) -> Reach:
    variants = variants_under(kind, map(system.ercs, outcomes), system.given)
    each = variants.microseconds
    complete = kind.microseconds(each) <= _MICROSECONDS_TO_TRY_ALL
    reached = np.zeros((10**_DIGITS + 1,) * 2, np.bool_)
    for grammars in kind.every(batch_size(variants)) if complete else _walk(kind, each):
        checkpoint("Finding the rates that each kind of grammar can reach")
        sizes, rates = variants.rates(grammars)
        reached[tuple((rates[sizes > -np.inf] * 10**_DIGITS).round().astype(int).T)] = True
    return Reach(np.argwhere(reached) / 10**_DIGITS, complete)


def _walk(kind: Kind, each: float) -> Iterator[Grammars]:
    """Grammars beside a random walk, which now and then starts again from the free one."""
    rng, here, spent = random.Random(0), kind.free, 0.0
    while spent < _MICROSECONDS_TO_SAMPLE:
        neighbours = kind.neighbours(here) or [here]
        sample = rng.sample(neighbours, min(len(neighbours), _NEIGHBOURS_PER_STEP))
        yield stacked(sample, kind.size)
        spent += len(neighbours) * _MICROSECONDS_PER_NEIGHBOUR + len(sample) * each
        here = sample[0] if rng.randrange(2 * kind.size) else kind.free
