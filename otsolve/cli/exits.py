"""How the program ends: its exit codes, the signals that stop it, and the final clean-up."""

import atexit
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any, NoReturn

import click


class ExitCode(IntEnum):
    """The exit codes of every command."""

    ANSWERED = 0
    NO = 1
    BAD_INPUT = 2
    STOPPED = 3
    CHECK_FAILED = 4
    FAILED = 5


def say(message: str) -> None:
    """Print a line on standard error, unless that is closed or full."""
    with suppress(OSError):
        click.echo(message, err=True)


@contextmanager
def on_stop_signals(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Give this handler Ctrl-C and the platform's other requests to stop.

    A request that the caller has chosen to ignore, as ``nohup`` does, stays ignored.
    """
    others = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
    handled = [signal.SIGINT, *(s for s in others if signal.getsignal(s) != signal.SIG_IGN)]
    previous = {each: signal.signal(each, handler) for each in handled}
    try:
        yield
    finally:
        for each, earlier in previous.items():
            signal.signal(each, earlier)


def exit_now(code: int) -> NoReturn:
    """End child processes, run the ``atexit`` functions and exit, from any thread.

    Unlike ``sys.exit``, this neither waits for solver threads nor frees gigabytes piece by piece.
    """
    try:
        if code > ExitCode.NO and (psutil := sys.modules.get("psutil")):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    child.terminate()
        atexit._run_exitfuncs()
    finally:
        os._exit(code)
