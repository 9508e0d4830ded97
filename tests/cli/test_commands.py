"""What every command promises: a line to try, completion, and examples to try it on."""

import subprocess
import sys
from pathlib import Path

import click
import pytest

import otsolve
from otsolve.cli.main import program
from otsolve.examples import catalogue
from tests import shell


def commands(command=program, path=()):
    yield pytest.param(path, id=" ".join(path) or "otsolve")
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", list(commands()))
def test_help_ends_with_a_line_that_runs(cli, path):
    _, lines = cli(*path, "--help").stdout.split("\n  Try: ")
    assert f"otsolve {' '.join(path)}" in lines
    for line in map(str.strip, lines.splitlines()):
        # Windows PowerShell has no &&, and turns all but ASCII in a pipe into question marks.
        assert "&&" not in line
        assert "|" not in line or shell.run(line.partition("|")[0])[1].isascii()
        code, printed = shell.run(line)
        assert (code, bool(printed)) == (0, True), printed


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4, which Windows and macOS lack")
def test_bash_completes_commands_options_and_examples():
    script = """
        eval "$(_OTSOLVE_COMPLETE=bash_source otsolve)"
        try() {
            COMP_WORDS=(otsolve "$@") COMP_CWORD=$# COMPREPLY=()
            _otsolve_completion otsolve
            echo "${COMPREPLY[*]}"
        }
        try typ; try solve --obj; try show --format l; try example du
    """
    printed = subprocess.check_output(["bash", "-c", script], env=shell.ENVIRONMENT)
    assert printed.split() == [
        b"typology",
        b"--objective",
        b"latex",
        b"dutch",
        b"dutch-system",
    ]


def test_every_bundled_file_is_listed_and_readable(cli):
    folder = Path(catalogue.__file__).parent
    bundled = {p for p in folder.iterdir() if p.is_file() and p.suffix not in (".py", ".pyi")}
    listed = cli("example", "--json")["examples"]
    assert {Path(entry["path"]) for entry in listed} == bundled
    for path in bundled:
        assert cli("example", path.stem).stdout_bytes == path.read_bytes()
        if path.stem.endswith("-system"):
            assert len(otsolve.read(otsolve.example(path.stem), length=2)) > 0
        elif path.suffix == ".toml":
            assert otsolve.learning.read_features(otsolve.examples.example_path(path.stem))
        else:
            assert len(otsolve.example(path.stem)) > 0


def test_saving_examples_replaces_nothing(cli):
    Path("all").mkdir()
    Path("all/pater.txt").write_text("mine")
    for arguments in (["pater", "-o", "all/pater.txt"], ["pater", "-o", "all"], ["-o", "all"]):
        assert "exists" in cli("example", *arguments, code=2).stderr
    assert [path.read_text() for path in Path("all").iterdir()] == ["mine"]
    cli("example", "-o", "new")
    assert len(list(Path("new").iterdir())) == len(catalogue.PATHS)
    assert "nearest name is 'korean'" in cli("example", "corean", code=2).stderr
