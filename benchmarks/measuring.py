"""Time a whole command, or a call in this process."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """What a suite is told: where things are. A peer is None if its path was not given."""

    shared: Path
    scratch: Path
    linext: Path | None
    lecount: Path | None
    otsoft_port: Path | None
    peer_instances: Path | None


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str
    code: int
    timed_out: bool

    def __str__(self):
        if self.timed_out:
            return f"> {self.seconds:.0f} s"
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(command, timeout=600, environment=None, with_errors=False):
    """Wall time and peak memory of a command. ``output`` is its standard output."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            stderr=subprocess.STDOUT if with_errors else subprocess.DEVNULL,
            env={**os.environ, **(environment or {})},
        )
        killer = threading.Timer(timeout, process.kill)
        killer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        killer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Run(seconds, usage.ru_maxrss / 1024, text, process.returncode, seconds >= timeout)


def otsolve(*arguments, **options):
    return run([sys.executable, "-m", "otsolve", *arguments], **options)


def per_call(function):
    """Seconds for one warm call."""
    function()
    calls, seconds = timeit.Timer(function).autorange()
    return seconds / calls


def ratio(peer, ours):
    """How many times as long the peer took; a lower bound if it did not finish."""
    return f"{'> ' if peer.timed_out else ''}{peer.seconds / ours.seconds:.1f}x"
