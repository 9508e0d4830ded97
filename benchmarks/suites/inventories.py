"""The smallest inventory: how often it is the target, and what it costs as rich bases grow."""

import json
import time
from itertools import count, islice, permutations
from statistics import median

import otsolve
from benchmarks import measuring, rich_bases
from otsolve.display.blocks import Table
from otsolve.formats.loading import load
from otsolve.formats.writers.table_rows import otsoft_text
from otsolve.restrictive.heuristics import bcd, lfcd, rcd
from otsolve.restrictive.inventories import admitted_forms
from tests.oracles import naive, naive_inventories

FEATURAL = [(7, 24), (8, 27), (9, 30), (9, 70), (10, 30)]
UNSTRUCTURED = [(50, 12), (100, 16), (200, 20), (300, 22), (500, 30)]
LENGTHS = [5, 6, 7]
TRIALS = 3
TIME_LIMIT = 20


def run(settings):
    yield recovery()
    yield featural(settings, FEATURAL)
    yield strings(LENGTHS)
    yield unstructured(settings, UNSTRUCTURED)


def recovery():
    learners = {
        "RCD": rcd,
        "BCD": bcd,
        "LFCD": lfcd,
        "Smallest inventory": lambda problem: otsolve.solve(problem.data).ranking,
    }
    rows = []
    for name in ("korean", "azba", "vowels"):
        tableaux = otsolve.example(name)
        outcomes = _outcomes(tableaux)
        targets = {inventory for _, inventory, _ in outcomes}
        problems = {
            target: load(naive_inventories.observing(tableaux, target)) for target in targets
        }
        *heuristic, exact = (
            sum(set(admitted_forms(p, learn(p))) == target for target, p in problems.items())
            for learn in learners.values()
        )
        assert exact == len(targets)
        optima = {target: _inventories_of_least_mu(outcomes, target) for target in targets}
        every = sum(found == {target} for target, found in optima.items())
        some = sum(target in found for target, found in optima.items())
        rows.append([name.capitalize(), len(targets), *heuristic, every, some, exact])
    *heuristics, exact = learners
    return Table(
        ["System", "Inventories", *heuristics, "Every least μ_PT", "Some least μ_PT", exact],
        rows,
        caption="Inventories recovered exactly from their forms alone. Strata count if all their "
        "refinements give the target; the μ_PT columns come from trying every ranking.",
    )


def _outcomes(tableaux):
    """For each ranking: the inputs that map to themselves, the inventory, and μ_PT."""
    outcomes = set()
    for order in permutations(range(len(tableaux.constraints))):
        outputs = {t.input: {t.candidates[row] for row in t.optimal(order)} for t in tableaux}
        faithful = frozenset(input for input, forms in outputs.items() if input in forms)
        inventory = frozenset().union(*outputs.values())
        outcomes.add((faithful, inventory, naive.mu(order, tableaux.constraints)))
    return outcomes


def _inventories_of_least_mu(outcomes, target):
    fitting = [(mu, inventory) for faithful, inventory, mu in outcomes if target <= faithful]
    least = min(mu for mu, _ in fitting)
    return {inventory for mu, inventory in fitting if mu == least}


def _solve(settings, tableaux):
    path = settings.scratch / "rich-base.txt"
    path.write_bytes(otsoft_text(tableaux).encode())
    timed = measuring.otsolve("solve", path, "--json", "--time-limit", TIME_LIMIT)
    answer = json.loads(timed.output)
    if answer.get("inventory"):
        order = [tableaux.constraints.position(name) for name in answer["ranking"]]
        winners = [(t, t.optimal(order)) for t in tableaux]
        assert all(set(t.observed) <= set(rows) for t, rows in winners)
        assert {t.candidates[row] for t, rows in winners for row in rows} == {*answer["inventory"]}
    return timed, answer


def featural(settings, sizes):
    rows = []
    for features, size in sizes:
        drawn = (rich_bases.featural(features, size, seed) for seed in count(1))
        # With nothing observed, all the markedness goes on top and there is nothing to search.
        heard = (tableaux for tableaux in drawn if sum(bool(t.observed) for t in tableaux) >= 2)
        bases = islice(heard, TRIALS if features < 10 else 1)
        runs, answers = zip(*(_solve(settings, tableaux) for tableaux in bases), strict=True)
        proved = sum(answer.get("status") == "optimal" for answer in answers)
        rows.append(
            [
                f"{2**features:,}",
                size,
                f"{4**features:,}",
                f"{proved} of {len(runs)}",
                f"{median(timed.seconds for timed in runs):.1f} s",
                max(runs, key=lambda timed: timed.seconds),
            ]
        )
    return Table(
        ["Inputs", "Constraints", "Candidates", "Proved", "Median", "Slowest"],
        rows,
        labels=3,
        caption="otsolve solve, reading included, on rich bases of binary features in which every "
        "form is a candidate for every input; 5% of a hidden inventory, and at least two forms, "
        f"are observed, and the limit is {TIME_LIMIT} s.",
    )


def strings(lengths):
    rows = []
    for length in lengths:
        tableaux = rich_bases.strings(length)
        start = time.perf_counter()
        solution = otsolve.solve(tableaux)
        seconds = time.perf_counter() - start
        assert solution.status == "optimal"
        rows.append([f"{len(tableaux):,}", f"{len(solution.inventory):,}", f"{seconds:.2f} s"])
    return Table(
        ["Inputs", "Forms", "Time"],
        rows,
        caption="otsolve.solve on tableaux in memory, for all strings of five segments up to some "
        "length, with eight constraints.",
    )


def unstructured(settings, sizes):
    rows = []
    for inputs, size in sizes:
        timed, answer = _solve(settings, rich_bases.unstructured(inputs, size, seed=1))
        found = len(answer["inventory"])
        rows.append([inputs, size, answer["status"], found, answer["inventory_bound"], timed])
    return Table(
        ["Inputs", "Constraints", "Status", "Forms", "Lower bound", "Time"],
        rows,
        labels=2,
        caption="The hard case: five candidates an input and violations at random, with a fifth "
        f"of a hidden inventory observed and a limit of {TIME_LIMIT} s.",
    )
