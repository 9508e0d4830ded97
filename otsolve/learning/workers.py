"""Where the trials of a simulation run: here, on this machine's cores, or on a Dask cluster."""

import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import GB, bytes_left, checkpoint, limits

J = TypeVar("J")
R = TypeVar("R")

_POLL_SECONDS = 0.1
_JOBS_IN_FLIGHT = 1024
_SECONDS_TO_CONNECT = 10
_SECONDS_TO_JUDGE_THE_PACE = 0.3
_SECONDS_WORTH_A_POOL = 3.0


def on_executor(executor: Executor, work: Callable[[J], R], jobs: Iterator[J]) -> Iterator[R]:
    """Results as they finish. At a limit, the jobs that have not begun are cancelled."""
    running: set[Future[R]] = set()
    try:
        while True:
            more = islice(jobs, _JOBS_IN_FLIGHT - len(running))
            running.update(executor.submit(work, job) for job in more)
            if not running:
                return
            done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            failed = [future for future in done if future.cancelled() or future.exception()]
            yield from (future.result() for future in done.difference(failed))
            checkpoint()
            for future in failed:
                if future.cancelled():
                    raise Stopped("the executor cancelled a job")
                future.result()
    except BrokenExecutor:
        raise Stopped("a worker died") from None
    finally:
        for future in running:
            future.cancel()


def on_cores(
    workers: int, work: Callable[[list[J]], R], jobs: Iterator[list[J]], tasks: int
) -> Iterator[R]:
    """Begin in this process, which compiles the kernels once, and start workers if it will pay.

    Each job is a list of tasks, and there are at most ``tasks`` in all.
    """
    done, began = 0, time.monotonic()
    for job in jobs:
        for place, task in enumerate(job):
            spent = time.monotonic() - began
            slow = spent * (tasks - done) > _SECONDS_WORTH_A_POOL * done
            if workers > 1 and spent > _SECONDS_TO_JUDGE_THE_PACE and slow:
                yield from _on_pool(workers, work, chain([job[place:]], jobs))
                return
            yield work([task])
            if not done:  # The first task also loads the kernels.
                began = time.monotonic()
            done += 1


def _on_pool(workers: int, work: Callable[[J], R], jobs: Iterator[J]) -> Iterator[R]:
    from loky import ProcessPoolExecutor

    checkpoint()
    share = max(bytes_left(), 1) / GB / workers

    def within_its_share(job: J) -> R:
        with limits(memory_limit=share):
            return work(job)

    # Ctrl-C reaches every process, and is this one's to answer.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from on_executor(pool, within_its_share, jobs)
    finally:
        pool.shutdown(kill_workers=True)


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
