"""The report as a file, and in a browser."""

import random
import re
import shutil

import pytest

import otsolve
from otsolve import Ranking, Tableau, Tableaux
from otsolve.display.blocks import Cell
from otsolve.display.render import blocks_of
from tests.awkward import FORMS, INPUT, NAMES, awkward_tableaux

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]
DRAWN_TABLES = """() => [...document.querySelectorAll("#tables table")].map((table) =>
    [...table.rows].map((row) => [...row.cells].map((cell) =>
        [cell.textContent, cell.matches(".shaded"), cell.matches(".tied")])))"""


def headings(report):
    return re.findall("<h2>(.*?)</h2>", report.html)


def random_tableaux(inputs, candidates, size, values=(0, 0, 0, 1, 2)):
    rng = random.Random(1)
    tableaux = []
    for number in range(inputs):
        rows = [rng.choices(values, k=size) for _ in range(candidates)]
        winners = [row == min(rows) for row in rows]
        tableaux.append(Tableau(f"/in{number}/", map(str, range(candidates)), rows, winners))
    return Tableaux(tableaux, [f"{'Ident' if c % 30 == 2 else '*Marked'}{c}" for c in range(size)])


def test_every_section_is_there_and_nothing_is_fetched():
    report = otsolve.report(otsolve.example("azba-observed"))
    sections = "Ranking, Hasse diagram, Basis, Tableaux, r-volume, BCD and LFCD, Typology"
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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if path is None:
        pytest.skip("no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Open the report of some data, which must raise no error and ask for no other file."""
    monkeypatch.setattr("otsolve.api.report._SECONDS_BY_COMMAND", {"solve": 15, "typology": 1})
    context, faults = browser.new_context(), []

    def opened(source, **options):
        otsolve.report(source, path := tmp_path / "report.html", **options)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert not faults


def order_on(page):
    return page.locator("#order button").all_text_contents()


def chip(page, name):
    return page.locator("#order").get_by_role("button", name=name, exact=True)


def drawn(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    return page.evaluate(DRAWN_TABLES)


def printed(source, ranking):
    return [
        [
            [
                [str(cell), isinstance(cell, Cell) and cell.shaded, column in table.tied]
                for column, cell in enumerate(row)
            ]
            for row in (table.header, *table.rows)
        ]
        for table in blocks_of(otsolve.show(source, ranking))
    ]


def test_an_overt_form_is_lost_only_with_all_its_parses(visit):
    marks = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    tableau = otsolve.Tableau("x", ["(a)b", "a(b)", "(ba)"], marks, [1, 1, 0], ["ab", "ab", "ba"])
    page = visit(otsolve.Tableaux([tableau], "ABC"))
    assert "Every observed winner wins" in page.text_content("#status")
    chip(page, "C").focus()
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    assert "loses 1 observed winner" in page.text_content("#status")


def test_the_keyboard_reranks_and_the_page_says_what_changed(visit):
    page = visit(otsolve.example("dutch"), given="*VoicedCoda >> *Voice")
    before = order_on(page)
    chip(page, "*VoicedCoda").focus()
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    assert order_on(page) == [*before[1:], before[0]]
    status = page.text_content("#status")
    for fact in ("1 of 3 inputs", "/bɛd/: bɛd, not bɛt", "breaks 1 given", "μ_PT is 8"):
        assert fact in status
    page.check("#only-changed")
    (table,) = drawn(page)
    assert [row[0][0] for row in table] == ["", "☹", "☞", "", "", ""]
    page.click("#reset")
    assert (order_on(page), drawn(page)) == (before, [])


def test_the_mouse_reranks(visit):
    page = visit(otsolve.example("dutch"))
    before = order_on(page)
    chip(page, "*Voice").drag_to(chip(page, before[0]), steps=10)
    assert order_on(page) == ["*Voice", *before[:-1]]
    assert "2 of 3 inputs" in page.text_content("#status")
    page.click("#demote")
    assert order_on(page)[1] == "*Voice"


@pytest.mark.parametrize(
    "source",
    [
        random_tableaux(6, 5, 6, values=(0, 0, 0, 1, 1, 2, 7, 0.5, -1)),
        otsolve.ERCSet(["WeeeL", "WWWeL", "WLeWL", "WLWWe", "eeeee", "eWeee"]),
    ],
    ids=["tableaux", "ercs"],
)
def test_the_script_draws_what_show_prints(visit, source):
    page = visit(source)
    assert drawn(page) == printed(source, otsolve.solve(source).ranking)
    rng = random.Random(2)
    for _ in range(8):
        chip(page, rng.choice(order_on(page)[1:])).press("Home")
        ranking = Ranking.from_names(order_on(page), source.constraints)
        assert drawn(page) == printed(source, ranking)
        assert f"μ_PT is {ranking.mu}." in page.text_content("#status")


def test_names_show_as_typed(visit):
    page = visit(awkward_tableaux(), title=NAMES[0])
    assert page.title() == page.text_content("h1") == NAMES[0]
    assert sorted(order_on(page)) == sorted(NAMES)
    assert sorted(page.locator("#graph svg text").all_text_contents()) == sorted(NAMES)
    assert {*NAMES, *FORMS, INPUT} <= {cell[0] for row in drawn(page)[0] for cell in row}
    assert page.locator("main b, main img").count() == 0


def test_a_large_file_draws_little_at_a_time_and_fits_screen_and_paper(visit):
    data = random_tableaux(340, 8, 74, values=(0,) * 12 + (1,))
    page = visit(data)
    chip(page, order_on(page)[-1]).press("Home")
    order = Ranking.from_names(order_on(page), data.constraints).order
    changed = sum(tableau.optimal(order) != tableau.observed for tableau in data)
    assert f"change for {changed} of 340" in page.text_content("#status")
    assert 0 < len(drawn(page)) < 60
    page.fill("#search", "/in339/")
    page.uncheck("#brief")
    ((header, *_),) = drawn(page)
    assert (header[1][0], len(header)) == ("/in339/", 76)

    width = "document.documentElement.scrollWidth"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate(width) == 360
    page.set_viewport_size({"width": 658, "height": 700})  # A4, less the margins.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.evaluate(width) == 658
