"""Find a minimum correction set: the fewest groups of ERCs to drop so that a ranking fits.

Encoding the ranking itself would take a cubic number of clauses. Instead a MaxSAT solver only
chooses the groups to keep, and RCD checks its choice. If RCD fails, it yields a *core*: a set of
constraints that are each marked L in a row whose Ws all lie in the set. One of them must be the
highest, which breaks those of the rows that mark it L. That disjunction is added as a clause, and
the solver chooses again. Its optimum is the lower bound, and local search over rankings gives the
upper bound.

Many conflicting groups on a few constraints are MaxSAT's worst case, so those are first tried as
a shortest path problem over the prefixes of rankings.
"""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from math import inf

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import run_rcd
from otsolve.core.rcd_columns import ERCColumn, broken_by, columns_of, rcd_without
from otsolve.encoding.sat import best_model
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members

_IDLE_SWEEPS_AT_FIRST = 6
_FEW_CONSTRAINTS = 13


class CorrectionSetSearch:
    """A search that can be stopped at any time, with its ``best`` set and a ``lower_bound``.

    The groups and the given rows together must be inconsistent, and the given rows alone not.

    >>> up, down = ERC.parse("WL"), ERC.parse("LW")
    >>> search = CorrectionSetSearch([[up], [down], [up]], ERCSet([], "AB"))
    >>> search.minimize()
    >>> search.best, search.lower_bound
    ({1}, 1)
    """

    def __init__(self, groups: Sequence[Sequence[ERC]], given: ERCSet) -> None:
        self._groups, self.lower_bound = groups, 1
        # What RCD places can go on top whatever is dropped, so only live rows matter.
        # Groups with the same live rows are merged into one, whose weight is their number.
        placed = run_rcd(given + [row for rows in groups for row in rows]).placed

        def live(rows: Iterable[ERC]) -> tuple[tuple[int, int], ...]:
            return tuple(sorted({(row.w, row.l) for row in rows if row.l and not row.w & placed}))

        merged = defaultdict(list)
        for position, rows in enumerate(groups):
            merged[live(rows)].append(position)
        merged.pop((), None)
        self._positions = list(merged.values())
        self._group_of = [group for group, rows in enumerate(merged) for _ in rows]
        # Each group has a span of adjacent rows. ``_last_rows`` has the spans' ends, by weight.
        self._spans, self._last_rows, start = [], defaultdict[int, int](int), 0
        for own, positions in merged.items():
            self._spans.append((start, len(own)))
            start += len(own)
            self._last_rows[len(positions)] |= 1 << start - 1
        self._other_rows = (1 << start) - 1 - sum(self._last_rows.values())

        ercs = given.with_rows(ERC(*row) for own in (*merged, live(given)) for row in own)
        self._every_row = (1 << len(ercs)) - 1
        self._given_rows = self._every_row >> start << start
        self._columns = [column for column in columns_of(ercs) if column[1]]
        self._random = random.Random(0)
        self._broken = broken_by(self._ranking_without(set()), self._every_row)
        """The rows that the best ranking so far breaks."""

    @property
    def best(self) -> set[int]:
        """The positions of the fewest groups found so far."""
        return {at for group in self._groups_of(self._broken) for at in self._positions[group]}

    @property
    def kept(self) -> list[ERC]:
        """The ERCs of the other groups."""
        best = self.best
        return [row for at, rows in enumerate(self._groups) if at not in best for row in rows]

    def minimize(self) -> None:
        """Raise the lower bound and improve the best set until they meet."""
        self._local_search(self._ranking_without(set()), _IDLE_SWEEPS_AT_FIRST)
        if len(self._columns) <= _FEW_CONSTRAINTS:
            self._shortest_path()
        if self.lower_bound < self._cost(self._broken):
            self._maxsat()

    def _shortest_path(self) -> None:
        """Run Dijkstra's algorithm, where a state is the rows that a prefix leaves undecided.

        If each group has one row, there is at most a state for each set of constraints. The search
        gives up after that many.
        """
        upper = self._cost(self._broken)
        queue: list[tuple[float, int, int]] = [(0, self._every_row, 0)]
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
            for _, l_rows, non_w_rows in self._columns:
                lost = l_rows & undecided
                if (further := cost + self._cost(lost)) < upper:
                    rest = undecided & non_w_rows & ~lost
                    if self._other_rows:
                        rest &= ~self._rows_of(self._groups_of(lost))
                    if rest != undecided and further < costs.get(rest, inf):
                        costs[rest] = further
                        heapq.heappush(queue, (further, rest, broken | lost))

    def _maxsat(self) -> None:
        """Alternate between solving the MaxSAT relaxation and adding the cores that it misses."""
        from pysat.examples.rc2 import RC2
        from pysat.formula import WCNF

        formula = WCNF()  # Variable p + 1 says that group p is kept.
        for group, positions in enumerate(self._positions):
            formula.append([group + 1], weight=len(positions))
        fresh = count(len(self._positions) + 1)
        solver = RC2(formula)
        dropped: set[int] = set()
        while self.lower_bound < self._cost(self._broken):
            for options in self._core_clauses(dropped):
                selectors = [next(fresh) for _ in options]
                solver.add_clause(selectors)
                for selector, groups in zip(selectors, options, strict=True):
                    for group in groups:
                        solver.add_clause([-selector, -(group + 1)])
            try:
                model = best_model(solver, "Finding the fewest winners to give up")
            finally:
                self.lower_bound = max(self.lower_bound, solver.cost)
            dropped = {-literal - 1 for literal in model if -len(self._positions) <= literal < 0}
            self._local_search(self._ranking_without(dropped), 1)

    def _groups_of(self, rows: int) -> set[int]:
        return {self._group_of[row] for row in members(rows)}

    def _rows_of(self, groups: Iterable[int]) -> int:
        return sum((1 << size) - 1 << start for start, size in map(self._spans.__getitem__, groups))

    def _cost(self, rows: int) -> float:
        """Return the total weight of the groups that have any of these rows."""
        if rows & self._given_rows:
            return inf
        # A group's rows are adjacent bits, so an addition carries any of them into its last.
        hit = rows | (rows & self._other_rows) + self._other_rows
        return sum([weight * (hit & last).bit_count() for weight, last in self._last_rows.items()])

    def _ranking_without(self, dropped: set[int]) -> list[ERCColumn]:
        """Return a ranking that fits the given rows, and greedily breaks few of the groups kept."""
        live = self._every_row ^ self._rows_of(dropped)
        order, blocked = [], list(self._columns)

        def loss_ratio(column: ERCColumn) -> float:
            return self._cost(column[1] & live) / (1 + (live & ~column[2]).bit_count())

        while blocked:
            free = next((column for column in blocked if not column[1] & live), None)
            _, l_rows, non_w_rows = column = free or min(blocked, key=loss_ratio)
            blocked.remove(column)
            order.append(column)
            live &= non_w_rows & ~l_rows
        return order

    def _local_search(self, order: list[ERCColumn], idle_sweeps: int) -> None:
        """Move each constraint to its best place, until so many sweeps in a row gain nothing."""
        cost, idle = inf, 0
        while idle < idle_sweeps and self.lower_bound < self._cost(self._broken):
            idle += 1
            for column in self._random.sample(order, len(order)):
                checkpoint()
                order.remove(column)
                _, l_rows, non_w_rows = column
                broken, undecided, costs = broken_by(order, self._every_row), self._every_row, []
                for below in [*order, column]:
                    still_broken = broken & (non_w_rows | ~undecided)
                    costs.append(self._cost(still_broken | l_rows & undecided))
                    undecided &= below[2] & ~below[1]
                least = min(costs)
                places = [place for place, there in enumerate(costs) if there == least]
                order.insert(self._random.choice(places), column)
                if least < cost:
                    cost, idle = least, 0
                    broken = broken_by(order, self._every_row)
                    self._broken = min(self._broken, broken, key=self._cost)

    def _core_clauses(self, dropped: set[int]) -> Iterator[list[set[int]]]:
        """For each core among the groups kept, yield sets of groups of which one set must go."""
        blocked, live = rcd_without(self._columns, 0, self._every_row ^ self._rows_of(dropped))
        while blocked:
            core, core_rows = self._minimal_core(blocked, live)
            losses = [l_rows & core_rows for _, l_rows, _ in core]
            losses = [rows for rows in losses if not rows & self._given_rows]
            yield [self._groups_of(rows) for rows in losses]
            cheapest = self._groups_of(min(losses, key=self._cost))
            blocked, live = rcd_without(blocked, 0, live & ~self._rows_of(cheapest))

    def _minimal_core(self, blocked: list[ERCColumn], live: int) -> tuple[list[ERCColumn], int]:
        """Shrink the blocked constraints to a core. Return it and the rows with no W outside it."""
        for column in self._random.sample(blocked, len(blocked)):
            if column in blocked:
                checkpoint()
                rest, left = rcd_without([c for c in blocked if c != column], 0, live & column[2])
                if rest:
                    blocked, live = rest, left
        core, core_rows = sum(column[0] for column in blocked), self._every_row
        for constraint, _, non_w_rows in self._columns:
            if not constraint & core:
                core_rows &= non_w_rows
        return blocked, core_rows
