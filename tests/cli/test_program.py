"""The command line as a process: signals, limits, pipes and what it imports."""

import json
import os
import signal
import subprocess
import sys

import pytest

import otsolve
from benchmarks import families

PROGRAM = [sys.executable, "-m", "otsolve"]


@pytest.fixture
def too_hard(tmp_path):
    path = tmp_path / "hard.txt"
    path.write_text("\n".join(families.disjunctive(64, 80, 1).texts))
    otsolve.count(["WeeL", "WLWL", "eWLe"])  # Leaves the compiled kernel in the cache.
    return path


def run(*arguments, **options):
    return subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, **options)


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [("--time-limit", 2, "time limit reached"), ("--memory-limit", 0.3, "memory limit reached")],
)
def test_a_limit_gives_exit_code_3(too_hard, option, value, reason):
    finished = run("count", too_hard, option, value, "--json")
    answer = json.loads(finished.stdout)
    assert (finished.returncode, answer["stopped"], answer.get("rankings")) == (3, reason, None)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and named pipes")
def test_ctrl_c_gives_exit_code_3_even_while_waiting_for_input(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    process = subprocess.Popen([*PROGRAM, "count", pipe], stderr=subprocess.PIPE, text=True)
    with pipe.open("w"):  # Returns once the program is reading.
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 3
    assert errors == "Stopped before any answer: interrupted.\n"


def test_help_imports_no_solver():
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    finished = run("--help", env=environment, text=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"numpy", "numba", "ortools", "sympy", "networkx", "matplotlib"})


def test_usage_errors(cli):
    assert "either FILE or ERCs" in cli("count", code=2).stderr
    assert (
        "cannot be combined" in cli("count", "-e", "WL", "--approximate", "--check", code=2).stderr
    )
