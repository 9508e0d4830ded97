"""Reading: time and memory by size and format, beside general-purpose readers and Praat."""

import sys
from collections.abc import Iterator

import numpy as np

import otsolve
from benchmarks import measuring
from benchmarks.measuring import Settings
from otsolve import Tableau, Tableaux
from otsolve.display.blocks import Block, Table

CONSTRAINTS = 80
CANDIDATES_PER_INPUT = 10
CASES = [
    *((".txt", candidates) for candidates in (100, 25_000, 50_000, 100_000)),
    *((suffix, 100_000) for suffix in (".csv", ".OTGrammar")),
    (".xlsx", 25_000),
]
_OURS = "import otsolve, sys; print(sum(t.violations.sum() for t in otsolve.read(sys.argv[1])))"
_PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1], sep={!r}, skiprows=2, header=None)"
_PRAAT = "import parselmouth, sys; parselmouth.read(sys.argv[1])"
_PEERS = {
    ".txt": ("pandas", _PANDAS.format("\t")),
    ".csv": ("pandas", _PANDAS.format(",")),
    ".OTGrammar": ("Praat", _PRAAT),
}


def random_tableaux(candidates: int) -> Tableaux:
    rng = np.random.default_rng(candidates)
    forms = [f"form{number}" for number in range(CANDIDATES_PER_INPUT)]
    winner = np.arange(len(forms)) == 0
    tableaux = (
        Tableau(f"input{number}", forms, rng.poisson(0.5, (len(forms), CONSTRAINTS)), winner)
        for number in range(candidates // len(forms))
    )
    return Tableaux(tableaux, otsolve.Constraints.numbered(CONSTRAINTS))


def run(settings: Settings) -> Iterator[Block]:
    rows = []
    for suffix, candidates in CASES:
        tableaux, path = random_tableaux(candidates), settings.scratch / f"{candidates}{suffix}"
        otsolve.convert(tableaux, path)
        ours = measuring.run([sys.executable, "-c", _OURS, path], timeout=60)
        assert int(ours.output) == sum(t.violations.sum() for t in tableaux), path
        beside = ""
        if suffix in _PEERS:
            name, script = _PEERS[suffix]
            peer = measuring.run([sys.executable, "-c", script, path], timeout=60)
            beside = f"{name}: {peer}" if peer.code == 0 else ""
        size = f"{path.stat().st_size / 2**20:.1f}"
        rows.append([suffix, f"{candidates:,}", size, ours, beside])
    yield Table(
        ["Format", "Candidates", "File (MB)", "otsolve.read", "For comparison"],
        rows,
        caption=f"Random tableaux of {CONSTRAINTS} constraints, read in a fresh Python process "
        "with imports included, and checked by the sum of their violations. pandas only splits "
        "the cells; it finds no layout and builds no tableaux.",
    )
