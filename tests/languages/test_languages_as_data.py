"""A language of a typology, given back to the commands as a notebook user would."""

import pytest

import otsolve
from otsolve import Tableau, Tableaux

GANG = Tableaux(
    [Tableau("bu", ["bu", "pu"], [[1, 0], [0, 1]]), Tableau("gg", ["gg", "kk"], [[2, 0], [0, 1]])],
    ["*Voice", "Ident"],
)


@pytest.mark.parametrize("given", [None, "Ident(high) >> *Diphthong"])
def test_a_language_has_as_many_rankings_as_its_data(given):
    finnish = otsolve.example("finnish")
    for language in otsolve.typology(finnish, given=given).languages:
        assert otsolve.count(language).rankings == language.rankings
        assert otsolve.count(finnish, winners=language.winners, given=given).rankings == (
            language.rankings
        )


def test_the_commands_take_a_language():
    language = otsolve.typology(otsolve.example("finnish")).languages[2]
    assert otsolve.solve(language).ranking == language.ranking
    assert not otsolve.verify(language, language.ranking).refuted
    assert otsolve.graph(language).edges == otsolve.graph(language.ercs).edges
    assert otsolve.typology(language).count == 3
    for command in otsolve.basis, otsolve.sample, otsolve.learn, otsolve.show, otsolve.fit:
        assert not command(language).refuted


def test_ties_and_parses_are_marked_exactly():
    marks = [[0, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    data = Tableaux([Tableau("x", ["a", "b", "(c)", "c()"], marks, [0, 0, 1, 1], "abcc")], "ABC")
    languages = otsolve.typology(data).languages
    assert [each.as_data()[0].observed for each in languages] == [(0, 1), (2,), (3,)]
    assert [otsolve.count(each).rankings for each in languages] == [2, 2, 2]


def test_a_language_of_weights_has_the_same_least_weights_as_its_data():
    languages = otsolve.typology(GANG, framework="hg").languages
    assert [each.in_ot for each in languages] == [False, True, True]
    for language in languages:
        assert otsolve.solve(language, framework="hg").weights == language.weights
        assert otsolve.solve(language).refuted != language.in_ot
        assert otsolve.solve(GANG, framework="hg", winners=language.winners).weights == (
            language.weights
        )


def test_a_stopped_listing_of_weights_goes_to_a_partial_file(tmp_path):
    (path := tmp_path / "all.jsonl").write_text("earlier")

    def interrupt(progress):
        if progress.endswith("languages"):
            raise otsolve.Stopped(otsolve.Stop.INTERRUPT)

    with otsolve.limits(on_progress=interrupt):
        result = otsolve.typology(GANG, framework="hg", output=path)
    partial = tmp_path / "all.partial.jsonl"
    assert (result.written, result.exact, path.read_text()) == (str(partial), False, "earlier")
    assert len(partial.read_text().splitlines()) == result.count == 1
