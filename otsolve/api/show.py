"""The ``show`` command: the data as tableaux, ready for a paper."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import isfinite
from typing import Any, ClassVar, Unpack

import numpy as np

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.answers.slips import unviolated_constraints
from otsolve.api import solve as solutions
from otsolve.api.outputs import DOCUMENT_FORMATS, format_of
from otsolve.core.candidates import CandidateSet
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.core.tableaux import Tableau, Tableaux, bare_form
from otsolve.formats.claims.claim_sources import ClaimSource, claims_about, only_grammar
from otsolve.formats.claims.kinds import BasisClaim
from otsolve.formats.claims.weight_claims import check_framework
from otsolve.formats.files import FilePath, check_target, write_file
from otsolve.formats.generated.pruning_records import pruning_record
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.labels import overt_form
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.reading import ReadOptions, open_source
from otsolve.grammars import Grammar, StrictRanking, WeightedGrammar
from otsolve.grammars.strict_ranking import best_parse
from otsolve.logic.analyses import analysis_under
from otsolve.logic.wording import in_words
from otsolve.runtime.limits import limits
from otsolve.theories.theory import ask, theory_named
from otsolve.utils.bits import mask_of
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option, refuse_options
from otsolve.variation.stored_grammars import grammar_from_json
from otsolve.verification.basis_verdicts import closest_completion, judge_basis
from otsolve.verification.refinements import depends_on_ties, forced_dominations
from otsolve.verification.solid_lines import arranged, forced_by, forced_within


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
    written: str | None = None
    """The file that the tableaux were written to."""
    remark: str = ""
    """A line under the tableaux."""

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
            "written": self.written,
        }
        if isinstance(self.grammar, WeightedGrammar):
            common |= {"framework": self.grammar.framework, "weights": self.grammar.by_name()}
        if isinstance(self.data, ERCSet):
            return common | {"ercs": self.data.texts, "labels": self.data.origins}
        return common | {"tableaux": map(self._tableau_json, self.data)}

    def _tableau_json(self, tableau: Tableau) -> dict[str, Any]:
        grammar, table = self.grammar, tableau.table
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
    framework: CandidateSet | None = None,
    comparative: bool = False,
    combination: bool = False,
    brief: bool = False,
    constraints: str | Iterable[str] = (),
    candidates: str | Iterable[str] = (),
    letters: bool = False,
    small_caps: bool = False,
    output: FilePath | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> ShowResult:
    """Lay the data out as tableaux, to print or to write to a Word or LaTeX file.

    A solid line parts two constraints only if the data, with any given rankings, force their
    ranking. Under a ranking that gets a winner wrong or has none to get, the lines show the
    ranking as it was stated.

    Parameters
    ----------
    source : path, Tableaux, ERCSet, table or list of ERC strings
        The data, in any form that :func:`~otsolve.read` takes.
    ranking : Ranking, Grammar, text or path, optional
        Orders the columns, and adds the pointing hand, fatal marks and shading. It can be in
        any form that :func:`otsolve.verify` takes. A partial ranking is completed, so as to fit
        the data if it can be. Weights add a column of harmony. A probabilistic grammar adds one
        of probabilities, and the hand marks the most probable.
    solve : bool
        Use the ranking or weights that :func:`otsolve.solve` finds for all the data.
    framework : {"ot", "hg", "maxent"}, optional
        The theory of the numbers, as in :func:`otsolve.verify`; or the one to solve.
    comparative : bool
        Give a row of W and L for each winner–loser pair. Of a form's several parses, the winner
        is the one that the ranking prefers.
    combination : bool
        Put W or L beside a loser's stars, where the constraint prefers the winner or the loser.
    brief : bool
        Keep only the constraints that rule out a candidate or prefer a loser.
    constraints, candidates : str or list of str, optional
        Print only these constraints, or only these candidates and the winners. Those left out
        still take part in the evaluation.
    letters : bool
        Letter the candidates a., b., c.
    small_caps : bool
        Set the constraints' names in small capitals, in Word, LaTeX and HTML.
    output : path, optional
        A ``.docx``, ``.tex``, ``.md`` or ``.html`` file to write the tableaux to.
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
    if comparative and combination:
        raise InputError(
            f"give {option('comparative', True)} or {option('combination', True)}, not both"
        )
    medium = None if output is None else DOCUMENT_FORMATS[format_of(output, list(DOCUMENT_FORMATS))]
    shown = _names(reading.pop("inputs", None) or ())
    with limits(time_limit, memory_limit):
        opened = open_source(source, reading)
        problem = to_fit = load(
            opened,
            framework=framework or "ot",
            faith=faith,
            given=given,
            variation=variation,
            shown=shown,
            **reading,
        )
        is_claim_file = isinstance(ranking, str | os.PathLike) and os.path.isfile(ranking)
        paths = [*problem.data.paths, *[str(ranking)] * is_claim_file]
        if output is not None:
            check_target(output, paths)
        if shown and is_system(opened.content):
            to_fit = _without_extra_inputs(problem, shown)
        grammar: Grammar | None = None
        stated: ERCSet | None = None
        found: Result
        if solve and framework == "hg":
            found = weighted = ask(theory_named("hg", "solve"), "solve", to_fit, {})
            grammar = weighted.grammar
        elif solve:
            found = ranked = solutions.solve(to_fit)
            grammar = StrictRanking(ranked.ranking) if ranked.ranking else None
        else:
            notes: tuple[str, ...] = ()
            if ranking is not None:
                grammar, stated, notes = _stated_grammar(ranking, problem, framework)
                problem = problem.with_candidates(grammar.needs)
            found = with_remarks(Result(notes=notes), problem, uses_winners=False)
        if solve and to_fit is not problem:  # An input that is only shown may violate more.
            outdated = list(unviolated_constraints(to_fit))
            others = (each for each in found.warnings if each not in outdated)
            found = replace(found, warnings=(*others, *unviolated_constraints(problem)))
        chosen, strata = _chosen(problem, shown), grammar.as_ranking() if grammar else None
        if grammar and not strata and (comparative or isinstance(chosen.data, ERCSet)):
            raise InputError("rows of W and L (ERCs) need a ranking, and this grammar has none")
        if not solve and grammar and not strata:
            refuse_options("is for rankings, and this grammar has none", given=given)
        if not (solve or stated is not None or _has_winners(problem)):
            refuse_options("needs winners, or a partial ranking to complete", given=given)
        result = ShowResult(
            chosen.data,
            grammar,
            brief,
            found if solve else None,
            combination=combination,
            letters=letters,
            small_caps=small_caps,
            columns=_columns(problem, _names(constraints)),
            **{each.name: getattr(found, each.name) for each in fields(Result)},
        )
        if combination and not (chosen.tableaux.observations or grammar or found.conflict):
            raise InputError(
                f"{option('combination', True)} compares each candidate with the winner, so mark "
                f"the winners or give {option('ranking')}"
            )
        if comparative and not (found.conflict and chosen.hidden):
            result = _comparative(result, chosen)
        if candidates:
            result = _with_candidates(result, _names(candidates), keep_all=bool(shown))
        if strata:
            result = _with_lines(result, strata, problem, stated)
        elif not grammar and _has_winners(problem):
            result = replace(result, dominations=forced_by(problem))
        if problem.given and result.dominations and (solve or _has_winners(problem)):
            result = result._noting("Solid lines rest on the given rankings too.")
        result = _noting_hidden_decisions(result)
        if output is None or result.refuted:
            return result
        # The file holds the tableaux alone. Remarks on the data are for whoever ran the command.
        record = pruning_record(result.data) if medium in ("word", "markdown") else ""
        bare = replace(result, warnings=(), notes=(), read=None, remark=record)
        content = bare._display("render", medium)
        write_file(output, content if isinstance(content, bytes) else content + "\n", paths)
        if medium == "word" and (losses := _losses(result)):
            result = result._noting(f"Read back as data, the file will differ: {losses}.")
        return replace(result, written=os.fspath(output))


def _losses(result: ShowResult) -> str:
    """What the printed tableaux do not record of the data, apart from what was left out."""
    if not isinstance(data := result.data, Tableaux):
        return ""
    losses = []
    if any(tableau.overt != tuple(map(overt_form, tableau.candidates)) for tableau in data):
        losses.append("it has the parses, but not their overt forms")
    if result.grammar and not set(result.grammar.most_probable(data.table)) <= set(
        np.flatnonzero([frequency for tableau in data for frequency in tableau.frequencies])
    ):
        losses.append("some candidates with a hand are predicted, and were not observed")
    return "; ".join(losses)


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _has_winners(problem: Problem) -> bool:
    """Whether the data set any condition that a single ranking could meet."""
    if isinstance(problem.data, ERCSet):
        return True
    is_refused = problem.varying and problem.variation == "refuse"
    return not is_refused and bool(problem.observations)


def _without_extra_inputs(problem: Problem, shown: list[str]) -> Problem:
    """A system's data without the inputs that it generated only so that they could be shown."""
    data, extra = problem.tableaux, {tableau.input for tableau in _chosen(problem, shown).tableaux}
    kept = [t for t in data if t.observed or t.input in data.base_lengths or t.input not in extra]
    return replace(problem, data=replace(data, tableaux=tuple(kept))) if kept else problem


def _stated_grammar(
    source: ClaimSource, problem: Problem, framework: CandidateSet | None
) -> tuple[Grammar, ERCSet | None, tuple[str, ...]]:
    """The grammar to evaluate by, the partial ranking that it completes if any, and notes."""
    claims = claims_about(problem, source, framework, False, "the ranking", grammar_from_json)
    if len(claims) > 1 or not isinstance(claim := claims[0], BasisClaim):
        whole = only_grammar(claims)
        return whole.grammar, None, whole.notes
    stated = claim.ercs + problem.given
    if not is_consistent(stated):
        raise InputError("no ranking agrees with this one and the given ones", file=claim.label)
    completion, note = rcd_strata(stated), "each constraint was put as high as it allows."
    if _has_winners(problem):
        verdict = judge_basis(problem, claim.ercs, claim.label, partial=True)
        completion = verdict.completion or closest_completion(problem, stated)
        missing = "; ".join(in_words(row, problem.constraints) for row in verdict.missing)
        note = {
            "all": "every way to complete it fits the data.",
            "some": f"only some ways to complete it fit the data, so this was added: {missing}.",
            "none": "no way to complete it fits the data, and this one keeps what winners it can.",
        }[verdict.completions]
    return StrictRanking(completion), stated, (*claim.notes, f"The ranking is partial; {note}")


def _columns(problem: Problem, names: list[str]) -> tuple[int, ...] | None:
    names = without_markup(names, problem.constraints.names)
    return tuple(dict.fromkeys(map(problem.constraints.position, names))) or None


def _comparative(result: ShowResult, chosen: Problem) -> ShowResult:
    """The result with a row for each winner–loser pair, under the parses that it prefers."""
    notes = tuple(dict.fromkeys((*(() if result.solution else chosen.notes), *result.notes)))
    if strata := result.ranking:
        chosen = chosen.with_parses([best_parse(each, strata) for each in chosen.hidden])
    return replace(result, data=chosen.observed, notes=notes)


def _with_candidates(result: ShowResult, names: list[str], keep_all: bool) -> ShowResult:
    """Choose candidates. A tableau with none of them goes, or with ``keep_all`` stays whole."""
    data = result.data
    if isinstance(data, ERCSet):
        pairs = [row.origin for row in data if isinstance(row.origin, Pair)]
        known = [form for pair in pairs for form in (pair.winner, pair.loser)]
    else:
        known = [form for tableau in data for form in tableau.candidates]
    wanted = set()
    for name in without_markup(names, known):
        exact = {name}.intersection(known)
        if not (found := exact or {form for form in known if bare_form(form) == bare_form(name)}):
            raise InputError(f"there is no candidate {name!r} among {listed(known) or 'the rows'}")
        wanted |= found
    if isinstance(data, ERCSet):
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


def _with_lines(
    result: ShowResult, strata: Ranking, problem: Problem, stated: ERCSet | None
) -> ShowResult:
    """Settle where the lines are solid, and move tied columns so that more of them show."""
    if (result.solution or _has_winners(problem)) and analysis_under(problem, strata.order):
        solid = forced_within(strata, problem)
    elif stated is not None:
        solid = forced_dominations(stated)
    else:
        return result
    result, data = replace(result, dominations=solid), result.data
    if isinstance(data, ERCSet):
        order_matters = bool(strata.failures(data))
    else:
        order_matters = any(depends_on_ties(tableau, strata) for tableau in data)
    if order_matters or not isinstance(result.grammar, StrictRanking):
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


def _chosen(problem: Problem, inputs: list[str]) -> Problem:
    """The problem with only these inputs, or with all if none is named."""
    if not inputs:
        return problem
    inputs = without_markup(inputs, (tableau.input for tableau in problem.tableaux))
    tableaux = [tableau for input in inputs for tableau in problem.tableaux.with_input(input)]
    return replace(problem, data=replace(problem.tableaux, tableaux=tuple(tableaux)))
