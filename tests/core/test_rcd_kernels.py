import numba
import numpy as np
from hypothesis import given

from otsolve.core.rcd import run_rcd
from otsolve.core.rcd_kernels import next_stratum, place_free
from otsolve.utils.bits import mask_of, to_words
from tests import strategies


@numba.njit
def sweeps(w, l, order, satisfied):
    top = next_stratum(l, order, 0, len(order), satisfied)
    first_stratum = order[:top].copy()
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, place_free(w, l, order, placed, len(order), satisfied)
    return first_stratum, order[:placed]


@given(strategies.erc_sets(max_size=8))
def test_the_kernels_place_what_rcd_places(ercs):
    w, l = (to_words(rows, len(ercs)) for rows in (ercs.w_rows, ercs.l_rows))
    top, placed = sweeps(w, l, np.arange(ercs.size), np.zeros(w.shape[1], np.uint64))
    expected = run_rcd(ercs)
    assert (mask_of(top), mask_of(placed)) == (sum(expected.rounds[:1]), expected.placed)
