"""Run Python code in a child process, for libraries that cannot be asked to stop."""

import subprocess
import sys
from contextlib import suppress

import psutil

from otsolve.runtime.limits import bytes_left, checkpoint, supervise
from otsolve.utils.errors import Stop, Stopped


class ChildFailed(Stopped):
    """A child process ended without an answer. ``detail`` is the last line of its errors."""


def run_python(code: str, request: bytes, progress: str = "") -> bytes:
    """Run ``code`` with ``request`` as its standard input, and return its standard output.

    The child's memory counts against the limit, and the child is killed at any limit.

    >>> run_python("print(input().upper(), end='')", b"onset")
    b'ONSET'
    """
    checkpoint(progress)
    pipe = subprocess.PIPE
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", code], stdin=pipe, stdout=pipe, stderr=pipe
    )

    def check_memory() -> str:
        with suppress(psutil.Error):  # It may just have ended.
            process = psutil.Process(child.pid)
            # In a virtual environment on Windows, the child only launches the interpreter.
            family = [process, *(process.children() if psutil.WINDOWS else ())]
            if sum(member.memory_info().rss for member in family) > bytes_left():
                raise Stopped(Stop.MEMORY)
        return progress

    try:
        ((output, errors),) = supervise(
            [lambda: child.communicate(request)], child.kill, check_memory
        )
    finally:
        child.kill()
    if child.returncode:
        checkpoint()  # Ctrl-C in a terminal reaches the child too.
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildFailed(Stop.GAVE_UP, last_line or f"exit code {child.returncode}")
    return output
