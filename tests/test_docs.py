"""The manual tells the truth: its examples run, and its links lead somewhere.

Each page runs from the top in an empty folder. In ``console`` blocks a command follows ``$ `` and
must print the lines under it; with none under it, it need only succeed. ``pycon`` blocks are
doctests. In both, ``...`` stands for any text, and any white space is as good as another. An
example may leave out the line that says what was read.
"""

import doctest
import re
from pathlib import Path

import pytest

from tests import shell

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r".*<<\s*'?(\w+)'?\n(?:.*\n)*?\1\n|(?:.*\\\n)*.*\n")
_PROGRESS = re.compile(r"^(Compiling kernels|Working for \d+ s\.).*\n", re.MULTILINE)
_WHAT_WAS_READ = re.compile(r"^Read: .*", re.MULTILINE)
_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)")
_REPRODUCTION = re.compile(r"\| `(otsolve [^`]*)` \| (.*`.*) \|$", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def console_faults(block):
    code = 0
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command = _COMMAND.match(entry)[0]
        shown = entry[len(command) :].strip()
        code, printed = shell.run(command.rstrip("\n"), code)
        printed = _PROGRESS.sub("", printed).strip()
        if "Read:" not in shown:
            printed = _WHAT_WAS_READ.sub("", printed).strip()
        matches = doctest.OutputChecker().check_output(shown, printed, FLAGS)
        if not (matches and (code != 2 or "Error" in shown) if shown else code == 0):
            yield f"$ {command}exit code {code}\n--- shown\n{shown}\n--- printed\n{printed}\n"


def pycon_faults(block, names):
    faults = []
    test = doctest.DocTestParser().get_doctest(block, names, "pycon", None, 0)
    doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
        test, out=faults.append, clear_globs=False
    )
    names.update(test.globs)
    return faults


def faults_in(text):
    faults, names = [], {"__name__": "__main__"}
    for language, block in _BLOCK.findall(text):
        if language == "console":
            faults += console_faults(block)
        elif language == "pycon":
            faults += pycon_faults(block, names)
    return faults


def anchors(page):
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if faults := faults_in(page.read_text("utf-8")):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize(
    ("line", "result"), _REPRODUCTION.findall((ROOT / "docs" / "papers.md").read_text("utf-8"))
)
def test_papers(line, result, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", "-o", ".")
    for command in line.split(" && "):
        code, printed = shell.run(command)
        assert code in (0, 1), printed
    for quoted in re.findall("`(.*?)`", result):
        words = r"\s+".join(map(re.escape, quoted.split()))
        assert re.search(rf"(?<![\w/]){words}(?![\w/])", printed), printed


@each_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", _BLOCK.sub("", page.read_text("utf-8")))
    for path, anchor in _LINK.findall(prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize(
    "block",
    [
        "```console\n$ otsolve example\nno such line\n```",
        "```console\n$ otsolve example nothing\n```",
        "```console\n$ otsolve example nothing\n...\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
    ],
)
def test_a_false_example_is_caught(block):
    assert len(faults_in(block)) == 1


def test_progress_is_no_part_of_an_example(monkeypatch):
    monkeypatch.setattr(shell, "run", lambda *_: (0, "Working for 10 s. Counting\nRankings: 1\n"))
    assert faults_in("```console\n$ otsolve count -e WL\nRankings: 1\n```") == []
