"""Harmonic Grammar: the least weights beside Praat, large random problems, and typologies."""

import shutil
import time
from dataclasses import replace

import numpy as np

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table
from otsolve.formats.loading import load
from otsolve.grammars import HarmonicGrammar
from otsolve.weights.least_weights import least_weights

PUBLISHED = [
    "IlokanoHiatusResolution.txt",
    "Albright_RM2.tsv",
    "Sandell_Old_Lat_Stress.txt",
    "Vesik_SSeto_neg_LFCD.txt",
]
TYPOLOGIES = [
    "real/csv/OTtools_nGX.csv",
    "real/otsoft/AnttilaFinnishGenitivePlurals.txt",
    "real/otsoft/Sandell_Old_Lat_Stress.txt",
    "systems/gordon.txt",
]
RANDOM = [(30, 2_000), (74, 5_000), (200, 5_000)]
PRAAT = """Read from file: "data.Collection"
stopwatch
Find positive weights: 1, 1
seconds = stopwatch
selectObject: "OTGrammar grammar"
size = Get number of constraints
total = 0
for c to size
    weight = Get ranking value: c
    total += weight
endfor
writeInfoLine: total, " ", seconds
"""


def run(settings):
    yield _published(settings)
    yield _typologies(settings)
    yield _random()


def _timed(function, *arguments, **options):
    began = time.process_time()
    return function(*arguments, **options), time.process_time() - began


def _published(settings):
    table, script = [], settings.scratch / "weights.praat"
    script.write_text(PRAAT)
    for name in PUBLISHED:
        data = otsolve.read(settings.shared / "real/otsoft" / name)
        observed = tuple(tableau for tableau in data if tableau.observed)  # Praat takes no others.
        problem = load(replace(data, tableaux=observed), variation="top")
        total = sum(least_weights(problem).weights)
        seconds = measuring.per_call(lambda problem=problem: least_weights(problem))
        table.append([name, total, f"{1000 * seconds:.1f} ms", "not installed"])
        if shutil.which("praat"):
            equal = HarmonicGrammar([1] * len(problem.constraints), problem.constraints)
            otsolve.convert(problem, settings.scratch / "data.Collection", ranking=equal)
            output = measuring.run(["praat", "--no-pref-files", "--run", script]).output.split()
            theirs, seconds = map(float, output[-2:])
            table[-1][-1] = f"{1000 * seconds:.1f} ms (sum {theirs:g})"
    caption = "The least weights, in process and without reading. Praat's are not checked exactly."
    return Table(["File", "Sum", "otsolve", "Praat"], table, caption=caption)


def _typologies(settings):
    table = []
    otsolve.typology(otsolve.example("dutch"), framework="hg")  # Loads the kernel.
    for name in TYPOLOGIES:
        data = otsolve.read(settings.shared / name)
        found, seconds = _timed(otsolve.typology, data, framework="hg", count_only=True)
        table.append([name.rpartition("/")[2], found.ot_count, found.count, f"{seconds:.2f} s"])
    return Table(["File", "OT", "Harmonic Grammar", "CPU time"], table, caption="Languages.")


def _random():
    table = []
    for size, pairs in RANDOM:
        rng = np.random.default_rng(1)
        rows = rng.integers(-2, 3, (pairs, size)) * (rng.random((pairs, size)) < 4 / size)
        rows *= np.sign(rows @ rng.integers(1, 100, size))[:, None]
        tableaux = (
            otsolve.Tableau(str(number), "ab", np.maximum([-row, row], 0), [1, 0])
            for number, row in enumerate(rows)
        )
        problem = load(otsolve.Tableaux(tableaux, [f"C{c}" for c in range(size)]))
        table.append([f"{size} × {pairs:,}", f"{_timed(least_weights, problem)[1]:.2f} s"])
    caption = (
        "The least weights for random pairs, of about three marks each, that some weights fit."
    )
    return Table(["Constraints × pairs", "CPU time"], table, caption=caption)
