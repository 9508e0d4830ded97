"""The known answers of the bundled systems."""

from itertools import product

import pytest

import otsolve
from otsolve.examples import example_path
from otsolve.systems import System


def bundled(name):
    return System.parse(example_path(f"{name}-system").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "inputs", "ot", "hg"),
    [
        ("cv", "V VC CVC CCVVC VCCVVCCV", [3, 8, 3, 12, 10], [3, 8, 3, 12, 12]),
        ("korean", "ta tata dhadh", [1, 2, 11], None),
        ("azba", "abza azpa", [4, 3], None),
        ("lombardi", "tad adta datd", [2, 2, 3], None),
        ("vesik", "Oa oie Oakeky", [4, 5, 11], None),
        ("feet", "LLL LHLL LLLLL LLLLLLL", [12, 22, 30, 40], [12, 22, 34, 58]),
        (
            "gordon",
            " ".join("o" * size for size in range(2, 9)),
            [4, 9, 20, 31, 42, 46, 56],
            [4, 9, 20, 31, 50, 70, 102],
        ),
    ],
)
def test_contenders(name, inputs, ot, hg):
    system = bundled(name)
    for framework, counts in (("ot", ot), ("hg", hg or ot)):
        assert [len(system.contenders(input, framework)) for input in inputs.split()] == counts
        tableaux = system.tableaux(inputs.split(), framework=framework)
        assert [len(tableau.groups()) for tableau in tableaux] == counts
        assert tableaux.pruned_to == framework


@pytest.mark.parametrize(
    ("name", "length", "languages"),
    [
        ("cv", 3, 12),
        ("cv", 5, 12),
        ("cv", 7, 12),
        ("korean", 3, 67),
        ("lombardi", 5, 7),
        ("gordon", 8, 302),
        ("gordon", 12, 302),
    ],
)
def test_languages(name, length, languages):
    system = bundled(name)
    assert otsolve.typology(system.tableaux(system.base(length))).count == languages


def test_languages_of_feet():
    inputs = ["".join(word) for size in range(2, 6) for word in product("LH", repeat=size)]
    assert otsolve.typology(bundled("feet").tableaux([*inputs, "L" * 6, "L" * 7])).count == 4013


def observed_in(path):
    return [(each.input, each.overt) for each in otsolve.read(path).observations]


@pytest.mark.parametrize(("length", "size"), [(3, 23), (4, 48), (5, 118), (6, 287)])
def test_smallest_korean_inventory(shared, length, size):
    system, observed = bundled("korean"), observed_in(shared / "real/otsoft/HayesPseudoKorean.txt")
    result = otsolve.solve(system.tableaux(system.base(length), observed), objective="language")
    assert (len(result.inventory), result.mu) == (size, 3)


@pytest.mark.parametrize(("length", "size"), [(3, 296), (4, 1530)])
def test_smallest_finnish_inventory(shared, length, size):
    system, observed = bundled("vesik"), observed_in(shared / "real/otsoft/Vesik_Fin_LFCD.txt")
    base = [form for form in system.base(length) if "k" not in form]
    result = otsolve.solve(system.tableaux(base, observed), objective="language")
    assert len(result.inventory) == size


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("korean", "real/otsoft/HayesPseudoKorean-RichBase.txt"),
        ("azba", "systems/azba.txt"),
        ("vesik", "real/otsoft/Vesik_SSeto_LFCD.txt"),
        ("feet", "real/praat/Jarosz_TS2000Grammar_secondary.txt"),
    ],
)
def test_published_tableaux_are_counted_alike(shared, name, file):
    system, published = bundled(name), otsolve.read(shared / file)
    names = published.constraints.names if name == "vesik" else system.constraints.names
    columns = [system.constraints.names.index(each) for each in names]
    for tableau in published:
        (generated,) = system.tableaux([system.overt(tableau.input)], framework="maxent")
        rows = zip(generated.overt, generated.violations[:, columns].tolist(), strict=True)
        typed = zip(map(system.overt, tableau.overt), tableau.violations.tolist(), strict=True)
        assert sorted(rows) == sorted(typed)


def test_gordons_tableaux_are_all_of_gen():
    system = bundled("gordon")
    for size, tableau in enumerate(otsolve.read(example_path("gordon")), 2):
        (generated,) = system.tableaux(["o" * size], framework="maxent")
        outputs = [output.replace("o", "0") for output in generated.candidates]
        assert sorted(zip(outputs, generated.violations.tolist(), strict=True)) == sorted(
            zip(tableau.candidates, tableau.violations.tolist(), strict=True)
        )


@pytest.mark.parametrize(
    ("framework", "outputs"),
    [
        ("ot", "dad dat"),
        ("stochastic", "dad dat"),
        ("hg", "dad dat"),
        ("maxent", "dad dat tad tat"),
    ],
)
def test_gen_gives_the_candidates_that_a_theory_needs(framework, outputs):
    system = System(
        segments={"t": "-son -voice", "d": "-son +voice", "a": "+son +voice"},
        gen={"change": ["voice"]},
        constraints={"*D#": "d #", "Ident": "[αvoice] > [-αvoice]"},
    )
    (tableau,) = otsolve.gen(system, inputs="dad", framework=framework).tableaux
    assert sorted(tableau.candidates) == outputs.split()
