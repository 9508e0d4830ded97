import pickle
import threading
from itertools import chain, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsolve import Constraint, Constraints, ERCSet, InputError, Ranking, Stopped, Tableau, Tableaux
from otsolve.core.rcd import is_consistent
from otsolve.formats.loading import load
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import checkpoint, limits, seconds_left, supervise, working_clock
from tests import strategies
from tests.oracles import naive


@pytest.mark.parametrize(
    "name", ["Ident (asp)", "BD-Max(C)", "IdentVoice", "MAX-IO", "F:Long", "*Map(a,b)", "id-len"]
)
def test_faithfulness_by_name(name):
    assert Constraint(name).is_faithfulness
    assert not Constraint(name, kind="M").is_faithfulness


@pytest.mark.parametrize("name", ["*Max", "Onset", "Maximal", "*Mid", "Depth", "f:x", "Liquid"])
def test_markedness_by_name(name):
    assert not Constraint(name).is_faithfulness


def test_names_are_found_by_abbreviation_and_case_but_never_guessed():
    constraints = Constraints([Constraint("Max C", "Max"), Constraint("Max V", "Max"), "Onset"])
    assert [constraints.position(name) for name in ("maxv", "ONSET")] == [1, 2]
    assert constraints.with_faithfulness(["ons*", "none*"]).faithfulness == 0b100
    with pytest.raises(InputError, match="could be 'Max C' or 'Max V'"):
        constraints.position("Max")
    with pytest.raises(InputError, match="nearest name is 'Onset'"):
        constraints.position("Onst")


@given(strategies.erc_sets(max_size=5), st.data())
def test_strata_are_judged_by_their_refinements(ercs, data):
    depths = data.draw(st.lists(st.integers(0, 2), min_size=ercs.size, max_size=ercs.size))
    strata = [[c for c in range(ercs.size) if depths[c] == depth] for depth in range(3)]
    ranking = Ranking(tuple(sum(1 << c for c in s) for s in strata), ercs.constraints)
    orders = [tuple(chain(*parts)) for parts in product(*map(permutations, strata))]
    mus = [naive.mu(order, ercs.constraints) for order in orders]
    assert (ranking.mu, ranking.worst_mu) == (min(mus), max(mus))
    for erc in ercs:
        assert ranking.satisfies(erc) == all(naive.satisfies(order, erc) for order in orders)


@given(strategies.erc_sets(max_size=5, consistent=False))
def test_a_conflict_is_inconsistent_and_minimal(ercs):
    conflict = minimal_conflict(ercs)
    assert (conflict is None) == is_consistent(ercs) == bool(naive.fitting(ercs))
    if conflict is not None:
        assert set(conflict) <= set(ercs)
        assert not naive.fitting(conflict)
        for dropped in conflict:
            assert naive.fitting(ercs.with_rows(row for row in conflict if row != dropped))


@given(strategies.tableaux())
def test_the_ercs_of_tableaux_admit_just_the_rankings_that_give_the_winners(tableaux):
    expected = [
        order
        for order in permutations(range(len(tableaux.constraints)))
        if all(set(t.observed) <= set(naive.winners(t, order)) for t in tableaux)
    ]
    assert naive.fitting(load(tableaux).ercs) == expected
    assert pickle.loads(pickle.dumps(tableaux)) == tableaux


def test_variation_is_refused_kept_or_skipped():
    data = Tableaux([Tableau("x", "abc", [[0, 1], [1, 0], [1, 0]], [1, 3, 0])], ["A", "B"])
    with pytest.raises(InputError, match=r"variation.*'x'"):
        _ = load(data).ercs
    top = load(data, variation="top")
    assert top.ercs.informative().texts == ("LW",)
    assert top.tied_rivals == {(0, 1): ("c",)}
    assert load(data, variation="skip").ercs.texts == ()


@pytest.mark.parametrize("rows", [["WL", "WLe"], ["WX"]])
def test_bad_erc_strings(rows):
    with pytest.raises(InputError, match="letter"):
        ERCSet(rows)


def test_nested_limits_only_tighten():
    with limits(100), limits(1000):
        assert seconds_left() <= 100
    with pytest.raises(Stopped, match="time limit"), limits(1e-9):
        checkpoint()
    checkpoint()


def test_a_working_limit_does_not_run_while_a_kernel_compiles():
    working_clock.pause()
    with limits(working_limit=1e-9):
        checkpoint()
        working_clock.resume()
        with pytest.raises(Stopped, match="time limit"):
            checkpoint()


def test_a_supervised_job_is_told_to_stop():
    told, interrupted = threading.Event(), threading.Event()

    def job():
        interrupted.set()
        told.wait()

    with pytest.raises(Stopped, match="interrupted"), limits(interrupted=interrupted):
        supervise([job], told.set)
    assert told.is_set()


def test_a_slice_of_tableaux_is_tableaux():
    three = [Tableau(input, "ab", [[0, 1], [1, 0]], [1, 0]) for input in "xyz"]
    data = Tableaux(three, "AB", file="f.txt", unlisted=("x", "z"), base_lengths={"x": 1, "y": 2})
    assert data[1:] == Tableaux(three[1:], "AB")
    assert (data[1:].file, data[1:].unlisted, data[1:].base_lengths) == ("f.txt", ("z",), {"y": 2})
    assert load(data[:1]).ercs.origins == ("x: a ~ b",)
