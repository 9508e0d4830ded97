"""What all answers share: notes, a mark if they were cut short, and ways to be shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar


class Displayed:
    """Something that prints as a summary, and draws itself in a notebook.

    ``view`` names the module of ``otsolve.display.views`` that describes it. These hooks
    import ``display`` when called, the one import that runs against the layers.
    """

    view: ClassVar[str]

    def _render(self, medium: str) -> str:
        from otsolve.display.render import render

        return render(self, medium)

    def __str__(self) -> str:
        return self._render("text")

    def _repr_html_(self) -> str:
        return self._render("notebook")

    def to_markdown(self) -> str:
        return self._render("markdown")

    def to_latex(self) -> str:
        return self._render("latex")


@dataclass(frozen=True, kw_only=True)
class Result(Displayed, ABC):
    """The answer of a command."""

    notes: tuple[str, ...] = ()
    stopped: str | None = None
    """Why the work ended early, if it did. The rest is then what is known, unproved."""

    @property
    def refuted(self) -> bool:
        """Whether the answer is no: inconsistent data, or a claim that fails."""
        return False

    @abstractmethod
    def _json_fields(self) -> dict[str, Any]: ...

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        return {**self._json_fields(), "stopped": self.stopped, "notes": list(self.notes)}


def fraction_text(fraction: Fraction) -> str:
    """A fraction as ``p/q``, even where it is whole."""
    return f"{fraction.numerator}/{fraction.denominator}"
