"""Exact counts beside linext and lecount, and disjunctive sets beside Ganak."""

import json
from math import factorial, isclose, log
from pathlib import Path
from statistics import geometric_mean

import otsolve
from benchmarks import families, measuring, posets
from otsolve.counting.densities import UNIFORM
from otsolve.counting.layered.layers import LayeredCount
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.display.blocks import Table
from otsolve.display.plotting import new_figure, save

PEER_SECONDS = 40
PLOT = Path(__file__).parents[2] / "docs" / "images" / "counting.svg"
LIMITS = ("--time-limit", 590, "--memory-limit", 16)
SEEDS = range(311, 317)
ORDERS = [
    (families.bipartite, 48, 0.3, SEEDS[:1]),
    (families.poset, 64, 4, SEEDS[:1]),
    (families.poset, 100, 10, SEEDS),
    (families.poset, 128, 14, SEEDS),
    (families.poset, 160, 18, SEEDS[:1]),
]
DISJUNCTIVE = [(14, 14), (48, 60), (56, 112)]
HARDEST = "disjunctive-64-96-seed1"


def run(settings):
    warm_up()
    yield from partial_orders(settings)
    yield disjunctive_sets(settings)


def warm_up():
    """Compile both methods for each width of set."""
    for size, rows in ((64, 64), (64, 128), (128, 128), (192, 192)):
        pair = ReducedERCs((UNIFORM,) * size, ((1, 2),) * rows)
        assert LayeredCount(pair).count() == MemoSearch(pair, factorial(size)).count()


def count(path, *options, **keywords):
    run = measuring.otsolve("count", path, "--json", *options, **keywords)
    return run, None if run.code else int(json.loads(run.output)["rankings"])


def orders(settings):
    for family, size, density, seeds in ORDERS:
        for seed in seeds:
            yield f"{family.__name__}-{size}-{density}-seed{seed}", family(size, density, seed)
    for path in sorted(settings.peer_instances.glob("*.txt")) if settings.peer_instances else ():
        yield path.stem, posets.read_matrix(path)


def partial_orders(settings):
    rows, ratios, points = [], [], []
    for name, ercs in orders(settings):
        path, matrix = posets.write_both(ercs, settings.scratch)
        ours, rankings = count(path, *LIMITS)
        peers = {}
        if settings.linext:
            peers["linext"], theirs = posets.linext(settings.linext, matrix, "exact", PEER_SECONDS)
            assert not (theirs and rankings) or isclose(theirs, log(rankings), abs_tol=1e-6), name
        if settings.lecount:
            patience = min(peers["linext"].seconds if peers else PEER_SECONDS, 6 * ours.seconds)
            command = [settings.lecount, matrix, "--algorithm=dp"]
            peers["lecount"] = lecount = measuring.run(command, patience)
            assert lecount.timed_out or not rankings or str(rankings) in lecount.output, name
        points += [(ercs.size, who, run) for who, run in {"otsolve": ours, **peers}.items()]
        cells = [peers.get(peer, "") for peer in ("linext", "lecount")]
        if rankings and (linext := peers.get("linext")):
            more = "> " * linext.timed_out
            cells += [
                measuring.ratio(linext, ours),
                f"{more}{linext.megabytes / ours.megabytes:.1f}x",
            ]
            ratios += [linext.seconds / ours.seconds] if linext.seconds >= 4 else []
        else:
            cells += ["", ""]
        rows.append([name, ours if rankings else f"stopped: {ours}", *cells])
    if settings.linext:
        plot(points)
    caption = (
        f"Whole commands. linext is stopped after {PEER_SECONDS} s, and lecount once it has taken "
        "as long as linext or six times as long as we did. Every count that a peer finished agrees."
    )
    heads = ["Partial order", "otsolve", "linext", "lecount", "linext's time", "linext's memory"]
    yield Table(heads, rows, caption=caption)
    if ratios:
        yield (
            f"Where linext needs 4 s or more ({len(ratios)} problems), the least ratio is "
            f"{min(ratios):.1f}x and the geometric mean at least {geometric_mean(ratios):.1f}x."
        )


def plot(points):
    with new_figure() as figure:
        axes = figure.add_subplot(yscale="log")
        for number, name in enumerate(("otsolve", "linext")):
            for finished, style in ((True, {"label": name}), (False, {"facecolors": "none"})):
                runs = [(size, run) for size, who, run in points if who == name]
                shown = [(size, run.seconds) for size, run in runs if (run.code == 0) == finished]
                sizes, seconds = [size for size, _ in shown], [taken for _, taken in shown]
                axes.scatter(sizes, seconds, color=f"C{number}", marker="os"[number], **style)
        axes.set(xlabel="Constraints", ylabel="Seconds to an exact count (hollow: stopped)")
        axes.legend()
        save(figure, PLOT)


def disjunctive_sets(settings):
    problems = [
        (f"disjunctive-{size}-{rows}-seed{SEEDS[0]}", families.disjunctive(size, rows, SEEDS[0]))
        for size, rows in DISJUNCTIVE
    ]
    problems.append((HARDEST, otsolve.read(settings.shared / "instances" / f"{HARDEST}.tsv")))
    rows, ganak_gave_up = [], False
    for name, ercs in problems:
        path, _ = posets.write_both(ercs, settings.scratch)
        ours, rankings = count(path, *LIMITS)
        ganak = ""
        if not ganak_gave_up:
            ganak, models = count(path, "--method", "sat", "--time-limit", 10)
            assert models in (None, rankings), name
            ganak, ganak_gave_up = ("> 10 s", True) if models is None else (ganak, False)
        rows.append([name, ours if rankings else f"stopped: {ours}", ganak, rankings])
    caption = "Whole commands, within 590 s and 16 GB. Ganak is left out after its first timeout."
    return Table(["ERC set", "otsolve", "Ganak on our CNF", "Rankings"], rows, caption=caption)
