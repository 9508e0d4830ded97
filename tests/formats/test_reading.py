"""Tables in text, in every layout and as people really save them."""

import csv
import io
import string
import tracemalloc

import pytest

import otsolve
from otsolve import Constraint, ERCSet, InputError, Tableau, Tableaux
from otsolve.formats import files, grids

ROWS = [
    ["", "", "", "Max", "*Coda", "Align(a,b)"],
    ["", "", "", "Max", "*Coda", "Align(a,b)"],
    ["café", "caf", "", "1", "1", ""],
    ["", "café", "0.75", "", "", "2"],
    ["pat", "pa", "3", "1", "", ""],
    ["", "pat", "", "", "1", "0.5"],
]
EXPECTED = Tableaux(
    [
        Tableau("café", ["caf", "café"], [[1, 1, 0], [0, 0, 2]], [0, 0.75]),
        Tableau("pat", ["pa", "pat"], [[1, 0, 0], [0, 1, 0.5]], [3, 0]),
    ],
    ["Max", "*Coda", "Align(a,b)"],
)


def delimited(rows=ROWS, delimiter="\t", **dialect):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "data.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return otsolve.read(path, **options)

    return read_content


TEXT = delimited()
SAVED_AGAIN = {
    "tabs": TEXT,
    "commas": delimited(delimiter=","),
    "bars": delimited(delimiter="|"),
    "semicolons and decimal commas": delimited(delimiter=";").replace("0.", "0,"),
    "tabs and decimal commas": TEXT.replace("0.", "0,"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "Excel's sep line": "sep=;\n" + delimited(delimiter=";"),
    "spaces after commas": delimited([[f" {c}" for c in row] for row in ROWS], ","),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip("\n"),
    "short rows": "\n".join(line.rstrip() for line in TEXT.split("\n")),
    "tabs past the end": TEXT.replace("\n", "\t\t\n"),
    "one header row": delimited(ROWS[1:]),
    "empty rows": "\n\t\t\n" + TEXT.replace("\n", "\n\n"),
    "title": "Codas\nExported:\t2024\n\n" + TEXT,
    "title with commas": "Codas, Smith 2004, table 3\n" + delimited(delimiter=","),
    "title in the corner": "Codas" + TEXT,
    "offset": delimited([[], *(["", "", *row] for row in ROWS)]),
    "comment, fence and total": f"```\n# codas\n{TEXT}Total\t\t3.75\t2\t2\t2.5\n```\n".replace(
        "\n```\n", "\n"
    ),
    "titled": "INPUT\tOutput\tFreq\tMax\t*Coda\tAlign(a,b)\n" + delimited(ROWS[2:]),
    "titled at length": "Input\tOutput\tNormalised frequency\tMax\t*Coda\tAlign(a,b)\n"
    + delimited(ROWS[2:]),
    "titled by position": "Word\tForm\tN\tMax\t*Coda\tAlign(a,b)\n" + delimited(ROWS[2:]),
    "remarks": delimited([[*ROWS[0], "Notes"], *([*row, "see p. 3"] for row in ROWS[2:])]),
    "OT-Help's options": TEXT + "[END of tableaux]\n[minimal weight]\t1\n",
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "UTF-8 mark": TEXT.encode("utf-8-sig"),
    "UTF-16 little-endian": ("\ufeff" + TEXT).encode("utf-16-le"),
    "UTF-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "Windows-1252": TEXT.encode("cp1252"),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_a_table_reads_the_same_however_it_is_saved(read, way):
    assert read(SAVED_AGAIN[way]) == EXPECTED


@pytest.mark.parametrize("label", ["é", "ß¦þ", "ÿþ", "“œ”", "ðæñ", "Â"])
def test_short_legacy_text_is_not_guessed_at(label):
    for text in (f"a{label}", f"ab{label}", f"\t{label}\t1\n"):
        assert files.decode(text.encode("cp1252")) == files.decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_first_character_does_not_sway_the_decoding(encoding):
    for first in string.printable.strip() + "\t\né§“":
        text = f"{first} Voilà\t¦"
        assert files.decode(text.encode(encoding)) == text


def test_a_named_encoding(read):
    assert read("\t\t\tMax\nłoś\tło\t1\t1\n".encode("cp1250"), encoding="cp1250")[0].input == "łoś"
    with pytest.raises(InputError, match="not the name of a text encoding"):
        read(TEXT, encoding="nonsense")


def test_labels_are_opaque(read):
    names = ["Align a b", "Align(a,b)", "*φ", "*sʃ", "Ident(const.glottis)", "Count"]
    forms = ['"pata', "'stad", "[a b]", "(a)", "#y", "01", "e", "a;b|c"]
    lines = [f"\t{form}\t\t1" for form in forms]
    data = read("\t\t\t" + "\t".join(names) + "\nmI \\L tʼEp" + "\n".join(lines) + "\n")
    assert data.constraints.names == tuple(names)
    assert (data[0].input, data[0].candidates) == ("mI \\L tʼEp", tuple(forms))


def test_no_candidate_wins_unless_marked(read):
    (tableau,) = read("\t\t\tA\tB\nx\ta\t\t1\n\tb\t\t\t1\n")
    assert (tableau.candidates, tableau.observed) == (("a", "b"), ())


def test_repeated_names_and_abbreviations_stay_apart(read):
    data = read("\t\t\tMax\tMax\tDep\n\t\t\tM\tM\nx\ta\t1\t1\t2\t3\n")
    assert data.constraints == (
        Constraint("Max", "M"),
        Constraint("Max (2)", "M"),
        Constraint("Dep"),
    )
    assert "'Max (2)'" in data.notes[0]
    assert data[0].violations.tolist() == [[1, 2, 3]]


def test_otsoft_joins_adjacent_rows_and_maxent_pools_all(read):
    body = "x\ta\t1\t1\nx\tb\t\t2\ny\tc\t1\t3\nx\td\t\t4\n"
    otsoft = read("\t\t\tA\n" + body)
    assert [t.candidates for t in otsoft] == [("a", "b"), ("c",), ("d",)]
    assert len(otsoft.notes) == 2
    maxent = read("Input\tOutput\tFrequency\tA\n" + body)
    assert [t.candidates for t in maxent] == [("a", "b", "d"), ("c",)]
    assert maxent[0].violations.tolist() == [[1], [2], [4]]


def test_a_third_column_that_names_a_constraint_is_not_frequencies(read):
    data = read("input,output,Max,Dep\npat,pa,1,0\npat,pata,0,1\n")
    assert (data.constraints.names, data[0].observed) == (("Max", "Dep"), ())


def test_no_candidate_goes_missing_from_a_long_table(read):
    lines = (f"{'' if row % 7 else f'in{row}'}\tc{row}\t\t{row}\n" for row in range(10_000))
    data = read("\t\t\tA\n" + "".join(lines))
    assert [mark for t in data for mark in t.violations[:, 0]] == list(range(10_000))


def test_negative_numbers_need_their_sign_stated(read):
    text = "input\toutput\tprobability\ttab.prob\tA\tB\nx\ta\t1\t0.4\t-1\t0\nx\tb\t0\t0.4\t0\t-2\n"
    with pytest.raises(InputError, match="sign='negative'"):
        read(text)
    assert read(text, sign="negative")[0].violations.tolist() == [[1, 0], [0, 2]]
    assert read(text, sign="positive")[0].violations.tolist() == [[-1, 0], [0, -2]]


@pytest.mark.parametrize(
    "text",
    [
        "input,output,hidden,probability,A,B\nx,Ta,(Ta),1,1,0\nx,Ta,(T)a,1,0,1\nx,tA,(tA),0,1,1\n",
        "\t\t\tA\tB\nx\tTa \\-> (Ta)\t1\t1\n\tTa \\-> (T)a\t1\t\t1\n\ttA \\-> (tA)\t\t1\t1\n",
    ],
)
def test_hidden_structure_is_not_variation(read, text):
    data = read(text)
    assert data[0].overt == ("Ta", "Ta", "tA")
    assert otsolve.count(data).analyses == 2


PRINTED = {
    "hand in a column": ",/pat/,Max,Dep\n,pa,**!*,\n☞,pata,,*\n",
    "hand in the cell": "/pat/\tMax\tDep\na. pa\t3!\nb. → pata\t\t1\n",
    "letters and hands": "Input: /pat/,,,Max,Dep\na.,,pa,***!,\nb.,☞,pata,,*\n",
    "input in a column": "input,,candidate,Max,Dep\n/pat/,,pa,*!**,\n,☞,pata,,*\n",
    "ticks": "/pat/,Max,Dep\npa,***,✓\n☞ pata,✓,*\n",
    "input on its own row": ",,Max,Dep\n,/pat/\n,pa,***,\n☞,pata,,*\n",
    "no frequency column": ",,Max,Dep\n/pat/,pa,3,\n,☞ pata,,1\n",
    "hand as frequency": "\t\t\tMax\tDep\n/pat/\tpa\t\t***\n\tpata\t☞\t\t*\n",
    "numbered": "/pat/,Max,Dep\n1. pa,***,\n2. ☞ pata,,*\n",
    "capital letters": ",/pat/,Max,Dep\nA.,pa,***,\nB. >,pata,,*\n",
    "hand after the form": "/pat/,Max,Dep\npa,***,\npata ☜,,*\n",
    "weights": "/pat/,Max,Dep\nweight,3,1\npa,3,\n☞ pata,,1\n",
    "footer": "/pat/,Max,Dep\npa,***,\n☞ pata,,*\n\nAfter Kager\n",
    "totals": "/pat/,,Max,Dep\npa,,3,\npata,1,,1\nTotal,1,3,1\n",
    "ranking under it": "/pat/,Max,Dep\npa,***,\n☞ pata,,*\nMax >> Dep\n",
    "numbered rows": "ID,Input,Output,Freq,Max,Dep\n1,/pat/,pa,,3,\n2,/pat/,☞ pata,,,1\n",
    "ditto": 'Input\tOutput\tMax\tDep\tAttested\n/pat/\tpa\t3\n"\tpata\t\t1\t1\n',
    "Markdown": "Text, then:\n\n| | /pat/ | **Max** | Dep |\n|--|--|:-:|--|\n"
    "| | pa | \\*\\*!\\* | |\n| &#9758; | pata | | * |\n\nMore text.\n",
}


@pytest.mark.parametrize("way", PRINTED)
def test_stars_and_hands(read, way):
    expected = Tableau("/pat/", ["pa", "pata"], [[3, 0], [0, 1]], [0, 1])
    assert read(PRINTED[way]) == Tableaux([expected], ["Max", "Dep"])


def test_stacked_tableaux_match_their_columns_by_name(read):
    data = read("/a/,Max,Dep\n☞ a,*,\nb,,**\n\n/c/,Onset,Dep,Max\nc,*,**,***\n☞ d,,,\n")
    assert data.constraints.names == ("Max", "Dep", "Onset")
    assert [t.violations.tolist() for t in data] == [[[1, 0, 0], [0, 2, 0]], [[3, 2, 1], [0, 0, 0]]]
    assert "'Onset'" in data.notes[0]


@pytest.mark.parametrize(
    ("between", "input"),
    [
        ("\nTableau 2\n{}/ta/,Max,Dep", "/ta/"),
        ("(2) Onsets\n{}ta,MAX,DEP", "ta"),
        ("{}(2) /ta/ 'cat'", "(2) /ta/ 'cat'"),
        ("{}/t/+/a/", "/t/+/a/"),
    ],
)
@pytest.mark.parametrize("hand", ["☞ ", "☞,"])
def test_what_stands_between_tableaux_is_no_candidate(read, between, input, hand):
    gap = hand[1:].strip()
    lines = ["{}/pa/,Max,Dep", hand + "pa,,", "{}p,*,", between, hand + "ta,,", "{}tat,,*", ""]
    data = read("\n".join(lines).replace("{}", gap))
    assert data.constraints.names == ("Max", "Dep")
    assert [(t.input, t.candidates) for t in data] == [
        ("/pa/", ("pa", "p")),
        (input, ("ta", "tat")),
    ]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        (",/x/,A,B\n☞,A,,\n,B,,*\n", ("A", "B")),
        ("/x/,A,B\n☞ a,,\nb,,*\n", ("a", "b")),
        ("x,A,B,C\n☞ a,,,\nb,,*,\nc,,,*\n", ("a", "b", "c")),
        ("input,output,freq,A,B\nA,x,1,0,0\nA,y,0,0,1\n", ("x", "y")),
        ("/sum/,A,B\n☞ su,,\nsum,,*\n", ("su", "sum")),
        ("input,output,Weight,B\nx,☞ a,,\nx,b,1,1\n", ("a", "b")),
    ],
)
def test_forms_may_look_like_constraints_or_titles(read, text, forms):
    (tableau,) = read(text)
    assert (tableau.candidates, tableau.observed) == (forms, (0,))
    assert tableau.violations[:2, 1].tolist() == [0, 1]


def test_a_table_with_few_stars_is_not_skipped(read):
    page = "|/a/|A|\n|-|-|\n|☞ a||\n|b|*|\n\n|/c/|A|\n|-|-|\n|☞ c||\n|d||\n|e||\n|f|*|\n"
    assert [t.input for t in read(page)] == ["/a/", "/c/"]


def test_a_file_shows_whether_its_points_are_decimal(read):
    assert read(TEXT.replace("0.75", "1.250"))[0].frequencies == (0, 1.25)
    with pytest.raises(InputError, match=r"'1\.250' is ambiguous"):
        read(TEXT.replace("0.75", "1.250").replace("0.5", "5"))


def test_a_hybrid_tableau_has_its_winner_first_and_must_add_up(read):
    (tableau,) = read("/a/,Max,Dep\na,,*\nb,W **,L\n")
    assert (tableau.violations.tolist(), tableau.observed) == ([[0, 1], [2, 0]], (0,))
    with pytest.raises(InputError, match="row 3, column 3: this L disagrees"):
        read("/a/,Max,Dep\na,,*\nb,W **,L **\n")


def test_a_page_whose_ercs_add_to_its_tableaux_needs_a_choice(read):
    page = "|/a/|A|B|\n|-|-|-|\n|☞ a|*||\n|b||*|\n\n||A|B|\n|-|-|-|\n|c~d|W|L|\n"
    with pytest.raises(InputError, match="sheet="):
        read(page)
    assert read(page, sheet=2).texts == ("WL",)


@pytest.mark.parametrize(
    "text",
    [
        "\tMax\tDep\tE\npat ~ pa\tW\te\tL\npat ~ pata\t\tw\tl\n",
        "Max,Dep,E\nW,e,L\n,W,L\n",
        "A title\n\nERC_Label;Max;Dep;E\n1;W;e;L\n2;e;W;L",
        "Input,Winner,Loser,Max,Dep,E\npat,pat,pa,W,,L\npat,pat,pata,,W,L\n",
        ",ERC#,3:E,1:Max,2:Dep\n,1,L,W,\n\n,r1,??\n\n,ERC#,1:Max,2:Dep,3:E\n,1,W,,L\n,2,,W,L\n",
    ],
)
def test_erc_tables(read, text):
    assert read(text) == ERCSet(["WeL", "eWL"], ["Max", "Dep", "E"])


@pytest.mark.parametrize("text", ["WeeL\nwlwl", "# (6)\nW e e L\nW L W L\n", "W,e,e,L\nW,L,W,L\n"])
def test_bare_ercs(read, text):
    assert read(text) == ERCSet(["WeeL", "WLWL"])


def test_declared_classes(read, tmp_path):
    assert read("\tMax\tB\nClass\tm\tF\nr\tW\tL\n").constraints.faithfulness == 0b10
    classes = tmp_path / "classes.tsv"
    classes.write_text("Max\tM\nAlign(a,b)\tPos F\n")
    assert read(TEXT, classes=classes).constraints.faithfulness == 0b100
    classes.write_text("Max\tM\nDep\tF\n")
    with pytest.raises(InputError, match=r"classes\.tsv, row 2, column 1: there is no constraint"):
        read(TEXT, classes=classes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\t\n", "empty"),
        (bytes(range(256)), "binary"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"ooBinaryFile\x0bOTGrammar 2", "binary Praat"),
        ("Some prose\nin two lines\n", "no tableaux or ERCs"),
        ("\t\t\tA\tB\n", "row 1: there is nothing under the header"),
        ("\t\t\tA\tB\n\t\t\tA\tB\n", "nothing under the header"),
        ("Results of Applying Biased Constraint Demotion to a.txt\n", "verify takes them"),
        (TEXT.replace("0.5", "x"), "row 6, column 6: 'x' is not a number"),
        (TEXT.replace("0.5", "nan"), "row 6, column 6: 'nan' is not a number"),
        (TEXT.replace("0.5", "1e99"), "too large"),
        (TEXT.replace("0.5", "0.5\t1"), "row 6, column 7: '1' stands under no"),
        (TEXT.replace("0.75", "-1"), "row 4, column 3: the frequency -1 is negative"),
        (TEXT.replace("0.75", "1,250"), "row 4, column 3: '1,250' is ambiguous"),
        (TEXT.replace("café\tcaf\t", "café\t\t"), "row 3, column 2: this row has no candidate"),
        (TEXT.replace("café\tcaf\t", "\tcaf\t"), "row 3, column 1: the first candidate has no"),
        (TEXT + "pi", "row 7, column 2: this row has no candidate"),
        ("input,output,freq,A,B\nx,a,1,#REF!,0\nx,b,0,#REF!,1\n", "row 2, column 4: '#REF!'"),
        ("input,output,freq,A,B\nx,a,1,x,\nx,b,0,,x\n", "row 2, column 4: 'x' is not a number"),
        ("\t\t\tA\tB\nx\ta\t1\t0\t1\n\tb\t0\t1\t0\n\tc\t0\t1", "row 4: the file seems cut off"),
        ("x\ta\t1\t0\t1\n\tb\t0\t1\t0\n", "row 1: expected the constraints' names"),
        ("\t\tA\tB\na\t1\t0\t1\na\t0\t1\t0\n", "expected columns of inputs, candidates"),
        ('input,output,freq,A\nx,"a,1,1\nx,b,0,2\n', "row 2: a quoted cell is not closed"),
        ("input,output,Siegt,B\nx,a,1,0\n", "row 1, column 3: 'Siegt' could be the frequencies"),
        (",A,B\nr1,W,L\nr2,X,L\n", "row 3, column 2: 'X' is not W, L, e"),
        ("r1,W,L\nr2,L,W\n", "row 1: expected the constraints' names"),
        ("WeL\nWL\n", "row 2: this ERC has 2 letters, not 3"),
        ("/a/,A,B\n☞ a,*,\n☹ b,,*\n", "row 3: this tableau shows a wrong winner"),
        (",/a/,A,B\n☞,a,*,\n💣,b,,*\n", "row 3, column 1: '💣' is no sign"),
        (",/a/,A,B\nF,a,*,\n,b,,*\n", "row 2, column 1: 'F' is no sign"),
        ("a,A,B\n☞ a,*,\nb,,*\n\nc\n☞ c,,*\n", "row 5: 'c' could be an input or a candidate"),
        (
            "input,output,freq,A,Total\nx,a,1,1,0\nx,b,0,0,1\n",
            "column 5: 'Total' could be a constraint or",
        ),
        ("input,output,Count,B\nx,a,1,0\n", "'Count' could be the frequencies"),
        (",,Weight,B\nx,a,,1\n,b,1,\n", "column 3: 'Weight' could be the frequencies"),
        ("\tA\tB\nA\t1\nB\n", "row 2, column 2: this mark is on the diagonal"),
        ("\tA\tB\tC\nA\t\t1\nB\t\t\t1\nC\t1\n", "circle"),
    ],
)
def test_faults_are_named_in_one_line(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert caught.value.file.endswith("data.txt")
    assert "\n" not in str(caught.value)


def test_a_folder_or_a_missing_file(cli, tmp_path):
    assert "folder" in cli("count", tmp_path, code=2).stderr
    assert "absent.txt: cannot read it" in cli("count", tmp_path / "absent.txt", code=2).stderr


def test_limits(read, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 20)
    with pytest.raises(InputError, match="the limits are"):
        read(TEXT)
    monkeypatch.setattr(files, "MAX_BYTES", 20)
    with pytest.raises(InputError, match="larger than the limit"):
        read(TEXT)


def test_standard_input(cli):
    assert cli("count", "-", "--json", stdin="WeeL\nWLWL\n")["rankings"] == "9"
    assert "standard input, row 2" in cli("count", "-", code=2, stdin="WeeL\nWL\n").stderr


def test_reading_a_small_file_allocates_little(tmp_path):
    (tmp_path / "small").write_bytes(b"WeL")
    tracemalloc.start()
    content, (_, peak) = files.read_bytes(tmp_path / "small"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (content, peak < 2**20) == (b"WeL", True)
