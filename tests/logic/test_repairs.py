import random
import threading
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otsolve import ERC, Constraints, ERCSet, Tableau, Tableaux, logic
from otsolve.core.problems import Problem
from otsolve.logic import correction_sets
from otsolve.runtime.limits import limits
from tests import strategies
from tests.oracles import naive, naive_logic


def tournament(size, seed):
    rng = random.Random(seed)
    pairs = [rng.sample([a, b], 2) for a in range(size) for b in range(a)]
    rows = [ERC(1 << a, 1 << b, f"{a} over {b}") for a, b in pairs]
    return ERCSet(rows, Constraints.numbered(size))


each_search = pytest.mark.parametrize("few", [0, 5], ids=["MaxSAT", "shortest path"])


def diagnosed(source, few):
    with mock.patch.object(correction_sets, "_FEW_CONSTRAINTS", few):
        return logic.diagnose(source, repair_time=60)


@each_search
@settings(max_examples=150)
@given(strategies.erc_sets(max_size=5, max_rows=12, consistent=False))
def test_the_fewest_rows_to_give_up(few, ercs):
    found = diagnosed(ercs, few)
    fewest = naive_logic.fewest_to_drop([[row] for row in ercs], ercs.with_rows([]))
    if not fewest:
        assert found is None
        return
    assert (len(found.give_up), found.lower_bound, found.proved) == (fewest, fewest, True)
    assert not naive.fitting(found.conflict)
    assert not found.ranking.failures(row for row in ercs if row.origin not in found.give_up)


@each_search
@settings(max_examples=100)
@given(st.randoms(use_true_random=False), st.integers(2, 5))
def test_the_fewest_winners_to_give_up_under_given_rankings(few, rng, size):
    marks = [[[rng.randrange(3) for _ in range(size)] for _ in "abc"] for _ in range(6)]
    marks += marks[: rng.randrange(4)]
    tableaux = [Tableau(f"in{n}", "abc", rows, [1, 0, 0]) for n, rows in enumerate(marks)]
    constraints = Constraints.numbered(size)
    fixed = ERCSet([ERC(1 << c, 2 << c) for c in range(rng.randrange(size))], constraints)
    found = diagnosed(Problem(Tableaux(tableaux, constraints), fixed), few)
    fewest = naive_logic.fewest_to_drop([tableau.ercs(0) for tableau in tableaux], fixed)
    assert (len(found.give_up) if found else 0) == fewest
    if found:
        assert found.proved
        assert not found.ranking.failures(fixed)
        lost = [t for t in tableaux if 0 not in naive.winners(t, found.ranking.order)]
        assert found.give_up == tuple(f"{tableau.input}: a" for tableau in lost)


def test_heavy_conflict_on_few_constraints_needs_no_maxsat(monkeypatch):
    monkeypatch.delattr(correction_sets.CorrectionSetSearch, "_maxsat")
    rng = random.Random(1)
    rows = ["".join(rng.choices("WLe", k=10)) for _ in range(500)]
    assert logic.diagnose(rows, repair_time=60).proved


def test_given_rows_that_contradict_each_other():
    data = ERCSet(["LWe"])
    found = logic.diagnose(Problem(data, data.with_rows(["eWL", "eLW"])))
    assert (found.conflict.texts, found.give_up) == (("eWL", "eLW"), None)
    assert "cannot help" in str(found)


def test_hard_data_get_a_valid_repair_that_is_marked_unproved():
    ercs = tournament(60, seed=1)
    found = logic.diagnose(ercs, repair_time=0.2)
    assert 1 <= found.lower_bound < len(found.give_up)
    assert not found.ranking.failures(row for row in ercs if row.origin not in found.give_up)
    assert not found.to_json()["repair"]["proved"]
    assert "not proved" in str(found)


def test_ctrl_c_still_gives_the_conflict():
    interrupted = threading.Event()
    interrupted.set()
    with limits(interrupted=interrupted):
        found = logic.diagnose(tournament(10, seed=1))
    assert not logic.is_consistent(found.conflict)
    assert found.give_up
    assert not found.proved
