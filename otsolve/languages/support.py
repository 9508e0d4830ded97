"""Find a minimum support: the fewest inputs whose winners tell all the languages apart.

A support must have, for each two languages, an input on which they differ. Pairs are too many to
state, so CP-SAT finds the fewest inputs for some of them. Pairs that those inputs confuse are then
added, until there is none. The last answer is a support, and it is proved that none is smaller.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import CpModel, LinearExpr

from otsolve.encoding.solving import Values, minimize
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, members
from otsolve.utils.errors import InputError, Stop, Stopped

_MOST_WINNERS = 200_000_000
_BATCH = 4096
_PAIRS_COMPARED = 20_000
_PAIRS_ADDED = 300


def minimum_support(system: TypologyProblem, languages: int) -> list[int]:
    """Return the numbers of the inputs. The typology has at least so many ``languages``.

    >>> import otsolve
    >>> from otsolve.formats.loading import load
    >>> minimum_support(TypologyProblem(load(otsolve.example("finnish"))), 3)
    [0, 1]
    """
    winners, rng = _winners(system, languages), np.random.default_rng(0)
    differences: set[int] = set()
    chosen: list[int] = []
    while True:
        checkpoint(f"A support needs at least {len(chosen)} inputs")
        # Languages whose hashes all differ are certainly told apart.
        hashes = np.zeros(winners.shape[1], np.uint64)
        for input in chosen:
            hashes += rng.integers(2**64, size=len(system.groups_of(input)), dtype=np.uint64)[
                winners[input]
            ]
        order = hashes.argsort(kind="stable")
        confused = (np.diff(hashes[order]) == 0).nonzero()[0]
        if not len(confused):
            return chosen
        confused = confused[:: 1 + len(confused) // _PAIRS_COMPARED]
        differing = winners[:, order[confused]] != winners[:, order[confused + 1]]
        new = set(from_matrix(np.ascontiguousarray(differing.T)))
        differences.update(sorted(new, key=int.bit_count)[:_PAIRS_ADDED])
        chosen = _minimum_hitting_set(differences, len(winners), len(chosen))


def _winners(system: TypologyProblem, languages: int) -> NDArray[np.unsignedinteger]:
    """By input and language, the winner's place among the groups of that input."""
    starts, most = system.table.merged.starts, _MOST_WINNERS // max(1, len(system.inputs))
    kind = np.min_scalar_type(np.diff(starts).max(initial=0))
    parts, listed = [], 0
    for batch in system.search().batches(_BATCH):
        parts.append((batch.winners - starts[:-1]).astype(kind).T)
        listed += len(batch.winners)
        if max(listed, languages) > most:
            raise InputError(f"the support of so many inputs is limited to {most:,} languages")
        checkpoint(f"Listed {listed:,} languages")
    return np.ascontiguousarray(np.hstack(parts))


def _minimum_hitting_set(sets: Iterable[int], size: int, least: int) -> list[int]:
    """The fewest members of ``range(size)`` that meet every set, known to be at least ``least``."""
    model = CpModel()
    taken = [model.new_bool_var("") for _ in range(size)]
    for each in sorted(sets):
        model.add_bool_or([taken[member] for member in members(each)])
    model.minimize(LinearExpr.sum(taken))
    solutions: list[Values] = []

    def follow(values: Values | None, bound: int) -> str:
        solutions.extend([values] if values else [])
        return f"A support needs at least {max(least, bound)} inputs"

    # With one worker, the same data always give the same support.
    if not minimize(model, follow, num_workers=1, linearization_level=2):
        raise Stopped(Stop.GAVE_UP)
    return [member for member, value in enumerate(solutions[-1]) if value]
