"""Riggle's figures 1 to 3 at full size, which it also draws, and the online model."""

import json
import time
from importlib.resources import files
from pathlib import Path

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table
from otsolve.learning import two_feature_systems

EXAMPLES = files("otsolve.examples")
IMAGES = Path(__file__).parents[2] / "docs" / "images"
TRIALS = 1000
FEWEST_MISTAKES_FIRST = {
    1: ["rvl3", "rvl0", "edcd"],
    2: ["rvl4", "rvl3", "rvl2", "rvl0", "edcd"],
    3: ["ercs-error", "ercs-constant", "strata-error", "edcd", "strata-constant"],
}
ONLINE = [
    ("korean.txt", [], 40),
    ("azba.txt", [], 35),
    ("vowels.txt", [], 10),
    ("korean.txt", ["--prove"], 5),
    ("vowels.txt", ["--search", 8], 10),
    ("azba-features.toml", ["--search", 12], 7),
]
PAIRS = 30


def run(settings):
    yield _figures()
    yield _online(settings)
    yield _claim_3()


def _figures():
    measuring.otsolve("simulate", "-l", "edcd,rvl0,rvl1", "-k", 4, "--trials", 2)  # Compiles.
    table = []
    for figure, order in FEWEST_MISTAKES_FIRST.items():
        plot = IMAGES / f"mistakes-{figure}.png"
        ours = measuring.otsolve(
            "simulate", "--figure", figure, "--trials", TRIALS, "-o", plot, "--json"
        )
        results = json.loads(ours.output)["results"]
        means = {r["learner"]: r["mean"] for r in results if r["constraints"] == 12}
        assert sorted(order, key=means.get) == order, means
        shown = sum(r["trials"] * r["tableaux"] for r in results)
        table.append([figure, len(means), f"{shown:,}", f"{ours.seconds:.0f} s"])
    return Table(
        ["Figure", "Learners", "Tableaux shown", "Time"],
        table,
        caption=f"otsolve simulate --figure N -o PLOT: {TRIALS:,} trials, on all cores",
    )


def _online(settings):
    measuring.otsolve("online", EXAMPLES / "vowels.txt", "--prove")  # Compiles.
    many = _paired_features(settings.scratch)
    cases = [(EXAMPLES / name, *rest) for name, *rest in ONLINE]
    table = []
    for path, options, learned in [*cases, (many, ["--prove", "--losers", "min"], 5**PAIRS)]:
        ours = measuring.otsolve("online", path, *options, "--json")
        answer = json.loads(ours.output)
        assert answer["learned"] == learned, path
        counts = (f"{answer[field]:.6g}" for field in ("inventories", "learned"))
        command = " ".join(map(str, [path.name, *options]))
        table.append([command, *counts, f"{answer['vectors']:,}", ours])
    return Table(
        ["otsolve online", "Inventories", "Learned", "Vectors visited", "Whole command"],
        table,
        caption="The online model: five random runs of each inventory, or a proof",
    )


def _paired_features(folder):
    lines = [f"features = {[f'{side}{i}' for i in range(PAIRS) for side in 'ab']}"]
    lines += [
        f"interactions.M{i} = {{ features = ['a{i}', 'b{i}'], pattern = ['11'] }}"
        for i in range(PAIRS)
    ]
    path = folder / f"{2 * PAIRS}-features.toml"
    path.write_text("\n".join(lines))
    return path


def _claim_3():
    otsolve.online(next(two_feature_systems()), prove=True)  # Loads the kernels.
    table = []
    for losers in ("all", "min"):
        start = time.perf_counter()
        proofs = [otsolve.online(s, search=12, losers=losers) for s in two_feature_systems()]
        seconds = time.perf_counter() - start
        proved = sum(proof.correct for proof in proofs)
        assert proved == 879
        tried = sum(proof.tried for proof in proofs)
        table.append([losers, len(proofs), proved, f"{tried:,}", f"{seconds:.1f} s"])
    return Table(
        ["Losers", "Typologies", "Proved correct", "Initial vectors searched", "Time"],
        table,
        caption="Magri's claim 3 on every two-feature typology, with initial values from 0 to 12",
    )
