"""The result of ``gen``: the contenders of some inputs, each with its tied outputs."""

from dataclasses import dataclass
from typing import Any, ClassVar

from otsolve.answers.results import Result
from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.utils.records import Forwarded


@dataclass(frozen=True, kw_only=True)
class Contenders(Result):
    """The answer of :func:`otsolve.gen`."""

    view: ClassVar[str] = "gen"
    json_fields = "constraints.names path"

    tableaux: Tableaux
    """A row for each output, which every command takes as its source."""
    framework: CandidateSet
    """Which candidates there are: the contenders of ``"ot"`` or ``"hg"``, or ``"maxent"``, all."""
    path: str | None = None
    """The file that they were written to, if any."""

    constraints = Forwarded[Constraints]("tableaux.constraints")
    """The system's constraints."""

    def groups(self, tableau: Tableau) -> tuple[tuple[int, ...], ...]:
        """The rows of each contender: outputs with equal violations are one, unless all count."""
        if self.framework == ALL:
            return tuple((row,) for row in range(len(tableau.candidates)))
        return tableau.groups()

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each output."""
        return self.tableaux.to_dataframe()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"tableaux": list(map(self._tableau_json, self.tableaux))}

    def _tableau_json(self, tableau: Tableau) -> dict[str, Any]:
        groups = self.groups(tableau)
        rows = [max(group, key=tableau.frequencies.__getitem__) for group in groups]
        return {
            "input": tableau.input,
            "candidates": [tableau.candidates[row] for row in rows],
            "frequencies": [tableau.frequencies[row] for row in rows],
            "violations": tableau.violations[rows].tolist(),
            "optimal": None,
            "outputs": [[tableau.candidates[row] for row in group] for group in groups],
        }
