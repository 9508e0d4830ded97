from itertools import combinations
from xml.etree import ElementTree

import matplotlib.image
import networkx as nx
import pygraphviz
import pytest
from matplotlib.text import Text

import otsolve
from benchmarks import families
from otsolve import ERCSet, InputError, Tableau, Tableaux
from otsolve.display.diagrams import layout
from otsolve.display.diagrams.diagram import diagram_of

NAMES = ["Dep(ə)/_#", "<b>&amp;</b>", "$a_b$", 'Max\\s{"C"}\\n\\', "*t͡ʃʰ%{x}"]
AWKWARD = ERCSet(["WWLee", "eeWLe"], NAMES)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_hasse_json(cli):
    found = cli("graph", "-e", "WWLe", "-e", "eeWL", "--json")
    assert found["nodes"] == ["C1", "C2", "C3", "C4", "(C1 or C2)"]
    assert found["disjunctions"] == ["(C1 or C2)"]
    assert sorted(found["edges"]) == [
        ["(C1 or C2)", "C3"],
        ["C1", "(C1 or C2)"],
        ["C2", "(C1 or C2)"],
        ["C3", "C4"],
    ]


def test_lattice_json(cli):
    arguments = "graph", "-e", "WLe", "--kind", "antimatroid", "--json"
    assert len(cli(*arguments)["nodes"]) == 6
    found = cli(*arguments, "--ranked-only")
    assert found["sets"] == [[], ["C1"], ["C1", "C2"]]
    assert found["edges"] == [["{}", "{C1}"], ["{C1}", "{C1, C2}"]]


def test_a_torder_needs_no_winners_and_ignores_variation():
    rows = {"pa": [[1, 0, 0], [0, 1, 0]], "pat": [[1, 0, 0], [0, 1, 1]]}
    data = Tableaux([Tableau(name, "xy", marks, [1, 1]) for name, marks in rows.items()], "ABC")
    found = otsolve.graph(data, kind="torder")
    assert sorted(found.edges) == [("pa → x", "pat → x"), ("pat → y", "pa → y")]
    assert sorted(texts(found.to_svg())) == sorted(found.nodes)
    assert otsolve.graph(data, kind="torder", given=["A >> B", "B >> A"]).refuted


def test_names_show_as_typed_in_svg():
    shown = texts(otsolve.graph(AWKWARD)._repr_html_())
    assert sorted(shown) == sorted([*NAMES[:4], "or", f"Unranked: {NAMES[4]}"])


def test_names_show_as_typed_when_graphviz_draws_the_dot_file(tmp_path):
    otsolve.graph(AWKWARD, output=tmp_path / "a.dot")
    dot = pygraphviz.AGraph(string=(tmp_path / "a.dot").read_text("utf-8"))
    assert sorted(texts(dot.draw(format="svg", prog="dot"))) == sorted([*NAMES, "or"])
    assert [edge.attr["style"] for edge in dot.edges()].count("dashed") == 2


@pytest.mark.parametrize("kind", ["hasse", "antimatroid"])
def test_graphml_reads_back(tmp_path, kind):
    found = otsolve.graph(AWKWARD, kind=kind, output=tmp_path / "a.graphml")
    read = nx.read_graphml(tmp_path / "a.graphml")
    assert (list(read), list(read.edges)) == (found.nodes, found.edges)


@pytest.mark.filterwarnings("error")
def test_png_and_pdf_have_every_glyph(tmp_path):
    found = otsolve.graph(AWKWARD)
    found.save(tmp_path / "a.PNG")
    found.save(tmp_path / "a.pdf")
    pixels = matplotlib.image.imread(tmp_path / "a.PNG")[..., :3]
    assert 0.01 < (pixels < 0.5).mean() < 0.2
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 1, "the picture is cut off"
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
def test_a_script_that_the_fonts_lack_goes_into_svg_only(tmp_path):
    found = otsolve.graph(ERCSet(["WL"], ["*上", "Max"]))
    assert "*上" in texts(found.to_svg())
    with pytest.raises(InputError, match="4E0A"):
        found.save(tmp_path / "a.png")


def test_boxes_do_not_overlap_and_dominations_point_down():
    found = otsolve.graph(families.disjunctive(20, 30, seed=1))
    assert not nx.is_directed_acyclic_graph(found.digraph)
    drawn = diagram_of(found.digraph, "hasse")
    centres = layout.lay_out(drawn, [(40, 18)] * len(drawn.nodes)).centres
    assert all(abs(a - c) >= 40 or abs(b - d) >= 18 for (a, b), (c, d) in combinations(centres, 2))
    assert sum(edge.arrow for edge in drawn.edges) >= len(found.basis)
    assert all(centres[edge.upper][1] > centres[edge.lower][1] for edge in drawn.edges)


def test_in_a_large_graph_constraints_with_the_same_edges_share_a_box():
    drawn = diagram_of(otsolve.graph(["WW" + "L" * 20]).digraph, "hasse")
    assert (len(drawn.nodes), len(drawn.edges)) == (3, 2)
    assert sum(line.count("C") for node in drawn.nodes for line in node.lines) == 22


@pytest.mark.parametrize("rows", [["We"], ["LWWe", "WLeW"]])
def test_pictures_of_no_edges_and_of_a_cycle_through_disjunctions(rows):
    shown = " ".join(texts(otsolve.graph(rows).to_svg()))
    assert all(name in shown for name in ERCSet(rows).constraints.names)


def test_what_is_too_large_is_refused_and_nothing_is_written(cli, tmp_path):
    lattice = "--kind", "antimatroid", "-o", tmp_path / "a.svg"
    assert "20,000" in cli("graph", "-e", "WL" + "e" * 70, *lattice, code=2).stderr
    assert "1,000 nodes" in cli("graph", "-e", "WL" + "e" * 9, *lattice, code=2).stderr
    assert not list(tmp_path.iterdir())
    assert "1,536" in otsolve.graph(["WL" + "e" * 9], kind="antimatroid")._repr_html_()


def test_inconsistent_data_give_the_conflict_and_no_file(cli, tmp_path):
    found = cli("graph", "-e", "WL", "-e", "LW", "-o", tmp_path / "a.svg", "--json", code=1)
    assert found["conflict"] == ["row 1", "row 2"]
    assert not list(tmp_path.iterdir())


def test_bad_targets(cli, tmp_path):
    assert ".graphml" in cli("graph", "-e", "WL", "-o", tmp_path / "a.jpg", code=2).stderr
    data = tmp_path / "rows.dot"
    data.write_text("WLe\neWL\n")
    with pytest.raises(InputError, match="is an input"):
        otsolve.graph(data).save(data)
    assert data.read_text() == "WLe\neWL\n"


def test_a_stop_while_drawing_keeps_the_graph_and_writes_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "_DOT", "import time; time.sleep(600)")
    found = otsolve.graph(["WL"], output=tmp_path / "a.svg", time_limit=1)
    assert (found.edges, found.stopped) == ([("C1", "C2")], "time limit reached")
    assert not list(tmp_path.iterdir())


def test_a_failure_of_graphviz_is_named(monkeypatch):
    monkeypatch.setattr(layout, "_DOT", "raise SystemExit(3)")
    with pytest.raises(
        otsolve.Stopped, match="Graphviz could not lay the picture out: exit code 3"
    ):
        otsolve.graph(["WL"]).plot()


def test_a_graph_as_a_figure_and_as_a_table():
    found = otsolve.graph(["WLe", "eWL"])
    heights = {text.get_text(): text.get_position()[1] for text in found.plot().findobj(Text)}
    assert heights["C1"] > heights["C2"] > heights["C3"]
    assert list(nx.from_pandas_edgelist(found.to_dataframe(), create_using=nx.DiGraph).edges) == [
        ("C1", "C2"),
        ("C2", "C3"),
    ]
    with pytest.raises(InputError, match="no ranking fits"):
        otsolve.graph(["WL", "LW"]).plot()


def test_typohedron(tmp_path):
    result = otsolve.graph(otsolve.example("finnish"), kind="typohedron", output=tmp_path / "t.svg")
    assert result.edges == [("#1", "#2"), ("#1", "#3"), ("#2", "#3")]
    assert result.to_json()["swaps"][1] == [["Ident(low)", "*Diphthong"]]
    assert "ruotsi-i, suome-e" in (tmp_path / "t.svg").read_text("utf-8")
