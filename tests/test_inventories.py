"""The smallest inventory, the minimal ones and overgeneration, against every ranking."""

import threading
from itertools import pairwise, permutations

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks import rich_bases
from otsolve import ERC, ERCSet, Ranking, Tableau, Tableaux
from otsolve.core.bits import mask_of
from otsolve.core.limits import limits
from otsolve.formats.loading import load
from otsolve.restrictive import inventories
from tests import naive, strategies
from tests import naive_inventories as brute

rich = st.one_of(
    strategies.tableaux(max_inputs=6),
    st.builds(
        rich_bases.unstructured, st.just(9), st.just(6), st.integers(0, 999), rivals=st.just(3)
    ),
    st.builds(rich_bases.featural, st.just(2), st.just(6), st.integers(0, 999)),
)


@st.composite
def problems(draw):
    tableaux = draw(rich)
    order = draw(st.permutations(range(len(tableaux.constraints))))
    given = [ERC(1 << order[0], mask_of(order[1:2]))] if draw(st.booleans()) else []
    problem = load(Tableaux(tableaux, tableaux.constraints, given))
    assume(naive.fitting(problem.ercs))
    return problem


def assert_every_refinement_agrees(problem, inventory):
    unobserved = [t for t in problem.tableaux if not t.observed]
    for order in brute.refinements(inventory.ranking):
        assert all(naive.satisfies(order, erc) for erc in problem.ercs)
        assert brute.inventory(problem.tableaux, order) == set(inventory.forms)
        assert naive.mu(order, problem.constraints) == inventory.ranking.mu
        assert inventory.mappings == tuple(
            (t.input, tuple(t.candidates[row] for row in naive.winners(t, order)))
            for t in unobserved
        )


@given(problems())
def test_the_smallest_inventory_is_that_of_brute_force(problem):
    least = brute.least_mu_of_each(problem)
    found = inventories.smallest_inventory(problem)
    best = min((len(forms), mu) for forms, mu in least.items())
    assert (len(found.inventory.forms), found.inventory.ranking.mu) == best
    assert (found.size_bound, found.mu_bound, found.stopped) == (*best, None)
    attested = {t.candidates[row] for t in problem.tableaux for row in t.observed}
    assert set(found.unavoidable) == frozenset.intersection(*least) - attested
    assert set(found.inventory.unobserved) == set(found.inventory.forms) - attested
    assert_every_refinement_agrees(problem, found.inventory)


@given(problems())
def test_each_minimal_inventory_is_listed_once(problem):
    found = list(inventories.minimal_inventories(problem))
    expected = brute.minimal(brute.least_mu_of_each(problem))
    assert sorted(sorted(i.forms) for i in found) == sorted(map(sorted, expected))
    for inventory in found:
        assert_every_refinement_agrees(problem, inventory)


@given(problems(), st.data())
def test_overgeneration_betters_the_worst_refinement(problem, data):
    order = data.draw(st.sampled_from(naive.fitting(problem.ercs)))
    cuts = sorted(data.draw(st.sets(st.integers(0, len(order)))) | {0, len(order)})
    claim = Ranking(tuple(mask_of(order[a:b]) for a, b in pairwise(cuts)), problem.constraints)
    claimed = [brute.inventory(problem.tableaux, order) for order in brute.refinements(claim)]
    admitted = frozenset().union(*claimed)
    assert set(inventories.admitted_forms(problem, claim)) == admitted
    smaller = [i for i in brute.least_mu_of_each(problem) if len(i) < max(map(len, claimed))]
    inside = [forms for forms in smaller if forms <= admitted]
    found = inventories.overgeneration(problem, claim)
    assert (found.witness is not None, found.subset) == (bool(smaller), bool(inside))
    if found.witness:
        assert len(found.witness.forms) == min(map(len, inside or smaller))
        assert set(found.forms) == admitted - set(found.witness.forms)
        assert_every_refinement_agrees(problem, found.witness)
