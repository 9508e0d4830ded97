"""Time a whole command, or a call in this process."""

import os
import subprocess
import sys
import tempfile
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
    maxent_ot: Path | None
    grammar_tool: Path | None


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


# A child's peak memory starts at its parent's, so a bare interpreter launches and times it.
_LAUNCHER = """
import os, signal, sys, time
report, timeout, *command = sys.argv[1:]
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(timeout))
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
with open(report, "w") as file:
    print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=file)
"""


def run(command, timeout=600, environment=None, with_errors=False):
    """Wall time and peak memory of a command, and its standard output, ``with_errors`` or not."""
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as output:
        subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, str(timeout), *map(str, command)],
            stdout=output,
            stderr=subprocess.STDOUT if with_errors else subprocess.DEVNULL,
            env={**os.environ, **(environment or {})},
            check=True,
        )
        seconds, kilobytes, code = map(float, report.read().split())
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Run(seconds, kilobytes / 1024, text, int(code), seconds >= timeout)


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
