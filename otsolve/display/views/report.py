"""Show the result of ``report``: as a summary, or as its web page."""

from otsolve.api.report import Report
from otsolve.display.blocks import Blocks, Facts, describe

_RANKINGS = {
    "optimal": "optimal (proved)",
    "feasible": "feasible (not proved optimal)",
    "unknown": "one that fits, as there was no time to seek the best",
    "no winners": "none sought, as there are no winners for one ranking to give",
    "inconsistent": "none fits the data; the report opens with the conflict",
}


@describe.register
def _(report: Report) -> Blocks:
    facts = {"Wrote": report.written, "Ranking": _RANKINGS[report.status]}
    yield Facts(facts | {"Unfinished or left out": ", ".join(report.unfinished) or None})


def page(report: Report) -> str:
    from otsolve.display.reports import pages  # Jinja is slow to import.

    return pages.page(report)
