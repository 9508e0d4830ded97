"""The ``show`` command: the data as tableaux, ready for a paper."""

from dataclasses import dataclass, field, fields, replace
from functools import partial
from math import isfinite
from typing import Any, ClassVar, Unpack

from otsolve.api import solve as solutions
from otsolve.api.harmonic import candidates_needed, solve_harmonic, with_candidates_for
from otsolve.api.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.options import option
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.core.tableaux import Framework, Tableau, Tableaux
from otsolve.formats.claims.reading import ClaimSource, read_grammar
from otsolve.formats.claims.weights import check_framework
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.reading import ReadOptions
from otsolve.grammars import Grammar, StrictRanking, WeightedGrammar
from otsolve.grammars.grammar import table_of
from otsolve.grammars.strict_ranking import best_parse
from otsolve.variation.stored_grammars import grammar_from_json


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
    solution: Result | None = field(default=None, repr=False)
    """The answer of ``solve``, if the grammar was to come from it."""

    @property
    def ranking(self) -> Ranking | None:
        """The grammar's strata, if it has any."""
        return self.grammar.as_ranking() if self.grammar else None

    def to_dataframe(self) -> Any:
        """The data as a pandas table; under a grammar, with ``probability`` and any ``harmony``."""
        frame = self.data.to_dataframe()
        if self.grammar and isinstance(self.data, Tableaux):
            columns = dict(self.grammar.candidate_values(self.data.table))
            columns["probability"] = list(map(float, self.grammar.probabilities(self.data.table)))
            for title, column in columns.items():
                frame.insert(frame.shape[1], title.lower(), column, allow_duplicates=True)
        return frame

    def _json_fields(self) -> dict[str, Any]:
        common: dict[str, Any] = {
            "constraints": self.data.constraints.names,
            "strata": self.ranking,
            "conflict": self.conflict and self.conflict.origins,
        }
        if isinstance(self.grammar, WeightedGrammar):
            common |= {"framework": self.grammar.framework, "weights": self.grammar.by_name()}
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
        if isinstance(grammar, WeightedGrammar):
            harmony = grammar.candidate_values(table)["Harmony"]
            entry["harmony"] = [each if isfinite(each) else None for each in harmony]
        if grammar and not grammar.is_categorical:
            entry["probabilities"] = list(map(float, grammar.probabilities(table)))
        return entry


def show(
    source: Source,
    ranking: "ClaimSource | None" = None,
    *,
    solve: bool = False,
    framework: Framework | None = None,
    comparative: bool = False,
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
        any form that :func:`otsolve.verify` takes. Weights add a column of harmony. A
        probabilistic grammar adds one of probabilities, and the hand marks the most probable.
    solve : bool
        Use the ranking or weights that :func:`otsolve.solve` finds for all the data.
    framework : {"ot", "hg", "maxent"}, optional
        The theory of the numbers, as in :func:`otsolve.verify`; or the one to solve.
    comparative : bool
        Give a row of W and L for each winner–loser pair. Of a form's several parses, the winner
        is the one that the ranking prefers.
    brief : bool
        Leave out the constraints that decide nothing in a tableau.
    faith, given, variation, time_limit, memory_limit
        As for :func:`otsolve.solve`.
    **reading
        Options of :func:`~otsolve.read`. With any tableaux, ``inputs`` shows only those inputs,
        whose slashes can be left out.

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
    check_framework(framework)
    if framework in ("hg", "maxent") and ranking is None and not (solve and framework == "hg"):
        raise InputError(f"{option('framework', framework)} needs weights, as {option('ranking')}")
    inputs = reading.pop("inputs", None) or ()
    shown = [inputs] if isinstance(inputs, str) else list(inputs)
    with limits(time_limit, memory_limit):
        loader = partial(
            load, source, faith=faith, given=given, variation=variation, shown=shown, **reading
        )
        problem = loader(framework=framework or "ot")
        grammar: Grammar | None = None
        found: Result
        if solve and framework == "hg":
            found = weighted = solve_harmonic(problem)
            grammar = weighted.grammar
        elif solve:
            found = ranked = solutions.solve(problem)
            grammar = StrictRanking(ranked.ranking) if ranked.ranking else None
        else:
            notes: tuple[str, ...] = ()
            if ranking is not None:
                claim = read_grammar(ranking, problem, framework, grammar_from_json)
                grammar, notes = claim.grammar, claim.notes
                problem = with_candidates_for(candidates_needed(grammar), problem, loader)
            found = with_remarks(Result(notes=notes), problem, uses_winners=False)
        solution = found if solve else None
        remarks = {each.name: getattr(found, each.name) for each in fields(Result)}
        chosen, strata = _chosen(problem, shown), grammar.as_ranking() if grammar else None
        if grammar and not strata and (comparative or isinstance(chosen.data, ERCSet)):
            raise InputError("only a ranking can evaluate ERCs, and this grammar has none")
        if not comparative or (found.conflict and chosen.hidden):
            return ShowResult(chosen.data, grammar, brief, solution, **remarks)
        remarks["notes"] = found.notes if solve else chosen.notes
        if strata:
            chosen = chosen.with_parses([best_parse(each, strata) for each in chosen.hidden])
        return ShowResult(chosen.observed, grammar, brief, solution, **remarks)


def _chosen(problem: Problem, inputs: list[str]) -> Problem:
    """The problem with only these inputs, or with all if none is named."""
    if not inputs:
        return problem
    inputs = without_markup(inputs, (tableau.input for tableau in problem.tableaux))
    tableaux = [tableau for input in inputs for tableau in problem.tableaux.with_input(input)]
    return replace(problem, data=replace(problem.tableaux, tableaux=tuple(tableaux)))
