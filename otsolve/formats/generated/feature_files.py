"""Build a feature typology from the entries of the short TOML file that describes it."""

from collections.abc import Collection
from typing import Any

from otsolve.systems.feature_typologies import FeatureSystem, Interaction
from otsolve.utils.errors import InputError

_KEYS = ("features", "forms", "faithfulness", "markedness", "interactions")


def feature_system(entries: dict[str, Any], file: str) -> FeatureSystem:
    """Return the typology whose parameters are these entries."""
    _table(entries, "the description", _KEYS)
    if "features" not in entries:
        raise InputError('the description needs a line such as features = ["voice", "asp"]')
    parameters: dict[str, Any] = {}
    for key, value in entries.items():
        if key == "interactions":
            parameters[key] = [_interaction(*entry) for entry in _table(value, key).items()]
        else:
            parameters[key] = _forms(value) if key == "forms" else _texts(value, key)
    return FeatureSystem(**parameters, file=file)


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
