"""Where the trials of a simulation run: here, on this machine's cores, or on a Dask cluster."""

import signal
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from otsolve.core.errors import InputError, Stop, Stopped
from otsolve.core.limits import GB, bytes_left, checkpoint, limits

T = TypeVar("T")
R = TypeVar("R")
Work: TypeAlias = Callable[[list[T]], R]
"""What does a job, which is a list of tasks."""

_POLL_SECONDS = 0.1
_JOBS_IN_FLIGHT = 1024
_MOST_TASKS_PER_JOB = 200
_JOBS_PER_SWEEP = 500
_SECONDS_PER_JOB = 0.25
_SECONDS_TO_JUDGE_THE_PACE = 0.3
_SECONDS_WORTH_A_POOL = 3.0
_SECONDS_TO_CONNECT = 10


def on_executor(
    executor: Executor, work: Work[T, R], tasks: Iterator[T], count: int
) -> Generator[R, None, None]:
    """The results of at most ``count`` tasks as they finish. A stop cancels those not begun."""
    running: set[Future[R]] = set()
    try:
        yield from _results(executor, work, _jobs(tasks, count / _JOBS_PER_SWEEP), running)
    finally:
        for future in running:
            future.cancel()


def on_cores(
    workers: int, work: Work[T, R], tasks: Iterator[T], count: int
) -> Generator[R, None, None]:
    """Begin in this process, which compiles the kernels once, and start workers if it will pay."""
    began = time.monotonic()
    for done, task in enumerate(tasks):
        spent = time.monotonic() - began
        pace = spent / max(1, done)
        slow = spent > _SECONDS_TO_JUDGE_THE_PACE and pace * (count - done) > _SECONDS_WORTH_A_POOL
        if workers > 1 and slow:
            yield from _on_pool(workers, work, _jobs(chain([task], tasks), _SECONDS_PER_JOB / pace))
            return
        yield work([task])
        if not done:  # The first task also loads the kernels.
            began = time.monotonic()


def _on_pool(workers: int, work: Work[T, R], jobs: Iterator[list[T]]) -> Iterator[R]:
    from loky import ProcessPoolExecutor

    share = max(bytes_left(), 1) / GB / workers

    def within_its_share(job: list[T]) -> R:
        with limits(memory_limit=share):
            return work(job)

    # Ctrl-C reaches every process, and is this one's to answer.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from _results(pool, within_its_share, jobs, set())
    finally:
        pool.shutdown(kill_workers=True)  # This fails if any of its jobs has been cancelled.


def _jobs(tasks: Iterator[T], length: float) -> Iterator[list[T]]:
    while job := list(islice(tasks, min(1 + int(length), _MOST_TASKS_PER_JOB))):
        yield job


def _results(
    executor: Executor, work: Work[T, R], jobs: Iterator[list[T]], running: set[Future[R]]
) -> Iterator[R]:
    try:
        while True:
            for job in islice(jobs, _JOBS_IN_FLIGHT - len(running)):
                running.add(executor.submit(work, job))
                checkpoint()
            if not running:
                return
            done, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            running -= done
            failed = [future for future in done if future.cancelled() or future.exception()]
            yield from (future.result() for future in done.difference(failed))
            if running or failed:
                checkpoint()
            for future in failed:
                future.result()
    except BrokenExecutor:
        raise Stopped(Stop.GAVE_UP, "a worker died") from None
    except CancelledError:
        raise Stopped(Stop.GAVE_UP, "the executor cancelled a job") from None


@contextmanager
def dask_executor(scheduler: str) -> Iterator[Executor]:
    """The workers of a running Dask scheduler, each of which needs otsolve installed."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'otsolve[dask]'") from None
    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler {scheduler!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
