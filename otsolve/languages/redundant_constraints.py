"""r-volumes when some constraints come in several identical copies (Riggle 2010, §4.3)."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.answers.best import Best
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.logic.volume_recursion import VolumeRecursion
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError, Stopped

if TYPE_CHECKING:
    import sympy

MOST_COPIES = 100
_MOST_TERMS = 2000
_EXHAUSTIVE_STEPS = 1 << 28
_CELLS_AT_ONCE = 1 << 23
_RESTARTS = 8


def copies_by_column(copies: Mapping[str, int], constraints: Constraints) -> tuple[int, ...]:
    """The number of copies of every constraint; one unless it is named."""
    counts = [1] * len(constraints)
    for name, count in copies.items():
        if count not in range(1, MOST_COPIES + 1):
            raise InputError(f"{name!r} can have 1 to {MOST_COPIES} copies, not {count!r}")
        counts[constraints.position(name)] = int(count)
    return tuple(counts)


def volume_formula(ercs: ERCSet) -> "sympy.Expr":
    """The r-volume as an expression in the number of copies of each constraint."""
    import sympy

    if not is_consistent(ercs):
        return sympy.Integer(0)
    recursion = VolumeRecursion.of_ercs(ercs)
    if recursion.terms > _MOST_TERMS:
        raise InputError(
            f"the formula has {recursion.terms:,} fractions, and the limit is {_MOST_TERMS:,}"
        )
    symbols = [sympy.Symbol(name) for name in ercs.constraints.names]
    return sympy.Integer(1) * recursion.volume(lambda marked: [symbols[c] for c in marked])


def formula_text(formula: "sympy.Expr", constraints: Constraints) -> str:
    """A formula as text, with n1 for the first constraint and so on: ``*Coda`` reads as a product.

    >>> formula_text(volume_formula(ERCSet(["WL"])), Constraints.numbered(2))
    'n1/(n1 + n2)'
    """
    from sympy import Symbol

    columns = {Symbol(name): Symbol(f"n{n}") for n, name in enumerate(constraints.names, 1)}
    return str(formula.xreplace(columns))


class _Choice(NamedTuple):
    """A choice of copies, ordered so that the best is least."""

    cross_entropy: float
    total: int
    copies: tuple[int, ...]


def best_copies(
    attested: Sequence[tuple[list[ERCSet], float]], given: ERCSet, most: int, seed: int | None
) -> Best[tuple[int, ...]]:
    """The copies, up to ``most`` of each, with the least KL divergence; the fewest among equals.

    ``attested`` pairs the analyses of a pattern, whose volumes add, with its frequency. A pattern
    with no analysis has volume 0 whatever the copies, and is ignored.
    """
    if most not in range(1, MOST_COPIES + 1):
        raise InputError(f"the most copies to try must be from 1 to {MOST_COPIES}, not {most!r}")
    possible = [(analyses, count) for analyses, count in attested if analyses]
    if not possible:
        raise InputError("no ranking gives any attested pattern, so there are no copies to fit")
    tokens = sum(count for _, count in possible)
    terms = [
        (list(map(VolumeRecursion.of_ercs, sets)), -count / tokens) for sets, count in possible
    ]
    terms.append(([VolumeRecursion.of_ercs(given)], 1.0))
    size = given.size
    steps = [len(recursion.steps) + 1 for recursions, _ in terms for recursion in recursions]
    at_once = max(1, _CELLS_AT_ONCE // (max(steps) + size))
    found: list[_Choice] = []

    def best_of(choices: NDArray[np.int64]) -> _Choice:
        """Score each column of ``choices``, and record and return the best."""
        if choices.shape[1] > at_once:
            return min(map(best_of, np.array_split(choices, 2, axis=1)))
        loss, weights = np.zeros(choices.shape[1]), choices.astype(float)
        for recursions, share in terms:
            checkpoint("Searching for the best numbers of copies")
            loss += share * np.log(sum(each.volume(weights.__getitem__) for each in recursions))
        loss, totals = loss.round(11), choices.sum(axis=0)
        best = np.lexsort((totals, loss))[0]
        found.append(_Choice(loss[best], totals[best], tuple(choices[:, best].tolist())))
        return found[-1]

    stopped = None
    exhaustive = most**size * size * sum(steps) <= _EXHAUSTIVE_STEPS
    try:
        if exhaustive:
            places, every = most ** np.arange(size)[:, None], most**size
            for low in range(0, every, at_once):
                best_of(np.arange(low, min(low + at_once, every)) // places % most + 1)
        else:
            starts = np.random.default_rng(seed or 0).integers(1, most + 1, (_RESTARTS, size))
            starts[0] = 1
            for start in starts:
                _climb(start, most, best_of)
    except Stopped as stop:
        if not found:
            raise
        stopped = stop.reason
    loss, _, copies = min(found)
    return Best(copies, loss, loss if exhaustive and not stopped else -inf, stopped)


def _climb(
    start: NDArray[np.int64], most: int, best_of: Callable[[NDArray[np.int64]], _Choice]
) -> None:
    """Hill-climb by changing one number of copies, or scaling them all."""
    size, best = len(start), best_of(start[:, None])
    values = np.tile(np.arange(1, most + 1), size)
    while True:
        now = np.array(best.copies)[:, None]
        changed = np.tile(now, size * most)
        changed[np.arange(size).repeat(most), np.arange(size * most)] = values
        scaled = (now * np.geomspace(0.5, 2, 13)).round().clip(1, most).astype(np.int64)
        if (better := best_of(np.hstack([changed, scaled]))) >= best:
            return
        best = better
