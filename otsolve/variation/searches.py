"""The grammar of a kind with the least χ², by trying all or by iterated hill-climbing."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import checkpoint
from otsolve.languages.systems import System
from otsolve.logic.reduction import skeletal_basis
from otsolve.variation.grammars import possible_outcomes
from otsolve.variation.kinds import Kind, PartialOrders, Strata, levels_of
from otsolve.variation.rates import LARGEST_TABULATED, Grammars, Rows, Variants, stacked
from otsolve.variation.strata import StratifiedVariants

# Work is estimated, not timed, so that a search gives the same answer on every machine.
_MICROSECONDS_TO_TRY_ALL = 20e6
_MICROSECONDS_TO_CLIMB = 5e6
_MICROSECONDS_PER_BATCH = 50_000
_MICROSECONDS_PER_NEIGHBOUR = 10
_WIDEST_TO_COUNT = 8
_LARGEST_BATCH = 4096
_FRUITLESS_CLIMBS = 200
_DIGITS = 8


class Scored(NamedTuple):
    """Least is best."""

    unexplained: float
    """The tokens of the variants that the grammar never gives, though some ranking does."""
    chi_square: float
    """Over the other variants."""
    minus_log_rankings: float
    grammar: Rows

    def beats(self, other: "Scored | None") -> bool:
        return other is None or self[:3] < other[:3]


class Best(NamedTuple):
    grammar: Rows
    proved: bool
    tried: int
    stopped: Stop | None


def variants_under(
    kind: Kind, conditions: Iterable[Iterable[ERC]], given: ERCSet
) -> Variants | StratifiedVariants:
    """The quickest way to the rates that grammars of this kind give."""
    stratified = isinstance(kind, Strata) and kind.size > LARGEST_TABULATED
    return (StratifiedVariants if stratified else Variants)(conditions, given)


def batch_size(variants: Variants | StratifiedVariants) -> int:
    affordable = 1 + int(_MICROSECONDS_PER_BATCH / variants.microseconds)
    return min(_LARGEST_BATCH, max(variants.fewest_at_once, affordable))


class _Judge:
    """Scores grammars against the observed counts, and remembers the best."""

    def __init__(self, system: System, observed: Sequence[float]) -> None:
        tokens = np.add.reduceat(observed, system.starts[:-1])
        # With O tokens of n at the rate p, χ² = Σ O²/np − Σ n: unobserved variants need no rate.
        terms: dict[ERCSet, np.ndarray] = {}
        for outcome in possible_outcomes(system, system.given):
            if count := observed[outcome]:
                basis = skeletal_basis(system.given + system.ercs(outcome))
                term = np.array([count, count**2 / tokens[system.outcomes[outcome].tableau]])
                terms[basis] = terms.get(basis, 0) + term
        self.conditions, self.given = list(terms), system.given
        self._counts, self._weights = np.reshape(list(terms.values()), (-1, 2)).T
        self._offset = tokens.sum() - 2 * self._counts.sum()
        self.tried = 0
        self.best: Scored | None = None

    def best_of(self, grammars: Grammars, variants: Variants | StratifiedVariants) -> Scored:
        sizes, rates = variants.rates(grammars)
        absent = rates == 0
        unexplained = np.where(sizes > -np.inf, absent @ self._counts, np.inf).round(_DIGITS)
        inverse = 1 / np.where(absent, np.inf, rates)
        chi_square = (inverse @ self._weights + self._offset + 2 * unexplained).round(_DIGITS)
        least = (unexplained == unexplained.min()).nonzero()[0]
        least = least[chi_square[least] == chi_square[least].min()]
        at = least[sizes[least].round(_DIGITS).argmax()]
        grammar = tuple(map(tuple, grammars[at].tolist()))
        scored = Scored(unexplained[at], chi_square[at], -sizes[at].round(_DIGITS), grammar)
        self.tried += len(grammars)
        self.best = best = self.best if self.best and not scored.beats(self.best) else scored
        checkpoint(f"Tried {self.tried:,} grammars; the least χ² is {best.chi_square:.4g}")
        return scored

    @property
    def perfect(self) -> bool:
        return self.best is not None and bool(self.best[:2] <= (0, 0))


class _Search:
    """A search among the grammars of one kind."""

    def __init__(self, judge: _Judge, kind: Kind, effort: float, seed: int | None) -> None:
        self._judge, self._kind, self._effort, self._seed = judge, kind, effort, seed
        self._variants = variants_under(kind, judge.conditions, judge.given)
        self._random = random.Random(seed or 0)
        self._visited: set[Rows] = set()

    def run(self) -> bool:
        """Search, and tell whether every grammar was tried."""
        judge, kind, each = self._judge, self._kind, self._variants.microseconds
        home = self._best_of([kind.free])
        if kind.microseconds(each) <= self._effort * _MICROSECONDS_TO_TRY_ALL:
            for grammars in kind.every(batch_size(self._variants)):
                judge.best_of(grammars, self._variants)
            return True
        if isinstance(kind, PartialOrders):  # Strata are partial orders, and quicker to search.
            _Search(judge, Strata(kind.size), self._effort / 2, self._seed).run()
            assert judge.best is not None
            if max(map(int.bit_count, levels_of(judge.best.grammar))) <= _WIDEST_TO_COUNT:
                home = judge.best
        each += _MICROSECONDS_PER_NEIGHBOUR * max(1, kind.size / 10)
        self._climb_repeatedly(home, judge.tried + self._effort * _MICROSECONDS_TO_CLIMB / each)
        return False

    def _best_of(self, grammars: Sequence[Rows]) -> Scored:
        return self._judge.best_of(stacked(grammars, self._kind.size), self._variants)

    def _may_go_on(self, last: float) -> bool:
        return self._judge.tried < last and not self._judge.perfect

    def _climb_repeatedly(self, home: Scored, last: float) -> None:
        """Start each climb a few random steps from the best summit, or from the free grammar."""
        start, fruitless = home.grammar, 0
        while fruitless < self._effort * _FRUITLESS_CLIMBS and self._may_go_on(last):
            summit = self._climb(start, last)
            home, fruitless = (summit, 0) if summit.beats(home) else (home, fruitless + 1)
            start = self._random.choice([home.grammar, home.grammar, self._kind.free])
            for _ in range(self._random.randint(2, 6)):
                start = self._random.choice(self._kind.neighbours(start) or [start])

    def _climb(self, start: Rows, last: float) -> Scored:
        """Take the best step in the first batch of neighbours that has one, until none has."""
        here, batch = self._best_of([start]), batch_size(self._variants)
        untried = self._unless_visited(start)
        while untried and self._may_go_on(last):
            there = self._best_of(untried[-batch:])
            del untried[-batch:]
            if there.beats(here):
                here, untried = there, self._unless_visited(there.grammar)
        return here

    def _unless_visited(self, grammar: Rows) -> list[Rows]:
        """The neighbours in random order, or none if an earlier climb went on from here."""
        neighbours = [] if grammar in self._visited else self._kind.neighbours(grammar)
        self._visited.add(grammar)
        self._random.shuffle(neighbours)
        return neighbours


def best_grammar(
    system: System, observed: Sequence[float], kind: Kind, effort: float, seed: int | None
) -> Best:
    """First the fewest tokens left impossible, then the least χ², then the most rankings.

    ``observed`` has a count for each outcome. The given rankings join every grammar.
    """
    judge, proved, stopped = _Judge(system, observed), False, None
    try:
        proved = _Search(judge, kind, effort, seed).run() or judge.perfect
    except Stopped as stop:
        if judge.best is None:
            raise
        stopped = stop.reason
    assert judge.best is not None
    return Best(judge.best.grammar, proved, judge.tried, stopped)
