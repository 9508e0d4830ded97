"""The ``graph`` command: a grammar or a T-order as a NetworkX graph, and as a picture."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

import networkx as nx

from otsolve.answers.remarks import with_remarks
from otsolve.api.command import IMAGE_FORMATS, check_output, command, format_of
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import in_words
from otsolve.formats.files import FilePath, write_file
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.logic.analyses import AnalysisSearch, Parse
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.basis_results import shared_basis
from otsolve.logic.digraphs import hasse_graph, lattice_graph
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import refuse_options
from otsolve.utils.records import json_value

Kind = Literal["hasse", "antimatroid", "torder", "typohedron"]

_FORMATS = (*IMAGE_FORMATS, "dot", "graphml")


@dataclass(frozen=True)
class Graph(DiagnosedResult):
    """The result of :func:`graph`. A notebook shows it as a picture."""

    view = "graph"
    json_fields = "kind written nodes edges analyses parses disjunctions? sets? languages? swaps?"

    kind: Kind
    """``hasse``, ``antimatroid``, ``torder`` or ``typohedron``."""
    digraph: nx.DiGraph
    """A frozen graph with a distinct ``label`` on each node. Empty if no ranking fits.

    If it rests on given rankings, its attribute ``given`` has them in words.
    """
    basis: ERCSet | None = None
    """The skeletal basis that a Hasse diagram or a lattice shows."""
    paths: tuple[str, ...] = ()
    """The files that were read, which :meth:`save` never replaces."""
    written: str | None = None
    """The file that :func:`graph` wrote."""
    analyses: int | None = None
    """The ways to parse the observed forms that some ranking gives; None if over 1,000."""
    parses: tuple[Parse, ...] = ()
    """If this is the graph of one analysis, the parse of each observed form."""
    by_analysis: tuple["Graph", ...] = ()
    """With several analyses, the graph of each. This one has what they all agree on."""

    @property
    def nodes(self) -> list[str]:
        """The labels of the nodes."""
        return [node["label"] for node in self.digraph.nodes.values()]

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The edges as pairs of labels, from upper to lower."""
        labels = dict(self.digraph.nodes(data="label"))
        return [(labels[tail], labels[head]) for tail, head in self.digraph.edges]

    @property
    def disjunctions(self) -> list[str] | None:
        """In a Hasse diagram, the labels of the nodes that stand for "or"."""
        labels = [node["label"] for node in self.digraph.nodes.values() if "disjunction" in node]
        return labels if self.kind == "hasse" else None

    @property
    def sets(self) -> list[list[str]] | None:
        """In a lattice, the constraints of each node."""
        if self.kind != "antimatroid":
            return None
        names = self.digraph.graph.get("constraints", ())
        return [[name for name in names if name in node] for node in self.digraph]

    @property
    def languages(self) -> list[Any] | None:
        """In a typohedron, the language of each node."""
        nodes = self.digraph.nodes.values()
        return [node["language"] for node in nodes] if self.kind == "typohedron" else None

    @property
    def swaps(self) -> list[tuple[tuple[str, str], ...]] | None:
        """In a typohedron, the pairs of constraints that can be swapped along each edge."""
        edges = self.digraph.edges.values()
        return [edge["swaps"] for edge in edges] if self.kind == "typohedron" else None

    def save(self, path: FilePath) -> None:
        """Write an SVG, PNG, PDF, DOT or GraphML file, as the suffix says."""
        write_file(path, self._draw("encode", format_of(path, _FORMATS)), self.paths)

    def to_svg(self) -> str:
        """Return the picture as an ``<svg>`` element, or raise ``InputError`` if too large."""
        document = self._draw("encode", "svg").decode()
        return document[document.index("<svg") :]

    def plot(self) -> Any:
        """Return the picture as a matplotlib figure."""
        return self._draw("plot")

    def to_dataframe(self) -> Any:
        """Return a pandas table of the edges, with the columns ``source`` and ``target``."""
        return dataframe(self.edges, ["source", "target"])

    def _draw(self, function: str, *arguments: str) -> Any:
        if self.refuted:
            raise InputError("no ranking fits the data, so they have no graph")
        return self._call_view(function, *arguments)

    def _repr_html_(self) -> str:
        with suppress(InputError):
            return self.to_svg()
        return super()._repr_html_()

    def to_json(self) -> dict[str, Any]:
        own = [{"nodes": g.nodes, "edges": g.edges, "parses": g.parses} for g in self.by_analysis]
        return super().to_json() | {"by_analysis": json_value(own)}


@command
def graph(
    source: Source,
    *,
    kind: Kind = "hasse",
    output: FilePath | None = None,
    ranked_only: bool = False,
    analysis: int | None = None,
    **options: Unpack[LoadOptions],
) -> Graph:
    """Return the Hasse diagram of the data, the lattice of their antimatroid, or the T-order.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    kind : {"hasse", "antimatroid", "torder", "typohedron"}
        A lattice of more than 20,000 feasible sets is refused before it is built. The typohedron
        joins the languages, up to 5,000, that are one swap of adjacent constraints apart.
    output : path, optional
        A file to write, ending in ``.svg``, ``.png``, ``.pdf``, ``.dot`` or ``.graphml``.
    ranked_only : bool
        Leave out the constraints that can go anywhere. Each of them doubles a lattice.
    analysis : int, optional
        Take only this analysis of hidden structure, as :func:`otsolve.count` numbers them. By
        default the graph has the rankings that hold under every analysis.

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
    uses_winners = kind not in ("torder", "typohedron")
    if not uses_winners:
        name = "a T-order" if kind == "torder" else "a typohedron"
        reason = f"is not for {name}, which has no constraints and uses no winners"
        refuse_options(reason, ranked_only=ranked_only, analysis=analysis)
    problem = load(source, **options)
    check_output(output, _FORMATS, problem.data.paths)
    only_given = replace(problem, data=problem.given.with_rows([]))
    search = AnalysisSearch(problem if uses_winners else only_given)
    if not search.first:
        found = diagnose(search.problem)
        result = Graph(kind, nx.freeze(nx.DiGraph()), inconsistency=found, analyses=0)
        return with_remarks(result, problem, uses_winners=uses_winners)
    if uses_winners:
        result = _of_grammar(search, kind, ranked_only, analysis)
    else:
        result = _of_typology(problem, kind)
    if rows := problem.given.informative():
        assumed = "; ".join(in_words(row, problem.constraints) for row in rows)
        for each in (result, *result.by_analysis):
            each.digraph.graph["given"] = assumed
    if output is not None:
        try:
            result.save(output)
            result = replace(result, written=os.fspath(output))
        except Stopped as stop:
            result = replace(result, stopped=stop.reason)._noting(f"No file was written ({stop}).")
    return with_remarks(result, problem, uses_winners=uses_winners)


def _of_typology(problem: Problem, kind: Kind) -> Graph:
    """The T-order or the typohedron."""
    if kind == "torder":
        from otsolve.languages.torders import torder as build
    else:
        from otsolve.languages.typohedra import typohedron as build  # It imports Numba.
    return Graph(kind, nx.freeze(build(problem)), paths=problem.data.paths)


def _of_grammar(search: AnalysisSearch, kind: Kind, ranked_only: bool, number: int | None) -> Graph:
    """The Hasse diagram or the lattice of one analysis, or of what all of them agree on."""

    def of_basis(basis: ERCSet, parses: tuple[Parse, ...] = ()) -> Graph:
        basis = basis.without_idle_columns() if ranked_only else basis
        digraph = hasse_graph(basis) if kind == "hasse" else lattice_graph(basis)
        return Graph(kind, nx.freeze(digraph), basis, search.problem.data.paths, parses=parses)

    if number is not None or search.count() == 1:
        one = search.numbered(1 if number is None else number)
        return replace(of_basis(skeletal_basis(one.ercs), one.parses), analyses=search.count())
    own = tuple(of_basis(skeletal_basis(one.ercs), one.parses) for one in search.listed() or ())
    return replace(of_basis(shared_basis(search)), analyses=search.count(), by_analysis=own)
