"""The ``convert`` command: write data in another program's format."""

import logging
import os
from typing import Any, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.api.command import DOCUMENT_FORMATS, command
from otsolve.core.candidates import ALL
from otsolve.core.problems import Problem
from otsolve.formats.claims.claim_sources import (
    ClaimSource,
    claim_files,
    claims_about,
    only_grammar,
)
from otsolve.formats.claims.number_claims import chosen_theory
from otsolve.formats.files import FilePath, check_target, write_file
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.formats.writers.conversion import (
    WITH_GRAMMAR,
    Conversion,
    Format,
    choose_format,
    convert_problem,
)
from otsolve.grammars import Grammar
from otsolve.theories.theory import Theory, ask, theories_for
from otsolve.utils.errors import InputError
from otsolve.utils.options import option


@command
def convert(
    source: Source,
    output: FilePath,
    *,
    to: Format | None = None,
    ranking: "ClaimSource | None" = None,
    framework: str | None = None,
    **options: Unpack[LoadOptions],
) -> Conversion:
    """Write the same data for another program.

    The file is written whole or not at all, and never over a file that was read. Tableaux keep all
    their frequencies unless ``variation`` is set.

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
    framework : str, optional
        The theory of those numbers, as in :func:`verify`. Without them, a Praat grammar gets
        the weights that :func:`solve` finds. A system gives this theory's contenders: by default
        those of OT, or every candidate for the format ``maxent``.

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
    if os.path.splitext(output)[1].lower()[1:] in DOCUMENT_FORMATS:
        cause = "convert writes data for other programs; for tableaux to print, use show"
        raise InputError(f"{cause} with {option('output', os.fspath(output))}")
    theory = chosen_theory(framework)
    problem = load(source, framework=theory.needs if theory else "ot", **options)
    check_target(output, [*problem.data.paths, *claim_files(ranking)])
    format = choose_format(problem, output, to)
    if format == "maxent" and not theory:
        try:
            problem = problem.with_candidates(ALL)
        except InputError:
            if to:  # A suffix alone may ask for any table, and its header will say what it has.
                raise
    grammar: Grammar | None = None
    notes: list[str] = []
    if ranking is not None:
        claim = only_grammar(claims_about(problem, ranking, theory, called="the ranking"))
        grammar, notes = claim.grammar, list(claim.notes)
        if claim.framework not in (None, grammar.theory):  # Its class may extend another theory's.
            raise InputError(f"Praat has no decision strategy for {claim.framework!r}")
        problem = problem.with_candidates(grammar.needs)
    elif format in WITH_GRAMMAR and theory and theory.numbers == "weights":
        grammar = _fitting_weights(problem, theory)
    conversion, content = convert_problem(problem, output, format, grammar, notes)
    uses_winners = format in ("erc", "dimacs") or problem.variation != "refuse"
    conversion = with_remarks(conversion, problem, uses_winners=uses_winners)
    write_file(output, content, problem.data.paths)
    return conversion


def _fitting_weights(problem: Problem, theory: Theory) -> Grammar:
    """The weights that a theory's ``solve`` finds, or else an ``InputError`` that asks for some."""
    cause = f"{theory.title} needs weights"
    if type(theory) in theories_for("solve"):
        if grammar := ask(theory, "solve", problem, {}).grammar:
            return grammar
        cause = "no weights fit the data"
    raise InputError(f"{cause}; give some with {option('ranking')}", file=problem.file)


def write(data: Source, path: FilePath, **options: Any) -> Conversion:
    """Save tableaux or ERCs as :func:`convert` does, and log a warning for each of its notes.

    Parameters
    ----------
    data : Tableaux, ERCSet, path or table
        Anything that :func:`read` takes.
    path : path
        The file to write.
    **options
        ``to``, ``ranking``, ``framework`` and the other options of :func:`convert`.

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
    conversion = convert(data, path, **options)
    for note in conversion.notes:
        logging.getLogger("otsolve").warning("%s: %s", conversion.path, note)
    return conversion
