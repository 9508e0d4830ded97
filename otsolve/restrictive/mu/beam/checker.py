"""Verify a certificate that no ranking that fits some ERCs has a μ_PT below a bound.

This module shares no code with presolve or the search, and trusts nothing in the certificate.
A *need* is one L of an ERC with that ERC's Ws. A set of Fs *leaves* the Ms that cannot be ranked
without a further F. A ranking's μ_PT is at least the sum over k of what its first k Fs leave.

For each k, the certificate has a threshold, and the steps of a branch and bound that reaches every
set of k Fs that leaves fewer Ms. The checker justifies each step in exact integers, and collects
those sets. It then adds one F at a time in every order, and drops an order once its cost so far
and the least that the later stages can add reach the bound. No order may get to the end.

An array of flags has a row for each constraint, and a column for each of the cases in hand.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from otsolve.core.ercs import ERCSet
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Flags
from otsolve.utils.bits import members, to_matrix
from otsolve.utils.errors import CheckFailed

_PROGRESS = "Checking the certificate"
_BATCH = 2048


class ProofSteps(NamedTuple):
    """Steps of branch and bound, a row each.

    A *subproblem* marks each constraint 1 if it is placed by the time that k Fs and all the Ms
    that they free are, -1 if it is not, and 0 if that is open.
    """

    subproblem: NDArray[np.int8]
    multipliers: NDArray[np.int32]
    """Lagrange multipliers: one for each need, and a last one for "exactly k Fs"."""
    narrowed: NDArray[np.int8]
    """A subproblem with all the same sets that are below the threshold."""
    branch: NDArray[np.int32]
    """The constraint on which ``narrowed`` is split in two, or -1 if it is not split."""


class StageProof(NamedTuple):
    """The proof for one k."""

    threshold: int
    unit: int
    """The multipliers are in these parts of one M."""
    steps: Iterable[ProofSteps]


class Certificate(NamedTuple):
    """A proof of a lower bound on μ_PT. It is read once, and so may be written as it is read."""

    needs: Sequence[tuple[int, int]]
    """Each need as its L and the set of its Ws. To leave some out can only lower the bound."""
    stages: Iterable[StageProof]
    """For k = 1, 2 and so on. Later stages count for nothing."""


def verify(ercs: ERCSet, bound: int, certificate: Certificate, most_sets: int) -> bool:
    """Return True if the certificate proves the bound, or False after trying ``most_sets`` sets.

    Raises ``CheckFailed`` if the certificate or the bound is wrong.

    >>> ercs, certificate = ERCSet(["WL"], ["Max", "NoCoda"]), Certificate([(1, 0b01)], [])
    >>> verify(ercs, 1, certificate, most_sets=10)
    True
    >>> verify(ercs, 2, certificate, most_sets=10)
    Traceback (most recent call last):
    otsolve.utils.errors.CheckFailed: the certificate does not rule out a μ_PT of 1
    """
    needs = _Needs(ercs, certificate.needs)
    thresholds, listed = [0], []
    for k, stage in enumerate(certificate.stages, 1):
        thresholds.append(stage.threshold)
        listed += [(k, left, placed) for left, placed in _sets_below_threshold(needs, k, stage)]
    return _no_order_is_cheaper(needs, bound, np.array(thresholds), listed, most_sets)


class _Needs:
    """The needs as two matrices, with a row for each need and a column for each constraint."""

    def __init__(self, ercs: ERCSet, needs: Sequence[tuple[int, int]]) -> None:
        if not set(needs) <= {(low, erc.w) for erc in ercs for low in members(erc.l)}:
            raise CheckFailed("the certificate assumes an ERC that is not in the data")
        self.lows = csr_array(_flags([1 << low for low, _ in needs], ercs.size).T, dtype=np.int32)
        self.ws = csr_array(_flags([ws for _, ws in needs], ercs.size).T, dtype=np.int32)
        self.is_f = _flags([ercs.constraints.faithfulness], ercs.size)
        self.is_m = _flags([ercs.constraints.markedness], ercs.size)

    def free(self, placed: Flags) -> Any:
        """The constraints whose needs all have a placed W."""
        return self.lows.T @ (self.ws @ placed == 0) == 0

    def rankable(self, allowed: Flags) -> Flags:
        """The constraints that can be placed, using allowed ones alone."""
        placed = np.zeros_like(allowed)
        while ((more := allowed & self.free(placed)) != placed).any():
            placed = more
        return placed

    def implied(self, placed: Flags, possible: Flags) -> Flags:
        """Add the free Ms, and the only possible W of any placed constraint's need."""
        has_one_w = self.ws @ possible == 1
        while True:
            required = self.ws.T @ (has_one_w & (self.lows @ placed > 0)) > 0
            more = placed | self.is_m & self.free(placed) | possible & required
            if (more == placed).all():
                return placed
            placed = more


def _flags(sets: Sequence[int], size: int) -> Flags:
    return np.ascontiguousarray(to_matrix(sets, size).T)


def _sets_below_threshold(needs: _Needs, k: int, stage: StageProof) -> Iterator[tuple[int, Flags]]:
    """Yield each set of k Fs that leaves less than the threshold, after the number it leaves."""
    unsolved = {bytes(len(needs.is_f))} if stage.threshold > 0 else set()
    for steps in stage.steps:
        checkpoint(_PROGRESS)
        subproblem, narrowed = steps.subproblem.T.copy(), steps.narrowed.T
        possible = needs.rankable(subproblem >= 0)
        placed = needs.implied(subproblem > 0, possible)
        fewest, most = (placed & needs.is_f).sum(axis=0), (possible & needs.is_f).sum(axis=0)
        profit, slack = _relaxation(needs, k, stage, steps.multipliers.T, placed, possible)
        empty = (placed & ~possible).any(axis=0) | (fewest > k) | (most < k) | (slack < 0)
        undecided = possible & ~placed
        inside = placed | undecided & ((profit > slack) | needs.is_f & (most == k))
        outside = ~possible | undecided & ((-profit > slack) | needs.is_f & (fewest == k))
        justified = ((inside | (narrowed <= 0)) & (outside | (narrowed >= 0))).all(axis=0)
        lefts = (needs.is_m & ~possible).sum(axis=0)
        for i, row in enumerate(steps.subproblem):
            unsolved.discard(row.tobytes())
            if empty[i]:
                continue
            if fewest[i] == most[i]:
                if lefts[i] < stage.threshold:
                    yield int(lefts[i]), placed[:, i].copy()
            elif not justified[i]:
                raise CheckFailed(f"a step of the certificate for {k} Fs does not follow")
            else:
                child = steps.narrowed[i].copy()
                for value in (1, -1):
                    if steps.branch[i] >= 0:
                        child[steps.branch[i]] = value
                    unsolved.add(child.tobytes())
    if unsolved:
        raise CheckFailed(f"the certificate for {k} Fs leaves a case open")


def _relaxation(
    needs: _Needs, k: int, stage: StageProof, multipliers: Any, placed: Flags, possible: Flags
) -> tuple[Any, Any]:
    """Return each constraint's profit, and by how much the best total profit is more than enough.

    A placed L has a placed W, and k Fs are placed. So adding ``multiplier * (Ws - L)`` for each
    need, and ``fee * (k - Fs)``, to the number of placed Ms never lowers it. That sum is linear:
    each placed constraint adds its profit.
    """
    multipliers = multipliers.astype(np.int32).astype(np.int64)  # Small enough not to overflow.
    if (multipliers < 0).any() or not 0 < stage.unit < 2**31:
        raise CheckFailed(f"the certificate for {k} Fs has a multiplier out of range")
    fee, enough = multipliers[-1], max(0, int(needs.is_m.sum()) - stage.threshold + 1)
    profit = (needs.ws - needs.lows).T @ multipliers[:-1]
    profit += needs.is_m * np.int64(stage.unit) - needs.is_f * fee
    best = (profit * (placed | possible & (profit > 0))).sum(axis=0)
    return profit, best + fee * k - stage.unit * enough


def _no_order_is_cheaper(
    needs: _Needs, bound: int, thresholds: Any, listed: list[tuple[int, int, Flags]], most_sets: int
) -> bool:
    """Dynamic programming over sets of Fs. ``listed`` has the stage, Ms left and members of sets.

    At a later stage, a set leaves at least as much as the best listed set that contains it, or
    the threshold if none does.
    """
    size = len(needs.is_f)
    stage_of, left_by = (np.array([each[i] for each in listed], np.int32) for i in (0, 1))
    contains = np.array([each[2] for each in listed], bool).reshape(-1, size)
    # For each set: the cost of the earlier stages, a bound on that of the later ones, and the
    # listed sets of later stages that contain it.
    layer = {0: (0, 0, np.arange(len(listed), dtype=np.int32))}
    for k in count():
        following: dict[int, tuple[int, int, Any]] = {}
        for fs, left, free_fs in _evaluated(needs, list(layer)):
            checkpoint(_PROGRESS)
            paid, later, supersets = layer[fs]
            if (paid := paid + left) + later >= bound:
                continue
            if not left:
                raise CheckFailed(f"the certificate does not rule out a μ_PT of {paid}")
            # What each later stage leaves at least, for each F that could come next.
            least = np.repeat(thresholds[:, None], len(free_fs), axis=1)
            stages, starts = np.unique(stage_of[supersets], return_index=True)
            holds = contains[supersets][:, free_fs]
            lefts = np.where(holds, left_by[supersets, None], thresholds[stage_of[supersets], None])
            least[stages] = np.minimum.reduceat(lefts, starts)
            beyond = stage_of[supersets] > k + 1
            for i in np.flatnonzero(paid + least[k + 1 :].sum(axis=0) < bound):
                more = fs | 1 << int(free_fs[i])
                if more not in following:
                    following[more] = paid, least[k + 2 :, i].sum(), supersets[beyond & holds[:, i]]
                    most_sets -= 1
                elif paid < following[more][0]:
                    following[more] = paid, *following[more][1:]
            if most_sets < 0:
                return False
        if not (layer := following):
            break
    return True


def _evaluated(needs: _Needs, sets: list[int]) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
    """Yield each set of Fs with the number of Ms that it leaves, and the Fs that could follow."""
    for begin in range(0, len(sets), _BATCH):
        batch = sets[begin : begin + _BATCH]
        placed = needs.rankable(_flags(batch, len(needs.is_f)) | needs.is_m)
        lefts, free_fs = (needs.is_m & ~placed).sum(axis=0), needs.free(placed) & ~placed
        yield from zip(batch, lefts.tolist(), map(np.flatnonzero, free_fs.T), strict=True)
