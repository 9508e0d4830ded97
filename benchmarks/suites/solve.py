"""``solve``: the inventories that it recovers, and its speed beside models a user would write."""

import json
import sys
import time
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import otsolve
from benchmarks import families, measuring, recovery
from otsolve.display.blocks import Table
from otsolve.display.plotting import new_figure, save
from otsolve.restrictive.heuristics import bcd, lfcd

SHARED = [(30, 1), (30, 2), (40, 1), (40, 2), (50, 1), (60, 1), (70, 1), (70, 2), (100, 1)]
FRESH = [(20, 21)] + [(size, seed) for size in (100, 140) for seed in (21, 22, 23)]
LARGE = [(200, seed) for seed in range(51, 63)]
SEARCH, CPSAT, MAXSAT, POSITIONS = "Search", "CP-SAT by stages", "RC2", "CP-SAT by positions"
TIME_LIMITS = {SEARCH: 30, CPSAT: 4, MAXSAT: 4, POSITIONS: 4}
PLOT = Path(__file__).parents[2] / "docs" / "images" / "solve.svg"


class Case(NamedTuple):
    size: int
    name: str
    path: Path


class Point(NamedTuple):
    """One solver on one problem. ``mu`` is None if it proved nothing in ``seconds``."""

    case: Case
    solver: str
    mu: int | None
    seconds: float


def run(settings):
    yield recovered_inventories()
    cases = sorted([*shared(settings, SHARED), *fresh(settings, FRESH)])
    points = list(measure(cases, TIME_LIMITS))
    plot(points, PLOT)
    yield proofs(points)
    yield checks(case for case in cases if case.size >= 100)
    yield large([*shared(settings, [(200, 1)]), *fresh(settings, LARGE)], seconds=60)
    yield large(fresh(settings, [(400, 21)]), seconds=5)


def recovered_inventories():
    columns = ["Inventories", *recovery.LEARNERS, "solve looser"]
    counts = {name: recovery.recovery(system()) for name, system in recovery.SYSTEMS.items()}
    randoms = (recovery.recovery(recovery.random_system(seed)) for seed in range(60))
    counts["60 random systems"] = sum(randoms, Counter())
    return Table(
        ["System", *columns],
        [[name, *(found[column] for column in columns)] for name, found in counts.items()],
        caption="Inventories recovered from the tableaux of their own forms alone: no refinement "
        "of the ranking admits another form. The last column counts those where solve admits all "
        "that BCD or LFCD does, and more.",
    )


def shared(settings, specs):
    for size, seed in specs:
        name = f"phonotactic-{size}-seed{seed}"
        yield Case(size, name, settings.shared / "instances" / f"{name}.tsv")


def fresh(settings, specs):
    for size, seed in specs:
        path = settings.scratch / f"phonotactic-{size}-fresh{seed}.tsv"
        otsolve.write(families.phonotactic(size, seed), path)
        yield Case(size, path.stem, path)


def measure(cases, time_limits):
    """Every solver on every case, smallest first. A rival drops out at its first timeout."""
    for method, size in (("search", 70), ("cpsat", 20)):
        otsolve.solve(families.phonotactic(size, 0), method=method)  # Load it before timing it.
    timed_out = set()
    for case in cases:
        optima = set()
        for solver, seconds in time_limits.items():
            if solver == SEARCH or solver not in timed_out:
                mu, taken = _time(solver, case.path, seconds)
                if mu is None:
                    timed_out.add(solver)
                optima.add(mu)
                yield Point(case, solver, mu, taken)
        assert len(optima - {None}) <= 1, f"the solvers disagree on {case.name}"


def _time(solver, path, seconds):
    if solver in (SEARCH, CPSAT):
        ercs, method = otsolve.read(path), "search" if solver == SEARCH else "cpsat"
        start = time.perf_counter()
        solution = otsolve.solve(ercs, method=method, time_limit=seconds)
        return (None, seconds) if solution.stopped else (solution.mu, time.perf_counter() - start)
    name = "maxsat" if solver == MAXSAT else "positions"
    # The two extra seconds are for starting up, which the baseline leaves out of its own time.
    timed = measuring.run([sys.executable, "-m", "benchmarks.baselines", name, path], seconds + 2)
    if timed.timed_out:
        return None, seconds
    mu, taken = timed.output.split()
    return int(mu), float(taken)


def proofs(points):
    rows = []
    for case, group in groupby(points, key=lambda point: point.case):
        by_solver = {point.solver: point for point in group}
        ours, command, speedup = by_solver[SEARCH], "", ""
        if ours.mu is not None:
            command = measuring.otsolve("solve", case.path, "--json")
            assert json.loads(command.output)["mu"] == ours.mu
            if baselines := [by_solver[name] for name in (MAXSAT, POSITIONS) if name in by_solver]:
                better = min(baselines, key=lambda point: point.seconds)
                speedup = f"{'> ' * (better.mu is None)}{better.seconds / ours.seconds:,.0f}x"
        times = [_seconds(by_solver.get(solver)) for solver in TIME_LIMITS]
        rows.append([case.name, "open" if ours.mu is None else ours.mu, command, *times, speedup])
    return Table(
        ["Problem", "Least μ_PT", "otsolve solve", *TIME_LIMITS, "Search against better baseline"],
        rows,
        caption="Time to a proved optimum. The first is the whole command; the rest leave out "
        "starting up and reading. Search and CP-SAT by stages are otsolve's engines, and RC2 and "
        "CP-SAT by positions the baselines. A blank follows a solver's timeout.",
    )


def _seconds(point):
    if point is None:
        return ""
    return f"> {point.seconds} s" if point.mu is None else f"{point.seconds:.3g} s"


def checks(cases):
    rows = []
    for case in cases:
        timed = measuring.otsolve("solve", case.path, "--json", "--check", "--time-limit", 30)
        answer = json.loads(timed.output)
        rows.append([case.name, answer["mu"], answer["checked_by"] or "nothing", timed])
    return Table(
        ["Problem", "Least μ_PT", "Confirmed by", "Time"], rows, caption="otsolve solve --check"
    )


def large(cases, seconds):
    rows = []
    for case in cases:
        timed = measuring.otsolve("solve", case.path, "--json", "--time-limit", seconds)
        answer, ercs = json.loads(timed.output), otsolve.read(case.path)
        heuristics = [learner(ercs).mu for learner in (bcd, lfcd)]
        assert answer["lower_bound"] <= answer["mu"] <= min(heuristics)
        rows.append([case.name, answer["lower_bound"], answer["mu"], *heuristics, timed])
    return Table(
        ["Problem", "Lower bound", "μ_PT", "BCD", "LFCD", "Time"],
        rows,
        caption=f"otsolve solve --time-limit {seconds}, beside the heuristics.",
    )


def plot(points, path):
    with new_figure() as figure:
        axes = figure.add_subplot(xscale="log", yscale="log")
        for number, solver in enumerate(TIME_LIMITS):
            for proved, style in ((True, {"label": solver}), (False, {"facecolors": "none"})):
                chosen = [p for p in points if p.solver == solver and (p.mu is not None) == proved]
                sizes, times = [p.case.size for p in chosen], [p.seconds for p in chosen]
                axes.scatter(sizes, times, color=f"C{number}", marker="osD^"[number], **style)
        sizes = sorted({point.case.size for point in points})
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
        axes.set(xlabel="Constraints", ylabel="Seconds to a proved optimum (hollow: timed out)")
        axes.legend()
        save(figure, path)
