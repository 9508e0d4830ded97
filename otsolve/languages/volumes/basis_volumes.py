"""Count the rankings of many languages."""

from otsolve.counting.many_counts import count_bases as count_bases
