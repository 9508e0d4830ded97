"""With hidden structure, what a typology says of surface forms goes by overt form."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

import otsolve
from otsolve import Tableau, Tableaux
from otsolve.languages import implications, torder
from tests.oracles import naive_typology


def with_parses(seed):
    rng = np.random.default_rng(seed)
    marks, overt = rng.integers(0, 2, (4, 6, 5)), rng.choice(list("xyz"), (4, 6)).tolist()
    tableaux = [Tableau(f"in{i}", "abcdef", marks[i], overt=overt[i]) for i in range(4)]
    return Tableaux(tableaux, "ABCDE")


def heard(mapping):
    return mapping.input, frozenset(mapping.output.split(" = "))


@pytest.mark.parametrize("seed", range(40))
def test_overt_forms_match_brute_force(seed):
    tableaux = with_parses(seed)
    patterns, expected = naive_typology.overt_patterns(tableaux), Counter()
    for pattern, rankings in patterns.items():
        expected[frozenset().union(*pattern)] += rankings
    result = otsolve.typology(tableaux, by="inventory")
    assert {frozenset(each.forms): each.rankings for each in result.inventories} == expected

    languages = [{(f"in{i}", forms) for i, forms in enumerate(pattern)} for pattern in patterns]
    nodes = set().union(*languages)
    edges = {
        (a, b) for a, b in permutations(nodes, 2) if all(b in has for has in languages if a in has)
    }
    graph = implications(tableaux)
    assert set(map(heard, graph)) == nodes
    assert {(heard(a), heard(b)) for a, b in graph.edges} == edges
    assert {frozenset(map(heard, node)) for node in torder(tableaux)} == {
        frozenset({a} | {b for b in nodes if {(a, b), (b, a)} <= edges}) for a in nodes
    }

    def single(mappings):
        return {(input, form) for input, forms in mappings for form in forms}

    every = single((tableau.input, tableau.overt) for tableau in tableaux)
    assert single(map(heard, result.bounded)) == every - single(nodes)

    untied = {p: n for p, n in patterns.items() if all(len(forms) == 1 for forms in p)}
    if attested := {tuple(map(min, pattern)): n for pattern, n in untied.items()}:
        comparison = otsolve.typology(tableaux, attested=attested).comparison
        assert comparison.predicted == len(patterns)
        assert all(p.volume * 120 == p.attested for p in comparison.patterns[: len(attested)])


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("output,hidden", ["x,(x)a", "x,(x)b", "x,(x)c", "y,(y)"]),
        ("output", [r"x \-> (x)a", r"x \-> (x)b", r"x \-> (x)c", r"y \-> (y)"]),
        ("output", "xxxy"),
    ],
)
def test_the_three_notations_agree(tmp_path, header, labels):
    rows = map("i,{},0,{}".format, labels, ["1,0,0", "0,1,0", "1,1,1", "0,0,1"])
    (path := tmp_path / "data.csv").write_text(
        "\n".join([f"input,{header},frequency,A,B,C", *rows])
    )
    result = otsolve.typology(path, by="inventory")
    volumes = {each.forms: each.volume for each in result.inventories}
    assert volumes == {("x",): Fraction(2, 3), ("y",): Fraction(1, 3)}
    assert not result.bounded
    assert set(implications(path)) == {("i", "x"), ("i", "y")}
    assert otsolve.typology(path, attested={"x": 2, "y": 1}).comparison.divergence < 1e-12


def test_every_parse_of_an_attested_form_counts(cases):
    data, table = cases / "hidden-shared-labels.csv", cases / "hidden-attested.csv"
    comparison = otsolve.typology(data, attested=table).comparison
    assert [str(pattern.volume) for pattern in comparison.patterns] == ["1/2", "1/4", "1/4"]
    assert comparison.divergence == pytest.approx(0)


def test_copies_are_fitted_to_overt_forms():
    tableau = Tableau("i", "abc", np.eye(3), [9, 9, 1], overt="xxy")
    data = Tableaux([tableau], "ABC")
    every = (dict(zip("ABC", n, strict=True)) for n in product((1, 2, 3), repeat=3))
    least = min(otsolve.typology(data, copies=each).comparison.divergence for each in every)
    comparison = otsolve.typology(data, fit_copies=3).comparison
    assert [pattern.attested for pattern in comparison.patterns] == [9, 1]
    assert comparison.divergence == pytest.approx(least)


def test_tesar_and_smolenskys_stress_patterns(shared):
    data = otsolve.read(shared / "real/praat/Jarosz_TS2000Grammar_secondary.txt")
    text = (shared / "real/TesarSmolensky_languages.tsv").read_text(encoding="utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines())
    columns = [header.index(tableau.input) for tableau in data]
    attested = {tuple(row[c] for c in columns): 100 - n for n, row in enumerate(rows)}
    result = otsolve.typology(data, attested=attested)
    assert (result.count, result.comparison.predicted) == (4013, 2830)
    volumes = [pattern.volume for pattern in result.comparison.patterns[: len(rows)]]
    assert volumes[0] == Fraction(57, 49280)
    assert [volume * result.rankings for volume in volumes] == [int(row[1]) for row in rows]
