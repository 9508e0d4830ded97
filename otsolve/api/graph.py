"""The ``graph`` command: a grammar or a T-order as a NetworkX graph, and as a picture."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, get_args

import networkx as nx

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.formats.files import check_target
from otsolve.formats.loading import Given, Source, load
from otsolve.languages.torders import torder
from otsolve.logic.digraphs import hasse_graph, lattice_graph
from otsolve.logic.reduction import skeletal_basis
from otsolve.logic.repairs import DiagnosedResult, diagnose

Kind = Literal["hasse", "antimatroid", "torder"]


@dataclass(frozen=True)
class Graph(DiagnosedResult):
    """A graph of the data, or why they have none. A notebook draws it."""

    view: ClassVar[str] = "graph"

    kind: Kind
    digraph: nx.DiGraph
    """Frozen, with a distinct ``label`` on each node. Empty if no ranking fits."""
    basis: ERCSet | None = None
    """The skeletal basis that a Hasse diagram or a lattice shows."""
    inputs: tuple[str, ...] = ()
    """The files that were read, which :meth:`save` never replaces."""
    written: str | None = None
    """The file that :func:`graph` wrote."""

    @property
    def nodes(self) -> list[str]:
        return [node["label"] for node in self.digraph.nodes.values()]

    @property
    def edges(self) -> list[tuple[str, str]]:
        labels = dict(self.digraph.nodes(data="label"))
        return [(labels[tail], labels[head]) for tail, head in self.digraph.edges]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG, PNG, PDF, DOT or GraphML, as the suffix says."""
        _files().save(self, path)

    def to_svg(self) -> str:
        """The picture as an ``<svg>`` element. Raises ``InputError`` if it is too large to draw."""
        return _files().inline_svg(self)

    def _repr_html_(self) -> str:
        with suppress(InputError):
            return self.to_svg()
        return super()._repr_html_()

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "kind": self.kind,
            "written": self.written,
            "nodes": self.nodes,
            "edges": [list(edge) for edge in self.edges],
        }
        if self.kind == "hasse":
            nodes = self.digraph.nodes.values()
            fields["disjunctions"] = [node["label"] for node in nodes if "disjunction" in node]
        elif self.kind == "antimatroid":
            names = self.basis.constraints.names if self.basis is not None else ()
            fields["sets"] = [[name for name in names if name in node] for node in self.digraph]
        found = self.inconsistency
        return fields | (found.to_json() if found else {"conflict": None, "repair": None})


def _files() -> Any:
    from otsolve.display.diagrams import files  # Like a notebook hook, it runs against the layers.

    return files


def graph(
    source: Source,
    *,
    kind: Kind = "hasse",
    output: str | os.PathLike[str] | None = None,
    ranked_only: bool = False,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Graph:
    """The Hasse diagram of the data, the lattice of their antimatroid, or the T-order.

    Parameters
    ----------
    source : path, tableaux, ERC set or list of rows
    kind : {"hasse", "antimatroid", "torder"}
        A lattice of more than 20,000 feasible sets is refused before it is built.
    output : path, optional
        A file to write, ending in ``.svg``, ``.png``, ``.pdf``, ``.dot`` or ``.graphml``.
    ranked_only : bool
        Leave out the constraints that can go anywhere. Each of them doubles a lattice.
    given : ranking text, path or ERCs, optional
        Rankings to assume beside the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners. A T-order uses no winners.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes.

    Returns
    -------
    Graph
        Its ``digraph``, or its ``inconsistency``, in which case no file is written.

    Examples
    --------
    >>> graph(["WWLe", "eeWL"]).edges
    [('C1', '(C1 or C2)'), ('C2', '(C1 or C2)'), ('C3', 'C4'), ('(C1 or C2)', 'C3')]

    References
    ----------
    Merchant and Riggle (2016), "OT grammars, beyond partial orders: ERC sets and antimatroids".
    """
    if kind not in get_args(Kind):
        raise InputError(f"the kind is 'hasse', 'antimatroid' or 'torder', not {kind!r}")
    if ranked_only and kind == "torder":
        raise InputError("--ranked-only leaves out constraints, and a T-order shows none")
    if output is not None:
        _files().format_of(output)
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation)
        if output is not None:
            check_target(output, problem.data.paths)
        notes = problem.data.notes if kind == "torder" else problem.notes
        unobserved = replace(problem, data=problem.given.with_rows([]))
        if found := diagnose(unobserved if kind == "torder" else problem):
            return Graph(kind, nx.freeze(nx.DiGraph()), inconsistency=found, notes=notes)
        if kind == "torder":
            basis, digraph = None, torder(problem.tableaux, given=problem.given)
        else:
            basis = skeletal_basis(problem.ercs)
            basis = basis.without_idle_columns() if ranked_only else basis
            digraph = hasse_graph(basis) if kind == "hasse" else lattice_graph(basis)
        result = Graph(kind, nx.freeze(digraph), basis, inputs=problem.data.paths, notes=notes)
        if output is None:
            return result
        try:
            result.save(output)
        except Stopped as stop:
            return replace(result, stopped=stop.reason, notes=("No file was written.", *notes))
        return replace(result, written=os.fspath(output))
