"""The rich base: every string of segments up to a length."""

from collections import Counter
from functools import cache

from otsolve.runtime.limits import checkpoint
from otsolve.systems.alphabet import Form
from otsolve.systems.automata import Acceptor, Budget
from otsolve.systems.columns import END, START, GenColumns
from otsolve.systems.patterns import Pattern
from otsolve.utils.errors import InputError

MOST_INPUTS = 1_000_000
"""The most inputs in a rich base."""
LONGEST_INPUT = 200
"""The most segments in an input of a rich base."""


def rich_base(columns: GenColumns, pattern: Pattern, length: int) -> list[Form]:
    """Every string of 1 to ``length`` segments that matches a pattern, the shortest first."""
    if not 0 < length <= LONGEST_INPUT:
        raise InputError(f"the length of the rich base must be from 1 to {LONGEST_INPUT}")
    acceptor = Acceptor(pattern, columns, Budget().account("the base"))

    @cache
    def steps(state: int) -> list[tuple[str, int]]:
        checkpoint()
        taken = (
            (s, acceptor.step(state, columns.reading[s][0])) for s in columns.alphabet.segments
        )
        return [(segment, step[0]) for segment, step in taken if step]

    # The strings are counted first, by the state that they reach.
    start = acceptor.after(acceptor.start, START)
    levels, total = [Counter([start])], 0
    for size in range(1, length + 1):
        levels.append(level := Counter[int]())
        for state, count in levels[-2].items():
            for _, target in steps(state):
                level[target] += count
        total += sum(count for state, count in level.items() if acceptor.step(state, END))
        if max(total, len(level)) > MOST_INPUTS:
            raise InputError(
                f"the rich base passes the limit of {MOST_INPUTS:,} inputs at {size} segments; "
                "choose a shorter length, or restrict it by base in [gen]"
            )
    # They are then built from their ends, so that none is begun that cannot be finished.
    endings: dict[int, list[Form]] = {}
    for level in reversed(levels):
        checkpoint()
        endings = {
            state: [()] * bool(acceptor.step(state, END))
            + [(s, *ending) for s, target in steps(state) for ending in endings.get(target, ())]
            for state in level
        }
    return sorted(filter(None, endings[start]), key=len)
