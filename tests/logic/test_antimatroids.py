from collections import Counter

import networkx as nx
import pytest
from hypothesis import given, settings

from benchmarks import families
from otsolve import ERCSet, InputError, logic
from tests import strategies
from tests.oracles import naive, naive_logic


def test_riggles_table_of_grammars_on_three_constraints():
    kinds = Counter(map(logic.order_type, logic.all_grammars(3)))
    total = kinds["total order"]
    weak = total + kinds["weak order"]
    partial = weak + kinds["partial order"]
    assert (total, weak, partial, kinds.total()) == (6, 13, 19, 22)


def test_every_antimatroid_on_four_constraints():
    grammars = list(logic.all_grammars(4))
    assert len({tuple(naive.fitting(grammar)) for grammar in grammars}) == len(grammars) == 485
    for grammar in grammars:
        assert logic.order_type(grammar) == naive_logic.order_type(grammar)
        circuits = logic.from_circuits(logic.rooted_circuits(grammar), grammar.constraints)
        assert set(circuits) == naive_logic.circuits(grammar)


@settings(max_examples=100)
@given(strategies.erc_sets(max_size=6, max_rows=6, consistent=True))
def test_feasible_sets_and_circuits_lead_back(ercs):
    names, basis = ercs.constraints, logic.skeletal_basis(ercs)
    sets = logic.feasible_sets(ercs)
    assert Counter(sets) == {frozenset(names.names_of(s)): 1 for s in naive_logic.prefixes(ercs)}
    assert logic.from_feasible_sets(sets, names) == basis
    circuits = logic.from_circuits(logic.rooted_circuits(ercs), names)
    assert Counter(circuits) == Counter(naive_logic.circuits(ercs))
    critical = logic.from_circuits(logic.rooted_circuits(ercs, critical=True), names)
    assert logic.skeletal_basis(critical) == basis
    assert len(logic.irredundant(critical)) == len(critical)


def test_circuits_that_only_a_cycle_of_disjunctions_gives():
    ercs = ERCSet(["LWWee", "WLeWe", "WeeeL"], "abxyz")
    assert (set("xyz"), "z") in logic.rooted_circuits(ercs)


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        (["", "a", "ab"], "{a, b, c} is missing"),
        (["", "ab", "abc"], "{a, b} is no other feasible set"),
        (["", "a", "b", "ac", "abc"], "{a, b} is missing, though"),
    ],
)
def test_a_family_that_is_no_antimatroid(sets, cause):
    with pytest.raises(InputError, match=cause):
        logic.from_feasible_sets(sets, "abc")


def test_the_limit_on_feasible_sets():
    assert len(logic.feasible_sets(["WWL"], limit=7)) == 7
    with pytest.raises(InputError, match="more than 6 "):
        logic.lattice_graph(["WWL"], limit=6)
    with pytest.raises(InputError, match="20,000"):
        logic.feasible_sets(families.poset(128, 5, seed=1))


@given(strategies.erc_sets(max_size=5, consistent=True))
def test_the_paths_of_the_lattice_are_the_fitting_rankings(ercs):
    lattice, names = logic.lattice_graph(ercs), ercs.constraints.names
    paths = nx.all_simple_edge_paths(lattice, frozenset(), frozenset(names))
    orders = [tuple(names.index(lattice.edges[e]["constraint"]) for e in path) for path in paths]
    assert sorted(orders) == naive.fitting(ercs)


@given(strategies.erc_sets(max_size=5, consistent=True))
def test_the_hasse_graph_says_what_the_rows_say(ercs):
    graph = logic.hasse_graph(ercs)
    circuits = [
        (graph.pred[above] if graph.nodes[above].get("disjunction") else [above], below)
        for above, below, dashed in graph.edges(data="disjunction")
        if not dashed
    ]
    assert naive.fitting(logic.from_circuits(circuits, ercs.constraints)) == naive.fitting(ercs)


def test_the_hasse_graph_of_a_partial_order_is_its_transitive_reduction():
    ercs = families.poset(90, 8, seed=2)
    pairs = [ercs.constraints.names_of(row.w) + ercs.constraints.names_of(row.l) for row in ercs]
    assert set(logic.hasse_graph(ercs).edges) == set(
        nx.transitive_reduction(nx.DiGraph(pairs)).edges
    )
