from importlib.resources import files

import numpy as np
import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.formats.loading import load
from otsolve.learning import FeatureSystem, Interaction, read_features, two_feature_systems
from otsolve.learning.learners.update_rules import in_units, search_vectors
from otsolve.learning.online_model.phonotactics import OnlineModel
from tests.oracles import naive_learning
from tests.oracles.naive_learning import pair

EXAMPLES = files("otsolve.examples")
AZBA_FEATURES = EXAMPLES / "azba-features.toml"
INVENTORY_61 = ["pa", "ba", "ap", "ab", "sa", "as", "apsa", "abza", "aspa", "azba"]


@pytest.mark.parametrize(
    ("name", "options", "inventories", "learned"),
    [
        ("korean.txt", {}, 40, 40),
        ("azba.txt", {}, 37, 35),
        ("vowels.txt", {}, 10, 10),
        ("azba-features.toml", {}, 9, 9),
        ("korean.txt", {"losers": "min"}, 40, 37),
        ("korean.txt", {"initial": (1000, 100, 0)}, 40, 37),
    ],
)
def test_magris_case_studies(name, options, inventories, learned):
    result = otsolve.online(EXAMPLES / name, **options)
    assert (result.inventories, result.learned) == (inventories, learned)
    assert result.correct is (None if learned == inventories else False)


def test_azba_fails_on_61_and_its_mirror_image(cli):
    answer = cli("online", "-", "--json", stdin=(EXAMPLES / "azba.txt").read_bytes(), code=1)
    mirror = ["pa", "ap", "sa", "za", "as", "az", "apsa", "abza", "aspa", "azba"]
    assert [failure["target"] for failure in answer["failures"]] == [INVENTORY_61, mirror]
    assert set(answer["failures"][0]["reached"]) > set(INVENTORY_61)
    assert answer["positional"] == ["Ident(stop)/Onset", "Ident(fric)/Onset"]


@pytest.mark.parametrize(("gap", "vectors"), [(2, 14_893), (4, 150_952)])
def test_the_vectors_that_all_of_korean_reaches(gap, vectors):
    model = OnlineModel(load(EXAMPLES / "korean.txt"), "magri", "all")
    *_, everything = model.targets()
    initial = in_units(gap * np.array([0, 0, 1, 1, 2, 2, 2, 2]))
    assert search_vectors(initial, everything.rows, "magri", everything.forbidden) == (
        vectors,
        None,
        True,
    )


@pytest.mark.parametrize("rule", ["magri", "calibrated", "demotion"])
@pytest.mark.parametrize("pattern", ["01", "11", "00", "01 10", "01 10 11", "00 11"])
def test_proofs_agree_with_a_plain_search(rule, pattern):
    system = pair(pattern)
    initial = np.random.default_rng(len(rule + pattern)).integers(2, size=5) + np.array(
        [0, 0, 2, 2, 2]
    )
    values = dict(zip(system.constraints.names, initial.tolist(), strict=True))
    proof = otsolve.online(system, prove=True, rule=rule, initial=values)
    assert proof.inventories == len(naive_learning.inventories(system.tableaux))
    assert {frozenset(f.target): len(f.sequence) for f in proof.failures} == (
        naive_learning.shortest_failures(system.tableaux, initial.tolist(), rule)
    )
    assert_the_sequences_fail(system.tableaux, proof)


def assert_the_sequences_fail(tableaux, proof):
    rows_of = naive_learning.blocks(tableaux)
    for failure in proof.failures:
        values = tuple(proof.initial.values())
        for row in failure.sequence:
            assert row.origin.input in failure.target
            assert row.text(len(values)) in rows_of[row.origin.input]
            values = naive_learning.updated(values, row.text(len(values)), proof.rule)
        assert failure.vector == tuple(map(float, values))
        assert set(failure.reached) == naive_learning.language(values, rows_of)
        assert failure.extra


def test_claim_3_on_every_two_feature_typology():
    unproved = []
    for system in two_feature_systems():
        proof = otsolve.online(system, search=6, losers="min")
        if not proof.correct:
            assert_the_sequences_fail(system.tableaux, proof)
            unproved.append(system)
    patterns = [system.interactions[0].pattern for system in unproved]
    assert sorted(patterns) == [("01", "10")] + [("01", "10", "11")] * 16


@pytest.mark.parametrize("losers", ["all", "min"])
def test_no_small_vector_bears_out_claim_6_and_one_bears_out_claim_7(cli, losers):
    azba = cli("online", AZBA_FEATURES, "--search", 8, "--losers", losers, "--json", code=1)
    assert (azba["correct"], azba["search"]) == (False, {"range": 8, "tried": 2080})
    assert [row["pair"] for row in azba["failures"][0]["sequence"]] == ["abza: abza ~ apsa"] * 2
    for name in ("vowels.txt", "vowel-features.toml"):
        found = otsolve.online(EXAMPLES / name, search=8, losers=losers)
        again = otsolve.online(EXAMPLES / name, prove=True, losers=losers, initial=found.initial)
        assert (found.correct, again.correct) == (True, True)


@pytest.mark.parametrize("losers", ["all", "min"])
def test_the_counterexample_fails_from_equal_faithfulness_only(losers):
    system = read_features(EXAMPLES / "marked-zeros.toml")
    for markedness in range(1, 12):
        failures = otsolve.online(
            system, prove=True, initial=(markedness, 0, 0), losers=losers
        ).failures
        assert failures[0].target == ("01", "10")
    assert otsolve.online(system, search=4, losers=losers).correct


def test_a_verdict_is_about_one_vector():
    assert otsolve.online(pair("01"), prove=True, initial=(10, 0, 0)).correct is False
    found = otsolve.online(pair("01"), search=4, initial=(10, 0, 0))
    assert found.correct
    assert not naive_learning.shortest_failures(
        pair("01").tableaux, found.initial.values(), "magri"
    )


def test_correct_factors_make_a_correct_product_under_min_only():
    system = pair("11", "c")
    assert all(otsolve.online(factor, prove=True).correct for factor in system.factors)
    assert otsolve.online(system, prove=True, losers="min").correct
    assert otsolve.online(system, prove=True, losers="all").correct is False


@pytest.mark.parametrize("pattern", ["01", "00", "11", "01 10 11"])
@pytest.mark.parametrize("partial", [False, True])
def test_factors_count_what_the_whole_does(pattern, partial):
    heads = ["00", "01", "10", "11", "0#", "1#"]
    forms = {h + t: h + t for h in heads for t in "01#"} if partial else None
    system = pair(pattern, "c", forms=forms)
    split = otsolve.online(system, prove=True, losers="min")
    whole = otsolve.online(system.tableaux, prove=True, losers="min")
    assert (split.factors, whole.factors) == (2, 1)
    assert (split.inventories, split.learned) == (whole.inventories, whole.learned)


def test_many_features_are_never_listed():
    names = [f"f{i}" for i in range(60)]
    pairs = [Interaction(f"M{i}", (names[i], names[i + 1]), ("11",)) for i in range(0, 60, 2)]
    system = FeatureSystem(names, interactions=pairs)
    proof = otsolve.online(system, prove=True, losers="min")
    assert (proof.inventories, proof.correct) == (5**30, True)
    with pytest.raises(InputError, match="losers='min'"):
        otsolve.online(system, prove=True)


def test_forms_that_tie_features_together_keep_them_in_one_factor():
    system = FeatureSystem("abc", {v: v for v in ("000", "110", "001", "111")})
    assert [factor.features for factor in system.factors] == [("c",), ("a", "b")]


def test_a_description_gives_gen_violations_and_conditions(cli):
    answer = cli("online", AZBA_FEATURES, "--describe", "--json")
    assert answer["gen"] == [["pa", "ba"], ["sa", "za"], ["apsa", "apza", "absa", "abza"]]
    assert answer["edges"] == answer["factors"] == [["stop", "fric"]]
    tableaux = read_features(AZBA_FEATURES).tableaux
    assert tableaux[5].violations.tolist() == [
        [0, 1, 0, 0, 0],
        [0, 0, 0, 1, 1],
        [1, 1, 1, 0, 1],
        [1, 0, 1, 1, 0],
    ]
    assert len(list(otsolve.languages.all_winners(tableaux))) == 10
    assert tuple(pair("00").conditions) == (False, True, True)
    chain = [Interaction("M", ("a", "b"), ("11",)), Interaction("N", ("b", "c"), ("11",))]
    assert tuple(FeatureSystem("abc", interactions=chain).conditions) == (True, False, True)
    assert tuple(read_features(EXAMPLES / "vowel-features.toml").conditions) == (True, True, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_description_as_windows_saves_it(cli, encoding):
    text = "# Voilà\n" + AZBA_FEATURES.read_text()
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert cli("online", "-", "--json", stdin=saved) == cli("online", AZBA_FEATURES, "--json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("features = [a]", "row 1, column 13"),
        ('features = "a"', "must be a list"),
        ('features = ["a", "a"]', "listed twice"),
        ('Features = ["a"]', "has the key 'Features'"),
        ('features = ["a"]\nmarkedness = ["b"]', "markedness names 'b'"),
        ('features = ["a"]\nforms = ["01"]', "for each of the 1 features"),
        ('features = ["a"]\n[forms]\nx = 1', "in quotes"),
        ('features = ["a"]\n[forms]\nx = "1"\ny = "1"', "two forms"),
        ('features = ["a"]\n[forms]\nx = "1"\nmarkedness = []', "move it above"),
        ('features = ["a"]\n[interactions.M]\nfeatures = ["a"]\npattern = ["01"]', "two features"),
        (
            'features = ["a", "b"]\n[interactions.M]\nfeatures = ["a", "b"]\npattern = ["1"]',
            "00, 01",
        ),
    ],
)
def test_bad_descriptions(cli, text, cause):
    message = cli("online", "-", stdin=text, code=2).stderr
    assert "standard input" in message
    assert cause in message


def test_a_chain_shift_cannot_be_learned_from_faithful_forms():
    # The winner of b is c and that of a is b, so b surfaces but never from itself.
    marks = {"a": [[1], [0], [1]], "b": [[1], [1], [0]], "c": [[1], [1], [0]]}
    result = otsolve.online(Tableaux([Tableau(x, "abc", marks[x]) for x in marks], ["*X"]))
    assert [(f.verdict, f.target) for f in result.failures] == [("unfaithful", ("b", "c"))]
    assert "no ranking maps" in str(result)


def test_every_form_that_surfaces_must_be_an_input(cli):
    assert "own input" in cli("online", EXAMPLES / "riggle-chain.txt", code=2).stderr


def test_declared_positions_and_given_rankings(cli):
    korean = EXAMPLES / "korean.txt"
    answer = cli("online", korean, "--positional", "", "--prove", "--json", code=1)
    assert set(answer["initial"].values()) == {4, 0}
    assert "not faithfulness" in cli("online", korean, "--positional", "*Dh", code=2).stderr
    assert otsolve.online(pair("11"), given="M >> {Ident(a), Ident(b)}").inventories == 4


def test_a_limit_proves_nothing():
    otsolve.online(pair("11"), prove=True)
    result = otsolve.online(pair("11"), prove=True, initial=(10**5, 0, 0), time_limit=0.3)
    assert (result.stopped, result.correct) == ("time limit reached", None)


def test_failures_as_a_table_and_what_is_proved():
    proof = otsolve.online(AZBA_FEATURES, prove=True)
    assert list(proof.to_dataframe()["extra"]) == [("za",), ("ba",)]
    assert (proof.proved, otsolve.online(AZBA_FEATURES).proved) == (True, False)
    with pytest.raises(InputError, match="takes no sheet="):
        otsolve.online(AZBA_FEATURES, sheet=1)


def test_reading_options_reach_the_tableaux(cli):
    table = "UR,SR,note,Ident,*b\np,p,x,0,0\np,b,x,1,1\nb,b,x,0,1\nb,p,x,1,0\n"
    options = ["--column", "input=UR", "--column", "output=SR", "--ignore", "note"]
    assert cli("online", "-", *options, "--json", stdin=table)["learned"] == 2
