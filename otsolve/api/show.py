"""The ``show`` command: the data as tableaux, ready for a paper."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

import numpy as np

from otsolve.api.command import DOCUMENT_FORMATS, command, format_of
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims.claim_sources import (
    ClaimSource,
    claim_files,
    claims_about,
    only_grammar,
)
from otsolve.formats.claims.number_claims import chosen_theory
from otsolve.formats.files import FilePath, check_target, write_file
from otsolve.formats.generated.pruning_records import pruning_record
from otsolve.formats.labels import overt_form
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.formats.praat.markup import without_markup
from otsolve.theories.theory import Theory, theory_named
from otsolve.utils.errors import InputError
from otsolve.utils.options import option, refuse_options
from otsolve.verification import shown_tableaux as shown
from otsolve.verification.claims import BasisClaim
from otsolve.verification.shown_tableaux import ShowResult


@command
def show(
    source: Source,
    ranking: "ClaimSource | None" = None,
    *,
    solve: bool = False,
    framework: str | None = None,
    comparative: bool = False,
    combination: bool = False,
    brief: bool = False,
    constraints: str | Iterable[str] = (),
    candidates: str | Iterable[str] = (),
    letters: bool = False,
    small_caps: bool = False,
    output: FilePath | None = None,
    **options: Unpack[LoadOptions],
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
    framework : str, optional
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
    inputs : str or list of str, optional
        Show only these inputs, whose slashes can be left out.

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
    theory = theory_named(framework or "ot", "solve") if solve else chosen_theory(framework)
    _refuse_clashes(theory, ranking is not None, solve, comparative, combination)
    inputs = _names(options.pop("inputs", None) or ())
    problem = load(source, framework=theory.needs if theory else "ot", shown=inputs, **options)
    inputs = inputs and without_markup(inputs, (tableau.input for tableau in problem.tableaux))
    sources = [*problem.data.paths, *claim_files(ranking)]
    if output is not None:
        medium = DOCUMENT_FORMATS[format_of(output, list(DOCUMENT_FORMATS))]
        check_target(output, sources)

    if solve and theory:
        result = shown.under_solution(problem, theory, inputs)
    elif ranking is not None:
        first, *others = claims = claims_about(problem, ranking, theory, called="the ranking")
        if isinstance(first, BasisClaim) and not others:
            result = shown.under_partial_ranking(problem, first)
        else:
            claim = only_grammar(claims).for_data(problem.varies)
            problem = problem.with_candidates(claim.grammar.needs)
            result = shown.under_grammar(
                problem, claim.grammar, framework=claim.framework, notes=claim.notes
            )
    else:
        result = shown.under_grammar(problem, None)

    chosen = shown.with_inputs(problem, inputs)
    names = without_markup(_names(constraints), problem.constraints.names)
    result = replace(
        result,
        data=chosen.data,
        columns=tuple(dict.fromkeys(map(problem.constraints.position, names))) or None,
        brief=brief,
        combination=combination,
        letters=letters,
        small_caps=small_caps,
    )
    _refuse_unusable(result, problem, comparative, options.get("given"))
    if comparative:
        result = shown.as_comparative(result, chosen)
    if candidates:
        names = without_markup(_names(candidates), shown.candidate_labels(result.data))
        result = shown.with_candidates(result, names, keep_all=bool(inputs))
    result = shown.with_lines(result, problem)
    return result if output is None or result.refuted else _written(result, output, medium, sources)


def _refuse_clashes(
    theory: Theory | None, has_ranking: bool, solve: bool, comparative: bool, combination: bool
) -> None:
    """Refuse options that do not go together, whatever the data."""
    if has_ranking and solve:
        raise InputError(f"give {option('ranking')} or {option('solve', True)}, not both")
    if comparative and combination:
        both = option("comparative", True), option("combination", True)
        raise InputError(f"give {' or '.join(both)}, not both")
    if theory and theory.numbers == "weights" and not (has_ranking or solve):
        raise InputError(
            f"{option('framework', theory.name)} needs weights, as {option('ranking')}"
        )


def _refuse_unusable(
    result: ShowResult, problem: Problem, comparative: bool, given: object
) -> None:
    """Refuse an option that needs a ranking or winners, where there are none."""
    if result.grammar and not result.ranking:
        if comparative or isinstance(result.data, ERCSet):
            raise InputError("rows of W and L (ERCs) need a ranking, and this grammar has none")
        if not result.solution:
            refuse_options("is for rankings, and this grammar has none", given=given)
    if not (result.solution or result.stated is not None or shown.has_winners(problem)):
        refuse_options("needs winners, or a partial ranking to complete", given=given)
    if result.combination:
        tableaux = replace(problem, data=result.data).tableaux
        if not (tableaux.observations or result.grammar or result.conflict):
            raise InputError(
                f"{option('combination', True)} compares each candidate with the winner, so mark "
                f"the winners or give {option('ranking')}"
            )


def _written(result: ShowResult, output: FilePath, medium: str, sources: list[str]) -> ShowResult:
    """Write the tableaux alone, and return the result with its remarks for whoever asked."""
    record = pruning_record(result.data) if medium in ("word", "markdown") else ""
    bare = replace(result, warnings=(), notes=(), read=None, remark=record)
    content = bare._display("render", medium)
    write_file(output, content if isinstance(content, bytes) else content + "\n", sources)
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
