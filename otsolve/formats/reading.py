"""Read data in any supported format, which is recognised by the content and not the suffix."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from otsolve.core.candidates import CandidateSet
from otsolve.core.classes import with_inferred_classes
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats import maxent_tool, praat
from otsolve.formats.containers.file_grids import document_of, grids_of, only_grid, text_of
from otsolve.formats.containers.python_tables import object_grid, value_rows
from otsolve.formats.files import FilePath, located, name_of, naming, read_bytes
from otsolve.formats.generated.pruning_records import office_texts, with_pruning
from otsolve.formats.generated.system_files import generated_tableaux, is_system, parse_system
from otsolve.formats.grids import Grid, without_cycle_collection
from otsolve.formats.tables.layouts import read_grid, read_grids
from otsolve.formats.tables.side_files import with_classes
from otsolve.formats.tables.titles import NO_OPTIONS, ColumnOptions
from otsolve.formats.winners import given_pairs, read_pairs, with_winners
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice, option, refuse_options
from otsolve.utils.readings import Reading

if TYPE_CHECKING:
    from otsolve.formats.generated.system_files import AnySystem

Source: TypeAlias = "FilePath | Opened | Problem | Tableaux | ERCSet | AnySystem | Iterable[Any]"
"""A file's path, data already read, a system, ERC strings, or a table as Python objects."""

WordSource: TypeAlias = "FilePath | Opened | Iterable[Any]"

Winners: TypeAlias = FilePath | Mapping[str, str | Iterable[str]] | Iterable[Sequence[Any]]

Sign: TypeAlias = Literal["positive", "negative"]


class ReadOptions(TypedDict, total=False):
    """The keywords of :func:`read`, which every command that has a source takes too."""

    winners: Winners | None
    classes: FilePath | None
    sheet: str | int | None
    sign: Sign | None
    encoding: str | None
    column: Mapping[str, str | int] | None
    ignore: str | int | Iterable[str | int] | None
    overt: bool
    inputs: str | Iterable[str] | None
    words: "WordSource | None"
    length: int | None


@dataclass(frozen=True)
class Opened:
    """A source whose file, if any, has been read once, since standard input allows no more."""

    content: Any
    """A system, the bytes of any other file, or the Python object that was the source."""
    path: FilePath | None = None
    paths: tuple[str, ...] = ()
    """Every file that was read for it."""

    @property
    def file(self) -> str:
        return "" if self.path is None else name_of(self.path)


def open_source(source: Source, reading: ReadOptions | None = None) -> Opened:
    """Read a source far enough to tell whether it is a system."""
    if isinstance(source, str | os.PathLike):
        # Beside a word list, the encoding is that of the list.
        encoding = reading.get("encoding") if reading and reading.get("words") is None else None
        content, paths = read_bytes(source), [located(source)]
        system = parse_system(source, content, encoding, paths)
        return Opened(system or content, source, tuple(paths))
    if hasattr(type(source), "as_data"):
        source = source.as_data()  # type: ignore[union-attr]
    return source if isinstance(source, Opened) else Opened(source)


def open_words(words: WordSource) -> Opened:
    """Read a word list's file, or use up its iterator, so that it can be gone through again."""
    if isinstance(words, str | os.PathLike):
        return Opened(read_bytes(words), words, (located(words),))
    if isinstance(words, Opened):
        return words
    return Opened(list(words) if isinstance(words, Iterator) else words)


def read(
    source: Source,
    *,
    winners: Winners | None = None,
    classes: FilePath | None = None,
    sheet: str | int | None = None,
    sign: Sign | None = None,
    encoding: str | None = None,
    column: Mapping[str, str | int] | None = None,
    ignore: str | int | Iterable[str | int] | None = None,
    overt: bool = False,
    inputs: str | Iterable[str] | None = None,
    words: "WordSource | None" = None,
    length: int | None = None,
    framework: CandidateSet = "ot",
) -> Tableaux | ERCSet:
    """Read tableaux or ERCs from a file of any supported format, a Python table or a system.

    Parameters
    ----------
    source : path, list of str, DataFrame, list, dict, Tableaux, ERCSet or System
        A file, whose content decides its format, or ``"-"`` for standard input; ERCs such as
        ``["WeL", "eWL"]``; or a table with the columns ``input``, ``output``, ``frequency``
        and one per constraint. A system generates the tableaux of ``inputs``, ``words`` and
        ``length``; ``sheet``, ``encoding``, ``column`` and ``ignore`` then apply to the word list.
        Any object with a method ``as_data``, such as a typology's language, gives what that does.
    winners : path, dict or list, optional
        Rows of an input, an output and perhaps a frequency, in a list or a file; a Praat
        PairDistribution; or a mapping from each input to its output or outputs.
    classes : path, optional
        Rows of a constraint's name and then F or M.
    sheet : str or int, optional
        A workbook's sheet by name or number from 1, a table of a Markdown page or Word document
        by number, or an object of a Praat Collection by name.
    sign : {"positive", "negative"}, optional
        The sign of a violation. Needed only if no number is positive and some are negative.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 with its mark, or Windows-1252.
    column : dict, optional
        The title or number from 1 of the column for any of the roles ``"input"``, ``"output"``,
        ``"hidden"`` and ``"frequency"``. Needed only where the table leaves a role in doubt.
    ignore : str, int or list, optional
        The titles or numbers of columns to leave out.
    overt : bool
        Forget which parse of an observed form is marked, so that any of its parses may win.
    inputs : str or list of str, optional
        Inputs for a system, with no output observed.
    words : path, list or dict, optional
        For a system, the forms that were heard, each its own input; or rows of an input, an
        output and perhaps a frequency.
    length : int, optional
        For a system, add the rich base: every input of up to so many segments.
    framework : {"ot", "hg", "maxent"}
        A system gives the contenders of this theory, or for ``maxent`` every candidate.

    Returns
    -------
    Tableaux or ERCSet
        Its ``read`` says how the file was read, and its ``notes`` what had to be decided.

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
    if sign is not None:
        check_choice("sign", sign, Sign)
    check_choice("framework", framework, CandidateSet)
    ignored = [ignore] if isinstance(ignore, str | int) else list(ignore or ())
    columns = ColumnOptions(column or {}, ignored)
    inputs = [inputs] if isinstance(inputs, str) else list(() if inputs is None else inputs)
    opened = open_source(source, {"encoding": encoding, "words": words})
    with naming(opened.file), without_cycle_collection():
        if is_system(system := opened.content):
            refuse_options("does not apply to a system", sign=sign, winners=winners)
            grid, paths = _word_grid(words, encoding, sheet, columns)
            generated = generated_tableaux(system, inputs, grid, columns, length, framework, overt)
            data = _described(replace(generated, paths=opened.paths + paths))
        elif inputs or words is not None or length is not None:
            options = f"{option('inputs')}, {option('words')} and {option('length')}"
            raise InputError(f"{options} are for a system, and this is none")
        elif opened.path is None:
            data = _from_object(opened.content, sheet, sign, columns)
        else:
            data = parse(opened, sheet, sign, encoding, columns)
    if winners is not None:
        data = _with_winners(data, winners, encoding)
    if overt and isinstance(data, Tableaux):
        data = replace(data, tableaux=tuple(tableau.with_all_parses() for tableau in data))
    if classes is not None:
        with naming(name_of(classes)):
            constraints = with_classes(data.constraints, grids_of(read_bytes(classes), encoding)[0])
        data = replace(data, constraints=constraints, paths=(*data.paths, located(classes)))
    return with_inferred_classes(data) if isinstance(data, Tableaux) else data


def parse(
    opened: Opened,
    sheet: str | int | None = None,
    sign: Sign | None = None,
    encoding: str | None = None,
    columns: ColumnOptions = NO_OPTIONS,
) -> Tableaux | ERCSet:
    """The data of a file that is no system. Each format has one branch here."""
    data: Tableaux | ERCSet
    text, encoding = text_of(opened.content, encoding)
    if praat.is_praat(text):
        columns.refuse("does not apply to a Praat file")
        data, sign = with_pruning(_from_praat(text, sheet), [text]), sign or "positive"
    elif maxent_tool.is_maxent_output(text):
        columns.refuse("does not apply to this tool's output", sheet=sheet)
        data = maxent_tool.parse_maxent_output(text)
    else:
        document = document_of(opened.content, text, sheet, is_data=True)
        data = document.read(lambda grids: read_grids(grids, columns), opened.file)
        data = with_pruning(data, [text] if text else office_texts(opened.content, document))
        layout = data.read or Reading("table")
        format = layout.format + f" ({document.container})" * bool(document.container)
        data = _described(data, format=format, left_out=layout.left_out + document.left_out)
    data = _described(_signed(data, sign), encoding=encoding)
    return replace(data, file=opened.file, paths=opened.paths)


def _from_praat(text: str, name: str | int | None) -> Tableaux:
    file = praat.parse_praat(text, None if name is None else str(name))
    if file.grammar is None:
        cause = "this Praat file has no OTGrammar"
        advice = f"; give its pairs with {option('winners')}, beside a grammar"
        raise InputError(cause if file.pairs is None else cause + advice)
    tableaux, strategy = file.grammar.tableaux, file.grammar.strategy
    reading = Reading(
        "Praat OTGrammar" + f" ({strategy})" * (strategy != "OptimalityTheory"),
        winners="" if file.pairs is None else "its PairDistribution",
        left_out=file.left_out,
    )
    tableaux = tableaux if file.pairs is None else with_winners(tableaux, file.pairs)
    return replace(tableaux, read=reading)


def _from_object(
    source: Any, sheet: str | int | None, sign: Sign | None, columns: ColumnOptions
) -> Tableaux | ERCSet:
    """Data that are already read, ERC strings, or a table of Python objects."""
    if isinstance(source, Problem | Tableaux | ERCSet):
        columns.refuse("does not apply to data that are already read", sheet=sheet)
        return _signed(source.data if isinstance(source, Problem) else source, sign or "positive")
    if isinstance(source, list | tuple | set | frozenset | Iterator):
        source = list(source)
        if all(isinstance(row, str | ERC) for row in source):
            columns.refuse("does not apply to bare ERCs")
            return ERCSet(source)
    data = _signed(_described(read_grid(object_grid(source), columns)), sign)
    attrs = getattr(source, "attrs", {})  # Where ``to_dataframe`` records what a system left out.
    left_out = {key: attrs[key] for key in ("pruned_to", "unlisted") if key in attrs}
    return replace(data, **left_out) if isinstance(data, Tableaux) else data


def _word_grid(
    words: "WordSource | None",
    encoding: str | None,
    sheet: str | int | None,
    columns: ColumnOptions,
) -> tuple[Grid | None, tuple[str, ...]]:
    """The cells of a system's word list, if it has one, and the paths that were read for it."""
    if words is None:
        columns.refuse("does not apply to a system alone", sheet=sheet)
        return None, ()
    opened = open_words(words)
    content = opened.content
    with naming(opened.file):
        if opened.path is not None and praat.is_praat(text_of(content, encoding)[0]):
            grid = Grid(value_rows(read_pairs(content, encoding)))
        elif opened.path is not None:
            grid = only_grid(content, encoding, sheet)
        elif hasattr(content, "columns"):
            grid = object_grid(content)
        else:
            rows = content.items() if isinstance(content, Mapping) else content
            grid = Grid(value_rows(row if isinstance(row, list | tuple) else [row] for row in rows))
    return replace(grid, name=opened.file or "the words"), opened.paths


def _with_winners(
    data: Tableaux | ERCSet, winners: Winners, encoding: str | None
) -> Tableaux | ERCSet:
    if isinstance(data, ERCSet):
        raise InputError("winners go with tableaux, not with ERCs", file=data.file)
    if not isinstance(winners, str | os.PathLike):
        return _described(with_winners(data, given_pairs(winners)), winners="the pairs given")
    with naming(name_of(winners)):
        data = with_winners(data, read_pairs(read_bytes(winners), encoding))
    data = replace(data, paths=(*data.paths, located(winners)))
    return _described(data, winners=os.path.basename(name_of(winners)))


def _described(data: Tableaux | ERCSet, **facts: Any) -> Tableaux | ERCSet:
    """The data, with their sizes and these facts added to the record of how they were read."""
    if isinstance(data, ERCSet):
        facts["ercs"] = len(data)
    else:
        facts |= {"inputs": len(data), "candidates": sum(len(t.candidates) for t in data)}
    reading = replace(data.read or Reading("table"), constraints=len(data.constraints), **facts)
    return replace(data, read=reading)


def _signed(data: Tableaux | ERCSet, sign: Sign | None) -> Tableaux | ERCSet:
    """The data with violations as positive numbers."""
    if isinstance(data, ERCSet) or sign == "positive":
        return data
    if sign == "negative":
        return replace(data, tableaux=tuple(replace(t, violations=-t.violations) for t in data))
    if needs_sign(data):
        raise InputError(
            "no violation count is positive and some are negative; if -1 is one violation, say "
            f"{option('sign', 'negative')}, and if it is a reward, {option('sign', 'positive')}"
        )
    return data


def needs_sign(tableaux: Tableaux) -> bool:
    """Whether no count is positive and some are negative, so that they may be rewards or not."""
    positive = any((tableau.violations > 0).any() for tableau in tableaux)
    return not positive and any(tableau.violations.any() for tableau in tableaux)
