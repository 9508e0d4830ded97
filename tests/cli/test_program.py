"""The command line as a process: signals, limits, pipes and what it imports."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

import otsolve
from benchmarks import families

PROGRAM = [sys.executable, "-m", "otsolve"]

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs kill, mkfifo or openpty")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full or ulimit")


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


@posix_only
def test_ctrl_c_gives_exit_code_3_even_while_waiting_for_input(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    process = subprocess.Popen([*PROGRAM, "count", pipe], stderr=subprocess.PIPE, text=True)
    with pipe.open("w"):  # Returns once the program is reading.
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 3
    assert errors == "Stopped before any answer: interrupted.\n"


def with_count_as(body):
    """The command `otsolve count -e WL`, with these lines of Python in place of the counting."""
    script = (
        "import atexit, click, os, signal, subprocess, sys, time, otsolve\n"
        "from otsolve.cli.main import main\n"
        f"def count(**options): {body}\n"
        "otsolve.count = count; main()"
    )
    return [sys.executable, "-c", script, "count", "-e", "WL"]


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_bounds_and_ends_ganak(too_hard, name):
    pytest.importorskip("pyganak")
    too_hard.write_text("\n".join(families.disjunctive(24, 24, 1).texts))
    command = [*PROGRAM, "count", too_hard, "--method", "sat", "--json"]
    process = psutil.Popen(command, stdout=subprocess.PIPE)
    while not (children := process.children()):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.Signals[name])
    answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["stopped"], len(answer["bounds"])) == (3, "interrupted", 2)
    assert not any(child.is_running() for child in children)


def test_work_that_ignores_a_signal_still_cleans_up(tmp_path):
    (draft := tmp_path / "draft").touch()
    command = with_count_as(
        f"atexit.register(os.remove, {str(draft)!r}); "
        "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']); "
        "signal.raise_signal(signal.SIGTERM); time.sleep(60)"
    )
    # A child that survived would hold the pipes open.
    finished = subprocess.run(command, capture_output=True, timeout=45)
    assert (finished.returncode, draft.exists()) == (3, False)


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        ("1 / 0", 5, "ZeroDivisionError: division by zero"),
        ("raise EOFError", 5, "a fault in otsolve"),
        ("raise click.Abort", 3, "interrupted"),
        ("raise click.FileError('a.txt')", 2, "a.txt"),
        ("raise MemoryError", 3, "memory limit reached"),
    ],
)
def test_a_failure_is_one_line_and_never_exit_code_1(body, code, message):
    finished = subprocess.run(with_count_as(body), capture_output=True, text=True)
    (line,) = finished.stderr.strip().splitlines()
    assert (finished.returncode, finished.stdout) == (code, "")
    assert message in line


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return writer


@pytest.mark.parametrize("arguments", ["--help", "example dutch", "count -e WL -e LW --json"])
@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (closed_pipe, "Invalid argument" if os.name == "nt" else "Broken pipe"),
        pytest.param(lambda: "/dev/full", "No space left on device", marks=linux_only),
    ],
)
def test_output_that_cannot_be_written_is_not_an_answer(arguments, output, cause):
    with open(output(), "w") as stream:
        finished = subprocess.run(
            [*PROGRAM, *arguments.split()], stdout=stream, stderr=subprocess.PIPE, text=True
        )
    (line,) = finished.stderr.splitlines()
    assert finished.returncode == 5
    assert cause in line


@linux_only
@pytest.mark.parametrize("limit", ["RLIMIT_DATA", "RLIMIT_AS"])
def test_counting_under_a_memory_limit_of_the_system(limit):
    script = f"""
import otsolve, psutil
from benchmarks import families
process = psutil.Process()
process.cpu_affinity(process.cpu_affinity()[:2])  # Each thread takes address space.
otsolve.count(families.poset(50, 5, 1))
used = process.memory_info().{"vms" if limit == "RLIMIT_AS" else "data"}
process.rlimit(psutil.{limit}, (used + 450 * 2**20,) * 2)
print(otsolve.count(families.poset(64, 4, 101)).proved)
print(otsolve.count(families.disjunctive(64, 80, 1)).stopped)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "True\nmemory limit reached\n"


def test_pipes_carry_utf_8_whatever_the_code_page():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    data = run("example", "dutch", env=environment).stdout
    assert "☞  bɛt" in run("show", "-", "--solve", input=data, env=environment).stdout.decode()
    assert "bɛd.txt" in run("show", "bɛd.txt", env=environment).stderr.decode()


@posix_only
def test_a_terminal_keeps_its_own_encoding():
    screen, terminal = os.openpty()
    subprocess.run(
        [*PROGRAM, "show", otsolve.examples.example_path("dutch"), "--solve", "--input", "bɛd"],
        stdout=terminal,
        env={**os.environ, "PYTHONIOENCODING": "latin-1"},
        check=True,
    )
    with open(screen, "rb") as shown, open(terminal, "wb"):
        assert rb"->  b\u025bt" in shown.read1()


def test_a_star_is_not_expanded_into_file_names(tmp_path):
    (tmp_path / "maxims.txt").touch()
    dutch = otsolve.examples.example_path("dutch")
    finished = run("solve", dutch, "--faith", "max*", "--json", cwd=tmp_path)
    assert json.loads(finished.stdout)["faithfulness"] == ["Max"]


def test_a_log_gets_lines_of_progress():
    body = (
        "otsolve.cli.running._SECONDS_BETWEEN_LOG_LINES = 0; "
        "otsolve.runtime.limits.checkpoint('Counting'); input()"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(with_count_as(body), stdin=pipe, stderr=pipe, text=True) as process:
        line = process.stderr.readline()
        process.communicate("\n")
    assert re.fullmatch(r"Working for \d+ s\. Counting\n", line)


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
