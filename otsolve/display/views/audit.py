"""The view of ``audit``: first the missing contenders that matter most, then the rest."""

from collections.abc import Sequence

from otsolve.display.blocks import Block, Blocks, Table, describe
from otsolve.display.views.data import first_rows
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.display.views.wording import names_text
from otsolve.verification.audits import Audit, Missing

_SHOWN = 25


@describe.register
def _(audit: Audit) -> Blocks:
    if not audit.refuted:
        yield "Every cell is counted as the system counts it, and no contender is missing."
    if fatal := [each for each in audit.missing if each.beats is not None]:
        rows = [[each.input, each.candidate, each.beats, _marks(each, audit)] for each in fatal]
        header = ["Input", "Missing", "Beats", "Violations"]
        yield from _table("Missing contenders that beat an observed winner", header, rows)
        yield f"That is under {audit.ranking_source}: {audit.ranking}"
    if audit.inconsistency:
        yield "No ranking survives the mending." if audit.refuted else "But no ranking fits."
    elif audit.mended.observations:
        yield "Some ranking fits the mended tableaux." if audit.refuted else "Some ranking fits."
    cells = [[m.input, m.candidate, m.constraint, m.found, m.expected] for m in audit.miscounts]
    yield from _table("Miscounts", ["Input", "Candidate", "Constraint", "Found", "Expected"], cells)
    others = [[m.input, m.candidate, _marks(m, audit)] for m in audit.missing if m.beats is None]
    caption = "Other missing contenders" if fatal else "Missing contenders"
    yield from _table(caption, ["Input", "Missing", "Violations"], others)
    strays = [[each.input, each.candidate] for each in audit.ungenerated]
    caption = "Candidates that Gen does not make, which were not recounted"
    yield from _table(caption, ["Input", "Candidate"], strays)
    if audit.inconsistency:
        yield from inconsistency_blocks(audit.inconsistency)


def _table(caption: str, header: list[str], rows: Sequence[Sequence[object]]) -> list[Block]:
    return first_rows(Table(header, rows, len(header), f"{caption} ({len(rows):,}):"), _SHOWN)


def _marks(missing: Missing, audit: Audit) -> str:
    counts = zip(audit.mended.constraints.names, missing.violations, strict=True)
    return names_text([name + f" ×{n}" * (n != 1) for name, n in counts if n])
