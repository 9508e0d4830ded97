"""What each kind of grammar predicts. A new kind is one subclass of :class:`Grammar`."""

from otsolve.grammars.grammar import Grammar
from otsolve.grammars.ranking_values import RankingValues
from otsolve.grammars.strict_ranking import StrictRanking
from otsolve.grammars.weighted import HarmonicGrammar, MaxEnt, WeightedGrammar

__all__ = [
    "Grammar",
    "HarmonicGrammar",
    "MaxEnt",
    "RankingValues",
    "StrictRanking",
    "WeightedGrammar",
]
