"""Answers say truly what they rest on, take other programs' files, and refuse idle options."""

import zipfile
from itertools import combinations
from pathlib import Path

import networkx as nx
import pytest

import otsolve
from benchmarks import families
from otsolve import InputError
from otsolve.grammars import Grammar, MaxEnt
from otsolve.systems import System
from tests import shell

CASES = Path(__file__).parents[1] / "cases"
CODA = {"pat": {"☞ pa": {"Max": 1}, "pat": {"NoCoda": 1}, "pata": {"Dep": 1}}}
WEIGHTS = {"weights": {"Max": 0, "NoCoda": 9, "Dep": 9}, "framework": "maxent"}
DEVOICING = """
[segments]
t = "-son -voice"
d = "-son +voice"
a = "+son +voice"
[gen]
change = ["voice"]
[constraints]
"*D#" = "d #"
Ident = "[αvoice] > [-αvoice]"
"""


def saved(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_a_grammar_of_ones_own_gets_all_the_candidates_unless_it_asks_for_fewer():
    system = System(
        segments={"t": "-son -voice", "d": "-son +voice", "a": "+son +voice"},
        gen={"change": ["voice"]},
        constraints={"*D#": "d #", "Ident": "[αvoice] > [-αvoice]"},
    )
    maxent = MaxEnt([1, 0.5], system.constraints)

    class Same(Grammar):
        constraints = system.constraints

        def probabilities(self, table):
            return maxent.probabilities(table)

    class Fewer(Same):
        needs = "ot"

    words = [["dad", "dat", 6], ["dad", "dad", 4]]
    for grammar in maxent, Same():
        verdict = otsolve.verify(system, grammar, words=words)
        assert not verdict.consistent
        assert [round(each.rate, 3) for each in verdict.rates] == [0.235, 0.387]
    shown = [otsolve.show(system, g, words=words).data for g in (maxent, Same(), Fewer())]
    assert [len(each.table) for each in shown] == [4, 4, 2]


def test_weights_under_the_names_that_r_gives():
    verdict = otsolve.verify(CASES / "r-names.csv", CASES / "r-names.model")
    assert verdict.consistent
    assert verdict.grammar.by_name()["*VoicedObs"] == pytest.approx(0.220540761)


@pytest.mark.parametrize(
    "claim",
    [
        "$weights\nX...hi. X...hi..1 a.b.1 a.b X2nd NA. X.ŋ\n1 2 3 4 5 6 7\n",
        '"","weight"\n"X...hi..1",2\n"X...hi.",1\n"a.b",4\n"a.b.1",3\n"X2nd",5\n"NA.",6\n"X.ŋ",7\n',
    ],
)
def test_names_that_r_spells_alike_are_numbered_with_the_valid_one_first(claim):
    names = ["*[+hi]", "*[-hi]", "a-b", "a.b", "2nd", "NA", "*ŋ"]
    data = otsolve.Tableaux([otsolve.Tableau("i", "xy", [[0] * 7, [1] * 7], [1, 0])], names)
    assert list(otsolve.verify(data, claim, framework="hg").grammar.weights) == [*range(1, 8)]


def test_the_file_of_otsofts_gla_may_hold_weights(tmp_path):
    data, weights = CASES / "r-names.csv", CASES / "glaMostRecentRankingValues.txt"
    assert otsolve.verify(data, weights, framework="maxent").consistent
    assert otsolve.verify(data, weights, framework="ot").noise == 2
    with pytest.raises(InputError, match="do not say what they are"):
        otsolve.verify(data, weights)
    values = "*Coda\t99\nMax-IO\t101\nIdent(voice)\t98\n*VoicedObs\t100\n"
    assert otsolve.verify(data, saved(tmp_path, weights.name, values)).noise == 2


def test_each_listed_overt_form_finds_its_tableau():
    found = otsolve.solve(CASES / "overt-list.OTGrammar", winners=CASES / "overt-list.txt")
    assert str(found.ranking) == "Trochee >> Iamb"


@pytest.mark.parametrize("text", ["mu\nlop\nmu\n", "output,frequency\nmu,2\nlop,1\n"])
def test_overt_forms_are_counted(tmp_path, text):
    data = otsolve.read(CASES / "typology-data.csv", winners=saved(tmp_path, "heard.txt", text))
    assert [tableau.frequencies for tableau in data] == [(0, 2), (1, 0)]


@pytest.mark.parametrize(
    ("form", "cause"), [("pat", "candidate of 'pat', 'pad'"), ("bat", "has the candidate 'bat'")]
)
def test_an_overt_form_needs_exactly_one_input(tmp_path, form, cause):
    data = {"pat": {"pat": {}, "pad": {"Id": 1}}, "pad": {"pat": {"Id": 1}, "pad": {}}}
    with pytest.raises(InputError, match=cause):
        otsolve.read(data, winners=saved(tmp_path, "heard.txt", form))


def test_listed_winners_keep_their_number_of_tokens(tmp_path):
    twice = otsolve.Tableaux([otsolve.Tableau("i", "ab", [[0], [1]])] * 2, ["C"])
    data = otsolve.read(twice, winners=saved(tmp_path, "heard.txt", "i\ta\t6\n"))
    assert [each.frequency for each in data.observations] == [3, 3]
    parses = saved(tmp_path, "heard.txt", "mulo\t(MU)lo\t3\nmulo\t(MUlo)\t2\n")
    data = otsolve.read(CASES / "tie-parse.csv", winners=parses)
    assert [each.frequency for each in data.observations] == [5]


def test_a_list_of_languages():
    verdict = otsolve.verify(CASES / "typology-data.csv", CASES / "typology-list.csv")
    assert (verdict.consistent, verdict.actual) == (True, {"languages": 2})
    assert not verdict.warnings


def test_a_list_of_languages_is_right_only_if_it_is_the_typology():
    gang = {"one": {"a": {"A": 1}, "b": {"B": 1}}, "two": {"c": {"A": 1}, "d": {"B": 2}}}
    rows = ["a,c,OT+HG", "b,d,OT+HG", "b,c,HG", "b,c,OT+HG", "a,d,HG", "a,d,OT+HG"]
    lists = [chosen for size in (2, 3) for chosen in combinations(rows, size)]
    right = [
        chosen
        for chosen in lists
        if otsolve.verify(gang, "\n".join(["one,two,solution", *chosen])).consistent
    ]
    assert right == [tuple(rows[:2]), tuple(rows[:3])]
    notes = otsolve.verify(gang, "language,two,one\n1,c,a\n2,d,a").notes
    assert notes == ("Listed, but not predicted: 'a, d'.", "Predicted, but not listed: 'b, d'.")
    with pytest.raises(InputError, match="no column for the input 'two'"):
        otsolve.verify(gang, "language,one\n1,a")
    with pytest.raises(InputError, match="'two' has no candidates named 'x'"):
        otsolve.verify(gang, "language,one,two\n1,a,x")


def test_given_rankings_are_not_credited_to_the_data(tmp_path):
    given = "Dep >> NoCoda"
    page = otsolve.report(CODA, given=given).html
    assert "given rankings are considered: Dep ≫ NoCoda." in page
    assert page.count("the data and the given rankings force") == 2
    assert "the data force" not in page
    assert "the given rankings force" not in otsolve.report(CODA).html
    assert "Solid lines rest on the given" in str(otsolve.show(CODA, solve=True, given=given))
    assert "given" not in str(otsolve.show(CODA, solve=True))
    verdict = otsolve.verify(CODA, "Dep >> NoCoda >> Max", given=given)
    assert "3 forced by the data and the given rankings" in str(verdict)


@pytest.mark.parametrize("kind", ["hasse", "antimatroid", "torder", "typohedron"])
def test_a_graph_names_the_given_rankings(tmp_path, kind):
    graph = otsolve.graph(CODA, kind=kind, given="Dep >> NoCoda")
    graph.save(tmp_path / "g.dot")
    graph.save(tmp_path / "g.graphml")
    assert "Dep ≫ NoCoda" in str(graph).partition("Given rankings:")[2].splitlines()[0]
    assert "Given rankings: Dep ≫ NoCoda" in graph.to_svg()
    assert "Given rankings: Dep ≫ NoCoda" in (tmp_path / "g.dot").read_text("utf-8")
    assert nx.read_graphml(tmp_path / "g.graphml").graph["given"] == "Dep ≫ NoCoda"
    assert "Given" not in otsolve.graph(CODA, kind=kind).to_svg()


@pytest.mark.parametrize(
    ("command", "arguments", "options"),
    [
        ("show", (CODA, WEIGHTS), {"given": "Dep >> Max"}),
        ("show", (CASES / "typology-data.csv",), {"given": "NoCoda >> Max"}),
        ("count", (CODA,), {"error": 0.05}),
        ("sample", (CODA,), {"burn_in": 0}),
        ("sample", (CODA,), {"steps": 5, "method": "exact"}),
        ("verify", (CODA, WEIGHTS), {"objective": "mu"}),
        ("verify", (CODA, WEIGHTS), {"given": "Dep >> Max"}),
        ("verify", (CODA, "Dep >> Max"), {"objective": "mu"}),
        ("verify", (CODA, 2), {"objective": "mu"}),
        ("verify", (CODA, 2), {"restrictive": True}),
        ("verify", (CODA, "LWe LeW"), {"restrictive": True}),
        ("verify", (CODA, "Dep >> NoCoda >> Max"), {"tolerance": 0}),
        ("report", (CASES / "typology-data.csv",), {"objective": "mu"}),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(command, arguments, options):
    with pytest.raises(InputError, match=f"^{next(iter(options))}="):
        getattr(otsolve, command)(*arguments, **options)


def test_an_option_may_bear_on_only_one_of_the_claims():
    assert otsolve.verify(CODA, 2, "Dep >> NoCoda >> Max", objective="mu").consistent


def test_a_stopped_count_advises_an_estimate_only_if_there_can_be_one():
    hard = families.disjunctive(63, 70, 1)
    assert "Try approximate=True for" in str(otsolve.count(hard, time_limit=0.2))
    assert "in place of the SAT count" in str(otsolve.count(hard, check=True, time_limit=0.2))
    rows = [text + "e" * 1000 for text in hard.texts] + ["W" + "e" * 62 + "L" * 1000]
    stopped = otsolve.count(rows, time_limit=1)
    assert stopped.bounds
    assert "approximate" not in str(stopped)
    with pytest.raises(InputError, match="estimates are limited"):
        otsolve.count(rows, approximate=True)


def test_json_has_no_format():
    code, printed = shell.run("otsolve count -e WL --json --format latex")
    assert code == 2
    assert "not both" in printed


def test_no_saved_file_has_a_folder_of_the_users(tmp_path):
    folder = tmp_path / "Confidential"
    folder.mkdir()
    words = {"words": saved(folder, "words.txt", "dat\n")}
    winners = {"winners": saved(folder, "winners.txt", "muk\tmu\n")}
    table = saved(folder, "data.csv", (CASES / "typology-data.csv").read_text("utf-8"))
    suffixes = {
        otsolve.report: ["html"],
        otsolve.show: ["html", "tex", "md", "docx"],
        otsolve.graph: ["svg", "dot", "graphml"],
        otsolve.convert: ["txt", "xlsx", "OTGrammar", "cnf"],
        otsolve.typology: ["csv", "jsonl"],
    }
    for source, reading in (saved(folder, "system.toml", DEVOICING), words), (table, winners):
        given = saved(folder, "given.txt", "*D# >> Ident" if reading is words else "NoCoda >> Max")
        for command, own in suffixes.items():
            for suffix in own:
                command(source, output=(output := folder / f"out.{suffix}"), given=given, **reading)
                content = output.read_bytes()
                if zipfile.is_zipfile(output):
                    with zipfile.ZipFile(output) as archive:
                        content = b"".join(map(archive.read, archive.namelist()))
                assert b"Confidential" not in content, (command, suffix)
