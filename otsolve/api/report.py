"""The ``report`` command."""

import os
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, ClassVar

from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.core.results import Result
from otsolve.display.reports.analysis import Analysis
from otsolve.display.reports.pages import page
from otsolve.formats.files import STANDARD_STREAM, FilePath, check_target, write_file
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.restrictive.objectives import Objective


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """A page that a notebook shows in a frame, and what is missing from it."""

    view: ClassVar[str] = "report"

    html: str = field(repr=False)
    status: str
    """That of :func:`otsolve.solve`, or ``unknown`` if a limit came before any ranking."""
    unfinished: tuple[str, ...] = ()
    """The sections that are unproved or left out, for want of time or room."""
    written: str | None = None

    @property
    def refuted(self) -> bool:
        return self.status == "inconsistent"

    def _json_fields(self) -> dict[str, Any]:
        return {"status": self.status, "unfinished": list(self.unfinished), "written": self.written}

    def _repr_html_(self) -> str:
        frame = (
            'title="Report" sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0"'
        )
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def report(
    source: Source,
    output: FilePath | None = None,
    *,
    title: str | None = None,
    objective: Objective | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Report:
    """The whole analysis as one web page, which needs no other file and no network.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    output : path, optional
        The ``.html`` file to write. It is written for inconsistent data too.
    title : str, optional
        By default the name of the data's file.
    objective : {"mu", "language"}, optional
        As for :func:`otsolve.solve`.
    time_limit : float, optional
        Seconds for the sections to share. Without it each hard one gets a few, and one that needs
        more says so on the page.

    Returns
    -------
    Report

    Examples
    --------
    >>> made = report(["WLe", "LWe"])
    >>> made.status, made.html[:15]
    ('inconsistent', '<!DOCTYPE html>')
    """
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError("a report's name must end in .html", file=os.fspath(output))
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        if output is not None:
            check_target(output, problem.data.paths)
        analysis = Analysis(problem, objective, seed)
        sections = analysis.sections()
    named = [Path(path).name for path in problem.data.paths[:1] if path != STANDARD_STREAM]
    html = page(title or "".join(named) or "Ranking report", problem, analysis.ranking, sections)
    if output is not None:
        write_file(output, html, problem.data.paths)
    return Report(
        html=html,
        status=analysis.status,
        unfinished=tuple(section.title for section in sections if not section.finished),
        written=None if output is None else os.fspath(output),
        notes=problem.notes,
        stopped=analysis.patience.stopped,
    )
