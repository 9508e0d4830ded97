"""The fewest groups of rows to drop so that a ranking fits the rest, by MaxSAT.

Encoding the ranking itself takes a cubic number of clauses. Here the solver only chooses the
groups to keep, and the closure checks its choice. If the closure is stuck on some constraints,
one of them must still outrank the others, which costs every group with a row that marks it L
and has no W elsewhere. That fact is added as a clause, and the solver chooses again. Its cost is
the lower bound; rankings that start from its choices and are improved locally give the upper.

Many conflicting groups on a few constraints are MaxSAT's worst case, so those are first tried
as a shortest path through the rankings' tops.
"""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from math import inf

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint, supervise
from otsolve.core.rcd import closure
from otsolve.logic.rcd import Column, columns_of, withhold

_IDLE_SWEEPS_AT_FIRST = 6
_FEW_CONSTRAINTS = 13


class Sacrifice:
    """A search that keeps its bounds up to date, so that it can be stopped at any time.

    The groups and the given rows together must be inconsistent, and the given rows alone not.
    """

    def __init__(self, groups: Sequence[Sequence[ERC]], given: ERCSet) -> None:
        self.lower_bound = 1
        # What the closure places can go on top whatever is dropped, so only live rows matter.
        # Groups with the same live rows stand or fall together, as one party.
        placed = closure(given + [row for rows in groups for row in rows]).placed

        def live(rows: Iterable[ERC]) -> tuple[tuple[int, int], ...]:
            return tuple(sorted({(row.w, row.l) for row in rows if row.l and not row.w & placed}))

        parties = defaultdict(list)
        for index, rows in enumerate(groups):
            parties[live(rows)].append(index)
        parties.pop((), None)
        self._groups = list(parties.values())
        self._owners = [party for party, rows in enumerate(parties) for _ in rows]
        self._spans, self._last_rows, start = [], defaultdict[int, int](int), 0
        for own, indices in parties.items():
            self._spans.append((start, len(own)))
            start += len(own)
            self._last_rows[len(indices)] |= 1 << start - 1
        self._other_rows = (1 << start) - 1 - sum(self._last_rows.values())

        ercs = given.with_rows(ERC(*row) for own in (*parties, live(given)) for row in own)
        self._everywhere = (1 << len(ercs)) - 1
        self._fixed = self._everywhere >> start << start
        self._columns = [column for column in columns_of(ercs) if column[1]]
        self._random = random.Random(0)
        self._broken = self._broken_by(self._ranking_without(set()))

    @property
    def best(self) -> set[int]:
        """The positions of the fewest groups found so far."""
        return {group for party in self._parties(self._broken) for group in self._groups[party]}

    def minimize(self) -> None:
        """Raise the lower bound and improve the best set until they meet."""
        self._improve(self._ranking_without(set()), _IDLE_SWEEPS_AT_FIRST)
        if len(self._columns) <= _FEW_CONSTRAINTS:
            self._search_tops()
        if self.lower_bound < self._cost(self._broken):
            self._search_choices()

    def _search_tops(self) -> None:
        """Dijkstra's search over the rows that a ranking's top leaves undecided.

        If each party has one row there is a state for each set of constraints; it gives up
        after that many.
        """
        upper = self._cost(self._broken)
        queue: list[tuple[float, int, int]] = [(0, self._everywhere, 0)]
        costs: dict[int, float] = {}
        for _ in range(1 << len(self._columns)):
            checkpoint()
            while queue and costs.get(queue[0][1], inf) < queue[0][0]:
                heapq.heappop(queue)
            if not queue:
                self.lower_bound = int(upper)
                return
            cost, undecided, broken = heapq.heappop(queue)
            self.lower_bound = max(self.lower_bound, int(cost))
            if not undecided:
                self._broken = broken
                return
            for _, losing, unsatisfied in self._columns:
                lost = losing & undecided
                if (further := cost + self._cost(lost)) < upper:
                    rest = undecided & unsatisfied & ~lost
                    if self._other_rows:
                        rest &= ~self._rows_of(self._parties(lost))
                    if rest != undecided and further < costs.get(rest, inf):
                        costs[rest] = further
                        heapq.heappush(queue, (further, rest, broken | lost))

    def _search_choices(self) -> None:
        from pysat.examples.rc2 import RC2
        from pysat.formula import WCNF

        formula = WCNF()  # Variable p + 1 says that party p is kept.
        for party, groups in enumerate(self._groups):
            formula.append([party + 1], weight=len(groups))
        fresh = count(len(self._groups) + 1)
        solver = RC2(formula)
        dropped: set[int] = set()
        while self.lower_bound < self._cost(self._broken):
            for options in self._dilemmas(dropped):
                firsts = [next(fresh) for _ in options]
                solver.add_clause(firsts)
                for first, parties in zip(firsts, options, strict=True):
                    for party in parties:
                        solver.add_clause([-first, -(party + 1)])
            try:
                (model,) = supervise(
                    [partial(solver.compute, expect_interrupt=True)],
                    solver.interrupt,
                    lambda: "Finding the fewest winners to give up",
                )
            finally:
                self.lower_bound = max(self.lower_bound, solver.cost)
            dropped = {-literal - 1 for literal in model if -len(self._groups) <= literal < 0}
            self._improve(self._ranking_without(dropped), 1)

    def _parties(self, rows: int) -> set[int]:
        return {self._owners[row] for row in members(rows)}

    def _rows_of(self, parties: Iterable[int]) -> int:
        return sum(
            (1 << size) - 1 << start for start, size in map(self._spans.__getitem__, parties)
        )

    def _cost(self, rows: int) -> float:
        """The number of groups that own any of these rows."""
        if rows & self._fixed:
            return inf
        # A party's rows are adjacent bits, so an addition carries any of them into its last.
        hit = rows | (rows & self._other_rows) + self._other_rows
        return sum([weight * (hit & last).bit_count() for weight, last in self._last_rows.items()])

    def _ranking_without(self, dropped: set[int]) -> list[Column]:
        """A ranking of the given rows that greedily spares those of the parties kept."""
        live = self._everywhere ^ self._rows_of(dropped)
        order, waiting = [], list(self._columns)

        def harm(column: Column) -> float:
            return self._cost(column[1] & live) / (1 + (live & ~column[2]).bit_count())

        while waiting:
            free = next((c for c in waiting if not c[1] & live), None) or min(waiting, key=harm)
            waiting.remove(free)
            order.append(free)
            live &= free[2] & ~free[1]
        return order

    def _broken_by(self, order: Iterable[Column]) -> int:
        broken, live = 0, self._everywhere
        for _, losing, unsatisfied in order:
            broken |= losing & live
            live &= unsatisfied
        return broken

    def _improve(self, order: list[Column], patience: int) -> None:
        """Move each constraint to its best place, until so many sweeps in a row gain nothing."""
        cost, idle = inf, 0
        while idle < patience and self.lower_bound < self._cost(self._broken):
            idle += 1
            for column in self._random.sample(order, len(order)):
                checkpoint()
                order.remove(column)
                _, losing, unsatisfied = column
                broken, undecided, costs = self._broken_by(order), self._everywhere, []
                for below in [*order, column]:
                    costs.append(
                        self._cost(broken & (unsatisfied | ~undecided) | losing & undecided)
                    )
                    undecided &= below[2] & ~below[1]
                least = min(costs)
                places = [place for place, there in enumerate(costs) if there == least]
                order.insert(self._random.choice(places), column)
                if least < cost:
                    cost, idle = least, 0
                    self._broken = min(self._broken, self._broken_by(order), key=self._cost)

    def _dilemmas(self, dropped: set[int]) -> Iterator[list[set[int]]]:
        """Choices that dropping these parties evades: sets of parties, one of which must go."""
        waiting, live = withhold(self._columns, 0, self._everywhere ^ self._rows_of(dropped))
        while waiting:
            knot, among = self._knot(waiting, live)
            losses = [losing & among for _, losing, _ in knot if not losing & among & self._fixed]
            yield [self._parties(rows) for rows in losses]
            cheapest = self._parties(min(losses, key=self._cost))
            waiting, live = withhold(waiting, 0, live & ~self._rows_of(cheapest))

    def _knot(self, waiting: list[Column], live: int) -> tuple[list[Column], int]:
        """A least set of constraints that hold each other down, and all rows with no other W."""
        for column in self._random.sample(waiting, len(waiting)):
            if column in waiting:
                checkpoint()
                rest, left = withhold([c for c in waiting if c != column], 0, live & column[2])
                if rest:
                    waiting, live = rest, left
        knot, among = sum(column[0] for column in waiting), self._everywhere
        for constraint, _, unsatisfied in self._columns:
            if not constraint & knot:
                among &= unsatisfied
        return waiting, among
