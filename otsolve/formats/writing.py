"""Write data for other programs, and say what their formats cannot hold."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from otsolve.core.bits import to_matrix
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.messages import listed
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.encoding.cnf import dimacs
from otsolve.formats import table_writing
from otsolve.formats.files import STANDARD_STREAM, FilePath, check_target, naming, write_file
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.formats.losses import losses
from otsolve.formats.praat_writing import praat_text
from otsolve.formats.ranking_text import parse_ranking
from otsolve.formats.workbooks import workbook_bytes

Format: TypeAlias = Literal[
    "otsoft", "maxent", "xlsx", "praat", "pairs", "collection", "erc", "apriori", "dimacs"
]

_BY_SUFFIX: dict[str, Format] = {
    ".txt": "otsoft",
    ".tsv": "otsoft",
    ".csv": "maxent",
    ".xlsx": "xlsx",
    ".otgrammar": "praat",
    ".pairdistribution": "pairs",
    ".collection": "collection",
    ".erc": "erc",
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
}


@dataclass(frozen=True, kw_only=True)
class Conversion(Result):
    """A file that was written. ``notes`` name what it does not hold, or holds changed."""

    view: ClassVar[str] = "convert"

    path: str
    format: Format
    data: Tableaux | ERCSet

    def _json_fields(self) -> dict[str, Any]:
        return {"path": self.path, "format": self.format}


def convert(
    source: Source,
    output: FilePath,
    *,
    to: Format | None = None,
    ranking: Ranking | str | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Conversion:
    """Write the same data for another program. The write is atomic and spares the inputs.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or table
        Anything that :func:`read` takes.
    output : path
        The file to write, or ``"-"`` for standard output.
    to : str, optional
        ``otsoft``, ``maxent``, ``xlsx``, ``praat``, ``pairs``, ``collection``, ``erc``,
        ``apriori`` or ``dimacs``. By default the suffix of ``output`` decides.
    ranking : Ranking or str, optional
        The ranking that a Praat grammar is to have; by default one that fits, if any does.
    faith, given, variation, time_limit, memory_limit
        As for every command. Tableaux keep all their frequencies unless ``variation`` is set.

    Returns
    -------
    Conversion
        Its ``notes`` name whatever the format cannot hold.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     convert(["WeeL", "WLWL"], f"{folder}/riggle.cnf").format
    'dimacs'
    """
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        check_target(output, problem.data.paths)
        suffix = os.path.splitext(output)[1].lower()
        format = _format(to, output, suffix, problem)
        with naming(problem.file):
            as_ercs = format in ("erc", "dimacs")
            notes = list(problem.notes if as_ercs or variation != "refuse" else problem.data.notes)
            data = _data(problem, format, notes)
            ranking = _ranking(ranking, format, problem, notes)
            content = _content(data, format, suffix, ranking, notes)
        notes += losses(problem, format, isinstance(data, ERCSet))
        write_file(output, content, problem.data.paths)
    unique = tuple(dict.fromkeys(notes))
    return Conversion(path=os.fspath(output), format=format, data=data, notes=unique)


def write(
    data: Source, path: FilePath, *, to: Format | None = None, ranking: Ranking | str | None = None
) -> Conversion:
    """Save tableaux or ERCs as :func:`convert` does, and log a warning for each of its notes.

    Examples
    --------
    >>> import otsolve, tempfile
    >>> ercs = ERCSet(["WeL", "eWL"], ["Max", "Dep", "NoCoda"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     otsolve.read(write(ercs, f"{folder}/codas.xlsx").path) == ercs
    True
    """
    conversion = convert(data, path, to=to, ranking=ranking)
    for note in conversion.notes:
        logging.getLogger("otsolve").warning("%s: %s", conversion.path, note)
    return conversion


def _format(to: Format | None, output: FilePath, suffix: str, problem: Problem) -> Format:
    choices = ", ".join(get_args(Format))
    format = to or ("otsoft" if output == STANDARD_STREAM else _BY_SUFFIX.get(suffix))
    if format is None:
        raise InputError(
            f"its suffix names no format; choose with --to: {choices}", file=os.fspath(output)
        )
    if format not in get_args(Format):
        raise InputError(f"there is no format {format!r}; the formats are {choices}")
    is_table = format in ("otsoft", "maxent", "xlsx")
    return "erc" if to is None and is_table and isinstance(problem.data, ERCSet) else format


def _ranking(
    ranking: Ranking | str | None, format: Format, problem: Problem, notes: list[str]
) -> Ranking | None:
    if format not in ("praat", "collection"):
        if ranking is not None:
            raise InputError(f"only a Praat grammar holds a ranking, not the format {format}")
        return None
    if ranking is None:
        return _fitting_ranking(problem, notes)
    if isinstance(ranking, Ranking):
        ranking = Ranking.from_names(ranking.strata, problem.constraints)
    else:
        ranking = parse_ranking(ranking, problem.constraints)
    if broken := problem.given.with_rows(ranking.failures(problem.given)):
        notes.append(f"The ranking does not obey the given {listed(broken.origins)}.")
    return ranking


def _fitting_ranking(problem: Problem, notes: list[str]) -> Ranking | None:
    """RCD's strata for the winners and the given rankings, or failing that for the latter."""
    varies = problem.varying and problem.variation == "refuse"
    if not varies and is_consistent(problem.ercs):
        ercs = problem.ercs
        cause = "" if problem.observed.informative() else "The data rule out no ranking"
    else:
        ercs, cause = problem.given, "No single ranking gives all the winners"
    if not cause:
        notes.append("The ranking values are one of the rankings that fit; --ranking sets another.")
    elif ercs.informative() and is_consistent(ercs):
        notes.append(f"{cause}, so the ranking values obey only the given rankings.")
    else:
        notes.append(f"{cause}, so the ranking values are all equal; --ranking sets them.")
        return None
    return rcd_strata(ercs)


def _data(problem: Problem, format: Format, notes: list[str]) -> Tableaux | ERCSet:
    """What the format is to hold."""
    data = problem.data
    if format in ("erc", "dimacs") or (format == "xlsx" and isinstance(data, ERCSet)):
        return problem.ercs
    if format == "apriori":
        return problem.ercs if isinstance(data, ERCSet) else problem.given
    if isinstance(data, ERCSet):
        notes.append("Each ERC becomes a tableau of a winner and a loser.")
        data = _as_tableaux(data)
    elif problem.variation != "refuse":
        winners = {each.position: each.winner for each in problem.observations}
        data = replace(
            data, tableaux=tuple(_one_winner(t, winners.get(i)) for i, t in enumerate(data))
        )
    if not data.tableaux:
        raise InputError("there are no tableaux to write")
    return replace(data, given=problem.given.rows)


def _one_winner(tableau: Tableau, winner: int | None) -> Tableau:
    kept = (f if row == winner else 0.0 for row, f in enumerate(tableau.frequencies))
    return replace(tableau, frequencies=tuple(kept))


def _as_tableaux(ercs: ERCSet) -> Tableaux:
    tableaux = []
    for number, row in enumerate(ercs, 1):
        origin = row.origin
        if not isinstance(origin, Pair):
            origin = Pair(origin or f"row {number}", "winner", "loser")
        marks = to_matrix([row.l, row.w], ercs.size)
        tableaux.append(Tableau(origin.input, origin[1:], marks, [1, 0]))
    return Tableaux(tableaux, ercs.constraints)


def _content(
    data: Tableaux | ERCSet, format: Format, suffix: str, ranking: Ranking | None, notes: list[str]
) -> str | bytes:
    rows: Iterable[table_writing.Cells]
    if isinstance(data, ERCSet):
        if format == "dimacs":
            return dimacs(data)
        rows = (table_writing.a_priori_rows if format == "apriori" else table_writing.erc_rows)(
            data
        )
    elif format == "praat" or format == "pairs" or format == "collection":
        return praat_text(data, format, ranking, notes)
    elif format == "maxent":
        rows = table_writing.maxent_rows(data, notes)
    else:
        rows = table_writing.otsoft_rows(data, notes)
    if format == "xlsx" or suffix == ".xlsx":
        return workbook_bytes(rows)
    if format == "maxent" or (format == "erc" and suffix == ".csv"):
        return table_writing.comma_text(rows)
    return table_writing.tab_text(list(rows), notes)
