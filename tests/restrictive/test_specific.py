"""The objective ``specific``: against brute force, and by the inventories that it recovers."""

import random
import threading

import numpy as np
import pytest

import otsolve
from benchmarks import families, recovery
from otsolve import ERC, Constraint, ERCSet, Ranking, Tableau, Tableaux
from otsolve.formats.loading import load
from otsolve.restrictive import optima
from otsolve.restrictive.measures import Cost, Measure, more_specific
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.objectives import choose_objective, cost, measure_of
from otsolve.runtime.limits import limits
from tests.oracles import naive, naive_mu


def random_tableaux(seed, fs=4, ms=3):
    """Some Fs add violations to others. The winners are a ranking's, so Fs are often L."""
    rng = np.random.default_rng(seed)
    marks = rng.choice(2, (6, 3, fs + ms), p=[0.65, 0.35])
    for general in range(1, fs):
        if rng.random() < 0.6:
            marks[..., general] += marks[..., rng.integers(general)]
    order = np.argsort(rng.random(fs + ms) + 0.4 * (np.arange(fs + ms) >= fs)).tolist()
    tableaux = []
    for number, rows in enumerate(marks):
        winner = naive.winners(Tableau("", "abc", rows), order)[0]
        tableaux.append(Tableau(f"in{number}", "abc", rows, np.arange(3) == winner))
    kinds = "F" * fs + "M" * ms
    return Tableaux(tableaux, [Constraint(f"{k}{i}", kind=k) for i, k in enumerate(kinds)])


@pytest.mark.parametrize("objective", ["specific", "mu"])
@pytest.mark.parametrize("engine", ["best first", "beam search", "cpsat"])
@pytest.mark.parametrize("seed", range(40))
def test_the_optima_are_those_of_brute_force(seed, engine, objective, monkeypatch):
    if engine == "beam search":
        monkeypatch.setattr(a_star, "is_small", lambda reduced: not reduced.fs)
    data = random_tableaux(seed, ms=2 + (seed % 4 == 0))
    costs = naive_mu.costs(data, naive.fitting(load(data).ercs), objective)
    least = min(costs.values())
    method = "cpsat" if engine == "cpsat" else "search"
    solution = otsolve.solve(data, objective=objective, method=method, all=True)
    bounds = solution.specific_bound, solution.lower_bound
    assert solution.status == "optimal"
    assert least == (bounds if objective == "specific" else bounds[::-1])
    assert {costs.get(order) for order in naive_mu.refinements(solution.ranking)} == {least}
    expected = {naive_mu.arrangement(o, data.constraints) for o in costs if costs[o] == least}
    assert solution.arrangement_count == len(expected)
    assert {
        naive_mu.arrangement(r.order, data.constraints) for r in solution.arrangements
    } == expected


def test_the_random_tableaux_have_specific_fs_that_are_l():
    problems = [load(random_tableaux(seed)) for seed in range(40)]
    specifics = [Measure(more_specific(problem.data)).pairs() for problem in problems]
    assert (
        sum(
            any(p.ercs.l_rows[s] for s, _ in pairs)
            for p, pairs in zip(problems, specifics, strict=True)
        )
        >= 5
    )


@pytest.mark.parametrize("objective", ["specific", "mu"])
@pytest.mark.parametrize("seed", range(10))
def test_strata_cost_as_much_as_their_worst_refinement(seed, objective):
    data = random_tableaux(seed)
    ranking = Ranking.from_values(random.Random(seed).choices(range(3), k=7), data.constraints)
    costs = naive_mu.costs(data, naive_mu.refinements(ranking), objective)
    assert cost(load(data), ranking, objective) == max(costs.values())


@pytest.mark.parametrize("method", ["search", "cpsat"])
@pytest.mark.parametrize("seed", range(5))
def test_a_goal_is_decided(seed, method):
    problem = load(random_tableaux(seed))
    measure = measure_of(problem, "specific")
    value, tie_break = least = optima.minimise(problem, measure).cost
    assert optima.minimise(problem, measure, goal=least, method=method).cost == least
    goal = value, tie_break - 1
    assert optima.minimise(problem, measure, goal=goal, method=method).bound > goal


def many_fs(size, seed):
    """A hard phonotactic problem, in which every third F is declared more general than the next."""
    ercs = families.phonotactic(size, seed)
    fs = [c for c in range(size) if ercs.constraints[c].is_faithfulness]
    return ercs, {g: 1 << s for g, s in zip(fs[::3], fs[1::3], strict=False)}


@pytest.mark.parametrize("specific_first", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_beam_search_agrees_with_best_first(seed, specific_first, monkeypatch):
    ercs, specifics = many_fs(30, seed)
    measure = Measure(specifics, specific_first, 1000)
    found = []
    for is_small in (lambda _: False, lambda _: True):
        monkeypatch.setattr(a_star, "is_small", is_small)
        found.append(optima.minimise(ercs, measure))
    assert found[0].cost == found[0].bound == found[1].cost


@pytest.mark.parametrize("method", ["search", "cpsat"])
def test_a_stop_keeps_a_ranking_and_a_bound(method):
    (ercs, specifics), interrupted = many_fs(100, 1), threading.Event()
    measure = Measure(specifics, True, 10_000)
    with limits(
        interrupted=interrupted, on_progress=lambda s: s.startswith("Least") and interrupted.set()
    ):
        early = optima.minimise(ercs, measure, method=method)
    assert early.stopped == "interrupted"
    assert not early.value.failures(ercs)
    assert Cost(0, 0) < early.bound < early.cost


def test_forty_independent_contrasts_are_ordered_without_trying_every_set():
    """Each M needs a general F, whose specific version costs as much again."""
    kinds = "F" * 80 + "M" * 40
    constraints = [Constraint(f"{kind}{i}", kind=kind) for i, kind in enumerate(kinds)]
    ercs = ERCSet([ERC(1 << f, 1 << 80 + f) for f in range(40)], constraints)
    optimum = optima.minimise(ercs, Measure({f: 1 << 40 + f for f in range(40)}, True, 10_000))
    assert optimum.cost == optimum.bound == (40 * 41, 20 * 41)


@pytest.mark.parametrize("names", [["Ident", "Ident/Onset"], ["Ident/Onset", "Ident"]])
def test_names_decide_between_fs_that_the_data_cannot_tell_apart(names):
    da = Tableau("da", ["da", "ta"], [[0, 0, 1], [1, 1, 0]], [1, 0])
    solution = otsolve.solve(Tableaux([da], [*names, "*Voice"]))
    assert str(solution.ranking) == "Ident/Onset >> *Voice >> Ident"


def test_the_default_needs_a_specific_f_and_no_rich_base():
    korean = otsolve.example("korean")
    observed = load(recovery.observed_tableaux(korean, {"ta", "at", "tʰa"}))
    assert choose_objective(observed, None) == "specific"
    assert choose_objective(load(observed.ercs), None) == "mu"
    assert choose_objective(load(otsolve.example("dutch")), None) == "mu"
    assert choose_objective(load(otsolve.example("azba-observed")), None) == "language"


@pytest.mark.parametrize(
    ("name", "inventories", "recovered"),
    [
        ("Korean", 40, 36),
        ("Azba", 37, 37),
        ("Nasal vowels", 14, 14),
        ("Clusters", 16, 16),
        ("Rounding", 8, 8),
        ("Length", 8, 8),
    ],
)
def test_inventories_are_recovered_from_the_observed_tableaux(name, inventories, recovered):
    counts = recovery.recovery(recovery.SYSTEMS[name]())
    assert counts["Inventories"] == inventories
    assert counts["solve"] >= max(recovered, counts["BCD"], counts["LFCD"])
    assert counts["solve looser"] == 0


def test_pseudo_korean_overgenerates_nothing_on_the_rich_base(shared):
    folder = shared / "real" / "otsoft"
    solution = otsolve.solve(folder / "HayesPseudoKorean.txt", check=True)
    rich_base = otsolve.read(folder / "HayesPseudoKorean-RichBase.txt")
    attested = {observation.overt for observation in rich_base.observations}
    ranking = Ranking.from_names(solution.strata, rich_base.constraints)
    assert recovery.admitted(rich_base, ranking) == attested
