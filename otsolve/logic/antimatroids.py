"""Convert between ERC sets and antimatroids (Merchant and Riggle 2016).

A set of constraints is *feasible* if some fitting ranking has exactly those on top. A *rooted
circuit* is a minimal set of constraints with one member, its root, that no fitting ranking puts
above all the others. Either family determines the rankings that fit.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rankings import set_text
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.logic.bases import most_informative_basis, skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import InputError

OrderType = Literal["total order", "weak order", "partial order", "antimatroid"]

MAX_FEASIBLE_SETS = 20_000
_MAX_SIZE_LISTED = 5


class Circuit(NamedTuple):
    """A rooted circuit of an antimatroid."""

    members: frozenset[str]
    """The names of the constraints."""
    root: str
    """The member that some other member always outranks."""


def order_type(ercs: ERCSet) -> OrderType:
    """Return the narrowest kind of order whose refinements are exactly the rankings that fit.

    Returns
    -------
    {"total order", "weak order", "partial order", "antimatroid"}
        Each kind includes the one before. A weak order is a list of strata, and only an
        antimatroid can express either/or rankings.

    Examples
    --------
    >>> [order_type(ERCSet(rows)) for rows in (["WLW", "LWW"], ["WLe"], ["WWL"])]
    ['weak order', 'partial order', 'antimatroid']
    """
    basis = most_informative_basis(ercs)
    if any(row.w.bit_count() > 1 for row in basis):
        return "antimatroid"
    dominated = {row.w: row.l for row in basis}
    strata, below = run_rcd(basis).rounds, basis.constraints.everything
    for stratum in strata:
        below ^= stratum
        if any(dominated.get(1 << c, 0) != below for c in members(stratum)):
            return "partial order"
    return "total order" if len(strata) == basis.size else "weak order"


def continuations(ercs: ERCSet, limit: int) -> dict[int, int]:
    """Map each feasible set, smallest first, to the constraints that can come next."""
    basis = skeletal_basis(ercs)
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
        # Any subset of the free constraints can be added, so the limit is often passed early.
        if max(len(queue), 2 ** free.bit_count()) > limit:
            raise InputError(f"the antimatroid has more than {limit:,} feasible sets, the limit")
    return found


def feasible_sets(ercs: ERCSet, *, limit: int = MAX_FEASIBLE_SETS) -> list[frozenset[str]]:
    """Return the sets of constraints that some fitting ranking has on top.

    Parameters
    ----------
    limit : int
        The most sets to list.

    Returns
    -------
    list of frozenset of str
        Smallest first.

    Raises
    ------
    InputError
        If no ranking fits, or if there are more than ``limit`` sets.

    Examples
    --------
    >>> [sorted(names) for names in feasible_sets(ERCSet(["WLL"]))]
    [[], ['C1'], ['C1', 'C2'], ['C1', 'C3'], ['C1', 'C2', 'C3']]
    """
    basis = skeletal_basis(ercs)
    return [frozenset(basis.constraints.names_of(s)) for s in continuations(basis, limit)]


def from_feasible_sets(
    sets: Iterable[Iterable[str]], constraints: Iterable[Constraint | str]
) -> ERCSet:
    """Return the ERCs of the antimatroid with these feasible sets.

    Parameters
    ----------
    sets : iterable of sets of names
    constraints : iterable of str or Constraint

    Returns
    -------
    ERCSet
        The skeletal basis.

    Raises
    ------
    InputError
        If the sets are not an antimatroid. The message names a set that breaks an axiom.

    Examples
    --------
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
        for a, b in combinations(members(_free_after(placed, family, columns)), 2):
            if (union := placed | 1 << a | 1 << b) not in family:
                raise fault(union, "is missing, though it is the union of two feasible sets")
    return _basis_of(family, columns)


def _free_after(placed: int, family: Collection[int], columns: Constraints) -> int:
    return mask_of(c for c in members(columns.everything ^ placed) if placed | 1 << c in family)


def _basis_of(family: Collection[int], columns: Constraints) -> ERCSet:
    """Of the constraints outside a feasible set, one that can come next outranks the others."""
    steps = ((placed, _free_after(placed, family, columns)) for placed in family)
    rows = [ERC(free, columns.everything ^ placed ^ free) for placed, free in steps]
    return skeletal_basis(ERCSet(rows, columns))


def rooted_circuits(ercs: ERCSet, *, critical: bool = False) -> Iterator[Circuit]:
    """Yield the rooted circuits, of which there can be exponentially many.

    Parameters
    ----------
    critical : bool
        Yield only the critical circuits, which otherwise come first. They are the fewest that
        determine the antimatroid: one for each L of the skeletal basis.

    Examples
    --------
    >>> [(sorted(names), root) for names, root in rooted_circuits(ERCSet(["WLe", "eWL"]))]
    [(['C1', 'C2'], 'C2'), (['C2', 'C3'], 'C3'), (['C1', 'C3'], 'C3')]
    """
    basis = skeletal_basis(ercs)
    names = basis.constraints
    for w, root in _circuits(basis, critical):
        yield Circuit(frozenset(names.names_of(w | 1 << root)), names.names[root])


def _circuits(basis: ERCSet, critical: bool = False) -> Iterator[tuple[int, int]]:
    """Yield all circuits or the critical ones, each as its *stem* of Ws and its root.

    Replacing a member of a stem by the stem of a circuit rooted at that member gives an entailed
    ERC. Dropping the Ws that this ERC does not need gives a circuit.
    """
    rows = [(row.w, root) for row in basis for root in members(row.l)]
    columns, every_row = columns_of(basis), all_rows(basis)
    known: list[set[int]] = [set() for _ in range(basis.size)]
    for w, root in rows:
        known[root].add(w)
    done_by_root: list[list[int]] = [[] for _ in known]
    done_by_w: list[list[tuple[int, int]]] = [[] for _ in known]
    for w, root in rows:
        yield w, root
        if critical:
            continue
        resolvents = [(w ^ 1 << c | other, root) for c in members(w) for other in done_by_root[c]]
        resolvents += [(other ^ 1 << root | w, below) for other, below in done_by_w[root]]
        for stem, below in resolvents:
            checkpoint()
            stem &= ~(1 << below)
            if stem not in known[below] and all(other & ~stem for other in known[below]):
                for c in members(stem):
                    if dominated_by(columns, stem ^ 1 << c, every_row) >> below & 1:
                        stem ^= 1 << c
                known[below].add(stem)
                rows.append((stem, below))
        done_by_root[root].append(w)
        for c in members(w):
            done_by_w[c].append((w, root))


def from_circuits(
    circuits: Iterable[tuple[Iterable[str], str]], constraints: Iterable[Constraint | str]
) -> ERCSet:
    """Return an ERC for each rooted circuit, with L on the root and W on the other members.

    Parameters
    ----------
    circuits : iterable of pairs of members and root
    constraints : iterable of str or Constraint

    Returns
    -------
    ERCSet

    Examples
    --------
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
    """Yield the skeletal basis of every antimatroid on numbered constraints.

    Parameters
    ----------
    size : int
        The number of constraints, at most five.

    Examples
    --------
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


def join(first: ERCSet, second: ERCSet) -> ERCSet:
    """Return the skeletal basis of all the ERCs that two consistent sets both entail.

    That is the least grammar that has the rankings of both, and it may have others too.

    Parameters
    ----------
    first, second : ERCSet
        Over the same constraints.

    Examples
    --------
    >>> join(ERCSet(["WLe", "eWL"]), ERCSet(["LWe", "WeL"])).texts
    ('WeL', 'eWL')

    References
    ----------
    Merchant (2008), "Discovering underlying forms: contrast pairs and ranking".
    """
    stems = defaultdict(list)
    for w, root in _circuits(skeletal_basis(second)):
        stems[root].append(w)
    # Both sets put a constraint below some W exactly if the Ws include a stem from each.
    rows: set[ERC] = set()
    for w, root in _circuits(skeletal_basis(first)):
        checkpoint()
        rows.update(ERC(w | other, 1 << root) for other in stems[root])
    return skeletal_basis(first.with_rows(rows))
