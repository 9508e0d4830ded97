"""Constraints, their names, and the split into faithfulness and markedness."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from otsolve.core.class_names import NameClass, class_by_name
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import InputError


def _folded(name: str) -> str:
    """A name without the differences that typing it again brings: case, spacing, accents' form."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True, slots=True)
class Constraint:
    """A constraint. ``kind`` is its declared class, F for faithfulness or M for markedness.

    Without one, the class is inferred from its name, its abbreviation and the data.

    >>> Constraint("BD-Max(C)").is_faithfulness, Constraint("*Coda").is_faithfulness
    (True, False)
    """

    name: str
    abbreviation: str = ""
    kind: Literal["F", "M"] | None = None
    inferred: Literal["F", "M", "doubtful"] | None = field(default=None, compare=False, repr=False)
    """What the name and the tableaux together suggest. A doubtful constraint counts as M."""

    @property
    def named_class(self) -> NameClass | None:
        """The class that the name points to or, if it is unclear, the abbreviation."""
        named = class_by_name(self.name)
        return named if named in ("F", "M") else class_by_name(self.abbreviation) or named

    @property
    def is_faithfulness(self) -> bool:
        return (self.kind or self.inferred or self.named_class) == "F"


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
        """The same columns, with exactly the matching ones declared faithfulness, or ``"none"``."""
        named = [patterns] if isinstance(patterns, str) else list(patterns)
        chosen = 0 if named == ["none"] and "none" not in self._positions else self.matching(named)
        return type(self)(
            replace(c, kind="F" if chosen >> i & 1 else "M") for i, c in enumerate(self)
        )
