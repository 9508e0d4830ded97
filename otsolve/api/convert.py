"""The ``convert`` command: write data in another program's format."""

import logging
import os
from dataclasses import replace
from typing import Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.api.outputs import DOCUMENT_FORMATS
from otsolve.core.candidates import CandidateSet
from otsolve.core.problems import Problem, Variation
from otsolve.formats.claims.claim_sources import ClaimSource, read_grammar
from otsolve.formats.claims.weight_claims import check_framework
from otsolve.formats.files import FilePath, check_target, write_file
from otsolve.formats.loading import Faith, Given, ReadOptions, Source, load
from otsolve.formats.writers.conversion import (
    WITH_GRAMMAR,
    Conversion,
    Format,
    choose_format,
    convert_problem,
)
from otsolve.grammars import Grammar, StrictRanking
from otsolve.logic.entailment import fitting_ranking
from otsolve.runtime.limits import limits
from otsolve.theories.theory import ask, theory_named
from otsolve.utils.errors import InputError
from otsolve.utils.options import option


def convert(
    source: Source,
    output: FilePath,
    *,
    to: Format | None = None,
    ranking: "ClaimSource | None" = None,
    framework: CandidateSet | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Conversion:
    """Write the same data for another program.

    The file is written whole or not at all, and never over a file that was read.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or table
        Anything that :func:`read` takes.
    output : path
        The file to write, or ``"-"`` for standard output.
    to : str, optional
        ``otsoft``, ``maxent``, ``xlsx``, ``otworkplace``, ``praat``, ``pairs``, ``collection``,
        ``erc``, ``apriori`` or ``dimacs``. By default the suffix of ``output`` decides.
    ranking : Ranking, Grammar, text or path, optional
        The ranking, ranking values or weights that a Praat grammar is to have, in any form that
        :func:`verify` takes; by default a ranking that fits, if any does.
    framework : {"ot", "hg", "maxent"}, optional
        The theory of those numbers, as in :func:`verify`. Without them, ``hg`` gives a Praat
        grammar the least weights that fit. A system gives this theory's contenders: by default
        those of OT, or every candidate for the format ``maxent``.
    faith, given, variation, time_limit, memory_limit
        As for every command. Tableaux keep all their frequencies unless ``variation`` is set.
    **reading
        The options of :func:`read`.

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
    check_framework(framework)
    if os.path.splitext(output)[1].lower()[1:] in DOCUMENT_FORMATS:
        cause = "convert writes data for other programs; for tableaux to print, use show"
        raise InputError(f"{cause} with {option('output', os.fspath(output))}")
    with limits(time_limit, memory_limit):
        problem = load(
            source,
            framework=framework or "ot",
            faith=faith,
            given=given,
            variation=variation,
            **reading,
        )
        check_target(output, problem.data.paths)
        format = choose_format(problem, output, to)
        if format == "maxent" and framework is None:
            try:
                problem = problem.with_candidates("maxent")
            except InputError:
                if to:  # A suffix alone may ask for any table, and its header will say what it has.
                    raise
        grammar: Grammar | None = None
        notes: tuple[str, ...] = ()
        if ranking is not None:
            if isinstance(ranking, str | os.PathLike) and os.path.isfile(ranking):
                check_target(output, [ranking])
            claim = read_grammar(ranking, problem, framework)
            grammar, notes = claim.grammar, claim.notes
            problem = problem.with_candidates(grammar.needs)
        elif format in WITH_GRAMMAR:
            grammar = _fitting_grammar(problem, framework)
        conversion, content = convert_problem(problem, output, to, grammar)
        conversion = replace(conversion, notes=notes + conversion.notes)
        uses_winners = format in ("erc", "dimacs") or problem.variation != "refuse"
        conversion = with_remarks(conversion, problem, uses_winners=uses_winners)
        write_file(output, content, problem.data.paths)
    return conversion


def _fitting_grammar(problem: Problem, framework: CandidateSet | None) -> Grammar | None:
    """The grammar to write where the writer's own choice, by RCD, will not do."""
    if framework == "hg" and (
        weights := ask(theory_named("hg", "solve"), "solve", problem, {}).grammar
    ):
        return weights
    if framework in ("hg", "maxent"):
        cause = "no weights fit the data" if framework == "hg" else "MaxEnt needs weights"
        raise InputError(f"{cause}; give some with {option('ranking')}", file=problem.file)
    varies = problem.varying and problem.variation == "refuse"
    ranking = None if varies or not problem.has_hidden_structure else fitting_ranking(problem)
    return StrictRanking(ranking) if ranking else None


def write(
    data: Source,
    path: FilePath,
    *,
    to: Format | None = None,
    ranking: "ClaimSource | None" = None,
    framework: CandidateSet | None = None,
    **reading: Unpack[ReadOptions],
) -> Conversion:
    """Save tableaux or ERCs as :func:`convert` does, and log a warning for each of its notes.

    Parameters
    ----------
    data : Tableaux, ERCSet, path or table
        Anything that :func:`read` takes.
    path : path
        The file to write.
    to, ranking, framework, **reading
        As for :func:`convert`.

    Returns
    -------
    Conversion
        The path and format of the file.

    Examples
    --------
    >>> import otsolve, tempfile
    >>> ercs = otsolve.ERCSet(["WeL", "eWL"], ["Max", "Dep", "NoCoda"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     otsolve.read(write(ercs, f"{folder}/codas.xlsx").path) == ercs
    True
    """
    conversion = convert(data, path, to=to, ranking=ranking, framework=framework, **reading)
    for note in conversion.notes:
        logging.getLogger("otsolve").warning("%s: %s", conversion.path, note)
    return conversion
