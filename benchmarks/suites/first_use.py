"""The time that compiling adds to a first run: of the tutorial, and of the heaviest commands."""

import re
import shlex
import tempfile
from contextlib import chdir
from pathlib import Path

import otsolve
from benchmarks import families, measuring
from otsolve.display.blocks import Table
from otsolve.examples import example_path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def run(settings):
    yield tutorial(settings.scratch)
    yield single_commands(settings)


def first_and_later(lines, scratch):
    """Run the lines with an empty kernel cache and then again; return the seconds of each."""
    cache, passes = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=scratch)}, []
    for _ in range(2):
        with chdir(tempfile.mkdtemp(dir=scratch)):
            Path("words.txt").write_text("bɛd,bɛt\nbɛd-ən,bɛdən\n", "utf-8")
            runs = [measuring.otsolve(*line, environment=cache) for line in lines]
        assert all(each.code in (0, 1) for each in runs), lines
        passes.append([each.seconds for each in runs])
    return passes


def row(label, first, later):
    return [label, *(f"{seconds:.1f} s" for seconds in (first, later, first - later))]


def tutorial(scratch):
    typed = re.findall(r"^\$ otsolve (.*)", TUTORIAL.read_text("utf-8"), re.MULTILINE)
    firsts, laters = first_and_later(list(map(shlex.split, typed)), scratch)
    rows = [
        row(*each) for each in zip(typed, firsts, laters, strict=True) if each[1] > each[2] + 0.3
    ]
    rows.append(row(f"All {len(typed)} commands", sum(firsts), sum(laters)))
    return Table(["Tutorial", "First run", "Later", "Compiling"], rows)


def single_commands(settings):
    real, scratch = settings.shared / "real" / "otsoft", settings.scratch
    dense = otsolve.write(families.poset(100, 10, 202), scratch / "dense.txt").path
    rm2, seto = real / "Albright_RM2.tsv", real / "Vesik_SSeto_LFCD.txt"
    hundred = settings.shared / "instances" / "phonotactic-100-seed1.tsv"
    system = [example_path("dutch-system"), "--words", "words.txt", "--length", 3]
    lines = {
        "count (a dense order)": ["count", dense],
        "sample (Seto)": ["sample", seto],
        "solve --check (100 constraints)": ["solve", hundred, "--check"],
        "typology (RM2)": ["typology", rm2],
        "typology --framework hg (RM2)": ["typology", rm2, "--framework", "hg"],
        "report (Seto)": ["report", seto, "-o", "out.html"],
        "report (a system)": ["report", *system, "-o", "out.html"],
    }
    rows = []
    for label, line in lines.items():
        (first,), (later,) = first_and_later([line], scratch)
        rows.append(row(label, first, later))
    return Table(["Command", "First run", "Later", "Compiling"], rows)
