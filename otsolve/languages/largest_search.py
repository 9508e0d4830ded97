"""Find the largest languages of a typology without visiting the others.

A *partial language* has winners for some inputs only. Its rankings are divided among the languages
that complete it, so none of those is larger. The search always extends the largest partial
languages. A language is thus proved to be among the largest once no partial one is larger.

Where that takes more than a fixed amount of work, it goes on as a beam search: only the few largest
partial languages are kept, and the largest that is dropped bounds every language that is missed.
"""

import heapq
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.answers.best import Best
from otsolve.core.candidates import Indices
from otsolve.languages.enumeration import LanguageArrays, LanguageSearch
from otsolve.languages.listing import Language, LanguageBatch, RankingSpace, largest_first
from otsolve.logic.basis_kernel import compute_bases
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.bits import packed, to_words
from otsolve.utils.errors import Stopped

_EXTENDED_AT_ONCE = 32
_WORK_PER_LANGUAGE = 3_000_000
"""In states of a count, of which ten million take about a second."""
_WORK_PER_CHILD = 150
_WORK_PER_CANDIDATE = 2


class _Partial(NamedTuple):
    """A partial language. The largest sorts first."""

    minus_rankings: int
    serial: int
    live: NDArray[np.uint8]
    """Packed bits that include the candidates that can still win."""
    ws: Words
    ls: Words


def largest_languages(space: RankingSpace, top: int) -> Best[tuple[Language, ...]]:
    """Return the ``top`` largest languages, or the largest that a bounded search finds.

    The ``cost`` is minus the rankings of the last of them, or 0 if there are fewer than ``top``.
    No language that is left out has more rankings than minus the ``bound``.

    >>> import otsolve
    >>> from otsolve.formats.loading import load
    >>> from otsolve.languages.typology_problem import TypologyProblem
    >>> space = RankingSpace(TypologyProblem(load(otsolve.example("finnish"))), [1, 1, 1])
    >>> found = largest_languages(space, 2)
    >>> [language.rankings for language in found.value], -found.bound
    ([3, 2], 1)
    """
    system, search, serials = space.system, space.system.search(), count(1)
    heap = [_Partial(-space.rankings, 0, np.packbits(search.possible), *system.given.words)]
    found: list[Language] = []
    sizes: list[int] = []  # A heap of the rankings of the `top` largest so far.
    dropped = work = 0
    stopped = None
    while heap and (len(sizes) < top or -heap[0].minus_rankings >= sizes[0]):
        parents = [heapq.heappop(heap) for _ in range(min(len(heap), _EXTENDED_AT_ONCE))]
        try:
            checkpoint(f"Seeking the largest languages: {len(sizes):,} of {top:,} found")
            children, whole = _extended(space, search, parents)
            bases = compute_bases(system.given.size, *_stacked(space, children))
            counts, states = space.count(bases.ws, bases.skeletal_ls, bases.starts)
        except Stopped as stop:
            stopped, dropped = stop.reason, max(dropped, -parents[0].minus_rankings)
            break
        found += whole
        for language in whole:
            (heapq.heappush if len(sizes) < top else heapq.heappushpop)(sizes, language.rankings)
        spans = pairwise(bases.starts.tolist())
        for child, rankings, (start, end) in zip(children, counts, spans, strict=True):
            rows = bases.ws[start:end], bases.skeletal_ls[start:end]
            heapq.heappush(heap, _Partial(-rankings, next(serials), child.live, *rows))
        candidates = int(np.bitwise_count([parent.live for parent in parents]).sum())
        work += states + _WORK_PER_CHILD * len(counts) + _WORK_PER_CANDIDATE * candidates
        if work > _WORK_PER_LANGUAGE * top and len(heap) > top:
            heap.sort()
            dropped = max(dropped, -heap[top].minus_rankings)
            del heap[top:]
    found = largest_first(found)
    others = [each.rankings for each in found[top:]] + [-each.minus_rankings for each in heap[:1]]
    least = found[top - 1].rankings if len(found) >= top else 0
    return Best(tuple(found[:top]), -least, -max([dropped, *others]), stopped)


def _extended(
    space: RankingSpace, search: LanguageSearch, parents: list[_Partial]
) -> tuple[list[_Partial], list[Language]]:
    """Return the children, which are not yet counted, and the parents that are whole languages.

    A parent has a child for each possible winner of the input that has most.
    """
    table = space.system.table.merged
    children, whole, winners = [], [], []
    for parent in parents:
        live = np.unpackbits(parent.live, count=len(table)).view(np.bool_)
        live = search.restart(live, parent.ws, parent.ls)
        inputs = table.input_of[groups := np.flatnonzero(live)]
        if len(groups) == table.input_count:
            whole.append(parent)
            winners.append(groups)
            continue
        ranks, left = table.ranks[groups[inputs == np.bincount(inputs).argmax()]], np.packbits(live)
        # For each two candidates, the constraints that prefer the first.
        better = packed(np.vstack(ranks[:, None] < ranks)).reshape(len(ranks), len(ranks), -1)
        for ws, ls in zip(better, better.swapaxes(0, 1), strict=True):
            ws, ls = np.concatenate([parent.ws, ws]), np.concatenate([parent.ls, ls])
            children.append(_Partial(0, 0, left, ws, ls))
    if not whole:
        return children, []
    found = LanguageArrays(np.array(winners), *_stacked(space, whole))
    return children, LanguageBatch.from_search(space, found).languages()


def _stacked(space: RankingSpace, partials: list[_Partial]) -> tuple[Words, Words, Indices]:
    """The ERCs of them all, and where those of each start."""
    empty = to_words([], space.system.given.size)
    ws = np.concatenate([empty, *(each.ws for each in partials)])
    ls = np.concatenate([empty, *(each.ls for each in partials)])
    return ws, ls, np.cumsum([0, *(len(each.ws) for each in partials)], dtype=np.int64)
