"""Time and memory limits, Ctrl-C and progress, for work that can run long.

A command opens ``with limits(...)``. Whatever runs inside, however deep, calls
:func:`checkpoint` from its Python loops and :func:`supervise` for native code, and catches
:class:`~otsolve.core.errors.Stopped` where it has a partial answer to give.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field, replace
from functools import cache
from math import inf
from typing import TypeVar

import psutil

from otsolve.core.errors import InputError, Stop, Stopped

T = TypeVar("T")

GB = 2**30
_POLL_SECONDS = 0.05
_SECONDS_TO_WIND_DOWN = 0.7
_DEFAULT_SHARE_OF_MEMORY = 0.75


@dataclass(frozen=True)
class Budget:
    """The limits in force. ``deadline`` is on the monotonic clock and ``memory`` in bytes."""

    deadline: float = inf
    working_deadline: float = inf
    """A deadline on the :data:`working_clock`."""
    memory: float | None = None
    interrupted: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[str], None] | None = None


class _WorkingClock:
    """Monotonic seconds that stand still while paused, as they are while a kernel compiles."""

    def __init__(self) -> None:
        self._pauses = 0
        self._paused_at = self._lost = 0.0

    def now(self) -> float:
        return (self._paused_at if self._pauses else time.monotonic()) - self._lost

    def pause(self) -> None:
        if not self._pauses:
            self._paused_at = time.monotonic()
        self._pauses += 1

    def resume(self) -> None:
        if self._pauses == 1:
            self._lost += time.monotonic() - self._paused_at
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
    """Limit the work inside to so many seconds and gigabytes. Nested limits only tighten.

    ``working_limit`` leaves out the time that kernels take to compile, so that the effort which
    otsolve allows itself gives the same answer on a first run as on any other.
    """
    budget = _budget.get()
    for name, limit in (("time", time_limit), ("memory", memory_limit)):
        if limit is not None and not limit > 0:
            raise InputError(f"the {name} limit must be above 0, not {limit}")
    if time_limit is not None:
        budget = replace(budget, deadline=min(budget.deadline, time.monotonic() + time_limit))
    if working_limit is not None:
        deadline = min(budget.working_deadline, working_clock.now() + working_limit)
        budget = replace(budget, working_deadline=deadline)
    if memory_limit is not None:
        budget = replace(budget, memory=min(budget.memory or inf, memory_limit * GB))
    if interrupted is not None:
        budget = replace(budget, interrupted=interrupted)
    if on_progress is not None:
        budget = replace(budget, on_progress=on_progress)
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def seconds_left() -> float:
    budget = _budget.get()
    return min(budget.deadline - time.monotonic(), budget.working_deadline - working_clock.now())


@cache
def _installed_memory() -> int:
    return psutil.virtual_memory().total


def bytes_left() -> float:
    """How much more memory the process may take."""
    limit = _budget.get().memory or _DEFAULT_SHARE_OF_MEMORY * _installed_memory()
    return min(limit, _installed_memory()) - psutil.Process().memory_info().rss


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
    budget, now = _budget.get(), time.monotonic()
    if progress and budget.on_progress:
        budget.on_progress(progress)
    if budget.interrupted.is_set():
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
    raised. A job that cannot hear that, as while Numba compiles it, is left to end by itself.
    """
    checkpoint()
    futures = [_in_background(job) for job in jobs]
    try:
        while True:
            done, running = wait(futures, _POLL_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            if not running:
                return [future.result() for future in futures]
            checkpoint(progress())
    except BaseException:
        stop()
        wait(futures, _SECONDS_TO_WIND_DOWN)
        raise


def _in_background(job: Callable[[], T]) -> Future[T]:
    """Unlike an executor's threads, this one does not hold up the interpreter's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future
