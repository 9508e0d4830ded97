"""Run one command: its limits, Ctrl-C, progress, output and exit code."""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from typing import NoReturn

import click

from otsolve.cli.exits import ExitCode, exit_now, on_stop_signals, say
from otsolve.core.errors import CheckFailed, InputError, Stopped
from otsolve.core.limits import checkpoint, limits
from otsolve.core.results import Result
from otsolve.display.render import render

_CHARACTERS_PER_WRITE = 1 << 20
_TICK_SECONDS = 0.2
_QUIET_SECONDS = 1.0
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
    monitor, interrupted = _Monitor(medium), threading.Event()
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
    except InputError as error:
        _fail(error, ExitCode.BAD_INPUT)
    except CheckFailed as error:
        _fail(error, ExitCode.CHECK_FAILED)
    except Stopped as stop:
        _say_nothing_is_known(str(stop), medium)
        sys.exit(ExitCode.STOPPED)
    if result is None:
        sys.exit(ExitCode.ANSWERED)
    if medium == "json":
        text = json.dumps(result.to_json())
        # Printing it whole would take two more copies of what may be very long.
        for start in range(0, len(text), _CHARACTERS_PER_WRITE):
            sys.stdout.write(text[start : start + _CHARACTERS_PER_WRITE])
        click.echo()
    elif medium == "text":
        click.echo(render(result, "terminal"))
    else:  # A document is UTF-8, whatever the terminal is.
        click.echo(render(result, medium).encode())
    if result.stopped:
        sys.exit(ExitCode.STOPPED)
    sys.exit(ExitCode.NO if result.refuted else ExitCode.ANSWERED)


def _fail(error: Exception, code: ExitCode) -> NoReturn:
    say(f"Error: {error}")
    sys.exit(code)


def _say_nothing_is_known(reason: str, medium: str) -> None:
    say(f"Stopped before any answer: {reason}.")
    if medium == "json":
        click.echo(json.dumps({"stopped": reason, "notes": []}))


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("otsolve"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Monitor:
    """A thread that shows progress, and ends the process if the work does not stop when asked."""

    def __init__(self, medium: str) -> None:
        self._medium = medium
        self._progress = "Working"
        self._finished = threading.Event()

    def set_progress(self, progress: str) -> None:
        self._progress = progress

    @contextmanager
    def watching(self) -> Iterator[None]:
        thread = threading.Thread(target=copy_context().run, args=(self._watch,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._finished.set()
            thread.join()

    def _watch(self) -> None:
        if self._finished.wait(_QUIET_SECONDS):
            return
        with ExitStack() as stack:
            show = self._spinner(stack) if sys.stderr.isatty() else self._log_lines()
            try:
                while not self._finished.wait(_TICK_SECONDS):
                    show(self._progress)
                    checkpoint()
            except Stopped as stop:
                if not self._finished.wait(_SECONDS_TO_ANSWER_A_STOP):
                    threading.Timer(_SECONDS_TO_CLEAN_UP, os._exit, [ExitCode.STOPPED]).start()
                    try:
                        stack.close()
                        _say_nothing_is_known(str(stop), self._medium)
                    finally:
                        exit_now(ExitCode.STOPPED)

    @staticmethod
    def _spinner(stack: ExitStack) -> Callable[[str], None]:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn("line"), TextColumn("{task.description}", markup=False)
        bar = Progress(
            *columns,
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        task = stack.enter_context(bar).add_task("")
        return lambda progress: bar.update(task, description=progress)

    @staticmethod
    def _log_lines() -> Callable[[str], None]:
        last = time.monotonic()

        def show(progress: str) -> None:
            nonlocal last
            if time.monotonic() > last + _SECONDS_BETWEEN_LOG_LINES:
                last = time.monotonic()
                say(progress)

        return show
