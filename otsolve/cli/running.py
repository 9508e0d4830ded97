"""Run one command: its limits, Ctrl-C, progress, output and exit code."""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

import click

from otsolve.answers.results import Result
from otsolve.cli.exits import ExitCode, exit_now, on_stop_signals, say
from otsolve.display.render import render
from otsolve.runtime.limits import checkpoint, limits
from otsolve.runtime.progress import Monitor
from otsolve.utils.errors import CheckFailed, InputError, Stopped

_TICK_SECONDS = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10.0
_SECONDS_TO_ANSWER_A_STOP = 2.0
_SECONDS_TO_CLEAN_UP = 2.0


def run(
    work: Callable[[], Result | None],
    medium: str,
    time_limit: float | None,
    memory_limit: float | None,
) -> NoReturn:
    """Print the result of ``work``, which returns None if it has written its own output."""
    monitor, interrupted = _CommandMonitor(medium), threading.Event()
    try:
        with (
            _messages_on_stderr(),
            on_stop_signals(lambda *_: interrupted.set()),
            limits(
                time_limit, memory_limit, interrupted=interrupted, on_progress=monitor.set_progress
            ),
            monitor.watching(),
        ):
            result = work()
    except (InputError, CheckFailed) as error:
        say(f"Error: {error}")
        sys.exit(ExitCode.BAD_INPUT if isinstance(error, InputError) else ExitCode.CHECK_FAILED)
    except Stopped as stop:
        _say_nothing_is_known(stop, medium)
        sys.exit(ExitCode.STOPPED)
    if result is None:
        sys.exit(ExitCode.ANSWERED)
    if medium == "json":
        sys.stdout.writelines(result.json_chunks())
        click.echo()
    elif medium == "text":
        click.echo(render(result, "terminal"))
    else:  # A document is UTF-8, whatever the terminal is.
        click.echo(render(result, medium).encode())
    if result.stopped:
        sys.exit(ExitCode.STOPPED)
    sys.exit(ExitCode.NO if result.refuted else ExitCode.ANSWERED)


def _say_nothing_is_known(stop: Stopped, medium: str) -> None:
    say(f"Stopped before any answer: {stop}.")
    if medium == "json":
        notes = [f"Stopped: {stop.detail}."] if stop.detail else []
        click.echo(json.dumps({"stopped": stop.reason, "notes": notes}))


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("otsolve"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _CommandMonitor(Monitor):
    """Shows progress, and ends the process if the work does not stop when asked."""

    def __init__(self, medium: str) -> None:
        super().__init__()
        self._medium = medium
        self._logged_at = self._began

    def _watch(self) -> None:
        with ExitStack() as stack:
            show = _spinner(stack) if sys.stderr.isatty() else self._log
            try:
                while not self._finished.wait(_TICK_SECONDS):
                    show(self._progress)
                    checkpoint()
            except Stopped as stop:
                if not self._finished.wait(_SECONDS_TO_ANSWER_A_STOP):
                    threading.Timer(_SECONDS_TO_CLEAN_UP, os._exit, [ExitCode.STOPPED]).start()
                    try:
                        stack.close()
                        _say_nothing_is_known(stop, self._medium)
                    finally:
                        exit_now(ExitCode.STOPPED)

    def _log(self, progress: str) -> None:
        """Print a line of progress now and then, where there is no terminal for a spinner."""
        if time.monotonic() > self._logged_at + _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = time.monotonic()
            say(self._timed(progress))


def _spinner(stack: ExitStack) -> Callable[[str], None]:
    """Show a spinner until the stack is closed, and return a function that sets its text."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    text = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn("line"), text, TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = stack.enter_context(bar).add_task("")
    return lambda progress: bar.update(task, description=progress or "Working")
