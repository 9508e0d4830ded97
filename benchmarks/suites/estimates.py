"""Estimates: how often the interval covers, and their time beside linext's approximate counters."""

import json
import random
from math import exp, log

import otsolve
from benchmarks import families, measuring, posets
from otsolve.display.blocks import Table

PROBLEMS_PER_FAMILY = 400
PEER_SECONDS = 40
ALGORITHMS = ("relaxtpa-avx512", "relaxtpa-avx2", "armc")
FAMILIES = {
    "poset": lambda size, rng: families.poset(size, rng.choice([3, 5, 7]), rng.random()),
    "bipartite": lambda size, rng: families.bipartite(size, rng.choice([0.2, 0.4]), rng.random()),
    "disjunctive": lambda size, rng: families.disjunctive(size, 3 * size // 2, rng.random()),
}


def run(settings):
    yield coverage()
    yield beside_linext(settings)


def coverage():
    rng, rows = random.Random(0), []
    for name, family in FAMILIES.items():
        covered, errors = 0, []
        for _ in range(PROBLEMS_PER_FAMILY):
            ercs = family(rng.randint(20, 44), rng)
            exact = log(otsolve.count(ercs).rankings)
            estimate = otsolve.count(ercs, approximate=True, seed=rng.getrandbits(32)).estimate
            covered += estimate.low <= exact <= estimate.high
            errors.append(abs(exp(estimate.log - exact) - 1))
        rows.append([name, len(errors), f"{covered / len(errors):.1%}", f"{max(errors):.1%}"])
    caption = "Seeded problems of 20 to 44 constraints, against their exact counts."
    return Table(["Family", "Problems", "Covered", "Worst error"], rows, caption=caption)


def beside_linext(settings):
    problems = {
        name: otsolve.read(settings.shared / "instances" / f"{name}.tsv")
        for name in ("poset-128-5-seed1", "disjunctive-128-256-seed1", "disjunctive-64-96-seed1")
    }
    problems["bipartite-128-0.2-seed101"] = families.bipartite(128, 0.2, 101)
    problems["poset-256-5-seed101"] = families.poset(256, 5, 101)
    rows = []
    for name, ercs in problems.items():
        path, matrix = posets.write_both(ercs, settings.scratch)
        ours = measuring.otsolve(
            "count", path, "--approximate", "--error", 0.1, "--seed", 0, "--json"
        )
        low, high = json.loads(ours.output)["log_interval"]
        row = [name, f"{low:.3f} to {high:.3f}", ours]
        finished, patience = [], PEER_SECONDS
        for algorithm in ALGORITHMS if settings.linext and matrix else ():
            peer, theirs = posets.linext(settings.linext, matrix, algorithm, patience)
            if theirs:
                finished.append(
                    [f"{algorithm}: {peer}", f"{theirs:.3f}", measuring.ratio(peer, ours)]
                )
                patience = peer.seconds
        unfinished = [f"> {PEER_SECONDS} s", "", f"> {PEER_SECONDS / ours.seconds:.1f}x"]
        rows.append(
            row + (finished or [unfinished if settings.linext and matrix else [""] * 3])[-1]
        )
    caption = (
        "Whole commands, for 10% error at 95% confidence. linext's bound is a theorem and ours an "
        f"empirical interval. Its fastest of {', '.join(ALGORITHMS)} is shown."
    )
    header = ["Problem", "ln rankings", "otsolve", "linext", "Its ln rankings", "Ratio"]
    return Table(header, rows, caption=caption)
