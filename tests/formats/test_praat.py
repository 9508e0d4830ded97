"""Praat's files, checked against Praat itself."""

from dataclasses import replace

import parselmouth
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

import otsolve
from otsolve import ERC, InputError, Ranking, Tableau, Tableaux
from otsolve.formats.files import read_text
from otsolve.formats.loading import load
from otsolve.formats.praat import parse_praat
from tests import strategies
from tests.oracles import naive

GRAMMAR = """File type = "ooTextFile"
Object class = "OTGrammar"
2 constraints
constraint [1]: "Max" 90 101.5 ! 1 "comment"
constraint [2]: "No
""Coda""\" 100 99
1 fixed rankings 2 1
1 tableaus
input [1]: "pat" 3
  candidate [1]: "pa \\-> (pa)" 1.0 0
  candidate [2]: "pat \\-> (pa)t" 0 1
  candidate [3]: "pat \\-> (pat)" 0 2
"""


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "grammar.txt").write_text(GRAMMAR)
    return tmp_path / "grammar.txt"


@settings(max_examples=40)
@given(tableaux=strategies.tableaux(), data=st.data())
def test_praat_picks_the_winners_we_predict(tmp_path_factory, tableaux, data):
    order = data.draw(st.permutations(range(len(tableaux.constraints))))
    path = tmp_path_factory.getbasetemp() / "ours.OTGrammar"
    otsolve.convert(tableaux, path, ranking=Ranking.from_order(order, tableaux.constraints))
    theirs = parselmouth.read(str(path))
    for number, tableau in enumerate(tableaux, 1):
        assert call(theirs, "Get winner", number) - 1 in naive.winners(tableau, order)


@settings(max_examples=40)
@given(tableaux=strategies.tableaux(), data=st.data())
def test_by_default_praat_picks_the_observed_winners(tmp_path_factory, tableaux, data):
    order = data.draw(st.permutations(range(len(tableaux.constraints))))
    marked = []
    for tableau in tableaux:
        winners = naive.winners(tableau, order)
        frequencies = tuple(float(row in winners) for row in range(len(tableau.candidates)))
        marked.append(replace(tableau, frequencies=frequencies))
    fixed = [ERC(1 << order[0], 1 << low) for low in order[1:2]]
    path = tmp_path_factory.getbasetemp() / "fitting.OTGrammar"
    otsolve.convert(Tableaux(marked, tableaux.constraints, fixed), path)
    theirs = parselmouth.read(str(path))
    for number, tableau in enumerate(marked, 1):
        assert call(theirs, "Get winner", number) - 1 in tableau.observed
    values = parse_praat(read_text(path)).grammar.rankings
    assert all(values[order[0]] > values[low] for low in order[1:2])


@pytest.mark.parametrize(
    ("frequencies", "options", "values", "note"),
    [
        ([1, 2], {}, (100, 100), "No single ranking"),
        ([1, 2], {"variation": "top"}, (120, 100), "one of the rankings that fit"),
        ([0, 1], {"given": "B >> A"}, (100, 120), "only the given"),
        ([0, 0], {}, (100, 100), "rule out no ranking"),
        ([0, 1], {"given": "B >> A", "ranking": "A >> B"}, (120, 100), "does not obey"),
    ],
)
def test_a_note_says_what_the_values_fit(tmp_path, frequencies, options, values, note):
    data = Tableaux([Tableau("x", ["a", "b"], [[1, 0], [0, 1]], frequencies)], "AB")
    written = otsolve.convert(data, tmp_path / "x.Collection", **options)
    assert parse_praat(read_text(written.path)).grammar.rankings == values
    assert note in " ".join(written.notes)


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_a_collection_survives_a_passage_through_praat(tmp_path, command):
    tableau = Tableau("mI \\L tʼEp", ['"a" ! b', "sʃ"], [[1, 0], [0, 2]], [0.25, 0])
    ours = Tableaux([tableau], ["Align(a,b)", "*φ"])
    otsolve.convert(ours, tmp_path / "ours.Collection", given="*φ >> Align(a,b)")
    objects = call("Read from file", str(tmp_path / "ours.Collection"))
    assert [thing.class_name for thing in objects] == ["OTGrammar", "PairDistribution"]
    call(objects, command, str(tmp_path / "theirs.txt"))
    problem = load(tmp_path / "theirs.txt")
    assert (problem.data.tableaux, problem.given.texts) == ((tableau,), ("LW",))
    assert problem.constraints == ours.constraints


def test_a_grammar_is_a_stream_of_values(grammar):
    parsed = parse_praat(read_text(grammar)).grammar
    assert (parsed.strategy, parsed.rankings) == ("OptimalityTheory", (90, 100))
    assert parsed.tableaux.constraints.names == ("Max", 'No\n"Coda"')
    assert parsed.tableaux[0].violations.tolist() == [[1, 0], [0, 1], [0, 2]]
    assert (parsed.tableaux[0].observed, load(grammar).given.texts) == ((), ("LW",))


@pytest.mark.parametrize(
    ("pairs", "frequencies"),
    [
        ('"ooTextFile" "PairDistribution" 2 "pat" "pa" 0.5 "pat" "zz" 0', (0.5, 0, 0)),
        ('"ooTextFile" "PairDistribution" 1 "pat" "pat \\-> (pat)" 1/2', (0, 0, 0.5)),
        ('"ooTextFile"\nPairDistribution\n1 pairs\n"unused"\t"pat"\t2\t1\tpat\n', (0, 2, 2)),
        ("input,output,count\npat,pa,3\n", (3, 0, 0)),
    ],
)
def test_winners_come_from_pairs(grammar, tmp_path, pairs, frequencies):
    (tmp_path / "pairs").write_text(pairs)
    assert otsolve.read(grammar, winners=tmp_path / "pairs")[0].frequencies == frequencies


def test_winners_on_the_command_line(cli, grammar, tmp_path):
    pairs = tmp_path / "pairs"
    pairs.write_text("pat\tpa\n")
    assert cli("count", grammar, "--winners", pairs, "--json")["rankings"] == "1"
    pairs.write_text("pat\tpat\n")
    assert "hidden structure" in cli("count", grammar, "--winners", pairs, code=2).stderr
    pairs.write_text("pat\tpit\n")
    assert "pairs: no tableau has" in cli("count", grammar, "--winners", pairs, code=2).stderr


def test_a_grammar_cut_anywhere_is_refused(grammar):
    for end in range(GRAMMAR.index("Object"), len(GRAMMAR) - 1):
        grammar.write_text(GRAMMAR[:end])
        with pytest.raises(InputError):
            otsolve.read(grammar)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"pat" 3', '"pat" 2', "row 12: expected the end"),
        ("1.0 0", "1.0 0 0", "row 10: expected a candidate, not the further number 0"),
        ("1.0 0", "1x 0", "row 10: '1x' is not a number"),
        ("rankings 2 1", "rankings 3 1", "row 7: 3 cannot be a constraint's number"),
        ('"OTGrammar"', '"TextGrid"', "a Praat TextGrid is not"),
    ],
)
def test_faults_are_named(grammar, old, new, message):
    grammar.write_text(GRAMMAR.replace(old, new))
    with pytest.raises(InputError, match=message):
        otsolve.read(grammar)
