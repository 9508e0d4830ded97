"""Bases, beside Fusional Reduction in the Rust port of OTSoft, and repairs of noisy data.

Called as ``PROGRAM mib FILE``, the driver of ``--otsoft-port`` prints the number of rows of the
most informative basis and the seconds that they took, then each row as W, L and e.
"""

import json
import random
import time
from dataclasses import replace

import otsolve
from benchmarks import families, measuring
from otsolve import ERC, Constraints, ERCSet, logic
from otsolve.core.problems import Problem
from otsolve.display.blocks import Table
from otsolve.utils.bits import mask_of

FILES = [
    "IlokanoHiatusResolution.txt",
    "Albright_Degemination-sts.tsv",
    "Albright_RM2.tsv",
    "Sandell_Greek_as_work_final_for_Hasse.txt",
    "Vesik_Fin_LFCD.txt",
    "Vesik_NEst_LFCD.txt",
    "Vesik_SSeto_LFCD.txt",
]
PEER_SECONDS = 20


def irreducible(size, count, seed):
    """Rows with four Ws in one half and an L in the other, few of which entail each other."""
    rng, rows = random.Random(seed), {}
    while len(rows) < count:
        ws, l = rng.sample(range(size // 2), 4), rng.randrange(size // 2, size)
        rows[ERC(mask_of(ws), 1 << l)] = None
    return ERCSet(rows, Constraints.numbered(size))


def distinct_disjunctive(size, count, seed):
    ercs = families.disjunctive(size, 2 * count, seed).informative()
    return ercs.with_rows(ercs.rows[:count])


RANDOM = [
    (distinct_disjunctive, 74, 5_000),
    (irreducible, 74, 5_000),
    (distinct_disjunctive, 300, 5_000),
    (distinct_disjunctive, 74, 50_000),
]
NOISY = [(20, 200, 5), (30, 300, 30), (74, 5_000, 100), (74, 5_000, 1_000)]


def run(settings):
    yield _published(settings)
    yield _random(settings)
    yield _noisy()


def _timed_command(path, ercs):
    """The whole command's run and its basis, which must say just what the data say."""
    ours = measuring.otsolve("basis", path, "--json")
    rows = json.loads(ours.output)["ercs"]
    assert logic.equivalent(ercs, ercs.with_rows(rows)), path
    return ours, rows


def _published(settings):
    table = []
    for name in FILES:
        data = otsolve.read(settings.shared / "real/otsoft" / name)
        ercs = logic.ercs_of(data, variation="top")
        path = settings.scratch / name
        otsolve.write(_with_single_winners(data), path, to="otsoft")
        ours, rows = _timed_command(path, ercs)
        call = measuring.per_call(lambda e=ercs: logic.most_informative_basis(e.with_rows(e)))
        size = f"{ercs.size} × {len(ercs.informative()):,}"
        table.append([name, size, len(rows), ours, f"{1000 * call:.2f} ms"])
        if settings.otsoft_port:
            peer = measuring.run([settings.otsoft_port, "mib", path], timeout=PEER_SECONDS)
            if peer.timed_out or peer.code:
                table[-1] += [peer if peer.timed_out else f"failed after {peer}", ""]
            else:
                _, seconds, *found = peer.output.split()
                assert set(found) == set(rows), name
                table[-1] += [peer, f"{1000 * float(seconds):,.2f} ms"]
    header = ["File", "Constraints × ERCs", "Basis", "Command", "Reduction"]
    return Table(
        header + ["Port: command", "Port: reduction"] * bool(settings.otsoft_port),
        table,
        caption="The most informative basis of each file's most frequent winners. A command "
        "includes starting and reading, and for otsolve each row's support; a reduction is the "
        "warm call alone. Where the Rust port of OTSoft finishes, its rows are the same.",
    )


def _with_single_winners(data):
    """OTSoft takes the first candidate of an unobserved input for a winner, so leave those out."""
    tableaux = [
        replace(
            o.tableau, frequencies=[row == o.winner for row in range(len(o.tableau.candidates))]
        )
        for o in Problem(data, ERCSet([], data.constraints), "top").observations
    ]
    return replace(data, tableaux=tableaux)


def _random(settings):
    table = []
    for family, size, count in RANDOM:
        ercs, path = family(size, count, seed=1), settings.scratch / "rows.txt"
        path.write_text("\n".join(ercs.texts))
        ours, rows = _timed_command(path, ercs)
        name = "irreducible" if family is irreducible else "disjunctive"
        table.append([name, size, f"{count:,}", f"{len(rows):,}", ours])
    return Table(
        ["Family", "Constraints", "Distinct ERCs", "Basis", "Command"],
        table,
        caption="otsolve basis FILE --json on random consistent rows.",
    )


def _noisy():
    table = []
    for size, count, wrong in NOISY:
        ercs = distinct_disjunctive(size, count, seed=1)
        rows = [logic.negate(row) if n < wrong else row for n, row in enumerate(ercs)]
        ercs = ercs.with_rows(row.text(size) for row in rows)
        start = time.perf_counter()
        found = logic.diagnose(ercs)
        seconds = time.perf_counter() - start
        assert {row.origin for row in found.ranking.failures(ercs)} <= set(found.give_up)
        bounds = len(found.give_up), found.lower_bound
        table.append([size, f"{count:,}", wrong, *bounds, f"{seconds:.2f} s"])
    return Table(
        ["Constraints", "Rows", "Reversed", "Given up", "Lower bound", "Time"],
        table,
        labels=3,
        caption="logic.diagnose, with its default effort, after some consistent rows are reversed.",
    )
