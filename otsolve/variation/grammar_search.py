"""Find the grammar with the least χ², by exhaustive search or by iterated hill-climbing.

A climb proves its grammar best in just one case. A grammar with χ² = 0 must satisfy the ERCs of the
inputs that do not vary. If it requires no more than those, no other such grammar has more rankings.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from otsolve.answers.best import Best
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, canonical
from otsolve.languages.typology_problem import TypologyProblem, possible_groups
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.entailment import entails
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import Stopped
from otsolve.variation.counted_rates import (
    LARGEST_TABULATED,
    CountedRates,
    ERCPairs,
    Grammars,
    stacked,
)
from otsolve.variation.grammar_spaces import GrammarSpace, PartialOrders, Strata, levels_of
from otsolve.variation.stratified_rates import StratifiedRates
from otsolve.weights.likelihood import Frequencies

Rates = CountedRates | StratifiedRates

# Work is estimated, not timed, so that a search gives the same answer on every machine.
_MICROSECONDS_TO_TRY_ALL = 20e6
_MICROSECONDS_TO_CLIMB = 5e6
_MICROSECONDS_PER_BATCH = 50_000
MICROSECONDS_PER_NEIGHBOUR = 10
_WIDEST_TO_COUNT = 8
_LARGEST_BATCH = 4096
_CLIMBS_WITHOUT_GAIN = 200
_DIGITS = 8


class ScoredGrammar(NamedTuple):
    """A grammar with its scores, ordered so that the best is least."""

    unexplained: float
    """The tokens of the variants that the grammar never gives, though some ranking does."""
    chi_square: float
    """Over the other variants."""
    minus_log_rankings: float
    grammar: ERCPairs

    def beats(self, other: "ScoredGrammar | None") -> bool:
        return other is None or self[:3] < other[:3]


@dataclass(frozen=True, kw_only=True)
class BestGrammar(Best[ERCPairs]):
    """The best grammar found. The cost is the first three fields of its :class:`ScoredGrammar`."""

    tried: int


def rates_for(space: GrammarSpace, conditions: Iterable[Iterable[ERC]], given: ERCSet) -> Rates:
    """The quickest method of finding rates for the grammars in this space."""
    stratified = isinstance(space, Strata) and space.size > LARGEST_TABULATED
    return (StratifiedRates if stratified else CountedRates)(conditions, given)


def batch_size(variants: Rates) -> int:
    affordable = 1 + int(_MICROSECONDS_PER_BATCH / variants.microseconds)
    return min(_LARGEST_BATCH, max(variants.fewest_at_once, affordable))


class _Scorer:
    """Scores grammars against the observed counts, and remembers the best."""

    def __init__(self, system: TypologyProblem) -> None:
        variants, groups = Frequencies.of(system.problem.tableaux), system.table.group_of.tolist()
        possible = set(possible_groups(system.table, system.given))
        basis_of = cache(lambda group: skeletal_basis(system.given + system.ercs(group)))
        # For each observed form, when each of its parses wins, and the form's share if it does.
        parses: dict[int, dict[ERCSet, float]] = {}
        for row in variants.observed_rows.tolist():
            if groups[row] in possible:
                own = parses.setdefault(variants.outcome_of[row], {})
                own[basis_of(groups[row])] = variants.portions[row]
        self._categorical = system.given
        # With O tokens of n at the rate p, χ² = Σ O²/np − Σ n: unobserved variants need no rate.
        terms: dict[tuple[tuple[ERCSet, float], ...], np.ndarray] = {}
        for variant, own in parses.items():
            count, total = variants.counts[variant], variants.tokens[variants.input_of[variant]]
            if count == total and len(own) == 1:
                self._categorical += next(iter(own))
            term = tuple(own.items())
            terms[term] = terms.get(term, 0) + np.array([count, count**2 / total])
        self.conditions, self.given = [basis for term in terms for basis, _ in term], system.given
        self._portions = np.array([portion for term in terms for _, portion in term])
        self._first_parses = np.cumsum([0, *map(len, terms)])[:-1]
        self._counts, self._weights = np.reshape(list(terms.values()), (-1, 2)).T
        self._offset = variants.tokens.sum() - 2 * self._counts.sum()
        self.tried = 0
        self.best: ScoredGrammar | None = None
        self.unbeatable = False
        """Whether the best has χ² = 0, and as many rankings as such a grammar can have."""

    def best_of(self, grammars: Grammars, variants: Rates) -> ScoredGrammar:
        sizes, rates = variants.rates(grammars)
        rates = rates * self._portions
        if len(self.conditions) > len(self._counts):  # A form has the rates of all its parses.
            rates = np.add.reduceat(rates, self._first_parses, axis=1)
        absent = rates == 0
        unexplained = np.where(sizes > -np.inf, absent @ self._counts, np.inf).round(_DIGITS)
        inverse = 1 / np.where(absent, np.inf, rates)
        chi_square = (inverse @ self._weights + self._offset + 2 * unexplained).round(_DIGITS)
        least = (unexplained == unexplained.min()).nonzero()[0]
        least = least[chi_square[least] == chi_square[least].min()]
        at = least[sizes[least].round(_DIGITS).argmax()]
        grammar = tuple(map(tuple, grammars[at].tolist()))
        scored = ScoredGrammar(unexplained[at], chi_square[at], -sizes[at].round(_DIGITS), grammar)
        self.tried += len(grammars)
        if scored.beats(self.best):
            self.best = scored
            rows = self.given.with_rows([ERC(w, l) for w, l in grammar if l])
            self.unbeatable = bool(scored[:2] <= (0, 0)) and entails(self._categorical, rows)
        best = self.best or scored
        checkpoint(f"Tried {self.tried:,} grammars; the least χ² is {best.chi_square:.4g}")
        return scored


class _GrammarSearch:
    """A search within one space of grammars."""

    def __init__(self, scorer: _Scorer, space: GrammarSpace, effort: float, seed: int) -> None:
        self._scorer, self._space, self._effort, self._seed = scorer, space, effort, seed
        self._variants = rates_for(space, scorer.conditions, scorer.given)
        self._random = random.Random(seed)
        self._visited: set[ERCPairs] = set()

    def run(self) -> bool:
        """Search, and tell whether every grammar was tried."""
        scorer, space, each = self._scorer, self._space, self._variants.microseconds
        incumbent = self._best_of([space.free])
        if space.microseconds(each) <= self._effort * _MICROSECONDS_TO_TRY_ALL:
            scorer.tried -= 1  # The free grammar comes again.
            for grammars in space.every(batch_size(self._variants)):
                scorer.best_of(grammars, self._variants)
            return True
        if isinstance(space, PartialOrders):  # Strata are partial orders, and quicker to search.
            _GrammarSearch(scorer, Strata(space.size), self._effort / 2, self._seed).run()
            assert scorer.best is not None
            if max(map(int.bit_count, levels_of(scorer.best.grammar))) <= _WIDEST_TO_COUNT:
                incumbent = scorer.best
        each += MICROSECONDS_PER_NEIGHBOUR * max(1, space.size / 10)
        affordable = self._effort * _MICROSECONDS_TO_CLIMB / each
        self._climb_repeatedly(incumbent, scorer.tried + affordable)
        return False

    def _best_of(self, grammars: Sequence[ERCPairs]) -> ScoredGrammar:
        return self._scorer.best_of(stacked(grammars, self._space.size), self._variants)

    def _may_go_on(self, last: float) -> bool:
        return self._scorer.tried < last and not self._scorer.unbeatable

    def _climb_repeatedly(self, incumbent: ScoredGrammar, last: float) -> None:
        """Start each climb a few random steps from the incumbent, or from the free grammar.

        The search ends once ``last`` grammars have been tried in all.
        """
        start, failures = incumbent.grammar, 0
        while failures < self._effort * _CLIMBS_WITHOUT_GAIN and self._may_go_on(last):
            optimum = self._climb(start, last)
            failures += 1
            if optimum.beats(incumbent):
                incumbent, failures = optimum, 0
            start = self._random.choice([incumbent.grammar, incumbent.grammar, self._space.free])
            for _ in range(self._random.randint(2, 6)):
                start = self._random.choice(self._space.neighbours(start) or [start])

    def _climb(self, start: ERCPairs, last: float) -> ScoredGrammar:
        """Take the best step in the first batch of neighbours that has one, until none has."""
        here, batch = self._best_of([start]), batch_size(self._variants)
        untried = self._unless_visited(start)
        while untried and self._may_go_on(last):
            there = self._best_of(untried[-batch:])
            del untried[-batch:]
            if there.beats(here):
                here, untried = there, self._unless_visited(there.grammar)
        return here

    def _unless_visited(self, grammar: ERCPairs) -> list[ERCPairs]:
        """The neighbours in random order, or none if an earlier climb went on from here."""
        neighbours = [] if grammar in self._visited else self._space.neighbours(grammar)
        self._visited.add(grammar)
        self._random.shuffle(neighbours)
        return neighbours


def best_grammar(
    problem: Problem, space: GrammarSpace, effort: float, seed: int | None
) -> BestGrammar:
    """The best grammar in a space, for the problem's frequencies and with its given rankings.

    The best leaves the fewest tokens impossible, then has the least χ², then the most rankings.
    Among equals, the choice depends on the constraints' names, and not on their order.
    """
    constraints, problem = problem.constraints, canonical(problem)
    scorer, proved, stopped = _Scorer(TypologyProblem(problem)), False, None
    try:
        proved = _GrammarSearch(scorer, space, effort, seed or 0).run() or scorer.unbeatable
    except Stopped as stop:
        if scorer.best is None:
            raise
        stopped = stop.reason
    assert scorer.best is not None
    rows = problem.given.with_rows(starmap(ERC, scorer.best.grammar)).over(constraints)
    grammar, cost = tuple((row.w, row.l) for row in rows), scorer.best[:3]
    return BestGrammar(grammar, cost, cost if proved else (-np.inf,), stopped, tried=scorer.tried)
