"""Systems as a source: recognise and read their TOML files, and generate their tableaux."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from otsolve.core.candidates import CandidateSet
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux, bare_form
from otsolve.formats.cells import is_count
from otsolve.formats.containers.file_grids import only_grid
from otsolve.formats.files import FilePath, decode, name_of, naming, read_bytes
from otsolve.formats.generated.feature_files import feature_system
from otsolve.formats.generated.word_lists import Word, WordList, word_list
from otsolve.formats.grids import Grid
from otsolve.formats.tables.titles import ColumnOptions
from otsolve.systems.feature_typologies import FeatureSystem
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.utils.readings import Reading

if TYPE_CHECKING:
    from otsolve.systems import System
    from otsolve.systems.features import FeatureChart

AnySystem: TypeAlias = "System | FeatureSystem"

_OPENING_LINE = re.compile(
    r"""^[ \t]*(?:["']?(?:segments|features)["']?[ \t]*="""
    r"|\[(?:segments|constraints)\][ \t]*(?:#.*)?$)",
    re.MULTILINE | re.IGNORECASE,
)
_PLACE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)")
_BOUNDARIES = ("-", "+", "=")
_MAX_BYTES_WITHOUT_SUFFIX = 1 << 20
_MAX_QUOTED_LENGTH = 60


def is_system(source: object) -> TypeGuard[AnySystem]:
    """Whether an object generates its own tableaux."""
    if isinstance(source, bytes | Problem | Tableaux | ERCSet | list | tuple | dict):
        return False  # Decided without importing the engine.
    from otsolve.systems import System

    return isinstance(source, System | FeatureSystem)


def parse_system(
    path: FilePath, content: bytes, encoding: str | None, read: list[str] | None = None
) -> "AnySystem | None":
    """The system or feature typology in a file's content, or None if it holds something else.

    The path of any feature chart that it names is added to ``read``.
    """
    file = name_of(path)
    if not (file.lower().endswith(".toml") or _looks_like_system(content, encoding)):
        return None
    with naming(file):
        entries = _toml(decode(content, encoding))
        if not entries.keys() & {"segments", "constraints", "gen"}:
            if "features" not in map(str.lower, entries):
                raise InputError("a system needs [segments] and [constraints]")
            return feature_system(entries, file)
        from otsolve.systems import System

        if isinstance(name := entries.get("features"), str) and name.lower() != "panphon":
            entries["features"] = _feature_chart(name, path, [] if read is None else read)
        return System.from_dict(entries, file=file)


def _feature_chart(name: str, system: FilePath, read: list[str]) -> "FeatureChart":
    """The chart that a system's file spells out or names.

    Messages quote its cells, so a system from a stranger must not name a file outside its folder.
    """
    from otsolve.systems.features import FeatureChart

    if "\n" in name:
        name, content = "the feature chart", name.encode()
    else:
        folder = os.path.realpath(os.path.dirname(system))
        path = "" if "\0" in name else os.path.realpath(os.path.join(folder, name))
        if not Path(path).is_relative_to(folder):
            raise InputError(
                f"the feature chart {name!r} must be in the system's folder; copy it there"
            )
        read.append(path)
        content = read_bytes(path)
    with naming(name):
        return FeatureChart(only_grid(content).rows, name)


def _looks_like_system(content: bytes, encoding: str | None) -> bool:
    # In each encoding that is read, these words are ASCII once the zero bytes are gone.
    start = content[:_MAX_BYTES_WITHOUT_SUFFIX].replace(b"\0", b"").lower()
    if not any(word in start for word in (b"segments", b"features", b"[constraints]")):
        return False
    try:
        return bool(_OPENING_LINE.search(decode(content, encoding)))
    except InputError:  # Workbooks are not text.
        return False


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("this TOML is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        if not (place := _PLACE.fullmatch(str(error))):
            raise InputError(f"this is not TOML: {error}") from None
        row, column = int(place[2]), int(place[3])
        line = text.split("\n")[row - 1].strip()[:_MAX_QUOTED_LENGTH]
        if place[1].startswith(("Cannot overwrite", "Cannot declare")):
            raise InputError(f"{line!r} defines a name for the second time", row=row) from None
        raise InputError(
            f"{line!r} is not TOML ({place[1].lower()}). Write name = value, with straight quotes "
            'around texts such as "01", and around names with more than a-z, digits, - and _',
            row=row,
            column=column,
        ) from None


def generated_tableaux(
    source: AnySystem,
    inputs: Sequence[str],
    words: Grid | None,
    columns: ColumnOptions,
    length: int | None,
    framework: CandidateSet,
    overt: bool = False,
) -> Tableaux:
    """The tableaux of the words, then of the inputs, then of the rest of the rich base.

    With ``overt``, the marks typed in observed outputs are dropped.
    """
    system = source.system if isinstance(source, FeatureSystem) else source
    inputs, base, format = [_spelled(source, form) for form in inputs], {}, "system"
    if isinstance(source, FeatureSystem):
        if length is not None:
            raise InputError(f"a feature typology lists its forms, so takes no {option('length')}")
        format = "feature typology"
        inputs += [] if inputs and words is None else source.inputs
    elif length is not None:
        if not isinstance(length, int) or length < 1:
            raise InputError(f"{option('length')} takes a whole number from 1, not {length!r}")
        base = system.base_lengths(length)
        format += f", with a rich base of up to {length} segment{'s' * (length != 1)}"
    heard = WordList((), ()) if words is None else _heard(source, system, words, columns, overt)
    inputs = [word.input for word in heard.words] + inputs
    if not inputs and not base:
        choices = f"{option('inputs')}, {option('words')} or {option('length')}"
        cause = f"the base has no input as short as {length}"
        raise InputError(cause if length else f"a system needs inputs; give {choices}")
    observed = [word[:3] for word in heard.words if word.frequency]
    try:
        tableaux = system.tableaux([*inputs, *base], observed, framework=framework)
    except InputError as error:
        for input, output, frequency, row in heard.words:  # Name the row that is at fault.
            if words and frequency and not system.evaluate(input, output, "ot"):
                cause = f"Gen cannot make {output!r} from {input!r}"
                raise InputError(cause, file=words.name, row=row) from error
        raise
    chosen = set(inputs)
    listed_in = os.path.basename(words.name) if words else ""
    return replace(
        tableaux,
        notes=(*tableaux.notes, *(words.notes if words else ())),
        read=Reading(format, winners=listed_in, left_out=heard.left_out),
        base_lengths={form: size for form, size in base.items() if form not in chosen},
    )


def _spelled(source: AnySystem, form: str) -> str:
    """A typed form as the tableaux spell it."""
    if isinstance(source, FeatureSystem):
        return source.name_of(form)
    return source.normalize("" if bare_form(form) == "∅" else form)


def _heard(
    source: AnySystem, system: "System", grid: Grid, columns: ColumnOptions, overt: bool
) -> WordList:
    """The words of a list, spelled as the system spells them."""

    def split(form: str) -> Sequence[str]:
        spelled = _spelled(source, form)
        if system is source and not system.segments and is_count(form):
            raise InputError("a number is no form")  # Any other text may be one.
        return [s for s in system.split(spelled) if s in system.segments or not system.segments]

    def without_marks(form: str) -> str:
        kept = (s for s in system.split(form) if s in system.segments or s in _BOUNDARIES)
        return system.normalize(" ".join(kept)) if system.segments else form

    with naming(grid.name):
        found = word_list(grid, split, columns)
    words = []
    for input, output, frequency, row in found.words:
        try:
            input, output = _spelled(source, input), _spelled(source, output)
        except InputError as error:
            raise InputError(error.cause, file=grid.name, row=row) from None
        output = system.overt(output) if overt else output
        words.append(Word(without_marks(input), output, frequency, row))
    return found._replace(words=tuple(words))
