"""The least weights of Harmonic Grammar, their conflicts, and the typology."""

import json
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.encoding import simplex
from otsolve.encoding.linear import minimize
from otsolve.weights import harmonic_typology, least_weights
from tests.oracles import naive_harmonic as naive

# One voiced obstruent is kept and two are not, which no ranking can give.
GANG = {
    "bobu": {"☞ bobu": {"*Voice": 1}, "bopu": {"Ident": 1}},
    "doggu": {"doggu": {"*Voice": 2}, "☞ dokku": {"Ident": 1}},
}


def systems(values=range(4)):
    counts = st.sampled_from(values)
    rows = st.lists(st.tuples(counts, counts, counts), min_size=1, max_size=3)
    return st.lists(rows, min_size=1, max_size=3)


def first_wins(system):
    size = len(system[0][0])
    tableaux = [
        Tableau(f"i{i}", map(str, range(len(rows))), rows, [1] + [0] * (len(rows) - 1))
        for i, rows in enumerate(system)
    ]
    return Tableaux(tableaux, [f"C{c}" for c in range(size)])


def solve(source, **options):
    return otsolve.solve(source, framework="hg", **options)


def typology(source, **options):
    return otsolve.typology(source, framework="hg", **options)


def check_against_brute_force(system, unit=1):
    exact = [[tuple(Fraction(n, unit) for n in row) for row in rows] for rows in system]
    data = first_wins(system if unit == 1 else [np.array(rows) / unit for rows in system])
    solution, rows = solve(data), naive.differences(exact, [0] * len(system))
    if expected := naive.least_weights(rows, 3):
        assert tuple(solution.weights.values()) == expected
        assert otsolve.verify(data, solution).consistent
        return
    conflict, times = solution.proof.differences, solution.proof.multipliers
    assert set(conflict) <= set(rows)
    assert all(sum(n * row[c] for n, row in zip(times, conflict)) <= 0 for c in range(3))  # noqa: B905
    assert all(naive.least_weights(conflict[:i] + conflict[i + 1 :], 3) for i in range(len(times)))


@given(systems(), st.sampled_from([1, 10]))
def test_least_weights_or_a_minimal_conflict(system, unit):
    check_against_brute_force(system, unit)


@given(systems([0, 1, 10**9, 10**9 + 1, 2**63 - 2, 2**63 - 1, -(2**62)]))
def test_huge_counts_are_exact(system):
    check_against_brute_force(system)


@given(systems())
def test_the_paths_for_large_problems(system):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(least_weights, "_MOST_ENTRIES_UNAIDED", 0)
        check_against_brute_force(system)


def test_a_larger_problem_agrees_with_floating_point():
    rng = np.random.default_rng(1)
    rows = rng.integers(-2, 3, (600, 15))
    rows *= np.sign(rows @ rng.integers(1, 50, 15))[:, None]
    rows = rows[rows.any(axis=1)]
    excess = minimize(np.ones(15), np.inf, rows, 1 - rows.sum(axis=1), np.full(len(rows), np.inf))
    data = first_wins([[np.maximum(-row, 0), np.maximum(row, 0)] for row in rows])
    assert float(solve(data).total) == pytest.approx(15 + excess.point.sum())


@pytest.mark.parametrize("seed", range(20))
def test_any_guess_at_the_tight_rows_leads_to_the_same_weights(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-1, 2, (25, 8)) * (rng.random((25, 8)) < 0.5)
    rows *= np.sign(rows @ rng.integers(1, 50, 8))[:, None]
    rows = simplex.requirements_of(rows[rows.any(axis=1)], 1)
    least = simplex.Vertex.start(8).impose(rows)
    right = [row for row in least.tight if row >= 0], [~c for c in least.tight if c < 0]
    wrong = ((rng.permutation(len(rows))[:n], rng.permutation(8)[n:]) for n in [1, 2, 3] * 10)
    for tight, lightest in (right, *wrong):
        start = simplex.Vertex.near(rows[tight], list(lightest))
        assert start.impose(np.concatenate([rows[tight], rows])).weights == least.weights


def test_weights_beyond_the_precision_of_floats():
    size = 30  # Each constraint must outweigh a thousand violations of the next.
    steps = [[1000 * np.eye(size, dtype=int)[c + 1], np.eye(size, dtype=int)[c]] for c in range(29)]
    solution = solve(first_wins(steps))
    assert solution.weights["C0"] == sum(1000**n for n in range(size))
    assert otsolve.verify(first_wins(steps), json.dumps(solution.to_json())).consistent


def test_duplicate_columns_and_inputs_without_frequencies():
    data = first_wins([[(1, 1, 0), (0, 0, 1)]])
    unobserved = Tableau("u", "ab", [[5, 5, 0], [0, 0, 0]])
    assert solve(replace(data, tableaux=(*data, unobserved))).total == 5
    assert solve(replace(data, tableaux=(unobserved,))).total == 3


@settings(max_examples=60)
@given(systems(range(3)) | systems([0, 1, 3000, 3001, 10**7, 10**17]), st.sampled_from([1, 10]))
def test_typology_against_brute_force(system, unit):
    exact = [[tuple(Fraction(n, unit) for n in row) for row in rows] for rows in system]
    expected = {}
    for winners in product(*(sorted({rows.index(row) for row in rows}) for rows in system)):
        rows = naive.differences(exact, winners)
        if weights := naive.least_weights(rows, 3):
            orders = permutations(range(3))
            in_ot = any(all([r[c] for c in order] > [0] * 3 for r in rows) for order in orders)
            expected[winners] = weights, in_ot
    data = first_wins(system if unit == 1 else [np.array(rows) / unit for rows in system])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(harmonic_typology, "_CONTENDERS_WORTH_SIFTING", 3)
        found = typology(data, time_limit=600)
    assert found.count == len(expected)
    assert expected == {
        tuple(int(forms[0]) for forms in each.winners.values()): (each.grammar.weights, each.in_ot)
        for each in found.languages
    }


@pytest.mark.parametrize(
    ("name", "total", "in_ot"),
    [
        ("IlokanoHiatusResolution.txt", 21, True),
        ("Albright_RM2.tsv", 80, True),
        ("Sandell_Old_Lat_Stress.txt", 52, False),
        ("Vesik_SSeto_neg_LFCD.txt", 354, False),
        ("Albright_VoicingAssim-AssimilationDegemination.categorical.tsv", None, False),
    ],
)
def test_published_sums(shared, name, total, in_ot):
    data = otsolve.read(shared / "real/otsoft" / name)
    solution = solve(data, variation="top")
    assert (solution.total, solution.in_ot, solution.refuted) == (total, in_ot, not total)
    if not in_ot:
        assert otsolve.solve(data, variation="top").weights_fit == bool(total)


@pytest.mark.parametrize(
    ("name", "in_ot", "count"),
    [
        ("otsoft/IlokanoHiatusResolution.txt", 12, 12),
        ("csv/OTtools_nGX.csv", 12, 20),
        ("otsoft/AnttilaFinnishGenitivePlurals.txt", 146, 192),
    ],
)
def test_published_typologies(shared, name, in_ot, count):
    found = typology(shared / "real" / name, time_limit=600)
    assert (found.ot_count, found.count, len(found.languages)) == (in_ot, count, count)


def test_a_large_typology_is_bounded_unless_all_of_it_is_asked_for(monkeypatch):
    monkeypatch.setattr("otsolve.languages.weighted_typologies._SECONDS_TO_LIST", 1e-9)
    gordon = otsolve.example("gordon")
    bound = typology(gordon)
    assert (bound.exact, bound.proved, bound.stopped) == (False, False, None)
    assert (bound.count, bound.ot_count, bound.ot_exact) == (302, 302, True)
    assert "at least 302" in str(bound)
    whole = typology(gordon, exhaustive=True, top=1)
    assert (whole.count, whole.ot_count, whole.proved) == (39_516, 302, True)


def test_given_rankings_order_the_weights():
    assert solve(GANG, given="Ident >> *Voice").weights == {"*Voice": 2, "Ident": 3}
    assert len(solve(GANG, given="*Voice >> Ident").conflict) == 2
    assert typology(GANG, given="Ident >> *Voice").count == 2
    assert typology(GANG, given=["Ident >> *Voice", "*Voice >> Ident"]).refuted
    with pytest.raises(InputError, match="either/or"):
        solve(first_wins([[(0, 0, 0)]]), given="WWL")


def test_what_is_refused():
    hidden = Tableau("x", "ab", [[0, 1], [1, 0]], [1, 1], ["heard", "heard"])
    for source, message in [
        (["WL"], "needs tableaux"),
        (Tableaux([hidden], "AB"), "hidden structure"),
        (replace(otsolve.read(GANG), pruned_to="ot"), "contenders"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(source)
    with pytest.raises(InputError, match="is only for OT"):
        solve(GANG, objective="mu")


def test_the_commands(cli, tmp_path):
    otsolve.write(GANG, path := tmp_path / "gang.txt")
    assert "Weights do fit" in cli("solve", path, code=1).stdout
    answer = cli("solve", path, "--framework", "hg", "--json")
    assert (answer["status"], answer["weights"]) == ("optimal", {"*Voice": 2, "Ident": 3})
    out = tmp_path / "all.csv"
    answer = cli("typology", path, "--framework", "hg", "-o", out, "--json")
    assert [each["in_ot"] for each in answer["languages"]] == [False, True, True]
    assert "no,bobu,dokku,2,3" in out.read_text().splitlines()
    with pytest.raises(InputError, match="has no weights"):
        otsolve.verify(path, json.dumps(answer))
