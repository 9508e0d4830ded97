"""The blocks that views are made of. They hold plain text, which each medium escapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Self, TypeAlias


@dataclass(frozen=True)
class Heading:
    """The title of what follows."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Labelled values, one to a line."""

    items: Sequence[tuple[str, object]]

    @classmethod
    def of(cls, values: Mapping[str, object]) -> Self:
        """The values by label, without those that are None."""
        return cls([(label, value) for label, value in values.items() if value is not None])


class Aside(str):
    """A paragraph for whoever ran the command, which has no place in the text of a paper."""


class SmallCaps(str):
    """A constraint's name, to be set in small capitals where the medium has them."""


@dataclass(frozen=True)
class Cell:
    """A table cell, which is ``shaded`` if it cannot affect the outcome of its tableau."""

    text: str
    shaded: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    """Rows under a header. The first ``labels`` columns name a row and the rest hold its values."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1
    caption: str = ""


Block: TypeAlias = str | Heading | Facts | Table
"""A plain string is a paragraph."""


@singledispatch
def describe(subject: object) -> Iterable[Block]:
    """Return the blocks that show a subject. Each module of ``views`` registers its own types."""
    raise TypeError(f"no view is registered for {type(subject).__name__}")
