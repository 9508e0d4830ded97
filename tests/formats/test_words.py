"""Word lists as people type them, and systems as a source."""

from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

import otsolve
from otsolve import InputError
from otsolve.examples import example_path
from otsolve.formats.loading import load
from otsolve.systems import System

KOREAN = example_path("korean-system")
CASES = Path(__file__).parents[1] / "cases"
FORMS = [("ta", "ta", 1), ("ada", "ada", 1)]
COUNTED = [("ta", "ta", 3), ("ada", "ada", 12)]
PAIRS = [("da", "ta", 1), ("ata", "ada", 1)]
COUNTED_PAIRS = [("da", "ta", 3), ("ata", "ada", 12)]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def heard(words, system=KOREAN, **options):
    if isinstance(words, str):
        Path("words.txt").write_text(words, "utf-8")
        words = "words.txt"
    data = otsolve.read(system, words=words, **options)
    return [(each.input, each.overt, each.frequency) for each in data.observations]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("ta\nada", FORMS),
        ("\n[ta] \r\n\r\n/ada/\n", FORMS),
        ("|ta|\n|ada|\n", FORMS),
        ("t a\na d a\n", FORMS),
        ("# Monday, at home\nta\nada\n", FORMS),
        ("Word\nta\nada\n", FORMS),
        ("My list\n\nform,gloss\nta,sun\nada,moon\n", FORMS),
        ("1,ta\n2,ada\n", FORMS),
        ("#ta#\n# a d a #\n# ta\n### notes ###\n#####\n#Monday\n", FORMS),
        (".ta.\na.da\n", FORMS),
        ("Word,IPA\nTah,ta\nAddah,ada\n", FORMS),
        ("word,Dutch\nta,zon\nada,maan\n", FORMS),
        ("Spelling\nta\nada\n", FORMS),
        ("#,SR,UR\n1,ta,da\n2,ada,ata\n", PAIRS),
        ("#da# → #ta#\n#ata# → #ada#\n", PAIRS),
        ("IPA,UR,gloss\nta,da,tat\nada,ata,that\n", PAIRS),
        ("ta\n" * 3 + "ada\n" * 12, COUNTED),
        (["ta"] * 3 + ["ada"] * 12, COUNTED),
        ("da,ta\nata,ada,6\nda,ta,2\nata,ada,6\n", COUNTED_PAIRS),
        ("ta\t3\nada\t12\n", COUNTED),
        ("ta\t3.0E+00\nada\t1.2E+01\n", COUNTED),
        ("ta 3\nada 12\n", COUNTED),
        ("t a 3\na d a 12\n", COUNTED),
        ("t a\t3\na d a\t12\n", COUNTED),
        ("ta,1\nada,12\nta,2\n", COUNTED),
        ("count;word\n3;ta\n12,0;ada\n", COUNTED),
        ("word,N\nta,3\nada,12\n", COUNTED),
        ("da,ta\nata,ada\n", PAIRS),
        ("da ta\nata ada\n", PAIRS),
        ("/da/ [ta]\n/ata/ [ada]\n", PAIRS),
        ("/d a/ → [t a]\nata->ada\n", PAIRS),
        ("SR\tUR\nta\tda\nada\tata\n", PAIRS),
        ("da -> ta, 3\nata -> ada, 12\n", COUNTED_PAIRS),
        ("da → ta 3\nata → ada 12\n", COUNTED_PAIRS),
        ("input,output,frequency\nda,ta,3\nata,ada,12\nda,da,0\n", COUNTED_PAIRS),
        ('"ooTextFile"\n"PairDistribution"\n2\n"da" "ta" 3\n"ata" "ada" 12\n', COUNTED_PAIRS),
        (["ta", "ada"], FORMS),
        ({"ta": 3, "ada": 12}, COUNTED),
        ({"da": "ta", "ata": "ada"}, PAIRS),
        ([("da", "ta", 3), ("ata", "ada", 12)], COUNTED_PAIRS),
        (pd.DataFrame({"word": ["ta", "ada"], "count": [3, 12]}), COUNTED),
    ],
)
def test_ways_of_typing_a_list(words, expected):
    assert heard(words) == expected


@pytest.mark.parametrize(
    ("file", "forms"),
    [
        ("spelling-column.tsv", {"tada": 12, "tot": 5, "oda": 7}),
        ("dotted-transcription.csv", {"tada": 12, "oda": 7, "dot": 5}),
        ("edge-marks.txt", {"tat": 1, "dad": 1}),
    ],
)
def test_transcriptions_are_the_forms(file, forms):
    expected = [(form, form, count) for form, count in forms.items()]
    assert heard(CASES / file, CASES / "devoice.toml") == expected


def test_a_spelling_is_no_input():
    solution = otsolve.solve(CASES / "devoice.toml", words=CASES / "spelling-column.tsv")
    assert str(solution.ranking) == "*FinalVoice >> Ident >> *Voice"


def test_a_sparse_column_of_forms_is_named():
    words, system = CASES / "dictionary-sparse-column.csv", CASES / "devoice.toml"
    for column in ({}, {"output": "IPA"}):
        with pytest.raises(InputError, match=r"'Variant' could be forms.*ignore"):
            heard(words, system, column=column)
    assert [word[1] for word in heard(words, system, ignore="Variant")] == ["tada", "dot", "oda"]


def test_a_segment_may_start_with_the_sign_of_a_comment():
    system = System("#a a t", {"C": "t"})
    assert heard("# a list\n#at\nat\n", system) == [("#at", "#at", 1), ("at", "at", 1)]


def test_named_columns():
    words = "old,new,root\ndha,ta,da\natha,ada,ata\n"
    assert heard(words, column={"input": "root", "output": "new"}, ignore="old") == PAIRS
    with pytest.raises(InputError, match="column"):
        heard(words, ignore="stem")


def test_an_encoding_is_that_of_the_list_and_not_of_the_system():
    Path("words.txt").write_text("word,gloss\nta,čaj\nada,žena\n", "cp1250")
    assert heard(Path("words.txt"), encoding="cp1250") == FORMS


def test_digits_are_outputs_only_if_they_spell_forms():
    gordon = example_path("gordon-system")
    assert heard("oo,12\nooo,212\n", gordon) == [("oo", "12", 1), ("ooo", "212", 1)]
    assert heard("word,count\n1o,12\n", gordon) == [("1o", "1o", 12)]
    with pytest.raises(InputError, match="outputs or frequencies"):
        heard("1o,2\no1,12\n", gordon)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ta\naka\n", r"words.txt, row 2.*k"),
        ("da,ta\nata\n", "words.txt, row 2: this row needs an input and an output"),
        ("ta,da,tha,dha\n", "words.txt, row 1, column 4: expected one form to a line"),
        ("da,ta,-1\n", "words.txt, row 1.*negative"),
        ("ta,ta\nta,tata\n", "words.txt, row 2.*tata"),
        ("input,output\n,ta\n", "words.txt, row 2: this row needs an input"),
        ("ta\n#aka#\n", "words.txt, row 2.*k"),
        ("ta\n#N/A\n", "words.txt, row 2.*N/A"),
        ("ta\n#ada\n", "row 2: '#ada' could be a form or a comment"),
        ("12,ta\n3,ada\n", "column 1: .*frequencies or the numbers of rows.*ignore"),
        ("word,Occ\nta,3\n", "'Occ' could be frequencies.*ignore"),
        ("word,heard\nda,ˈta\n", "'heard' could be forms.*output.*ignore"),
        ("source,output\nda,ta\n", "'source' could be forms.*input"),
        ("word,IPA\nda,ta\n", "'word' could be forms"),
        ("UR,SR,also\nda,ta,da\n", "'also' could be forms.*ignore"),
        ("word,IPA\nta,ˈta\n", "'word' could be forms"),
        ("UR,IPA\nta,ˈta\n", "row 2.*none of the segments"),
        ("word,count\nta,3\nada,\n", "row 3: this row needs a frequency"),
        ("word,count\nta,3\nada,NA\n", "row 3: this row needs a frequency"),
        ("word | N\n-|-\nta | 1\n\nword | N\n-|-\nada | 2\n", "2 tables.*sheet"),
        ("word\n", "words.txt: there are no words"),
    ],
)
def test_faults_name_their_place(words, message):
    with pytest.raises(InputError, match=message):
        heard(words)


def test_options_that_do_not_fit_the_source():
    with pytest.raises(InputError, match="needs inputs"):
        otsolve.read(KOREAN)
    with pytest.raises(InputError, match="are for a system"):
        otsolve.read(example_path("korean"), length=3)
    with pytest.raises(InputError, match="length"):
        otsolve.read(KOREAN, length=0)


def test_an_input_has_one_tableau_however_it_comes():
    data = otsolve.read(KOREAN, inputs=["/t a/", "tata"], words=["ta"], length=2)
    assert len(data) == 5 + 25 + 1
    assert data["ta"].observed


def test_contenders_of_one_theory_are_not_taken_for_another():
    cv = example_path("cv-system")
    ot, hg = (load(cv, inputs="VCCVVCCV", framework=name).tableaux for name in ("ot", "hg"))
    assert (len(ot[0].groups()), len(hg[0].groups())) == (10, 12)
    assert load(hg).tableaux == hg
    with pytest.raises(InputError, match="too few"):
        load(ot, framework="hg")


def test_untyped_feet_are_hidden_structure():
    (observation,) = otsolve.read(example_path("feet-system"), words={"LLL": "L L1 L"}).observations
    parses = {observation.tableau.candidates[row] for row in observation.parses}
    assert parses == {"(LL1)L", "L(L1L)"}  # These two bound L(L1)L.


def test_a_word_with_marks_is_its_own_input_without_them():
    assert heard("CV.CVC.\n", example_path("cv-system")) == [("CVCVC", "CVCVC", 1)]
    assert heard("V,∅\n", example_path("cv-system")) == [("V", "", 1)]


def test_a_word_list_is_never_written_over(cli):
    heard("ta\n")
    assert (
        "is an input" in cli("gen", KOREAN, "--words=words.txt", "-o", "words.txt", code=2).stderr
    )
    assert Path("words.txt").read_text() == "ta\n"


def test_a_second_sheet_of_words_is_not_left_out_in_silence(cases, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "words.xlsx") as book:
        book.add_worksheet("Nouns").write_column(0, 0, ["tat", "dat"])
        book.add_worksheet("Verbs").write_column(0, 0, ["tada"])
    data = otsolve.read(cases / "devoice.toml", words=path)
    assert len(data) == 2
    assert "sheet 'Verbs'" in " ".join(data.notes)
