"""Turn a command's source and shared options into a :class:`Problem`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, Unpack

from otsolve.core.candidates import CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, Variation
from otsolve.core.ranking_syntax import DOMINATES
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.formats.containers.workbooks import is_workbook
from otsolve.formats.files import (
    STANDARD_STREAM,
    FilePath,
    decode,
    located,
    name_of,
    naming,
    read_bytes,
)
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.ranking_text import parse_dominations
from otsolve.formats.reading import Opened, open_source, open_words, parse, read
from otsolve.formats.reading import ReadOptions as ReadOptions
from otsolve.formats.reading import Source as Source
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct

Given: TypeAlias = "str | os.PathLike[str] | ERC | ERCSet | Ranking | Iterable[Any] | None"
"""Ranking text such as ``A >> B``, a file of ERCs or a priori rankings, ERCs, or several."""

Faith: TypeAlias = "str | Iterable[str] | None"
"""Names or prefixes such as ``id*`` that declare all the faithfulness constraints."""

_ERC_TEXT = re.compile(r"\s*[WLe]+(?:[\s,;]+[WLe]+)*\s*", re.IGNORECASE)
_STARTS_AS_RANKING = re.compile(r"\s*+[^\t\n]*(?:>>|[≫»]| > )")


class LoadOptions(ReadOptions, total=False):
    """The keywords of :func:`load` that every command with a source takes."""

    faith: Faith
    given: Given
    variation: Variation


def load(
    source: Source,
    *,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    framework: CandidateSet = "ot",
    shown: Sequence[str] = (),
    **reading: Unpack[ReadOptions],
) -> Problem:
    """Read a source, and apply the options that all commands share.

    Parameters
    ----------
    source : path, Tableaux, ERCSet, Problem, System or table
        Anything that :func:`otsolve.read` takes. A Problem keeps its given rankings, and its
        ``variation`` unless another is set here.
    faith : str or list of str, optional
        The names or prefixes of all the faithfulness constraints.
    given : str, path, ERC, ERCSet, Ranking or list, optional
        What every ranking must satisfy besides the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners.
    framework : {"ot", "hg", "maxent"}
        The theory for which a system makes its candidates.
    shown : list of str
        Further inputs for a system to generate. Other sources ignore them.
    **reading
        The options of :func:`otsolve.read`.

    Returns
    -------
    Problem
        Its ``data.paths`` lists every file that was read, those of ``given`` included.

    Examples
    --------
    >>> load(["WeL"], given="C2 >> C1").ercs.texts
    ('WeL', 'LWe')
    >>> load(["Wee"], given="WLL eLW").given.texts
    ('WLL', 'eLW')
    """
    opened = open_source(source, reading)
    source = opened.content if isinstance(opened.content, Problem) else opened
    if isinstance(source, Problem) and not (faith or given is not None or reading):
        problem = source.with_candidates(framework)
        return problem if variation == "refuse" else replace(problem, variation=variation)
    if is_generated := is_system(opened.content):
        # Standard input and iterators can be read only once, and a system may be run again.
        inputs = shown or reading.get("inputs")
        reading["inputs"] = list(inputs) if isinstance(inputs, Iterator) else inputs
        if (words := reading.get("words")) is not None:
            reading["words"] = open_words(words)
    data = read(opened, framework=framework, **reading)
    rows = list(data.given) if isinstance(data, Tableaux) else []
    if isinstance(source, Problem):
        rows = list(source.given)
        variation = source.variation if variation == "refuse" else variation
    with naming(data.file):
        if faith:
            patterns = [faith] if isinstance(faith, str) else list(faith)
            names = without_markup(patterns, data.constraints.names)
            data = replace(data, constraints=data.constraints.with_faithfulness(names))
        for part in _given_sets(given, data.constraints):
            with naming(part.file):
                rows += _aligned_rows(part, data.constraints)
            if part.notes or part.paths:
                data = replace(data, notes=data.notes + part.notes, paths=data.paths + part.paths)
    problem = Problem(data, ERCSet(rows, data.constraints), variation, data.file)
    if is_generated:
        problem = replace(problem, regenerate=partial(_regenerated, opened, reading, problem))
    return problem.with_candidates(framework)


def _regenerated(
    system: Opened, reading: ReadOptions, first: Problem, needs: CandidateSet
) -> Tableaux:
    """A system's tableaux with other candidates, and with the constraints' classes as before."""
    again = load(system, framework=needs, **reading).tableaux
    return replace(again, constraints=first.constraints, paths=first.data.paths)


def _given_sets(given: Given, constraints: Constraints) -> Iterator[ERCSet]:
    """The ERCs of each part of ``given``."""
    if given is None:
        return
    if isinstance(given, ERCSet):
        yield given
    elif isinstance(given, Ranking):
        rows = parse_dominations(str(given), given.constraints) if given.levels[1:] else []
        yield ERCSet(rows, given.constraints)
    elif isinstance(given, ERC):
        yield ERCSet([given], constraints)
    elif isinstance(given, str) and DOMINATES.search(given) and not os.path.exists(given):
        yield _from_ranking_text(given, constraints)
    elif isinstance(given, str) and _ERC_TEXT.fullmatch(given) and not os.path.exists(given):
        for text in re.findall(r"\w+", given):
            yield ERCSet([ERC.parse(text, f"given {text}")], Constraints.numbered(len(text)))
    elif isinstance(given, str) and given != STANDARD_STREAM and not os.path.exists(given):
        raise InputError(f'{given!r} is neither a file nor a ranking such as "A >> B"')
    elif isinstance(given, str | os.PathLike):
        yield _given_file(given, constraints)
    elif isinstance(given, list | tuple | set | frozenset | Iterator):
        for part in given:
            yield from _given_sets(part, constraints)
    else:
        yield load(given).ercs


def _from_ranking_text(text: str, constraints: Constraints) -> ERCSet:
    text = without_markup(text, constraints.names)
    return ERCSet(parse_dominations(text, constraints), constraints)


def _given_file(path: FilePath, constraints: Constraints) -> ERCSet:
    content = read_bytes(path)
    with naming(name_of(path)):
        text = "" if is_workbook(content) else decode(content)
        if _STARTS_AS_RANKING.match(text):
            ercs = _from_ranking_text(text, constraints)
        else:
            data = parse(Opened(content, path))
            ercs = replace(load(data).ercs, notes=data.notes)
    return replace(ercs, file=name_of(path), paths=(located(path),))


def _aligned_rows(ercs: ERCSet, constraints: Constraints) -> Iterable[ERC]:
    """The rows, with their columns matched to the constraints by name or abbreviation."""
    names = ercs.constraints.names
    if not ercs.rows or names == constraints.names:
        return ercs.rows
    if list(names) == distinct([c.abbreviation or c.name for c in constraints]):
        return ercs.rows  # OTSoft's a priori table, in which abbreviations may repeat.
    if names == Constraints.numbered(len(names)).names and not set(names) <= set(constraints.names):
        if len(names) != len(constraints):
            raise InputError(f"the given ERCs have {len(names)} letters, not {len(constraints)}")
        return ercs.rows
    return ERCSet(ercs, without_markup(names, constraints.names)).over(constraints).rows
