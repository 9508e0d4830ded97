"""Reading: time and memory by size and format, beside general-purpose readers and Praat."""

import sys
import time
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
_PATH = "import sys; path = sys.argv[1]; "
_OURS = "import otsolve; data = otsolve.read(path)"
_SOLVE = _OURS + "; otsolve.solve(data)"
_SUM = "; print(sum(t.violations.sum() for t in data))"
_PANDAS = "import pandas; pandas.read_csv(path, sep={!r}, skiprows=2, header=None)"
_PRAAT = "import parselmouth; parselmouth.read(path)"
_PEERS = {
    ".txt": ("pandas", _PANDAS.format("\t")),
    ".csv": ("pandas", _PANDAS.format(",")),
    ".OTGrammar": ("Praat", _PRAAT),
}


def in_process(script: str, path) -> float:
    """The least CPU time of three runs of a script here, where its imports are already done."""
    times = []
    for _ in range(3):
        start = time.process_time()
        exec(script, {"path": str(path)})
        times.append(time.process_time() - start)
    return min(times)


def random_tableaux(candidates: int) -> Tableaux:
    rng = np.random.default_rng(candidates)
    forms = [f"form{number}" for number in range(CANDIDATES_PER_INPUT)]
    marks = rng.poisson(0.5, (candidates // len(forms), len(forms), CONSTRAINTS))
    tableaux = (  # The winners are those of the columns' order.
        Tableau(f"input{number}", forms, own, np.arange(len(forms)) == np.lexsort(own.T[::-1])[0])
        for number, own in enumerate(marks)
    )
    return Tableaux(tableaux, otsolve.Constraints.numbered(CONSTRAINTS))


def run(settings: Settings) -> Iterator[Block]:
    rows = []
    for suffix, candidates in CASES:
        tableaux, path = random_tableaux(candidates), settings.scratch / f"{candidates}{suffix}"
        otsolve.convert(tableaux, path)
        ours = measuring.run([sys.executable, "-c", _PATH + _OURS + _SUM, path], timeout=60)
        assert int(ours.output) == sum(t.violations.sum() for t in tableaux), path
        beside, alone = "", f"{in_process(_OURS, path):.3f} s"
        if suffix in _PEERS:
            name, script = _PEERS[suffix]
            peer = measuring.run([sys.executable, "-c", _PATH + script, path], timeout=60)
            if peer.code == 0:
                beside = f"{name}: {peer}"
                alone += f"; {name} {in_process(script, path):.3f} s"
        size = f"{path.stat().st_size / 2**20:.1f}"
        solved = "" if suffix == ".OTGrammar" else f"{in_process(_SOLVE, path):.3f} s"
        rows.append([suffix, f"{candidates:,}", size, ours, beside, alone, solved])
    yield Table(
        ["Format", "Candidates", "MB", "otsolve.read", "Peer", "In process", "With solve"],
        rows,
        caption=f"Random tableaux of {CONSTRAINTS} constraints, read in a fresh Python process "
        "with imports included, and checked by the sum of their violations. The last two columns "
        "are CPU time without imports. pandas only splits the cells; it finds no layout and builds "
        "no tableaux.",
    )
