"""The pairs of rates that each kind of grammar can give two variants."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.limits import checkpoint
from otsolve.languages.systems import System
from otsolve.variation.kinds import Kind
from otsolve.variation.rates import Grammars, Variants, stacked
from otsolve.variation.searches import batch_size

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
    variants = Variants(map(system.ercs, outcomes), system.given)
    complete = kind.microseconds(variants.microseconds) <= _MICROSECONDS_TO_TRY_ALL
    reached = np.zeros((10**_DIGITS + 1,) * 2, np.bool_)
    for grammars in kind.every(batch_size(variants)) if complete else _walk(kind, variants):
        checkpoint("Finding the rates that each kind of grammar can reach")
        rankings, rates = variants.rates(grammars)
        reached[tuple((rates[rankings > 0] * 10**_DIGITS).round().astype(int).T)] = True
    return Reach(np.argwhere(reached) / 10**_DIGITS, complete)


def _walk(kind: Kind, variants: Variants) -> Iterator[Grammars]:
    """Grammars beside a random walk, which now and then starts again from the free one."""
    rng, here, spent = random.Random(0), kind.free, 0.0
    while spent < _MICROSECONDS_TO_SAMPLE:
        neighbours = kind.neighbours(here) or [here]
        sample = rng.sample(neighbours, min(len(neighbours), _NEIGHBOURS_PER_STEP))
        yield stacked(sample, kind.size)
        spent += len(neighbours) * _MICROSECONDS_PER_NEIGHBOUR + len(sample) * variants.microseconds
        here = sample[0] if rng.randrange(2 * kind.size) else kind.free
