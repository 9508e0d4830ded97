"""The ``example`` command: list, read or copy the bundled examples."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from otsolve.answers.results import Result
from otsolve.examples.catalogue import DESCRIPTIONS, PATHS, example_path
from otsolve.formats.files import FilePath, write_file
from otsolve.utils.errors import InputError

if TYPE_CHECKING:
    from otsolve.core.ercs import ERCSet
    from otsolve.core.tableaux import Tableaux
    from otsolve.systems import System
    from otsolve.systems.feature_typologies import FeatureSystem

_MADE_BY = {".xlsx": "convert", ".docx": "show"}


class Example(NamedTuple):
    """A bundled file."""

    name: str
    description: str
    path: str


@dataclass(frozen=True)
class ExampleList(Result):
    """Examples by name, and the files that they were copied to, if any."""

    view = "example"
    json_fields = "examples written"

    names: tuple[str, ...] = tuple(PATHS)
    written: tuple[str, ...] = ()

    @property
    def examples(self) -> list[Example]:
        """Each example's name, what it is, and its bundled file."""
        paths = map(example_path, self.names)
        return [Example(path.stem, DESCRIPTIONS[path.name], str(path)) for path in paths]


def example(name: str) -> "Tableaux | ERCSet | System | FeatureSystem":
    """Read a bundled example.

    Parameters
    ----------
    name : str
        A name that ``otsolve example`` lists.

    Returns
    -------
    Tableaux, ERCSet, System or FeatureSystem
        Any of them can be the source of a command.

    Examples
    --------
    >>> [tableau.input for tableau in example("dutch")]
    ['/bɛd/', '/bɛd-ən/', '/pɛt/']
    """
    from otsolve.formats.generated.system_files import is_system
    from otsolve.formats.reading import open_source, read  # Printing an example needs no NumPy.

    opened = open_source(example_path(name))
    return opened.content if is_system(opened.content) else read(opened)


def copy_examples(name: str | None, output: FilePath) -> ExampleList:
    """Copy one example to a file or into a folder, or all into a folder. No file is replaced."""
    sources = list(PATHS.values()) if name is None else [example_path(name)]
    into_folder = name is None or os.path.isdir(output)
    targets = [Path(output, source.name) if into_folder else output for source in sources]
    if not into_folder and (suffix := Path(output).suffix.lower()) in _MADE_BY:
        raise InputError(
            f"an example is plain text; save it as {sources[0].name}, and then make the {suffix} "
            f"file with {_MADE_BY[suffix]}",
            file=os.fspath(output),
        )
    for target in targets:
        if os.path.lexists(target):
            raise InputError("this file exists, so it is not replaced", file=os.fspath(target))
    if into_folder:
        try:
            os.makedirs(output, exist_ok=True)
        except OSError as error:
            cause = f"cannot make this folder: {error.strerror}"
            raise InputError(cause, file=os.fspath(output)) from None
    for source, target in zip(sources, targets, strict=True):
        write_file(target, source.read_bytes())
    return ExampleList(tuple(source.stem for source in sources), tuple(map(str, targets)))
