"""Reductions from Cyclic Ordering to each of the three problems of restrictive ranking.

Each reduction has a threshold. The triples can be ordered if and only if some ranking fits the
tableaux with a μ_PT, or a number of surface forms, of at most that threshold.

References
----------
Magri, "The OT online model of the acquisition of phonotactics", class 4, claim 2.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.hardness.sources import Triples
from otsolve.runtime.limits import checkpoint

TargetName = Literal["mu", "language", "minimal"]
Annotation: TypeAlias = dict[str, Any]


class TableauRow(NamedTuple):
    """One candidate of a reduction's tableaux."""

    form: str
    marks: Sequence[int]
    """The violated columns, each listed once for each violation."""
    annotation: Annotation
    """What the manifest records about the candidate's role."""
    observed: bool = False


class Reduction(ABC):
    """Tableaux built from triples. The first columns are one markedness constraint per element.

    The first candidate of each input is the input itself.
    """

    def __init__(self, source: Triples) -> None:
        self.source = source

    @staticmethod
    @abstractmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        """The numbers of candidates and of constraints for n elements and m triples."""

    @property
    @abstractmethod
    def threshold(self) -> int: ...

    @abstractmethod
    def inputs(self) -> Iterator[Sequence[TableauRow]]: ...

    def columns(self) -> Iterator[tuple[str, Annotation]]:
        """The name of each constraint, and what the manifest records about it."""
        for number, element in enumerate(self.source.elements, 1):
            yield f"*M{number}", {"role": "element", "element": element}

    def ranking_of(self, order: Sequence[int]) -> Ranking:
        """A fitting ranking, within the threshold if the order respects the triples."""
        return Ranking.from_order(order, self.constraints)

    def order_of(self, ranking: Ranking) -> list[int]:
        """An order that respects the triples, if the ranking fits and is within the threshold."""
        return [column for column in ranking.order if column < len(self.source.elements)]

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(name for name, _ in self.columns())

    @cached_property
    def tableaux(self) -> Tableaux:
        return Tableaux(map(self._tableau, self.inputs()), self.constraints)

    def _tableau(self, candidates: Sequence[TableauRow]) -> Tableau:
        checkpoint("Building the tableaux")
        forms, marks, _, observed = zip(*candidates, strict=True)
        size = len(self.constraints)
        violations = [np.bincount(np.array(row, np.int64), minlength=size) for row in marks]
        return Tableau(forms[0], forms, violations, observed)

    def _names(self, elements: Iterable[int]) -> list[str]:
        return [self.source.elements[element] for element in elements]


class MuReduction(Reduction):
    """The reduction to the least μ_PT, for n elements and m triples.

    A triple (a, b, c) gives three ERCs, for a ≫ b, b ≫ c and c ≫ a, and each can also be satisfied
    by a faithfulness constraint (F) of its own, its *waiver*. An order violates one of the three
    dominations if it respects the triple, and two otherwise. The F of a violated one must outrank
    d = mn + 1 padding constraints, which adds between d + 1 and d + n to μ_PT. So any m + 1
    violations cost more than any m.

    >>> MuReduction(Triples.from_names(["abc"])).threshold
    7
    """

    def __init__(self, source: Triples) -> None:
        super().__init__(source)
        n, m = len(source.elements), len(source.triples)
        self._dominations = [
            pair for a, b, c in source.triples for pair in ((a, b), (b, c), (c, a))
        ]
        self._padding = range(n, n + m * n + 1)
        self._faithfulness = range(self._padding.stop, self._padding.stop + 3 * m)

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        return 6 * m, n + (m * n + 1) + 3 * m

    @property
    def threshold(self) -> int:
        return len(self.source.triples) * self._padding.stop

    def _domination(self, index: int) -> Annotation:
        return {"triple": index // 3 + 1, "pair": self._names(self._dominations[index])}

    def columns(self) -> Iterator[tuple[str, Annotation]]:
        yield from super().columns()
        for index in range(len(self._padding)):
            yield f"*Pad{index + 1}", {"role": "padding"}
        for index in range(len(self._dominations)):
            yield f"F:{index + 1}", {"role": "waiver", **self._domination(index)}

    def inputs(self) -> Iterator[Sequence[TableauRow]]:
        for index, (x, y) in enumerate(self._dominations):
            about, waiver = self._domination(index), self._faithfulness[index]
            yield (
                TableauRow(f"w{index + 1}", [y, *self._padding], {"role": "winner", **about}, True),
                TableauRow(f"l{index + 1}", [x, waiver], {"role": "loser", **about}),
            )

    def ranking_of(self, order: Sequence[int]) -> Ranking:
        # The F of a violated domination goes just above its L, and any other F at the bottom.
        at = {element: position for position, element in enumerate(order)}
        depth: dict[int, float] = {**at, **dict.fromkeys(self._padding, len(order))}
        for waiver, (x, y) in zip(self._faithfulness, self._dominations, strict=True):
            depth[waiver] = at[y] - 0.5 if at[y] < at[x] else len(order) + 1
        return Ranking.from_order(sorted(depth, key=depth.__getitem__), self.constraints)


class SmallestInventoryReduction(MuReduction):
    """The μ_PT tableaux, plus a form for each pair (F, M) that surfaces only when F ≫ M."""

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        rows, columns = MuReduction.shape(n, m)
        return rows + 1 + 2 * (3 * m) * (columns - 3 * m), columns

    @property
    def threshold(self) -> int:
        return len(self._dominations) + 1 + super().threshold

    def inputs(self) -> Iterator[Sequence[TableauRow]]:
        yield from super().inputs()
        yield (TableauRow("z", [], {"role": "keeper"}, True),)
        names = self.constraints.names
        for number, f in enumerate(self._faithfulness, 1):
            for m in range(self._padding.stop):
                pair = [names[f], names[m]]
                yield (
                    TableauRow(f"x{number}_{m + 1}", [m], {"role": "sign", "ranking": pair}),
                    TableauRow("z", [f], {"role": "rival", "ranking": pair}),
                )


class MinimalInventoryReduction(Reduction):
    """A form for each of the three orders that a triple forbids, surfacing only under that order.

    The forms u and v are in every inventory. If the triples can be ordered those two are the one
    minimal inventory, so any minimal inventory decides the question.
    """

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        return 9 * m + 2, n

    @property
    def threshold(self) -> int:
        return 2

    def inputs(self) -> Iterator[Sequence[TableauRow]]:
        for form in "uv":
            yield (TableauRow(form, [], {"role": "keeper"}, True),)
        triples = self.source.triples
        forbidden = (order for a, b, c in triples for order in ((a, c, b), (c, b, a), (b, a, c)))
        for index, (first, second, third) in enumerate(forbidden):
            about = {"triple": index // 3 + 1, "order": self._names((first, second, third))}
            yield (
                TableauRow(f"x{index + 1}", [second, third], {"role": "sign", **about}),
                TableauRow("u", [first, third], {"role": "rival", **about}),
                TableauRow("v", [second, second], {"role": "rival", **about}),
            )


REDUCTIONS: dict[str, type[Reduction]] = {
    "mu": MuReduction,
    "language": SmallestInventoryReduction,
    "minimal": MinimalInventoryReduction,
}
