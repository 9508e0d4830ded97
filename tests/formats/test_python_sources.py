"""Winners given as Python objects, and objects that give their own data."""

import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux

PAT = Tableau("pat", ["pa", "pat"], [[1, 0], [0, 1]])
DATA = Tableaux([PAT], ["Max", "NoCoda"])


@pytest.mark.parametrize(
    ("winners", "frequencies"),
    [
        ({"pat": "pa"}, (1, 0)),
        ({"pat": ("pa", "pat")}, (1, 1)),
        ([("pat", "pat")], (0, 1)),
        ([("pat", "pat", 0.125), ["pat", "pa", 3]], (3, 0.125)),
    ],
)
def test_winners_as_a_mapping_or_pairs(winners, frequencies):
    assert otsolve.read(DATA, winners=winners)[0].frequencies == frequencies


@pytest.mark.parametrize(
    "winners", [3, ["pa"], ("pat", "pa"), {"pat": 1}, {1: "pa"}, [("pat", "pa", -1)], [("pat",)]]
)
def test_other_winners_are_refused(winners):
    with pytest.raises(InputError, match="takes a file, a mapping"):
        otsolve.read(DATA, winners=winners)


def test_the_winners_of_a_language_mark_it_even_where_an_input_repeats():
    data = Tableaux([PAT, Tableau("pat", ["pa", "pat"], [[0, 1], [1, 0]])], ["Max", "NoCoda"])
    found = {
        tuple(t.frequencies for t in otsolve.read(data, winners=language.winners))
        for language in otsolve.typology(data).languages
    }
    assert found == {((1, 0), (0, 1)), ((0, 1), (1, 0))}


def test_an_object_that_gives_its_data_is_a_source():
    class Dialect:
        def as_data(self):
            return otsolve.read(DATA, winners={"pat": "pa"})

    assert otsolve.read(Dialect())[0].frequencies == (1, 0)
    assert otsolve.count(Dialect()).rankings == 1
