"""Hidden structure: published stress systems, and how cost grows with forms and constraints."""

import csv
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import numpy as np

import otsolve
from benchmarks import measuring
from benchmarks.measuring import Settings
from otsolve import Constraint, Tableau, Tableaux
from otsolve.display.blocks import Block, Table
from otsolve.formats.winners import with_winners
from otsolve.utils.errors import Stopped

GRAMMAR = "praat/Jarosz_TS2000Grammar_secondary.txt"
SANDELL = [
    "otsoft/Sandell_C_Skt_for_RIP.txt",
    "praat/Sandell_C_Skt_for_RIP_corrected_3.Collection",
    "otsoft/Sandell_PaameseType_RIP.txt",
]
SIZES = [(12, 62), (12, 186), (12, 620), (30, 62), (30, 620), (60, 62), (60, 186), (60, 620)]
SECONDS = 10


def languages(shared):
    """Yield the name of each stress pattern, and Jarosz's tableaux with its overt forms."""
    tableaux = otsolve.read(shared / "real" / GRAMMAR)
    with (shared / "real/TesarSmolensky_languages.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            pairs = [(tableau.input, row[tableau.input], 1) for tableau in tableaux]
            yield row["language"], with_winners(tableaux, pairs)


def random_forms(size, forms, seed=0):
    """Tableaux of five overt forms with four parses each, and the forms of a random ranking."""
    rng = np.random.default_rng(seed)
    order, overt = rng.permutation(size), np.repeat(list("abcde"), 4).tolist()
    labels = [f"{form}{row}" for row, form in enumerate(overt)]
    tableaux = []
    for number in range(forms):
        marks = np.zeros((len(overt), size), int)
        marks[:, rng.choice(size, 8, replace=False)] = rng.poisson(0.8, (len(overt), 8))
        heard = overt[np.lexsort(marks.T[order[::-1]])[0]]
        tableaux.append(Tableau(f"in{number}", labels, marks, [f == heard for f in overt], overt))
    return Tableaux(tableaux, [Constraint(f"C{c}", kind="FMM"[c % 3]) for c in range(size)])


def independent_choices(forms):
    """Forms with two parses and three constraints each, which have 2 ** forms analyses."""
    marks = np.kron(np.eye(forms, dtype=int), 1 - np.eye(3, dtype=int))
    tableaux = (
        Tableau(f"in{i}", ["(a)b", "a(b)", "(ba)"], own, [1, 1, 0], ["ab", "ab", "ba"])
        for i, own in enumerate(np.split(marks, forms))
    )
    return Tableaux(tableaux, otsolve.Constraints.numbered(3 * forms))


def timed(command, data):
    """The result, or None if a limit came first, and the CPU seconds from unprepared tableaux."""
    data, start = replace(data), time.process_time()
    try:
        result = command(data, time_limit=SECONDS)
    except Stopped:
        result = None
    return result, time.process_time() - start


def run(settings: Settings) -> Iterator[Block]:
    yield published(settings)
    yield commands(settings)
    yield growth()


def published(settings):
    patterns = [data for _, data in languages(settings.shared)]
    rows = []
    for command in (otsolve.solve, otsolve.count):
        command(patterns[0])
        runs = [timed(command, data) for data in patterns]
        for answer, refuted in (("a ranking fits", False), ("none fits", True)):
            times = [1000 * seconds for result, seconds in runs if result.refuted == refuted]
            figures = f"{median(times):.0f}", f"{max(times):.0f}"
            rows.append([command.__name__, answer, len(times), *figures])
    header = ["Call", "Answer", "Patterns", "Median (ms)", "Most (ms)"]
    return Table(header, rows, 2, "Stress patterns on Jarosz's 15,344 candidates; CPU time.")


def commands(settings):
    real = settings.shared / "real"
    sources = [[real / GRAMMAR, "--winners", real / "praat/Jarosz_TS1_Dist.txt"]]
    sources += [[real / file, "--overt"] for file in SANDELL]
    rows = [
        [source[0].name, *(measuring.otsolve(command, *source) for command in ("solve", "count"))]
        for source in sources
    ]
    return Table(["File", "solve", "count"], rows, caption="Whole commands, from overt forms.")


def growth():
    otsolve.count(random_forms(12, 62))
    otsolve.solve(random_forms(12, 62))
    rows = []
    for size, forms in SIZES:
        data = random_forms(size, forms)
        runs = [timed(command, data) for command in (otsolve.solve, otsolve.count)]
        times = [f"{s:.2f}" if result and result.proved else f"> {SECONDS}" for result, s in runs]
        analyses = runs[0][0] and runs[0][0].analyses
        rows.append([size, forms, analyses or "many", *times])
    header = ["Constraints", "Forms", "Analyses", "solve (s)", "count (s)"]
    caption = "Random tableaux of 20 candidates, a third of the constraints faithfulness; CPU time."
    return Table(header, rows, 0, caption)
