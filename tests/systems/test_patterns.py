from pathlib import Path

import pytest

from otsolve import InputError, gen
from otsolve.systems import System, automata

SEGMENTS = {"a": "+syl +voice", "b": "-syl +voice", "p": "-syl -voice", "?": "-syl"}
TWO_SEGMENTS = {"b": "+voice", "p": "-voice"}
GEN = {"change": ["voice"], "delete": "[]", "insert": "a"}


@pytest.mark.parametrize(
    ("pattern", "word", "marks"),
    [
        ("a a", "aaa", 2),
        ("a ... b", "aabb", 4),
        ("b / a ... _", "aabb", 2),
        ("a / _ ... b", "aabb", 2),
        ("{a, [+syl]}", "ab", 1),
        ("[-syl αvoice] [-syl -αvoice]", "bpb?b", 2),
        ("[]", "ab", 2),
        ("!a", "ab", 1),
        ("b / _ !a", "bab", 1),
        ("b !a", "bab", 0),
        ("# #", "", 1),
        ("a+ b", "aab", 2),
        ("a b? p", "apabp", 2),
        ("a {b, ∅} p", "apabp", 2),
        ('"?"', "a?", 1),
        (["a", "[]"], "ab", 3),
        ({"ban": "a a", "tier": "[+syl]"}, "abpa", 1),
        ("a b", "a-b", 1),
        (["a b", 'a "-" b', 'a "=" b', 'a "-"'], "a-b", 3),
    ],
)
def test_marks(pattern, word, marks):
    (candidate,) = System(SEGMENTS, {"C": pattern}).evaluate(word, word)
    assert candidate.violations == (marks,)


def test_a_pattern_reads_one_side():
    constraints = {"Out": "a a", "In": {"ban": "a a", "reads": "input"}, "Max": "b > 0 / a _ a"}
    system = System(SEGMENTS, constraints, gen={"delete": "b"})
    assert [(c.violations, c.alignment) for c in system.evaluate("aba", "aa")] == [
        ((1, 0, 1), "a b>0 a")
    ]
    assert [constraint.kind for constraint in system.constraints] == ["M", "M", "F"]


def test_a_family_fills_its_name_and_pattern():
    family = {"ban": "$X $XY", "class": "faithfulness", "for": {"X": ["a", "b"], "XY": ["p"]}}
    system = System(SEGMENTS, {"*$X$XY": family})
    assert [(c.name, c.kind) for c in system.constraints] == [("*ap", "F"), ("*bp", "F")]
    assert system.evaluate("bp", "bp")[0].violations == (0, 1)


@pytest.mark.parametrize(
    ("pattern", "position", "cause"),
    [
        ("a x", 3, "'x' is not a segment"),
        ("a alpha", 4, "'alpha' is not a segment"),
        ("a [+syl -voiced]", 9, "no feature 'voiced'"),
        ("a [+syl", 3, r"\[ is not closed"),
        ("{a, b", 6, "expected '}' but found the end"),
        ("a / b", 6, "expected '_'"),
        ("a _ b", 3, "expected the end but found '_'"),
        ("a*", 1, "focus can be empty"),
        ("", 1, "focus can be empty"),
        ("a > 0 0 > a", 9, "one side only"),
        ("a > 0 .", 7, "one side only"),
        ("0 > 0", 3, "both sides"),
        ("{a b} > a", 7, "one symbol"),
        ("a >", 4, "found the end"),
        ("!{a b}", 1, "single symbol"),
        ("a - b", 3, "double quotes"),
        ("{" * 500, 51, "nested"),
    ],
)
def test_a_mistake_names_its_constraint_and_position(pattern, position, cause):
    message = f"^s.toml: the constraint 'C': at position {position} of .*{cause}"
    with pytest.raises(InputError, match=message):
        System(SEGMENTS, {"C": pattern}, gen={**GEN, "marks": ["."]}, file="s.toml")


def test_classes_cannot_be_circular_or_grow_without_limit():
    with pytest.raises(InputError, match="defined by itself"):
        System("a", {"C": "X"}, classes={"X": "a Y", "Y": "X"})
    doubling = {f"X{n + 1}": f"X{n} X{n}" for n in range(40)}
    with pytest.raises(InputError, match="limit of 5,000 items"):
        System("a", {"C": "X40"}, classes={"X0": "a", **doubling})


def test_a_large_automaton_is_refused(monkeypatch):
    monkeypatch.setattr(automata, "MOST_STATES", 500)
    constraints = {"Small": "b", "Large": "b" + " []" * 20}
    with pytest.raises(InputError, match="limit of 500 states, most of them for Large"):
        System(SEGMENTS, constraints, gen={"change": "voice"}).contenders("b" * 20)


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("td > dt", "each side of > must be one symbol"),
        ("t > td", "each side of > must be one symbol"),
        ("d -> t", "a change is written x > y"),
        ("*d#", "without a star"),
        ("(t) d", "an optional item is written x?"),
        ("[α voice]", "joined to its feature"),
        ("[+ voice]", "joined to its feature"),
    ],
)
def test_habits_from_rules_get_advice(pattern, advice):
    with pytest.raises(InputError) as error:
        System({"t": "-voice", "d": "+voice"}, {"C": pattern})
    assert advice in str(error.value)


def test_a_run_of_optional_items_is_refused():
    with pytest.raises(InputError, match="1,000,000 operations, most of them for X"):
        gen(Path(__file__).parents[1] / "cases" / "optional-items.toml", inputs="ab" * 20)


@pytest.mark.parametrize(
    ("pattern", "shape", "culprit"),
    [
        ("b" + " []?" * 300 + " p", "...", "C"),
        ("b" + " []?" * 4900 + " p", "...", "C"),
        ("p / b" + " []" * 25 + " _", "...", "C"),
        ("b" + " ... p ... b" * 150, "{b, p}*", "C"),
        ("b", "... b" + " []" * 25, "the shape"),
    ],
    ids=["optional", "longest", "context", "runs", "shape"],
)
def test_exploding_patterns_are_refused(pattern, shape, culprit):
    system = System(TWO_SEGMENTS, {"C": pattern}, gen={"change": "voice", "shape": shape})
    with pytest.raises(InputError, match=f"operations, most of them for {culprit}"):
        system.contenders("bp" * 20)


def test_a_window_of_ten_segments_is_within_the_limits():
    system = System(TWO_SEGMENTS, {"C": "b" + " []?" * 10 + " p"}, gen={"change": "voice"})
    (contender,) = system.contenders("bp" * 10)
    assert contender.count == 21  # Some ps and then bs.
