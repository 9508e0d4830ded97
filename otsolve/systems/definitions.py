"""Check what a system declares, and turn it into an alphabet, a Gen and constraints."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from math import prod
from typing import Any, Literal, NamedTuple

from otsolve.core.constraints import Constraint
from otsolve.systems.alphabet import Alphabet, Features, longest_match, nfc
from otsolve.systems.columns import GenColumns
from otsolve.systems.features import parse_features, with_charted_features
from otsolve.systems.patterns import Notation, Pattern
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

MOST_SEGMENTS = 500
"""The most segments in a system."""
MOST_CONSTRAINTS = 10_000
"""The most constraints in a system, once its families are written out."""

_KINDS: dict[str, Literal["F", "M"]] = {"faithfulness": "F", "markedness": "M", "f": "F", "m": "M"}


class Gen(NamedTuple):
    """The columns that Gen may use, and the patterns that outputs and the rich base match."""

    columns: GenColumns
    shape: Pattern
    base: Pattern


class Definition(NamedTuple):
    """A constraint, and the patterns or the function that count its marks."""

    constraint: Constraint
    patterns: Sequence[Pattern] = ()
    function: Callable[[str, str], float] | None = None


@contextmanager
def located(place: str = "", file: str = "") -> Iterator[None]:
    """Add a place and a file to the input errors that name no file yet."""
    try:
        yield
    except InputError as error:
        if error.file:
            raise
        raise InputError(f"{place}: {error.cause}" if place else error.cause, file=file) from None


def table(value: Any, keys: Sequence[str] | None = None) -> Mapping[str, Any]:
    """A value that must be a table, perhaps with only certain keys. None is an empty one."""
    value = {} if value is None else value
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise InputError(f"expected a table but found {value!r}")
    if keys and (unknown := [key for key in value if key not in keys]):
        raise InputError(f"{unknown[0]!r} is none of the keys {listed(keys, most=len(keys))}")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"expected text in quotes but found {value!r}")
    return nfc(value)


def _texts(value: Any) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list | tuple) else [value])]


def _words(value: Any) -> list[str]:
    return " ".join(_texts(value)).split()


def _segments(
    declared: Any, features: Any, read_file: Callable[[str], str] | None
) -> dict[str, Features]:
    own: dict[str, Features] = {}
    if isinstance(declared, Mapping):
        for segment, values in table(declared).items():
            with located(segment):
                own[nfc(segment)] = parse_features(" ".join(_texts(values)))
    elif declared is not None:
        own = {segment: {} for segment in _words(declared)}
    return own if features is None else with_charted_features(own, features, read_file)


def define_notation(
    segments: Any, features: Any, classes: Any, gen: Any, read_file: Callable[[str], str] | None
) -> Notation:
    """The notation over a system's segments, marks and classes."""
    with located("segments"):
        segments = _segments(segments, features, read_file)
        if len(segments) > MOST_SEGMENTS:
            raise InputError(f"there are more than the limit of {MOST_SEGMENTS}")
    with located("gen"):
        gen = table(gen, ["change", "delete", "insert", "marks", "shape", "base"])
        marks = [group.split() for group in _texts(gen.get("marks", []))]
    alphabet = Alphabet(segments, marks)
    with located("classes"):
        classes = {nfc(name): _text(pattern) for name, pattern in table(classes).items()}
    notation = Notation(alphabet, classes)
    for name, pattern in classes.items():
        with located(f"the class {name!r}"):
            if name in alphabet.symbols or not re.fullmatch(r"(?!0$)\w[^\s{}\[\],]*", name):
                raise InputError("its name must be a word that is not a segment or a mark")
            notation.parse(pattern, whole=True)
    return notation


def define_gen(gen: Mapping[str, Any], notation: Notation) -> Gen:
    """What Gen may do."""
    with located("gen.change"):
        change, features = _words(gen.get("change", [])), notation.alphabet.features
        if unknown := [name for name in change if name not in features]:
            raise InputError(f"no segment has the feature {unknown[0]!r}")
    sets = {}
    for key in ("delete", "insert"):
        with located(f"gen.{key}"):
            if isinstance(gen.get(key), bool):
                raise InputError('name the segments, as in "[]" for all; for none, leave it out')
            sets[key] = {s for text in _texts(gen.get(key, [])) for s in notation.segment_set(text)}
    with located("gen.shape"):
        shape = notation.parse(_text(gen.get("shape", "...")), whole=True)
    with located("gen.base"):
        base = notation.parse(_text(gen.get("base", "...")), "input", whole=True)
    return Gen(GenColumns(notation.alphabet, change, **sets), shape, base)


def define_constraints(constraints: Any, notation: Notation) -> list[Definition]:
    """The constraints in their order, with each family written out."""
    with located("constraints"):
        if not table(constraints):
            raise InputError("a system needs at least one")
    definitions: list[Definition] = []
    for family, value in constraints.items():
        with located(f"the constraint {family!r}"):
            keys = ["ban", "tier", "reads", "class", "for"]
            entry = table(value, keys) if isinstance(value, Mapping) else {"ban": value}
            ranges = {name: _texts(each) for name, each in table(entry.get("for")).items()}
            for name, values in ranges.items():
                if f"${name}" not in family or not values:
                    raise InputError(f"for.{name} needs some values, and ${name} in the name")
            if len(definitions) + prod(map(len, ranges.values())) > MOST_CONSTRAINTS:
                raise InputError(f"there are more than the limit of {MOST_CONSTRAINTS:,}")
        for chosen in product(*ranges.values()):
            filling = {f"${name}": each for name, each in zip(ranges, chosen, strict=True)}
            name = _filled(family, filling)
            with located(f"the constraint {name!r}"):
                definitions.append(_definition(name, entry, filling, notation))
    return definitions


def _filled(text: str, filling: Mapping[str, str]) -> str:
    return (
        re.sub(longest_match(filling), lambda match: filling[match[0]], text) if filling else text
    )


def _definition(
    name: str, entry: Mapping[str, Any], filling: Mapping[str, str], notation: Notation
) -> Definition:
    ban, kind = entry.get("ban", []), _KINDS.get(_text(entry.get("class", "")).lower())
    if "class" in entry and not kind:
        raise InputError('class must be "faithfulness" or "markedness"')
    if entry.get("reads") not in (None, "input", "output"):
        raise InputError('reads must be "input" or "output"')
    if callable(ban):
        table(entry, ["ban", "class"])
        return Definition(Constraint(name, kind=kind), function=ban)
    patterns = [notation.parse(_filled(text, filling), entry.get("reads")) for text in _texts(ban)]
    if not patterns:
        raise InputError("it needs a pattern to ban")
    if "tier" in entry:
        with located("tier"):
            tier = notation.segment_set(_filled(_text(entry["tier"]), filling))
        for pattern in patterns:
            pattern.tier = tier
    kind = kind or ("F" if any(pattern.has_change for pattern in patterns) else "M")
    return Definition(Constraint(name, kind=kind), patterns)
