"""The checker accepts the search's certificates, and no false bound whatever the certificate."""

import random

import numpy as np
import pytest

import otsolve
from benchmarks.families import phonotactic
from otsolve import ERC, ERCSet
from otsolve.restrictive.mu.beam import certificates, rounds
from otsolve.restrictive.mu.beam.certificates import CertificateWriter
from otsolve.restrictive.mu.beam.checker import Certificate, ProofSteps, StageProof, verify
from otsolve.restrictive.optima import minimise
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import CheckFailed
from tests.oracles import naive_mu
from tests.restrictive.test_mu import tangled

PLENTY = 10**6


def shuffled(ercs, seed):
    """The same problem with its Fs and Ms mixed."""
    order = random.Random(seed).sample(range(ercs.size), ercs.size)

    def moved(columns):
        return mask_of(order.index(column) for column in members(columns))

    rows = [ERC(moved(erc.w), moved(erc.l)) for erc in ercs]
    return ERCSet(rows, [ercs.constraints[column] for column in order])


def written(ercs, effort):
    """The least μ_PT, and a certificate held in lists with one batch of steps for each stage."""
    optimum = minimise(ercs)
    needs, stages = CertificateWriter(ercs, optimum.value).certificate(effort)
    stages = [
        stage._replace(steps=[ProofSteps(*map(np.concatenate, zip(*stage.steps, strict=True)))])
        for stage in stages
    ]
    return optimum.value.mu, Certificate(needs, stages)


@pytest.mark.parametrize("seed", range(12))
def test_the_least_mu_is_proved_and_one_more_is_not(seed):
    ercs = shuffled(tangled(8, 10, seed), seed)
    least, (_, certificate) = naive_mu.least_mu_by_sets(ercs), written(ercs, 4 << seed % 6)
    assert verify(ercs, least, certificate, PLENTY)
    with pytest.raises(CheckFailed, match=f"does not rule out a μ_PT of {least}"):
        verify(ercs, least + 1, certificate, PLENTY)


def with_steps(stage, **fields):
    return stage._replace(steps=[stage.steps[0]._replace(**fields)])


def without_row(stage, row):
    return stage._replace(steps=[ProofSteps(*(np.delete(a, row, axis=0) for a in stage.steps[0]))])


TAMPERINGS = {
    "higher threshold": lambda stage, _: stage._replace(threshold=stage.threshold + 1),
    "no steps": lambda stage, _: stage._replace(steps=[]),
    "no root": lambda stage, _: without_row(stage, 0),
    "a missing case": lambda stage, _: without_row(stage, 2),
    "no multipliers": lambda stage, s: with_steps(stage, multipliers=0 * s.multipliers),
    "negative multipliers": lambda stage, s: with_steps(stage, multipliers=-s.multipliers),
    "no unit": lambda stage, _: stage._replace(unit=0),
    "no branches": lambda stage, s: with_steps(stage, branch=0 * s.branch - 1),
    "no progress": lambda stage, s: with_steps(
        stage, narrowed=s.subproblem, branch=0 * s.branch - 1
    ),
    "all excluded": lambda stage, s: with_steps(stage, narrowed=0 * s.narrowed - 1),
}


@pytest.fixture(scope="module")
def proof():
    ercs = phonotactic(40, 3)
    return ercs, *written(ercs, 200)


@pytest.mark.parametrize("name", TAMPERINGS)
def test_a_tampered_stage_is_refused(proof, name):
    ercs, mu, (needs, stages) = proof
    assert verify(ercs, mu, Certificate(needs, stages), PLENTY)
    tampered = [*stages[:3], TAMPERINGS[name](stages[3], stages[3].steps[0]), *stages[4:]]
    with pytest.raises(CheckFailed, match="for 4 Fs"):
        verify(ercs, mu, Certificate(needs, tampered), PLENTY)


def test_a_certificate_may_not_strengthen_the_data(proof):
    ercs, mu, (needs, stages) = proof
    (low, ws), *others = needs
    with pytest.raises(CheckFailed, match="not in the data"):
        verify(ercs, mu, Certificate([(low, ws & ws - 1), *others], stages), PLENTY)


def test_no_random_damage_proves_a_false_bound():
    ercs, rng = tangled(8, 10, 1), np.random.default_rng(0)
    mu, (needs, stages) = written(ercs, 50)
    for _ in range(30):
        k = rng.integers(len(stages))
        steps = ProofSteps(*map(np.copy, stages[k].steps[0]))
        damaged = steps[rng.integers(4)].reshape(-1)
        damaged[rng.integers(len(damaged), size=3)] = rng.integers(-1, 2, size=3)
        stage = StageProof(stages[k].threshold + rng.integers(3), stages[k].unit, [steps])
        with pytest.raises(CheckFailed):
            verify(ercs, mu + 1, Certificate(needs, [*stages[:k], stage, *stages[k + 1 :]]), PLENTY)


def test_running_out_of_sets_proves_nothing(proof):
    ercs, mu, (needs, _) = proof
    assert not verify(ercs, mu, Certificate(needs, []), 100)


def test_cpsat_checks_where_the_checker_gives_up(monkeypatch):
    monkeypatch.setattr(certificates, "_SETS_PER_STEP", -1)
    assert minimise(phonotactic(30, 1), check=True).checked_by == "cpsat"


def test_a_search_that_stops_short_fails_the_check(monkeypatch):
    def claim_the_first_guess(engine):
        engine.search.prove(engine.search.best.cost)
        engine.effort = 1000

    monkeypatch.setattr(rounds.BeamEngine, "solve", claim_the_first_guess)
    with pytest.raises(CheckFailed, match="does not rule out"):
        minimise(phonotactic(30, 1), check=True)


def test_a_hundred_constraints_are_checked():
    solution = otsolve.solve(phonotactic(100, 11), check=True)
    answer = solution.to_json()
    assert (answer["status"], answer["mu"], answer["checked_by"]) == ("optimal", 477, "certificate")
    assert "a separate checker" in str(solution)
