"""Which constraints count as faithfulness, and the slips that are reported before an answer."""

import pytest

import otsolve
from otsolve import Constraint, InputError, Tableau, Tableaux
from otsolve.utils.options import as_flags


def faithfulness(tableaux, names):
    constraints = otsolve.read(Tableaux(tableaux, names)).constraints
    return constraints.names_of(constraints.faithfulness)


@pytest.mark.parametrize(
    "name",
    [
        "MAXIO",
        "Identity",
        "Faithfulness",
        "Anchoring",
        "Iᴅᴇɴᴛ",
        "Mᴀx-IO",
        "IDENTVOICE",
        "DEPV",
        "BD-Max(C)",
        "RootLinearity",
        "Id(voi)",
        "IDStr",
        "MaxStressed",
        "Contig",
        "*Map(t,d)",
        "F:Round",
        "Head/Stem-Faith",
    ],
)
def test_names_of_faithfulness(name):
    assert Constraint(name).is_faithfulness


@pytest.mark.parametrize(
    "name",
    [
        "binMaxBranches-phi",
        "matchXPmax-xp",
        "FtBinMax",
        "*Max",
        "NoCoda",
        "Parse-Syll",
        "Mid",
        "Depth",
        "Idle",
        "MaximalOnset",
        "M:Ident",
    ],
)
def test_names_of_markedness(name):
    assert not Constraint(name).is_faithfulness


def test_an_abbreviation_settles_an_unclear_name():
    assert Constraint("Parse", "Max").is_faithfulness
    assert not Constraint("*Coda", "Max").is_faithfulness


def test_what_the_faithful_candidate_violates_is_markedness():
    nupa = Tableau("/nupa/", ["nu.pa", "nu"], [[1, 1, 0], [0, 0, 2]], [1, 0])
    assert faithfulness([nupa], ["MaxOnset", "Max-BR", "Max"]) == ("Max-BR", "Max")
    (warning,) = otsolve.solve(Tableaux([nupa], ["MaxOnset", "NoCoda", "Max"])).warnings
    assert "MaxOnset is taken as markedness" in str(warning)
    assert "'/nupa/'" in str(warning)


def test_what_depends_on_the_input_is_faithfulness_under_any_name():
    ta = Tableau("ta", ["ta", "da"], [[0, 0], [1, 1]])
    da = Tableau("da", ["ta", "da"], [[1, 0], [0, 1]])
    assert faithfulness([ta, da], ["KeepVoice", "NoVoice"]) == ("KeepVoice",)


def test_parse_is_faithfulness_unless_it_asks_for_feet():
    pat = Tableau("pat", ["pat", "pa"], [[0, 1], [1, 0]])
    assert faithfulness([pat], ["Parse", "NoCoda"]) == ("Parse",)
    assert faithfulness([pat], ["Parse", "FtBin"]) == ()


def test_a_doubtful_class_is_asked_for_only_where_it_matters():
    data = Tableaux([Tableau("x", "ab", [[0, 1], [1, 0]], [1, 0])], ["Fill", "Onset"])
    with pytest.raises(InputError, match=r"is 'Fill' faithfulness\?.*faith=\['Fill'\]"):
        otsolve.solve(data)
    with as_flags(), pytest.raises(InputError, match="--faith Fill; if not, --faith none"):
        otsolve.solve(data)
    assert otsolve.solve(data, faith="Fill").mu == 1
    assert otsolve.solve(data, faith="none").mu == 0
    assert otsolve.count(data).rankings == 1


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("faith-in-capitals.txt", ("IDENTVOICE", "Max")),
        ("faith-spelled-out.txt", ("Faithfulness", "Max")),
        ("faith-by-abbreviation.txt", ("Parse", "Fill(Nuc)")),
        ("markedness-named-max.csv", ("Max",)),
    ],
)
def test_classes_in_files(cases, file, expected):
    assert otsolve.solve(cases / file).faithfulness == expected


def test_a_forgotten_winner_is_said_first(cli, cases):
    first = cli("solve", cases / "nasal-winner-forgotten.csv").stdout.splitlines()[0]
    assert first == "Warning: '/əmpat/' has no winner marked, so it was not used."


def test_a_rich_base_is_no_slip():
    assert otsolve.solve(otsolve.example("azba-observed")).warnings == ()


def test_a_bounded_winner_is_shown_with_its_rival(cases):
    solution = otsolve.solve(cases / "nasal-star-forgotten.csv")
    (slip,) = solution.warnings
    assert "məmilih is harmonically bounded by məmpilih" in slip.message
    assert slip.rows[0].candidates == ("məmilih", "məmpilih")
    assert str(solution).index("məmpilih") < str(solution).index("No ranking fits")


def test_no_note_is_hidden():
    data = Tableaux([Tableau("x", "ab", [[0], [1]], [1, 0])], "A", notes=map(str, range(100, 120)))
    assert str(otsolve.solve(data)).count("Note:") == 1
    assert "119" in str(otsolve.solve(data))
