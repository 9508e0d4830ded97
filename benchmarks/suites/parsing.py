"""Hidden structure: exact solving beside the learners that use robust interpretive parsing."""

import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import otsolve
from benchmarks.measuring import Settings
from otsolve import Ranking, Tableaux
from otsolve.display.blocks import Block, Table

DATA = 10_000
# By its row in the table: Praat's command, noise and update rule.
PRAAT = {
    "Praat, EDCD": ("Learn from partial outputs", 0, "EDCD"),
    "Praat, GLA": ("Learn from partial outputs", 2, "Symmetric all"),
    "Praat, GLA that resamples": ("Learn from partial outputs (rrip)", 2, "Symmetric all"),
}
LEARNERS = ("edcd", "edcd-lots", "gla")


def languages(shared) -> Iterator[tuple[int, dict[str, str]]]:
    """Each language's number of rankings, and its overt form for each input."""
    text = (shared / "real/TesarSmolensky_languages.tsv").read_text(encoding="utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines())
    for row in rows:
        yield int(row[1]), dict(zip(header[3:], row[3:], strict=True))


def observed(system: Tableaux, forms: dict[str, str]) -> Tableaux:
    marked = (replace(t, frequencies=[form == forms[t.input] for form in t.overt]) for t in system)
    return Tableaux(marked, system.constraints)


def write_for_praat(system: Tableaux, path) -> None:
    """Praat finds a parse again by its label, so each needs a label of its own."""
    tableaux = []
    for tableau in system:
        labels = [f"{form}{row}" for row, form in enumerate(tableau.overt)]
        tableaux.append(replace(tableau, candidates=labels, overt=labels))
    otsolve.convert(Tableaux(tableaux, system.constraints), path)


def praat_learns(path, forms, command: str, noise: float, rule: str, data: int = DATA):
    """The grammar that Praat learns from equal ranking values, and the seconds that it takes."""
    import parselmouth
    from parselmouth.praat import call

    rows = "".join(f'"{form}" 1\n' for form in forms)
    heard = path.with_suffix(".Distributions")
    heard.write_text(f'"ooTextFile"\n"Distributions"\n1 "count"\n{len(forms)}\n{rows}')
    grammar, distributions = parselmouth.read(str(path)), parselmouth.read(str(heard))
    call(grammar, "Reset all rankings", 100)
    schedule = (1, data, 1, 1) if rule == "EDCD" else (1, data // 4, 0.1, 4)
    with warnings.catch_warnings(action="ignore"):
        options = (1, noise, rule, *schedule, 0, False, 1, 0)
        _, seconds = timed(call, [grammar, distributions], command, *options)
    return grammar, seconds


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def run(settings: Settings) -> Iterator[Block]:
    from parselmouth import praat

    praat.run("random_initializeWithSeedUnsafelyButPredictably (0)")
    system = otsolve.read(settings.shared / "real/praat/Jarosz_TS2000Grammar_secondary.txt")
    write_for_praat(system, path := settings.scratch / "feet.OTGrammar")
    fits, seconds, refuted = defaultdict(list), defaultdict(list), 0

    def record(name, data, ranking, took):
        fits[name].append(otsolve.verify(data, claim=ranking).consistent)
        seconds[name].append(took)

    warm = observed(system, next(languages(settings.shared))[1])
    otsolve.solve(warm), otsolve.learn(warm, "gla", tableaux=1)
    # One seed for all would show every language its inputs in the same order.
    for seed, (rankings, forms) in enumerate(languages(settings.shared)):
        data = observed(system, forms)
        solution, took = timed(otsolve.solve, data)
        assert solution.status == ("optimal" if rankings else "inconsistent")
        if not rankings:
            refuted += 1
            continue
        record("otsolve solve", data, solution.ranking, took)
        for learner in LEARNERS:
            fresh = observed(system, forms)
            learned, took = timed(otsolve.learn, fresh, learner, tableaux=DATA, seed=seed)
            record(f"otsolve learn -l {learner}", data, learned.ranking, took)
            assert learned.converged == fits[f"otsolve learn -l {learner}"][-1]
        for name, options in PRAAT.items():
            grammar, took = praat_learns(path, forms.values(), *options)
            numbers = range(1, len(system.constraints) + 1)
            values = [praat.call(grammar, "Get ranking value", number) for number in numbers]
            record(name, data, Ranking.from_values(values, system.constraints), took)
    ours = median(seconds["otsolve solve"])
    yield Table(
        ["Method", "Languages learned", "Median (ms)", "Slowest (ms)", "Times solve's median"],
        [
            [
                name,
                f"{sum(fits[name])} of {len(times)}",
                f"{1000 * median(times):.0f}",
                f"{1000 * max(times):.0f}",
                f"{median(times) / ours:.1f}x",
            ]
            for name, times in seconds.items()
        ],
        caption="Tesar and Smolensky's stress languages, from their overt forms, in CPU time and "
        f"without reading. Each learner starts from equal values and sees {DATA:,} data; the GLA "
        "has noise 2 and plasticities from 1 to 0.001. A language is learned if verify finds that "
        f"the final strata fit all its forms. solve also proved that {refuted} attested patterns "
        "have no ranking.",
    )
