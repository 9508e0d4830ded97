"""No count is lost in reading, and a column is left out only if it is known to hold no data."""

import math

import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.answers.remarks import lone_candidates
from otsolve.formats.containers.python_tables import value_rows
from otsolve.formats.grids import Grid
from otsolve.formats.loading import load
from otsolve.formats.tables.layouts import read_grid

HEADER = "input,output,freq,Max,Dep"


def read(text, **options):
    return otsolve.read([line.split(",") for line in text.split("\n")], **options)


def heard(data):
    return [(each.input, each.overt, each.frequency) for each in data.observations]


@pytest.mark.parametrize(
    ("name", "frequencies", "likelihood"),
    [
        ("trial-rows.csv", [(3, 1)], 3 * math.log(0.75) + math.log(0.25)),
        ("homophone-rows.txt", [(60, 20), (20, 60)], 160 * math.log(0.5)),
        ("input-frequency.csv", [(0.9, 0), (0, 0.1)], 0.9 * math.log(0.9) + 0.1 * math.log(0.1)),
    ],
)
def test_every_token_counts(cases, name, frequencies, likelihood):
    assert [t.frequencies for t in otsolve.read(cases / name)] == frequencies
    fit = otsolve.fit(cases / name, grammar="maxent")
    assert fit.log_likelihood == pytest.approx(likelihood)


def test_a_tableau_per_trial_in_a_data_frame():
    trials = [Tableau("i", "abc", [[1, 0], [0, 1], [1, 1]], [n, 1 - n, 0]) for n in (1, 0, 1)]
    frame = Tableaux(trials, ["Max", "Dep"]).to_dataframe()
    assert [t.frequencies for t in otsolve.read(frame)] == [t.frequencies for t in trials]
    assert [t.frequencies for t in otsolve.read(frame.drop(columns="tableau"))] == [(2, 1, 0)]


@pytest.mark.parametrize(
    ("rows", "candidates", "frequency"),
    [
        (["(a),5,1,0", "a(),5,0,1"], 2, 5),
        (["(a),5,1,0", "a(),5,1,0"], 2, 5),
        (["(a),5,1,0", "a(),5,0,1"] * 2, 2, 10),
        (["(a),5,1,0", "a(),2,0,1"], 2, 7),
        (["(a),5,1,0", "(a),5,1,0", "a(),5,0,1"], 3, 5),
        (["(a),5,1,0", "(a),5,1,0", "a(),0,0,1"], 2, 10),
        ([",5,1,0", ",5,0,1"] * 3, 2, 15),
        ([",5,1,0", ",5,1,0", ",5,0,1"], 3, 5),
    ],
)
def test_parses_carry_the_frequency_of_their_form(rows, candidates, frequency):
    data = read("\ni,a,".join(["input,output,hidden,freq,Max,Dep", *rows]))
    assert (len(data[0].candidates), heard(data)) == (candidates, [("i", "a", frequency)])


def test_parses_that_share_a_label_keep_their_frequency_in_a_table(shared):
    praat = shared / "real/praat"
    pairs = praat / "Jarosz_TS1_Dist.txt"
    data = otsolve.read(praat / "Jarosz_TS2000Grammar_secondary.txt", winners=pairs)
    assert heard(otsolve.read(data.to_dataframe())) == heard(data)


def test_an_input_frequency_may_stand_in_the_first_row_alone():
    header = "input,output,prob,tab.prob,Max\n"
    assert heard(read(header + "i,a,0.25,8,1\n,b,0.75,,0")) == [("i", "a", 2), ("i", "b", 6)]
    for rows in "i,a,1,8,1\nj,b,1,,0", "i,a,2,8,1\n,b,6,8,0":
        with pytest.raises(InputError, match=r"'tab\.prob' needs .*ignore="):
            read(header + rows)


def test_the_prior_of_the_maxent_grammar_tool_gives_its_weights(cases, tmp_path):
    fit = otsolve.fit(cases / "maxent-tool-prior.txt", grammar="maxent")
    assert fit.grammar.weights == pytest.approx([1.841818], abs=1e-4)
    text = (cases / "maxent-tool-prior.txt").read_text()
    (tmp_path / "a").write_text(text.replace("mu=0.0", "mu=-2.0"))
    assert otsolve.read(tmp_path / "a").values["mu"] == (2,)


def test_marks_that_are_letters_are_refused(cases):
    with pytest.raises(InputError, match=r"'Edgemost' could be .*a constraint.*ignore="):
        otsolve.read(cases / "edgemost.docx")
    assert len(otsolve.read(cases / "edgemost.docx", ignore="Edgemost").constraints) == 2


def test_a_side_table_gives_no_constraints(cases):
    assert otsolve.read(cases / "side-table.csv").constraints.names == ("NoCoda", "Max")
    assert otsolve.solve(cases / "side-table.csv").status == "inconsistent"


def test_candidates_beside_surface_forms_are_parses(cases):
    data = otsolve.read(cases / "surface-beside-candidate.csv")
    assert [(each.overt, each.parses) for each in data.observations] == [("SAlo", (0, 1))]
    assert data[0].candidates[:2] == ("(SAlo)", "(SA)lo")


def test_a_grammar_without_its_praat_header(cases):
    expected = Tableaux([Tableau("muk", ["muk", "mu"], [[1, 0], [0, 1]])], ["NoCoda", "Max"])
    assert otsolve.read(cases / "jarosz-no-header.txt") == expected


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (f"{HEADER},Edge\ni,a,1,1,0,gr\ni,b,0,0,1,g", 6),
        (f"{HEADER},Edge\ni,a,1,1,0,gr\ni,b,0,0,1,", 6),
        (f"{HEADER},,Edge\ni,a,1,1,0,,gr\ni,b,0,0,1,,g", 7),
        ("input,output,footing,freq,Max,Dep\ni,a,(a),1,1,0\ni,b,(b),0,0,1", 3),
        ("input,footing,output,freq,Max,Dep\ni,(a),a,1,1,0\ni,(b),b,0,0,1", 2),
        (f"{HEADER},,,,Onset\ni,a,1,1,0,,j,c,1\ni,b,0,0,1,,j,d,0", 9),
    ],
)
def test_a_column_that_may_hold_data_is_refused(text, column):
    with pytest.raises(InputError, match=f"column {column}: .*ignore="):
        read(text)
    assert read(text, ignore=column) == read(f"{HEADER}\ni,a,1,1,0\ni,b,0,0,1")


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER},Notes\ni,a,1,1,0,rare\ni,b,0,0,1,odd",
        f"{HEADER},\ni,a,1,1,0,rare\ni,b,0,0,1,odd",
        f"{HEADER},Dialect\ni,a,1,1,0,north\ni,b,0,0,1,north",
        f"{HEADER},Candidate\ni,a,1,1,0,a\ni,b,0,0,1,b",
        f"{HEADER},Max*w\ni,a,1,1,0,3\ni,b,0,0,1,0",
        "input,Dialect,output,freq,Max,Dep\ni,north,a,1,1,0\n,,b,0,0,1",
    ],
)
def test_a_column_that_holds_no_data_is_left_out(text):
    data = read(text)
    assert data == read(f"{HEADER}\ni,a,1,1,0\ni,b,0,0,1")
    assert len(data.read.left_out) == 1


@pytest.mark.parametrize("title", ["Onset", "Edge"])
@pytest.mark.parametrize("cell", ["1²", "²", "1₂", "1^{2}"])
def test_a_note_mark_is_no_digit(title, cell):
    with pytest.raises(InputError, match="column 6"):
        read(f"{HEADER},{title}\ni,a,1,1,0,{cell}\ni,b,0,0,1,0")


def test_untitled_winners_before_the_candidates_are_not_taken_for_row_numbers():
    with pytest.raises(InputError, match="column 2"):
        read("input,,output,Max,Dep\ni,1,a,1,0\ni,,b,0,1")


def test_a_last_candidate_without_a_form_is_no_footer_of_a_sheet():
    rows = [HEADER.split(","), ["i", "a", 1, 1, 0], ["", "b", 0, 0, 1], ["", "", 0, 2, 0]]
    with pytest.raises(InputError, match="this row has no candidate"):
        read_grid(Grid(value_rows(rows), name="Sheet1"))


def test_a_tableau_with_one_candidate_is_a_slip():
    data = read(f"{HEADER}\ni,a,1,1,0\ni,b,0,0,1\nj,c,1,0,1")
    (slip,) = lone_candidates(load(data))
    assert slip.message.startswith("'j' has only one candidate")
