"""Cyclic Ordering, and the reduction to it from satisfiability (Galil and Megiddo 1977).

Cyclic Ordering asks for a circular order of elements in which each given triple runs clockwise.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import product

from otsolve.hardness.sources import Formula, Triples

# A clause with the literal triples abc, def and ghi, and five elements of its own.
_LITERAL_ROLES, _OWN_ROLES = ("abc", "def", "ghi"), "jklmn"
_GADGET = ("acj", "bjk", "ckl", "dfj", "ejl", "flm", "gik", "hkm", "imn", "nml")


def respects(order: Sequence[object], triples: Iterable[Sequence[object]]) -> bool:
    """Whether every triple runs clockwise when the order is read as a circle.

    >>> respects("cab", ["abc"]), respects("bac", ["abc"])
    (True, False)
    """
    at = {element: position for position, element in enumerate(order)}
    return all((at[a] < at[b]) + (at[b] < at[c]) + (at[c] < at[a]) == 2 for a, b, c in triples)


class CyclicReduction:
    """Triples that can be ordered exactly when a formula can be satisfied.

    Variable v has the elements pv, qv and rv. Its positive literal is the triple (p, q, r) and
    its negative (p, r, q); a literal is true when its triple is *not* respected. Each clause
    adds five elements and ten triples, which can be ordered unless all its literals are false.

    >>> reduction = CyclicReduction(Formula(3, ((1, -2, 3),)))
    >>> order = reduction.order_of({-1, -2, -3})
    >>> respects(order, reduction.triples.triples), reduction.assignment_of(order)
    (True, (-1, -2, -3))
    """

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.clauses: list[list[int]] = []
        """An equisatisfiable formula with three distinct variables in each clause, sorted."""
        self._added: list[tuple[int, ...]] = []
        """For each added variable, some literals. It is set true exactly when none of them is."""
        for clause in formula.clauses:
            literals = dict.fromkeys(clause)
            if not any(-literal in literals for literal in literals):
                self._add_clause(list(literals))

    def _add_clause(self, literals: list[int]) -> None:
        while len(literals) > 3:
            first, second = literals.pop(), literals.pop()
            # Split (rest ∨ x ∨ y) into (x ∨ y ∨ link) and (rest ∨ ¬link).
            link = self._add_variable(first, second)
            self.clauses.append(sorted([first, second, link], key=abs))
            literals.append(-link)
        padding = [self._add_variable() for _ in range(3 - len(literals))]
        for signed in product(*((variable, -variable) for variable in padding)):
            self.clauses.append(sorted([*literals, *signed], key=abs))

    def _add_variable(self, *unless: int) -> int:
        self._added.append(unless)
        return self.variables

    @property
    def variables(self) -> int:
        return self.formula.variables + len(self._added)

    @cached_property
    def triples(self) -> Triples:
        elements = [f"{role}{v}" for v in range(1, self.variables + 1) for role in "pqr"]
        elements += [f"{role}{i}" for i in range(1, len(self.clauses) + 1) for role in _OWN_ROLES]
        gadgets = map(self._gadget_elements, range(len(self.clauses)))
        triples = [(at[a], at[b], at[c]) for at in gadgets for a, b, c in map(list, _GADGET)]
        return Triples(tuple(elements), tuple(triples))

    def _gadget_elements(self, clause: int) -> dict[str, int]:
        """The element that each letter of the gadget stands for in this clause."""
        own = 3 * self.variables + len(_OWN_ROLES) * clause
        elements = [element for literal in self.clauses[clause] for element in _triple(literal)]
        elements += range(own, own + len(_OWN_ROLES))
        return dict(zip("".join(_LITERAL_ROLES) + _OWN_ROLES, elements, strict=True))

    def assignment_of(self, order: Sequence[int]) -> tuple[int, ...]:
        """The true literal of each of the formula's own variables."""
        variables = range(1, self.formula.variables + 1)
        return tuple(-v if respects(order, [_triple(v)]) else v for v in variables)

    def order_of(self, assignment: Collection[int]) -> list[int]:
        """An order that respects the triples, from the true literals of a satisfying assignment."""
        true = set(assignment)
        for variable, unless in enumerate(self._added, self.formula.variables + 1):
            true.add(variable if true.isdisjoint(unless) else -variable)
        false = [-v if v in true else v for v in range(1, self.variables + 1)]
        order = [element for literal in false for element in _triple(literal)]
        for number, clause in enumerate(self.clauses):
            element_of, place = self._gadget_elements(number), 0
            for role in _gadget_order(tuple(literal in true for literal in clause)):
                if role in _OWN_ROLES:
                    order.insert(place, element_of[role])
                place = order.index(element_of[role], place) + 1
        return order


def _triple(literal: int) -> tuple[int, int, int]:
    p = 3 * (abs(literal) - 1)
    return (p, p + 1, p + 2) if literal > 0 else (p, p + 2, p + 1)


@cache
def _gadget_order(truth: tuple[bool, ...]) -> str:
    """An order of the gadget's letters that respects it, given which literals are true.

    The three variables stay one after another, so the orders of all clauses can be merged.
    """
    literals = zip(map(list, _LITERAL_ROLES), truth, strict=True)
    layouts = ["".join(a + c + b if is_true else a + b + c for (a, b, c), is_true in literals)]
    for role in _OWN_ROLES:
        complete = [triple for triple in _GADGET if max(triple) == role]
        longer = (old[:i] + role + old[i:] for old in layouts for i in range(1, len(old) + 1))
        layouts = [layout for layout in longer if respects(layout, complete)]
    return layouts[0]
