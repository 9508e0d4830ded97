"""The report as a file. ``test_report_page`` opens it in browsers."""

import re
import time

import numpy as np
import pytest

import otsolve
from otsolve import Tableau, Tableaux
from otsolve.cli.main import program
from otsolve.display.diagrams import pictures
from otsolve.runtime.limits import working_clock
from otsolve.utils.options import as_flags


def headings(report):
    return re.findall("<h2>(.*?)</h2>", report.html)


def variable_tableaux():
    fixed = Tableau("x", ["a", "b"], [[0, 1, 0], [1, 0, 0]], [1, 0])
    varying = Tableau("y", ["c", "d"], [[0, 0, 1], [1, 0, 0]], [7, 3])
    return Tableaux([fixed, varying], "ABC")


def test_every_section_is_there_and_nothing_is_fetched():
    report = otsolve.report(otsolve.example("azba-observed"))
    sections = "Ranking, Hasse diagram, Basis, Tableaux, r-volume, BCD and LFCD, Typology, Terms"
    assert (", ".join(headings(report)), report.unfinished) == (sections, ())
    for fact in ("optimal (proved)", "<svg", "<dd>1572</dd>", "<dd>41</dd>", "☞"):
        assert fact in report.html
    assert not re.findall(r"""(?:src|href)=["'](?!#|data:)|url\((?!#)|@import""", report.html)


def test_a_conflict_comes_first_and_gives_exit_code_1(cli, tmp_path):
    answer = cli("report", "-e", "WL", "-e", "LW", "-o", tmp_path / "a.html", "--json", code=1)
    assert answer["status"] == "inconsistent"
    assert re.search("<h2>(.*?)<", (tmp_path / "a.html").read_text("utf-8"))[1] == "Conflict"


def test_a_report_replaces_no_data(cli, tmp_path):
    (data := tmp_path / "data.html").write_text("WL\n")
    (other := tmp_path / "other.txt").write_text("LW\n")
    assert "is an input" in cli("report", data, "-o", data, code=2).stderr
    assert "must end in .html" in cli("report", data, "-o", other, code=2).stderr
    assert (data.read_text(), other.read_text()) == ("WL\n", "LW\n")


def test_a_report_arrives_whatever_the_limit():
    report = otsolve.report(otsolve.example("dutch"), time_limit=1e-9)
    assert (report.stopped, report.status) == ("time limit reached", "unknown")
    assert "Ranking" in report.unfinished
    assert "optimal" not in report.html.partition("<script")[0]
    assert "☞" in report.html


def test_a_large_typology_shows_its_largest_languages():
    tableaux = {f"in{i}": {"a": {f"C{i}": 1}, "b": {f"C{i + 1}": 1}} for i in range(15)}
    report = otsolve.report(tableaux)
    assert (report.unfinished, report.stopped) == ((), None)
    assert "32,768" in report.html
    assert "The largest 10" in report.html


def test_a_section_that_is_refused_costs_no_other(monkeypatch):
    monkeypatch.setattr("otsolve.display.diagrams.pictures.MAX_NODES", 2)
    report = otsolve.report(["WLe", "eWL"])
    assert (report.status, report.unfinished) == ("optimal", ("Hasse diagram",))
    with pytest.raises(otsolve.InputError, match="needs tableaux"):
        otsolve.report(["WLe"], objective="language")


def test_warnings_come_first_and_a_doubtful_class_is_one_of_them(tmp_path):
    data = Tableaux([Tableau("x", ["a", "b"], [[0, 1], [1, 0]], [1, 0])], ["Parse", "*Coda"])
    otsolve.write(data, path := tmp_path / "data.csv")
    with pytest.raises(otsolve.InputError, match="faithfulness"):
        otsolve.solve(path)
    report = otsolve.report(path)
    assert (headings(report)[:2], report.status) == (["Warnings", "Ranking"], "optimal")
    assert report.html.count("perhaps faithfulness: 'Parse'") == 1
    assert "1 input, 2 candidates, 2 constraints" in report.html.partition("<nav")[0]


def test_the_heuristics_are_scored_by_the_default_objective_of_solve():
    heard = otsolve.example("azba-observed")
    report = otsolve.report(Tableaux([t for t in heard if t.observed], heard.constraints))
    (section,) = (each for each in report.sections if each.command == "learn")
    values = {method: value for method, (_, value) in section.content.scored.items()}
    assert section.content.objective == "specific"
    assert values["Optimum"] == min(values.values()) > report.ranking.mu
    assert "Specific count" in report.html


def text_of(report, section):
    return re.search(f'<section id="{section}">(.*?)</section>', report.html, re.DOTALL)[1]


def test_data_with_no_winners_open_on_the_typology():
    report = otsolve.report(otsolve.example("finnish"))
    assert headings(report) == ["Typology", "Tableaux", "Terms"]
    assert (report.status, report.warnings) == ("no winners", ())
    assert report.ranking == report.content("typology").languages[0].ranking
    assert "none sought" in str(report)


def test_variable_data_are_fitted(cli, tmp_path):
    report = otsolve.report(otsolve.example("td-tejano"))
    assert headings(report)[:3] == ["Variation", "MaxEnt weights", "Typology"]
    otsolve.write(variable_tableaux(), path := tmp_path / "data.csv")
    page = tmp_path / "a.html"
    assert cli("report", path, "-o", page, "--json")["status"] == "optimal"
    assert "variation" in cli("report", path, "-o", page, "--variation", "refuse", code=2).stderr
    report = otsolve.report(path)
    assert "1/3" in text_of(report, "variation")  # A ≫ B leaves C above A in 1 ranking of 3.
    assert "☹" not in text_of(report, "tableaux").partition('id="tables"')[2]


def test_no_two_languages_look_alike():
    """Sixty inputs make the same two-way split, and only the last makes the other."""
    tableaux = {f"in{i}": {"a": {"A": 1}, "b": {"B": 1}} for i in range(60)}
    tableaux["last"] = {"c": {"C": 1}, "d": {"D": 1}}
    same_labels = Tableaux([Tableau("x", ["a", "a"], [[0, 1], [1, 0]])], "AB")
    table = text_of(otsolve.report(tableaux), "typology").split("<tbody>")[2].split("</tbody>")[0]
    rows = [re.findall("<td.*?>(.*?)</td>", row)[1:] for row in table.strip().splitlines()]
    assert (len(set(zip(*rows, strict=True))), len(rows)) == (4, 40)
    assert ">a (2)<" in text_of(otsolve.report(same_labels), "typology")


def test_advice_names_commands_and_options_that_exist():
    stopped = otsolve.report(variable_tableaux(), time_limit=1e-9)
    advised = re.findall(r"command otsolve (\w+).*? can take", stopped.html)
    assert len(advised) == len(stopped.unfinished) == 8
    assert set(advised) <= set(program.list_commands(None))

    parses = Tableau("x", ["(a)b", "a(b)", "(ba)"], np.eye(3), [1, 1, 0], ["ab", "ab", "ba"])
    with as_flags():
        basis = text_of(otsolve.report(Tableaux([parses], "ABC")), "basis")
    assert "--analysis 1" in basis
    assert "<code>otsolve basis</code>, which also has options" in basis


def test_the_page_explains_the_terms_that_it_uses():
    report = otsolve.report(otsolve.example("dutch"))
    terms = re.findall("<dt>(.*?)</dt>", text_of(report, "terms"))
    assert {"ERC", "μ_PT", "r-volume", "Stratum", "Lower bound"} <= set(terms)
    assert "Log-likelihood" not in terms
    assert "Elementary Ranking Condition" in report.html
    assert report.html.index("μ_PT") == report.html.index("μ_PT counts the pairs")


def test_a_slow_machine_loses_no_cheap_section(monkeypatch):
    monkeypatch.setattr(working_clock, "now", lambda: 1e6 * time.monotonic())
    assert otsolve.report(otsolve.example("dutch")).unfinished == ()


def test_a_slow_start_of_matplotlib_loses_no_small_diagram(monkeypatch):
    draw, late = pictures.draw, []
    monkeypatch.setattr(working_clock, "now", lambda: time.monotonic() + sum(late))
    monkeypatch.setattr(pictures, "draw", lambda diagram: late.append(1000) or draw(diagram))
    report = otsolve.report(["WL" + "e" * 20])
    assert (late, report.unfinished) == ([1000], ())
    assert "<svg" in text_of(report, "graph")
