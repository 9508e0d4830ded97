"""The smallest inventory, the minimal ones and overgeneration, against every ranking."""

import threading
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import otsolve
from benchmarks import families, rich_bases
from otsolve import ERC, ERCSet, Ranking, Tableau, Tableaux
from otsolve.encoding import solving
from otsolve.formats.loading import load
from otsolve.restrictive import inventories
from otsolve.restrictive.inventories import minimisation
from otsolve.restrictive.inventories.rich_base import RichBase
from otsolve.runtime.limits import limits
from otsolve.utils.bits import mask_of, to_matrix
from tests import strategies
from tests.oracles import naive
from tests.oracles import naive_inventories as brute

rich = st.one_of(
    strategies.tableaux(max_inputs=6),
    st.builds(
        rich_bases.unstructured, st.just(9), st.just(6), st.integers(0, 999), rivals=st.just(3)
    ),
    st.builds(rich_bases.featural, st.just(2), st.just(6), st.integers(0, 999), st.just(0.5)),
)


@st.composite
def problems(draw):
    tableaux = draw(rich)
    if draw(st.booleans()):  # Repeat some tableaux, with other parses of the same or new forms.
        forms = st.sampled_from([*tableaux.table.forms, "new", "newer"])
        copies = [
            Tableau(
                f"{t.input}'",
                [f"({form})" for form in t.candidates],
                t.violations + draw(st.sampled_from([0, 1, -1, 0.5])),
                overt=[draw(forms) for _ in t.candidates],
            )
            for t in tableaux.tableaux[:3]
        ]
        tableaux = Tableaux([*tableaux, *copies], tableaux.constraints)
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
            (t.input, tuple(dict.fromkeys(t.overt[row] for row in naive.winners(t, order))))
            for t in unobserved
        )


def assert_is_the_smallest(problem):
    least = brute.least_mu_of_each(problem)
    found = inventories.smallest_inventory(problem)
    best = min((len(forms), mu) for forms, mu in least.items())
    assert (len(found.inventory.forms), found.inventory.ranking.mu) == best
    assert (found.size_bound, found.mu_bound, found.stopped) == (*best, None)
    attested = {t.overt[row] for t in problem.tableaux for row in t.observed}
    assert set(found.unavoidable) == frozenset.intersection(*least) - attested
    assert set(found.inventory.unobserved) == set(found.inventory.forms) - attested
    assert_every_refinement_agrees(problem, found.inventory)


@given(problems())
def test_the_smallest_inventory_is_that_of_brute_force(problem):
    assert_is_the_smallest(problem)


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


@pytest.mark.parametrize(("name", "count"), [("korean", 40), ("azba", 37), ("vowels", 10)])
def test_every_inventory_is_recovered_from_its_forms(name, count):
    tableaux = otsolve.example(name)
    targets = brute.typology(tableaux)
    assert len(targets) == count
    for target in targets:
        solution = otsolve.solve(brute.observing(tableaux, target))
        assert solution.status == "optimal"
        assert brute.inventory(tableaux, solution.ranking.order) == target


def test_pseudo_korean_has_eleven_forms(cli, shared):
    answer = cli("solve", shared / "real/otsoft/HayesPseudoKorean-RichBase.txt", "--json")
    assert (answer["objective"], len(answer["inventory"]), answer["mu"]) == ("language", 11, 3)


def test_the_inventory_that_the_online_model_misses():
    found = inventories.smallest_inventory(load(otsolve.example("azba-observed")))
    assert len(found.inventory.forms) == 10
    assert found.inventory.unobserved == found.unavoidable == ()


def two_inputs(first="ta", winner="ta", frequencies=(1, 0), second=(0, 0)):
    return Tableaux(
        [
            Tableau(first, [winner, "da"], [[0, 0], [1, 1]], frequencies),
            Tableau("da", ["ta", "da"], [[1, 0], [0, 1]], second),
        ],
        ["Ident", "*Voice"],
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (two_inputs(), True),
        (two_inputs("/ta/", "[ta]"), True),
        (two_inputs("t\u00e1", "ta\u0301"), True),
        (two_inputs(frequencies=(0, 0)), True),
        (two_inputs("tat"), False),
        (two_inputs(second=(0, 1)), False),
        (ERCSet(["WL"]), False),
    ],
)
def test_what_counts_as_a_rich_base(data, expected):
    assert inventories.has_rich_base(load(data)) is expected


def test_equal_candidates_surface_together():
    ta = Tableau("ta", ["ta", "tha"], [[0, 0], [0, 0]], [1, 0])
    da = Tableau("da", ["da", "ra", "ta"], [[0, 1], [0, 1], [1, 0]])
    problem = load(Tableaux([ta, da], ["Ident", "*Voice"]), given="Ident >> *Voice")
    found = inventories.smallest_inventory(problem)
    assert found.inventory.mappings == (("da", ("da", "ra")),)
    assert found.unavoidable == ("tha", "da", "ra")


def test_a_skipped_input_is_no_part_of_the_rich_base():
    data = Tableaux([*two_inputs(), Tableau("x", "yz", [[1, 0], [0, 1]], [1, 2])], ["Id", "*V"])
    forms = {
        variation: inventories.smallest_inventory(load(data, variation=variation)).inventory.forms
        for variation in ("skip", "top")
    }
    assert forms == {"skip": ("ta",), "top": ("ta", "da", "z")}


def test_ties_between_minimal_inventories_do_not_overgenerate():
    problem = load(Tableaux([Tableau("a", "ab", [[1, 0], [0, 1]])], ["*A", "*B"]))
    claim = Ranking((0b11,), problem.constraints)
    assert inventories.admitted_forms(problem, claim) == ("a", "b")
    assert inventories.overgeneration(problem, claim).witness is None


def test_large_tableaux_are_learned_a_row_at_a_time(monkeypatch):
    monkeypatch.setattr("otsolve.restrictive.inventories.exclusions._SMALL_TABLEAU", 0)
    monkeypatch.setattr("otsolve.restrictive.inventories.exclusions._FIRST_BATCH", 1)
    for seed in range(10):
        assert_is_the_smallest(load(rich_bases.unstructured(12, 6, seed, rivals=4)))


def test_parses_are_not_counted_as_forms():
    marks = [[0, 1], [1, 0]]
    data = [
        Tableau("a", ["(ta)ta", "pa"], marks, overt=["tata", "pa"]),
        Tableau("b", ["ta(ta)", "ka"], marks, overt=["tata", "ka"]),
        Tableau("c", ["(tata)", "ka"], marks, overt=["tata", "ka"]),
    ]
    solution = otsolve.solve(Tableaux(data, ["*A", "*B"]), objective="language")
    assert (solution.inventory, str(solution.ranking)) == (("tata",), "*A >> *B")


def test_a_rich_base_of_strings_has_few_distinct_tableaux():
    tableaux = rich_bases.strings(4)
    base = RichBase(load(tableaux))
    assert base.distinct.input_count < len(tableaux) / 10
    assert otsolve.solve(tableaux).inventory == tuple(
        form for form in tableaux.table.forms if not {"b", "d"} & set(form[-1]) and "h" not in form
    )


def test_the_portfolio_takes_over_when_one_worker_runs_out_of_time(monkeypatch):
    workers, minimize = [], solving.minimize

    def recorded(model, follow, **options):
        workers.append(options["num_workers"])
        return minimize(model, follow, **options)

    monkeypatch.setattr(solving, "minimize", recorded)
    monkeypatch.setitem(minimisation._ONE_WORKER, "max_deterministic_time", 0.0)
    monkeypatch.setattr(minimisation.InventorySearch, "_bound_mu", lambda _: None)
    for seed in range(4):
        assert_is_the_smallest(load(rich_bases.unstructured(15, 6, seed, share=0)))
    assert workers[0] == 1 < max(workers)


def test_ties_among_many_fs_are_broken_by_the_engine_for_mu(monkeypatch):
    ercs = families.phonotactic(60, seed=3)
    marks = (to_matrix([row.l, row.w], ercs.size) for row in ercs)
    tableaux = [Tableau(f"w{i}", [f"w{i}", f"l{i}"], rows, [1, 0]) for i, rows in enumerate(marks)]
    monkeypatch.delattr(minimisation.InventorySearch, "_run_cpsat")  # CP-SAT is slow to prove this.
    solution = otsolve.solve(Tableaux(tableaux, ercs.constraints), objective="language")
    assert (solution.status, solution.mu) == ("optimal", otsolve.solve(ercs).mu)


def test_an_interrupted_search_gives_a_fitting_ranking_and_true_bounds():
    problem, interrupted = load(rich_bases.unstructured(30, 8, seed=1)), threading.Event()

    def interrupt(progress):
        if progress.startswith("Fewest forms: between"):
            interrupted.set()

    with limits(interrupted=interrupted, on_progress=interrupt):
        cut = inventories.smallest_inventory(problem)
    assert cut.stopped == "interrupted"
    assert not cut.inventory.ranking.failures(problem.ercs)
    least = inventories.smallest_inventory(problem).size_bound
    assert cut.size_bound <= least <= len(cut.inventory.forms)


def test_an_unobserved_input_does_not_raise_general_faithfulness():
    rows = [
        ["", "", "", "Ident", "Ident/Onset", "*Voice"],
        *(["da", "da", 1, 0, 0, 1], ["", "ta", 0, 1, 1, 0]),
        *(["tat", "tat", 1, 0, 0, 0], ["", "tad", 0, 1, 0, 1]),
        *(["ta", "ta", 0, 0, 0, 0], ["", "da", 0, 1, 1, 1]),
    ]
    solution = otsolve.solve(rows)
    assert solution.objective == "language"
    assert str(solution.ranking) == "Ident/Onset >> *Voice >> Ident"


@pytest.mark.parametrize("input", ["da", "dada", "dha"])
def test_asking_about_one_input_leaves_the_korean_ranking_as_restrictive(input):
    korean, words = otsolve.example("korean-system"), ["ta", "tha", "ada", "atha", "at"]
    ranking = otsolve.solve(korean, words=words, inputs=[input]).ranking
    fewest = otsolve.solve(korean, words=words, length=3).inventory
    verdict = otsolve.verify(korean, ranking, words=words, length=3).to_json()
    assert len(list(verdict["inventory"])) == len(fewest)
