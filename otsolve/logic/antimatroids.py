"""ERC sets as antimatroids (Merchant and Riggle 2016).

A set of constraints is feasible if some fitting ranking has just those on top. A rooted circuit
is a least set whose root no fitting ranking puts first among its members.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from otsolve.core.bits import mask_of, members
from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rankings import quoted
from otsolve.core.rcd import all_rows, closure
from otsolve.formats.loading import Source
from otsolve.logic.rcd import columns_of, unplaced
from otsolve.logic.reduction import most_informative_basis, skeletal_basis

OrderType = Literal["total order", "weak order", "partial order", "antimatroid"]

MAX_FEASIBLE_SETS = 20_000
_MAX_SIZE_LISTED = 5


class Circuit(NamedTuple):
    """Constraints of which ``root``, itself one of them, is never the highest."""

    members: frozenset[str]
    root: str


def order_type(source: Source) -> OrderType:
    """The narrowest kind of grammar whose refinements are just the rankings that fit.

    A total order is a weak order, or strata, and a weak order is a partial order. What is none
    of these needs a disjunction, and is only an antimatroid.

    >>> order_type(["WLW", "LWW"]), order_type(["WLe"]), order_type(["WWL"])
    ('weak order', 'partial order', 'antimatroid')
    """
    basis = most_informative_basis(source)
    if any(row.w.bit_count() > 1 for row in basis):
        return "antimatroid"
    dominated = {row.w: row.l for row in basis}
    strata, below = closure(basis).rounds, basis.constraints.everything
    for stratum in strata:
        below ^= stratum
        if any(dominated.get(1 << c, 0) != below for c in members(stratum)):
            return "partial order"
    return "total order" if len(strata) == basis.size else "weak order"


def continuations(source: Source, limit: int) -> dict[int, int]:
    """Each feasible set, smallest first, with the constraints that can come next."""
    basis = skeletal_basis(source)
    live = {0: all_rows(basis)}
    queue, found = [0], {}
    for placed in queue:
        checkpoint()
        rest = members(basis.constraints.everything ^ placed)
        found[placed] = free = mask_of(c for c in rest if not basis.l_rows[c] & live[placed])
        for c in members(free):
            if (larger := placed | 1 << c) not in live:
                live[larger] = live[placed] & ~basis.w_rows[c]
                queue.append(larger)
        # Any subset of the free constraints can be added, which often settles it at once.
        if max(len(queue), 2 ** free.bit_count()) > limit:
            raise InputError(f"the antimatroid has more than {limit:,} feasible sets, the limit")
    return found


def feasible_sets(source: Source, *, limit: int = MAX_FEASIBLE_SETS) -> list[frozenset[str]]:
    """The sets of constraints that some fitting ranking has on top, smallest first.

    Raises ``InputError`` if no ranking fits, or if there are more than ``limit``.

    >>> [sorted(names) for names in feasible_sets(["WLL"])]
    [[], ['C1'], ['C1', 'C2'], ['C1', 'C3'], ['C1', 'C2', 'C3']]
    """
    basis = skeletal_basis(source)
    return [frozenset(basis.constraints.names_of(s)) for s in continuations(basis, limit)]


def from_feasible_sets(
    sets: Iterable[Iterable[str]], constraints: Iterable[Constraint | str]
) -> ERCSet:
    """The skeletal basis of an antimatroid, or an ``InputError`` that names a broken axiom.

    >>> from_feasible_sets(["", "a", "b", "ab", "ac", "bc", "abc"], "abc").texts
    ('WWL',)
    """
    columns = Constraints(constraints)
    family = {mask_of(map(columns.position, names)) for names in sets}

    def fault(subset: int, cause: str) -> InputError:
        return InputError(f"not an antimatroid: {set_text(subset, columns)} {cause}")

    if columns.everything not in family:
        raise fault(columns.everything, "is missing")
    for placed in sorted(family - {0}):
        smaller = [placed ^ 1 << c for c in members(placed)]
        if family.isdisjoint(smaller):
            raise fault(placed, "is no other feasible set with one constraint added")
    for placed in sorted(family):
        for a, b in combinations(members(_next(placed, family, columns)), 2):
            if (union := placed | 1 << a | 1 << b) not in family:
                raise fault(union, "is missing, though it is the union of two feasible sets")
    return _basis_of(family, columns)


def _next(placed: int, family: Collection[int], columns: Constraints) -> int:
    return mask_of(c for c in members(columns.everything ^ placed) if placed | 1 << c in family)


def _basis_of(family: Collection[int], columns: Constraints) -> ERCSet:
    """Of the constraints outside a feasible set, one that can come next outranks the others."""
    steps = ((placed, _next(placed, family, columns)) for placed in family)
    rows = [ERC(free, columns.everything ^ placed ^ free) for placed, free in steps]
    return skeletal_basis(ERCSet(rows, columns))


def set_text(subset: int, constraints: Constraints) -> str:
    return "{" + ", ".join(map(quoted, constraints.names_of(subset))) + "}"


def rooted_circuits(source: Source, *, critical: bool = False) -> Iterator[Circuit]:
    """Yield the rooted circuits, of which there can be exponentially many.

    The critical ones come first, and with ``critical`` alone. They are the fewest that determine
    the antimatroid: one for each L of the skeletal basis.

    >>> [(sorted(names), root) for names, root in rooted_circuits(["WLe", "eWL"])]
    [(['C1', 'C2'], 'C2'), (['C2', 'C3'], 'C3'), (['C1', 'C3'], 'C3')]
    """
    basis = skeletal_basis(source)
    names = basis.constraints
    rows = [(row.w, root) for row in basis for root in members(row.l)]
    for w, root in rows if critical else _resolved(rows, basis):
        yield Circuit(frozenset(names.names_of(w | 1 << root)), names.names[root])


def _resolved(rows: list[tuple[int, int]], basis: ERCSet) -> Iterator[tuple[int, int]]:
    """The circuits that follow when a W of one is replaced by the Ws of one rooted there."""
    columns, everywhere = columns_of(basis), all_rows(basis)
    known: list[set[int]] = [set() for _ in range(basis.size)]
    for w, root in rows:
        known[root].add(w)
    done_by_root: list[list[int]] = [[] for _ in known]
    done_by_w: list[list[tuple[int, int]]] = [[] for _ in known]
    for w, root in rows:
        yield w, root
        meetings = [(w ^ 1 << c | other, root) for c in members(w) for other in done_by_root[c]]
        meetings += [(other ^ 1 << root | w, below) for other, below in done_by_w[root]]
        for stem, below in meetings:
            checkpoint()
            stem &= ~(1 << below)
            if stem not in known[below] and all(other & ~stem for other in known[below]):
                for c in members(stem):
                    if unplaced(columns, stem ^ 1 << c, everywhere) >> below & 1:
                        stem ^= 1 << c
                known[below].add(stem)
                rows.append((stem, below))
        done_by_root[root].append(w)
        for c in members(w):
            done_by_w[c].append((w, root))


def from_circuits(
    circuits: Iterable[tuple[Iterable[str], str]], constraints: Iterable[Constraint | str]
) -> ERCSet:
    """A row for each pair of members and root, with L on the root and W on the others.

    >>> from_circuits([("abc", "c"), ("ab", "b")], "abc").texts
    ('WWL', 'WLe')
    """
    columns = Constraints(constraints)
    rows = []
    for names, root in circuits:
        l = 1 << columns.position(root)
        rows.append(ERC(mask_of(map(columns.position, names)) & ~l, l))
    return ERCSet(rows, columns)


def all_grammars(size: int) -> Iterator[ERCSet]:
    """Yield the skeletal basis of every antimatroid on up to five numbered constraints.

    >>> sum(1 for _ in all_grammars(3))
    22
    """
    if not 0 <= size <= _MAX_SIZE_LISTED:
        raise InputError(f"grammars are listed for 0 to {_MAX_SIZE_LISTED} constraints, not {size}")
    columns = Constraints.numbered(size)

    # Subsets come before their supersets. A set that extends two feasible ones is their union,
    # so it must be feasible; one that extends none cannot be; the rest are free choices.
    def families(family: frozenset[int], subset: int) -> Iterator[frozenset[int]]:
        if subset > columns.everything:
            yield family
            return
        extended = sum(subset ^ 1 << c in family for c in members(subset))
        if extended:
            yield from families(family | {subset}, subset + 1)
        if extended < 2 and subset < columns.everything:
            yield from families(family, subset + 1)

    return (_basis_of(family, columns) for family in families(frozenset({0}), 1))
