"""Typologies, beside the Rust port of OTSoft; volumes, T-orders and fits.

``--otsoft-port`` names a program that takes an OTSoft file, runs the port's factorial typology
on it, and prints the number of languages and the seconds that this took, parsing aside.
"""

import json
import time

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table
from otsolve.examples.catalogue import example_path
from otsolve.languages import all_languages, torder

# The port keeps equal candidates apart, which changes no count in these files.
BESIDE_THE_PORT = {
    "IlokanoHiatusResolution.txt": 12,
    "Sandell_C_Skt_Stress_final_concrete.txt": 2_166,
    "Albright_VoicingAssim-Degemination.tsv": 11_072,
    "Albright_Degemination-Coalescence.tsv": 122_556,
    "Sandell_Vedic_Str_Wk_Stress.txt": 158_386,
    "Albright_Degemination-sts.tsv": 4_201_061,
}
LARGE = {
    "Sandell_PaameseType_RIP.txt": 112_477,
    "Sandell_C_Skt_for_RIP.txt": 7_235_493,
    "Sandell_Greek_as_work_final_for_Hasse.txt": 152_051_862,
    "Albright_RM2.tsv": 1_043_220_048,
}
LISTED = [
    "Albright_Degemination-Coalescence.tsv",
    "Sandell_Vedic_Str_Wk_Stress.txt",
    "Albright_Degemination-sts.tsv",
]
UNCOUNTED = [f"Vesik_{name}_LFCD.txt" for name in ("Fin", "NEst", "SSeto", "SSeto_neg")]
TORDERS = ["Albright_RM2.tsv", "Sandell_PaameseType_RIP.txt", "Vesik_Fin_LFCD.txt"]
FITS = [("strata", 8.087), ("partial", 0.083), ("ercs:2", 0.073)]
PEER_SECONDS = 30
OUR_SECONDS = 90


def run(settings):
    folder = settings.shared / "real" / "otsoft"
    otsolve.typology(folder / "Albright_RM2.tsv")  # Compiles whatever is not yet cached.
    yield _beside_the_port(folder, settings.otsoft_port)
    yield _large(folder)
    yield _plain(folder)
    yield _volumes(folder, settings.scratch)
    yield _torders(folder)
    yield _fits()


def _counted(path, expected):
    ours = measuring.otsolve(
        "typology", path, "--count-only", "--json", "--time-limit", OUR_SECONDS
    )
    answer = json.loads(ours.output)
    assert answer["count"] == expected if answer["exact"] else answer["count"] <= expected, path
    return ours, f"{'' if answer['exact'] else 'at least '}{answer['count']:,}"


def _beside_the_port(folder, port):
    rows = []
    for name, expected in BESIDE_THE_PORT.items():
        ours, count = _counted(folder / name, expected)
        data = otsolve.read(folder / name)
        inside = measuring.per_call(lambda data=data: otsolve.typology(data, count_only=True))
        row = [name, count, ours, f"{inside:.4f} s"]
        if port:
            peer = measuring.run([port, folder / name], PEER_SECONDS)
            seconds = peer.seconds
            if not peer.timed_out:
                languages, seconds = map(float, peer.output.split())
                assert languages == expected, name
            speedup = f"{'> ' if peer.timed_out else ''}{seconds / inside:,.1f}x"
            row += [peer, measuring.ratio(peer, ours), speedup]
        rows.append(row)
    header = ["File", "Languages", "Command", "In process"]
    header += ["OTSoft port", "Speed-up of the command", "Speed-up in process"] if port else []
    caption = (
        "`typology --count-only`, as a whole command and as a warm call on data already read. "
        "The port also finds the T-order, which it cannot be told to skip."
    )
    return Table(header, rows, caption=caption)


def _large(folder):
    rows = []
    for name, expected in LARGE.items():
        ours, count = _counted(folder / name, expected)
        data = otsolve.read(folder / name)
        rows.append([name, len(data.constraints), len(data), count, ours])
    header = ["File", "Constraints", "Inputs", "Languages", "Command"]
    return Table(header, rows, caption="`typology --count-only` on the largest files.")


def _plain(folder):
    rows = []
    for name in [*LARGE, *UNCOUNTED]:
        ours = measuring.otsolve("typology", folder / name, "--json")
        answer = json.loads(ours.output)
        assert ours.code == 0, name
        assert not answer["exact"] or answer["count"] == LARGE[name], name
        count = f"{'' if answer['exact'] else 'at least '}{answer['count']:,}"
        proved = "yes" if answer["largest_proved"] else "no"
        rows.append([name, len(answer["constraints"]), count, proved, ours])
    header = ["File", "Constraints", "Languages", "Largest ten proved", "Command"]
    return Table(header, rows, caption="Plain `typology` on the largest files.")


def _volumes(folder, scratch):
    otsolve.typology(example_path("finnish"), output=scratch / "warm.csv")
    rows = []
    for name in LISTED:
        count = BESIDE_THE_PORT[name]
        for kind in "summary", "--json", ".csv", ".jsonl":
            output = scratch / f"languages{kind}" if kind.startswith(".") else None
            options = ["-o", output] if output else ["--json"] * (kind == "--json")
            ours = measuring.otsolve("typology", folder / name, "--exhaustive", *options)
            assert ours.code == 0, name
            assert (f'"count": {count}' if kind == "--json" else f"{count:,}") in ours.output, name
            if output:
                with open(output, "rb") as lines:
                    assert sum(1 for _ in lines) == count + (kind == ".csv"), name
                output.unlink()
            rows.append([name, kind, ours, f"{count / ours.seconds:,.0f}"])
        start = time.perf_counter()
        assert sum(1 for _ in all_languages(folder / name)) == count, name
        seconds = time.perf_counter() - start
        rows.append([name, "`all_languages`", f"{seconds:.2f} s", f"{count / seconds:,.0f}"])
    caption = (
        "Every language with its basis, strata and exact volume: `typology --exhaustive` as a "
        "whole command, which checks that the volumes sum to 1, and `all_languages` in process."
    )
    return Table(["File", "Output", "Time", "Languages a second"], rows, 2, caption)


def _torders(folder):
    rows = []
    for name in TORDERS:
        data = otsolve.read(folder / name)
        start = time.perf_counter()
        graph = torder(data)
        seconds = time.perf_counter() - start
        mappings = sum(map(len, graph))
        rows.append([name, f"{mappings:,}", f"{len(graph.edges):,}", f"{seconds:.2f} s"])
    return Table(["File", "Mappings", "Edges", "In process"], rows, caption="T-orders.")


def _fits():
    rows = []
    for grammar, least in FITS:
        path = example_path("td-aave")
        ours = measuring.otsolve("fit", path, "--grammar", grammar, "--json")
        answer = json.loads(ours.output)
        assert (round(answer["chi_square"], 3), answer["proved"]) == (least, True), grammar
        rows.append([grammar, f"{answer['tried']:,}", least, ours])
    caption = "`fit` on t/d deletion in AAVE, trying every grammar of the kind."
    return Table(["Grammar", "Tried", "Least χ²", "Command"], rows, caption=caption)
