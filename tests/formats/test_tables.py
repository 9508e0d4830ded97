"""The roles of rows and columns: the same data however a table is dressed, or else a refusal."""

import csv
import io
import random

import numpy as np
import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.formats.grids import text_grid
from otsolve.formats.layouts import read_grid

NUP = [("nup", {"nup": [1, 0], "nu": [0, 1]})]
SLASHED_NUP = [("/nup/", NUP[0][1])]
CODA = "NoCoda Max"
# The constraints, each input with its candidates' violations, and all the frequencies.
CASES = {
    "gloss-column-printed.md": (CODA, SLASHED_NUP, [0, 1]),
    "weights-beside-input.csv": (
        "NoCoda Max Dep",
        [("/lum/", {"[lum]": [1, 0, 0], "[lu]": [0, 1, 0], "[lu.mi]": [0, 0, 1]})],
        [0, 0, 0],
    ),
    "solver-derived.csv": (CODA, NUP, [0, 7]),
    "solver-h-p.csv": (CODA, NUP, [0, 7]),
    "solver-sheet.csv": (CODA, NUP, [0, 7]),
    "solver-rows-above.csv": (CODA, NUP, [0, 1]),
    "maxentot-predictions.csv": (CODA, NUP, [2, 8]),
    "weighted-tableau.md": (
        "Max Dep NoCoda",
        [("/pat/", {"pat": [0, 0, -1], "pa": [-1, 0, 0], "pata": [0, -1, 0]})],
        [1, 0, 0],
    ),
    "constraint-named-count.csv": (
        "Clash Count NonFin",
        [("i", {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]})],
        [0, 0, 0],
    ),
    "winner-column-printed.csv": (
        "NoCoda Max Dep",
        [
            ("/nup/", {"nup": [1, 0, 0], "nu": [0, 1, 0], "nupi": [0, 0, 1]}),
            ("/sel/", {"sel": [1, 0, 0], "se": [0, 1, 0]}),
        ],
        [0, 1, 0, 0, 1],
    ),
    "winner-column-values.csv": (CODA, SLASHED_NUP, [0, 1]),
    "lexeme-column.txt": (CODA, [("fish", NUP[0][1])], [0, 1]),
    "scratch-beside.txt": (CODA, [("nup", {"nu": [0, 1], "nup": [1, 0]})], [1, 0]),
    "staircase-hidden.csv": (
        "Trochee Iamb",
        [("malu", {"(MAlu)": [0, 1], "(MA)lu": [0, 0], "(maLU)": [1, 0]})],
        [1, 1, 0],
    ),
    "no-input-phonotactic.txt": (
        "*[+nasal][+voice] *[+high]#",
        [("datum", {"malo": [0, 0], "suna": [0, 0], "manbo": [1, 0], "sani": [0, 1]})],
        [0.5, 0.5, 0, 0],
    ),
    "two-exports-joined.csv": (
        "MatchPS BinMin",
        [
            ("[a b]", {"(a b)": [1, 0], "((a) b)": [0, 1]}),
            ("[c [d e]]", {"(c (d e))": [0, 1], "(c d e)": [1, 0]}),
        ],
        [0, 0, 0, 0],
    ),
    "ragged-last-row.txt": (
        "NoCoda Max Dep",
        [("nup", {"nupi": [0, 0, 1], "nup": [1, 0, 0]})],
        [1, 0],
    ),
    "r-missing-values.csv": (CODA, NUP, [0, 1]),
}


def read(text, **options):
    return read_grid(text_grid(text), **options)


@pytest.mark.parametrize("name", CASES)
def test_cases(cases, name):
    data = otsolve.read(cases / name, sign="positive")
    assert (
        " ".join(data.constraints.names),
        [(t.input, dict(zip(t.candidates, t.violations.tolist(), strict=True))) for t in data],
        [frequency for t in data for frequency in t.frequencies],
    ) == CASES[name]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pairs-as-data.txt", "winners="),
        ("constraint-named-p.csv", r"column 3: 'P' could be .* column=\{'constraint': 'P'\}"),
        ("misspelt-constraint.txt", "'No-Coda' and 'NoCoda' look like one constraint"),
    ],
)
def test_refused_cases(cases, name, message):
    with pytest.raises(InputError, match=message):
        otsolve.read(cases / name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("solver-h-p.csv", {"weights": (2.5, 1.1)}),
        ("solver-rows-above.csv", {"weights": (2.5, 1.1), "mu": (0, 0)}),
        ("weighted-tableau.md", {"weights": (3, 2, 1)}),
        ("weights-beside-input.csv", {"numbers": (4, 2.5, 1)}),
        ("winner-column-values.csv", {"numbers": (100, 0)}),
    ],
)
def test_values_are_kept(cases, name, values):
    assert otsolve.read(cases / name, sign="positive").values == values


def test_the_reading_says_what_was_left_out(cases):
    data = otsolve.read(cases / "maxentot-predictions.csv")
    assert data.read.winners == "column 'Frequency'"
    assert data.read.left_out == ("columns 'Predicted', 'Observed', 'Error'",)
    assert not data.notes


def test_a_staircase_gives_each_parse_its_overt_form(cases):
    assert otsolve.read(cases / "staircase-hidden.csv")[0].overt == ("MAlu", "MAlu", "maLU")


HEADER = "input,output,freq,Max,Dep"
ROWS = "i,a,1,1,0\ni,b,0,0,1\n"
LAYOUTS = {
    "penalties above": f",,L2 penalty,0.18,0.02\n,,,6,2,,Objective:\n{HEADER}\n{ROWS}",
    "weights below": f"{HEADER}\n{ROWS},weights,,6,2\n",
    "groups of columns": f",,,Faithfulness\n{HEADER}\n{ROWS}",
    "R's row names": f"{HEADER}\n1,i,a,1,1,0\n2,i,b,0,0,1\n",
    "no corner, inputs alone": "Max,Dep\n1\ni\n☞ a,1,0\nb,0,1\n",
    "parses only": "UR,HR,p_TD,p_LE,Max,Dep\n,,,,6,2\ni,a,1,0.018,1,0\ni,b,0,0.982,0,1\n",
    "percentages": f"{HEADER},H,Anteil\n,,,1,2\ni,a,1,1,0,1,73%\ni,b,0,0,1,2,27%\n",
    "a sum below": f"{HEADER},H\n,,,1,2\ni,a,1,1,0,1\ni,b,0,0,1,2\n,,,,,3\n",
    "yes and no": "input,output,Siegt,Max,Dep\ni,a,yes,1,0\ni,b,no,0,1\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_further_layouts(layout):
    assert read(LAYOUTS[layout]) == read(f"{HEADER}\n{ROWS}")


def test_each_tableau_may_have_its_own_weights_and_harmony():
    text = (
        "/a/,Max,Dep,Wert\nweights,3,2\nb,1,,3\nc,,1,2\n/d/,Onset,Max,Wert\nweights,1,4\ne,2,1,6\n"
    )
    data = read(text)
    assert (data.constraints.names, data.values) == (("Max", "Dep", "Onset"), {})


def test_a_later_header_must_keep_the_columns_before_the_constraints():
    with pytest.raises(InputError, match="row 4: this header lacks a column of row 1"):
        read("/a/,Gloss,Max,Dep\n☞ a,fish,*,\nb,fish,,*\n/c/,Max,Dep,Onset\n☞ c,,*\nd,*,,*\n")


def test_options_settle_the_roles():
    text = "input,output,P,Q,R\ni,a,1,0,0\ni,b,0,1,0\n"
    assert read(text, column={"constraint": "P"}).constraints.names == ("P", "Q", "R")
    data = read(text, column={"frequency": 3}, ignore=["r"])
    assert (data.constraints.names, data[0].observed) == (("Q",), (0,))
    data = read("Max,Form,Wort,Dep\n1,a,i,0\n0,b,i,1\n", column={"input": "Wort", "output": "2"})
    assert data == Tableaux([Tableau("i", "ab", [[1, 0], [0, 1]])], ["Max", "Dep"])
    assert read(",A,B,C\nr,W,L,L\n", ignore=["B"]).texts == ("WL",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["Z"]}, "there is no column 'Z'"),
        ({"ignore": [9]}, "there is no column 9"),
        ({"column": {"colour": 1}}, "not 'colour'"),
        ({"column": {"input": 1}, "ignore": ["input"]}, "named as input and ignore"),
    ],
)
def test_faulty_options(options, message):
    with pytest.raises(InputError, match=message):
        read("input,output,Max\ni,a,1\n", **options)


def test_constraints_that_look_derived_are_kept():
    rows = "i,a,1,1,0,1,0\ni,b,0,0,1,1,1\ni,c,0,1,1,2,0\ni,d,0,2,0,2,2\n"
    data = read("input,output,freq,Max-C,Max-V,Max,Harmony\n" + rows)
    assert data.constraints.names == ("Max-C", "Max-V", "Max", "Harmony")


NAMES = ["Max", "Dep", "*Coda", "Onset", "Uniq", "Kontakt", "Sonority", "Count", "P", "Spread"]
UNSEEN = ["Wert", "Güte", "Puntaje", "Résultat", "Сумма", "得分", "Xyz", "Omega", "Tulos", "Érték"]
UNSEEN += ["Eingabe", "Salida", "Anzahl", "Sens", "Muoto", "Alak"]


def random_tableaux(rng):
    names = rng.sample(NAMES, rng.randint(2, 5))
    tableaux = []
    for number in range(rng.randint(1, 4)):
        size = rng.randint(2, 4)
        marks = [[rng.choice([0, 0, 1, 1, 2]) for _ in names] for _ in range(size)]
        frequencies = [0] * size
        frequencies[rng.randrange(size)] = 1
        forms = [f"ta{number}{letter}" for letter in "ptkm"[:size]]
        tableaux.append(Tableau(f"/ta{number}/", forms, marks, frequencies))
    return Tableaux(tableaux, names)


def dressed(data, rng):
    """The tableaux as delimited text, in a layout and with extras that are chosen at random."""
    unseen = iter(rng.sample(UNSEEN, len(UNSEEN)))
    names = list(data.constraints.names)

    def title(usual):
        return usual if rng.random() < 0.5 else next(unseen)

    layout = rng.choice(["otsoft", "titled", "printed"])
    has_gloss, has_remark, repeats_header, fills_input = (rng.random() < 0.3 for _ in range(4))
    zero, places, sign = rng.choice(["", "0"]), rng.choice([2, 3, 6]), rng.choice([1, -1])
    weights = [rng.uniform(1, 6) for _ in names]
    if rng.random() < 0.3:
        weights = [rng.randint(2, 6) for _ in names]
    derived = [name for name in ("H", "eH", "Z", "prob") if rng.random() < 0.5]
    derived *= rng.random() < 0.7
    tail = [*map(title, derived), *[title("Notes")] * has_remark]
    gloss = [title("Gloss")] * has_gloss
    lead = {
        "otsoft": ["", *gloss, "", ""],
        "titled": [title("Input"), *gloss, title("Output"), title("Frequency")],
        "printed": ["", *gloss],
    }[layout]
    weight_row = [rng.choice(["", "weights", "Gewicht"]), *[""] * (len(lead) - 1)]
    weight_row += [round(weight, places) for weight in weights]
    weights_at = rng.choice(["above", "under", "nowhere"])
    rows = [weight_row] * (weights_at == "above")
    for number, tableau in enumerate(data):
        if number == 0 or repeats_header or layout == "printed":
            corner = [tableau.input, *gloss] if layout == "printed" else lead
            rows.append([*corner, *names, *tail])
        rows += [weight_row] * (number == 0 and weights_at == "under")
        harmony = tableau.violations @ weights
        exponential = np.exp(-harmony)
        total = np.full(len(harmony), exponential.sum())
        figures = {"H": sign * harmony, "eH": exponential, "Z": total, "prob": exponential / total}
        for row, form in enumerate(tableau.candidates):
            wins, meaning = int(tableau.frequencies[row]), [f"fish{number}"] * has_gloss
            if layout == "printed":
                cells = ["☞ " * wins + form, *meaning]
            else:
                cells = [tableau.input * (fills_input or not row), *meaning, form, wins or zero]
            cells += [mark or zero for mark in tableau.violations[row]]
            cells += [f"{figures[name][row]:.{places}f}" for name in derived]
            rows.append(cells + ["see above"] * (has_remark and row % 2 == 0))
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def test_dressed_tableaux_give_the_same_data_or_a_refusal():
    same = 0
    for seed in range(600):
        rng = random.Random(seed)
        data = random_tableaux(rng)
        text = dressed(data, rng)
        try:
            found = read(text)
        except InputError:
            continue
        assert found == data, text
        same += 1
    assert same > 350
