import random

import numpy as np
import pytest

from otsolve.systems import System
from otsolve.systems.pruning import contender_rows
from tests.oracles.naive_gen import RandomSystem, hg_contenders, ot_contenders

INSERTIONS = 2


def compare(seed):
    """Check one random system, and return how many lists of contenders could be compared."""
    rng = random.Random(seed)
    naive = RandomSystem(rng)
    system = System.from_dict(naive.declared())
    input = "".join(rng.choices("aabbcd", k=rng.randint(1, 3) if naive.inserted else 5))
    every = naive.candidates(input, INSERTIONS)
    if not every:
        return 0
    output = rng.choice(sorted(set().union(*every.values())))
    if "." not in naive.inserted:
        parses = {parse.violations for parse in system.evaluate(input, output)}
        expected = {vector for vector, outputs in every.items() if output in outputs}
        assert {vector for vector in parses if vector[0] <= INSERTIONS} == expected
    frameworks = {"ot": ot_contenders, "hg": hg_contenders}
    assert system.is_finite == (not naive.inserted)
    if system.is_finite:
        frameworks["maxent"] = set
    compared = 0
    for framework, pick in frameworks.items():
        contenders = system.contenders(input, framework, listed=1000)
        if max(each.violations[0] for each in contenders) <= INSERTIONS:
            compared += 1
            expected = {vector: every[vector] for vector in pick(every)}
            assert {each.violations: set(each.outputs) for each in contenders} == expected
            counted = system.contenders(input, framework, listed=1)
            assert {c.violations: c.count for c in counted} == {
                v: len(expected[v]) for v in expected
            }
            (tableau,) = system.tableaux([input], framework=framework, listed=1000)
            assert len(set(tableau.candidates)) == sum(map(len, expected.values()))
    return compared


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_random_systems_agree_with_brute_force(first, monkeypatch):
    monkeypatch.setattr("otsolve.systems.contender_search._VECTORS_WORTH_WEIGHING", 3)
    assert sum(map(compare, range(first, first + 30))) > 45


@pytest.mark.parametrize("seed", range(10))
def test_pruning_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    violations = rng.multinomial(8, [0.2] * 5, 40) + rng.integers(0, 2, (40, 5))
    violations = violations * [1, 0.5, 100_000][seed % 3]
    vectors = list(map(tuple, violations.tolist()))
    for framework, pick in (("ot", ot_contenders), ("hg", hg_contenders)):
        winners = pick(set(vectors))
        rows = [row for row, vector in enumerate(vectors) if vector in winners]
        assert contender_rows(violations, framework).tolist() == rows


@pytest.mark.parametrize("middle", [[1, 1.5], [1, 10**5], [0.1, 10**9 + 0.5]])
def test_weights_see_how_far_apart_unusual_counts_are(middle):
    far = 10 * max(middle)
    violations = np.array([[0, far], [far, 0], middle, [far / 2, far / 2]])
    assert contender_rows(violations, "hg").tolist() == [0, 1, 2]
