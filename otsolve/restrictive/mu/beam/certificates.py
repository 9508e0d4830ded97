"""Write the search's lower bounds as a certificate, and have :mod:`checker` verify it.

The certificate is about the ERCs themselves, so that it confirms presolve too. It can run to
gigabytes, so each part is written only when the checker asks for it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.restrictive.mu.beam.best_sets import Listing
from otsolve.restrictive.mu.beam.checker import Certificate, ProofSteps, StageProof, verify
from otsolve.restrictive.mu.beam.lower_bounds import StageBounds
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import ReducedProblem, minimal_sets
from otsolve.runtime.simd import LANES
from otsolve.runtime.threads import stop_flag
from otsolve.utils.bits import mask_of, members

_LEAST_EFFORT = 2048
_ROUNDS_PER_BATCH = 64
_SETS_PER_STEP = 32
"""The sets that the checker may try, for each step of effort that a stage's list was given."""


def confirm(ercs: ERCSet, best: Ranking, bound: int, effort: int) -> bool:
    """Whether a certificate of about this effort proves that μ_PT is at least ``bound``."""
    writer, effort = CertificateWriter(ercs, best), max(effort, _LEAST_EFFORT)
    return any(
        verify(ercs, bound, writer.certificate(steps), _SETS_PER_STEP * steps)
        for steps in (effort, 4 * effort, 16 * effort)
    )


class CertificateWriter:
    """Writes certificates, each stronger than the last, for the stages that ``best`` has."""

    def __init__(self, ercs: ERCSet, best: Ranking) -> None:
        fs = tuple(members(ercs.constraints.faithfulness))
        columns = (*fs, *members(ercs.constraints.markedness))
        self._node_of = np.argsort(columns)
        self._column_of = np.array([*columns, -1], np.int32)
        ws = [sorted(minimal_sets({erc.w for erc in ercs if erc.l >> c & 1})) for c in columns]
        self._needs = [(c, need) for c, own in zip(columns, ws, strict=True) for need in own]
        node_of = self._node_of.tolist()
        needs = tuple(tuple(mask_of(node_of[w] for w in members(n)) for n in own) for own in ws)
        unreduced = ReducedProblem(fs, (0,) * len(fs) + (1,) * (len(columns) - len(fs)), needs)
        self._graph = NeedGraph.of(unreduced)
        self._bounds = StageBounds(self._graph)
        del self._bounds.stages[len(OrderSearch.start(unreduced, best.order).best.value) :]

    def certificate(self, effort: int) -> Certificate:
        """Raise each stage's threshold by ``effort`` more steps, and return the proof of them."""
        self._bounds.extend(effort, "Writing a certificate")
        return Certificate(self._needs, self._stages([s.threshold for s in self._bounds.stages]))

    def _stages(self, thresholds: list[int]) -> Iterator[StageProof]:
        total = int(self._graph.weights.sum())
        for k, threshold in enumerate(thresholds[1:], 1):
            listing = Listing(self._graph, k, total - threshold + 1)
            yield StageProof(threshold, listing.work.unit, self._steps(listing))

    def _steps(self, listing: Listing) -> Iterator[ProofSteps]:
        """Run a listing one round of the lanes at a time, and record what each lane did."""
        nodes, work, stop = len(self._node_of), listing.work, stop_flag()
        while len(listing.waiting):
            rounds: list[tuple[Any, Any, Any]] = []
            while len(listing.waiting) and len(rounds) < _ROUNDS_PER_BATCH:
                taken = listing.waiting[:LANES, :nodes].astype(np.int8)
                listing.run(1, stop)
                listing.take_sets()  # Only the steps are wanted.
                lanes = slice(len(taken))
                rounds.append(
                    (taken, work.subproblems.T[lanes].copy(), work.branch[0, lanes].copy())
                )
            before, after, branch = map(np.concatenate, zip(*rounds, strict=True))
            narrowed, split = after[:, :nodes].astype(np.int8), np.flatnonzero(branch >= 0)
            narrowed[split, branch[split]] = 0
            order = self._node_of
            yield ProofSteps(
                before[:, order], after[:, nodes:], narrowed[:, order], self._column_of[branch]
            )
