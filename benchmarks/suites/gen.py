"""Systems: a large rich base, long words, and a syllable typology beside foma."""

import math
import random
import shutil
import sys
import time
from collections.abc import Iterator

import otsolve
from benchmarks import measuring
from benchmarks.measuring import Settings
from otsolve.display.blocks import Block, Table
from otsolve.examples import example_path
from otsolve.systems import System

SYLLABLES = {
    "azba": ["pa", "ba", "sa", "za", "abz", "zap", "spa"],
    "cv": ["V", "CV", "VC", "CVC", "CCV"],
    "dutch": ["bɛd", "pɛt", "ən", "də", "ɛ"],
    "feet": ["L", "H"],
    "gordon": ["o"],
    "ilokano": ["a", "e", "i", "ta", "ʔi"],
    "korean": ["ta", "da", "tha", "dha", "adh", "tad"],
    "lombardi": ["ta", "da", "ad", "tad", "dat"],
    "vesik": [*"iIeEOoyuAa", "ka", "ke"],
}
WORDS = 10
HEARD = ["ta", "tha", "ada", "atha", "at", "tada", "tatha", "tat", "thada", "thatha", "that"]
_BASE = """
import sys, time, otsolve
from pathlib import Path
from otsolve.systems import System
path, length, *heard = sys.argv[1:]
start = time.process_time()
system = System.parse(Path(path).read_text(encoding="utf-8"))
tableaux = system.tableaux(system.base(int(length)), zip(heard, heard))
seconds = time.process_time() - start
result = otsolve.solve(tableaux, objective="language")
assert result.proved
print(len(tableaux), len(tableaux.table), len(result.inventory), seconds, time.process_time())
"""

SYLLABLE_SYSTEM = """
segments = "C V"
[gen]
delete = "[]"
insert = "[]"
marks = ["."]
shape = "{C? C? V C? C? .}*"
[constraints]
Onset = "V / {#, .} _"
NoCoda = "C ."
ComplexOnset = "C C / {#, .} _"
ComplexCoda = "C C ."
Max = "[] > 0"
DepV = "0 > V"
DepC = "0 > C"
"""
LONGEST_INPUT = 7
RANKINGS_TIMED = 50
# Gen writes a letter for each violation, in the order of the constraints above.
_FOMA_MARKS = "onpqxEK"
_FOMA_GEN = f"""
define Cons [C|K];
define Syllable [o | Cons | Cons Cons p] [V|E] (Cons (Cons q) n) %.;
define Edit [C | V | C:x | V:x | 0:[K|E|o|n|p|q|%.]]*;
define Gen [C|V]^{{1,{LONGEST_INPUT}}} .o. Edit .o. [Syllable*]/x;
define Clean [C | V | %. | K:C | E:V | [o|n|p|q|x]:0]*;
"""
_TYPOLOGY = """
import sys, otsolve
from otsolve.systems import System
system = System.parse(sys.argv[1])
print(otsolve.typology(system.tableaux(system.base(int(sys.argv[2])))).count)
"""


def bundled(name: str) -> System:
    return System.parse(example_path(f"{name}-system").read_text(encoding="utf-8"))


def rich_base() -> Table:
    rows = []
    for length in (5, 6, 7):
        path = example_path("korean-system")
        run = measuring.run([sys.executable, "-c", _BASE, path, length, *HEARD], timeout=120)
        *counts, generating, total = run.output.split()
        figures = f"{float(generating):.1f} s", f"{float(total):.1f} s", f"{run.megabytes:,.0f} MB"
        rows.append([length, *(f"{int(n):,}" for n in counts), *figures])
    return Table(
        [
            "Segments",
            "Inputs",
            "Candidates",
            "Smallest inventory",
            "Generating",
            "In all",
            "Memory",
        ],
        rows,
        caption="CPU time to generate the Korean rich base and solve it from eleven words, in a "
        "fresh process with its imports.",
    )


def long_words() -> Table:
    rows = []
    bundled("cv").contenders("VCCVVCCV", "hg")  # Loads the kernels.
    for name, syllables in SYLLABLES.items():
        rng, cells = random.Random(0), []
        for framework, size, words in (("ot", 16, WORDS), ("hg", 14, 3)):
            slowest = []
            for _ in range(words):
                word = " ".join(rng.choices(syllables, k=size))
                system, start = bundled(name), time.process_time()
                (tableau,) = system.tableaux([word], framework=framework)
                slowest.append((time.process_time() - start, len(tableau.groups())))
            cells += ["{:.3f} s".format(*max(slowest)), f"{max(slowest)[1]:,}"]
        rows.append([name, *cells])
    return Table(
        ["System", "OT, 16 syllables", "Contenders", "Harmonic Grammar, 14", "Contenders"],
        rows,
        caption=f"CPU time for the slowest of {WORDS} random words under OT, and of 3 under "
        "Harmonic Grammar. The automata are built anew, with the kernels loaded.",
    )


def foma_grammar(ranking: list[int]) -> str:
    """One ranking by lenient composition, with a filter for each count (Karttunen 1998)."""
    marks = (_FOMA_MARKS[constraint] for constraint in ranking)
    filters = (f"~[[${mark}]^{n + 1}]" for mark in marks for n in range(LONGEST_INPUT + 1))
    return f"define Grammar [Gen .O. {' .O. '.join(filters)}] .o. Clean;\n"


def syllable_typology(settings: Settings) -> Table:
    system, rng, script = System.parse(SYLLABLE_SYSTEM), random.Random(0), settings.scratch / "foma"
    size = len(system.constraints)
    rankings = [rng.sample(range(size), size) for _ in range(RANKINGS_TIMED)]

    def foma(text: str) -> measuring.Run:
        script.write_text(_FOMA_GEN + text)
        return measuring.run([shutil.which("foma"), "-q", "-f", script])

    tableaux = system.tableaux(system.base(LONGEST_INPUT), listed=1000)
    for ranking in rankings[:3]:
        asked = (f"regex [{{{t.input}}} .o. Grammar].l %#;\nwords\necho ---\n" for t in tableaux)
        answers = foma(foma_grammar(ranking) + "".join(asked)).output.split("---")[:-1]
        for tableau, answer in zip(tableaux, answers, strict=True):
            winners = {tableau.candidates[row].split(" ⟨")[0] for row in tableau.optimal(ranking)}
            assert winners == {word[:-1] for word in answer.split() if word.endswith("#")}
    theirs = foma("".join(map(foma_grammar, rankings))).seconds
    theirs *= math.factorial(size) / RANKINGS_TIMED
    ours = measuring.run([sys.executable, "-c", _TYPOLOGY, SYLLABLE_SYSTEM, LONGEST_INPUT])

    def typology() -> None:
        fresh = System.parse(SYLLABLE_SYSTEM)
        otsolve.typology(fresh.tableaux(fresh.base(LONGEST_INPUT)))

    times = {"A fresh process": ours.seconds, "Already loaded": measuring.per_call(typology)}
    sizes = len(tableaux), int(ours.output)
    return Table(
        ["Run", "Inputs", "Languages", "otsolve", "foma", "Ratio"],
        [
            [k, *sizes, f"{t:.2f} s", f"{theirs:.0f} s", f"{theirs / t:.0f}x"]
            for k, t in times.items()
        ],
        caption=f"A syllable typology of {size} constraints over inputs of up to {LONGEST_INPUT} "
        f"segments. foma's time is that of compiling {RANKINGS_TIMED} random rankings for those "
        f"inputs, scaled to all {math.factorial(size):,}. Its winners are checked against ours "
        "for three rankings.",
    )


def run(settings: Settings) -> Iterator[Block]:
    yield rich_base()
    yield long_words()
    if shutil.which("foma"):
        yield syllable_typology(settings)
