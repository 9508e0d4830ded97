"""The first step of every command: from its arguments to a :class:`Problem`."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import naming
from otsolve.formats.labels import distinct
from otsolve.formats.ranking_text import DOMINATES, parse_dominations
from otsolve.formats.reading import read

Source: TypeAlias = "str | os.PathLike[str] | Tableaux | ERCSet | Iterable[Any]"
"""A file's path, data already read, a list of ERC strings, or a table as Python objects."""

Given: TypeAlias = "str | os.PathLike[str] | ERC | ERCSet | Ranking | Iterable[Any] | None"
"""Ranking text such as ``A >> B``, a file of ERCs or a priori rankings, ERCs, or several."""

Faith: TypeAlias = "str | Iterable[str] | None"
"""Names or prefixes such as ``id*`` that declare all the faithfulness constraints."""

_ERC_TEXT = re.compile("[WLe]+", re.IGNORECASE)


def load(
    source: Source, *, faith: Faith = None, given: Given = None, variation: Variation = "refuse"
) -> Problem:
    """Read the source if need be, and apply the options that all commands share.

    ``problem.data.paths`` lists every file read, those of ``given`` included.

    >>> load(["WeL"], given="C2 >> C1").ercs.texts
    ('WeL', 'LWe')
    """
    data = _data(source)
    rows = list(data.given) if isinstance(data, Tableaux) else []
    with naming(data.file):
        if faith:
            data = replace(data, constraints=data.constraints.with_faithfulness(faith))
        for part in _given_sets(given, data.constraints):
            with naming(part.file):
                rows += _matched(part, data.constraints)
            if part.notes or part.paths:
                data = replace(data, notes=data.notes + part.notes, paths=data.paths + part.paths)
    return Problem(data, ERCSet(rows, data.constraints), variation, data.file)


def _data(source: Source) -> Tableaux | ERCSet:
    if isinstance(source, Tableaux | ERCSet):
        return source
    if isinstance(source, str | os.PathLike):
        return read(source)
    if isinstance(source, list | tuple | set | frozenset | Iterator):
        source = list(source)
        if all(isinstance(row, str | ERC) for row in source):
            return ERCSet(source)
    from otsolve.formats.layouts import read_grid
    from otsolve.formats.objects import object_grid

    return read_grid(object_grid(source))


def _given_sets(given: Given, constraints: Constraints) -> Iterator[ERCSet]:
    if given is None:
        return
    if isinstance(given, ERCSet):
        yield given
    elif isinstance(given, Ranking):
        yield ERCSet(parse_dominations(str(given), given.constraints), given.constraints)
    elif isinstance(given, ERC):
        yield ERCSet([given], constraints)
    elif isinstance(given, str) and not os.path.isfile(given) and DOMINATES.search(given):
        yield ERCSet(parse_dominations(given, constraints), constraints)
    elif isinstance(given, str) and not os.path.isfile(given) and _ERC_TEXT.fullmatch(given):
        yield ERCSet([given], constraints).with_rows([ERC.parse(given, f"given {given}")])
    elif isinstance(given, str | os.PathLike):
        yield _given_file(given, constraints)
    elif isinstance(given, list | tuple | set | frozenset | Iterator):
        for part in given:
            yield from _given_sets(part, constraints)
    else:
        yield load(given).ercs


def _given_file(path: str | os.PathLike[str], constraints: Constraints) -> ERCSet:
    problem = load(path)
    data = problem.data
    return replace(problem.ercs, notes=data.notes, file=data.file, paths=data.paths)


def _matched(ercs: ERCSet, constraints: Constraints) -> Iterable[ERC]:
    """Rows over other columns, moved to the columns with the same names or abbreviations."""
    names = ercs.constraints.names
    if not ercs.rows or names == constraints.names:
        return ercs.rows
    if list(names) == distinct([c.abbreviation or c.name for c in constraints]):
        return ercs.rows  # OTSoft's a priori table, in which abbreviations may repeat.
    if names == Constraints.numbered(len(names)).names and not set(names) <= set(constraints.names):
        if len(names) != len(constraints):
            raise InputError(f"the given ERCs have {len(names)} letters, not {len(constraints)}")
        return ercs.rows
    return ercs.over(constraints).rows
