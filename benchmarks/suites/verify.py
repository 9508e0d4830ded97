"""Verdicts on published and random claims, and the batch learners."""

import json

import otsolve
from benchmarks import families, measuring
from benchmarks.suites.basis import distinct_disjunctive
from otsolve.display.blocks import Table
from otsolve.restrictive.heuristics import bcd, lfcd, rcd

PUBLISHED = [
    ("Vesik_Fin_LFCD.txt", "Vesik_Fin_LFCD_strata.txt"),
    ("Vesik_Fin_LFCD.txt", "Vesik_Fin_GLA_python_RESULTS.txt"),
    ("Vesik_NEst_LFCD.txt", "Vesik_NEst_LFCD_strata.txt"),
    ("Vesik_NEst_LFCD.txt", "Vesik_NEst_GLA_DraftOutput.txt"),
    ("Vesik_SSeto_LFCD.txt", "Vesik_SSeto_LFCD_strata.txt"),
    ("Vesik_SSeto_neg_LFCD.txt", "Vesik_SSeto_neg_LFCD_DraftOutput.txt"),
]
RANDOM = [(74, 10, 5_000), (74, 37, 5_000), (74, 37, 50_000), (200, 100, 5_000)]
LEARNER_SIZES = [50, 200, 1_000]


def run(settings):
    yield _published(settings)
    yield _random(settings)
    yield _learners()


def _timed(path, claim, *options):
    command = measuring.otsolve("verify", path, "--claim", claim, *options, "--json", timeout=60)
    return command, json.loads(command.output)


def _published(settings):
    real, table = settings.shared / "real", []
    for data, claim in PUBLISHED:
        command, verdict = _timed(real / "otsoft" / data, real / "outputs" / claim)
        assert verdict["consistent"], claim
        assert not verdict.get("unproved"), claim
        table.append([claim, verdict.get("worst_mu", ""), verdict.get("best_mu", ""), command])
    return Table(
        ["Claim", "μ_PT", "Least μ_PT", "Command"],
        table,
        caption="The whole `verify` command on Vesik's 74-constraint files. GLA claims include "
        "10,000 trials with noise, and the last claim is that no ranking fits.",
    )


def _random(settings):
    table = []
    path, claim_path = settings.scratch / "verify.tsv", settings.scratch / "claim.json"
    for size, fs, count in RANDOM:
        ercs = distinct_disjunctive(size, count, seed=1)
        names = ercs.constraints.names
        ercs = otsolve.ERCSet(ercs, ercs.constraints.with_faithfulness(names[:fs]))
        otsolve.write(ercs, path)
        fitting = rcd(ercs)
        claims = [
            (fitting.strata, [], True),
            ({name: -20 * depth for depth, name in enumerate(fitting.names)}, ["--noise"], True),
            ([names], [], False),
        ]
        table.append([f"{size} ({fs} F) × {len(ercs):,}"])
        for claim, options, fits in claims:
            claim_path.write_text(json.dumps(claim))
            command, verdict = _timed(path, claim_path, *options)
            assert verdict["consistent"] == fits
            open_fields = ", ".join(verdict["unproved"])
            table[-1].append(f"{command} (unproved: {open_fields})" if open_fields else command)
    return Table(
        ["Constraints × distinct ERCs", "RCD's strata", "Values with noise", "One stratum"],
        table,
        caption="The whole `verify` command, with its default limits, on random rows of one to "
        "three Ws and one or two Ls. One stratum makes the share of refinements a full count.",
    )


def _learners():
    table = []
    for size in LEARNER_SIZES:
        ercs = families.phonotactic(size, seed=1)
        table.append([size])
        for learner in (rcd, bcd, lfcd):
            ranking = learner(ercs)
            assert not ranking.failures(ercs)
            seconds = measuring.per_call(lambda f=learner, e=ercs: f(e.with_rows(e)))
            table[-1].append(f"{1000 * seconds:,.2f} ms (μ_PT {ranking.worst_mu:,})")
    return Table(
        ["Constraints", "RCD", "BCD", "LFCD"],
        table,
        caption="One warm call of each batch learner on random phonotactic problems, with the "
        "μ_PT of its worst refinement.",
    )
