"""Choose an output format, and turn a problem into the content of such a file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias, get_args

from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.problems import Problem, counted_tableaux
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.encoding.cnf import dimacs
from otsolve.formats.containers.workbooks import workbook_bytes
from otsolve.formats.files import STANDARD_STREAM, FilePath, naming
from otsolve.formats.writers import table_rows
from otsolve.formats.writers.losses import losses
from otsolve.formats.writers.praat_text import praat_text
from otsolve.grammars import Grammar, StrictRanking
from otsolve.logic.entailment import fitting_ranking
from otsolve.utils.bits import to_matrix
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option

Format: TypeAlias = Literal[
    "otsoft",
    "maxent",
    "xlsx",
    "otworkplace",
    "praat",
    "pairs",
    "collection",
    "erc",
    "apriori",
    "dimacs",
]

WITH_GRAMMAR = ("praat", "collection")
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
    """A file that was written. Its ``notes`` name whatever the file omits or changes."""

    view: ClassVar[str] = "convert"
    json_fields = "path format"

    path: str
    """The file that was written."""
    format: Format
    """The file's format."""
    data: Tableaux | ERCSet
    """The tableaux or ERCs that the file holds."""


def convert_problem(
    problem: Problem, output: FilePath, format: Format, grammar: Grammar | None, notes: list[str]
) -> tuple[Conversion, str | bytes]:
    """The description and the content of the file ``output``, which is not yet written.

    What the file omits or changes is added to ``notes``.
    """
    suffix = os.path.splitext(output)[1].lower()
    with naming(problem.file):
        data = _data_to_write(problem, format, notes)
        content = _content(data, format, suffix, _grammar(grammar, format, problem, notes), notes)
    kinds = (grammar.as_weights(), grammar.as_values()) if grammar else ()
    written = next((numbers for numbers in kinds if numbers is not None), ())
    notes += losses(problem, format, isinstance(data, ERCSet), tuple(written))
    return Conversion(path=os.fspath(output), format=format, data=data, notes=tuple(notes)), content


def choose_format(problem: Problem, output: FilePath, to: Format | None) -> Format:
    """The format ``to``, or else the one that the suffix of ``output`` stands for."""
    suffix = os.path.splitext(output)[1].lower()
    format = to or ("otsoft" if output == STANDARD_STREAM else _BY_SUFFIX.get(suffix))
    if format is None:
        cause = f"its suffix names no format; choose with {option('to')}"
        raise InputError(f"{cause}: {', '.join(get_args(Format))}", file=os.fspath(output))
    is_table = format in ("otsoft", "maxent", "xlsx")
    return "erc" if to is None and is_table and isinstance(problem.data, ERCSet) else format


def _grammar(
    grammar: Grammar | None, format: Format, problem: Problem, notes: list[str]
) -> Grammar | None:
    """The ranking or the numbers that a Praat grammar is to have, if any."""
    if format not in WITH_GRAMMAR:
        if grammar is not None:
            raise InputError(f"only a Praat grammar holds a ranking, not the format {format}")
        return None
    if grammar is None:
        fitting = _fitting_ranking(problem, notes)
        return StrictRanking(fitting) if fitting else None
    ranking = grammar.as_ranking()
    if not ranking and grammar.as_weights() is None:
        raise InputError("a Praat grammar holds a ranking, ranking values or weights")
    if not ranking and isinstance(problem.data, ERCSet):
        raise InputError("weights need tableaux of violations, not ERCs")
    if ranking and (broken := problem.given.with_rows(ranking.failures(problem.given))):
        notes.append(f"The ranking does not obey the given {listed(broken.origins)}.")
    return grammar


def _fitting_ranking(problem: Problem, notes: list[str]) -> Ranking | None:
    """RCD's strata for the winners and the given rankings, or failing that for the latter."""
    how = option("ranking")
    if problem.varies or not (found := fitting_ranking(problem)):
        cause = "No single ranking gives all the winners"
    elif not (problem.has_hidden_structure or problem.observed.informative()):
        cause = "The data rule out no ranking"
    else:
        notes.append(f"The values are one of the rankings that fit; {how} sets another.")
        return found
    if problem.given.informative() and (found := fitting_ranking(problem.given)):
        notes.append(f"{cause}, so the ranking values obey only the given rankings.")
        return found
    notes.append(f"{cause}, so the ranking values are all equal; {how} sets them.")
    return None


def _data_to_write(problem: Problem, format: Format, notes: list[str]) -> Tableaux | ERCSet:
    """The problem as tableaux or as ERCs, whichever the format holds."""
    data = problem.data
    if format in ("erc", "dimacs") or (format == "xlsx" and isinstance(data, ERCSet)):
        return problem.ercs
    if format == "apriori":
        return problem.ercs if isinstance(data, ERCSet) else problem.given
    if isinstance(data, ERCSet):
        notes.append("Each ERC becomes a tableau of a winner and a loser.")
        data = _as_tableaux(data)
    elif problem.variation != "refuse":
        data = counted_tableaux(problem)
    if not data.tableaux:
        raise InputError("there are no tableaux to write")
    return replace(data, given=problem.given.rows)


def _as_tableaux(ercs: ERCSet) -> Tableaux:
    """A tableau for each ERC, in which the winner violates the Ls and the loser the Ws."""
    tableaux = []
    for number, row in enumerate(ercs, 1):
        origin = row.origin
        if not isinstance(origin, Pair):
            origin = Pair(origin or f"row {number}", "winner", "loser")
        marks = to_matrix([row.l, row.w], ercs.size)
        tableaux.append(Tableau(origin.input, origin[1:], marks, [1, 0]))
    return Tableaux(tableaux, ercs.constraints)


def _content(
    data: Tableaux | ERCSet, format: Format, suffix: str, grammar: Grammar | None, notes: list[str]
) -> str | bytes:
    rows: Iterable[table_rows.Cells]
    if isinstance(data, ERCSet):
        if format == "dimacs":
            return dimacs(data)
        lay_out = table_rows.a_priori_rows if format == "apriori" else table_rows.erc_rows
        rows = lay_out(data)
    elif format == "praat" or format == "pairs" or format == "collection":
        return praat_text(data, format, grammar, notes)
    elif format == "maxent":
        rows = table_rows.maxent_rows(data, notes)
    elif format == "otworkplace":
        rows = table_rows.otworkplace_rows(data, notes)
    else:
        rows = table_rows.otsoft_rows(data, notes)
    if format == "xlsx" or suffix == ".xlsx":
        return workbook_bytes(rows)
    if format == "maxent" or (format in ("erc", "otworkplace") and suffix == ".csv"):
        return table_rows.comma_text(rows)
    return table_rows.tab_text(list(rows), notes)
