"""The roles of rows and columns: the same data however a table is dressed, or else a refusal."""

import csv
import io
import random
import re

import numpy as np
import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.formats.containers.delimited import text_grid
from otsolve.formats.tables.layouts import read_grid
from otsolve.formats.tables.titles import ColumnOptions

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
    return read_grid(text_grid(text), ColumnOptions(**options))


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


RULED = [
    [",,,Max,NoCoda", ",,,Mx,NC", "pat,pa,1,1,", ",pat,,,1", "tak,ta,1,1,", ",tak,,,1"],
    ["/pat/,Max,NoCoda", "☞ pa,*,", "pat,,*!"],
]


@pytest.mark.parametrize(
    "rule",
    ["---", "-,-,-", "_____", "———", "──┼──", "═══,═══", "- - - -", "+---+", "-=-=", "*****"],
)
@pytest.mark.parametrize("lines", RULED)
def test_a_typed_line_is_left_out_wherever_it_stands(lines, rule):
    for place in range(len(lines) + 1):
        assert read("\n".join([*lines[:place], rule, *lines[place:]])) == read("\n".join(lines))


@pytest.mark.parametrize(("plain", "other"), [("---", "+--"), ("...", "x..")])
def test_a_form_that_looks_like_a_line_is_kept_though_it_violates_nothing(plain, other):
    data = read(
        f",,,Agree,Ident\n{other},{other},,1,\n,{plain},,,1\n{plain},{plain}\n,{other},,1,1"
    )
    assert [(t.input, t.candidates) for t in data] == [
        (other, (other, plain)),
        (plain, (plain, other)),
    ]


def test_each_tableau_may_have_its_own_weights_and_harmony():
    text = (
        "/a/,Max,Dep,Wert\nweights,3,2\nb,1,,3\nc,,1,2\n/d/,Onset,Max,Wert\nweights,1,4\ne,2,1,6\n"
    )
    data = read(text)
    assert (data.constraints.names, data.values) == (("Max", "Dep", "Onset"), {})


def test_figures_are_left_out_though_nothing_is_violated():
    data = read("/a/,Max,Dep,H,Z\nweights,5.1,4.8\n☞ a,,,0.00,2.00\nb,,,0.00,2.00\n")
    assert data.constraints.names == ("Max", "Dep")


def test_each_header_has_its_own_columns():
    data = read("/a/,Gloss,Max,Dep\n☞ a,fish,*,\nb,fish,,*\n/c/,Max,Dep,Onset\n☞ c,,*\nd,*,,*\n")
    assert data.constraints.names == ("Max", "Dep", "Onset")
    assert [t.violations.tolist() for t in data] == [[[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [1, 0, 1]]]


# Each line is a column of one set of data, which the tables below choose from and title.
COLUMNS = {
    "input": "/pat/ /pat/ /pat/ /ap/ /ap/ /ap/ /ta/ /ta/",
    "output": "pat pa pata ap a tap ta t",
    "gloss": "dog dog dog eye eye eye sun sun",
    "row": "1 2 3 4 5 6 7 8",
    "wins": "0 1 0 0 0 1 1 0",
    "counts": "0 70 0 0 0 35 12 0",
    "few": "0 3 0 0 0 2 4 0",
    "c1": "1 0 0 1 0 1 0 2",
    "c2": "0 1 0 0 1 0 0 1",
    "c3": "0 0 1 1 1 0 0 0",
    "harmony": "3 1 2 5 3 3 0 7",
    "negative": "-3 -1 -2 -5 -3 -3 0 -7",
    "exp": "0.050 0.368 0.135 0.007 0.050 0.050 1.000 0.001",
    "prob": "0.090 0.665 0.245 0.063 0.468 0.468 0.999 0.001",
}
WEIGHTS = {"c1": "3", "c2": "1", "c3": "2"}


def course_table(titles, columns, has_weights):
    columns = columns.split()
    rows = [titles.split(","), *[[WEIGHTS.get(c, "") for c in columns]] * has_weights]
    rows += zip(*(COLUMNS[c].split() for c in columns), strict=True)
    return "".join(",".join(row) + "\n" for row in rows)


PLAIN = "input output wins c1 c2 c3"


@pytest.mark.parametrize(
    ("titles", "columns", "has_weights"),
    [
        *((f"Input,Output,{t},NoCoda,Max,Dep", PLAIN, False) for t in ("Siegt", "N", "Count", "?")),
        ("Input,Output,Grammatical,A,B,C", PLAIN, False),
        ("Input,Output,A,B,C", "input output c1 c2 c3", False),
        ("Input,Output,X,Y,Z", "input output c1 c2 c3", False),
        ("Input,Output,F,G,H", "input output c1 c2 c3", False),
        ("Input,Output,Freq,H,P,N", PLAIN, False),
        ("Input,Output,Freq,Count,Z,H", PLAIN, False),
        ("Eingabe,Kandidat,Häufigkeit,Koda,Treue,Einfügung", "input output few c1 c2 c3", False),
        ("Entrée,Sortie,Effectif,*Coda,Max,Dep", "input output counts c1 c2 c3", False),
        ("Entrada,Salida,NoCoda,Max,Dep,Ganador", "input output c1 c2 c3 wins", False),
        ("Вход,Кандидат,Частота,Кода,Макс,Деп", PLAIN, False),
        ("Candidate,UR,Winner,NoCoda,Max,Dep", "output input wins c1 c2 c3", False),
        ("Winner,Input,Output,NoCoda,Max,Dep", "wins input output c1 c2 c3", False),
        ("Nr,Sens,Mot,Forme,Freq,NoCoda,Max,Dep", f"row gloss {PLAIN}", False),
        ("input,output,n,NoCoda,Max,Dep", "input output few c1 c2 c3", False),
        ("Input,Output,Freq,H,NoCoda,Max,Dep", "input output wins harmony c1 c2 c3", False),
        ("Input,Output,Freq,NoCoda,Max,Dep,H", f"{PLAIN} harmony", False),
        ("Input,Output,Freq,NoCoda,Max,Dep,Wert", f"{PLAIN} harmony", True),
        ("Input,Output,Freq,A,B,C,Wert,Exp,W", f"{PLAIN} negative exp prob", False),
        ("Input,Output,Freq,Wert,NoCoda,Max,Dep", "input output wins harmony c1 c2 c3", True),
        ("Input,Output,Siegt,Koda,Treue,Z,Tulos,Osuus", f"{PLAIN} negative prob", True),
        ("Input,Output,NoCoda,Max,Dep,H,P", "input output c1 c2 c3 harmony prob", True),
        ("Input,Output,A,B,C,Score,Observed", "input output c1 c2 c3 harmony wins", True),
    ],
)
def test_tables_as_courses_keep_them(titles, columns, has_weights):
    data = read(course_table(titles, columns, has_weights))
    title_of = dict(zip(columns.split(), titles.split(","), strict=True))
    assert data.constraints.names == tuple(map(title_of.get, WEIGHTS))
    assert [(t.input, c) for t in data for c in t.candidates] == list(
        zip(COLUMNS["input"].split(), COLUMNS["output"].split(), strict=True)
    )
    counts = next((COLUMNS[c].split() for c in ("wins", "counts", "few") if c in title_of), "0" * 8)
    assert [f for t in data for f in t.frequencies] == list(map(float, counts))


@pytest.mark.parametrize(
    ("titles", "columns", "title"),
    [
        ("Input,Output,Anzahl,NoCoda,Max,Dep", "input output few c1 c2 c3", "Anzahl"),
        ("Input,Output,N,Max,Dep", "input output c1 c2 c3", "N"),
        ("Input,Output,Kontakt,NoCoda,Dep", "input output c2 c3 c3", "Kontakt"),
        ("Input,Output,NoCoda,Max,Dep,Siegt", "input output c1 c2 c3 wins", "Siegt"),
        ("Input,Output,NoCoda,Max,Dep,Anteil", "input output c1 c2 c3 prob", "Anteil"),
        ("Input,Output,Freq,NoCoda,Max,Dep,Wert", f"{PLAIN} harmony", "Wert"),
        ("Input,Output,Freq,A,B,C,Wert", f"{PLAIN} exp", "Wert"),
        ("Input,Output,Wert,NoCoda,Max,Dep", "input output harmony c1 c2 c3", "Wert"),
    ],
)
def test_a_column_with_two_readings_is_refused(titles, columns, title):
    with pytest.raises(InputError, match=f"'{title}' could be .*column="):
        read(course_table(titles, columns, False))


def test_untitled_numbers_after_the_constraints_are_not_taken_for_inputs():
    text = "NoCoda,Max\n,1,1,pa,pat\n1,,,pat\n,1,1,ta,tak\n1,,,tak\n"
    with pytest.raises(InputError, match="could be the inputs or frequencies"):
        read(text)
    data = read(text, column={"frequency": 3, "output": 4, "input": 5})
    assert data == read("input,output,freq,NoCoda,Max\npat,pa,1,,1\n,pat,,1\ntak,ta,1,,1\n,tak,,1")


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


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Input,Output,Max,Dep,Probability\ni,a,1,0,0.3\ni,b,0,1,0.7\n", "Probability"),
        ("Input,Output,G,Max,Dep\ni,a,1,1,0\ni,b,0,0,1\n", "G"),
        (f"{HEADER},Uniq,Wert,P\ni,a,1,1,0,2,7,0.50\ni,b,0,0,1,2,7,0.50\n", "Uniq"),
        ("/pat/,A,B,Onset\npa,1,2,\npat,,,\n☞ pata,1,,1\n", "pa"),
        ("/pat/,Siegt,Max,Dep\npa,1,1,\npata,,,1\n", "Siegt"),
        (f"{HEADER},Max score\n,,,3,2\ni,a,1,1,0,3\ni,b,0,0,1,2\n", "Max score"),
        (f"{HEADER},Max2\n,,,3,2\ni,a,1,1,0,3\ni,b,0,0,1,0\n", "Max2"),
    ],
)
def test_a_small_table_that_leaves_a_doubt_is_refused(text, title):
    with pytest.raises(InputError, match=re.escape(f"'{title}' could be")):
        read(text)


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


def with_parses(data):
    """The same tableaux, in which each two candidates are parses of one overt form."""
    tableaux = []
    for t in data:
        overt = [f"{t.candidates[row - row % 2]}a" for row in range(len(t.candidates))]
        frequencies = [float(form == overt[t.observed[0]]) for form in overt]
        tableaux.append(Tableau(t.input, t.candidates, t.violations, frequencies, overt))
    return Tableaux(tableaux, data.constraints)


def staircase(data, rng):
    """Tableaux with parses as a staircase, under usual or unseen titles."""
    usual = ["UR", "SR", "p", "HR"]
    titles = [rng.choice(pair) for pair in zip(usual, rng.sample(UNSEEN, 4), strict=True)]
    zero, is_input_alone = rng.choice(["", "0"]), rng.random() < 0.5
    rows = [[*titles, *data.constraints.names]]
    if rng.random() < 0.3:
        rows.append([""] * 4 + [round(rng.uniform(1, 6), 2) for _ in data.constraints])
    for t in data:
        rows += [[t.input]] * is_input_alone
        for row, parse in enumerate(t.candidates):
            if row % 2 == 0:
                input = "" if row or is_input_alone else t.input
                rows.append([input, t.overt[row], int(t.frequencies[row])])
            rows.append(["", "", "", parse, *(mark or zero for mark in t.violations[row])])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("dress", [dressed, staircase])
def test_dressed_tableaux_give_the_same_data_or_a_refusal(dress):
    same = 0
    for seed in range(600):
        rng = random.Random(seed)
        data = random_tableaux(rng)
        data = with_parses(data) if dress is staircase else data
        text = dress(data, rng)
        try:
            found = read(text)
        except InputError:
            continue
        assert found == data, text
        same += 1
    assert same > 350


def test_a_constraint_under_two_header_rows_may_be_the_sum_of_others(tmp_path):
    names, marks = "\t\t\tLeft\tRight\tEdges\n", [(0, 1), (1, 0), (1, 1), (2, 1), (0, 2)]
    rows = [f"in\tc{n}\t{int(not n)}\t{a}\t{b}\t{a + b}\n" for n, (a, b) in enumerate(marks)]
    (path := tmp_path / "sum.txt").write_text(2 * names + "".join(rows))
    assert otsolve.read(path).constraints.names == ("Left", "Right", "Edges")


def test_a_difference_of_constraints_is_no_harmony():
    marks = [(1, 1, 0), (1, 0, 1), (0, 0, 1), (1, 0, 0), (1, 1, 1)]
    rows = [["in", f"c{n}", int(not n), *m, m[0] - m[1] + m[2]] for n, m in enumerate(marks)]
    header = ["input", "output", "frequency", "Left", "Right", "Head", "Edges"]
    assert len(otsolve.read([header, *rows]).constraints) == 4


def with_products(titles, weights):
    marks = {"patk": (0, 2), "pat": (1, 1), "pa": (2, 0), "a": (3, 0)}
    rows = [
        ["patk", form, form == "pa", *own, *(w * n for w, n in zip(weights, own, strict=False))]
        for form, own in marks.items()
    ]
    return [["input", "output", "frequency", "Max", "NoCoda", *titles], *rows]


@pytest.mark.parametrize(
    ("titles", "weights"),
    [
        (["Max", "NoCoda"], (2, 3)),
        (["Max*w", "NoCoda*w"], (1, 2.5)),
        (["wMax", "wNoCoda"], (-2.37, -1)),
    ],
)
def test_a_block_of_products_is_left_out_though_the_weights_are_not_shown(titles, weights):
    data = otsolve.read(with_products(titles, weights))
    assert data.constraints.names == ("Max", "NoCoda")
    assert data.read.left_out == (f"columns {titles[0]!r}, {titles[1]!r}",)


@pytest.mark.parametrize(
    ("titles", "weights"),
    [(["Max-Seg"], (2,)), (["Max-Stem", "NoCoda-Stem"], (1, 1)), (["Max-Seg", "Align-R"], (2, 3))],
)
def test_other_multiples_of_constraints_are_constraints(titles, weights):
    data = otsolve.read(with_products(titles, weights))
    assert data.constraints.names == ("Max", "NoCoda", *titles)
