"""Sources from Python, given rankings, and ranking text."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import Constraint, Constraints, ERCSet, InputError, Ranking, Tableau, Tableaux
from otsolve.core.ranking_syntax import parse_chains
from otsolve.formats.loading import load
from tests import strategies

PAT = Tableaux([Tableau("pat", ["pa", "pat"], [[1, 0], [0, 1]], [1, 0])], ["Max", "NoCoda"])
COLUMNS = {
    "input": ["pat", "pat"],
    "output": ["pa", "pat"],
    "winner": [True, False],
    "Max": [1, None],
    "NoCoda": [np.nan, 1.0],
}
CONSTRAINTS = Constraints([Constraint("Max(t)", "Max"), "Align(a,b)", "*a>b", "No Coda"])


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).set_index(["input", "output"]),
        pd.DataFrame(COLUMNS).to_dict("records"),
        [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)],
        {"pat": {"☞ pa": {"Max": 1}, "pat": {"NoCoda": 1}}},
        {"pat": {"pa": {"frequency": 1, "Max": 1}, "pat": {"NoCoda": 1}}},
    ],
)
def test_python_tables(table):
    assert load(table).data == PAT


@pytest.mark.parametrize("source", [3, None, [1, 2], {"input": ["a"], "output": []}, b"WL", {}])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(InputError):
        load(source)


@given(strategies.tableaux(), st.booleans())
def test_tableaux_come_back_from_a_dataframe(tableaux, one_label):
    parts = [
        Tableau("x" if one_label else t.input, t.candidates, t.violations, t.frequencies)
        for t in tableaux
    ]
    tableaux = Tableaux(parts, tableaux.constraints.names)
    assert otsolve.read(tableaux.to_dataframe()) == tableaux


def test_ercs_and_hidden_structure_come_back_from_a_dataframe():
    ercs = ERCSet(["WeL", "eWL"], ["Max", "Dep", "NoCoda"])
    assert otsolve.read(ercs.to_dataframe()) == ercs
    hidden = Tableaux([Tableau("x", ["(a)b", "(ab)"], [[1], [0]], overt=["ab", "ab"])], ["A"])
    assert otsolve.read(hidden.to_dataframe()) == hidden


@pytest.mark.parametrize(
    "text",
    [
        'Max(t) >> {"Align(a,b)", "*a>b"} >> No Coda',
        "max ≫ { Align(a,b), *a>b } » nocoda",
        "Max>{*a>b,\n Align(a,b)}\n > “No Coda”\n",
    ],
)
def test_ranking_text(text):
    assert Ranking.parse(text, CONSTRAINTS).levels == (0b1, 0b110, 0b1000)


@given(st.lists(st.text('ab ,{}>≫;"', min_size=1).map("<{}|".format), min_size=1, unique=True))
def test_a_printed_ranking_parses(names):
    constraints = Constraints(names)
    ranking = Ranking((constraints.everything & 0b11, constraints.everything & ~0b11), constraints)
    assert Ranking.parse(str(ranking), constraints) == ranking


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Max >>", "needs a constraint's name at its end"),
        ("{Max, No Coda >> *a>b", "needs ',' or '}'"),
        ("Max >> No Coda, *a>b >> Align(a,b)", "ambiguous"),
        ("Max >> Coda", "the nearest name is 'No Coda'"),
    ],
)
def test_faulty_ranking_text(text, message):
    with pytest.raises(InputError, match=message):
        parse_chains(text, CONSTRAINTS)


@pytest.mark.parametrize(
    "content",
    [
        "\tNo Coda\tMax\nr\tW\tL\n",
        "\tMax\tAlign(a,b)\t*a>b\tNo Coda\nMax\nAlign(a,b)\n*a>b\nNo Coda\t1\t0\n",
        "LeeW\n",
        "No Coda >> Max\n",
    ],
)
def test_given_files_match_columns_by_name(tmp_path, content):
    path = tmp_path / "given.txt"
    path.write_text(content)
    problem = load(ERCSet([], CONSTRAINTS), given=str(path))
    assert (problem.given.texts, problem.data.paths) == (("LeeW",), (str(path),))


def test_several_givens_add_up():
    givens = ["Max >> No Coda; *a>b > Max", "eWWL", ERCSet(["WL"], ["No Coda", "Align(a,b)"])]
    assert load(ERCSet([], CONSTRAINTS), given=givens).given.texts == (
        "WeeL",
        "LeWe",
        "eWWL",
        "eLeW",
    )
    with pytest.raises(InputError, match="2 letters, not 4"):
        load(ERCSet([], CONSTRAINTS), given="WL")


def test_an_a_priori_table_with_a_repeated_abbreviation_goes_by_position(tmp_path):
    path = tmp_path / "APriori.txt"
    path.write_text("\tId\tId\nId\nId\t1\n")
    ercs = ERCSet([], [Constraint("Ident(a)", "Id"), Constraint("Ident(b)", "Id")])
    assert load(ercs, given=path).given.texts == ("LW",)


def test_errors_after_reading_name_the_file(cli, tmp_path):
    path = tmp_path / "free.txt"
    path.write_text("\t\t\tA\tB\nx\ta\t2\t1\n\tb\t1\t\t1\n")
    assert "free.txt: variation" in cli("count", path, code=2).stderr
    assert "free.txt: there is no constraint" in cli("solve", path, "--faith", "Z", code=2).stderr


def test_a_problem_is_a_source():
    problem = load({"x": {"☞ a": [1, 0, 0], "b": [0, 1, 0]}}, given="C1 >> C3", variation="top")
    assert load(problem) is problem
    more = load(problem, given="C2 >> C3")
    assert (more.given.texts, more.variation) == (("WeL", "eWL"), "top")


def test_columns_are_named_and_ignored_on_the_command_line(cli):
    assert "ROLE=COLUMN" in cli("count", "-", "--column", "UR", stdin="a", code=2).stderr
    twice = cli("count", "-", "--column", "input=1", "--column", "input=2", stdin="a", code=2)
    assert "two columns" in twice.stderr


def test_an_option_that_cannot_apply_is_refused(cases):
    with pytest.raises(InputError, match="ignore= does not apply to a Praat file"):
        load(cases / "praat-markup.OTGrammar", ignore="Max")
