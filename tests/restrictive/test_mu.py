"""The engines for least μ_PT, each against brute force and against the others."""

import random
import threading
from itertools import combinations
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ortools.sat.python.cp_model import CpSolver

import otsolve
from benchmarks.families import phonotactic
from otsolve import ERC, Constraint, ERCSet
from otsolve.answers.best import Best
from otsolve.core.rcd import run_rcd
from otsolve.encoding import to_cpsat
from otsolve.encoding.solving import minimize
from otsolve.restrictive.heuristics import bcd, lfcd
from otsolve.restrictive.mu import a_star, arrangements
from otsolve.restrictive.mu.beam import beam_search, rounds
from otsolve.restrictive.mu.beam.beam_search import undominated
from otsolve.restrictive.mu.beam.best_sets import Listing
from otsolve.restrictive.mu.beam.chains import chain_table, tighten_bounds
from otsolve.restrictive.mu.beam.extension import BOUND, COST, SET
from otsolve.restrictive.mu.beam.lower_bounds import StageBounds
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import presolve
from otsolve.restrictive.optima import minimise
from otsolve.restrictive.strata import stratify
from otsolve.runtime.limits import limits
from otsolve.runtime.threads import stop_flag
from otsolve.utils.bits import mask_of
from otsolve.utils.errors import CheckFailed
from tests.oracles import naive, naive_mu
from tests.strategies import erc_sets


def classes(fs, ms):
    return [Constraint(f"{kind}{i}", kind=kind) for i, kind in enumerate("F" * fs + "M" * ms)]


def tangled(fs, ms, seed):
    """Mostly Fs over Ms, with Fs that must wait and Ms that could free each other in a circle."""
    rng = random.Random(seed)
    depth = rng.sample(range(fs + ms), fs + ms)
    depth[0] = -1
    rows = []
    while len(rows) < 2 * (fs + ms):
        ls = {rng.randrange(fs if rng.random() < 0.8 else 0, fs + ms) for _ in range(2)}
        ws = {*rng.sample(range(fs), rng.randint(1, 2)), rng.randrange(fs + ms)} - ls
        if ws and min(depth[w] for w in ws) < min(depth[l] for l in ls):
            rows.append(ERC(mask_of(ws), mask_of(ls)))
    return ERCSet(rows, classes(fs, ms))


@given(erc_sets(max_size=7), st.sampled_from(["search", "cpsat"]))
def test_every_refinement_fits_and_has_the_least_mu(ercs, method):
    optimum, least = minimise(ercs, method=method), naive_mu.least_mu(ercs)
    if least is None:
        assert optimum is None
        return
    assert optimum.value.mu == optimum.bound.value == least
    for order in naive_mu.refinements(optimum.value):
        assert all(naive.satisfies(order, erc) for erc in ercs)
        assert naive.mu(order, ercs.constraints) == least


@pytest.mark.parametrize("seed", range(4))
def test_both_engines_agree_with_every_order_of_eight(seed):
    ercs = tangled(4, 4, seed)
    assert minimise(ercs, check=True).value.mu == naive_mu.least_mu(ercs)


def one_worker():
    solver = CpSolver()
    solver.parameters.num_workers = 1
    return solver


@given(erc_sets(), st.sampled_from(["stages", "pairs"]))
def test_the_public_models_need_no_presolve(ercs, by):
    encoded, least = to_cpsat(ercs, by), naive_mu.least_mu(ercs)
    solver = one_worker()
    assert solver.solve(encoded.model).name == ("INFEASIBLE" if least is None else "OPTIMAL")
    if least is not None:
        assert solver.objective_value == least
        order = encoded.order(solver.value)
        assert order in naive.fitting(ercs)
        assert naive.mu(order, ercs.constraints) == least


@pytest.mark.parametrize("by", ["stages", "pairs"])
def test_ms_do_not_free_each_other_in_a_circle(by):
    encoded = to_cpsat(ERCSet(["WWL", "WLW"], classes(1, 2)), by)
    solver = one_worker()
    assert (solver.solve(encoded.model).name, solver.objective_value) == ("OPTIMAL", 2)


def test_cpsat_finding_no_ranking_fails_the_check():
    with pytest.raises(CheckFailed, match="INFEASIBLE"):
        minimize(to_cpsat(ERCSet(["WL", "LW"], classes(1, 1))).model, lambda *_: "", num_workers=1)


@given(erc_sets(consistent=True), st.data())
def test_strata_are_no_worse_than_their_order(ercs, data):
    order = data.draw(st.sampled_from(naive.fitting(ercs)))
    ranking = stratify(ercs, order)
    assert not ranking.failures(ercs)
    assert ranking.worst_mu == ranking.mu <= naive.mu(order, ercs.constraints)


@pytest.mark.parametrize("seed", range(40))
def test_the_search_holds_its_bounds_from_the_narrowest_beam(seed, monkeypatch):
    monkeypatch.setattr(rounds, "_FIRST_WIDTH", 1)
    monkeypatch.setattr(rounds, "_STATES_WORTH_A_GUESS", 8)
    monkeypatch.setattr(beam_search, "_FEW_STATES", 0)
    ercs = tangled(9, 12, seed)
    least = naive_mu.least_mu_by_sets(ercs)
    assert minimise(ercs).value.mu == least
    search = OrderSearch(presolve(ercs, keep_ties=seed % 2), Best((), 1000, 0))
    rounds.BeamEngine(search).solve()
    assert search.best.bound == search.best.cost == least


@pytest.mark.parametrize("keep_ties", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_state_is_dropped_just_if_another_dominates_it(seed, keep_ties):
    reduced = presolve(tangled(9, 12, seed), keep_ties=True)
    ercs, sets, live = reduced.ercs, [], []
    for fs in map(mask_of, combinations(range(reduced.fs), 5)):
        if (rcd := run_rcd(ercs, fs | ercs.constraints.markedness)).placed & fs == fs:
            sets.append(fs)
            live.append(rcd.live)
    costs = np.random.default_rng(seed).integers(3, size=len(sets))
    states = np.zeros((len(sets), SET + 1), np.int64)
    states[:, COST], states[:, SET] = costs, sets
    kept = undominated(NeedGraph.of(reduced), states, keep_ties).tolist()
    assert 0 < len(kept) < len(sets)
    for state, cost in enumerate(costs):
        rivals = (other for other in kept if other != state and costs[other] <= cost - keep_ties)
        assert any(not live[other] & ~live[state] for other in rivals) == (state not in kept)


@pytest.mark.parametrize("seed", range(10))
def test_dominance_loses_no_optimum(seed, monkeypatch):
    monkeypatch.setattr(beam_search, "_FEW_STATES", 0)
    ercs = tangled(9, 12, seed)
    by_best_first = otsolve.solve(ercs, all=True).arrangement_count
    monkeypatch.setattr(a_star, "is_small", lambda reduced: not reduced.fs)
    assert otsolve.solve(ercs, all=True).arrangement_count == by_best_first


@pytest.mark.parametrize("seed", range(6))
def test_a_stage_lists_exactly_its_best_sets(seed):
    reduced = presolve(tangled(9, 12, seed), keep_ties=True)
    marks, size = reduced.ercs.constraints.markedness, 3 + seed % 3
    freed = {}
    for fs in map(mask_of, combinations(range(reduced.fs), size)):
        if (placed := run_rcd(reduced.ercs, fs | marks).placed) & fs == fs:
            freed[fs] = reduced.weight(placed)
    enough = max(freed.values()) - 2
    listing = Listing(NeedGraph.of(reduced), size, enough)
    while not listing.run(10**6 if seed % 2 else 1, stop_flag()):
        pass
    sets, weights = listing.take_sets()
    listed = [(mask_of(row.nonzero()[0]), weights[i]) for i, row in enumerate(sets)]
    assert sorted(listed) == sorted(item for item in freed.items() if item[1] >= enough)


@pytest.mark.parametrize("seed", range(12))
def test_chains_never_bound_a_set_above_its_cheapest_order(seed):
    reduced = presolve(tangled(9, 12, seed), keep_ties=True)
    ercs, bounds = reduced.ercs, StageBounds(NeedGraph.of(reduced))
    bounds.extend(8 << seed % 4, "")
    total, left, to_come = sum(reduced.weights), {}, {}
    for fs in reversed(range(1 << reduced.fs)):
        if (placed := run_rcd(ercs, fs | ercs.constraints.markedness).placed) & fs == fs:
            left[fs] = total - reduced.weight(placed)
            more = [to_come.get(fs | 1 << f, 10**6) for f in range(reduced.fs)]
            to_come[fs] = left[fs] + min(more) if left[fs] else 0
    states = np.array([[0, left[fs], 0, fs.bit_count(), fs] for fs in left])
    table = chain_table(bounds, 1000, "")
    tighten_bounds(table, states, 1000, np.zeros((len(states), len(table.unlisted)), np.int32))
    assert (states[:, BOUND] <= list(to_come.values())).all()
    assert states[-1, BOUND] >= bounds.minimums.sum() > total


def test_the_search_takes_more_than_a_word_of_fs():
    """Seventy Fs with an M each, and a pair that is worth placing first though it starts badly."""
    rows = [ERC(1 << f, 1 << 72 + f) for f in range(70)]
    rows += [ERC(1 << f, 0b111 << 142) for f in (70, 71)]
    optimum = minimise(ERCSet(rows, classes(72, 73)))
    assert optimum.proved
    assert optimum.value.mu == 2 * 73 + 70 * 71 // 2


@pytest.mark.parametrize("seed", range(2))
def test_the_search_confirms_cpsat(seed):
    optimum = minimise(phonotactic(30, seed), method="cpsat", check=True)
    assert (optimum.method, optimum.checked_by, optimum.proved) == ("cpsat", "search", True)


def test_a_wrong_engine_fails_the_check(monkeypatch):
    ercs = ERCSet(["WeeLeee", "eWeeLLL", "eeWeLLL"], classes(3, 4))
    monkeypatch.setattr(a_star, "solve", lambda search: search.prove(search.best.cost))
    assert minimise(ercs).value.mu == 10
    with pytest.raises(CheckFailed, match=r"10\) by search, but \(9, 9\) by cpsat"):
        minimise(ercs, check=True)


@pytest.mark.parametrize("method", ["search", "cpsat"])
def test_a_stop_keeps_a_ranking_as_good_as_the_heuristics(method):
    ercs, interrupted = phonotactic(200, 1), threading.Event()

    def interrupt_the_engine(progress):
        if progress.startswith("Least μ_PT"):
            interrupted.set()

    with limits(interrupted=interrupted, on_progress=interrupt_the_engine):
        optimum = minimise(ercs, method=method)
    assert optimum.stopped == "interrupted"
    assert not optimum.value.failures(ercs)
    assert 0 < optimum.bound.value < optimum.value.mu <= min(bcd(ercs).mu, lfcd(ercs).mu)


@pytest.mark.parametrize(("triples", "orderable"), [(9, True), (10, False)])
def test_a_goal_is_decided_where_one_class_of_ms_outweighs_the_rest(triples, orderable):
    """Each circle of three Ms costs an F above the padding, and a reversed circle one more."""
    circles = [*list(combinations(range(6), 3))[:9], (0, 2, 1)][:triples]
    fs, padding = 3 * triples, 6 * triples + 1
    arcs = [(circle[i], circle[(i + 1) % 3]) for circle in circles for i in range(3)]
    pad = (1 << padding) - 1 << fs + 6
    rows = [ERC(1 << f | 1 << fs + x, 1 << fs + y | pad) for f, (x, y) in enumerate(arcs)]
    goal = triples * (6 + padding)
    optimum = minimise(ERCSet(rows, classes(fs, 6 + padding)), goal=(goal, goal))
    assert optimum.method == "cpsat"
    assert (optimum.value.mu <= goal, optimum.bound.value > goal) == (orderable, not orderable)


@given(erc_sets(consistent=True) | st.integers(0, 99).map(lambda seed: tangled(3, 3, seed)))
def test_all_optimal_arrangements(ercs):
    count, listed = arrangements.optimal_arrangements(ercs, minimise(ercs).value)
    expected = naive_mu.optimal_arrangements(ercs)
    assert count == len(listed) == len(expected)
    assert {naive_mu.arrangement(ranking.order, ercs.constraints) for ranking in listed} == expected
    assert not any(ranking.failures(ercs) for ranking in listed)


def test_an_arrangement_may_need_its_fs_out_of_column_order():
    ercs = ERCSet(["LWe", "WeL"], classes(2, 1))
    _, (listed,) = arrangements.optimal_arrangements(ercs, minimise(ercs).value)
    assert listed.order == (1, 0, 2)


def test_arrangements_past_the_limit_are_still_counted(monkeypatch):
    monkeypatch.setattr(arrangements, "MOST_LISTED", 5)
    ercs = ERCSet([ERC(1 << f, 1 << 8 + f) for f in range(8)], classes(8, 8))
    count, listed = arrangements.optimal_arrangements(ercs, minimise(ercs).value)
    assert (count, len(listed)) == (factorial(8), 5)
