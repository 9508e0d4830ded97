"""Run one command: its limits, Ctrl-C, progress, output and exit code."""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from enum import IntEnum
from typing import NoReturn

import click

from otsolve.core.errors import CheckFailed, InputError, Stopped
from otsolve.core.limits import checkpoint, limits
from otsolve.core.results import Result
from otsolve.display.render import render

_SLICE = 1 << 20
_TICK_SECONDS = 0.2
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0
_SECONDS_TO_ANSWER_A_STOP = 2.0


class ExitCode(IntEnum):
    ANSWERED = 0
    NO = 1
    BAD_INPUT = 2
    STOPPED = 3
    CHECK_FAILED = 4


def run(
    work: Callable[[], Result | None],
    medium: str,
    time_limit: float | None,
    memory_limit: float | None,
) -> NoReturn:
    """Print the result of ``work``, which returns None if it has written its own output."""
    monitor = _Monitor(medium)
    try:
        with (
            _messages_on_stderr(),
            _ctrl_c_as_event() as interrupted,
            limits(time_limit, memory_limit, interrupted=interrupted, on_progress=monitor.hear),
            monitor.watching(),
        ):
            result = work()
    except InputError as error:
        _fail(error, ExitCode.BAD_INPUT)
    except CheckFailed as error:
        _fail(error, ExitCode.CHECK_FAILED)
    except (Stopped, MemoryError) as stop:
        _say_nothing_is_known(str(stop) or "out of memory", medium)
        sys.exit(ExitCode.STOPPED)
    if result is None:
        sys.exit(ExitCode.ANSWERED)
    if medium == "json":
        text = json.dumps(result.to_json())
        # In slices, as printing it whole would take two more copies of what may be very long.
        sys.stdout.writelines(text[at : at + _SLICE] for at in range(0, len(text), _SLICE))
        click.echo()
    elif medium == "text":
        click.echo(render(result, "terminal"))
    else:  # A document is UTF-8, whatever the terminal is.
        click.echo(render(result, medium).encode())
    if result.stopped:
        sys.exit(ExitCode.STOPPED)
    sys.exit(ExitCode.NO if result.refuted else ExitCode.ANSWERED)


def _fail(error: Exception, code: ExitCode) -> NoReturn:
    click.echo(f"Error: {error}", err=True)
    sys.exit(code)


def _say_nothing_is_known(reason: str, medium: str) -> None:
    click.echo(f"Stopped before any answer: {reason}.", err=True)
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


@contextmanager
def _ctrl_c_as_event() -> Iterator[threading.Event]:
    interrupted = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)


class _Monitor:
    """A thread that shows progress, and ends the process if the work does not answer a stop."""

    def __init__(self, medium: str) -> None:
        self._medium = medium
        self._progress = "Working"
        self._finished = threading.Event()

    def hear(self, progress: str) -> None:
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
                    stack.close()
                    _say_nothing_is_known(str(stop), self._medium)
                    os._exit(ExitCode.STOPPED)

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
                click.echo(progress, err=True)

        return show
