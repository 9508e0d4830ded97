"""Every command on a tiny file, a real one and one ten times as large, cold and warm."""

from dataclasses import replace

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table

REAL = "Vesik_SSeto_LFCD.txt"
TYPOLOGY = "Albright_VoicingAssim-Degemination.tsv"
ON_DATA = {
    "solve": ["solve"],
    "count": ["count"],
    "count --approximate": ["count", "--approximate"],
    "sample -n 1000": ["sample", "-n", 1000],
    "basis": ["basis"],
    "graph": ["graph", "-o", "{scratch}/graph.svg"],
    "verify": ["verify", "--claim", "{claim}"],
    "learn --learner bcd": ["learn", "--learner", "bcd"],
    "learn --learner edcd": ["learn", "--learner", "edcd"],
    "show": ["show"],
    "convert": ["convert", "-o", "{scratch}/out.csv"],
    "report": ["report", "-o", "{scratch}/out.html"],
}


def run(settings):
    tiny = otsolve.examples.example_path("dutch")
    real = settings.shared / "real" / "otsoft" / REAL
    large = tenfold(real, settings.scratch)
    yield commands(settings.scratch, tiny, real, large)
    yield other_commands(settings, tiny)
    yield real_files(settings)
    yield functions(otsolve.read(tiny), otsolve.read(real), otsolve.read(large))


def tenfold(path, scratch):
    data = otsolve.read(path)
    copies = [replace(t, input=f"{t.input}-{copy}") for copy in range(10) for t in data]
    return otsolve.write(replace(data, tableaux=copies), scratch / "tenfold.txt").path


def timed(*arguments, **options):
    run = measuring.otsolve(*arguments, **options)
    assert run.code in (0, 1), arguments
    return run


def warm(*arguments):
    return min((timed(*arguments) for _ in range(2)), key=lambda run: run.seconds)


def cold(scratch, name, *arguments):
    run = timed(*arguments, environment={"NUMBA_CACHE_DIR": str(scratch / "caches" / name)})
    return f"{run.seconds:.1f} s"


def commands(scratch, *paths):
    claims = [scratch / f"claim{number}.txt" for number in range(len(paths))]
    for path, claim in zip(paths, claims, strict=True):
        claim.write_text(str(otsolve.solve(path).ranking), "utf-8")
    rows = []
    for name, words in ON_DATA.items():
        lines = [
            [*(str(word).format(scratch=scratch, claim=claim) for word in words), path]
            for path, claim in zip(paths, claims, strict=True)
        ]
        rows.append([name, cold(scratch, name, *lines[0]), *(warm(*line) for line in lines)])
    header = ["Command", "dutch, first run", "dutch", REAL, "Ten times that"]
    return Table(header, rows, caption="Whole commands. A first run has an empty kernel cache.")


def other_commands(settings, tiny):
    example = otsolve.examples.example_path
    lines = {
        "--help": ["--help"],
        "typology (dutch)": ["typology", tiny],
        f"typology ({TYPOLOGY})": ["typology", settings.shared / "real" / "otsoft" / TYPOLOGY],
        "fit --grammar strata (td-aave)": ["fit", example("td-aave"), "--grammar", "strata"],
        "online (korean)": ["online", example("korean")],
        "solve (azba-observed, smallest inventory)": ["solve", example("azba-observed")],
        "simulate (EDCD, 8 constraints, 100 trials)": [
            *("simulate", "--learner", "edcd", "--constraints", 8, "--trials", 100)
        ],
    }
    rows = [
        [name, cold(settings.scratch, name, *line), warm(*line)] for name, line in lines.items()
    ]
    return Table(["Command", "First run", "Later"], rows)


def real_files(settings):
    paths = sorted((settings.shared / "real" / "otsoft").iterdir())
    paths = [path for path in paths if ".constraints" not in path.name]
    rows = []
    for command in ("solve", "count"):
        runs = {path.name: timed(command, path, "--variation", "top") for path in paths}
        slowest = max(runs, key=lambda name: runs[name].seconds)
        rows.append([command, len(runs), slowest, runs[slowest]])
    return Table(["Command", "Published files", "Slowest", "Its time"], rows)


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
    header = ["Function", "Four ERCs", "dutch", REAL, "Ten times that"]
    return Table(header, rows, caption="Milliseconds for a call on data already read.")
