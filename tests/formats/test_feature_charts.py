"""Feature charts as people save them, and segments as people type them."""

from pathlib import Path

import pytest

import otsolve
from otsolve import InputError
from otsolve.systems import System

CASES = Path(__file__).parents[1] / "cases"
CHART = "symbol,voice,son\nt,-,-\nd,+,-\na,+,+\n"
CONSTRAINTS = '[constraints]\n"*Voice" = "[+voice]"\n"*Obstruent" = "[-son]"\n'


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "system").mkdir()
    monkeypatch.chdir(tmp_path / "system")


def marks(system, input):
    return otsolve.read(system, inputs=input)[0].violations.tolist()


def system_with(chart, segments="", name="chart.txt"):
    Path("chart.txt").write_text(chart, "utf-8")
    declared = f'segments = "{segments}"\n' if segments else ""
    Path("s.toml").write_text(f"features = '{name}'\n{declared}{CONSTRAINTS}", "utf-8")
    return "s.toml"


@pytest.mark.parametrize(
    "kind", ["comment", "contour", "label-column", "n-dot", "repeated-row", "sheet", "transposed"]
)
def test_ordinary_charts(kind):
    assert marks(CASES / f"features-{kind}.toml", "da") == [[2]]


@pytest.mark.parametrize("segments", ["", "t d a"])
@pytest.mark.parametrize(
    "chart",
    [
        CHART.replace(",", ";"),
        "Features, from a handout\n\n" + CHART + "# checked, twice\n#,+,0\n",
        ",laryngeal,\n" + CHART,
        "#" + CHART,
        ",symbol,voice,son\n1,t,-,-\n2,d,+,-\n3,a,+,+\n",
        ",,[±voice],[son],#place\n,t,-,-,cor\n,d,+,-,cor\n,a,+,+,\n",
        "feature,t,d,a\ntype,stop,stop,vowel\nvoice,−,+,+\nson,−,−,+\n",
        "| | voice | son |\n| --- | --- | --- |\n| t | - | - |\n| d | + | - |\n| a | + | + |\n",
    ],
)
def test_layouts(chart, segments):
    data = otsolve.read(system_with(chart, segments), length=1)
    found = {tableau.input: tableau.violations.tolist() for tableau in data}
    assert found == {"t": [[0, 1]], "d": [[1, 1]], "a": [[1, 0]]}


def test_a_chart_inside_the_system():
    Path("s.toml").write_text(f'features = """\n{CHART.replace(",", ";")}"""\n{CONSTRAINTS}')
    assert marks("s.toml", "da") == [[2, 1]]


@pytest.mark.parametrize(
    ("chart", "message"),
    [
        (CHART + 'nd,+,"+,-"\n', r"row 5, column 3: '\+,-' is not"),
        (",t,d\nvoice,-,x\nson,-,-\n", "row 2, column 3: 'x' is not"),
        (CHART + "d,-,-\n", "row 5, column 1: 'd' has other values"),
        (CHART + "Vowels\n", "row 5, column 1: 'Vowels' has no values"),
        (CHART + "```\n", "row 5, column 1: '```' has no values"),
        ("voice,son,symbol\n-,-,t\n", "the first column must hold the segments"),
        (CHART + ",+,+\n", "row 5, column 1: these values have no segment"),
        ("voice,son\nt,-,-\n", "row 1, column 3: no feature is named"),
        (",voice,voice\nt,-,-\n", "two features are named 'voice'"),
        (",voice,place\nt,-,cor\n", "'cor' is not .* start its title with #"),
        ("t,-,-\nd,+,-\n", "needs a row of titles"),
    ],
)
def test_faults_name_their_place(chart, message):
    with pytest.raises(InputError, match=f"^chart.txt.*{message}"):
        marks(system_with(chart), "t")


def test_a_formula_without_a_value_is_not_a_blank():
    import xlsxwriter

    with xlsxwriter.Workbook("chart.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(CHART.split()):
            sheet.write_row(number, 0, row.split(","))
        sheet.write_formula("B3", "=X", None, "#NAME?")
    with pytest.raises(InputError, match="row 3, column 2"):
        marks(system_with("", name="chart.xlsx"), "da")


@pytest.mark.parametrize("name", ["../outside.csv", "{}/outside.csv", "link.csv", "up/outside.csv"])
def test_a_chart_must_be_in_the_folder_of_its_system(name, tmp_path):
    (tmp_path / "outside.csv").write_text(CHART)
    Path("link.csv").symlink_to(tmp_path / "outside.csv")
    Path("up").symlink_to(tmp_path)
    with pytest.raises(InputError, match="must be in the system's folder"):
        marks(system_with("", name=name.format(tmp_path)), "da")


def test_a_chart_may_be_deeper_and_the_folder_may_be_a_link(tmp_path):
    Path("charts").mkdir()
    Path("charts/f.csv").write_text(CHART)
    (tmp_path / "alias").symlink_to(tmp_path / "system")
    assert marks(tmp_path / "alias" / system_with("", name="charts/f.csv"), "da") == [[2, 1]]


def test_keyboard_spellings_with_panphon():
    pytest.importorskip("panphon")
    assert marks(CASES / "lookalike-g.toml", "ga") == [[2]]
    assert marks(CASES / "panphon-no-tie-bar.toml", "tʃa") == [[1]]


@pytest.mark.parametrize(("one", "other"), [("ɡ", "g"), ("t͡ʃ", "tʃ"), ("d͜ʒʷ", "d͡ʒʷ"), ("ɡ͡b", "gb")])
def test_either_spelling_names_a_segment_everywhere(one, other):
    for declared, typed in [(one, other), (other, one)]:
        chart = f",high\n{typed},+\nt,-\na,-\n"
        system = System(f"{declared} t a", {"A": f"{typed} a", "B": "[+high]"}, features=chart)
        (tableau,) = otsolve.read(system, words=[f"{typed}a"])
        assert (tableau.input, tableau.violations.tolist()) == (f"{declared}a", [[1, 1]])


def test_spellings_that_a_system_tells_apart_stay_apart():
    system = System("t s t͡s g ɡ k ʃʷ k͡ʃ", {"C": "t"})
    assert system.split("tst͡sgɡkʃʷ") == ("t", "s", "t͡s", "g", "ɡ", "k", "ʃʷ")
    with pytest.raises(InputError, match="none of the segments"):
        System("t s", {"C": "t"}).split("t͡s")
