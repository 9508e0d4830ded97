"""The bundled examples: what each is, where it lies, and copies for the user to edit."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from otsolve.core.errors import InputError
from otsolve.core.results import Result
from otsolve.formats.files import FilePath, write_file

if TYPE_CHECKING:
    from otsolve.core.ercs import ERCSet
    from otsolve.core.tableaux import Tableaux

_DESCRIPTIONS = {
    "dutch.txt": "Final devoicing: three small tableaux with winners. Start here",
    "korean.txt": "Voicing and aspiration in Korean: a rich base (Magri 57)",
    "azba.txt": "Voicing in obstruent clusters: a rich base (Magri 59)",
    "azba-observed.txt": "Azba with the ten forms that the online model mislearns (Magri 61)",
    "vowels.txt": "Vowel height and rounding: a rich base (Magri 63)",
    "gordon.txt": "Gordon's (2002) twelve stress constraints (Riggle 4.1)",
    "rounding.txt": "Vowel rounding, with UPSID's counts of languages (Riggle 22)",
    "finnish.txt": "Vowel coalescence in Finnish: two inputs, no winners (Riggle 26)",
    "td-aave.txt": "Token counts of t/d deletion in AAVE (Riggle, Table 5)",
    "td-british.txt": "The same in British English",
    "td-chicano.txt": "The same in Chicano English",
    "td-jamaican.txt": "The same in Jamaican English",
    "td-tejano.txt": "The same in Tejano English",
    "riggle-steps.txt": "Three steps of the r-volume learner (Riggle 11)",
    "riggle-chain.txt": "Chained tableaux, each doubling the typology (Riggle 16)",
    "riggle-circle.txt": "Three tableaux whose rankings run in a circle (Riggle 21)",
    "riggle-six.txt": "One input with a winner for each of six rankings (Riggle 30)",
    "pater.txt": "Pater's chain of ERCs, on which the GLA does not converge",
    "azba-features.toml": "For `online`: Azba by features, without positions (Magri 125)",
    "vowel-features.toml": "For `online`: the vowels by features (Magri 127-130)",
    "marked-zeros.toml": "For `online`: fails from equal faithfulness values (Magri 86)",
}
PATHS = {Path(file).stem: Path(__file__).with_name(file) for file in _DESCRIPTIONS}


@dataclass(frozen=True)
class Catalogue(Result):
    """Examples by name, and the files that they were copied to, if any."""

    view: ClassVar[str] = "example"

    names: tuple[str, ...] = tuple(PATHS)
    written: tuple[str, ...] = ()

    @property
    def descriptions(self) -> dict[str, str]:
        paths = map(example_path, self.names)
        return {path.stem: _DESCRIPTIONS[path.name] for path in paths}

    def _json_fields(self) -> dict[str, Any]:
        examples = [
            {"name": name, "description": description, "path": str(PATHS[name])}
            for name, description in self.descriptions.items()
        ]
        return {"examples": examples, "written": list(self.written)}


def example_path(name: str) -> Path:
    """Where a bundled example is installed.

    >>> example_path("azba-features").name
    'azba-features.toml'
    """
    stem = Path(name).stem.lower()
    if stem not in PATHS:
        nearest = difflib.get_close_matches(stem, PATHS, n=1)
        hint = f"the nearest name is {nearest[0]!r}" if nearest else "`otsolve example` lists them"
        raise InputError(f"there is no example {name!r}; {hint}")
    return PATHS[stem]


def example(name: str) -> "Tableaux | ERCSet":
    """Read a bundled example. ``otsolve example`` lists their names.

    >>> [tableau.input for tableau in example("dutch")]
    ['/bɛd/', '/bɛd-ən/', '/pɛt/']
    """
    from otsolve.formats.reading import read  # Printing an example needs no NumPy.

    path = example_path(name)
    if path.suffix == ".toml":
        raise InputError(f"{name!r} describes features; use otsolve.examples.example_path for it")
    return read(path)


def copy_examples(name: str | None, output: FilePath) -> Catalogue:
    """Copy one example to a file or into a folder, or all into a folder. No file is replaced."""
    sources = list(PATHS.values()) if name is None else [example_path(name)]
    into_folder = name is None or os.path.isdir(output)
    targets = [Path(output, source.name) if into_folder else output for source in sources]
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
    return Catalogue(tuple(source.stem for source in sources), tuple(os.fspath(t) for t in targets))
