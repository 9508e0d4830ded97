"""The fewest groups of rows to drop so that a ranking fits the rest, by MaxSAT.

Encoding the ranking itself takes a cubic number of clauses. Here the solver only chooses the
groups to keep, and the closure checks its choice. If the closure is stuck on some constraints,
one of them must still outrank the others, which costs every group with a row that marks it L
and has no W elsewhere. That fact is added as a clause, and the solver chooses again.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint, supervise
from otsolve.logic.closure import closure
from otsolve.logic.withholding import Column, columns_of, withhold


class Sacrifice:
    """A search that keeps its bounds up to date, so that it can be stopped at any time.

    The groups and the given rows together must be inconsistent, and the given rows alone not.
    """

    def __init__(self, groups: Sequence[Sequence[ERC]], given: ERCSet) -> None:
        self.best: set[int] | None = None
        """The positions of the groups to drop."""
        self.lower_bound = 1
        # What the closure places can go on top whatever is dropped, so only live rows matter.
        # Groups with the same live rows stand or fall together, as one party.
        placed = closure(given + [row for rows in groups for row in rows]).placed

        def live(rows: Iterable[ERC]) -> tuple[tuple[int, int], ...]:
            return tuple(sorted({(row.w, row.l) for row in rows if row.l and not row.w & placed}))

        parties: dict[tuple[tuple[int, int], ...], list[int]] = {}
        for index, rows in enumerate(groups):
            parties.setdefault(live(rows), []).append(index)
        parties.pop((), None)
        self._groups = list(parties.values())
        self._owners = [party for party, rows in enumerate(parties) for _ in rows]
        self._rows = [0] * len(parties)
        for row, party in enumerate(self._owners):
            self._rows[party] |= 1 << row
        ercs = given.with_rows(ERC(*row) for rows in (*parties, live(given)) for row in rows)
        self._everywhere = (1 << len(ercs)) - 1
        self._fixed = self._everywhere >> len(self._owners) << len(self._owners)
        self._columns = [column for column in columns_of(ercs) if column[1]]

    def guess(self) -> None:
        """Find some set to drop, greedily."""
        self._complete(set())

    def minimize(self) -> None:
        """Raise the lower bound and improve the best set until they meet."""
        from pysat.examples.rc2 import RC2
        from pysat.formula import WCNF

        formula = WCNF()  # Variable p + 1 says that party p is kept.
        for party, groups in enumerate(self._groups):
            formula.append([party + 1], weight=len(groups))
        fresh = count(len(self._groups) + 1)
        dropped: set[int] = set()
        solver = RC2(formula, minz=True)  # Its `exhaust` would take an interruption for a proof.
        while self.best is None or self.lower_bound < len(self.best):
            for options in self._dilemmas(dropped):
                firsts = [next(fresh) for _ in options]
                solver.add_clause(firsts)
                for first, parties in zip(firsts, options, strict=True):
                    for party in parties:
                        solver.add_clause([-first, -(party + 1)])
            try:
                (model,) = supervise(
                    [lambda: solver.compute(expect_interrupt=True)],
                    solver.interrupt,
                    lambda: "Finding the fewest winners to give up",
                )
            finally:
                self.lower_bound = max(self.lower_bound, solver.cost)
            dropped = {-literal - 1 for literal in model if -len(self._groups) <= literal < 0}
            self._complete(dropped)

    def _parties(self, rows: int) -> set[int]:
        return {self._owners[row] for row in members(rows)}

    def _rows_of(self, parties: Iterable[int]) -> int:
        return sum(self._rows[party] for party in parties)

    def _weight(self, parties: Iterable[int]) -> int:
        return sum(len(self._groups[party]) for party in parties)

    def _complete(self, dropped: set[int]) -> None:
        """Drop more parties until the rest fit, take back those that can be, and keep the best."""
        dropped = set(dropped)
        waiting, live = withhold(self._columns, 0, self._everywhere ^ self._rows_of(dropped))
        while waiting:
            checkpoint()
            _, losing, _ = min(
                (column for column in waiting if not column[1] & live & self._fixed),
                key=lambda c: (c[1] & live).bit_count() / (1 + (live & ~c[2]).bit_count()),
            )
            lost = self._parties(losing & live)
            dropped |= lost
            waiting, live = withhold(waiting, 0, live & ~self._rows_of(lost))
        kept = self._everywhere ^ self._rows_of(dropped)
        for party in sorted(dropped, key=lambda party: -len(self._groups[party])):
            checkpoint()
            if not withhold(self._columns, 0, kept | self._rows[party])[0]:
                kept |= self._rows[party]
                dropped.remove(party)
        if self.best is None or self._weight(dropped) < len(self.best):
            self.best = {group for party in dropped for group in self._groups[party]}

    def _dilemmas(self, dropped: set[int]) -> Iterator[list[set[int]]]:
        """Choices that dropping these parties evades: sets of parties, one of which must go."""
        waiting, live = withhold(self._columns, 0, self._everywhere ^ self._rows_of(dropped))
        while waiting:
            checkpoint()
            knot, among = self._knot(waiting, live)
            options = [
                self._parties(losing & among)
                for _, losing, _ in knot
                if not losing & among & self._fixed
            ]
            yield options
            cheapest = min(options, key=self._weight)
            waiting, live = withhold(waiting, 0, live & ~self._rows_of(cheapest))

    def _knot(self, waiting: list[Column], live: int) -> tuple[list[Column], int]:
        """A least set of constraints that hold each other down, and all rows with no other W."""
        for column in waiting[:]:
            if column in waiting:
                rest, left = withhold([c for c in waiting if c != column], 0, live & column[2])
                if rest:
                    waiting, live = rest, left
        knot, among = sum(column[0] for column in waiting), self._everywhere
        for constraint, _, unsatisfied in self._columns:
            if not constraint & knot:
                among &= unsatisfied
        return waiting, among
