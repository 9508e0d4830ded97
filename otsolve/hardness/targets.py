"""From Cyclic Ordering to each of the three problems of restrictive ranking.

Each reduction has a threshold: the triples can be ordered exactly when some ranking that fits
the tableaux has a measure of at most that.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.limits import checkpoint
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats.triples import Triples

To = Literal["mu", "language", "minimal"]
Meaning: TypeAlias = dict[str, Any]


class Candidate(NamedTuple):
    form: str
    marks: Sequence[int]
    """A column for each violation."""
    meaning: Meaning
    observed: bool = False


class Target(ABC):
    """A reduction. The first columns are a markedness constraint for each element.

    The first candidate of each input is the input itself.
    """

    measure: ClassVar[str]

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
    def inputs(self) -> Iterator[Sequence[Candidate]]: ...

    def columns(self) -> Iterator[tuple[str, Meaning]]:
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

    def _tableau(self, candidates: Sequence[Candidate]) -> Tableau:
        checkpoint("Building the tableaux")
        forms, marks, _, observed = zip(*candidates, strict=True)
        size = len(self.constraints)
        violations = [np.bincount(np.array(row, np.int64), minlength=size) for row in marks]
        return Tableau(forms[0], forms, violations, observed)

    def _names(self, elements: Iterable[int]) -> list[str]:
        return [self.source.elements[element] for element in elements]


class LeastMu(Target):
    """Each triple (a, b, c) asks for a ≫ b, b ≫ c and c ≫ a, and each request has an F to waive it.

    An order breaks one request of a triple that it respects, and two of any other. The F of a
    broken one must outrank d = mn + 1 padding constraints, so it costs from d + 1 to d + n, and
    m + 1 broken requests cost more than m can.
    """

    measure = "μ_PT"

    def __init__(self, source: Triples) -> None:
        super().__init__(source)
        n, m = len(source.elements), len(source.triples)
        self._requests = [pair for a, b, c in source.triples for pair in ((a, b), (b, c), (c, a))]
        self._padding = range(n, n + m * n + 1)
        self._faithfulness = range(self._padding.stop, self._padding.stop + 3 * m)

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        return 6 * m, n + (m * n + 1) + 3 * m

    @property
    def threshold(self) -> int:
        return len(self.source.triples) * self._padding.stop

    def _request(self, index: int) -> Meaning:
        return {"triple": index // 3 + 1, "pair": self._names(self._requests[index])}

    def columns(self) -> Iterator[tuple[str, Meaning]]:
        yield from super().columns()
        for index in range(len(self._padding)):
            yield f"*Pad{index + 1}", {"role": "padding"}
        for index in range(len(self._requests)):
            yield f"F:{index + 1}", {"role": "waiver", **self._request(index)}

    def inputs(self) -> Iterator[Sequence[Candidate]]:
        for index, (x, y) in enumerate(self._requests):
            request, waiver = self._request(index), self._faithfulness[index]
            yield (
                Candidate(
                    f"w{index + 1}", [y, *self._padding], {"role": "winner", **request}, True
                ),
                Candidate(f"l{index + 1}", [x, waiver], {"role": "loser", **request}),
            )

    def ranking_of(self, order: Sequence[int]) -> Ranking:
        at = {element: position for position, element in enumerate(order)}
        depth = {**at, **dict.fromkeys(self._padding, len(order))}
        waivers = {
            waiver: at[y] - 0.5 if at[y] < at[x] else len(order) + 1
            for waiver, (x, y) in zip(self._faithfulness, self._requests, strict=True)
        }
        columns = sorted([*depth, *waivers], key={**depth, **waivers}.__getitem__)
        return Ranking.from_order(columns, self.constraints)


class SmallestInventory(LeastMu):
    """The μ_PT problem, with a form for each F and M that surfaces just if the F is the higher."""

    measure = "number of forms"

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        rows, columns = LeastMu.shape(n, m)
        return rows + 1 + 2 * (3 * m) * (columns - 3 * m), columns

    @property
    def threshold(self) -> int:
        return len(self._requests) + 1 + super().threshold

    def inputs(self) -> Iterator[Sequence[Candidate]]:
        yield from super().inputs()
        yield (Candidate("z", [], {"role": "keeper"}, True),)
        names = self.constraints.names
        for number, f in enumerate(self._faithfulness, 1):
            for m in range(self._padding.stop):
                pair = [names[f], names[m]]
                yield (
                    Candidate(f"x{number}_{m + 1}", [m], {"role": "sign", "ranking": pair}),
                    Candidate("z", [f], {"role": "rival", "ranking": pair}),
                )


class MinimalInventory(Target):
    """A form for each of the three orders that a triple forbids, which surfaces only under it.

    The forms u and v are in every inventory. If the triples can be ordered those two are the one
    minimal inventory, so any minimal inventory decides the question.
    """

    measure = "number of forms"

    @staticmethod
    def shape(n: int, m: int) -> tuple[int, int]:
        return 9 * m + 2, n

    @property
    def threshold(self) -> int:
        return 2

    def inputs(self) -> Iterator[Sequence[Candidate]]:
        for form in "uv":
            yield (Candidate(form, [], {"role": "keeper"}, True),)
        triples = self.source.triples
        forbidden = (order for a, b, c in triples for order in ((a, c, b), (c, b, a), (b, a, c)))
        for index, (first, second, third) in enumerate(forbidden):
            about = {"triple": index // 3 + 1, "order": self._names((first, second, third))}
            yield (
                Candidate(f"x{index + 1}", [second, third], {"role": "sign", **about}),
                Candidate("u", [first, third], {"role": "rival", **about}),
                Candidate("v", [second, second], {"role": "rival", **about}),
            )


TARGETS: dict[str, type[Target]] = {
    "mu": LeastMu,
    "language": SmallestInventory,
    "minimal": MinimalInventory,
}
