import random
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import comb, factorial, log, prod

import pytest
from hypothesis import given

import otsolve
from benchmarks import families
from otsolve import ERC, Constraints, ERCSet
from otsolve.counting import count_each, count_rankings, model_counting, volume
from otsolve.counting.exact import upper_bound
from otsolve.counting.layered.state_counts import estimated_states
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.encoding import dimacs, to_cnf
from otsolve.utils.errors import CheckFailed
from tests import strategies
from tests.oracles import naive

RIGGLE_10 = ["WeeeL", "WWWeL", "WLeWL", "WLWWe"]
REAL_COUNTS = {
    "TinyIllustrativeFile.txt": 6,
    "IlokanoHiatusResolution.txt": 34560,
    "HayesPseudoKorean-RichBase.txt": 14304,
    "AnttilaFinnishGenitivePlurals.txt": 42240,
    "Albright_VoicingAssim-CCC.tsv": 3240,
    "Albright_VoicingAssim-Degemination.tsv": 1619879990400,
    "Albright_VoicingAssim-AssimilationDegemination.categorical.tsv": 0,
    "Albright_Degemination-Coalescence.tsv": 0,
    "Albright_Degemination-Coalescence-Categorical.tsv": 208375636816005120,
    "Albright_Degemination-sts.tsv": 328077151740898560,
    "Albright_RM2.tsv": 615258247460114491326922752000,
    "Sandell_Greek_as_work_final_for_Hasse.txt": 29986493901359040,
    "Sandell_C_Skt_Stress_final_concrete.txt": 28548,
    "Sandell_C_Skt_for_RIP.txt": 3156720,
    "Sandell_PaameseType_RIP.txt": 1719810773594726400,
    "Sandell_Old_Lat_Stress.txt": 0,
    "Sandell_Vedic_Str_Wk_Stress.txt": 0,
    "Vesik_Fin_LFCD.txt": factorial(74) // 23,
    "Vesik_SSeto_neg_LFCD.txt": 0,
}


def by_subsets(ercs):
    """Riggle's recursion with nothing added, for sets too large to enumerate."""
    layer = {0: 1}
    for _ in range(ercs.size):
        following = {}
        for placed, ways in layer.items():
            barred = placed
            for row in ercs:
                barred |= 0 if row.w & placed else row.l
            for constraint in range(ercs.size):
                if not barred >> constraint & 1:
                    more = placed | 1 << constraint
                    following[more] = following.get(more, 0) + ways
        layer = following
    return sum(layer.values())


def dominations(pairs, size):
    return ERCSet([ERC(1 << high, 1 << low) for high, low in pairs], Constraints.numbered(size))


@pytest.mark.parametrize("method", ["recursive", "sat"])
@pytest.mark.parametrize(("rows", "rankings"), [(["WeeL", "WLWL"], 9), (RIGGLE_10, 45)])
def test_riggles_examples(cli, rows, rankings, method):
    assert otsolve.count(rows, method=method).rankings == rankings
    flags = [word for row in rows for word in ("-e", row)]
    answer = cli("count", *flags, "--method", method, "--check", "--json")
    assert (answer["rankings"], answer["volume"], answer["checked"]) == (str(rankings), "3/8", True)


@given(strategies.erc_sets(max_size=8))
def test_every_engine_agrees_with_enumeration(ercs):
    rankings = len(naive.fitting(ercs))
    assert count_rankings(ercs) == rankings
    assert count_each(ercs.size, [ercs.rows]) == [rankings]
    assert model_counting.count_models(ercs) == rankings
    assert rankings == 0 or rankings <= upper_bound(ercs)


@pytest.mark.parametrize("seed", range(40))
def test_sparse_sets_with_sources_trees_and_copies(seed):
    rng = random.Random(seed)
    order = families.poset(11, rng.choice([2, 3, 4]), seed)
    mixed = families.disjunctive(11, rng.randint(3, 12), seed)
    for ercs in (order, mixed, families.bipartite(11, 0.4, seed)):
        copied = rng.choices(range(11), k=2)
        ercs = ERCSet([text + "".join(text[c] for c in copied) for text in ercs.texts])
        assert count_rankings(ercs) == by_subsets(ercs)


@pytest.mark.parametrize("seed", range(3))
def test_both_ends_and_no_shortcuts_agree_once_the_memo_has_to_grow(seed):
    ercs = families.poset(46, 5, seed)
    system = ReducedERCs.of(ercs).merged()
    core = system.without_trees()
    searches = [
        MemoSearch(end, system.bound(), end.sources())
        for end in (core, core.dual().without_trees())
    ]
    searches.append(MemoSearch(system, system.bound()))
    assert {search.count() for search in searches} == {count_rankings(ercs)}
    assert searches[-1].states > 10_000


def test_states_are_estimated_within_a_small_factor():
    system = max(ReducedERCs.of(families.poset(50, 5, 1)).components(), key=lambda part: part.size)
    core = system.without_trees()
    search = MemoSearch(core, system.bound(), core.sources())
    search.count()
    assert 1 / 4 < estimated_states(core, core.sources()).connected / search.states < 4


def test_more_constraints_than_fit_a_word():
    rungs = 50
    rails = [(i, i + 2) for i in range(2 * rungs - 2)]
    ladder = dominations(rails + [(i, i + 1) for i in range(0, 2 * rungs, 2)], 2 * rungs)
    catalan = comb(2 * rungs, rungs) // (rungs + 1)
    assert count_rankings(ladder) == catalan
    assert count_each(ladder.size, [ladder.rows]) == [catalan]


@pytest.mark.parametrize("seed", range(25))
def test_series_parts_split_a_count_into_factors(seed):
    rng = random.Random(seed)
    ercs = families.disjunctive(10, 5, seed)
    order = otsolve.logic.fitting_ranking(ercs).order
    cut = rng.randint(1, 9)
    ercs += dominations(product(order[:cut], order[cut:]), 10)
    parts = ReducedERCs.of(otsolve.logic.skeletal_basis(ercs)).merged().series_parts()
    assert len(parts) > 1
    assert prod(MemoSearch(part, part.bound()).count() for part in parts) == by_subsets(ercs)


def test_wide_given_strata_are_counted_one_by_one():
    half = families.disjunctive(34, 20, 1)
    rows = [*half, *(ERC(row.w << 34, row.l << 34) for row in half)]
    ercs = dominations(product(range(34), range(34, 68)), 68) + rows
    assert count_rankings(ercs, most_states=1e5) == count_rankings(half) ** 2


def test_one_row_over_thousands_of_constraints():
    assert volume(ERCSet(["W" * 700 + "L" * 1400 + "e" * 900])) == Fraction(1, 3)


def test_a_batch_passes_its_large_sets_on_and_keeps_its_order():
    sets = [families.poset(44, 12, seed) for seed in range(70)] + [families.poset(44, 4, 0)]
    assert count_each(44, [ercs.rows for ercs in sets]) == list(map(count_rankings, sets))


@pytest.mark.parametrize("name", REAL_COUNTS)
def test_real_files(cli, shared, name):
    path, rankings = shared / "real/otsoft" / name, REAL_COUNTS[name]
    assert otsolve.count(path, variation="top").rankings == rankings
    answer = cli("count", path, "--variation", "top", "--json", code=0 if rankings else 1)
    assert answer["rankings"] == str(rankings)
    assert bool(answer["conflict"]) == (not rankings)


def test_published_instances(shared):
    lines = (shared / "instances/ANSWERS.tsv").read_text().splitlines()
    answers = {line.split("\t")[0]: line.split("\t")[2] for line in lines}
    for name in ("bipartite-46-0.4", "disjunctive-48-60", "poset-56-4"):
        file = f"{name}-seed1.tsv"
        assert otsolve.count(shared / "instances" / file).rankings == int(answers[file])
    rankings = otsolve.count(shared / "instances/poset-64-3-seed1.tsv").rankings
    assert log(rankings) == pytest.approx(161.353132274, abs=1e-8)


def test_conditional_volume(cli):
    answer = cli("count", "-e", "LeWe", "--given", "C4 >> {C1, C2}", "--json")
    assert (answer["rankings"], answer["out_of"], answer["volume"]) == ("5", "8", "5/8")
    with pytest.raises(otsolve.InputError, match="no ranking satisfies the given"):
        volume(ERCSet(["WL"]), ERCSet(["WL", "LW"]))


def test_a_disagreement_fails_the_check(cli, monkeypatch):
    monkeypatch.setattr("otsolve.counting.fitting_rankings.count_models", lambda ercs: 8)
    with pytest.raises(CheckFailed, match="counts 9 rankings and the sat method 8"):
        otsolve.count(["WeeL", "WLWL"], check=True)
    cli("count", "-e", "WeeL", "-e", "WLWL", "--check", code=4)


def test_enumeration_serves_without_ganak(monkeypatch):
    monkeypatch.setattr(model_counting, "find_spec", lambda name: None)
    assert model_counting.count_models(ERCSet(["WWWLLLL"])) == 2160


@pytest.mark.parametrize("method", ["recursive", "sat"])
def test_a_time_limit_gives_true_bounds_and_no_count(method):
    ercs = families.disjunctive(63, 70, 1)
    result = otsolve.count(ercs, method=method, time_limit=0.2)
    assert (result.stopped, result.rankings, result.volume) == ("time limit reached", None, None)
    low, high = result.bounds
    assert log(low) < otsolve.count(ercs, approximate=True, seed=0).estimate.log < log(high)


def test_a_cap_on_states():
    with pytest.raises(otsolve.Stopped, match="more than 20,000 states"):
        count_rankings(families.poset(64, 6, 1), most_states=20_000)


@pytest.mark.parametrize("size", range(1, 6))
def test_the_bare_encoding_has_a_model_per_ranking(size):
    from pysat.solvers import Solver

    ercs = ERCSet([], Constraints.numbered(size))
    formula = to_cnf(ercs)
    tautologies = [[v, -v] for v in range(1, formula.nv + 1)]
    with Solver(bootstrap_with=formula.clauses + tautologies) as solver:
        assert len(list(solver.enum_models())) == factorial(size)


def test_dimacs_is_the_same_formula():
    from pysat.formula import CNF

    ercs = ERCSet(RIGGLE_10, ["a\nb", "p cnf", "*φ", "d", "e"])
    assert CNF(from_string=dimacs(ercs)).clauses == to_cnf(ercs).clauses


def test_counts_of_over_4300_digits_print_in_python():
    rows = ["WL" + "e" * 1698]
    result, digits = otsolve.count(rows), str(Decimal(factorial(1700) // 2))
    assert len(digits) > 4300
    assert result.to_json()["rankings"] == f"{result.rankings}" == digits
    for text in (str(result), repr(result), result._repr_html_(), repr(otsolve.sample(rows))):
        assert digits in text
