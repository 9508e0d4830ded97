"""The result of ``show``, and the steps that choose what it holds.

A result begins with its grammar, if any. Then come the choice of inputs, rows of W and L, the
choice of candidates, and last the solid lines.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

from otsolve.answers.remarks import unviolated_constraints, with_remarks
from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking, in_words
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.core.tableaux import Tableau, Tableaux, bare_form
from otsolve.grammars import Grammar, StrictRanking
from otsolve.grammars.strict_ranking import best_parse
from otsolve.logic.analyses import analysis_under
from otsolve.theories.theory import Theory, ask
from otsolve.utils.bits import mask_of
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.records import Forwarded
from otsolve.verification.basis_verdicts import closest_completion, judge_basis
from otsolve.verification.claims import BasisClaim
from otsolve.verification.grammar_verdicts import weights_by_name
from otsolve.verification.refinements import depends_on_ties, forced_dominations
from otsolve.verification.solid_lines import arranged, forced_within


@dataclass(frozen=True)
class ShowResult(Result):
    """Tableaux or a comparative tableau to print, evaluated by a grammar if there is one."""

    view: ClassVar[str] = "show"
    json_fields = "constraints strata written framework? weights? ercs? labels? tableaux?"

    data: Tableaux | ERCSet
    """What is shown."""
    grammar: Grammar | None = None
    """What evaluates it."""
    brief: bool = False
    """Whether constraints that decide nothing are left out."""
    solution: Result | None = field(default=None, repr=False)
    """The answer of ``solve``, if the grammar was to come from it."""
    combination: bool = False
    """Whether W and L stand beside the stars."""
    letters: bool = False
    """Whether the candidates are lettered."""
    small_caps: bool = False
    """Whether the constraints' names are in small capitals."""
    columns: tuple[int, ...] | None = None
    """The positions of the constraints that were chosen, if any were."""
    rows: Mapping[int, list[int]] = field(default_factory=dict, repr=False)
    """By tableau, the rows of the candidates that were chosen, if any were."""
    dominations: tuple[int, ...] | None = field(default=None, repr=False)
    """For each constraint, the set from which a solid line parts it; by default, lower strata."""
    arrangement: Ranking | None = field(default=None, repr=False)
    """The order of the columns, if tied ones were moved to bring out the solid lines."""
    framework: str | None = None
    """The name of the theory of the grammar's weights, if it has any."""
    stated: ERCSet | None = field(default=None, repr=False)
    """The partial ranking that the grammar completes, with the given rankings."""
    written: str | None = None
    """The file that the tableaux were written to."""
    remark: str = ""
    """A line under the tableaux."""

    @property
    def ranking(self) -> Ranking | None:
        """The grammar's strata, if it has any."""
        return self.grammar.as_ranking() if self.grammar else None

    strata = ranking

    constraints = Forwarded[tuple[str, ...]]("data.constraints.names")
    """The names of all the constraints."""

    @property
    def weights(self) -> dict[str, float] | None:
        """Each constraint's weight, if the grammar has weights."""
        return weights_by_name(self.grammar) if self.grammar else None

    @property
    def ercs(self) -> tuple[str, ...] | None:
        """The rows of a comparative tableau."""
        return self.data.texts if isinstance(self.data, ERCSet) else None

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The label of each of those rows."""
        return self.data.origins if isinstance(self.data, ERCSet) else None

    @property
    def tableaux(self) -> list[dict[str, Any]] | None:
        """Each tableau of violations as a dict, with what the grammar makes of its candidates."""
        return None if isinstance(self.data, ERCSet) else list(map(self._entry, self.data))

    def to_dataframe(self) -> Any:
        """The data as a pandas table; under a grammar, with ``probability`` and any ``harmony``."""
        frame = self.data.to_dataframe()
        if self.grammar and isinstance(self.data, Tableaux):
            columns = dict(self.grammar.candidate_values(self.data.table))
            columns["probability"] = list(map(float, self.grammar.probabilities(self.data.table)))
            for title, column in columns.items():
                frame.insert(frame.shape[1], title.lower(), column, allow_duplicates=True)
        return frame

    def _entry(self, tableau: Tableau) -> dict[str, Any]:
        grammar, table = self.grammar, tableau.table
        entry: dict[str, Any] = {
            "input": tableau.input,
            "candidates": tableau.candidates,
            "frequencies": tableau.frequencies,
            "violations": tableau.violations.tolist(),
            "optimal": grammar and grammar.most_probable(table).tolist(),
        }
        for title, column in (grammar.candidate_values(table) if grammar else {}).items():
            entry[title.lower()] = list(map(float, column))
        if grammar and not grammar.is_categorical:
            entry["probabilities"] = list(map(float, grammar.probabilities(table)))
        return entry


def has_winners(problem: Problem) -> bool:
    """Whether the data set any condition that a single ranking could meet."""
    if isinstance(problem.data, ERCSet):
        return True
    return not problem.varies and bool(problem.observations)


def under_grammar(problem: Problem, grammar: Grammar | None, **details: Any) -> ShowResult:
    """The data under a grammar, or under none. ``details`` are further fields of the result."""
    return with_remarks(ShowResult(problem.data, grammar, **details), problem, uses_winners=False)


def under_solution(problem: Problem, theory: Theory, inputs: list[str]) -> ShowResult:
    """The data under the grammar that a theory finds for them.

    Those of ``inputs`` that a system generated only so that they could be shown play no part.
    """
    to_fit = problem
    if inputs and problem.regenerate:
        data, extra = problem.tableaux, {t.input for t in with_inputs(problem, inputs).tableaux}
        kept = [
            t for t in data if t.observed or t.input in data.base_lengths or t.input not in extra
        ]
        to_fit = replace(problem, data=replace(data, tableaux=tuple(kept))) if kept else problem
    found = ask(theory, "solve", to_fit, {})
    remarks = {each.name: getattr(found, each.name) for each in fields(Result)}
    if to_fit is not problem:  # An input that is only shown may violate more constraints.
        outdated = list(unviolated_constraints(to_fit))
        others = (each for each in found.warnings if each not in outdated)
        remarks["warnings"] = (*others, *unviolated_constraints(problem))
    framework = theory.name if found.grammar and theory.numbers == "weights" else None
    return ShowResult(problem.data, found.grammar, solution=found, framework=framework, **remarks)


def under_partial_ranking(problem: Problem, claim: BasisClaim) -> ShowResult:
    """The data under a completion of a partial ranking; one that fits them, if any does."""
    stated = claim.ercs + problem.given
    if not is_consistent(stated):
        raise InputError("no ranking agrees with this one and the given ones", file=claim.label)
    completion, note = rcd_strata(stated), "each constraint was put as high as it allows."
    if has_winners(problem):
        verdict = judge_basis(problem, claim.ercs, claim.label, partial=True)
        completion = verdict.completion or closest_completion(problem, stated)
        missing = "; ".join(in_words(row, problem.constraints) for row in verdict.missing)
        note = {
            "all": "every way to complete it fits the data.",
            "some": f"only some ways to complete it fit the data, so this was added: {missing}.",
            "none": "no way to complete it fits the data, and this one keeps what winners it can.",
        }[verdict.completions]
    notes = (*claim.notes, f"The ranking is partial; {note}")
    return under_grammar(problem, StrictRanking(completion), stated=stated, notes=notes)


def with_inputs(problem: Problem, inputs: list[str]) -> Problem:
    """The problem with only these inputs, or with all if none is named."""
    if not inputs:
        return problem
    tableaux = [tableau for input in inputs for tableau in problem.tableaux.with_input(input)]
    return replace(problem, data=replace(problem.tableaux, tableaux=tuple(tableaux)))


def as_comparative(result: ShowResult, chosen: Problem) -> ShowResult:
    """The result with a row for each winner–loser pair, under the parses that it prefers."""
    if result.conflict and chosen.hidden:
        return result
    notes = tuple(dict.fromkeys((*(() if result.solution else chosen.notes), *result.notes)))
    if strata := result.ranking:
        chosen = chosen.with_parses([best_parse(each, strata) for each in chosen.hidden])
    return replace(result, data=chosen.observed, notes=notes)


def candidate_labels(data: Tableaux | ERCSet) -> list[str]:
    """The candidates of all the tableaux, or the winner and loser of each pair."""
    if isinstance(data, ERCSet):
        return [form for row in data if isinstance(row.origin, Pair) for form in row.origin[1:]]
    return [form for tableau in data for form in tableau.candidates]


def with_candidates(result: ShowResult, names: list[str], keep_all: bool) -> ShowResult:
    """Choose candidates. A tableau with none of them goes, or with ``keep_all`` stays whole."""
    data, known, wanted = result.data, candidate_labels(result.data), set()
    for name in names:
        exact = {name}.intersection(known)
        if not (found := exact or {form for form in known if bare_form(form) == bare_form(name)}):
            raise InputError(f"there is no candidate {name!r} among {listed(known) or 'the rows'}")
        wanted |= found
    if isinstance(data, ERCSet):
        pairs = [row.origin for row in data if isinstance(row.origin, Pair)]
        named = {pair.input for pair in pairs if pair.loser in wanted}
        kept = {p for p in pairs if p.loser in wanted or (keep_all and p.input not in named)}
        return replace(result, data=data.with_rows(row for row in data if row.origin in kept))
    tableaux = [t for t in data if keep_all or not wanted.isdisjoint(t.candidates)]
    rows = ([r for r, form in enumerate(t.candidates) if form in wanted] for t in tableaux)
    return replace(
        result,
        data=replace(data, tableaux=tuple(tableaux)),
        rows={position: own for position, own in enumerate(rows) if own},
    )


def with_lines(result: ShowResult, problem: Problem) -> ShowResult:
    """The result with its solid lines, and with notes on what the tableaux do not show."""
    strata, solid = result.ranking, None
    rests_on_data = bool(result.solution) or has_winners(problem)
    if strata and rests_on_data and analysis_under(problem, strata.order):
        solid = forced_within(strata, problem)
    elif result.stated is not None:
        solid = forced_dominations(result.stated)
    elif not result.grammar and has_winners(problem) and is_consistent(problem.certain):
        solid = forced_dominations(problem.certain)
    result = replace(result, dominations=solid)
    if solid and strata:
        result = _arranged(result, strata, solid)
    if solid and problem.given and rests_on_data:
        result = result._noting("Solid lines rest on the given rankings too.")
    return _noting_hidden_decisions(result)


def _arranged(result: ShowResult, strata: Ranking, solid: tuple[int, ...]) -> ShowResult:
    """The result with tied columns moved so that more lines show, if that changes no winner."""
    data = result.data
    if isinstance(data, ERCSet):
        order_matters = bool(strata.failures(data))
    else:
        order_matters = any(depends_on_ties(tableau, strata) for tableau in data)
    if order_matters or result.grammar != StrictRanking(strata):
        return result
    shown = mask_of(result.columns or range(len(solid)))
    return replace(result, arrangement=arranged(strata, solid, shown))


def _noting_hidden_decisions(result: ShowResult) -> ShowResult:
    """Say so if a candidate is ruled out by a constraint that was not chosen."""
    data, ranking = result.data, result.arrangement or result.ranking
    if not (result.columns and ranking and isinstance(data, Tableaux)):
        return result
    deciding = 0
    for position, tableau in enumerate(data):
        marks = tableau.violations[:, ranking.order]
        winner = marks[tableau.optimal(ranking.order)[0]]
        differs = marks[result.rows.get(position, slice(None))] != winner
        places = differs.argmax(axis=1)[differs.any(axis=1)]
        deciding |= mask_of(ranking.order[place] for place in places)
    if names := data.constraints.names_of(deciding & ~mask_of(result.columns)):
        return result._noting(f"Left out, though they rule out a candidate shown: {listed(names)}.")
    return result
