from itertools import permutations
from math import comb

import pytest

import otsolve
from otsolve import InputError
from otsolve.runtime.limits import limits
from otsolve.systems import System, contender_search
from tests.systems.test_answers import bundled

TABLE = "\tsyl\tvoice\r\na\t+\t0\r\nt\t-\t-\r\nd\t-\t+\r\n"
DEVOICING = {"*D": "[+voice -syl]", "Ident": "[αvoice] > [-αvoice]"}


def observed_rows(tableau):
    return {tableau.candidates[row]: tableau.frequencies[row] for row in tableau.observed}


def test_the_base_is_ordered_and_restricted():
    assert System("a bc", {"C": "a"}).base(2) == ["a", "bc", "aa", "abc", "bca", "bcbc"]
    assert System("C V", {"C": "C"}, gen={"base": "{C V}+"}).base(5) == ["CV", "CVCV"]
    assert System("C V", {"C": "C"}, gen={"base": "{[]* V V V V V V V V V V V, C}"}).base(9) == [
        "C"
    ]
    with pytest.raises(InputError, match="1,000,000 inputs at 9 segments"):
        bundled("korean").base(50)


def test_segments_that_could_be_misread_are_spaced():
    system = System("t s ts", {"Max": "[] > 0", "*t": "t"}, gen={"delete": "t"})
    assert {"ts", "t s"} < set(system.base(2))
    assert [t.candidates for t in system.tableaux(["/t s/", "ts"])] == [("t s", "s"), ("ts",)]


def test_tied_outputs_are_counted_and_a_few_listed():
    constraints = {"*Long": "[] [] [] [] [] [] [] [] [] [] []", "Max": "[] > 0"}
    letters = "abcdefghijklmnopqrst"
    system = System(list(letters), constraints, gen={"delete": "[]"})
    _, shortened = system.contenders(letters, listed=3)
    assert (shortened.violations, shortened.count) == ((0, 10), comb(20, 10))
    assert len(set(shortened.outputs)) == 3
    assert [each.count for each in system.contenders("a" * 20, listed=1)] == [1, 1]
    tableaux, unlisted, _ = system.generate([letters, "ab"], listed=3)
    assert (len(tableaux[0].candidates), unlisted) == (4, (letters,))
    assert "only 3 are listed" in tableaux.notes[0]


@pytest.mark.parametrize("constraint", ["b", "a ... b"])
def test_a_free_insertion_is_named(constraint):
    system = System("a b", {"C": constraint}, gen={"insert": "a"})
    for ask in (system.contenders, system.tableaux):
        with pytest.raises(InputError, match="inserting 'a'"):
            ask("b")


def test_an_infinite_gen_cannot_be_listed():
    with pytest.raises(InputError, match="Gen is infinite"):
        bundled("cv").tableaux(["V"], framework="maxent")
    with pytest.raises(InputError, match="needs a finite Gen"):
        System("a", {"C": lambda input, output: 0}, gen={"insert": "a"})


def test_too_many_candidates_or_marks_are_refused(monkeypatch):
    with pytest.raises(InputError, match="limit of 32,767 marks"):
        System("a", {"C": "a ... a"}).contenders("a" * 300)
    monkeypatch.setattr(contender_search, "MOST_BYTES_IN_A_STEP", 10**6)
    with pytest.raises(InputError, match="limit of 1 MB"):
        bundled("korean").tableaux(["t" * 30], framework="maxent")


def test_untyped_marks_are_hidden_structure():
    system = bundled("feet")
    tableaux = system.tableaux(observed=[("LLL", "[L L1 L]", 3)])
    assert observed_rows(tableaux[0]) == {"(LL1)L": 3, "L(L1L)": 3}
    assert [each.overt for each in tableaux.observations] == ["LL1L"]
    assert observed_rows(system.tableaux(observed={"LLL": "(L L1) L"})[0]) == {"(LL1)L": 1}
    varying = system.tableaux(observed={"LLL": {"(L L1) L": 2, "L (L1 L)": 5}})
    assert sorted(each.frequency for each in varying.observations) == [2, 5]
    assert len(system.evaluate("LLL", "L L1 L")) == 3


def test_a_bounded_form_stays_and_is_reported():
    tableaux, _, bounded = bundled("korean").generate(["ta", "da"], [("ta", "dha"), ("da", "da")])
    assert (tableaux[0].candidates, bounded) == (("ta", "dha"), (("ta", "dha"),))
    assert "harmonically bounded" in tableaux.notes[0]
    assert otsolve.solve(tableaux).conflict


def test_one_output_with_two_vectors_is_told_apart_by_its_alignments():
    constraints = {"*aa": "a a", "MaxFirst": "[] > 0 / # _", "MaxLast": "[] > 0 / _ #"}
    (tableau,) = System("a", constraints, gen={"delete": "a"}).tableaux(observed=[("aa", "a")])
    assert observed_rows(tableau) == {"a ⟨a>0 a⟩": 1, "a ⟨a a>0⟩": 1}
    assert sorted(tableau.overt) == ["a", "a", "aa"]


def test_a_boundary_passes_through_and_is_not_heard():
    (tableau,) = bundled("lombardi").tableaux(observed=[("/ad-a/", "ada")])
    assert (tableau.candidates, tableau.overt) == (("ad-a", "at-a"), ("ada", "ata"))
    assert tableau.observed == (0,)


@pytest.mark.parametrize(
    ("inputs", "observed", "cause"),
    [
        (["LX"], [], "'LX' has 'X'"),
        (["(L)"], [], "only outputs have marks"),
        ([""], [], "no candidate"),
        ([], [("LL", "H1 L")], "cannot make 'H1L' from 'LL'"),
        ([], [("LL", "L1 L", -1)], "from 0 up"),
        ([], ["LL"], "an input, an output"),
        ([], [("LL", "L1 L"), ("LL", "(L1 L)")], "two observed outputs"),
    ],
)
def test_bad_forms(inputs, observed, cause):
    with pytest.raises(InputError, match=cause):
        bundled("feet").tableaux(inputs, observed)


def test_functions_over_listed_candidates():
    system = System(
        candidates=lambda input: map("".join, permutations(input)),
        constraints={
            "*Final": lambda input, output: output.endswith("t"),
            "Linearity": {"ban": lambda i, o: sum(map(str.__ne__, i, o)) / 2, "class": "F"},
        },
    )
    assert system.contenders("apt") == [((1, 0), ("apt",), 1), ((0, 1), ("atp", "tpa"), 2)]
    assert len(system.tableaux(["apt"], framework="maxent")[0].candidates) == 6
    assert system.generate(observed=[("apt", "pta")]).bounded == (("apt", "pta"),)
    assert system.evaluate("apt", "pta")[0].violations == (0, 1.5)
    with pytest.raises(InputError, match="'C' gives None"):
        System("a", {"C": lambda input, output: None}).contenders("a")


def test_functions_beside_patterns():
    constraints = {**DEVOICING, "Palindrome": lambda input, output: output != output[::-1]}
    expected = {("tad",): (1, 0, 1), ("tat",): (0, 1, 0)}
    for candidates in (None, lambda input: ["tad", "tat", "dat"]):
        gen = {"change": "voice"}
        system = System(None, constraints, features=TABLE, gen=gen, candidates=candidates)
        assert {each.outputs: each.violations for each in system.contenders("tad")} == expected


def test_a_feature_table_comes_through_a_callback():
    text = 'features = "F.txt"\nsegments = "t d"\ngen.change = "voice"\nconstraints.C = "[+voice]"'
    system = System.parse(text, read_file={"F.txt": TABLE}.get)
    assert (system.segments, system.contenders("d")[0].outputs) == (("t", "d"), ("t",))
    with pytest.raises(InputError, match=r"F\.txt, row 3, column 3: 'x' is not"):
        System.parse(
            text, file="s.toml", read_file=lambda name: TABLE.replace("t\t-\t-", "t\t-\tx")
        )


def test_features_from_panphon():
    pytest.importorskip("panphon")
    system = System("t d ʃ ʒ ã", {"C": "[-son +voi]"}, features="panphon", gen={"change": "voi"})
    assert system.contenders("dãʒ")[0].outputs == ("tãʃ",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("segments = ", "not valid TOML"),
        ("segment = 'a'", "'segment' is none of the keys"),
        ("candidates = 'print'", "'candidates' is none of the keys"),
        ("constraints.C = 'a'", "needs segments"),
        ("segments = 'a'", "constraints: a system needs at least one"),
        ("segments = 3", "segments: expected text"),
        ("segments.a = '+f -f'", "segments: a: the feature 'f' is given twice"),
        ("segments = 'a'\ngen.change = ['f']", "gen.change: no segment has the feature 'f'"),
        ("segments = 'a'\ngen.insert = 'a a'", "gen.insert: 'a a' must match single segments"),
        ("segments = 'a'\ngen.marks = ['a']", "also a segment"),
        ("segments = 'a'\nclasses.a = 'a'", "the class 'a': its name"),
        ("segments = 'a'\nconstraints.C = 1", "the constraint 'C': expected text"),
        ("segments = 'a'\nconstraints.C.tier = 'a'", "needs a pattern"),
        ("segments = 'a'\nconstraints.C = {ban = 'a', class = 'x'}", "class must be"),
        ("segments = 'a'\nconstraints.C = {ban = '$X', for.X = ['a']}", r"\$X in the name"),
    ],
)
def test_bad_files(text, cause):
    with pytest.raises(InputError, match=f"^s.toml: .*{cause}"):
        System.parse(text, file="s.toml")


def test_a_time_limit_stops_a_long_search():
    with pytest.raises(otsolve.Stopped), limits(0.2):
        bundled("feet").contenders("HHLLHLHL" * 4, "hg")
