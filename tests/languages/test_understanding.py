"""Readings, one language in full, supports, the typohedron, and what is never attested."""

from fractions import Fraction

import pytest
from hypothesis import given

import otsolve
from otsolve import InputError, Ranking, Tableau, Tableaux
from otsolve.core.constraints import Constraints
from otsolve.examples.catalogue import example_path
from otsolve.formats.ranking_text import parse_dominations
from otsolve.languages import support, typohedron
from tests.languages.test_typology import chain, systems
from tests.oracles import naive_typology


@given(systems())
def test_readings_give_back_their_language(system):
    tableaux, rows = system
    for language in otsolve.typology(tableaux, given=rows).languages[:4]:
        (again,) = otsolve.typology(tableaux, given="; ".join(language.readings) or None).languages
        assert (again.winners, again.rankings) == (language.winners, language.rankings)


def test_printed_rows_can_be_pasted(cli):
    korean = example_path("korean")
    text = str(otsolve.typology(korean, top=2))
    pasted = text.partition("#  Needs")[2].partition("\n2")[2].partition("\n\n")[0]
    assert " or " in pasted
    answer = cli("typology", korean, "--json", "--given", pasted)
    assert answer["count"] == 1
    assert answer["rankings"] == str(otsolve.typology(korean).languages[1].rankings)


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("A or B >> C >> D", "ABCD", ["WWLe", "eeWL"]),
        ('"A" or B or C ≫ D', "ABCD", ["WWWL"]),
        ("Max or Dep >> C", ["Max or Dep", "C"], ["WL"]),
        ("Max or Dep or B >> C", ["Max or Dep", "B", "C"], ["WWL"]),
        ("Max or Dep >> C", ["Max or Dep", "Max", "C"], ["WeL"]),
        ("Id(a,b) or B >> C", ["Id(a,b)", "B", "C"], ["WWL"]),
        ('"A or B" >> C; "A" or "B" >> C', ["A or B", "A", "B", "C"], ["WeeL", "eWWL"]),
    ],
)
def test_alternatives(text, names, expected):
    assert [row.text(len(names)) for row in parse_dominations(text, Constraints(names))] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("C >> A or C", "before the first"),
        ("{A, B} or C >> A", "before the first"),
        ("A or C >> C", "cannot dominate itself"),
        ("A or B >> C", "quotation marks"),
    ],
)
def test_bad_alternatives(text, message):
    with pytest.raises(InputError, match=message):
        parse_dominations(text, Constraints(["A", "B", "C", "A or B"]))


def test_strata_have_no_alternatives():
    with pytest.raises(InputError, match="strata cannot have 'or'"):
        Ranking.parse("A or B >> C", Constraints("ABC"))


def test_one_language(cli, tmp_path):
    finnish, picture = example_path("finnish"), tmp_path / "hasse.svg"
    answer = cli("typology", finnish, "--language", 3, "--json", "--plot", picture)["language"]
    assert (answer["number"], answer["volume"]) == (3, "1/6")
    assert sorted(answer["readings"]) == ["*Diphthong ≫ Ident(low)", "Ident(high) ≫ *Diphthong"]
    assert "Diphthong" in picture.read_text("utf-8")
    result = otsolve.typology(finnish, language=3)
    hands = [line.split()[1] for line in str(result).splitlines() if line.startswith("☞")]
    assert hands == ["ruotsi-a", "suome-e"]
    assert "<svg" in result._repr_html_()
    assert "the last is 3" in cli("typology", finnish, "--language", 4, code=2).stderr


def test_a_solid_line_is_a_ranking_that_the_language_forces():
    either = {"in": {"x": {"A": 0, "B": 0, "C": 1}, "y": {"A": 1, "B": 1, "C": 0}}}
    assert "in | A  : B : C" in str(otsolve.typology(either, language=1))
    assert "in | C  | A : B" in str(otsolve.typology(either, language=2))


def test_languages_keep_their_numbers():
    everything = otsolve.typology(chain(12)).languages
    for number in 1, 2, 11, 14, 2048:
        assert otsolve.typology(chain(12), language=number).language == everything[number - 1]


@given(systems())
def test_supports_match_brute_force(system):
    tableaux, rows = system
    result = otsolve.typology(tableaux, given=rows, support=True)
    if not result.refuted:
        assert len(result.support) == naive_typology.smallest_support(tableaux, rows)
        seen = {tuple(each.winners[i] for i in result.support) for each in result.languages}
        assert len(seen) == result.count


def test_a_support_prefers_one_input_that_does_the_work_of_two(cli, monkeypatch):
    marks = [[0, 1, 0, 1], [0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 1, 0]]
    inputs = [Tableau("x", "ab", marks[::2]), Tableau("y", "ab", marks[:2])]
    result = otsolve.typology(
        Tableaux([*inputs, Tableau("xy", "abcd", marks)], "ABCD"), support=True
    )
    assert result.to_json()["support"] == ["xy"]
    assert "1 of the 3 inputs" in str(result)
    monkeypatch.setattr(support, "_MOST_WINNERS", 100)
    with pytest.raises(InputError, match="limited to 14 languages"):
        otsolve.typology(chain(8), support=True)


@given(systems())
def test_typohedra_match_brute_force(system):
    tableaux, rows = system
    graph, column = typohedron(tableaux, given=rows), tableaux.constraints.position
    winners = {n: tuple(each.winners.values()) for n, each in graph.nodes(data="language")}
    found = {
        (winners[a], winners[b], column(x), column(y))
        for a, b, swaps in graph.edges(data="swaps")
        for x, y in swaps
    }
    assert found | {(b, a, y, x) for a, b, x, y in found} == naive_typology.swaps(tableaux, rows)


def test_the_typohedron_of_a_chain_is_a_cube_and_a_large_one_is_refused():
    assert {degree for _, degree in typohedron(chain(7)).degree} == {6}
    with pytest.raises(InputError, match="limited to 5,000 languages"):
        typohedron(chain(40))


def test_what_is_predicted_and_never_seen_is_listed():
    attested = {("ruotsi-i", "suome-e"): 3, ("ruotsi-i", "suome-a"): 1}
    result = otsolve.typology(otsolve.example("finnish"), attested=attested)
    assert result.comparison.unattested == (
        ("ruotsi-a, suome-a", 0, Fraction(1, 2)),
        ("ruotsi-a, suome-e", 0, Fraction(1, 6)),
    )
    assert "never seen: 2 patterns, with a volume of 2/3" in str(result)
    assert len(result.to_json()["attested"]["unattested"]) == 2


def test_a_limit_during_the_diagram_leaves_the_language(tmp_path):
    def interrupt(progress):
        if progress.startswith("Laying out"):
            raise otsolve.Stopped(otsolve.Stop.INTERRUPT)

    with otsolve.limits(on_progress=interrupt):
        result = otsolve.typology(otsolve.example("finnish"), language=3, plot=tmp_path / "a.svg")
    assert (result.language.rankings, result.stopped) == (1, "interrupted")
    assert not list(tmp_path.iterdir())
