"""Ctrl-C in Python, memory that runs out, and work in threads and child processes."""

import signal
import subprocess
import sys

import pytest

from otsolve.runtime import limits as module
from otsolve.runtime.limits import checkpoint, limits
from otsolve.runtime.processes import ChildFailed, run_python
from otsolve.runtime.threads import map_in_threads
from otsolve.utils.errors import Stop, Stopped


@pytest.fixture
def ctrl_c(monkeypatch):
    """Press Ctrl-C in a call that has already run long enough to be worth keeping."""
    monkeypatch.setattr(module, "_SECONDS_WORTH_KEEPING", -1)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler


def test_ctrl_c_is_a_stop_for_this_call_only(ctrl_c):
    with limits(), limits():
        ctrl_c()
        with pytest.raises(Stopped, match="interrupted"):
            checkpoint()
    with limits():
        checkpoint()


@pytest.mark.parametrize("case", ["pressed again", "nothing known", "short call"])
def test_ctrl_c_still_ends_a_program(ctrl_c, monkeypatch, case):
    if case == "short call":
        monkeypatch.setattr(module, "_SECONDS_WORTH_KEEPING", 3600)
    then = {"pressed again": ctrl_c, "nothing known": checkpoint, "short call": str}[case]

    def call():
        with limits():
            ctrl_c()
            then()

    with pytest.raises(KeyboardInterrupt):
        call()


def test_an_interrupted_count_keeps_its_bounds():
    script = """
import _thread, otsolve, signal, threading
from benchmarks import families
from otsolve.runtime import limits
signal.signal(signal.SIGINT, signal.default_int_handler)
ercs = families.disjunctive(64, 80, 1)
otsolve.count(ercs, time_limit=0.1)
threading.Timer(2 * limits._SECONDS_WORTH_KEEPING, _thread.interrupt_main).start()
result = otsolve.count(ercs)
print(result.stopped, len(result.bounds))
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.stdout == "interrupted 2\n"
    assert "keeping the answer so far" in finished.stderr


def test_a_thread_that_runs_out_of_memory_is_a_stop():
    with pytest.raises(Stopped, match=Stop.MEMORY):
        map_in_threads(lambda size, stop: bytearray(size), [1, 1 << 60])


def test_a_child_process_obeys_the_limits_and_reports_its_error():
    with pytest.raises(Stopped, match=Stop.TIME), limits(0.2):
        run_python("import time; time.sleep(600)", b"")
    with pytest.raises(ChildFailed, match="ZeroDivisionError"):
        run_python("1 / 0", b"")
