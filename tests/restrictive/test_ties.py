"""The rule for ties: an observed form should win alone, and a tied rival is admitted."""

from dataclasses import replace
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from otsolve import Ranking
from otsolve.formats.loading import load
from otsolve.restrictive.objectives import cost
from tests.oracles import naive, naive_hidden
from tests.strategies import shuffled, tied_tableaux

WARNING = "would surface too"


def rivals(data, order):
    """For each observed input, the unobserved forms that win under a total order."""
    return [
        {t.overt[row] for row in naive.winners(t, order)} - {t.overt[row] for row in t.observed}
        for t in data
        if t.observed
    ]


def score(problem, order, objective):
    """The inputs with a tied rival, and then the objective's two counts."""
    ranking, ties = Ranking.from_order(order, problem.constraints), rivals(problem.data, order)
    counts = len(naive_hidden.inventory(problem, order)), ranking.mu
    return sum(map(bool, ties)), *(
        counts if objective == "language" else cost(problem, ranking, objective)
    )


def refinements(ranking):
    strata = ([ranking.constraints.position(name) for name in s] for s in ranking.strata)
    return [sum(parts, ()) for parts in product(*map(permutations, strata))]


def test_solve_lets_the_observed_form_win_alone(cli, cases):
    answer = cli("solve", cases / "tie-parse.csv", "--json")
    assert (answer["ranking"], answer["fewest_ties"]) == (["Trochee", "Iamb"], True)
    assert (answer["analyses"], answer["warnings"]) == (2, [])
    assert "under none that fits do more" in cli("solve", cases / "tie-parse.csv").stdout


@pytest.mark.parametrize(
    ("name", "claim", "options", "rival"),
    [
        ("tie-parse.csv", "Iamb >> Trochee", [], "muLO"),
        ("tie-inventory.csv", "*B >> *A", ["--objective", "language"], "d"),
    ],
)
def test_a_tied_rival_is_overgenerated(cli, cases, name, claim, options, rival):
    arguments = ["verify", cases / name, "--claim", claim, *options, "--restrictive", "--json"]
    verdict = cli(*arguments, code=1)
    assert (verdict["consistent"], verdict["overgenerated"]) == (True, [rival])
    assert WARNING in verdict["warnings"][0]


@settings(max_examples=200)
@given(tied_tableaux(), st.sampled_from([None, None, "mu", "language"]), st.booleans())
def test_solve_against_every_ranking(data, objective, is_phonotactic):
    if is_phonotactic:  # So that the default objective can be the inventory.
        inputs = [t.overt[t.observed[0]] if t.observed else t.input for t in data]
        renamed = [replace(t, input=input) for t, input in zip(data, inputs, strict=True)]
        data = otsolve.Tableaux(renamed, data.constraints)
    problem = load(data)
    solution = otsolve.solve(data, objective=objective, check=True)
    compared = slice(0 if objective is None else 1, None)
    scores = [
        score(problem, o, solution.objective)[compared] for o in naive_hidden.fitting(problem)
    ]
    assert solution.status == "optimal"
    for order in refinements(solution.ranking):
        assert score(problem, order, solution.objective)[compared] == min(scores)
        assert any(rivals(data, order)) == any(WARNING in str(w) for w in solution.warnings)


@settings(max_examples=200)
@given(tied_tableaux(), st.sampled_from([None, None, "mu", "language"]), st.data())
def test_verify_against_every_ranking(data, objective, draw):
    problem = load(data)
    fitting = naive_hidden.fitting(problem)
    order = draw.draw(st.sampled_from(fitting))
    claim = Ranking.from_order(order, data.constraints)
    verdict = otsolve.verify(data, claim, objective=objective, restrictive=True)
    compared, used = slice(0 if objective is None else 1, None), verdict.criteria.objective
    best = min(score(problem, other, used)[compared] for other in fitting)
    assert verdict.consistent
    assert verdict.refuted == (score(problem, order, used)[compared] > best)
    assert any(rivals(data, order)) == any(WARNING in str(w) for w in verdict.warnings)
    own = naive_hidden.inventory(problem, order)
    smaller = any(len(naive_hidden.inventory(problem, other)) < len(own) for other in fitting)
    assert bool(verdict.overgenerated) == smaller


@settings(max_examples=100)
@given(tied_tableaux(), st.data())
def test_no_answer_depends_on_the_order_of_rows_inputs_or_constraints(data, draw):
    def answers(data):
        best, smallest = otsolve.solve(data), otsolve.solve(data, objective="language")
        ties = sum(map(bool, rivals(data, best.ranking.order)))
        languages = otsolve.typology(data).languages
        return (
            (best.objective, ties, best.mu, best.specific, best.analyses),
            (len(smallest.inventory), smallest.mu),
            otsolve.count(data).rankings,
            sorted(language.volume for language in languages),
            otsolve.typology(data, by="inventory").count,
        )

    assert answers(draw.draw(shuffled(data))) == answers(data)


def test_marked_parses_are_said_to_be_taken_as_heard(cli, tmp_path):
    path = tmp_path / "marked.csv"
    path.write_text(
        "input,output,hidden,frequency,A,B\nx,a,(a),1,0,1\nx,a,a(),0,1,0\nx,b,b,0,2,2\n"
    )
    printed = cli("solve", path).stdout
    assert "taken as heard; with --overt" in printed
    assert "Analyses" not in printed
    assert "taken as heard" not in cli("solve", path, "--overt").stdout


@pytest.mark.parametrize(
    ("objective", "count"),
    [("language", "Surface forms"), ("specific", "Specific count"), ("mu", "μ_PT")],
)
def test_a_bound_is_printed_only_if_it_holds_of_every_ranking(cli, objective, count):
    path = otsolve.examples.example_path("azba-observed")
    lines = cli("solve", path, "--objective", objective).stdout.splitlines()
    assert [line.split(":")[0] for line in lines if "lower bound" in line] == [count]
