"""Count the distinct outputs that share a violation vector, without listing them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from numpy.typing import NDArray

from otsolve.runtime.limits import checkpoint
from otsolve.systems.columns import GenColumns
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

Nodes = frozenset[int]


class Lattice:
    """The steps of a search for one input, as a graph whose paths are the alignments.

    A node is a partial candidate, and node 0 the empty one. Several alignments may spell one
    output, so outputs are counted in the graph made deterministic, from its ends backwards.
    """

    def __init__(self, columns: GenColumns) -> None:
        self._outputs = [output.strip() for _, output in columns.pairs]
        self._edges_into: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self._layer = range(1)
        self.ends: Iterable[int] = range(0)
        """The rows of the last layer whose outputs are counted."""

    def add_layer(self, columns: NDArray[Any], row_of: NDArray[Any], size: int) -> None:
        """Add the ``size`` rows that a step of the search made from the last layer."""
        sources, self.ends = self._layer, range(size)
        self._layer = range(sources.stop, sources.stop + size)
        for extension in (row_of >= 0).nonzero()[0].tolist():
            column, source = divmod(extension, len(sources))
            edge = self._outputs[columns[column]], sources[source]
            self._edges_into[self._layer[row_of[extension]]].append(edge)

    def add_insertions(self, columns: NDArray[Any], row_of: NDArray[Any]) -> None:
        """Add edges within the last layer, which the first of these columns made."""
        sources, *targets = row_of.reshape(len(columns), -1).tolist()
        for column, rows in zip(columns[1:], targets, strict=True):
            for source, target in zip(sources, rows, strict=True):
                if source >= 0 and target >= 0:
                    edge = self._outputs[column], self._layer[source]
                    self._edges_into[self._layer[target]].append(edge)

    def _with_silent_sources(self, nodes: Iterable[int]) -> Nodes:
        reached, waiting = set(nodes), list(nodes)
        while waiting:
            for symbol, source in self._edges_into[waiting.pop()]:
                if not symbol and source not in reached:
                    reached.add(source)
                    waiting.append(source)
        return frozenset(reached)

    def counts(self, input: str, most_nodes: float = math.inf) -> list[int] | None:
        """The number of outputs of each end, or None if that takes more than so many nodes.

        It is an error if one has infinitely many.
        """
        ends = [self._with_silent_sources([self._layer[row]]) for row in self.ends]
        before: dict[Nodes, dict[str, Nodes]] = {}
        waiting = list(ends)
        while waiting:
            checkpoint()
            if (nodes := waiting.pop()) not in before:
                if (most_nodes := most_nodes - len(nodes)) < 0:
                    return None
                sources = defaultdict(list)
                for node in nodes:
                    for symbol, source in self._edges_into[node]:
                        sources[symbol].append(source)
                before[nodes] = {s: self._with_silent_sources(n) for s, n in sources.items() if s}
                waiting += before[nodes].values()
        counts = Counter[Nodes]()
        try:
            for nodes in TopologicalSorter(
                {n: s.values() for n, s in before.items()}
            ).static_order():
                counts[nodes] = (0 in nodes) + sum(map(counts.__getitem__, before[nodes].values()))
        except CycleError as error:
            free = (s for a, b in pairwise(error.args[1]) for s in before[b] if before[b][s] == a)
            raise InputError(
                f"the input {input!r} has infinitely many tied outputs, as inserting "
                f"{listed(free)} costs nothing; restrict it by the shape, or charge for it by a "
                "constraint"
            ) from None
        return [counts[nodes] for nodes in ends]
