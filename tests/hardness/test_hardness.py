"""The reductions against brute force, and the files of ``otsolve hard``."""

import hashlib
import os
import random
import subprocess
import sys
from itertools import combinations, compress, permutations, product
from pathlib import Path

import pytest

import otsolve
from otsolve import InputError
from otsolve.formats.dimacs import parse_formula
from otsolve.formats.triples import parse_triples
from otsolve.hardness import check, make
from otsolve.hardness.sources import Formula, cyclic_order
from otsolve.utils.errors import CheckFailed
from tests.oracles import naive_inventories

STORED = Path(__file__).parent / "data" / "hard-format-1"
TARGETS = ("mu", "language", "minimal")
EIGHT_CLAUSES = list(product((1, -1), (2, -2), (3, -3)))
ON_FOUR = [t for a, b, c in combinations("abcd", 3) for t in (a + b + c, a + c + b)]


def is_respected(order, triples):
    rotations = [[*order[i:], *order[:i]] for i in range(len(order))]
    return all(any(r.index(a) < r.index(b) < r.index(c) for r in rotations) for a, b, c in triples)


def can_be_ordered(elements, triples):
    return any(is_respected(order, triples) for order in permutations(elements))


def is_satisfied(literals, clauses):
    return all(any(literal in literals for literal in clause) for clause in clauses)


def can_be_satisfied(variables, clauses):
    assignments = product(*((v, -v) for v in range(1, variables + 1)))
    return any(is_satisfied(literals, clauses) for literals in assignments)


@pytest.mark.parametrize(
    ("triples", "constraints", "threshold", "least"),
    [
        ("abc", 10, 7, 7),
        ("abc acb", 16, 20, 29),
        ("abc bca", 16, 20, 20),
        ("abc acd", 19, 26, 25),
        ("abc acd adb", 26, 51, 65),
    ],
)
def test_known_instances(triples, constraints, threshold, least):
    instance = make(triples=triples.split())
    assert (len(instance.tableaux.constraints), instance.threshold) == (constraints, threshold)
    assert otsolve.solve(instance.tableaux).mu == least
    forms = otsolve.solve(make(triples=triples.split(), to="language").tableaux).inventory
    assert len(forms) == 3 * len(triples.split()) + 1 + least


@pytest.mark.parametrize("to", TARGETS)
def test_every_set_of_triples_on_four_elements(to):
    """All 256 but the empty one, which has no tableaux and is refused."""
    for chosen in list(product((0, 1), repeat=8))[1:]:
        triples = list(compress(ON_FOUR, chosen))
        result = check(make(triples=triples, to=to))
        expected = "yes" if can_be_ordered("abcd", triples) else "no"
        assert result.answer == result.source_answer == expected
        if expected == "yes":
            assert is_respected(result.order, triples)
            assert result.forward_value <= result.instance.threshold


def test_a_minimal_instance_has_a_sign_for_each_broken_triple():
    triples = ["abc", "acd", "adb"]
    instance = make(triples=triples, to="minimal")
    for order in permutations(range(4)):
        names = [instance.triples.elements[i] for i in order]
        broken = sum(not is_respected(names, [triple]) for triple in triples)
        assert len(naive_inventories.inventory(instance.tableaux, order)) == 2 + broken


@pytest.mark.parametrize("seed", range(30))
def test_formulas_with_clauses_of_any_shape(seed):
    rng = random.Random(seed)
    literals = [sign * v for v in range(1, rng.randint(2, 6)) for sign in (1, -1)]
    clauses = [[rng.choice(literals)]]
    clauses += [rng.choices(literals, k=rng.choice([1, 2, 2, 3, 5, 6])) for _ in range(3)]
    instance = make(cnf=clauses, to="minimal")
    result = check(instance)
    assert (result.answer == "yes") == can_be_satisfied(5, clauses)
    assert result.answer == "no" or is_satisfied(result.assignment, clauses)


def test_every_satisfying_assignment_goes_forward_and_comes_back():
    clauses = [[1, -2, 3, -4, 5], [-1, 2], [5, 3, -1], [4, -4]]
    instance = make(cnf=clauses, to="minimal")
    for literals in product(*((v, -v) for v in range(1, 6))):
        if is_satisfied(literals, clauses):
            order = instance.reduction.order_of(literals)
            assert is_respected(order, instance.triples.triples)
            assert instance.reduction.assignment_of(order) == literals


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("to", "clauses"), [("mu", 3), ("language", 1)])
def test_random_formulas_through_the_whole_chain(to, clauses, seed):
    instance = make(random=(4, clauses), of="clauses", kind="free", seed=seed, to=to)
    assert is_satisfied(check(instance).assignment, instance.source.clauses)


def test_the_eight_clauses_cannot_be_ordered_and_any_seven_can():
    instance = make(cnf=EIGHT_CLAUSES)
    assert instance.to_json() | {"elements": 49, "triples": 80, "constraints": 4210} == (
        instance.to_json()
    )
    assert cyclic_order(instance.triples) is None
    for seven in combinations(EIGHT_CLAUSES, 7):
        assert is_satisfied(check(make(cnf=seven, to="minimal")).assignment, seven)
    assert check(make(cnf=[[]], to="minimal")).answer == "no"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("kind", "solvable"), [("planted", True), ("unsolvable", False)])
def test_random_sources_are_as_promised(kind, solvable, seed):
    triples = make(random=(5, 2 + seed), kind=kind, seed=seed).source
    assert len(set(triples.triples)) == 2 + seed
    assert can_be_ordered(range(5), triples.triples) is solvable
    formula = make(random=(5, 8 + seed), of="clauses", kind=kind, seed=seed, to="minimal").source
    assert len(set(formula.clauses)) == 8 + seed
    assert can_be_satisfied(*formula) is solvable


def test_the_stored_instance_is_checked_and_made_again_byte_for_byte(cli, tmp_path):
    assert cli("hard", "check", STORED, "--json")["answer"] == "yes"
    cli("hard", "make", "--random", 4, 2, "--seed", 1, "-o", tmp_path)
    for name in ("problem.txt", "manifest.json"):
        assert (tmp_path / name).read_bytes() == (STORED / name).read_bytes()


def test_what_a_seed_draws_never_changes():
    sources = [
        tuple(make(random=(6, 9), of=of, kind=kind, seed=7, to="minimal").source)
        for of in ("triples", "clauses")
        for kind in ("planted", "unsolvable", "free")
    ]
    assert hashlib.sha256(repr(sources).encode()).hexdigest()[:16] == "16b02045bd5f6c17"


@pytest.fixture
def folder(tmp_path):
    make(triples=["abc", "acd"], output=tmp_path / "hard")
    return tmp_path / "hard"


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("problem.txt", "l1\t0\t1", "l1\t0\t2", "2 violations of *M1, not 1"),
        ("problem.txt", "w2\tw2\t1", "w2\tw2\t0", "candidate 3"),
        ("problem.txt", "F:1", "*F1", "constraint 14"),
        ("manifest.json", '"threshold": 26', '"threshold": 27', "'threshold' is 27, not 26"),
        ("manifest.json", '["a", "c", "d"]', '["a", "d", "c"]', "of 'columns'"),
        ("manifest.json", '"role": "loser"', '"role": "winner"', "item 2 of 'rows'"),
    ],
)
def test_a_changed_file_is_caught(cli, folder, name, old, new, fault):
    edit(folder / name, old, new)
    answer = cli("hard", "check", folder, "--json", code=1)
    assert answer["answer"] == "unknown"
    assert fault in answer["faults"][0]


def test_other_line_ends_are_no_change(folder):
    (folder / "problem.txt").write_bytes((folder / "problem.txt").read_bytes().replace(b"\r", b""))
    assert check(folder).answer == "yes"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2, and this otsolve reads only format 1"),
        ('"format": 1,', "", "no manifest"),
        ('"to": "mu",', "", "'to' is missing"),
        ('"to": "mu"', '"to": []', "the target is 'mu', 'language' or 'minimal'"),
        ('"random": null', '"random": {"n": 4}', "not as 'otsolve hard make' wrote it"),
        ('"formula": null', '"formula": {"variables": 1, "clauses": [[0.5]]}', "not as"),
        ('"threshold": 26,', '"threshold": 26', "row 5"),
    ],
)
def test_a_manifest_that_cannot_be_read(cli, folder, old, new, message):
    edit(folder / "manifest.json", old, new)
    error = cli("hard", "check", folder, code=2).stderr
    assert message in error
    assert "manifest.json" in error


def test_a_wrong_threshold_in_a_reduction_would_not_pass(monkeypatch):
    for triples, threshold in ((["abc", "acb"], 29), (["abc"], 6)):
        monkeypatch.setattr("otsolve.hardness.reductions.MuReduction.threshold", threshold)
        with pytest.raises(CheckFailed):
            check(make(triples=triples))


def test_an_instance_is_data_for_every_command():
    instance = make(triples=["abc", "acd"])
    assert otsolve.read(instance) == instance.tableaux
    assert otsolve.solve(instance, objective="mu").mu == check(instance).value
    assert otsolve.solve(instance).mu <= instance.threshold
    assert otsolve.learn(instance).converged


def test_a_source_and_a_target_that_disagree_fail(monkeypatch):
    monkeypatch.setattr("otsolve.hardness.checking.cyclic_order", lambda triples: None)
    with pytest.raises(CheckFailed, match="the source says no, the target yes"):
        check(make(triples=["abc"]))


def test_what_a_claim_proves(cli, folder):
    def judged(ranking, code=0):
        return cli("hard", "check", folder, "--claim", ranking, "--json", code=code)

    best = otsolve.solve(folder / "problem.txt").ranking
    assert is_respected(judged(best)["order"], ["abc", "acd"])
    classes = (best.constraints.faithfulness, best.constraints.markedness)
    lavish = judged(otsolve.Ranking(classes, best.constraints))
    assert (lavish["answer"], lavish["source_answer"], lavish["value"]) == ("unknown", "yes", 78)
    unfit = judged(otsolve.Ranking(classes[::-1], best.constraints), code=1)
    assert (unfit["answer"], unfit["order"], unfit["failures"][0]) == (
        "unknown",
        None,
        "w1: w1 ~ l1",
    )


def snapshot(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def test_files_in_the_way_are_kept(cli, folder):
    (folder / "manifest.json").unlink()
    (folder / "notes.txt").write_text("mine")
    before, again = snapshot(folder), ("hard", "make", "--random", 4, 2, "--seed", 1, "-o", folder)
    assert "--force" in cli(*again, code=2).stderr
    assert snapshot(folder) == before
    cli(*again, "--force")
    cli(*again)
    assert sorted(os.listdir(folder)) == ["manifest.json", "notes.txt", "problem.txt"]


def test_the_source_is_never_replaced(tmp_path):
    (tmp_path / "problem.txt").write_bytes(b"a b c\n")
    with pytest.raises(InputError, match="is an input"):
        make(triples=tmp_path / "problem.txt", output=tmp_path, force=True)
    with pytest.raises(InputError, match="not a folder"):
        make(triples=["abc"], output=tmp_path / "problem.txt")
    assert snapshot(tmp_path) == {tmp_path / "problem.txt": b"a b c\n"}


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    write = Path.write_bytes

    def full_disk(path, content):
        if path.name == "manifest.json":
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space"):
        make(triples=["abc"], output=tmp_path / "a" / "b")
    assert not snapshot(tmp_path)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGBREAK" if os.name == "nt" else "SIGHUP"])
def test_a_signal_during_the_write_leaves_nothing(tmp_path, name):
    script = f"""
import pathlib, runpy, signal
write = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda *both: (write(*both), signal.raise_signal(signal.{name}))
runpy.run_module("otsolve", run_name="__main__")
"""
    arguments = ["hard", "make", "--random", "4", "2", "-o", tmp_path / "a" / "b"]
    assert subprocess.run([sys.executable, "-c", script, *arguments], check=False).returncode == 3
    assert not snapshot(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cnf": EIGHT_CLAUSES, "to": "language"}, "past the limit"),
        ({"cnf": [[1, 2, 10**12]]}, "past the limit"),
        ({"random": (10**9, 10**9), "of": "clauses"}, "past the limit"),
        ({"random": (4, 5)}, "from 1 to 4 planted triples"),
        ({"random": (3, 7), "of": "clauses", "kind": "unsolvable"}, "from 8 to 8"),
        ({"random": (2, 1)}, "at least 3 elements"),
        ({"triples": ["abc"], "output": ""}, "must be a folder"),
        ({"triples": []}, "no triple"),
        ({"cnf": [[1, -1]]}, "no clause"),
        ({"triples": ["aab"]}, "must differ"),
        ({"triples": ["abc"], "cnf": [[1]]}, "one source"),
        ({"triples": ["abc"], "kind": "free"}, "need random="),
    ],
)
def test_what_cannot_be_made(arguments, message):
    with pytest.raises(InputError, match=message):
        make(**arguments)


@pytest.mark.parametrize(
    "text",
    [
        "c p cnf 9 9\n\np  cnf 3 2\n 1 -2\n0 +3 0\n",
        "p cnf 3 2\n1\t-2 0\nc between\n3",
        "p cnf 3 2\n1 -2 0\n3 0\n%\n0\n",
    ],
)
def test_dimacs_as_it_is_found(text):
    assert parse_formula(text) == Formula(3, ((1, -2), (3,)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 0", "row 1: expected the line 'p cnf"),
        ("p cnf 2 1\n1 3 0", "row 2, column 2: '3' is not a literal"),
        ("p cnf 2 1\n1 x 0", "'x' is not a literal"),
        ("p cnf 2 2\n1 2\n-1 2\n", "promises 2 clauses"),
    ],
)
def test_bad_dimacs(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text)


@pytest.mark.parametrize(
    "text", ["a b c\nc b d", "# two\n\na, b, c,\n,,\nc;b;d\n", '(a,b,c)\n"c"\t"b"\t"d"\t""']
)
def test_triples_as_they_are_typed(text):
    assert parse_triples(text).names == [["a", "b", "c"], ["c", "b", "d"]]


@pytest.mark.parametrize("line", ["Max IO,Dep(V),#y", '"Max IO" Dep(V) "#y"', "Max IO\tDep(V)\t#y"])
def test_names_may_hold_spaces_and_brackets(line):
    assert parse_triples(line).elements == ("Max IO", "Dep(V)", "#y")


def test_a_bad_triple_is_named_by_file_and_row(cli, tmp_path):
    (tmp_path / "t.txt").write_text("a b c\nabc\n")
    error = cli(
        "hard", "make", "--triples", tmp_path / "t.txt", "-o", tmp_path / "o", code=2
    ).stderr
    assert "t.txt, row 2: a triple has three names" in error
    assert not (tmp_path / "o").exists()
