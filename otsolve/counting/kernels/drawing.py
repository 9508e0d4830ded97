"""Draw uniform rankings from a filled memo.

In a search without sources, each step's term is a single number, proportional to the rankings
that begin with that step.
"""

import numpy as np

from otsolve.counting.kernels import inlined, kernel, workspace
from otsolve.counting.kernels.polynomials import degree_of, plus, term_of, times
from otsolve.counting.kernels.recursion import evaluate_states
from otsolve.counting.kernels.residues import FACTORIAL, INVERSES, MODULI
from otsolve.counting.kernels.steps import push_steps
from otsolve.counting.kernels.workspace import SharedMemo, Workspace, cell_of, get, key_of
from otsolve.runtime.wide_words import empty, first, montgomery, single
from otsolve.utils.arrays import Integers


@inlined
def _to_digits(memo: SharedMemo, radix_inverses: Integers, number: Integers, degree: int) -> None:
    """Turn an r-volume's residues into its count's mixed-radix digits (Garner's algorithm)."""
    numbers = memo.numbers
    for lane in range(len(number)):
        modulus, inverse = numbers[MODULI, lane], numbers[INVERSES, lane]
        count = times(numbers, number[lane], FACTORIAL, degree, lane)
        digit = montgomery(count, 1, modulus, inverse)
        for lower in range(lane):
            digit = plus(digit, modulus - number[lower] % modulus, modulus)
            digit = montgomery(digit, radix_inverses[lower, lane], modulus, inverse)
        number[lane] = digit


@inlined
def _is_less(a: Integers, b: Integers) -> bool:
    """Compare two numbers given as digits, least significant first."""
    for lane in range(len(a) - 1, -1, -1):
        if a[lane] != b[lane]:
            return a[lane] < b[lane]
    return False


@inlined
def _random_below(bound: int, random_words: Integers, used: Integers) -> int:
    """A uniform integer below ``bound``, by rejection; 0 once the random words run out."""
    while used[0] < len(random_words):
        draw = random_words[used[0]]
        used[0] += 1
        if draw - draw % bound <= np.iinfo(np.int64).max - bound + 1:
            return draw % bound
    used[0] = len(random_words) + 1
    return 0


@inlined
def _choose(
    memo: SharedMemo, totals: Integers, steps: int, random_words: Integers, used: Integers
) -> int:
    """One of the steps, in proportion to its count, given the running totals as digits."""
    whole, draw = totals[steps - 1], totals[-1]
    leading = len(whole) - 1
    while whole[leading] == 0:
        leading -= 1
    draw[:] = 0
    while True:
        for lane in range(leading + 1):
            radix = whole[lane] + 1 if lane == leading else memo.numbers[MODULI, lane]
            draw[lane] = _random_below(radix, random_words, used)
        for step in range(steps):
            if _is_less(draw, totals[step]):
                return step


@kernel
def draw_orders(
    width: tuple[int, ...],
    memo: SharedMemo,
    work: Workspace,
    radix_inverses: Integers,
    groups: Integers,
    random_words: Integers,
    orders: Integers,
) -> tuple[int, int]:
    """Fill ``orders`` until the random words run out; return a status and how many are filled.

    ``work`` must just have counted the set. ``groups`` gives each constraint's element,
    ``random_words`` has 63 random bits in each entry, and each row of ``orders`` receives column
    positions from the top.
    """
    like, size, lanes = empty(width), len(memo.densities), memo.numbers.shape[1]
    totals, choices = np.empty((size + 1, lanes), np.int64), np.empty(size, np.int64)
    used, everything = np.zeros(1, np.int64), get(memo.special, 2, like)
    for sample in range(len(orders)):
        order, unplaced = orders[sample], everything
        for position in range(len(order)):
            order[position] = position
        for top in range(len(order)):
            # A copy of an element already placed is free, and comes next as often as any other.
            pick = top + _random_below(len(order) - top, random_words, used)
            if unplaced & single(like, groups[order[pick]]):
                end = push_steps(memo, work, 0, unplaced)
                status = evaluate_states(memo, work, end, like)
                if status:
                    return status, sample
                step = steps = 0
                while step < end:
                    value = term_of(memo, work, step, like)
                    for lane in range(lanes):
                        so_far = totals[steps - 1, lane] if steps else 0
                        share = memo.arena[value + 1 + lane]
                        totals[steps, lane] = plus(so_far, share, work.moduli[lane])
                    choices[steps] = first(key_of(work.stack, step, like))
                    step, steps = step - work.stack[cell_of(step, like)], steps + 1
                for step in range(steps):
                    _to_digits(memo, radix_inverses, totals[step], degree_of(memo, unplaced) - 1)
                element = choices[_choose(memo, totals, steps, random_words, used)]
                unplaced &= ~single(like, element)
                copy = _random_below(
                    memo.densities[element, workspace.DEGREE] + 1, random_words, used
                )
                for pick in range(top, len(order)):
                    copy -= groups[order[pick]] == element
                    if copy < 0:
                        break
            order[top], order[pick] = order[pick], order[top]
        if used[0] > len(random_words):
            return workspace.DONE, sample
    return workspace.DONE, len(orders)
