"""The blocks that views are made of. They hold plain text, which each medium escapes."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import TypeAlias

HAND, FROWN = "☞", "☹"


class Heading(str):
    """The title of what follows."""


class Facts:
    """Labelled values, one to a line, from a dict or from pairs. Any that is None is left out."""

    __match_args__ = ("items",)

    def __init__(self, values: Mapping[str, object] | Iterable[tuple[str, object]]) -> None:
        pairs = values.items() if isinstance(values, Mapping) else values
        self.items = [(label, value) for label, value in pairs if value is not None]


class Aside(str):
    """A paragraph for whoever ran the command, which has no place in the text of a paper."""


class SmallCaps(str):
    """A constraint's name, to be set in small capitals where the medium has them."""


class Shaded(str):
    """A cell that cannot affect the outcome of its tableau."""


@dataclass(frozen=True)
class Table:
    """Rows under a header. The first ``labels`` columns name a row and the rest hold its values."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1
    caption: str = ""
    ruled: bool = False
    """Whether it is a tableau, which is drawn with rules."""
    tied: Collection[int] = ()
    """The columns that have a dashed rule before them."""


Block: TypeAlias = str | Heading | Facts | Table
"""A plain string is a paragraph."""
Blocks: TypeAlias = Iterator[Block]
FactPairs: TypeAlias = Iterator[tuple[str, object]]


@singledispatch
def describe(subject: object) -> Iterable[Block]:
    """Return the blocks that show a subject. Each module of ``views`` registers its own types."""
    raise TypeError(f"no view is registered for {type(subject).__name__}")
