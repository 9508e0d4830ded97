"""Bound the cost of finishing an order, by the best chain of listed sets above it.

An order that used no listed set would leave at least the threshold at every stage. Each listed set
that it does use *saves* the difference, and the sets that it uses form a chain, each within the
next. So the later stages cost at least the sum of their thresholds, less the greatest saving of
any chain that contains the Fs placed so far. Those savings are found from the last stage back.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.extension import BOUND, COST, LEFT, SET, Remaining, States
from otsolve.restrictive.mu.beam.lower_bounds import StageBounds
from otsolve.restrictive.mu.beam.need_graph import Unsigned, bare_kernel, inlined, kernel
from otsolve.runtime.jit import lowest_bit
from otsolve.runtime.threads import map_in_threads, slices
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import packed

_SETS_PER_CHUNK = 2048


class ChainTable(NamedTuple):
    """The listed sets, by stage and then by falling saving, indexed to find a set's supersets.

    A *word* is 64 sets of one stage, and a *group* is 64 words of one stage.
    """

    savings: Integers
    """For each set, the greatest saving of a chain that starts with it."""
    in_word: Integers
    """For each word and F, a bit for each set that has that F."""
    in_group: Integers
    """For each group and F, a bit for each word in which some set has that F."""
    first_word: Integers
    """For each stage, where its words begin."""
    first_group: Integers
    """For each stage, where its groups begin."""
    unlisted: Integers
    """For each stage, the sum of its threshold and all later ones. A last entry is 0."""


def chain_table(bounds: StageBounds, limit: int, progress: str, surcharge: int = 0) -> ChainTable:
    """Index the listed sets through which an order might cost less than ``limit``.

    A ``surcharge`` on each unlisted set makes the table give estimates in place of bounds.
    """
    stages, minimums = bounds.stages, bounds.minimums
    thresholds = np.maximum([stage.threshold for stage in stages], minimums)
    thresholds[1:] += surcharge * (minimums[1:] > 0)
    words = np.array([-(-len(stage.sets) // 64) for stage in stages])
    first_word, first_group = (np.append(0, sizes.cumsum()) for sizes in (words, -(-words // 64)))
    table = ChainTable(
        np.zeros(64 * first_word[-1], np.int64),
        np.zeros((first_word[-1], bounds.fs), np.int64),
        np.zeros((first_group[-1], bounds.fs), np.int64),
        first_word,
        first_group,
        np.append(thresholds[::-1].cumsum()[::-1], 0),
    )
    for k in reversed(words.nonzero()[0].tolist()):
        too_little = minimums[:k].sum() + table.unlisted[k] - limit
        own = thresholds[k] - stages[k].lefts
        later = np.maximum(0, too_little - own)
        _raise_in_chunks(table, stages[k].sets, later, progress)
        savings = own + later
        useful = np.argsort(-savings, kind="stable")[: np.count_nonzero(savings > too_little)]
        table.savings[64 * first_word[k] :][: len(useful)] = savings[useful]
        in_word = by_word(stages[k].sets[useful], 64 * words[k])
        table.in_word[first_word[k] : first_word[k + 1]] = in_word
        table.in_group[first_group[k] : first_group[k + 1]] = by_word(in_word != 0)
    return table


def by_word(flags: NDArray[Any], rows: int | None = None) -> Integers:
    """Pack each 64 rows of flags, padded with 0 to ``rows``, into one row of words."""
    return packed(flags.T, rows).view(np.int64).T


def _raise_in_chunks(
    table: ChainTable, sets: NDArray[np.uint8], savings: Integers, progress: str
) -> None:
    if len(sets) <= _SETS_PER_CHUNK:
        _raise_savings(table, sets, savings)
    else:
        chunks = slices(len(sets), -(-len(sets) // _SETS_PER_CHUNK))
        map_in_threads(lambda at, _: _raise_savings(table, sets[at], savings[at]), chunks, progress)


@inlined
def _common(bits: Integers, row: int, fs: Unsigned, size: int) -> int:
    common = -1
    for at in range(size):
        common &= bits[np.uint64(row), fs[at]]
    return common


@bare_kernel
def _best_saving(table: ChainTable, k: int, fs: Unsigned, size: Any, saving: Any) -> Any:
    """The greatest saving of a set of stage k that contains ``fs[:size]``, or ``saving``."""
    for group in range(table.first_group[k], table.first_group[k + 1]):
        first = table.first_word[k] + 64 * (group - table.first_group[k])
        if table.savings[64 * first] <= saving:
            break
        words = _common(table.in_group, group, fs, size)
        while words:
            word = first + lowest_bit(words)
            if table.savings[64 * word] <= saving:
                return saving
            sets = _common(table.in_word, word, fs, size)
            if sets:
                return max(saving, table.savings[64 * word + lowest_bit(sets)])
            words &= words - 1
    return saving


@kernel
def _raise_savings(table: ChainTable, sets: NDArray[np.uint8], savings: Integers) -> None:
    """Raise the saving of each set, a row of 0s and 1s, to that of the best chain above it."""
    fs = np.zeros(sets.shape[1] + 1, np.uint32)
    for index in range(len(sets)):
        size = np.int64(0)
        for f in range(sets.shape[1]):
            fs[size] = f
            size += sets[index, f]
        for k in range(size + 1, len(table.unlisted) - 1):
            savings[index] = _best_saving(table, k, fs, size, savings[index])


@kernel
def tighten_bounds(table: ChainTable, states: States, limit: int, remaining: Remaining) -> None:
    """Tighten each state's bound, and fill in its ``remaining`` if it is below ``limit``."""
    fs, stages = np.zeros(table.in_word.shape[1], np.uint32), len(table.unlisted) - 1
    for index in range(len(states)):
        state, size = states[index], np.int64(0)
        for word in range(len(state) - SET):
            bits = state[SET + word]
            while bits:
                fs[size] = 64 * word + lowest_bit(bits)
                size += 1
                bits &= bits - 1
        unsaved = state[COST] + state[LEFT] + table.unlisted[min(int(size) + 1, stages)]
        # Most states fail, and that is quick to see by looking only at chains that save enough.
        saving = max(0, unsaved - limit)
        for k in range(size + 1, stages):
            saving = _best_saving(table, k, fs, size, saving)
        state[BOUND] = max(state[BOUND], unsaved - saving)
        if state[BOUND] < limit:
            saving = np.int64(0)
            for k in range(stages - 1, size, -1):
                saving = _best_saving(table, k, fs, size, saving)
                remaining[index, k] = table.unlisted[k] - saving
