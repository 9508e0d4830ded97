"""Likelihoods by the definitions: sums over candidates and over rankings."""

from itertools import permutations
from math import exp, fsum, inf, log

import numpy as np
from scipy.optimize import linprog
from scipy.stats import multivariate_normal


def maxent_probabilities(tableau, weights):
    harmonies = [-fsum(row * np.array(weights)) for row in tableau.violations]
    scores = [exp(harmony - max(harmonies)) for harmony in harmonies]
    return [score / fsum(scores) for score in scores]


def stochastic_probabilities(tableau, values, noise):
    """Add up the chance of every total order, each a multivariate normal integral."""
    size, shares = len(values), np.zeros(len(tableau.candidates))
    steps = np.eye(size)[1:] - np.eye(size)[:-1]
    for order in permutations(range(size)):
        mean = steps @ np.array(values)[list(order)]
        gaps = multivariate_normal(mean, noise**2 * steps @ steps.T, seed=0)
        winners = list(tableau.optimal(order))
        shares[winners] += gaps.cdf(np.zeros(size - 1)) / len(winners)
    return shares.tolist()


def log_likelihood(tableaux, probabilities):
    """``probabilities`` takes a tableau."""
    total = 0
    for each in tableaux.observations:
        shares = probabilities(each.tableau)
        chance = sum(shares[row] for row in each.parses)
        total += each.frequency * log(chance) if chance else -inf
    return total


def vanishing_rows(tableaux, negative):
    """One linear program for each candidate: can it lose while the observed ones stay best?"""
    rows, starts = [], tableaux.table.starts
    gaps = [t.violations - t.violations[row] for t in tableaux for row in t.observed]
    gaps = np.concatenate(gaps)
    for start, tableau in zip(starts, tableaux, strict=False):
        for row, marks in enumerate(tableau.violations if tableau.observed else ()):
            cost = tableau.violations[tableau.observed[0]] - marks
            if linprog(cost, -gaps, np.zeros(len(gaps)), bounds=(-negative, 1)).fun < -1e-9:
                rows.append(start + row)
    return rows
