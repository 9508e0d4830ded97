"""Saved contenders never prove what is false of their system."""

from pathlib import Path

import pytest

import otsolve
from otsolve import InputError
from otsolve.examples import example_path
from otsolve.systems import System

CASES = Path(__file__).parents[1] / "cases"
SYSTEM, WORDS = CASES / "pruned.toml", CASES / "pruned.txt"
FORMATS = [
    *((f"saved.{suffix}", None) for suffix in ("txt", "csv", "xlsx", "OTGrammar", "Collection")),
    *((f"saved.{suffix}", "otworkplace") for suffix in ("txt", "csv", "xlsx")),
]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_is_only_for_rankings(saved):
    assert otsolve.read(saved).pruned_to == "ot"
    assert otsolve.typology(saved).count == otsolve.typology(SYSTEM, words=WORDS).count
    for ask in (
        lambda: otsolve.solve(saved, framework="hg"),
        lambda: otsolve.fit(saved, grammar="maxent"),
        lambda: otsolve.verify(saved, "*DD=1,Ident=2", framework="hg"),
        lambda: otsolve.convert(saved, "other.csv", to="maxent"),
    ):
        with pytest.raises(InputError, match="give the system itself"):
            ask()


@pytest.mark.parametrize(("name", "to"), FORMATS)
def test_saved_contenders_are_refused_for_weights(name, to):
    made = otsolve.gen(SYSTEM, words=WORDS, output=name, to=to).tableaux
    assert_is_only_for_rankings(name)
    saved = otsolve.read(name)
    assert saved.constraints.names == made.constraints.names
    assert [(t.input, t.candidates) for t in saved] == [(t.input, t.candidates) for t in made]
    assert_is_only_for_rankings(otsolve.convert(name, "again.csv").path)


@pytest.mark.parametrize("name", ["shown.docx", "shown.md"])
def test_printed_contenders_are_refused_for_weights(name):
    otsolve.show(SYSTEM, words=WORDS, output=name)
    assert_is_only_for_rankings(name)


def test_a_data_frame_of_contenders_is_refused_for_weights():
    assert_is_only_for_rankings(otsolve.gen(SYSTEM, words=WORDS).to_dataframe())
    assert_is_only_for_rankings(otsolve.show(SYSTEM, words=WORDS).to_dataframe())


def test_the_contenders_of_harmonic_grammar_serve_for_it_and_not_for_maxent():
    otsolve.gen(SYSTEM, words=WORDS, framework="hg", output="saved.txt")
    own = otsolve.solve(SYSTEM, words=WORDS, framework="hg")
    assert otsolve.solve("saved.txt", framework="hg").status == own.status == "inconsistent"
    with pytest.raises(InputError, match="give the system itself"):
        otsolve.fit("saved.txt", grammar="maxent")


def test_maxent_gets_every_candidate():
    otsolve.convert(SYSTEM, "converted.csv", words=WORDS)
    otsolve.gen(SYSTEM, words=WORDS, output="generated.csv", to="maxent")
    for saved in map(otsolve.read, ["converted.csv", "generated.csv"]):
        assert ([len(t.candidates) for t in saved], saved.pruned_to) == ([16, 4], None)
    otsolve.convert(SYSTEM, "few.csv", words=WORDS, framework="ot")
    assert_is_only_for_rankings("few.csv")


def test_an_infinite_gen_is_not_written_for_maxent():
    source = example_path("cv-system")
    with pytest.raises(InputError, match="Gen is infinite"):
        otsolve.convert(source, "cv.csv", inputs="CVC", to="maxent")
    assert not Path("cv.csv").exists()
    assert otsolve.read(otsolve.convert(source, "cv.csv", inputs="CVC").path).pruned_to == "ot"


def test_ties_that_were_cut_short_stay_known():
    system = System({"a": "+f", "b": "-f"}, {"C": "b #"}, gen={"change": "f"})
    otsolve.write(system.tableaux(observed={"aaa": "aaa"}, listed=2), "saved.txt")
    with pytest.raises(InputError, match="needs every output"):
        otsolve.solve("saved.txt", objective="language")
