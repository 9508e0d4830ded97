"""Every way of running RCD, against the rankings that brute force finds."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsolve.core.rcd import all_rows, run_rcd
from otsolve.core.rcd_columns import broken_by, columns_of, dominated_by
from otsolve.core.rcd_kernels import next_stratum, place, place_free
from otsolve.logic.basis_kernel import compute_bases
from otsolve.utils.bits import mask_of, members, to_words
from tests import strategies
from tests.oracles import naive


@numba.njit
def by_strata(w, l, order, satisfied):
    start = 0
    for _ in range(len(order)):
        end = next_stratum(l, order, start, len(order), satisfied)
        for position in range(start, end):
            place(w, order[position], satisfied)
        start = end
    return order[:start]


@numba.njit
def by_sweeps(w, l, order, satisfied):
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, place_free(w, l, order, placed, len(order), satisfied)
    return order[:placed]


def compiled(kernel):
    def placed(ercs, allowed):
        w, l = (to_words(rows, len(ercs)) for rows in (ercs.w_rows, ercs.l_rows))
        order = np.array(list(members(allowed)), np.int64)
        return mask_of(kernel(w, l, order, np.zeros(w.shape[1], np.uint64)))

    return placed


def by_columns(ercs, allowed):
    everything = ercs.constraints.everything
    return everything ^ dominated_by(columns_of(ercs), everything ^ allowed, all_rows(ercs))


WAYS = {
    "rcd": lambda ercs, allowed: run_rcd(ercs, allowed).placed,
    "columns": by_columns,
    "kernel by strata": compiled(by_strata),
    "kernel by sweeps": compiled(by_sweeps),
}


@pytest.mark.parametrize("way", WAYS)
@given(ercs=strategies.erc_sets(max_size=5), allowed=st.integers(0, 31))
def test_rcd_places_all_that_can_be_on_top_without_breaking_a_row(way, ercs, allowed):
    allowed &= ercs.constraints.everything
    tops, expected = [()], 0
    for top in tops:
        expected |= mask_of(top)
        longer = ((*top, c) for c in members(allowed) if c not in top)
        tops += [top for top in longer if all(naive.satisfies(top, erc) for erc in ercs)]
    assert WAYS[way](ercs, allowed) == expected


@given(strategies.erc_sets(max_size=5, consistent=True))
def test_the_basis_kernel_has_the_strata_of_rcd(ercs):
    ws, ls = (to_words([getattr(erc, side) for erc in ercs], ercs.size) for side in "wl")
    (depths,) = compute_bases(ercs.size, ws, ls, np.array([0, len(ercs)])).depths
    strata = [mask_of(np.flatnonzero(depths == depth)) for depth in range(depths.max() + 1)]
    assert tuple(strata) == run_rcd(ercs).rounds
    assert tuple(depths.argsort().tolist()) in naive.fitting(ercs)


@given(strategies.erc_sets(), st.randoms())
def test_an_order_breaks_the_rows_that_it_does_not_satisfy(ercs, random):
    columns = random.sample(columns_of(ercs), ercs.size)
    order = [column[0].bit_length() - 1 for column in columns]
    expected = mask_of(i for i, erc in enumerate(ercs) if not naive.satisfies(order, erc))
    assert broken_by(columns, all_rows(ercs)) == expected
