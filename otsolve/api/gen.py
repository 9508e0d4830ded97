"""The ``gen`` command: the contenders that a system gives for some inputs."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Unpack

from otsolve.answers.results import Result
from otsolve.api.convert import convert
from otsolve.core.candidates import CandidateSet
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats.files import FilePath, check_target
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import ReadOptions, Source, load
from otsolve.formats.reading import open_source
from otsolve.formats.writers.conversion import Format
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice, option


@dataclass(frozen=True, kw_only=True)
class Contenders(Result):
    """The answer of :func:`gen`."""

    view: ClassVar[str] = "gen"

    tableaux: Tableaux
    """A row for each output, which every command takes as its source."""
    framework: CandidateSet
    """The theory under which each row can win, or ``"maxent"`` for every candidate."""
    path: str | None = None
    """The file that they were written to, if any."""

    def groups(self, tableau: Tableau) -> tuple[tuple[int, ...], ...]:
        """The rows of each contender: outputs with equal violations are one, unless all count."""
        if self.framework == "maxent":
            return tuple((row,) for row in range(len(tableau.candidates)))
        return tableau.groups()

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each output."""
        return self.tableaux.to_dataframe()

    def _json_fields(self) -> dict[str, Any]:
        return {
            "constraints": self.tableaux.constraints.names,
            "tableaux": map(self._tableau_json, self.tableaux),
            "path": self.path,
        }

    def _tableau_json(self, tableau: Tableau) -> dict[str, Any]:
        groups = self.groups(tableau)
        rows = [max(group, key=tableau.frequencies.__getitem__) for group in groups]
        return {
            "input": tableau.input,
            "candidates": [tableau.candidates[row] for row in rows],
            "frequencies": [tableau.frequencies[row] for row in rows],
            "violations": tableau.violations[rows].tolist(),
            "optimal": None,
            "outputs": [[tableau.candidates[row] for row in group] for group in groups],
        }


def gen(
    source: Source,
    *,
    all: bool = False,
    framework: Literal["ot", "hg"] = "ot",
    output: FilePath | None = None,
    to: Format | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Contenders:
    """Find the contenders of some inputs: all the candidates that some ranking lets win.

    This is the command ``otsolve gen``.

    Parameters
    ----------
    source : path or System
        The system.
    all : bool
        Give every candidate, which needs a finite Gen. ``to="maxent"`` implies it.
    framework : {"ot", "hg"}
        With ``hg``, give the candidates that some weights let win.
    output, to : optional
        A file to write the tableaux to, and its format, as for :func:`convert`.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes.
    **reading
        ``inputs``, ``words`` and ``length`` choose the inputs, as for :func:`read`.

    Returns
    -------
    Contenders

    Examples
    --------
    >>> from otsolve import example
    >>> sorted(gen(example("lombardi-system"), inputs="tad").tableaux[0].candidates)
    ['tad', 'tat']

    References
    ----------
    Jason Riggle (2004). Generation, recognition, and learning in finite state Optimality Theory.
    """
    check_choice("framework", framework, Literal["ot", "hg"])
    if to and output is None:
        raise InputError(f"{option('to')} needs {option('output')}")
    with limits(time_limit, memory_limit):
        opened = open_source(source, reading)
        if not is_system(opened.content):
            raise InputError("this is not a system, so it generates nothing", file=opened.file)
        if output is not None:
            check_target(output, opened.paths)
        theory: CandidateSet = "maxent" if all or to == "maxent" else framework
        tableaux = load(opened, framework=theory, **reading).tableaux
        found = Contenders(
            tableaux=tableaux, framework=theory, read=tableaux.read, notes=tableaux.notes
        )
        if output is None:
            return found
        written = convert(tableaux, output, to=to)
    return replace(found, path=written.path, notes=written.notes)
