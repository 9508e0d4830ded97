"""The report in Chromium and in Firefox, mostly at the width of a phone."""

import base64
import os
import random
import re
import shutil
import subprocess
import sys

import pytest

import otsolve
from otsolve import Ranking, Tableau, Tableaux
from otsolve.api.report import Report, Section
from otsolve.display.blocks import Shaded
from otsolve.display.tableau_blocks import Layout, erc_table, tableau_table
from otsolve.formats.loading import load
from tests.awkward import FORMS, INPUT, NAMES, awkward_tableaux
from tests.display.test_report import variable_tableaux

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys

WIDTH, HEIGHT = 390, 750
QUIET_CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
]
# geckodriver itself turns off updates, telemetry and safe browsing.
QUIET_FIREFOX = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
DRAWN_TABLES = """[...document.querySelectorAll("#tables table")].map((table) =>
    [...table.rows].map((row) => [...row.cells].map((cell) =>
        [cell.textContent, cell.matches(".shaded"), cell.matches(".tied")])))"""


def installed(*names):
    """The path of a program. Given paths, Selenium downloads nothing."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium", "chromium-browser", "google-chrome")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options.arguments.extend(QUIET_CHROMIUM + ["--no-sandbox"] * is_root)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.preferences.update(QUIET_FIREFOX)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


class Page:
    """A browser's tab. Elements are named by CSS selectors."""

    def __init__(self, driver):
        self.driver = driver

    def resize(self, width, height):
        tab, size = self.driver.current_window_handle, {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=tab, viewport=size)

    def value(self, expression, *arguments):
        """The value of some JavaScript, once the page has drawn its next frame."""
        script = f"return new Promise(requestAnimationFrame).then(() => {expression})"
        return self.driver.execute_script(script, *arguments)

    def __getitem__(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.value(found, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def box(self, selector):
        return self.value("document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def overflows(self, selector):
        """Whether an element has more in it than it shows. Letters may overhang a little."""
        test = "(e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 4"
        return self.value(f"[...document.querySelectorAll(arguments[0])].some({test})", selector)

    def click(self, selector):
        self.value("arguments[0].scrollIntoView({block: 'center'})", self[selector])
        self[selector].click()

    def search(self, text):
        self.value("arguments[0].select()", self["#search"])
        self["#search"].send_keys(text)

    @property
    def order(self):
        return self.texts("#order button")

    @property
    def drawn(self):
        return self.value(DRAWN_TABLES)

    def chip(self, name):
        return self[f"#order li:nth-child({self.order.index(name) + 1}) button"]

    def printed(self):
        pdf = base64.b64decode(self.driver.print_page())
        text = subprocess.check_output([installed("pdftotext"), "-", "-"], input=pdf)
        return " ".join(text.decode().split())


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        Page(driver).resize(WIDTH, HEIGHT)
        yield driver


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report, whose script must raise no error and ask for no other file."""
    page, listener = Page(browser), "<script>faults = []; onerror = (e) => faults.push(e)</script>"

    def opened(report):
        (path := tmp_path / "report.html").write_text(
            report.html.replace("</title>", f"</title>{listener}", 1), "utf-8"
        )
        browser.get(path.as_uri())
        return page

    yield opened
    assert page.value("[...faults, ...performance.getEntriesByType('resource')]") == []


def random_tableaux(inputs, candidates, size, values):
    rng = random.Random(1)
    tableaux = []
    for number in reversed(range(inputs)):
        rows = [rng.choices(values, k=size) for _ in range(candidates)]
        winners = [row == min(rows) for row in rows]
        forms = [f"[a.long.candidate.with.many.syllables.{row}]" for row in range(candidates)]
        tableaux.append(Tableau(f"/in{number}/", forms, rows, winners))
    return Tableaux(tableaux, [f"{'Ident' if c % 30 == 2 else '*Marked'}{c}" for c in range(size)])


@pytest.fixture(scope="module")
def dutch():
    return otsolve.report(otsolve.example("dutch"), given="*VoicedCoda >> *Voice")


@pytest.fixture(scope="module")
def large():
    """Only the tableaux of large data, since the other sections would be slow to make."""
    problem = load(random_tableaux(120, 3, 30, values=(0,) * 8 + (1,)))
    return Report(title="Large", problem=problem, sections=(Section("tableaux", "Tableaux"),))


def drawn_by_python(source, ranking, layout, brief=False):
    if isinstance(source, Tableaux):
        tables = [
            tableau_table(each, source.constraints, ranking, brief, layout) for each in source
        ]
    else:
        tables = [erc_table(source, ranking, brief, layout)]
    return [
        [
            [
                [str(cell), isinstance(cell, Shaded), column in table.tied]
                for column, cell in enumerate(row)
            ]
            for row in (table.header, *table.rows)
        ]
        for table in tables
    ]


def test_the_keyboard_reranks_and_the_page_says_what_changed(visit, dutch):
    page = visit(dutch)
    before = page.order
    page.chip("*VoicedCoda").send_keys(Keys.ARROW_RIGHT * 5)
    assert page.order == [*before[1:], before[0]]
    for fact in ("1 of 3 inputs", "/bɛd/: bɛd, not bɛt", "breaks 1 given", "μ_PT is 8"):
        assert fact in page.text("#status")
    page.click("#only-changed")
    (table,) = page.drawn
    assert [row[0][0] for row in table] == ["", "☹", "☞", "", "", ""]
    page.click("#reset")
    assert (page.order, page.drawn, page.text("#tables")) == (
        before,
        [],
        "No tableau that changed.",
    )


def test_the_mouse_reranks(visit, dutch):
    page = visit(dutch)
    before = page.order
    page.click("#status")
    drag = webdriver.ActionChains(page.driver, duration=0).click_and_hold(page.chip("*Voice"))
    drag.move_to_element(page.chip(before[0])).release().perform()
    assert page.order == ["*Voice", *before[:-1]]
    assert "2 of 3 inputs" in page.text("#status")
    page.click("#demote")
    assert page.order[1] == "*Voice"


@pytest.mark.parametrize(
    "source",
    [
        random_tableaux(6, 5, 6, values=(0, 0, 0, 1, 1, 2, 7, 0.5, -1)),
        otsolve.ERCSet(["WeeeL", "WWWeL", "WLeWL", "WLWWe", "eeeee", "eWeee"]),
    ],
    ids=["tableaux", "ercs"],
)
def test_the_script_draws_what_python_draws(visit, source):
    page = visit(report := otsolve.report(source))
    layout = Layout(dominations=otsolve.show(source, report.ranking).dominations)
    assert page.drawn == drawn_by_python(source, report.ranking, layout)
    rng = random.Random(2)
    for _ in range(3):
        page.chip(rng.choice(page.order[1:])).send_keys(Keys.HOME)
        ranking = Ranking.from_names(page.order, source.constraints)
        assert page.drawn == drawn_by_python(source, ranking, layout)
        assert re.findall(r"μ_PT is (\d+)", page.text("#status")) == [str(ranking.mu)] * bool(
            source.constraints.faithfulness
        )
    page.click("#brief")
    assert page.drawn == drawn_by_python(source, ranking, layout, brief=True)


def test_names_show_as_typed_and_a_wide_diagram_scrolls(visit):
    page = visit(otsolve.report(awkward_tableaux(), title=NAMES[0]))
    assert page.driver.title == page.text("h1") == NAMES[0]
    assert sorted(page.order) == sorted(page.texts("#graph svg text")) == sorted(NAMES)
    assert {*NAMES, *FORMS, INPUT} <= {cell[0] for row in page.drawn[0] for cell in row}
    assert page.texts("main b, main img") == []
    assert page.box("#graph svg")["width"] > WIDTH >= page.value("document.body.scrollWidth")
    assert page.value("(arguments[0].scrollLeft = 50, arguments[0].scrollLeft)", page["figure"])


def test_an_overt_form_is_lost_only_with_all_its_parses(visit):
    marks = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    tableau = Tableau("x", ["(a)b", "a(b)", "(ba)"], marks, [1, 1, 0], ["ab", "ab", "ba"])
    page = visit(otsolve.report(Tableaux([tableau], "ABC")))
    assert "Every observed winner wins" in page.text("#status")
    page.chip("C").send_keys(Keys.HOME)
    assert "loses 1 observed winner" in page.text("#status")


def test_nothing_is_cut_off_and_the_ranking_can_be_copied(visit, large):
    page, data = visit(large), large.problem.data
    page.chip(page.order[-1]).send_keys(Keys.HOME)
    order = Ranking.from_names(page.order, data.constraints).order
    changed = sum(tableau.optimal(order) != tableau.observed for tableau in data)
    assert f"change for {changed} of 120" in page.text("#status")
    assert page.value("document.documentElement.scrollWidth") <= WIDTH
    assert not page.overflows("#status, #ranking-line, .tools")
    assert page.box("#controls")["height"] < HEIGHT / 2
    page.click("#copy")
    page["#search"].send_keys(Keys.COMMAND if sys.platform == "darwin" else Keys.CONTROL, "v")
    assert (
        Ranking.from_names(
            page["#search"].get_property("value").split(" >> "), data.constraints
        ).order
        == order
    )


def test_candidates_stay_in_view_as_a_tableau_scrolls(visit, large):
    page = visit(large)
    page.click("#brief")
    cells = [f"#tables tbody td:{place}" for place in ("first-child", "nth-child(2)", "last-child")]
    page.value("document.querySelector('#tables .scroll').scrollLeft = 1e4")
    hand, candidate, last = map(page.box, cells)
    assert 0 <= hand["left"] < hand["right"] <= candidate["left"] + 1
    assert candidate["right"] < WIDTH * 2 / 3 < last["left"] < last["right"] <= WIDTH


@pytest.mark.parametrize("scrolled", [-200, 150])
def test_the_buttons_stay_in_place(visit, dutch, scrolled):
    page = visit(dutch)
    page.chip("*VoicedCoda").send_keys(Keys.HOME)
    page.value(
        "(scrollTo(0, 0), scrollTo(0, arguments[0].getBoundingClientRect().top + arguments[1]))",
        page["#controls"],
        scrolled,
    )
    place = page.box("#demote")
    for button in ["#demote"] * 5 + ["#reset"]:
        page[button].click()
        assert page.box("#demote") == place


def test_a_search_or_filter_brings_its_first_result_into_view(visit, large):
    def first_result():
        first, controls = page.box("#tables > *"), page.box("#controls")
        assert 0 <= controls["top"] < controls["bottom"] - 1 <= first["top"] < HEIGHT - 100
        return page.drawn[0][0][1][0]

    page = visit(large)
    for typed, input in [("in1", "/in1/"), ("/in11/", "/in11/"), ("[in2]", "/in2/")]:
        page.value("scrollBy(0, 2000)")
        page.search(typed)
        assert first_result() == input  # Earlier inputs, such as /in119/, contain what was typed.
    page.search(Keys.BACKSPACE)
    page.chip(page.order[-1]).send_keys(Keys.HOME)
    page.value("scrollBy(0, 2000)")
    page["#only-changed"].click()
    assert page.text("#tables .changed p").startswith(first_result())


def test_show_all_can_be_undone(visit, large):
    page = visit(large)
    at_first = len(page.texts("#tables table"))
    page.click("#all")
    assert (len(page.texts("#tables table")), page.text("#all")) == (120, "Show fewer")
    page.click("#all")
    assert len(page.texts("#tables table")) == at_first < 120


def test_print_says_what_is_hidden_and_fits_the_paper(visit, large):
    page = visit(large)
    page.search("in119")
    assert "Showing 1 of 120 tableaux: those with “in119”. Columns are hidden" in page.printed()
    page.click("#brief")
    assert "Columns are hidden" not in page.printed()
    assert page.value("document.querySelector('#tables table').style.getPropertyValue('--fit') < 1")


def test_no_sentence_goes_stale_after_a_move(visit):
    data = otsolve.example("dutch")
    page = visit(report := otsolve.report(data))
    for name in (None, "*Voice", data.constraints.names[-1]):
        if name:
            page.chip(name).send_keys(Keys.HOME)
        ranking = Ranking.from_names(page.order, data.constraints)
        languages = enumerate(report.content("typology").languages, 1)
        numbers = [str(number) for number, each in languages if not ranking.failures(each.ercs)]
        assert re.findall(r"language #(\d+)", page.text("main")) == numbers

    page = visit(otsolve.report(["WL", "LW"]))
    assert "fits the rest" in page.text("main")
    page.chip(page.order[1]).send_keys(Keys.HOME)
    assert "fits the rest" not in page.text("main")
    page.click("#reset")
    assert "fits the rest" in page.text("main")


@pytest.mark.parametrize("variation", ["skip", "top"])
def test_variable_inputs_raise_no_alarm(visit, variation):
    page = visit(otsolve.report(variable_tableaux(), variation=variation))
    assert page.texts(".alarm") == []
    assert "☹" not in page.text("#tables")
    assert "This input varies" in page.text("#tables > :last-child")


def test_a_page_with_no_winners_opens_on_the_typology(visit):
    page = visit(otsolve.report(otsolve.example("finnish")))
    assert page.box("#typology table")["top"] < HEIGHT
    assert page.text("#status").startswith("This is the typology's language #1.")
