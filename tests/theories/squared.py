"""A toy theory: Harmonic Grammar in which violations are squared, and weights are 1 to 3."""

from itertools import product

from otsolve import CandidateTable
from otsolve.grammars import HarmonicGrammar
from otsolve.languages.weighted_typologies import WeightedWinners
from otsolve.theories.theory import Theory
from otsolve.variation.fits import Fit


class SquaredGrammar(HarmonicGrammar):
    theory = "squared"

    def penalties(self, table):
        return super().penalties(CandidateTable(table.violations**2, table.starts))

    def candidate_values(self, table):
        return {"Penalty": self.penalties(table)[0].tolist()}


class Squared(Theory):
    name, title = "squared", "Squared Harmony"

    def grammar(self, numbers, constraints):
        return SquaredGrammar(numbers, constraints)

    def every_grammar(self, problem):
        for weights in product((1, 2, 3), repeat=len(problem.constraints)):
            yield self.grammar(weights, problem.constraints)

    def fit(self, problem):
        fits = (Fit.of(self.name, problem, each) for each in self.every_grammar(problem))
        return max(fits, key=lambda fit: fit.log_likelihood)

    def languages(self, problem):
        table, found = problem.tableaux.table.merged, {}
        for grammar in self.every_grammar(problem):
            if len(winners := grammar.most_probable(table)) == table.input_count:
                found.setdefault(tuple(winners.tolist()), grammar.weights)
        return (WeightedWinners(*language) for language in found.items())
