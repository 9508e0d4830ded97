"""The ``show`` command: the data as tableaux, ready for a paper."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Unpack

from otsolve.api import solve as solutions
from otsolve.api.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.options import option
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats.claims.reading import ClaimSource, read_grammar
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.reading import ReadOptions
from otsolve.grammars import Grammar, StrictRanking
from otsolve.grammars.grammar import table_of


@dataclass(frozen=True)
class ShowResult(Result):
    """Tableaux or a comparative tableau to print, evaluated by a grammar if there is one."""

    view: ClassVar[str] = "show"

    data: Tableaux | ERCSet
    """What is shown."""
    grammar: Grammar | None = None
    """What evaluates it."""
    brief: bool = False
    """Whether constraints that decide nothing are left out."""

    @property
    def ranking(self) -> Ranking | None:
        """The grammar's strata, if it has any."""
        return self.grammar.as_ranking() if self.grammar else None

    def to_dataframe(self) -> Any:
        """The data as a pandas table; under a grammar, with each candidate's ``probability``."""
        frame = self.data.to_dataframe()
        if self.grammar and isinstance(self.data, Tableaux):
            shares = list(map(float, self.grammar.probabilities(self.data.table)))
            frame.insert(frame.shape[1], "probability", shares, allow_duplicates=True)
        return frame

    def _json_fields(self) -> dict[str, Any]:
        common: dict[str, Any] = {
            "constraints": self.data.constraints.names,
            "strata": self.ranking,
            "conflict": self.conflict and self.conflict.origins,
        }
        if isinstance(self.data, ERCSet):
            return common | {"ercs": self.data.texts, "labels": self.data.origins}
        return common | {"tableaux": map(self._tableau_json, self.data)}

    def _tableau_json(self, tableau: Tableau) -> dict[str, Any]:
        grammar, table = self.grammar, table_of(tableau)
        entry: dict[str, Any] = {
            "input": tableau.input,
            "candidates": tableau.candidates,
            "frequencies": tableau.frequencies,
            "violations": tableau.violations.tolist(),
            "optimal": grammar and grammar.most_probable(table).tolist(),
        }
        if grammar and not grammar.is_categorical:
            entry["probabilities"] = list(map(float, grammar.probabilities(table)))
        return entry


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
    **reading: Unpack[ReadOptions],
) -> ShowResult:
    """Lay the data out as tableaux, for ``print``, ``to_latex()`` or ``to_markdown()``.

    Parameters
    ----------
    source : path, Tableaux, ERCSet, table or list of ERC strings
        The data, in any form that :func:`~otsolve.read` takes.
    ranking : Ranking, Grammar, text or path, optional
        Orders the columns, and adds the pointing hand, fatal marks and shading. It can be in
        any form that :func:`otsolve.verify` takes. A probabilistic grammar adds a column of
        probabilities, and the hand marks the most probable candidate.
    solve : bool
        Use the ranking that :func:`otsolve.solve` finds for all the data.
    comparative : bool
        Give a row of W and L for each winner–loser pair.
    inputs : str or list of str, optional
        Show only these. Slashes around an input can be left out.
    brief : bool
        Leave out the constraints that decide nothing in a tableau.
    faith, given, variation, time_limit, memory_limit
        As for :func:`otsolve.solve`.
    **reading
        Options of :func:`~otsolve.read`.

    Returns
    -------
    ShowResult

    Examples
    --------
    >>> print(show({"pat": {"☞ pa": {"Max": 1}, "pat": {"NoCoda": 1}}}, "NoCoda >> Max"))
       pat | NoCoda | Max
    ☞  pa  |        | *
       pat | *!     |...
    """
    if solve and ranking is not None:
        raise InputError(f"give {option('ranking')} or {option('solve', True)}, not both")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation, **reading)
        chosen = _chosen(problem, [inputs] if isinstance(inputs, str) else list(inputs))
        data = chosen.observed if comparative else chosen.data
        if solve:
            found = solutions.solve(problem)
            remarks = {each.name: getattr(found, each.name) for each in fields(Result)}
            best = StrictRanking(found.ranking) if found.ranking else None
            return ShowResult(data, best, brief, **remarks)
        grammar = None if ranking is None else read_grammar(ranking, problem)
        if grammar and not grammar.as_ranking() and isinstance(data, ERCSet):
            raise InputError("only a ranking can evaluate ERCs, and this grammar has none")
        result = with_remarks(ShowResult(data, grammar, brief), problem, uses_winners=False)
        return replace(result, notes=chosen.notes) if comparative else result


def _chosen(problem: Problem, inputs: list[str]) -> Problem:
    """The problem with only these inputs, or with all if none is named."""
    if not inputs:
        return problem
    inputs = without_markup(inputs, (tableau.input for tableau in problem.tableaux))
    tableaux = [tableau for input in inputs for tableau in problem.tableaux.with_input(input)]
    return replace(problem, data=replace(problem.tableaux, tableaux=tuple(tableaux)))
