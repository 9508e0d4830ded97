"""Every command on small, real and tenfold inputs, and on each published file."""

import random
import shlex
import time
from contextlib import suppress
from dataclasses import replace

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table
from otsolve.examples import example_path
from otsolve.utils.options import as_flags, option

SETO = "otsoft/Vesik_SSeto_LFCD.txt"
HUNGARIAN = "otsoft/maxent_hu_simul_response.txt"
SANSKRIT = "otsoft/Sandell_C_Skt_for_RIP.txt"
STRESS = "praat/Jarosz_TS2000Grammar_secondary.txt"
TYPOLOGY = "otsoft/Albright_VoicingAssim-Degemination.tsv"
NO_TABLEAUX = (".constraints", "Dist", "dutchProb")
LONG_WAIT = 3


def run(settings):
    real, scratch = settings.shared / "real", settings.scratch
    plain = [example_path("dutch"), real / SETO, tenfold(real / SETO, scratch)]
    yield commands(scratch, on_rankings(scratch, plain), f"dutch, {SETO} and ten copies of that")
    yield commands(
        scratch,
        on_weights(real, scratch, plain),
        f"the same files, except that fit has td-aave, {HUNGARIAN} and ten copies of that",
    )
    yield commands(
        scratch,
        on_hidden_structure(real, scratch),
        f"hgR's example, {SANSKRIT} and ten copies of that",
    )
    yield commands(
        scratch,
        on_systems(real, scratch),
        f"dutch and {SETO} with their systems, and ten times as many random words of that language",
    )
    yield other_commands(real, scratch)
    yield real_files(real)
    yield functions(*map(otsolve.read, plain))


def tenfold(path, scratch):
    data = otsolve.read(path)
    copies = [replace(t, input=f"{t.input}-{copy}") for copy in range(10) for t in data]
    return otsolve.convert(replace(data, tableaux=copies), scratch / f"ten-{path.name}").path


def on_rankings(scratch, paths):
    """Yield each command, its options, and for each size its source and further options."""
    sources = [(path, {}) for path in paths]
    for name in ("solve", "count", "basis", "show"):
        yield name, {}, sources
    yield "count", {"approximate": True}, sources
    yield "sample", {}, sources
    yield "learn", {"learner": "bcd"}, sources
    yield "learn", {"learner": "edcd"}, sources
    for name, suffix in ("graph", "svg"), ("convert", "csv"), ("report", "html"):
        yield name, {}, [(path, {"output": scratch / f"out.{suffix}"}) for path in paths]
    yield "verify", {}, [(path, {"claim": str(otsolve.solve(path).ranking)}) for path in paths]


def on_weights(real, scratch, paths):
    for name in ("solve", "typology"):
        yield name, {"framework": "hg"}, [(path, {}) for path in paths]
    varying = example_path("td-aave"), real / HUNGARIAN, tenfold(real / HUNGARIAN, scratch)
    for grammar in ("maxent", "stochastic"):
        yield "fit", {"grammar": grammar}, [(path, {}) for path in varying]


def on_hidden_structure(real, scratch):
    paths = real / "csv/hgR_manual-hidden.txt", real / SANSKRIT, tenfold(real / SANSKRIT, scratch)
    assert len({otsolve.count(path, overt=True).rankings for path in paths[1:]}) == 1
    for name in ("solve", "count"):
        yield name, {"overt": True}, [(path, {"variation": "top"}) for path in paths]


def on_systems(real, scratch):
    systems = [example_path(f"{name}-system") for name in ("dutch", "vesik", "vesik")]
    typed = [example_path("dutch"), real / SETO, new_words(real / SETO, systems[2], scratch)]
    lists = [word_list(path, scratch / f"words{number}.txt") for number, path in enumerate(typed)]
    yield "audit", {}, [(p, {"system": system}) for p, system in zip(typed, systems, strict=True)]
    for name in ("gen", "solve"):
        yield name, {}, [(s, {"words": words}) for s, words in zip(systems, lists, strict=True)]


def new_words(path, system, scratch):
    """Ten times as many tableaux as a file has, for random inputs, with the file's ranking."""
    heard = otsolve.read(system, words=word_list(path, scratch / "heard.txt"))
    order, base = otsolve.solve(heard).ranking.order, otsolve.example(system.stem).base(4)
    made = otsolve.read(system, inputs=random.Random(0).sample(base, 10 * len(heard)))
    words = [(t.input, t.candidates[t.optimal(order)[0]]) for t in made]
    return otsolve.convert(otsolve.read(system, words=words), scratch / "new-words.txt").path


def word_list(path, output):
    rows = ((t.input, t.candidates[row]) for t in otsolve.read(path) for row in t.observed)
    output.write_text("".join(f"{a}\t{b.replace('.', '')}\n" for a, b in rows), "utf-8")
    return output


def flags(options):
    with as_flags():
        return [word for pair in options.items() for word in shlex.split(option(*pair))]


def timed(*arguments, **options):
    run = measuring.otsolve(*arguments, with_errors=True, **options)
    assert run.code in (0, 1), (arguments, run.output)
    return run


def warm(*arguments):
    run = timed(*arguments)
    return timed(*arguments) if "Compiling kernels" in run.output else run


def cold(scratch, *arguments):
    cache = scratch / "caches" / str(time.time_ns())
    return f"{timed(*arguments, environment={'NUMBA_CACHE_DIR': str(cache)}).seconds:.1f} s"


def in_python(name, source, **options):
    """Seconds to call a command's function and lay out its answer."""
    start = time.perf_counter()
    str(getattr(otsolve, name)(source, **options))
    return time.perf_counter() - start


def commands(scratch, cases, inputs):
    rows = []
    for name, shared, sizes in cases:
        lines = [[name, source, *flags(shared | own)] for source, own in sizes]
        row = [cold(scratch, *lines[0]), *(warm(*line) for line in lines)]
        in_python(name, sizes[0][0], **shared, **sizes[0][1])  # Loads the modules.
        row += [f"{in_python(name, source, **shared, **own):.3f} s" for source, own in sizes]
        rows.append([" ".join([name, *flags(shared)]), *row])
    header = ["Command", "First run", "Small", "Real", "Tenfold", "In Python", "Real", "Tenfold"]
    caption = f"Whole commands, then calls in Python, on {inputs}. A first run has no kernel cache."
    return Table(header, rows, caption=caption)


def other_commands(real, scratch):
    lines = {
        "--help": ["--help"],
        "typology (dutch)": ["typology", example_path("dutch")],
        f"typology ({TYPOLOGY})": ["typology", real / TYPOLOGY],
        "fit --grammar strata (td-aave)": ["fit", example_path("td-aave"), "--grammar", "strata"],
        "online (korean)": ["online", example_path("korean")],
        "solve (azba-observed, smallest inventory)": ["solve", example_path("azba-observed")],
        "simulate (EDCD, 8 constraints, 100 trials)": [
            *("simulate", "--learner", "edcd", "--constraints", 8, "--trials", 100)
        ],
    }
    rows = [[name, cold(scratch, *line), warm(*line)] for name, line in lines.items()]
    return Table(["Command", "First run", "Later"], rows)


def real_files(real):
    folders = (real / name for name in ("otsoft", "praat", "csv", "xlsx", "erc"))
    paths = [path for folder in folders for path in sorted(folder.iterdir())]
    files = {p.name: otsolve.read(p) for p in paths if not any(w in p.name for w in NO_TABLEAUX)}
    files["Jarosz_TS1"] = otsolve.read(real / STRESS, winners=real / "praat/Jarosz_TS1_Dist.txt")
    top = {"variation": "top"}
    calls = [(name, top) for name in ("solve", "count", "sample", "basis", "graph", "learn")]
    calls += [("show", {}), ("fit", {}), ("report", {})]
    calls += [("solve", top | {"framework": "hg"}), ("typology", {"framework": "hg"})]
    calls += [("fit", {"grammar": "maxent"}), ("fit", {"grammar": "stochastic"})]
    rows = []
    for name, options in calls:
        times = {}
        for file, data in files.items():
            with suppress(otsolve.InputError):  # The command does not apply to this file.
                times[file] = in_python(name, data, **options)
        slowest = max(times, key=times.get)
        long = sum(seconds > LONG_WAIT for seconds in times.values())
        label = " ".join([name, *flags(options)])
        rows.append([label, len(times), long, slowest, f"{times[slowest]:.2f} s"])
    header = ["Command", "Published files", f"Over {LONG_WAIT} s", "Slowest", "Its time"]
    return Table(header, rows, caption="Calls in Python on data already read.")


def functions(*data):
    calls = {
        "solve": otsolve.solve,
        "count": otsolve.count,
        "sample": otsolve.sample,
        "basis": otsolve.basis,
        "graph": otsolve.graph,
        "learn (rcd)": lambda source: otsolve.learn(source, "rcd"),
        "logic.is_consistent": otsolve.logic.is_consistent,
        "logic.skeletal_basis": otsolve.logic.skeletal_basis,
    }
    sources = [otsolve.ERCSet(["WeeeL", "WWWeL", "WLeWL", "WLWWe"]), *data]
    rows = [
        [name, *(f"{1000 * measuring.per_call(lambda c=call, s=s: c(s)):.2f}" for s in sources)]
        for name, call in calls.items()
    ]
    header = ["Function", "Four ERCs", "dutch", SETO, "Ten times that"]
    return Table(header, rows, caption="Milliseconds for a call on data already read.")
