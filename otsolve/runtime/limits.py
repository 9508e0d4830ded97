"""Time and memory limits, Ctrl-C and progress, for work that can run long.

A command opens ``with limits(...)``. Whatever runs inside, however deep, calls
:func:`checkpoint` from its Python loops and :func:`supervise` for native code, and catches
:class:`~otsolve.utils.errors.Stopped` where it has a partial answer to give.
"""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import Any, TypeVar

import psutil

from otsolve.runtime.progress import NotebookMonitor, in_notebook
from otsolve.utils.errors import InputError, Stop, Stopped

T = TypeVar("T")

_now = time.perf_counter  # Before Python 3.13, `time.monotonic` ticks in 16 ms steps on Windows.

GB = 2**30
_POLL_SECONDS = 0.05
_SECONDS_TO_WIND_DOWN = 0.7
_SECONDS_WORTH_KEEPING = 1.0
_DEFAULT_SHARE_OF_MEMORY = 0.75
_BYTES_TO_ANSWER = 16 * 2**20
"""Kept free under a limit of the system, so that a partial answer can still be made."""


@dataclass(frozen=True)
class Budget:
    """The limits in force. ``deadline`` is a ``perf_counter`` time and ``memory`` in bytes."""

    deadline: float = inf
    working_deadline: float = inf
    """A deadline on the :data:`working_clock`."""
    memory: float | None = None
    interrupted: threading.Event | None = None
    on_progress: Callable[[str], None] | None = None


class _WorkingClock:
    """Monotonic seconds that stand still while paused, as they are while a kernel compiles."""

    def __init__(self) -> None:
        self._pauses = 0
        self._paused_at = self._lost = 0.0

    def now(self) -> float:
        return (self._paused_at if self._pauses else _now()) - self._lost

    def is_paused(self) -> bool:
        return self._pauses > 0

    def pause(self) -> None:
        if not self._pauses:
            self._paused_at = _now()
        self._pauses += 1

    def resume(self) -> None:
        if self._pauses == 1:
            self._lost += _now() - self._paused_at
        self._pauses -= 1


working_clock = _WorkingClock()
_UNLIMITED = Budget()
_budget = ContextVar("budget", default=_UNLIMITED)
_memory_read_at = 0.0


@contextmanager
def limits(
    time_limit: float | None = None,
    memory_limit: float | None = None,
    *,
    working_limit: float | None = None,
    interrupted: threading.Event | None = None,
    on_progress: Callable[[str], None] | None = None,
) -> Iterator[None]:
    """Limit the time and memory of the work inside a ``with`` block.

    Nested limits only tighten. Ctrl-C acts as a limit too, so a command returns its best answer
    so far. It raises ``KeyboardInterrupt`` as usual in the block's first second, when pressed
    again, or if there is no answer to keep. Pressing it twice therefore ends any loop of calls.

    Parameters
    ----------
    time_limit : float, optional
        Seconds.
    memory_limit : float, optional
        Gigabytes for the whole process. The default is three quarters of the machine's memory.
    working_limit : float, optional
        Seconds, not counting those spent compiling kernels. otsolve's own time budgets use it,
        so that a first run gives the same answer as any other.
    interrupted : threading.Event, optional
        Stop when this is set, and leave Ctrl-C to the caller.
    on_progress : callable, optional
        Called now and then with a line that says how far the work has come. By default, a
        notebook shows that line under the cell, and a script shows nothing.

    Raises
    ------
    Stopped
        If a limit is reached, or memory runs out, where there is no partial answer to give.

    Examples
    --------
    >>> with limits(60), limits(3600):
    ...     seconds_left() <= 60
    True
    """
    budget = _budget.get()
    for name, limit in (("time", time_limit), ("memory", memory_limit)):
        if limit is not None and not limit > 0:
            raise InputError(f"the {name} limit must be above 0, not {limit}")
    if time_limit is not None:
        budget = replace(budget, deadline=min(budget.deadline, _now() + time_limit))
    if working_limit is not None:
        deadline = min(budget.working_deadline, working_clock.now() + working_limit)
        budget = replace(budget, working_deadline=deadline)
    if memory_limit is not None:
        budget = replace(budget, memory=min(budget.memory or inf, memory_limit * GB))
    showing_progress: AbstractContextManager[None] = nullcontext()
    if on_progress is None and budget.on_progress is None and in_notebook():
        monitor = NotebookMonitor(is_compiling=working_clock.is_paused)
        on_progress, showing_progress = monitor.set_progress, monitor.watching()
    if on_progress is not None:
        budget = replace(budget, on_progress=on_progress)
    takes_ctrl_c = interrupted is None and budget.interrupted is None and _ctrl_c_is_unhandled()
    with _ctrl_c_as_event() if takes_ctrl_c else nullcontext(interrupted) as event:
        token = _budget.set(replace(budget, interrupted=event) if event else budget)
        try:
            with showing_progress:
                yield
        except MemoryError as error:
            raise Stopped(Stop.MEMORY) from error
        finally:
            _budget.reset(token)


def _ctrl_c_is_unhandled() -> bool:
    """Whether this thread may handle Ctrl-C, and the program has no handler of its own."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    return in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler


@contextmanager
def _ctrl_c_as_event() -> Iterator[threading.Event]:
    """Let Ctrl-C set an event instead of raising, on the terms that :func:`limits` gives."""
    pressed, began = threading.Event(), _now()

    def handle(*_: Any) -> None:
        if pressed.is_set() or _now() < began + _SECONDS_WORTH_KEEPING:
            raise KeyboardInterrupt
        pressed.set()

    try:
        signal.signal(signal.SIGINT, handle)
        yield pressed
    except Stopped:
        if pressed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        logging.getLogger("otsolve").warning(
            "Interrupted: keeping the answer so far. Interrupt twice to stop the whole program."
        )


def seconds_left() -> float:
    """The time until the nearest deadline, which is infinite if there is none."""
    budget = _budget.get()
    return min(budget.deadline - _now(), budget.working_deadline - working_clock.now())


@cache
def _installed_memory() -> int:
    return psutil.virtual_memory().total


def bytes_left() -> float:
    """How much more memory the process may take, by its own limit and by the system's."""
    limit = _budget.get().memory or _DEFAULT_SHARE_OF_MEMORY * _installed_memory()
    process = psutil.Process()
    used = process.memory_info()
    left = min(limit, _installed_memory()) - used.rss
    if psutil.LINUX:  # `ulimit -v` and `ulimit -d`
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (allowed := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                left = min(left, allowed - taken - _BYTES_TO_ANSWER)
    return left


@cache
def cores() -> int:
    """The number of processors that this process may use."""
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        return len(process.cpu_affinity())
    return psutil.cpu_count() or 1


def checkpoint(progress: str = "") -> None:
    """Show progress, and raise ``Stopped`` if a limit has been reached."""
    global _memory_read_at
    budget, now = _budget.get(), _now()
    if progress and budget.on_progress:
        budget.on_progress(progress)
    if budget.interrupted and budget.interrupted.is_set():
        raise Stopped(Stop.INTERRUPT)
    if seconds_left() < 0:
        raise Stopped(Stop.TIME)
    if now > _memory_read_at + _POLL_SECONDS:
        _memory_read_at = now
        if bytes_left() < 0:
            raise Stopped(Stop.MEMORY)


def supervise(
    jobs: Sequence[Callable[[], T]],
    stop: Callable[[], object],
    progress: Callable[[], str] = str,
) -> list[T]:
    """Run jobs that release the GIL, a thread each, while this thread watches the limits.

    At a limit, at Ctrl-C or if a job fails, ``stop`` asks them all to return and the error is
    raised. A job that does not return, as while Numba compiles it, is left to end by itself.
    For kernels, :mod:`otsolve.runtime.threads` is simpler.
    """
    checkpoint()
    futures: list[Future[T]] = []
    try:
        futures.extend(map(_in_background, jobs))
        while True:
            done, running = wait(futures, _POLL_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            if not running:
                return [future.result() for future in futures]
            checkpoint(progress())
    except BaseException as error:
        stop()
        wait(futures, _SECONDS_TO_WIND_DOWN)
        if isinstance(error, MemoryError):
            raise Stopped(Stop.MEMORY) from error
        raise


def _in_background(job: Callable[[], T]) -> Future[T]:
    """Start a job in a daemon thread, which unlike an executor's does not delay the exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    except RuntimeError as error:  # There is no room for the thread's stack.
        raise MemoryError from error
    return future
