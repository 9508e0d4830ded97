"""The base class of every command's answer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from otsolve.utils.displayed import Displayed
from otsolve.utils.errors import Stop
from otsolve.utils.readings import Reading
from otsolve.utils.records import Record

if TYPE_CHECKING:  # Listing the examples needs no NumPy.
    from otsolve.answers.remarks import Slip
    from otsolve.core.ercs import ERCSet


@dataclass(frozen=True, kw_only=True)
class Result(Displayed, Record):
    """The answer of a command."""

    json_fields = "conflict.origins proved read warnings stopped notes"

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

    def _noting(self, *notes: str) -> Self:
        """The same result with more notes."""
        return replace(self, notes=self.notes + notes)

    def json_chunks(self) -> Iterator[str]:
        """Yield the text of :meth:`to_json`. A very long result yields it in pieces."""
        yield json.dumps(self.to_json())
