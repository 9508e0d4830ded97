"""What a verdict says of any grammar: its wrong forms and its log-likelihood."""

from itertools import permutations
from math import inf, log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsolve import InputError, Ranking, Tableau, Tableaux, show, verify
from otsolve.grammars import Grammar, HarmonicGrammar, MaxEnt

MARKS = st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=3, max_size=3)
TABLEAUX = st.lists(MARKS, min_size=1, max_size=4)


def first_wins(all_marks):
    """Tableaux that all have the same labels, so that only their positions tell them apart."""
    return Tableaux([Tableau("in", "xyz", marks, [1, 0, 0]) for marks in all_marks], "ABC")


@given(TABLEAUX)
def test_a_form_is_wrong_if_it_loses_in_some_refinement(all_marks):
    def loses(marks, order):
        rows = [[row[c] for c in order] for row in marks]
        return min(rows) < rows[0]

    data = first_wins(all_marks)
    verdict = verify(data, Ranking.parse("{A, B} >> C", data.constraints))
    wrong = sum(any(loses(m, [*top, 2]) for top in permutations([0, 1])) for m in all_marks)
    assert (verdict.wrong_forms, verdict.forms) == (wrong, len(all_marks))


@given(TABLEAUX, st.lists(st.integers(0, 3), min_size=3, max_size=3))
def test_weights_fail_each_rival_that_is_as_harmonic(all_marks, weights):
    def penalty(row):
        return sum(weight * mark for weight, mark in zip(weights, row, strict=True))

    data = first_wins(all_marks)
    verdict = verify(data, HarmonicGrammar(weights, data.constraints))
    lost = [sum(row != m[0] and penalty(row) <= penalty(m[0]) for row in m) for m in all_marks]
    assert (len(verdict.failures), verdict.wrong_forms) == (sum(lost), sum(map(bool, lost)))


DATA = first_wins([[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 0], [0, 1, 0], [0, 0, 1]]])


def test_wrong_forms_are_printed_and_in_the_json():
    verdict = verify(DATA, "A >> B >> C")
    assert (verdict.to_json()["wrong_forms"], verdict.to_json()["forms"]) == (1, 2)
    assert "Wrong forms: 1 of 2" in " ".join(str(verdict).split())
    assert "Wrong forms" in str(verify(DATA, "C >> B >> A", "B >> C >> A"))
    assert verify(["WL"], "C2 >> C1").forms is None


class Uniform(Grammar):
    constraints = DATA.constraints

    def probabilities(self, table):
        return [1 / 3] * len(table)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (Uniform(), 2 * log(1 / 3)),
        (MaxEnt([0, 0, 0], DATA.constraints), 2 * log(1 / 3)),
        (HarmonicGrammar([1, 1, 2], DATA.constraints), log(1 / 2)),
        ("C >> B >> A", 0),
        ("A >> B >> C", -inf),
    ],
)
def test_every_grammar_has_a_log_likelihood(claim, expected):
    assert verify(DATA, claim).log_likelihood == pytest.approx(expected)


def test_the_framework_is_any_theory_that_reads_numbers():
    numbers = {"A": 90, "B": 100, "C": 110}
    assert verify(DATA, numbers, framework="stochastic").noise == 2
    assert show(DATA, numbers, framework="stochastic").grammar.noise == 2
    with pytest.raises(InputError, match="not 'strata'"):
        verify(DATA, numbers, framework="strata")
