"""Systems as the source of every command, and the commands ``gen`` and ``audit``."""

import random
import tomllib
from dataclasses import replace
from itertools import permutations
from math import comb
from pathlib import Path

import pytest

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.encoding.sat import SATSolver
from otsolve.examples import example_path
from otsolve.systems import System
from otsolve.utils.errors import Stop, Stopped
from tests.api.test_contract import NEEDED

CASES = Path(__file__).parents[1] / "cases"
KOREAN_WORDS = ["ta", "tha", "ada", "atha", "at", "tada", "tatha", "thada", "thatha", "tat", "that"]
PUBLISHED = [
    ("otsoft/HayesPseudoKorean.txt", "korean"),
    ("otsoft/HayesPseudoKorean-RichBase.txt", "korean"),
    ("otsoft/Vesik_Fin_LFCD.txt", "vesik"),
    ("otsoft/Vesik_NEst_LFCD.txt", "vesik"),
    ("otsoft/Vesik_SSeto_LFCD.txt", "vesik"),
    ("praat/Jarosz_TS2000Grammar_secondary.txt", "feet"),
]


def system(name):
    return example_path(f"{name}-system")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", NEEDED)
def test_every_command_takes_a_system(name):
    options = NEEDED[name] | {"words": ["ta", "ada"], "length": 2}
    if name == "verify":
        options["claim"] = "{Agree, IdOnsLar} >> *Lar >> IdLar"
    if name == "sample":
        options["seed"] = 0
    if name == "online":
        del options["words"]
    sources = system("lombardi"), otsolve.example("lombardi-system")
    first, second = (getattr(otsolve, name)(source, **options) for source in sources)
    assert first.to_json() == second.to_json()
    assert first.read.inputs == 3 + 9 + (name != "online")
    assert "up to 2 segments" in str(first.read)


def test_a_system_predicts_the_inputs_that_are_given(cli):
    korean, heard = system("korean"), [("ta", "ta", 3), ("tha", "tha", 1), ("tha", "ta", 1)]
    otsolve.write(otsolve.read(korean, words=heard, framework="maxent"), "heard.txt")
    answer = cli(
        "fit", "heard.txt", "--grammar", "maxent", "--predict", korean, "--input", "ada", "--json"
    )
    expected = otsolve.read(korean, inputs="ada", framework="maxent")
    assert (
        answer["prediction"]
        == (otsolve.fit("heard.txt", grammar="maxent", predict=expected).to_json()["prediction"])
    )
    both = otsolve.fit(korean, grammar="maxent", words=iter(heard), inputs="ada", predict=korean)
    assert [tableau.input for tableau in both.prediction.tableaux] == ["ta", "tha", "ada"]
    with pytest.raises(InputError, match="a system needs inputs"):
        otsolve.fit("heard.txt", grammar="maxent", predict=korean)


def test_a_feature_typology_is_a_system(cli):
    path = example_path("azba-features")
    assert otsolve.typology(path).count == 10
    assert otsolve.solve(path, words=["pa", "ba", "sa", "apsa", "absa"]).status == "optimal"
    (tableau,) = cli("gen", path, "--input", "za", "--json")["tableaux"]
    assert tableau["candidates"] == ["sa", "za"]


@pytest.mark.parametrize(("length", "size"), [(3, 23), (4, 48), (5, 118), (6, 287)])
def test_korean_inventories(length, size):
    solution = otsolve.solve(system("korean"), words=KOREAN_WORDS, length=length)
    assert (solution.status, len(solution.inventory), solution.mu) == ("optimal", size, 3)
    shorter = otsolve.solve(system("korean"), words=KOREAN_WORDS, length=length - 1)
    base = solution.to_json()["base"]
    assert (base["length"], base["shorter_ranking"]) == (length, shorter.to_json()["strata"])
    assert base["same_ranking"] == (shorter.ranking == solution.ranking)
    assert len(str(solution).splitlines()) < 100


def test_a_base_that_is_too_short_is_noticed():
    # Either faithfulness constraint keeps [da]. The first also admits [d], and the second [ada].
    constraints = {"Short": "d > t / # _ a? #", "Onset": "d > t / _ a", "*d": "d"}
    segments = {"t": "-voice -son", "d": "+voice -son", "a": "+son"}
    made = System(segments, constraints, gen={"change": ["voice"]})
    three, four = (otsolve.solve(made, words=["da"], length=length) for length in (3, 4))
    assert (three.language.base.same_ranking, three.language.base.same_outputs) == (False, False)
    assert "another ranking, so try length=4" in str(three)
    assert four.language.base.same_ranking


def test_a_feature_table_is_found_beside_its_system_and_never_written_over(cli):
    Path("mine").mkdir()
    Path("mine/f.txt").write_text("\tvoice\nt\t-\nd\t+\n")
    text = 'features = "f.txt"\ngen.change = ["voice"]\n[constraints]\nNoD = "d"\n'
    Path("mine/s.toml").write_text(text)
    assert otsolve.read("mine/s.toml", inputs="d")[0].candidates == ("t",)
    assert (
        "is an input" in cli("gen", "mine/s.toml", "--input=d", "-o", "mine/f.txt", code=2).stderr
    )


@pytest.mark.parametrize(("length", "size"), [(3, 296), (4, 1530)])
def test_finnish_inventories(shared, length, size):
    words = [each.overt for each in otsolve.read(shared / "real" / PUBLISHED[2][0]).observations]
    text = system("vesik").read_text("utf-8").replace("[gen]", '[gen]\nbase = "[+syl]*"')
    Path("vowels.toml").write_text(text, "utf-8")
    assert len(otsolve.solve("vowels.toml", words=words, length=length).inventory) == size


def test_gen_has_a_row_for_each_violation_vector(cli):
    text = system("cv").read_text("utf-8")
    answer = cli("gen", "-", "--input", "VC", "--input", "CCVVC", "--json", stdin=text)
    assert answer["constraints"] == ["Onset", "NoCoda", "Max", "DepV", "DepC"]
    assert [len(tableau["violations"]) for tableau in answer["tableaux"]] == [8, 12]
    (every,) = cli("gen", system("korean"), "--input", "tata", "--all", "--json")["tableaux"]
    assert len(every["candidates"]) == 16
    assert "not a system" in cli("gen", example_path("dutch"), code=2).stderr


def test_gen_writes_what_every_command_reads(cli):
    cli("gen", system("gordon"), "--length", 8, "-o", "gordon.txt")
    assert otsolve.typology("gordon.txt", count_only=True).count == 302


@pytest.mark.parametrize("name", ["cv", "dutch", "feet", "ilokano"])
def test_generated_files_pass_their_own_audit(name):
    made = otsolve.gen(system(name), length=3, output="made.txt")
    assert (
        otsolve.read("made.txt").table.violations.tolist()
        == made.tableaux.table.violations.tolist()
    )
    assert not otsolve.audit("made.txt", system(name)).refuted


def test_show_generates_the_inputs_that_it_shows():
    shown = otsolve.show(system("korean"), words=KOREAN_WORDS, inputs="d a", solve=True)
    (tableau,) = shown.to_json()["tableaux"]
    assert [tableau["candidates"][row] for row in tableau["optimal"]] == ["ta"]


def check_planted_slips(data, name):
    """Change a cell in some tableaux, and take a contender from others."""
    rng, cells, dropped, tableaux = random.Random(0), set(), set(), list(data)
    for turn, position in enumerate(rng.sample(range(len(data)), min(len(data), 16))):
        t = data[position]
        if turn % 2:
            marks = t.violations.copy()
            row, column = map(rng.randrange, marks.shape)
            marks[row, column] += -1 if marks[row, column] else 1
            tableaux[position] = replace(t, violations=marks)
            cell = marks[row, column], t.violations[row, column]
            cells.add((t.input, t.candidates[row], data.constraints.names[column], *cell))
        elif losers := [r for r in otsolve.logic.contenders(t) if not t.frequencies[r]]:
            lost = t.violations[rng.choice(losers)]
            rows = (t.violations != lost).any(axis=1).nonzero()[0]
            if len(rows):
                labels, counts = zip(
                    *((t.candidates[r], t.frequencies[r]) for r in rows), strict=True
                )
                tableaux[position] = Tableau(t.input, labels, t.violations[rows], counts)
                dropped.add((t.input, tuple(lost)))
    found = otsolve.audit(Tableaux(tableaux, data.constraints), system(name))
    assert cells
    assert dropped
    assert {tuple(vars(each).values()) for each in found.miscounts} == cells
    assert {(each.input, each.violations) for each in found.missing} == dropped


@pytest.mark.parametrize(("file", "name"), PUBLISHED)
def test_audit_of_published_files(shared, file, name):
    data = otsolve.read(shared / "real" / file)
    found = otsolve.audit(data, system(name))
    assert (found.miscounts, found.missing, found.ungenerated) == ((), (), ())
    assert found.consistent
    check_planted_slips(replace(data, tableaux=data.tableaux[:30]), name)


def test_audit_of_a_bundled_file(cli):
    cli("audit", example_path("azba-observed"), "--system", system("azba"))
    check_planted_slips(otsolve.example("azba-observed"), "azba")


def test_ilokano_lacks_a_fatal_contender(shared, cli):
    data = otsolve.read(shared / "real/otsoft/IlokanoHiatusResolution.txt")
    spelling = str.maketrans("?w", "ʔj")
    cut = (
        Tableau(vowels, [c.translate(spelling) for c in t.candidates], t.violations, t.frequencies)
        for vowels, t in zip(["ie", "ea", "ae"], data, strict=True)
    )
    otsolve.write(Tableaux(cut, data.constraints), "cut.txt")
    answer = cli("audit", "cut.txt", "--system", system("ilokano"), "--json", code=1)
    assert [(m["input"], m["candidate"], m["beats"]) for m in answer["missing"]] == [
        ("ae", "aj", "a.ʔe")
    ]
    assert (len(answer["miscounts"]), answer["consistent"]) == (1, False)
    printed = cli("audit", "cut.txt", "--system", system("ilokano"), code=1).stdout
    assert printed.startswith("Missing contenders that beat an observed winner")
    assert "No ranking survives" in printed


def test_audit_under_a_given_ranking():
    typed = {"tad": {"☞ tad": {"*Lar": 1, "IdLar": 0}, "tada": {"*Lar": 1, "IdLar": 1}}}
    for ranking, beaten in [("*Lar >> IdLar", "tad"), ("IdLar >> *Lar", None)]:
        found = otsolve.audit(typed, system("lombardi"), ranking=ranking)
        assert [(each.candidate, each.beats) for each in found.missing] == [("tat", beaten)]
        assert [each.candidate for each in found.ungenerated] == ["tada"]
        assert found.consistent


def test_audit_needs_every_constraint_defined():
    with pytest.raises(InputError, match="does not define 'Onset'"):
        otsolve.audit({"ta": {"ta": {"Onset": 0, "IdLar": 0}}}, system("lombardi"))


def tying_system():
    """Any one of many segments may go, so that the outputs of a long input tie."""
    constraints = {"*Long": "[] [] [] [] [] [] []", "Max": "[] > 0"}
    return System(list("abcdefghijklmnopqrstuvwxyz"), constraints, gen={"delete": "[]"})


def test_an_inventory_counts_every_tied_output():
    options = {"inputs": "abcdefghij", "given": "*Long >> Max"}
    solution = otsolve.solve(tying_system(), objective="language", **options)
    assert (len(solution.inventory), solution.status) == (comb(10, 6), "optimal")
    assert "(210 outputs)" in str(otsolve.gen(tying_system(), inputs="abcdefghij"))


def test_too_many_ties_leave_rankings_exact_and_inventories_refused():
    long = "abcdefghijklmnopqrstuvwxyz"
    assert otsolve.typology(tying_system(), inputs=long).count == 2
    with pytest.raises(InputError, match="too many tie"):
        otsolve.solve(tying_system(), inputs=long, objective="language")
    with pytest.raises(InputError, match="too many tie"):
        otsolve.typology(tying_system(), inputs=long, by="inventory")
    with pytest.raises(InputError, match="too many tie"):
        otsolve.fit(tying_system(), words={long: "abcdef"}, grammar="stochastic")


def test_two_observed_parses_are_one_surface_form():
    words = [("CVCV", "CV.CV", 3), ("CVCV", "CVC.V", 1)]
    found = otsolve.solve(system("cv"), words=words, length=4, variation="top").inventory
    assert set(found) == set(otsolve.solve(system("cv"), words=["CVCV"], length=4).inventory)


def test_overt_forgets_the_marks_of_a_word_list():
    words = [("CVCV", "CV.CV", 3), ("CVCV", "CVC.V", 1)]
    tableaux = otsolve.read(system("cv"), words=words, overt=True)
    assert [(each.overt, each.frequency) for each in tableaux.observations] == [("CVCV", 4)]
    assert not tableaux.notes


def test_words_that_can_be_read_once_serve_for_weights_too(cli):
    Path("weights.csv").write_text("constraint,weight\nOnset,2\nNoCoda,3\nMax,2\nDepV,3\nDepC,1\n")
    arguments = system("cv"), "--words", "-", "--claim", "weights.csv", "--json"
    assert cli("verify", *arguments, stdin="CVC,CV\n")["consistent"]
    assert not otsolve.verify(system("cv"), "weights.csv", words=iter(["CVC"])).consistent


def test_maxent_is_told_if_an_unmarked_file_seems_to_have_only_contenders():
    words = [("tad", "tat", 3), ("tad", "tad", 1)]
    otsolve.gen(system("lombardi"), words=words).to_dataframe().to_csv("few.csv", index=False)
    otsolve.gen(system("lombardi"), words=words, output="all.csv", all=True)
    assert "harmonically bounded" in " ".join(otsolve.fit("few.csv", grammar="maxent").notes)
    assert "harmonically bounded" not in " ".join(otsolve.fit("all.csv", grammar="maxent").notes)


def test_segments_with_equal_features_do_not_become_each_other():
    solution = otsolve.solve(CASES / "twins.toml", words=CASES / "twins.txt")
    assert solution.ranking.strata == (("*ti",), ("Ident",))


def test_no_warning_is_belied_by_an_input_that_is_only_shown():
    source, words = CASES / "false-warning.toml", CASES / "false-warning.txt"
    assert not otsolve.show(source, words=words, solve=True, inputs="ata").warnings
    (warning,) = otsolve.show(source, words=words, solve=True, inputs="ta").warnings
    assert str(warning) == "No contender violates '*VTV'."


def test_ties_that_only_the_longest_inputs_decide_call_for_a_longer_base():
    declared = tomllib.loads((CASES / "shorter-base.toml").read_text(encoding="utf-8"))
    for order in permutations(declared["constraints"].items()):
        made = System.from_dict(declared | {"constraints": dict(order)})
        solution = otsolve.solve(made, words=CASES / "shorter-base.txt", length=4)
        assert "so try length=5" in str(solution)


@pytest.mark.parametrize(
    ("patterns", "words", "length"),
    [
        (["d #", "t a", "a d a", "d ... d", "t"], ["da", "ada"], 3),
        (["d > t", "d > t / # _", "d t", "t > d", "a t a"], ["dad", "ta"], 3),
        (["d", "d t", "d ... d", "a t", "# d"], ["ada", "ad"], 4),
    ],
)
def test_advice_on_the_base_is_the_same_whichever_optimum_is_found(patterns, words, length):
    segments = {"t": "-son -voice", "d": "-son +voice", "a": "+son +voice"}
    advice = set()
    for order in list(permutations(patterns))[::7]:
        made = System(segments, {each: each for each in order}, gen={"change": ["voice"]})
        advice.add("so try" in str(otsolve.solve(made, words=words, length=length)))
    assert len(advice) == 1


@pytest.mark.parametrize("suffix", ["txt", "csv", "xlsx", "Collection"])
def test_written_parses_are_read_back(suffix):
    otsolve.gen(system("feet"), words=[("LL", "L1L")], length=2, output=f"feet.{suffix}")
    found = otsolve.audit(f"feet.{suffix}", system("feet"))
    assert found.miscounts == found.missing == found.ungenerated == ()
    assert otsolve.solve(f"feet.{suffix}").parses[0].parse in ("(L1)L", "(L1L)")


def test_a_constraint_that_gen_cannot_violate_is_named():
    forgetful = System("t a", {"Max": "[] > 0", "Dep": "0 > a"}, gen={"insert": "a"})
    assert otsolve.gen(forgetful, inputs="a").notes[0].startswith("Nothing can violate 'Max':")


def test_a_limit_while_a_conflict_is_minimised_leaves_a_larger_one(monkeypatch):
    words = [("LL", "L1L"), ("LLL", "L1LL"), ("LLLL", "LLLL1"), ("LH", "LH1")]
    assert len(otsolve.solve(system("feet"), words=words).conflict.origins) == 2

    def stop(*_):
        raise Stopped(Stop.TIME)

    monkeypatch.setattr(SATSolver, "model", stop)
    solution = otsolve.solve(system("feet"), words=words)
    assert (solution.status, len(solution.conflict.origins)) == ("inconsistent", 4)
    assert "minimal" not in str(solution)


@pytest.mark.parametrize(
    ("command", "options"), [("show", {}), ("typology", {}), ("typology", {"framework": "hg"})]
)
def test_the_empty_output_is_printed_as_a_sign(command, options):
    assert "∅" in str(getattr(otsolve, command)(system("cv"), inputs="V", **options))


def test_audit_adds_the_constraints_that_a_tableau_omits():
    typed = {"bɛd": {"☞ bɛt": {"Ident(voice)": 1}, "bɛd": {"*VoicedCoda": 1}}}
    found = otsolve.audit(typed, system("dutch"))
    assert found.consistent
    assert not found.miscounts
    assert "bɛ" in [each.candidate for each in found.missing]
    assert not any(each.beats for each in found.missing)
    assert set(found.mended.constraints.names) == set(otsolve.example("dutch").constraints.names)


def test_audit_finds_an_untyped_form_that_ties_with_the_winner():
    system = otsolve.systems.System(
        segments="p a i", gen={"insert": "{a, i}"}, constraints={"Dep": "0 > []", "NoCoda": "p #"}
    )
    typed = {"ap": {"☞ apa": {"Dep": 1}, "ap": {"NoCoda": 1}}}
    audit = otsolve.audit(typed, system)
    assert [(each.candidate, each.beats) for each in audit.missing] == [("api", None)]
    assert "'ap → api'" in str(audit.warnings)
