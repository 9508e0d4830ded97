"""Constraints, their names, and the split into faithfulness and markedness."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from otsolve.core.bits import mask_of, members
from otsolve.core.errors import InputError

_FAITHFULNESS_WORDS = frozenset(
    {"ident", "id", "max", "dep", "faith", "map"}
    | {"linearity", "contiguity", "integrity", "uniformity", "anchor"}
)
# Letters in a row, cut where the case changes: IdentVoice, BDMax and MAX-IO hold two each.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _named_as_faithfulness(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    if name.startswith("*"):
        return words[:1] == ["map"]
    return name.startswith("F:") or not _FAITHFULNESS_WORDS.isdisjoint(words)


def _folded(name: str) -> str:
    """A name without the differences that typing it again brings: case, spacing, accents' form."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True, slots=True)
class Constraint:
    """A constraint. ``kind`` is its declared class; without one, its name decides.

    >>> Constraint("BD-Max(C)").is_faithfulness, Constraint("*Coda").is_faithfulness
    (True, False)
    """

    name: str
    abbreviation: str = ""
    kind: Literal["F", "M"] | None = None

    @property
    def is_faithfulness(self) -> bool:
        return self.kind == "F" if self.kind else _named_as_faithfulness(self.name)


class Constraints(tuple[Constraint, ...]):
    """The columns of a tableau. Full names are distinct; abbreviations need not be.

    A set of constraints is an int whose bit ``i`` stands for column ``i``.

    >>> constraints = Constraints(["Max", "Dep", "NoCoda"])
    >>> constraints.names_of(constraints.faithfulness)
    ('Max', 'Dep')
    """

    def __new__(cls, constraints: Iterable[Constraint | str] = ()) -> Self:
        if isinstance(constraints, cls):
            return constraints
        self = super().__new__(
            cls, (c if isinstance(c, Constraint) else Constraint(c) for c in constraints)
        )
        if len(self._positions) < len(self):
            ((name, _),) = Counter(self.names).most_common(1)
            raise InputError(f"two constraints are named {name!r}")
        return self

    def __repr__(self) -> str:
        return f"<Constraints: {', '.join(self.names)}>"

    @classmethod
    def numbered(cls, size: int) -> Self:
        """Constraints named C1, C2 and so on."""
        return cls(f"C{number}" for number in range(1, size + 1))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(constraint.name for constraint in self)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @property
    def everything(self) -> int:
        return (1 << len(self)) - 1

    @cached_property
    def faithfulness(self) -> int:
        return mask_of(i for i, constraint in enumerate(self) if constraint.is_faithfulness)

    @property
    def markedness(self) -> int:
        return self.everything & ~self.faithfulness

    def names_of(self, mask: int) -> tuple[str, ...]:
        return tuple(self.names[i] for i in members(mask))

    def position(self, name: str) -> int:
        """The column with this full name or abbreviation; case and spacing count only to decide."""
        if name in self._positions:
            return self._positions[name]
        found = [i for i, c in enumerate(self) if name and c.abbreviation == name] or [
            i for i, labels in enumerate(self._folded_labels) if _folded(name) in labels
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(map(repr, self.names_of(mask_of(found))))
            raise InputError(f"{name!r} could be {choices}; use the full name")
        labels = [label for c in self for label in (c.name, c.abbreviation) if label]
        nearest = difflib.get_close_matches(name, labels, n=1, cutoff=0)
        hint = f"; the nearest name is {nearest[0]!r}" if nearest else ""
        raise InputError(f"there is no constraint {name!r}{hint}")

    @cached_property
    def _folded_labels(self) -> list[set[str]]:
        return [{_folded(label) for label in (c.name, c.abbreviation) if label} for c in self]

    def matching(self, patterns: str | Iterable[str]) -> int:
        """The constraints given by name, or by a prefix of the full name such as ``id*``."""
        mask = 0
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            if pattern.endswith("*") and pattern not in self._positions:
                prefix = _folded(pattern[:-1])
                mask |= mask_of(
                    i for i, name in enumerate(self.names) if _folded(name).startswith(prefix)
                )
            else:
                mask |= 1 << self.position(pattern)
        return mask

    def with_faithfulness(self, patterns: str | Iterable[str]) -> Self:
        """The same columns, with exactly the matching ones declared faithfulness."""
        chosen = self.matching(patterns)
        return type(self)(
            replace(c, kind="F" if chosen >> i & 1 else "M") for i, c in enumerate(self)
        )
