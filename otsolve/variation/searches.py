"""The grammar of a kind with the least χ², by trying all or by iterated hill-climbing."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import Stopped
from otsolve.core.limits import checkpoint
from otsolve.languages.systems import System
from otsolve.logic.reduction import skeletal_basis
from otsolve.variation.grammars import possible_outcomes
from otsolve.variation.kinds import Kind, PartialOrders, Strata
from otsolve.variation.rates import Grammars, Rows, Variants, stacked

# Work is estimated, not timed, so that a search gives the same answer on every machine.
_MICROSECONDS_TO_TRY_ALL = 20e6
_MICROSECONDS_TO_CLIMB = 5e6
_MICROSECONDS_PER_BATCH = 50_000
_MICROSECONDS_PER_NEIGHBOUR = 10
_LARGEST_BATCH = 4096
_FRUITLESS_CLIMBS = 200
_DIGITS = 8


class Scored(NamedTuple):
    """Least is best."""

    unexplained: float
    """The tokens of the variants that the grammar never gives, though some ranking does."""
    chi_square: float
    """Over the other variants."""
    minus_rankings: int
    grammar: Rows


class Best(NamedTuple):
    grammar: Rows
    proved: bool
    tried: int
    stopped: str | None


def batch_size(variants: Variants) -> int:
    return int(min(_LARGEST_BATCH, 1 + _MICROSECONDS_PER_BATCH / variants.microseconds))


class _Search:
    def __init__(self, system: System, observed: Sequence[float], seed: int | None) -> None:
        tokens = np.add.reduceat(observed, system.starts[:-1])
        # With O tokens of n at the rate p, χ² = Σ O²/np − Σ n: unobserved variants need no rate.
        terms: dict[ERCSet, np.ndarray] = {}
        for outcome in possible_outcomes(system, system.given):
            if count := observed[outcome]:
                basis = skeletal_basis(system.given + system.ercs(outcome))
                term = np.array([count, count**2 / tokens[system.outcomes[outcome].tableau]])
                terms[basis] = terms.get(basis, 0) + term
        self._counts, self._weights = np.reshape(list(terms.values()), (-1, 2)).T
        self._offset = tokens.sum() - 2 * self._counts.sum()
        self.variants = Variants(terms, system.given)
        self._random = random.Random(seed or 0)
        self._visited: set[tuple[Kind, Rows]] = set()
        self.tried = 0
        self.best: Scored | None = None

    def judge(self, grammars: Grammars) -> Scored:
        """The best of these, which is remembered if it is the best yet."""
        rankings, rates = self.variants.rates(grammars)
        absent = rates == 0
        unexplained = np.where(rankings > 0, absent @ self._counts, np.inf).round(_DIGITS)
        inverse = 1 / np.where(absent, np.inf, rates)
        chi_square = (inverse @ self._weights + self._offset + 2 * unexplained).round(_DIGITS)
        least = (unexplained == unexplained.min()).nonzero()[0]
        least = least[chi_square[least] == chi_square[least].min()]
        at = least[rankings[least].argmax()]
        grammar = tuple(map(tuple, grammars[at].tolist()))
        scored = Scored(unexplained[at], chi_square[at], -int(rankings[at]), grammar)
        self.tried += len(grammars)
        if self.best is None or scored[:3] < self.best[:3]:
            self.best = scored
        checkpoint(f"Tried {self.tried:,} grammars; the least χ² is {self.best.chi_square:.4g}")
        return scored

    @property
    def perfect(self) -> bool:
        return self.best is not None and self.best[:2] <= (0, 0)

    def run(self, kind: Kind, effort: float) -> bool:
        """Search, and tell whether every grammar was tried."""
        if kind.microseconds(self.variants.microseconds) <= effort * _MICROSECONDS_TO_TRY_ALL:
            for grammars in kind.every(batch_size(self.variants)):
                self.judge(grammars)
            return True
        if isinstance(kind, PartialOrders):  # Strata are partial orders, and quicker to search.
            self.run(Strata(kind.size), effort / 2)
        each = self.variants.microseconds + _MICROSECONDS_PER_NEIGHBOUR
        last = self.tried + effort * _MICROSECONDS_TO_CLIMB / each
        start = self.best.grammar if self.best else kind.free
        fruitless = 0
        while fruitless < effort * _FRUITLESS_CLIMBS and self.tried < last and not self.perfect:
            before = self.best
            self._climb(kind, start, last)
            assert self.best is not None
            fruitless = fruitless + 1 if self.best is before else 0
            start = self._random.choice([self.best.grammar, self.best.grammar, kind.free])
            for _ in range(self._random.randint(2, 6)):
                start = self._random.choice(kind.neighbours(start) or [start])
        return False

    def _climb(self, kind: Kind, start: Rows, last: float) -> None:
        """Take the best step in the first batch of neighbours that has one, until none has."""
        here, batch = self.judge(stacked([start], kind.size)), batch_size(self.variants)
        untried = self._unless_visited(kind, start)
        while untried and self.tried < last and not self.perfect:
            self._random.shuffle(untried)
            there = self.judge(stacked(untried[-batch:], kind.size))
            del untried[-batch:]
            if there[:3] < here[:3]:
                here, untried = there, self._unless_visited(kind, there.grammar)

    def _unless_visited(self, kind: Kind, grammar: Rows) -> list[Rows]:
        """The neighbours of a grammar, or none if an earlier climb went on from it."""
        if (kind, grammar) in self._visited:
            return []
        self._visited.add((kind, grammar))
        return kind.neighbours(grammar)


def best_grammar(
    system: System, observed: Sequence[float], kind: Kind, effort: float, seed: int | None
) -> Best:
    """First the fewest tokens left impossible, then the least χ², then the most rankings.

    ``observed`` has a count for each outcome. The given rankings join every grammar.
    """
    search, exhausted, stopped = _Search(system, observed, seed), False, None
    try:
        search.judge(stacked([kind.free], kind.size))
        exhausted = search.run(kind, effort)
    except Stopped as stop:
        if search.best is None:
            raise
        stopped = str(stop)
    assert search.best is not None
    return Best(
        search.best.grammar, not stopped and (exhausted or search.perfect), search.tried, stopped
    )
