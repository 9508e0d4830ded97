"""Every command on hidden structure, held to brute force and to the published counts."""

import csv
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from random import Random

import numpy as np
import pytest
from ortools.sat.python.cp_model import CpSolver

import otsolve
from benchmarks.suites.hidden import independent_choices, languages, random_forms
from otsolve import ERC, Constraint, InputError, Ranking, Tableau, Tableaux, encoding, logic
from otsolve.counting.overt_search import OvertSearch
from otsolve.encoding.sat import SATSolver
from otsolve.examples.catalogue import example_path
from otsolve.formats.loading import load
from otsolve.logic import analyses, choices
from otsolve.restrictive.objectives import cost
from otsolve.utils.errors import Stop, Stopped
from tests.oracles import naive, naive_hidden

each_seed = pytest.mark.parametrize("seed", range(60))


def random_problem(seed, fits=True):
    """Small tableaux with ties between overt forms, a specific F, and perhaps a given ranking."""
    random = Random(seed)
    size = random.randint(3, 5)
    order = random.sample(range(size), size)
    tableaux = []
    for number in range(random.randint(2, 4) if fits else 7):
        marks = [[random.randint(0, 2) for _ in order] for _ in range(random.randint(3, 6))]
        marks.append(list(random.choice(marks)))
        for row in marks if seed % 2 else ():
            row[0] = min(row[:2])
        overt = [random.choice("abc") for _ in marks]
        labels = [f"{form}{row}" for row, form in enumerate(overt)]
        winners = naive.winners(Tableau("", labels, marks), order)
        heard = {overt[row] for row in winners[: random.randint(1, 2)]}
        heard = heard if fits else {random.choice(overt)}
        counts = [(form in heard) * (number != 1) for form in overt]
        tableaux.append(Tableau(f"in{number}", labels, marks, counts, overt))
    kinds = ["F", "F", "M", *random.choices("FM", k=size - 3)]
    constraints = [Constraint(f"C{i}", kind=kind) for i, kind in enumerate(kinds)]
    given = f"C{order[0]} >> C{order[-1]}" if seed % 3 == 0 else None
    return load(Tableaux(tableaux, constraints), given=given)


def refinements(ranking):
    strata = ([ranking.constraints.position(name) for name in s] for s in ranking.strata)
    return [sum(parts, ()) for parts in product(*map(permutations, strata))]


@each_seed
def test_counts_and_shares(seed):
    problem = random_problem(seed)
    expected = sorted(map(len, naive_hidden.analyses(problem).values()))
    result = otsolve.count(problem, check=True)
    assert (result.rankings, result.analyses) == (sum(expected), len(expected))
    assert OvertSearch(analyses.AnalysisSearch(problem)).rankings == sum(expected)
    if problem.has_hidden_structure:
        shares = sorted(each.share for each in result.by_analysis)
        assert shares == [Fraction(own, sum(expected)) for own in expected]


@each_seed
@pytest.mark.parametrize("objective", ["mu", "specific"])
def test_the_optimum_is_over_all_analyses(seed, objective):
    problem = random_problem(seed)
    costs = {
        order: cost(problem, Ranking.from_order(order, problem.constraints), objective)
        for order in naive_hidden.fitting(problem)
    }
    least = min(costs.values())
    solution = otsolve.solve(problem, objective=objective, all=True, check=seed < 20)
    assert solution.status == "optimal"
    for order in refinements(solution.ranking):
        assert costs[order] == least
        for parse in solution.parses:
            assert parse.candidate - 1 in naive.winners(problem.tableaux[parse.input], order)
    fs = {c for c, each in enumerate(problem.constraints) if each.is_faithfulness}
    arrangements = {
        frozenset((m, frozenset(order[:i]) & fs) for i, m in enumerate(order) if m not in fs)
        for order in costs
        if costs[order] == least
    }
    assert solution.arrangement_count == len(arrangements)


@each_seed
def test_the_smallest_inventory_is_over_all_analyses(seed):
    problem = random_problem(seed)
    found = {
        order: naive_hidden.inventory(problem, order) for order in naive_hidden.fitting(problem)
    }
    solution = otsolve.solve(problem, objective="language", all=True, check=True)
    best = min((len(forms), naive.mu(order, problem.constraints)) for order, forms in found.items())
    assert (len(solution.inventory), solution.mu) == best
    assert found[solution.ranking.order] == set(solution.inventory)
    minimal = {own for own in found.values() if not any(other < own for other in found.values())}
    assert {frozenset(each.forms) for each in solution.minimal_inventories} == minimal


@each_seed
def test_the_basis_is_what_all_analyses_entail(seed):
    problem = random_problem(seed)
    by_analysis, size = naive_hidden.analyses(problem), len(problem.constraints)
    fitting = naive_hidden.fitting(problem)
    ercs = (ERC(w, 1 << low) for low in range(size) for w in range(1 << size) if not w >> low & 1)
    entailed = [erc for erc in ercs if all(naive.satisfies(order, erc) for order in fitting)]
    result = otsolve.basis(problem)
    assert naive.fitting(result.ercs) == naive.fitting(problem.given.with_rows(entailed))
    own = [naive.fitting(each.ercs) for each in result.by_analysis or [result]]
    assert sorted(own) == sorted(by_analysis.values())
    assert naive.fitting(otsolve.basis(problem, analysis=len(own)).ercs) == own[-1]
    drawn = otsolve.graph(problem)
    assert naive.fitting(drawn.basis) == naive.fitting(result.ercs)
    assert [naive.fitting(each.basis) for each in drawn.by_analysis or [drawn]] == own
    assert str(result)
    assert str(otsolve.graph(problem, ranked_only=True))
    assert logic.entails(problem, result.ercs)


@each_seed
def test_the_conflict_is_minimal_and_the_repair_is_least(seed):
    problem = random_problem(seed, fits=False)
    observed = [tableau for tableau in problem.tableaux if tableau.observed]
    missed = [
        {t.input for t in observed if not naive_hidden.gives(t, order)}
        for order in naive_hidden.orders(problem)
    ]
    solution = otsolve.solve(problem, objective="mu")
    assert solution.refuted == all(missed)
    if solution.refuted and problem.has_hidden_structure:
        conflict = {label.split(":")[0] for label in solution.to_json()["conflict"]}
        assert all(conflict & inputs for inputs in missed)
        for spared in conflict:
            assert not all((conflict - {spared}) & inputs for inputs in missed)
        repair = solution.inconsistency
        assert len(repair.give_up) == repair.lower_bound == min(map(len, missed))
        for order in refinements(repair.ranking):
            lost = [t.input for t in observed if not naive_hidden.gives(t, order)]
            assert lost == [label.split(":")[0] for label in repair.give_up]
        assert otsolve.count(problem).to_json()["conflict"] == solution.to_json()["conflict"]


@pytest.mark.parametrize("seed", range(15))
def test_the_encodings_have_the_rankings_that_fit(seed):
    problem = random_problem(seed)
    fitting = naive_hidden.fitting(problem)
    solver, found = SATSolver(encoding.to_cnf(problem).clauses), []
    while (model := solver.model()) is not None:
        found.append(encoding.OrderEncoding(len(problem.constraints)).order(model))
        solver.add([-literal for literal in model])
    assert sorted(found) == sorted(fitting)
    for by in ("stages", "pairs"):
        encoded, cpsat = encoding.to_cpsat(problem, by), CpSolver()
        cpsat.solve(encoded.model)
        assert encoded.order(cpsat.value) in fitting
        assert cpsat.objective_value == min(naive.mu(o, problem.constraints) for o in fitting)


@pytest.mark.parametrize("most_listed", [1000, 0])
@pytest.mark.parametrize("seed", [2, 4, 6, 10])
def test_samples_are_uniform(seed, most_listed, monkeypatch):
    monkeypatch.setattr(analyses, "MOST_LISTED", most_listed)
    problem = random_problem(seed)
    fitting = naive_hidden.fitting(problem)
    drawn = Counter(otsolve.sample(problem, 100 * len(fitting), seed=0).rankings)
    assert set(drawn) == {tuple(f"C{c}" for c in order) for order in fitting}
    assert 60 < min(drawn.values()) <= max(drawn.values()) < 140


def test_more_analyses_than_can_be_listed():
    data = independent_choices(20)
    result = otsolve.count(data)
    assert (result.volume, result.analyses) == (Fraction(2, 3) ** 20, None)
    assert "more than 1,000" in str(result)
    assert otsolve.solve(data).status == "optimal"
    assert len(otsolve.basis(data).ercs) == 20
    with pytest.raises(InputError, match="limited to 1,000 analyses"):
        otsolve.count(data, approximate=True)
    with pytest.raises(InputError, match="walk cannot pass"):
        otsolve.sample(data, method="walk")


def test_an_estimate_adds_the_analyses():
    estimate = otsolve.count(independent_choices(2), approximate=True, seed=0).estimate
    assert estimate.low <= np.log(720 * 4 / 9) <= estimate.high


@pytest.mark.parametrize("command", [otsolve.solve, otsolve.count, otsolve.basis])
def test_a_limit_at_any_point_leaves_a_true_answer(command, monkeypatch):
    problem = load(random_forms(8, 4, seed=1))
    whole, partial = command(problem), 0
    for steps in range(0, 120, 3):
        left = iter(range(steps))

        def checkpoint(progress="", left=left):
            if next(left, None) is None:
                raise Stopped(Stop.TIME)

        monkeypatch.setattr(choices, "checkpoint", checkpoint)
        try:
            cut = command(problem)
        except Stopped:
            continue
        partial += bool(cut.stopped)
        assert str(cut)
        if command is otsolve.solve:
            assert cut.lower_bound <= whole.mu <= cut.mu
            assert all(naive_hidden.gives(t, cut.ranking.order) for t in problem.tableaux)
        elif command is otsolve.count:
            low, high = cut.bounds or (cut.rankings, cut.rankings)
            assert low <= whole.rankings <= high
        else:
            assert logic.entails(whole.ercs, cut.ercs)
    assert partial


def test_forms_vary_only_if_they_cannot_tie():
    def heard(marks):
        return Tableaux([Tableau("x", "pqrs", marks, [3, 3, 5, 5], "aabb")], "AB")

    tied = heard([[0, 2], [1, 0], [1, 0], [0, 1]])
    assert otsolve.solve(tied).strata == (("B",), ("A",))
    varying = heard([[0, 2], [1, 1], [2, 0], [0, 1]])
    with pytest.raises(InputError, match="variation"):
        otsolve.count(varying)
    (kept,) = load(varying, variation="top").observations
    assert (kept.overt, kept.frequency, kept.parses) == ("b", 5, (2, 3))
    assert otsolve.count(varying, variation="top").analyses == 2


def test_a_form_is_bounded_only_if_all_its_parses_are():
    def warnings(second):
        marks = [[1, 1], second, [0, 1]]
        return otsolve.count(
            Tableaux([Tableau("x", "pqr", marks, [1, 1, 0], "aab")], "AB")
        ).warnings

    assert not warnings([1, 0])
    assert "So is every other parse of a" in str(warnings([0, 2])[0])


def test_one_erc_set_is_refused_and_a_report_is_made():
    data = independent_choices(2)
    with pytest.raises(InputError, match="hidden structure"):
        logic.ercs_of(data)
    with pytest.raises(InputError, match="last analysis is 4"):
        otsolve.graph(data, analysis=5)
    report = otsolve.report(data)
    assert (report.proved, report.analyses) == (True, 4)
    assert "Where the analyses differ" in report.html


def test_a_staircase_on_the_command_line(cli):
    text = "UR,SR,p,HR,Trochee,Iamb,FtBin\nmalu\n,MAlu,1\n,,,(MAlu),0,1,0\n,,,(MA)lu,0,0,1\n"
    text += ",maLU,0\n,,,(maLU),1,0,0\n"
    answer = cli("solve", "-", "--given", "Iamb >> FtBin", "--json", stdin=text)
    assert (answer["analyses"], answer["parses"][0]["parse"]) == (1, "(MA)lu")


def test_tesar_and_smolenskys_languages(shared):
    with (shared / "real/TesarSmolensky_languages.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    for row, (_, data) in zip(expected, languages(shared), strict=True):
        result = otsolve.count(data)
        assert (result.rankings, result.analyses) == (
            int(row["rankings"]),
            int(row["analyses"] or 0),
        )
        if result.rankings:
            order = otsolve.solve(data).ranking.order
            assert [t.overt[t.optimal(order)[0]] for t in data] == [row[t.input] for t in data]


@pytest.mark.parametrize(
    ("file", "rankings"),
    [
        ("otsoft/Sandell_C_Skt_for_RIP.txt", 14801424),
        ("praat/Sandell_C_Skt_for_RIP_corrected_3.Collection", 40812624),
        ("otsoft/Sandell_PaameseType_RIP.txt", 7556605841381990400),
    ],
)
def test_sandells_overt_forms(shared, file, rankings):
    problem = load(shared / "real" / file, overt=True)
    assert otsolve.count(problem).rankings == rankings
    order = otsolve.solve(problem, faith="none").ranking.order
    assert all(naive_hidden.gives(tableau, order) for tableau in problem.tableaux)


def test_a_system_and_stressed_words_agree_with_jaroszs_tableaux(shared, tmp_path):
    for name, data in languages(shared):
        if name not in ("ts95", "ghh116"):
            continue
        pairs = (f"{each.input}\t{each.overt}\n" for each in data.observations)
        words = tmp_path / "words.txt"
        words.write_text("".join(pairs).translate(str.maketrans("-", " ", "|[]")))
        ours = otsolve.count(example_path("feet-system"), words=words)
        theirs = otsolve.count(data)
        assert (ours.rankings, ours.analyses) == (theirs.rankings, theirs.analyses)
