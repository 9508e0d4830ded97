"""Run the tasks of a simulation in this process, in a pool of processes, or on an executor."""

import os
import signal
import threading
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
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TypeAlias, TypeVar

import psutil

from otsolve.runtime.limits import GB, bytes_left, checkpoint, limits
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.options import option

T = TypeVar("T")
R = TypeVar("R")
RunJob: TypeAlias = Callable[[list[T]], R]
"""A function that runs one job. A job is a list of tasks that go to a worker together."""

_POLL_SECONDS = 0.1
_MAX_PENDING_JOBS = 1024
_MAX_TASKS_PER_JOB = 200
_JOBS_PER_SIMULATION = 500
_SECONDS_PER_JOB = 0.25
_SECONDS_TO_MEASURE_SPEED = 0.3
_MIN_SECONDS_FOR_POOL = 3.0
_SECONDS_TO_CONNECT = 10


def on_executor(
    executor: Executor, work: RunJob[T, R], tasks: Iterator[T], count: int
) -> Generator[R, None, None]:
    """Yield the results of up to ``count`` tasks as they finish. Closing cancels the rest."""
    running: set[Future[R]] = set()
    try:
        yield from _results(executor, work, _jobs(tasks, count / _JOBS_PER_SIMULATION), running)
    finally:
        for future in running:
            future.cancel()


def on_cores(
    workers: int, work: RunJob[T, R], tasks: Iterator[T], count: int
) -> Generator[R, None, None]:
    """Yield the results of up to ``count`` tasks, using worker processes if the run is long.

    The first tasks run in this process. That measures their speed, and compiles the kernels once
    for all the workers.
    """
    began = time.perf_counter()
    for done, task in enumerate(tasks):
        spent = time.perf_counter() - began
        task_seconds = spent / max(1, done)
        is_long = task_seconds * (count - done) > _MIN_SECONDS_FOR_POOL
        if workers > 1 and spent > _SECONDS_TO_MEASURE_SPEED and is_long:
            jobs = _jobs(chain([task], tasks), _SECONDS_PER_JOB / task_seconds)
            yield from _on_pool(workers, work, jobs)
            return
        yield work([task])
        if not done:  # The first task also loads the kernels.
            began = time.perf_counter()


def _on_pool(workers: int, work: RunJob[T, R], jobs: Iterator[list[T]]) -> Iterator[R]:
    from loky import ProcessPoolExecutor

    gigabytes_each = max(bytes_left(), 1) / GB / workers

    def limited_work(job: list[T]) -> R:
        with limits(memory_limit=gigabytes_each):
            return work(job)

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    try:
        yield from _results(pool, limited_work, jobs, set())
    finally:
        # Do not cancel the jobs first: loky's shutdown fails on a cancelled job.
        pool.shutdown(kill_workers=True)


def _start_worker(parent_id: int) -> None:
    """Leave Ctrl-C to the parent, and exit if the parent dies without shutting the pool down."""

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _jobs(tasks: Iterator[T], length: float) -> Iterator[list[T]]:
    while job := list(islice(tasks, min(1 + int(length), _MAX_TASKS_PER_JOB))):
        yield job


def _results(
    executor: Executor, work: RunJob[T, R], jobs: Iterator[list[T]], running: set[Future[R]]
) -> Iterator[R]:
    """Submit the jobs and yield their results, keeping the unfinished futures in ``running``."""
    try:
        while True:
            for job in islice(jobs, _MAX_PENDING_JOBS - len(running)):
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
        checkpoint()  # A signal to the whole process group ends the workers too.
        raise Stopped(Stop.GAVE_UP, "a worker died") from None
    except CancelledError:
        raise Stopped(Stop.GAVE_UP, "the executor cancelled a job") from None


@contextmanager
def dask_executor(scheduler: str) -> Iterator[Executor]:
    """The workers of a running Dask scheduler, each of which needs otsolve installed."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(f"{option('scheduler')} needs Dask: pip install 'otsolve[dask]'") from None
    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler {scheduler!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
