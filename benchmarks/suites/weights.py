"""MaxEnt beside maxent.ot and the MaxEnt Grammar Tool, and Stochastic OT beside Praat's GLA."""

import re
import time
from dataclasses import replace
from statistics import median

import numpy as np

import otsolve
from benchmarks import measuring
from otsolve.display.blocks import Table
from otsolve.formats.loading import load
from otsolve.grammars import MaxEnt, RankingValues
from otsolve.weights.likelihood import Frequencies, log_likelihood

HUNGARIAN = "maxent_hu_simul_response.txt"
VARIABLE = [
    "BoersmaHayes_Ilokano_metathesis.txt",
    "AnttilaFinnishGenitivePlurals.txt",
    "Gouskova_russian_preps.txt",
    "Albright_Degemination-Coalescence.tsv",
]
RANDOM = [(1_000, 2, 10), (1_000, 10, 20), (10_000, 10, 20)]
"""Inputs, candidates for each, and constraints."""
FLOOR = 1e-5
"""The least chance that Praat's default of 100,000 trials can tell from 0."""

MAXENT_OT = """
path <- commandArgs(TRUE)[1]
data <- read.csv(path, check.names = FALSE)
seconds <- system.time(fit <- maxent.ot::optimize_weights(data))[["elapsed"]]
cat(seconds, format(fit$loglik, digits = 12))
"""


def run(settings):
    yield _beside_maxent_ot(settings)
    yield _beside_the_grammar_tool(settings)
    yield _beside_praat(settings)


def random_tableaux(inputs, candidates, size):
    """Twenty tokens for each input, drawn from a random MaxEnt grammar."""
    rng = np.random.default_rng(1)
    marks = rng.poisson(0.4, (inputs, candidates, size))
    scores = np.exp(-marks @ rng.uniform(0, 2, size))
    counts = rng.multinomial(20, scores / scores.sum(axis=1, keepdims=True))
    forms = [f"out{number}" for number in range(candidates)]
    tableaux = [otsolve.Tableau(f"in{n}", forms, marks[n], counts[n]) for n in range(inputs)]
    return otsolve.Tableaux(tableaux, [f"C{column}" for column in range(size)])


def _hungarian(settings):
    """Each tableau gets its own input, since the peers would join or split those that share one."""
    data = otsolve.read(settings.shared / "real" / "otsoft" / HUNGARIAN)
    tableaux = [replace(tableau, input=f"in{number}") for number, tableau in enumerate(data)]
    return otsolve.Tableaux(tableaux, [f"C{column}" for column in range(len(data.constraints))])


def _in_process(data, grammar):
    """A fit, and its seconds. Each call gets a new copy of the data, with nothing cached."""
    seconds = measuring.per_call(lambda: otsolve.fit(replace(data), grammar=grammar))
    return otsolve.fit(data, grammar=grammar), seconds


def _beside_maxent_ot(settings):
    data, path = _hungarian(settings), settings.scratch / "hungarian.csv"
    ours, seconds = _in_process(data, "maxent")
    assert ours.proved
    rows = [["otsolve", f"{seconds:.3f} s", f"{ours.log_likelihood:.6f}", ""]]
    if settings.maxent_ot:
        data.to_dataframe().to_csv(path, index=False)
        peer = measuring.run([settings.maxent_ot, "-e", MAXENT_OT.replace("\n", ";")[1:], path])
        theirs, likelihood = map(float, peer.output.split())
        rows.append(
            ["maxent.ot", f"{theirs:.2f} s", f"{likelihood:.6f}", f"{theirs / seconds:.0f}x"]
        )
    return Table(
        ["Program", "Time", "Log-likelihood", "Ratio"],
        rows,
        caption="MaxEnt in process on 1,703 Hungarian inputs, without reading the file.",
    )


def _median_run(command):
    return sorted((command() for _ in range(3)), key=lambda each: each.seconds)[1]


def _beside_the_grammar_tool(settings):
    path, output = settings.scratch / "tableaux.txt", settings.scratch / "weights.txt"
    rows = []
    for data in [_hungarian(settings), *(random_tableaux(*sizes) for sizes in RANDOM)]:
        otsolve.write(data, path)
        ours, seconds = _in_process(data, "maxent")
        assert ours.proved
        command = _median_run(lambda: measuring.otsolve("fit", path, "--grammar", "maxent"))
        assert command.code == 0
        sizes = f"{len(data):,} × {len(data.table):,} × {len(data.constraints)}"
        rows.append([sizes, f"{seconds:.3f} s", command, "", "", ""])
        if settings.grammar_tool:
            peer = _median_run(lambda: measuring.run([settings.grammar_tool, path, output]))
            weights = re.findall(r"sigma\^2=.*\t(.*)", output.read_text("latin-1"))
            theirs = log_likelihood(load(data), MaxEnt(list(map(float, weights)), data.constraints))
            short = f"{ours.log_likelihood - theirs:z.4f}"
            rows[-1][3:] = peer, measuring.ratio(peer, command), short
    return Table(
        ["Inputs × candidates × constraints", "In process", "Command", "Tool", "Ratio", "Short by"],
        rows,
        caption="MaxEnt as a command, the median of three runs, beside the MaxEnt Grammar Tool. "
        "The first row is Hungarian. The last column is the Tool's loss in log-likelihood.",
    )


def _praat_gla(data, scratch, seed):
    """The seconds that Praat takes to learn from a million data, and the grammar."""
    import parselmouth
    from parselmouth.praat import call

    plain = [
        otsolve.Tableau(f"i{n}", [f"o{row}" for row in range(len(t.overt))], t.violations)
        for n, t in enumerate(data)
    ]
    names = [f"C{column}" for column in range(len(data.constraints))]
    path = scratch / "gla.OTGrammar"
    otsolve.write(otsolve.Tableaux(plain, names), path, ranking=" >> ".join(names))
    pairs = [f'"i{each.position}" "o{each.winner}" {each.frequency}' for each in data.observations]
    header = ['"ooTextFile"', '"PairDistribution"', str(len(pairs))]
    (scratch / "pairs.txt").write_text("\n".join([*header, *pairs, ""]))
    objects = [parselmouth.read(str(scratch / name)) for name in ("gla.OTGrammar", "pairs.txt")]
    parselmouth.praat.run(f"random_initializeWithSeedUnsafelyButPredictably({seed})")
    call(objects[0], "Reset all rankings", 100)
    start = time.perf_counter()
    call(objects, "Learn", 2, "Symmetric all", 1, 250_000, 0.1, 4, 0.1, "yes", 1)
    seconds = time.perf_counter() - start
    values = [call(objects[0], "Get ranking value", c + 1) for c in range(len(data.constraints))]
    return seconds, RankingValues(values, data.constraints, 2, integrated=True)


def _scores(data, grammar):
    """The log-likelihood, the same with a floor under each chance, and the mean error in points.

    The GLA does not seek likelihood. On Anttila's Finnish it lowers one constraint without end,
    which leaves 13 tokens of one form a chance of about 1e-200. That costs 6,000 in log-likelihood
    and next to nothing in mean error, so the plain figure alone would be unfair to it.
    """
    frequencies, chances = Frequencies.of(data), grammar.probabilities(data.table)
    floored = frequencies.counts @ np.log(np.maximum(frequencies.by_outcome(chances), FLOOR))
    return frequencies.log_likelihood(grammar), floored, 100 * frequencies.mean_error(chances)


def _beside_praat(settings):
    rows = []
    for name in VARIABLE:
        data = otsolve.read(settings.shared / "real" / "otsoft" / name)
        ours, seconds = _in_process(data, "stochastic")
        times, grammars = zip(
            *(_praat_gla(data, settings.scratch, s) for s in range(5)), strict=True
        )
        plain, floored, errors = zip(*(_scores(data, each) for each in grammars), strict=True)
        theirs, best = median(times), (max(plain), max(floored), min(errors))
        rows += [
            [name, "otsolve", *map("{:.3f}".format, _scores(data, ours.grammar))],
            ["", "Praat", *map("{:.3f}".format, best)],
        ]
        rows[-2] += f"{seconds:.3f} s", ""
        rows[-1] += f"{theirs:.2f} s", f"{theirs / seconds:.1f}x"
    return Table(
        ["File", "Program", "Log-likelihood", "With a floor", "Mean error", "Time", "Ratio"],
        rows,
        caption="Stochastic OT in process, beside Praat's GLA with its default rule and "
        "plasticities on a million data. Praat has its best of five runs in each score, and the "
        f"time of one. The floor counts a smaller chance as {FLOOR:g}. Errors are in percentage "
        "points for each candidate; otsolve does not seek the least.",
    )
