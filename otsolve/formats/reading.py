"""Read data of any supported format, chosen by its content."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypedDict, get_args

from otsolve.core.classes import with_inferred_classes
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.problems import Problem
from otsolve.core.readings import Reading
from otsolve.core.tableaux import Tableaux
from otsolve.formats import markdown, praat, workbooks
from otsolve.formats.files import FilePath, decode, located, name_of, naming, read_bytes
from otsolve.formats.grids import Grid, text_grid
from otsolve.formats.layouts import read_grid, read_grids
from otsolve.formats.objects import object_grid
from otsolve.formats.side_files import with_classes
from otsolve.formats.winners import Observation, listed_pairs, with_winners

Source: TypeAlias = str | os.PathLike[str] | Problem | Tableaux | ERCSet | Iterable[Any]
"""A file's path, data already read, a list of ERC strings, or a table as Python objects."""

Sign: TypeAlias = Literal["positive", "negative"]


class ReadOptions(TypedDict, total=False):
    """The keywords of :func:`read`, which every command that has a source takes too."""

    winners: FilePath | None
    classes: FilePath | None
    sheet: str | int | None
    sign: Sign | None
    encoding: str | None
    column: Mapping[str, str | int] | None
    ignore: str | int | Iterable[str | int] | None


_OTSOFT_RESULTS = re.compile(rb"\s*(Results? of (Applying|Factorial Typology Search)|Stratum #1)")


def read(
    source: Source,
    *,
    winners: FilePath | None = None,
    classes: FilePath | None = None,
    sheet: str | int | None = None,
    sign: Sign | None = None,
    encoding: str | None = None,
    column: Mapping[str, str | int] | None = None,
    ignore: str | int | Iterable[str | int] | None = None,
) -> Tableaux | ERCSet:
    """Read tableaux or ERCs from a file of any supported format, or from a Python table.

    Parameters
    ----------
    source : path, list of str, DataFrame, list or dict
        A file, whose content decides its format, or ``"-"`` for standard input; ERCs such as
        ``["WeL", "eWL"]``; or a table with the columns ``input``, ``output``, ``frequency``
        and one per constraint.
    winners : path, optional
        A Praat PairDistribution, or rows of input, output and frequency.
    classes : path, optional
        Rows of a constraint's name and then F or M.
    sheet : str or int, optional
        A workbook's sheet by name or number from 1, or a Markdown page's table by number.
    sign : {"positive", "negative"}, optional
        The sign of a violation. Needed only if no number is positive and some are negative.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 with its mark, or Windows-1252.

    Returns
    -------
    Tableaux or ERCSet
        Its ``notes`` say what the reader had to decide or pass over.

    Raises
    ------
    InputError
        Naming the file, the row and column, and the cause.

    Examples
    --------
    >>> tableaux = read({"pat": {"☞ pa": {"Max": 1}, "pat": {"NoCoda": 1}}})
    >>> tableaux.constraints.names, tableaux[0].candidates, tableaux[0].frequencies
    (('Max', 'NoCoda'), ('pa', 'pat'), (1.0, 0.0))
    """
    if sign not in (None, *get_args(Sign)):
        raise InputError(f"sign is 'positive' or 'negative', not {sign!r}")
    if isinstance(source, Problem):
        source = source.data
    ignored = [ignore] if isinstance(ignore, str | int) else list(ignore or ())
    if isinstance(source, str | os.PathLike):
        content = read_bytes(source)
        data = parse(
            source,
            content,
            sheet=sheet,
            sign=sign,
            encoding=encoding,
            column=column,
            ignore=ignored,
        )
    elif isinstance(source, Tableaux | ERCSet):
        data = _signed(source, sign or "positive")
    else:
        data = _signed(_from_objects(source, column, ignored), sign)
    if winners is not None:
        with naming(name_of(winners)):
            if isinstance(data, ERCSet):
                raise InputError("winners go with tableaux, not with ERCs")
            data = with_winners(data, _pairs(read_bytes(winners), encoding))
        data = replace(data, paths=(*data.paths, located(winners)))
    if classes is not None:
        with naming(name_of(classes)):
            grid = grids_of(read_bytes(classes), encoding)[0]
            constraints = with_classes(data.constraints, grid)
        data = replace(data, constraints=constraints, paths=(*data.paths, located(classes)))
    return with_inferred_classes(data) if isinstance(data, Tableaux) else data


def parse(
    path: FilePath,
    content: bytes,
    *,
    sheet: str | int | None = None,
    sign: Sign | None = None,
    encoding: str | None = None,
    column: Mapping[str, str | int] | None = None,
    ignore: Sequence[str | int] = (),
) -> Tableaux | ERCSet:
    """The data in the content of a file."""
    with naming(name_of(path)):
        if _OTSOFT_RESULTS.match(content):
            raise InputError("these are OTSoft's results, not data; verify --claim takes them")
        found = _contents(content, encoding, sheet)
        if isinstance(found, praat.PraatFile):
            data = _signed(_from_praat(found), sign or "positive")
        else:
            with naming(f"{name_of(path)}, sheet {found[0].name!r}" if found[0].name else ""):
                data = _signed(read_grids(found, column, ignore), sign)
    return replace(data, file=name_of(path), paths=(located(path),), read=_with_sizes(data))


def _with_sizes(data: Tableaux | ERCSet) -> Reading:
    reading = replace(data.read or Reading("table"), constraints=len(data.constraints))
    if isinstance(data, ERCSet):
        return replace(reading, ercs=len(data))
    return replace(reading, inputs=len(data), candidates=sum(len(t.candidates) for t in data))


def grids_of(
    content: bytes, encoding: str | None = None, sheet: str | int | None = None
) -> list[Grid]:
    """The cells of delimited text or of one sheet, or those of each table of a Markdown page."""
    found = _contents(content, encoding, sheet)
    if isinstance(found, praat.PraatFile):
        raise InputError("expected a table, not a Praat file")
    return found


def _contents(
    content: bytes, encoding: str | None, sheet: str | int | None = None
) -> list[Grid] | praat.PraatFile:
    if workbooks.is_workbook(content):
        return [workbooks.sheet_grid(content, sheet)]
    if content.startswith(praat.BINARY_SIGNATURE):
        raise InputError("this is a binary Praat file; in Praat, choose Save as text file")
    text = decode(content, encoding)
    if not praat.is_praat(text) and (tables := markdown.markdown_grids(text)):
        if sheet is None:
            return tables
        if not str(sheet).isdecimal() or not 1 <= int(sheet) <= len(tables):
            raise InputError(f"--sheet takes the number of a table here, from 1 to {len(tables)}")
        return [tables[int(sheet) - 1]]
    if sheet is not None:
        raise InputError("--sheet is for workbooks and Markdown pages")
    return praat.parse_praat(text) if praat.is_praat(text) else [text_grid(text)]


def _from_objects(
    source: Iterable[Any], column: Mapping[str, str | int] | None, ignore: Sequence[str | int]
) -> Tableaux | ERCSet:
    if isinstance(source, list | tuple | set | frozenset | Iterator):
        source = list(source)
        if all(isinstance(row, str | ERC) for row in source):
            return ERCSet(source)
    return read_grid(object_grid(source), column, ignore)


def _from_praat(file: praat.PraatFile) -> Tableaux:
    if (grammar := file.grammar) is None:
        raise InputError("this has pairs but no tableaux; give it with --winners, beside a grammar")
    tableaux, notes = grammar.tableaux, list(grammar.tableaux.notes)
    if grammar.strategy != "OptimalityTheory":
        notes.append(
            f"The grammar uses {grammar.strategy}; otsolve ranks its constraints strictly."
        )
    if len(set(grammar.rankings)) > 1:
        notes.append("The grammar's ranking values are left out; verify --claim checks them.")
    tableaux = replace(tableaux, notes=tuple(notes))
    return tableaux if file.pairs is None else with_winners(tableaux, file.pairs)


def _pairs(content: bytes, encoding: str | None) -> list[Observation]:
    found = _contents(content, encoding)
    if not isinstance(found, praat.PraatFile):
        return listed_pairs(found[0])
    if found.pairs is None:
        raise InputError("this Praat file has no PairDistribution")
    return found.pairs


def _signed(data: Tableaux | ERCSet, sign: Sign | None) -> Tableaux | ERCSet:
    if isinstance(data, ERCSet) or sign == "positive":
        return data
    if sign == "negative":
        return replace(data, tableaux=tuple(replace(t, violations=-t.violations) for t in data))
    if needs_sign(data):
        raise InputError(
            "no violation count is positive and some are negative; if -1 is one violation, say "
            "--sign negative, and if it is a reward, --sign positive"
        )
    return data


def needs_sign(tableaux: Tableaux) -> bool:
    """Whether the numbers could as well be violations written with a minus as rewards."""
    positive = any((tableau.violations > 0).any() for tableau in tableaux)
    return not positive and any(tableau.violations.any() for tableau in tableaux)
