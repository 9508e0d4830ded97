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
from otsolve.languages.enumeration import Branches, LanguageArrays
from otsolve.languages.listing import Language, LanguageBatch, RankingSpace, largest_first
from otsolve.logic.basis_kernel import compute_bases
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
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
    given, search, serials = space.system.given, space.system.search(), count(1)
    heap = [_Partial(-space.rankings, 0, np.packbits(search.possible), *given.words)]
    found: list[Language] = []
    sizes: list[int] = []  # A heap of the rankings of the `top` largest so far.
    dropped = work = 0
    stopped = None
    while heap and (len(sizes) < top or -heap[0].minus_rankings >= sizes[0]):
        parents = [heapq.heappop(heap) for _ in range(min(len(heap), _EXTENDED_AT_ONCE))]
        try:
            checkpoint(f"Seeking the largest languages: {len(sizes):,} of {top:,} found")
            live = np.unpackbits([p.live for p in parents], axis=1, count=len(search.possible))
            children = search.branch(live.view(np.bool_), *_stacked(parents))
            bases = compute_bases(given.size, children.ws, children.ls, children.starts)
            counts, states = space.count(bases.ws, bases.skeletal_ls, bases.starts)
            whole = _whole_languages(space, parents, children)
        except Stopped as stop:
            stopped, dropped = stop.reason, max(dropped, -parents[0].minus_rankings)
            break
        found += whole
        for language in whole:
            (heapq.heappush if len(sizes) < top else heapq.heappushpop)(sizes, language.rankings)
        packed, spans = np.packbits(children.live, axis=1), pairwise(bases.starts.tolist())
        for parent, rankings, (start, end) in zip(children.parents, counts, spans, strict=True):
            rows = bases.ws[start:end], bases.skeletal_ls[start:end]
            heapq.heappush(heap, _Partial(-rankings, next(serials), packed[parent], *rows))
        work += states + _WORK_PER_CHILD * len(counts) + _WORK_PER_CANDIDATE * int(live.sum())
        if work > _WORK_PER_LANGUAGE * top and len(heap) > top:
            heap.sort()
            dropped = max(dropped, -heap[top].minus_rankings)
            del heap[top:]
    found = largest_first(found)
    others = [each.rankings for each in found[top:]] + [-each.minus_rankings for each in heap[:1]]
    least = found[top - 1].rankings if len(found) >= top else 0
    return Best(tuple(found[:top]), -least, -max([dropped, *others]), stopped)


def _stacked(partials: list[_Partial]) -> tuple[Words, Words, Indices]:
    """The ERCs of them all, and where those of each start."""
    starts = np.cumsum([0, *(len(each.ws) for each in partials)], dtype=np.int64)
    return np.vstack([p.ws for p in partials]), np.vstack([p.ls for p in partials]), starts


def _whole_languages(
    space: RankingSpace, parents: list[_Partial], children: Branches
) -> list[Language]:
    """The parents that have no child, since they leave each input only one candidate."""
    whole = sorted(set(range(len(parents))) - set(children.parents.tolist()))
    if not whole:
        return []
    winners = children.live[whole].nonzero()[1].reshape(len(whole), space.system.table.input_count)
    found = LanguageArrays(winners, *_stacked([parents[i] for i in whole]))
    return LanguageBatch.from_search(space, found).languages()
