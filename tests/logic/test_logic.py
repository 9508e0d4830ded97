from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import families
from otsolve import ERC, ERCSet, InputError, Tableau, logic
from otsolve.logic import bases
from tests import strategies
from tests.oracles import naive, naive_logic


def rows_over(size):
    return st.text("eWL", min_size=size, max_size=size).map(ERC.parse)


def assert_minimal(rows, target):
    assert naive_logic.entails(rows, target)
    for spared in range(len(rows)):
        rest = rows.with_rows(rows.rows[:spared] + rows.rows[spared + 1 :])
        assert not naive_logic.entails(rest, target)


@settings(max_examples=200)
@given(strategies.erc_sets(max_size=5), st.data())
def test_entailment_and_counterexamples(ercs, data):
    row = data.draw(rows_over(ercs.size))
    assert logic.is_consistent(ercs) == bool(naive.fitting(ercs))
    assert logic.entails(ercs, row) == naive_logic.entails(ercs, [row])
    assert logic.equivalent(ercs, ercs + {row}) == naive_logic.entails(ercs, [row])
    if ranking := logic.counterexample(ercs, row):
        assert not ranking.failures(ercs)
        assert ranking.satisfies(logic.negate(row))
        assert not naive.satisfies(ranking.order, row)


def test_conclusions_as_letters_and_as_ranking_text():
    ercs = ERCSet(["WLe", "eWL"], ["Max", "Dep", "NoCoda"])
    assert logic.entails(ercs, "Max >> NoCoda")
    assert logic.entails(ercs, ["WeL", "WLL"])
    assert not logic.entails(ercs, ["WeL", "LeW"])
    assert logic.equivalent(ercs, ["WLL", "eWL"])
    assert logic.equivalent(ercs, ERCSet(["LLW", "LWe"], ["NoCoda", "Dep", "Max"]))
    with pytest.raises(InputError):
        logic.entails(ercs, "WL")
    with pytest.raises(InputError, match="Dep"):
        logic.entails(ercs, "Max >> Depp")


@given(strategies.erc_sets(max_size=5))
def test_rows_entail_their_fusion(ercs):
    fusion = logic.fuse(ercs)
    assert naive_logic.entails(ercs, [fusion])
    for column, mark in enumerate(fusion.text(ercs.size)):
        assert mark == max((text[column] for text in ercs.texts), key="eWL".index, default="e")


@given(strategies.erc_sets(max_size=5))
def test_irredundant_subset(ercs):
    subset = logic.irredundant(ercs)
    assert set(subset.origins) <= set(ercs.origins)
    assert_minimal(subset, ercs)


@given(strategies.tableaux(max_size=4, max_inputs=1, max_candidates=7), st.data())
def test_contenders_and_bounding_sets(tableaux, data):
    (tableau,), size = tableaux, len(tableaux.constraints)
    pairs = data.draw(st.sets(st.tuples(*[st.integers(0, size - 1)] * 2), max_size=2))
    fixed = ERCSet([ERC(1 << a, 1 << b) for a, b in pairs if a < b], tableaux.constraints)

    def can_win(row, rivals):
        few = Tableau("", "abcdefgh"[: len(rivals) + 1], tableau.violations[[row, *rivals]])
        return any(0 in naive.winners(few, order) for order in naive.fitting(fixed))

    rows = range(len(tableau.candidates))
    assert logic.contenders(tableau, fixed) == tuple(row for row in rows if can_win(row, rows))
    for row in rows:
        rivals = logic.bounding_set(tableau, row, fixed)
        assert can_win(row, rivals) == can_win(row, rows) == (not rivals)
        assert all(can_win(row, set(rivals) - {spared}) for spared in rivals)


@settings(max_examples=300)
@given(strategies.erc_sets(max_size=7, max_rows=8, consistent=True))
def test_bases_agree_with_fusional_reduction(ercs):
    found = list(zip(logic.most_informative_basis(ercs), logic.skeletal_basis(ercs), strict=True))
    assert len(found) == len(set(found))
    assert set(found) == naive_logic.fred(ercs.informative().rows)


@given(strategies.erc_sets(max_size=5, consistent=True))
def test_each_basis_row_has_a_minimal_support(ercs):
    for basis in (logic.most_informative_basis(ercs), logic.skeletal_basis(ercs)):
        assert naive.fitting(basis) == naive.fitting(ercs)
        for row, support in zip(basis, bases.supports(ercs, basis), strict=True):
            assert set(support.origins) <= set(ercs.origins)
            assert_minimal(support, [row])


def test_the_basis_does_not_depend_on_the_order_of_rows():
    rows = ["WeeeL", "WWWeL", "WLeWL", "WLWWe"]
    bases = {logic.most_informative_basis(list(order)).texts for order in permutations(rows)}
    assert [set(basis) for basis in bases] == [{"WeeeL", "WLeWL"}]


def test_reducing_in_batches_changes_nothing(monkeypatch):
    ercs = families.disjunctive(70, 600, seed=1)
    whole = logic.most_informative_basis(ercs)
    assert logic.equivalent(ercs, whole)
    assert len(logic.irredundant(whole)) == len(whole)
    monkeypatch.setattr(bases, "_BATCH", 16)
    assert logic.most_informative_basis(ercs) == whole


def test_inconsistent_rows_have_no_basis():
    with pytest.raises(InputError, match="no ranking"):
        logic.skeletal_basis(["WL", "LW"])
