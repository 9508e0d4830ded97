"""The ``show`` command: the data as tableaux, ready for a paper."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from otsolve.api import solve as solutions
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims import ClaimSource, read_ranking
from otsolve.formats.loading import Faith, Given, Source, load


@dataclass(frozen=True)
class Exhibit(Result):
    """Tableaux or a comparative tableau to print, under a ranking if there is one."""

    view: ClassVar[str] = "show"

    data: Tableaux | ERCSet
    ranking: Ranking | None = None
    brief: bool = False

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "constraints": list(self.data.constraints.names),
            "strata": self.ranking and self.ranking.to_json(),
            "conflict": self.conflict and list(self.conflict.origins),
        }
        if isinstance(self.data, ERCSet):
            return fields | {"ercs": list(self.data.texts), "labels": list(self.data.origins)}
        tableaux = [
            {
                "input": tableau.input,
                "candidates": list(tableau.candidates),
                "frequencies": list(tableau.frequencies),
                "violations": tableau.violations.tolist(),
                "optimal": self.ranking and list(tableau.optimal(self.ranking.order)),
            }
            for tableau in self.data
        ]
        return fields | {"tableaux": tableaux}


def show(
    source: Source,
    ranking: "ClaimSource | None" = None,
    *,
    solve: bool = False,
    comparative: bool = False,
    inputs: str | Iterable[str] = (),
    brief: bool = False,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Exhibit:
    """The data as tableaux, to print, or to take ``to_latex()`` or ``to_markdown()`` of.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    ranking : Ranking, text or path, optional
        Orders the columns, and brings the pointing hand, fatal marks and shading. It can be in
        any form that :func:`otsolve.verify` takes.
    solve : bool
        Use the ranking that :func:`otsolve.solve` finds for all the data.
    comparative : bool
        Give a row of W and L for each winner–loser pair.
    inputs : str or list of str, optional
        Show only these. Slashes around an input can be left out.
    brief : bool
        Leave out the constraints that decide nothing in a tableau.

    Returns
    -------
    Exhibit

    Examples
    --------
    >>> print(show({"pat": {"☞ pa": {"Max": 1}, "pat": {"NoCoda": 1}}}, "NoCoda >> Max"))
       pat | NoCoda | Max
    ☞  pa  |        | *
       pat | *!     |
    """
    if solve and ranking is not None:
        raise InputError("give --ranking or --solve, not both")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        chosen = _chosen(problem, [inputs] if isinstance(inputs, str) else list(inputs))
        data = chosen.observed if comparative else chosen.data
        notes = chosen.notes if comparative else chosen.data.notes
        if not solve:
            read = None if ranking is None else read_ranking(ranking, problem.constraints)
            return Exhibit(data, read, brief, notes=notes)
        found = solutions.solve(problem.data, given=problem.given, variation=variation)
        return Exhibit(
            data,
            found.ranking,
            brief,
            conflict=found.conflict,
            notes=found.notes,
            stopped=found.stopped,
        )


def _chosen(problem: Problem, inputs: list[str]) -> Problem:
    if not inputs:
        return problem
    tableaux = [tableau for input in inputs for tableau in problem.tableaux.with_input(input)]
    return replace(problem, data=replace(problem.tableaux, tableaux=tuple(tableaux)))
