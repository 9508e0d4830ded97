"""The GLA with evaluation noise, beside Praat's, on data that vary."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import otsolve
from benchmarks.measuring import Settings
from benchmarks.suites.parsing import timed
from otsolve.display.blocks import Block, Table
from otsolve.grammars import RankingValues

DATA = 1_000_000
FILES = ("BoersmaHayes_Ilokano_metathesis.txt", "AnttilaFinnishGenitivePlurals.txt")


def mean_error(data, values) -> float:
    """By how many percentage points the grammar misses a candidate's share, on average."""
    data = replace(data, tableaux=[tableau for tableau in data if tableau.observed])
    observed = np.concatenate([np.divide(t.frequencies, sum(t.frequencies)) for t in data])
    predicted = RankingValues(values, data.constraints, 2, integrated=True).probabilities(
        data.table
    )
    return 100 * np.abs(observed - predicted).mean()


def run(settings: Settings) -> Iterator[Block]:
    import parselmouth
    from parselmouth.praat import call

    rows = []
    for name in FILES:
        data = otsolve.read(settings.shared / "real/otsoft" / name)
        paths = [settings.scratch / f"data.{kind}" for kind in ("OTGrammar", "PairDistribution")]
        for path in paths:
            otsolve.convert(data, path)
        grammar, pairs = (parselmouth.read(str(path)) for path in paths)
        call(grammar, "Reset all rankings", 100)
        options = (2, "Symmetric all", 1, DATA // 4, 0.1, 4, 0.1, True, 1)
        _, theirs = timed(call, [grammar, pairs], "Learn", *options)
        values = [call(grammar, "Get ranking value", c + 1) for c in range(len(data.constraints))]
        otsolve.learn(data, "gla", tableaux=1)
        learned, ours = timed(otsolve.learn, data, "gla", tableaux=DATA)
        errors = (f"{mean_error(data, each):.2f}" for each in (learned.values, values))
        rows.append([name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x", *errors])
    yield Table(
        ["File", "otsolve", "Praat", "Ratio", "Mean error", "Praat's"],
        rows,
        caption=f"CPU time in process for {DATA:,} data, with noise 2 and plasticities from 1 to "
        "0.001. Errors are in percentage points for each candidate.",
    )
