"""What all the commands share: their kinds of input, their options and their results' fields."""

import ast
import inspect
import json
import re
from collections import Counter
from collections.abc import Mapping
from math import factorial
from pathlib import Path
from types import NoneType

import pytest
from matplotlib.figure import Figure

import otsolve
from otsolve.cli.main import program
from otsolve.formats.loading import LoadOptions
from otsolve.formats.reading import ReadOptions
from otsolve.theories.theory import theories_for
from otsolve.utils.numerals import printable

HEADER = ["input", "output", "frequency", "NoCoda", "Ident"]
ROWS = [
    ["pa", "pa", 1, 0, 0],
    ["pa", "pat", 0, 1, 1],
    ["pat", "pa", 1, 0, 1],
    ["pat", "pat", 0, 1, 0],
]
NEEDED = {
    "basis": {},
    "convert": {"output": "out.csv"},
    "count": {},
    "fit": {},
    "graph": {},
    "learn": {},
    "online": {"prove": True},
    "report": {},
    "sample": {},
    "show": {"solve": True},
    "simulate": {"learner": "edcd", "trials": 2, "workers": 1},
    "solve": {},
    "typology": {},
    "verify": {"claim": "NoCoda >> Ident"},
}
HIDDEN = [
    ["input", "output", "hidden", "frequency", "A", "B"],
    *(["x", "a", "(a)", 1, 0, 1], ["x", "a", "a()", 1, 1, 0], ["x", "b", "b", 0, 1, 1]),
]
CONFLICT = [HEADER, *ROWS, ["tat", "ta", 0, 0, 1], ["tat", "tat", 1, 1, 0]]
RANKED = [(HIDDEN, {}), (CONFLICT, {}), ("azba", {})]
OTHER_CALLS = {
    "basis": [*RANKED, ("dutch", {"skeletal": True})],
    "count": [*RANKED, ("dutch", {"approximate": True}), ("dutch", {"check": True})],
    "fit": [
        *(("td-aave", {"grammar": kind}) for kind in ("strata", "ercs:1", "stochastic")),
        ("td-aave", {"grammar": "maxent", "sigma": 9, "drop": "*", "folds": 2}),
        ("td-aave", {"grammar": ["strata", "maxent"], "predict": otsolve.example("td-tejano")}),
        (CONFLICT, {}),
    ],
    "graph": [*RANKED, ("finnish", {"kind": "torder"}), ("finnish", {"kind": "typohedron"})],
    "learn": [("dutch", {"learner": each, "trace": True}) for each in ("edcd", "gla", "rvl")],
    "online": [("vowels", {"prove": False})],
    "sample": RANKED,
    "show": [*RANKED, ("dutch", {"framework": "hg"}), ("dutch", {"comparative": True})],
    "solve": [
        *RANKED,
        *(("azba", {"all": True}), ("dutch", {"all": True})),
        *(("dutch", {"framework": "hg"}), (CONFLICT, {"framework": "hg"})),
    ],
    "typology": [
        ("finnish", options)
        for options in (
            *({"by": "inventory"}, {"count_only": True}, {"framework": "hg"}),
            {"language": 1, "support": True, "formulas": True},
        )
    ],
    "verify": [
        *(([HEADER, *ROWS], {"claim": claim}) for claim in ("Ident >> NoCoda", "1", ["WL"])),
        *(
            ([HEADER, *ROWS], {"claim": {"NoCoda": 1, "Ident": 2}, "framework": theory})
            for theory in ("ot", "stochastic", "hg", "maxent")
        ),
        (CONFLICT, {}),
    ],
}
FLAG = re.compile(r"(?<![\w-])--[a-z]")

each_command = pytest.mark.parametrize("name", NEEDED)


def call(name, source, **options):
    return getattr(otsolve, name)(source, **NEEDED[name], **options)


@pytest.mark.parametrize("seed", [-1, 0.5])
@pytest.mark.parametrize("name", sorted(NEEDED.keys() - {"basis", "convert", "graph", "show"}))
def test_a_bad_seed_is_refused(name, seed):
    with pytest.raises(otsolve.InputError, match="seed is a whole number from 0"):
        call(name, [HEADER, *ROWS], seed=seed)


def test_convert_leaves_documents_to_show(tmp_path):
    with pytest.raises(otsolve.InputError, match="use show with output="):
        otsolve.convert([HEADER, *ROWS], tmp_path / "paper.docx")


def written(rows):
    Path("data.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return "data.csv"


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written([HEADER, *ROWS])


def test_no_command_is_left_out():
    assert set(program.list_commands(None)) == {*NEEDED, "audit", "example", "gen", "hard"}


@each_command
def test_every_kind_of_source_gives_the_same_answer(name, file):
    data, records = otsolve.read(file), [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    sources = [file, Path(file), data, data.to_dataframe(), records]
    first, *others = (call(name, source).to_json() | {"read": None} for source in sources)
    assert others == [first] * 4


@each_command
def test_ercs_are_taken_unless_tableaux_are_needed(name):
    ercs = otsolve.ERCSet(["WL"], ["NoCoda", "Ident"])
    if name in ("fit", "online", "simulate", "typology"):
        with pytest.raises(otsolve.InputError, match="needs tableaux"):
            call(name, ercs)
    else:
        assert call(name, ercs).conflict is None


@each_command
def test_reading_keywords_reach_the_reader(name):
    file = written([["UR", *HEADER[1:], "Extra"], *([*row, 1] for row in ROWS)])
    result = call(name, file, column={"input": "UR"}, ignore="Extra")
    assert (result.read.inputs, result.read.constraints) == (2, 2)
    assert str(result).endswith(f"Read: {result.read}.")
    assert result.to_latex().splitlines()[-1] == f"% Read: {result.read}."


@each_command
def test_options_are_keywords(name):
    options = {each.name for each in program.get_command(None, name).params}
    keywords = set(inspect.signature(getattr(otsolve, name)).parameters)
    assert options >= {*ReadOptions.__annotations__, "given", "time_limit", "memory_limit", "json"}
    only_typed = {"file", "erc", "format", "json", "describe"}
    for theory in theories_for(name) if name in ("solve", "fit", "typology") else ():
        keywords |= set(inspect.signature(getattr(theory, name)).parameters)
    assert options - only_typed <= keywords | set(LoadOptions.__annotations__)


def json_type(value):
    return float if type(value) is int else type(value)


def fields_of(result, data, path):
    """Each field of a result's JSON: its path, its type, and whether it is an attribute too."""
    if isinstance(data, list):
        items = result if isinstance(result, list | tuple) else [None] * len(data)
        for item, own in zip(items, data, strict=False):
            yield f"{path}[]", json_type(own), True
            yield from fields_of(item, own, f"{path}[]")
    elif isinstance(data, dict) and result is not None and not isinstance(result, Mapping):
        for key in filter(str.islower, data):  # The other keys are names of constraints.
            yield f"{path}.{key}", json_type(data[key]), hasattr(result, key)
            yield from fields_of(getattr(result, key, None), data[key], f"{path}.{key}")


@each_command
def test_every_json_field_is_an_attribute_and_has_one_type(name):
    fields = set()
    for source, options in [([HEADER, *ROWS], {}), *OTHER_CALLS.get(name, ())]:
        source = otsolve.example(source) if isinstance(source, str) else source
        result = getattr(otsolve, name)(source, **NEEDED[name] | options)
        data = json.loads(json.dumps(result.to_json(), allow_nan=False))
        fields |= set(fields_of(result, data, name))
    missing = sorted({path for path, _, is_attribute in fields if not is_attribute})
    assert not missing, " ".join(missing)
    types = Counter(path for path, kind, _ in fields if kind is not NoneType)
    assert [path for path, count in types.items() if count > 1] == []


@each_command
def test_shared_fields_and_views(name, file):
    result = call(name, file)
    assert isinstance(result, otsolve.Result)
    assert (result.conflict, result.stopped, result.proved) == (None, None, name != "simulate")
    fields = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert fields.keys() >= {"conflict", "proved", "read", "warnings", "stopped", "notes"}
    assert not FLAG.search(str(result) + result.to_markdown())
    if name not in ("convert", "count", "report"):
        assert len(result.to_dataframe().columns) > 0
    if name in ("fit", "graph", "simulate", "typology"):
        assert isinstance(result.plot(), Figure)


@each_command
def test_a_conflict_is_an_answer(name, file):
    given = ["NoCoda >> Ident", "Ident >> NoCoda"]
    if name in ("online", "simulate"):  # Their given rankings only choose the targets.
        with pytest.raises(otsolve.InputError, match="contradict"):
            call(name, file, given=given)
    elif name != "convert":
        result = call(name, file, given=given)
        assert (sorted(result.conflict.texts), result.refuted) == (["LW", "WL"], True)
        assert result.to_json()["conflict"] == list(result.conflict.origins)


def test_no_message_outside_the_command_line_spells_a_flag():
    package, found = Path(otsolve.__file__).parent, []
    for path in set(package.rglob("*.py")) - set(package.glob("cli/**/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        found += [text for text in texts if isinstance(text, str) and FLAG.search(text)]
    assert found == []


def test_notes_are_comments_in_latex(file):
    noted = otsolve.count(written([HEADER, *ROWS, ["pat", "pe", 1, 2, 2]]), variation="top")
    (line,) = (line for line in noted.to_latex().splitlines() if "for variation" in line)
    assert line.startswith("% Note: ")


def test_simulate_refuses_reading_options_without_a_file():
    with pytest.raises(otsolve.InputError, match="need a file"):
        otsolve.simulate(sheet=1)


@pytest.mark.parametrize("name", ["count", "sample", "fit", "typology", "inventories"])
def test_counts_of_any_length_print(name):
    size = 1600
    rows = [[1] + [0] * (size - 1), [0, 1] + [0] * (size - 2)]
    tableau = otsolve.Tableau("a", ["b", "c"], rows, [1, 0])
    data = otsolve.Tableaux([tableau], [f"C{n}" for n in range(size)])
    by_inventory = name == "inventories"
    result = otsolve.typology(data, by="inventory") if by_inventory else call(name, data)
    half = str(printable(factorial(size) // 2))
    assert len(half) > 4300
    assert half in json.dumps(result.to_json())
    assert all([str(result), repr(result), result.to_latex()])
    if isinstance(result, otsolve.Typology):
        assert half in repr(result.languages or result.inventories)
        assert half in result.to_dataframe().to_csv()
