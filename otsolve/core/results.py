"""What all answers share: their common fields, their JSON, and ways to be shown."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, is_dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

from otsolve.core.errors import Stop
from otsolve.core.numerals import printable
from otsolve.core.readings import Reading

if TYPE_CHECKING:
    from otsolve.core.ercs import ERCSet
    from otsolve.core.slips import Slip

_CHARACTERS_PER_CHUNK = 1 << 20


class Displayed:
    """Something that prints as a summary, and draws itself in a notebook.

    ``view`` names the module of ``otsolve.display.views`` that describes it.
    """

    view: ClassVar[str]

    def _display(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Call a function of ``otsolve.display.render`` on this object.

        This is the only import in the package that runs against the layers.
        """
        from otsolve.display import render

        return getattr(render, function)(self, *arguments, **options)

    def _call_view(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Call a function of this object's view, such as ``plot``, on it."""
        return self._display("call_view", function, *arguments, **options)

    def __str__(self) -> str:
        return self._display("render", "text")

    def _repr_html_(self) -> str:
        return self._display("render", "notebook")

    def to_markdown(self) -> str:
        """The summary as Markdown."""
        return self._display("render", "markdown")

    def to_latex(self) -> str:
        """The summary as LaTeX."""
        return self._display("render", "latex")


@dataclass(frozen=True, kw_only=True)
class Result(Displayed):
    """The answer of a command."""

    json_fields: ClassVar[tuple[str, ...]] = ()
    """The attributes that go into the JSON under their own names."""

    conflict: "ERCSet | None" = None
    """If no ranking fits the data, ERCs that contradict each other though any fewer do not."""
    stopped: Stop | None = None
    """Why the work ended early, if it did. The rest is then what is known, unproved."""
    read: Reading | None = None
    """How the data's file was read."""
    warnings: "tuple[Slip, ...]" = ()
    """Likely slips in the data, which are printed before the answer."""
    notes: tuple[str, ...] = ()
    """What otsolve had to decide or pass over."""

    @property
    def proved(self) -> bool:
        """Whether the answer is exact and complete: not cut short, estimated or heuristic."""
        return not self.stopped

    @property
    def refuted(self) -> bool:
        """Whether the answer is no: inconsistent data, or a claim that fails."""
        return self.conflict is not None

    def _noting(self, note: str) -> Self:
        """The same result with one more note."""
        return replace(self, notes=(*self.notes, note))

    def _json_fields(self) -> dict[str, Any]:
        """The fields of this kind of result, as values that :func:`json_value` takes."""
        return {name: getattr(self, name) for name in self.json_fields}

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        own = self._json_fields()
        own.setdefault("conflict", self.conflict and self.conflict.origins)
        shared = ("proved", "read", "warnings", "stopped", "notes")
        return json_value(own | {name: getattr(self, name) for name in shared if name not in own})

    def json_chunks(self) -> Iterator[str]:
        """Yield the text of :meth:`to_json` in pieces, so that writing it copies little."""
        text = json.dumps(self.to_json())
        for start in range(0, len(text), _CHARACTERS_PER_CHUNK):
            yield text[start : start + _CHARACTERS_PER_CHUNK]


def json_value(value: Any) -> Any:
    """A value in the types of JSON. An object can choose its own form by having ``to_json``.

    >>> json_value({"shares": (Fraction(1, 3), Fraction(2))})
    {'shares': ['1/3', '2/1']}
    """
    if isinstance(value, str):
        return str(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Fraction):
        return fraction_text(value)
    if hasattr(value, "to_json"):
        return json_value(value.to_json())
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {key: json_value(item) for key, item in value.items()}
    return [json_value(item) for item in value]


def dataframe(rows: Iterable[Sequence[object]], columns: Sequence[str] | None = None) -> Any:
    """A pandas table. pandas is optional, so it is imported on first use."""
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def fraction_text(fraction: Fraction) -> str:
    """A fraction as ``p/q``, even where it is whole."""
    return f"{printable(fraction.numerator)}/{printable(fraction.denominator)}"
