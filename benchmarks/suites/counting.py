"""Exact counts beside linext and lecount, and disjunctive sets beside Ganak."""

import json
from math import isclose, log
from pathlib import Path
from statistics import geometric_mean

import otsolve
from benchmarks import families, measuring, posets
from otsolve.counting.presolve import ReducedERCs
from otsolve.counting.searches import MemoSearch
from otsolve.display.blocks import Table
from otsolve.display.plotting import new_figure, save
from otsolve.logic import skeletal_basis

PEER_SECONDS = 40
PLOT = Path(__file__).parents[2] / "docs" / "images" / "counting.svg"
LIMITS = ("--time-limit", 60, "--memory-limit", 8)
FRESH = {
    "poset-60-3": (families.poset, 60, 3),
    "poset-64-4": (families.poset, 64, 4),
    "poset-72-6": (families.poset, 72, 6),
    "poset-100-10": (families.poset, 100, 10),
    "poset-128-14": (families.poset, 128, 14),
    "bipartite-48-0.3": (families.bipartite, 48, 0.3),
}
FRESH_SEED = 101
OPEN = ("poset-72-3-seed1", "bipartite-72-0.3-seed1")
DISJUNCTIVE = [(10, 10), (12, 12), (14, 14), (16, 16), (48, 60), (56, 84), (64, 128), (64, 160)]


def run(settings):
    for size, degree in ((50, 5), (100, 14), (150, 24)):  # Each width of set compiles apart.
        otsolve.count(families.poset(size, degree, 0))
    yield from partial_orders(settings)
    yield open_counts(settings)
    yield disjunctive_sets(settings)


def count(path, *options, **keywords):
    run = measuring.otsolve("count", path, "--json", *options, **keywords)
    return run, None if run.code else int(json.loads(run.output)["rankings"])


def orders(settings):
    for path in sorted((settings.shared / "instances").glob("[bp][io][ps]*.tsv")):
        if (ercs := otsolve.read(path)).size < 128:
            yield path.stem, ercs
    for name, (family, *shape) in FRESH.items():
        yield f"{name}-seed{FRESH_SEED}", family(*shape, FRESH_SEED)
    for path in sorted(settings.peer_instances.glob("*.txt")) if settings.peer_instances else ():
        yield path.stem, posets.read_matrix(path)


def partial_orders(settings):
    rows, timed, points = [], [], []
    for name, ercs in orders(settings):
        path, matrix = posets.write_both(ercs, settings.scratch)
        ours, rankings = count(path, *LIMITS)
        peers = {}
        if settings.linext:
            peers["linext"], theirs = posets.linext(settings.linext, matrix, "exact", PEER_SECONDS)
            assert not (theirs and rankings) or isclose(theirs, log(rankings), abs_tol=1e-6), name
        if settings.lecount:
            patience = peers["linext"].seconds if peers else PEER_SECONDS
            command = [settings.lecount, matrix, "--algorithm=dp"]
            peers["lecount"] = lecount = measuring.run(command, patience)
            assert lecount.timed_out or not rankings or str(rankings) in lecount.output, name
        best = min(peers.values(), key=lambda peer: (peer.timed_out, peer.seconds), default=None)
        ratio = measuring.ratio(best, ours) if best and rankings else ""
        timed += [(best.seconds, ours.seconds)] if ratio else []
        points += [(ercs.size, who, run) for who, run in {"otsolve": ours, **peers}.items()]
        cells = [peers.get(peer, "") for peer in ("linext", "lecount")]
        rows.append([name, ours if rankings else f"stopped: {ours}", *cells, ratio])
    if settings.linext:
        plot(points)
    caption = (
        f"Whole commands. linext is stopped after {PEER_SECONDS} s, and lecount once it has taken "
        "as long as linext. Every count that a peer finished agrees."
    )
    yield Table(["Partial order", "otsolve", "linext", "lecount", "Ratio"], rows, caption=caption)
    for least in (5, 20):
        if ratios := [peer / ours for peer, ours in timed if peer >= least]:
            yield (
                f"Where the faster peer needs {least} s or more ({len(ratios)} problems), the "
                f"least ratio is {min(ratios):.1f}x and the geometric mean at least "
                f"{geometric_mean(ratios):.1f}x."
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


def from_both_ends(ercs):
    """Whether each connected part has the same count from the top and from the bottom."""
    for part in ReducedERCs.of(skeletal_basis(ercs)).merged().components():
        ends = part.without_trees(), part.without_trees().dual().without_trees()
        if len({MemoSearch(end, part.bound(), end.sources()).count() for end in ends}) > 1:
            return False
    return True


def open_counts(settings):
    rows = []
    for name in OPEN:
        ercs = otsolve.read(settings.shared / "instances" / f"{name}.tsv")
        assert from_both_ends(ercs), name
        rows.append([name, otsolve.count(ercs).rankings])
    return Table(["Partial order", "Rankings"], rows, caption="The same from both ends.")


def disjunctive_sets(settings):
    problems = [
        (
            f"disjunctive-{size}-{rows}-seed{FRESH_SEED}",
            families.disjunctive(size, rows, FRESH_SEED),
        )
        for size, rows in DISJUNCTIVE
    ]
    for path in sorted((settings.shared / "instances").glob("disjunctive-[56]*.tsv")):
        problems.append((path.stem, otsolve.read(path)))
    rows, ganak_gave_up = [], False
    for name, ercs in problems:
        path, _ = posets.write_both(ercs, settings.scratch)
        ours, rankings = count(path, *LIMITS)
        ganak = ""
        if not ganak_gave_up:
            ganak, models = count(path, "--method", "sat", "--time-limit", 20)
            assert models in (None, rankings), name
            ganak, ganak_gave_up = ("> 20 s", True) if models is None else (ganak, False)
        rows.append([name, ours if rankings else f"stopped: {ours}", ganak])
    caption = "Whole commands, within 60 s and 8 GB. Ganak is left out after its first timeout."
    return Table(["ERC set", "otsolve", "Ganak on our CNF"], rows, caption=caption)
