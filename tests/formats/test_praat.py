"""Praat's files, checked against Praat itself."""

import json
import unicodedata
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
from otsolve.formats.praat.markup import plain_text
from otsolve.formats.praat.trigraphs import TRIGRAPHS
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
    values = parse_praat(read_text(path)).grammar.tableaux.values["ranking values"]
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
    assert parse_praat(read_text(written.path)).grammar.tableaux.values["ranking values"] == values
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
    assert (parsed.strategy, parsed.tableaux.values["ranking values"]) == (
        "OptimalityTheory",
        (90, 100),
    )
    assert parsed.tableaux.constraints.names == ("Max", 'No "Coda"')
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
    assert cli("count", grammar, "--winners", pairs, "--json", code=1)["conflict"]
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
        ("1.0 0", "1.0 0 0", "row 10: expected 2 violation counts, not 3"),
        ("1.0 0", "1x 0", "row 10: '1x' is not a number"),
        ("rankings 2 1", "rankings 3 1", "row 7: 3 cannot be a constraint's number"),
        ('"OTGrammar"', '"TextGrid"', "a Praat TextGrid is not"),
    ],
)
def test_faults_are_named(grammar, old, new, message):
    grammar.write_text(GRAMMAR.replace(old, new))
    with pytest.raises(InputError, match=message):
        otsolve.read(grammar)


def test_trigraphs_are_those_of_praat():
    grid = call("Create TextGrid", 0, 1, "tier", "")
    call(grid, "Set interval text", 1, 1, "x".join("\\" + letters for letters in TRIGRAPHS))
    call(grid, "Convert to Unicode")
    assert call(grid, "Get label of interval", 1, 1) == "x".join(TRIGRAPHS.values())
    assert plain_text(r"\ef\~^\:f") == unicodedata.normalize("NFC", "ɛ̃ː")


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        ("P\\s{ARSE}\n(rtr)", "Parse (rtr)"),
        ("Stress-to-\nWeight", "Stress-to-Weight"),
        (r"a\s{N}pa", "aNpa"),
        ("Ident__IO_ %%a%^^h^", "IdentIO ah"),
        (r"\# a#b_c WSP__ \L \zz", r"#a#b_c WSP__ \L \zz"),
        (r"\bss{A}", r"\s{A}"),
    ],
)
def test_markup_as_plain_text(markup, plain):
    assert plain_text(markup) == plain


def test_markup_is_shown_plain_and_accepted_raw(cli, cases, tmp_path):
    path = cases / "praat-markup.OTGrammar"
    data = otsolve.read(path)
    assert (data.constraints.names, data[0].candidates) == (("NoCoda", "Max"), ("nəp", "nə"))
    assert data.constraints.names_of(data.constraints.faithfulness) == ("Max",)
    for given_text in ("NoCoda >> Max", r"N\s{O}C\s{ODA} >> M\s{AX}"):
        assert load(path, given=given_text).given.texts == ("WL",)
    assert "NoCoda" in cli("solve", path, "--given", "NoCoda >> Max").stdout
    assert load(path, faith=r"N\s{O}C\s{ODA}").constraints.faithfulness == 1
    for pair in ("nəp\tnə\n", "n\\swp\tn\\sw\n"):
        (tmp_path / "pairs").write_text(pair, encoding="utf-8")
        assert otsolve.read(path, winners=tmp_path / "pairs")[0].observed == (1,)


def test_raw_spellings_are_accepted_in_claims_inputs_and_side_files(cases, tmp_path):
    path, high, low = cases / "praat-markup.OTGrammar", r"N\s{O}C\s{ODA}", r"M\s{AX}"
    values = {"values": {high: 100, low: 90}}
    texts = f"{high} >> {low}", f"{high}\n{low}", f"{high} = 100, {low} = 90", json.dumps(values)
    for claim in (*texts, [[high], low], values):
        assert otsolve.verify(path, claim).ranking.names == ("NoCoda", "Max")
        assert otsolve.show(path, claim).ranking.names == ("NoCoda", "Max")
    assert [tableau.input for tableau in otsolve.show(path, inputs=r"n\swp").data] == ["nəp"]
    assert load(path, given=otsolve.ERCSet(["WL"], [low, high])).given.texts == ("LW",)
    (tmp_path / "classes").write_text(f"{high}\tF\n{low}\tM\n")
    assert otsolve.read(path, classes=tmp_path / "classes").constraints.faithfulness == 1


def test_praat_learns_from_its_own_pairs_with_a_grammar_that_we_rewrote(tmp_path):
    original = call("Create tongue-root grammar", "Five", "Wolof")
    call(original, "Save as text file", str(tmp_path / "theirs.txt"))
    otsolve.convert(tmp_path / "theirs.txt", tmp_path / "ours.OTGrammar")
    ours = parselmouth.read(str(tmp_path / "ours.OTGrammar"))
    for query in (("Get constraint", 3), ("Get input", 3), ("Get candidate", 3, 2)):
        assert "\\" in call(original, *query)
        assert call(ours, *query) == call(original, *query)
    pairs = call(original, "To PairDistribution", 10, 0.0)
    call([ours, pairs], "Learn", 2.0, "Symmetric all", 1.0, 20000, 0.1, 1, 0.1, "yes", 1)
    assert call([ours, pairs], "Get fraction correct", 0.0, 100) > 0.9


def test_text_that_looks_like_markup_survives(tmp_path):
    data = Tableaux([Tableau(r"a\sw", ["%%a%", "a_b"], [[1], [0]], [1, 0])], [r"M\s{AX}"])
    assert otsolve.read(otsolve.convert(data, tmp_path / "a.Collection").path) == data


def test_other_objects_of_a_collection_are_left_out(cases, tmp_path):
    path = cases / "praat-collection-distributions.txt"
    assert otsolve.count(path).rankings == 1
    assert otsolve.read(path).read.left_out == ("Distributions 'goal'",)
    grammar = call("Create NoCoda grammar")
    objects = [
        call("Create TableOfReal", "before", 2, 2),
        call("Create TextGrid", 0, 1, "tier", ""),
        grammar,
        call(grammar, "Generate inputs", 5),
        call(grammar, "To PairDistribution", 10, 0.0),
    ]
    call(objects, "Save as text file", str(tmp_path / "all.txt"))
    data = otsolve.read(tmp_path / "all.txt")
    assert [len(tableau.observed) for tableau in data] == [1, 1]
    assert [part.split()[0] for part in data.read.left_out] == ["TableOfReal", "Strings", "1"]


def test_one_of_several_grammars_is_chosen_by_name(tmp_path):
    body = '"OTGrammar" "{0}" 1 "{0}" 100 100 0 1 "x" 1 "y" 1/2\n'
    path = tmp_path / "two.txt"
    path.write_text('"ooTextFile" "Collection" 2\n' + body.format("A") + body.format("B"))
    with pytest.raises(InputError, match="several of class OTGrammar: 'A', 'B'"):
        otsolve.read(path)
    data = otsolve.read(path, sheet="B")
    assert (data.constraints.names, data[0].violations.tolist()) == (("B",), [[0.5]])


@pytest.mark.parametrize("strategy", ["HarmonicGrammar", "LinearOT", "PositiveHG", "ExponentialHG"])
def test_the_weights_pick_the_winners_that_praat_picks(tmp_path, strategy):
    rows = ["3 0 0", "0 1 0", "0 0 1"]
    for numbers in ([-1, -2, 3], [0.1, 2, 0.9], [0.5, 1.7, 1.8], [1, -0.5, -3]):
        constraints = " ".join(f'"C{i}" {n} {n} 1' for i, n in enumerate(numbers))
        candidates = " ".join(f'"c" {row}' for row in rows)
        path = tmp_path / "weighted.txt"
        path.write_text(
            f'"ooTextFile"\n"OTGrammar 2"\n<{strategy}> 0 3 {constraints} 0 1 "x" 3 {candidates}\n'
        )
        data = otsolve.read(path)
        penalties = data[0].violations @ data.values["weights"]
        assert penalties[call(parselmouth.read(str(path)), "Get winner", 1) - 1] == min(penalties)


def test_ranking_values_are_kept(grammar):
    assert otsolve.read(grammar).values == {"ranking values": (90, 100)}


def test_a_grammar_that_is_cut_off_anywhere_is_refused(tmp_path):
    text = """"ooTextFile" "OTGrammar 1" <OptimalityTheory> 1 "No Coda" 100 100 0 2
        "pat" 2 "pat" 1 "p a" 0 ! "A comment"
        "ta" 1 "ta" 0"""
    (path := tmp_path / "grammar").write_text(text)
    assert [t.violations.tolist() for t in otsolve.read(path)] == [[[1], [0]], [[0]]]
    for length in range(len('"ooTextFile"'), len(text)):
        path.write_text(text[:length])
        with pytest.raises(InputError, match="cut off"):
            otsolve.read(path)
