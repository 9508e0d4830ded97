"""Hardness instances: what they cost to make and decide, and how the heuristics do on them."""

import json
from itertools import product
from pathlib import Path
from statistics import mean

import otsolve
from benchmarks import measuring
from otsolve.display import plotting
from otsolve.display.blocks import Table
from otsolve.formats.loading import load
from otsolve.restrictive.heuristics import bcd, lfcd

EIGHT_CLAUSES = list(product((1, -1), (2, -2), (3, -3)))
ELEMENTS = (6, 8, 10, 12, 16, 24, 32)
SEEDS = range(1, 6)
SECONDS_TO_DECIDE = 30
SECONDS_TO_OPTIMISE = 2
PLOT = Path(__file__).parents[2] / "docs" / "images" / "heuristic-gap.png"


def run(settings):
    formulas = {"All eight": EIGHT_CLAUSES}
    for left_out in EIGHT_CLAUSES:
        name = "Without " + " ".join(map(str, left_out))
        formulas[name] = [clause for clause in EIGHT_CLAUSES if clause != left_out]
    yield chain(settings, formulas)
    yield gaps(ELEMENTS)


def chain(settings, formulas):
    rows, source, folder = [], settings.scratch / "hard.cnf", settings.scratch / "hard"
    for name, clauses in formulas.items():
        lines = [f"p cnf 3 {len(clauses)}", *(f"{a} {b} {c} 0" for a, b, c in clauses)]
        source.write_text("\n".join(lines))
        made = measuring.otsolve("hard", "make", "--cnf", source, "-o", folder, "--force", "--json")
        checked = measuring.otsolve(
            "hard", "check", folder, "--time-limit", SECONDS_TO_DECIDE, "--json"
        )
        result = json.loads(checked.output)
        assert result["answer"] in ("unknown", "no" if len(clauses) == 8 else "yes")
        if result["answer"] == "yes":
            assert all(set(clause) & set(result["assignment"]) for clause in clauses)
        figures = (json.loads(made.output)["constraints"], result["threshold"])
        figures += (result["value"], result["lower_bound"])
        rows.append([name, *(f"{n:,}" for n in figures), result["answer"], made, checked])
    return Table(
        ["Clauses", "Constraints", "Threshold", "μ_PT", "Lower bound", "Answer", "Make", "Check"],
        rows,
        caption="The clauses on three variables, reduced to μ_PT. The check solves the problem "
        f"file until the threshold is met or refuted, or for {SECONDS_TO_DECIDE} s.",
    )


def gaps(sizes):
    learners = {"BCD": bcd, "LFCD": lfcd}
    excess = {name: [] for name in learners}
    rows = []
    for n in sizes:
        trials = [_trial(n, seed, learners) for seed in SEEDS]
        constraints = trials[0]["constraints"]
        row = [n, f"{constraints:,}", sum(trial["proved"] for trial in trials)]
        for name in learners:
            percents = [100 * (trial[name] / trial["best"] - 1) for trial in trials]
            excess[name].append((constraints, percents))
            row += [f"{mean(percents):.0f}%", sum(t[name] <= t["threshold"] for t in trials)]
        rows.append(row)
    _plot(excess)
    columns = [f"{name} {what}" for name in learners for what in ("excess", "solved")]
    return Table(
        ["Elements", "Constraints", "Optimum proved", *columns],
        rows,
        labels=2,
        caption=f"{len(SEEDS)} planted instances a size, with twice as many triples as elements. "
        f"Excess is the mean μ_PT above the optimum or, where {SECONDS_TO_OPTIMISE} s did not "
        "prove that, above the best ranking known. Solved is within the threshold.",
    )


def _trial(n, seed, learners):
    instance = otsolve.hardness.make(random=(n, 2 * n), seed=seed)
    problem = load(instance.tableaux)
    checks = {
        name: otsolve.hardness.check(instance, claim=learn(problem))
        for name, learn in learners.items()
    }
    assert not any(result.refuted for result in checks.values())
    solution = otsolve.solve(instance.tableaux, time_limit=SECONDS_TO_OPTIMISE)
    return {
        "constraints": len(problem.constraints),
        "threshold": instance.threshold,
        "proved": solution.status == "optimal",
        "best": min(solution.mu, *(result.forward_value for result in checks.values())),
        **{name: result.value for name, result in checks.items()},
    }


def _plot(excess):
    with plotting.new_figure(6.4, 3.8) as figure:
        axes = figure.subplots()
        for (name, points), colour in zip(excess.items(), plotting.COLOURS, strict=False):
            sizes = [size for size, _ in points]
            means = [mean(percents) for _, percents in points]
            axes.plot(sizes, means, color=colour)
            for size, percents in points:
                axes.plot([size] * len(percents), percents, "o", color=colour, alpha=0.45, ms=4)
            end = (sizes[-1], means[-1])
            axes.annotate(name, end, (8, 0), textcoords="offset points", color=colour, va="center")
        axes.set_xscale("log")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.set_xlim(right=1.45 * sizes[-1])
        axes.set_xlabel("Constraints")
        axes.set_ylabel(r"$\mu_\mathrm{PT}$ above the optimum (%)")
        PLOT.parent.mkdir(parents=True, exist_ok=True)
        plotting.save(figure, PLOT)
