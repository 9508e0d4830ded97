"""Read the short TOML file that describes a feature typology."""

import re
import tomllib
from collections.abc import Collection
from typing import Any, Unpack

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.options import option
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, decode, name_of, naming, read_bytes
from otsolve.formats.reading import ReadOptions, parse, read
from otsolve.learning.features import FeatureSystem, Interaction

_KEYS = ("features", "forms", "faithfulness", "markedness", "interactions")
_FEATURES_LINE = re.compile(r"""^\s*["']?features["']?\s*=""", re.MULTILINE | re.IGNORECASE)
_PLACE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)")
_MAX_BYTES = 1 << 20
_MAX_QUOTED_LENGTH = 60


def read_features(path: FilePath, *, encoding: str | None = None) -> FeatureSystem:
    """Read a description of a feature typology, or standard input for ``-``.

    Its keys are the parameters of :class:`FeatureSystem`, and only ``features`` is required::

        features = ["stop", "fric"]
        [interactions]
        Agree = { features = ["stop", "fric"], pattern = ["01", "10"] }

    Parameters
    ----------
    path : path
        A TOML file.
    encoding : str, optional
        As in :func:`otsolve.read`.

    Returns
    -------
    FeatureSystem
    """
    return _parse_features(path, read_bytes(path), encoding)


def read_typology(
    path: FilePath, **reading: Unpack[ReadOptions]
) -> FeatureSystem | Tableaux | ERCSet:
    """Read a file that holds either a feature typology or ordinary data."""
    content, encoding = read_bytes(path), reading.pop("encoding", None)
    if not _is_description(path, content, encoding):
        # Standard input cannot be read twice, so parse the content that is at hand.
        ignore = reading.pop("ignore", None) or ()
        ignored = [ignore] if isinstance(ignore, str | int) else list(ignore)
        sheet, sign = reading.pop("sheet", None), reading.pop("sign", None)
        column = reading.pop("column", None)
        data = parse(
            path, content, sheet=sheet, sign=sign, encoding=encoding, column=column, ignore=ignored
        )
        return read(data, **(reading | {"encoding": encoding}))
    if unused := [option(name) for name, value in reading.items() if value]:
        raise InputError(f"a feature typology takes no {unused[0]}", file=name_of(path))
    return _parse_features(path, content, encoding)


def _is_description(path: FilePath, content: bytes, encoding: str | None) -> bool:
    if name_of(path).lower().endswith(".toml"):
        return True
    try:
        return len(content) <= _MAX_BYTES and bool(_FEATURES_LINE.search(decode(content, encoding)))
    except InputError:  # Workbooks are not text.
        return False


def _parse_features(path: FilePath, content: bytes, encoding: str | None) -> FeatureSystem:
    with naming(name_of(path)):
        entries = _table(_toml(decode(content, encoding)), "the description", _KEYS)
        if "features" not in entries:
            raise InputError('the description needs a line such as features = ["voice", "asp"]')
        listed = [key for key in entries if key not in ("forms", "interactions")]
        lists = {key: _texts(entries[key], key) for key in listed}
        interactions = _table(entries.get("interactions", {}), "interactions")
        return FeatureSystem(
            lists["features"],
            _forms(entries["forms"]) if "forms" in entries else None,
            lists.get("faithfulness"),
            lists.get("markedness"),
            [_interaction(name, entry) for name, entry in interactions.items()],
            name_of(path),
        )


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("this TOML is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        if not (place := _PLACE.fullmatch(str(error))):
            raise InputError(f"this is not TOML: {error}") from None
        row, column = int(place[2]), int(place[3])
        line = text.split("\n")[row - 1].strip()[:_MAX_QUOTED_LENGTH]
        raise InputError(
            f"{line!r} is not TOML ({place[1].lower()}). Write name = value, with straight quotes "
            'around texts such as "01", and around names with more than a-z, digits, - and _',
            row=row,
            column=column,
        ) from None


def _table(value: Any, place: str, keys: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{place} must be a table of name = value entries")
    if keys and (unknown := [key for key in value if key not in keys]):
        raise InputError(f"{place} has the key {unknown[0]!r}; its keys are {', '.join(keys)}")
    if misplaced := [key for key in value if not keys and key in _KEYS]:
        raise InputError(f"{misplaced[0]} stands under [{place}]; move it above the first [table]")
    return value


def _texts(value: Any, place: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f'{place} must be a list of texts in quotes, such as ["a", "b"]')
    return tuple(value)


def _forms(value: Any) -> dict[str, str]:
    if isinstance(value, list):
        return {values: values for values in _texts(value, "forms")}
    for name, values in _table(value, "forms").items():
        if not isinstance(values, str):
            raise InputError(f'the form {name!r} needs its values in quotes, such as "01#"')
    return value


def _interaction(name: str, entry: Any) -> Interaction:
    place = f"the interaction {name!r}"
    entry = _table(entry, place, ("features", "pattern"))
    features = _texts(entry.get("features"), f"the features of {name!r}")
    return Interaction(name, features, _texts(entry.get("pattern"), f"the pattern of {name!r}"))  # type: ignore[arg-type]
