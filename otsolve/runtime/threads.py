"""Run kernels in threads, so that a limit or Ctrl-C can stop them.

Compiled code never sees a signal. A long kernel therefore takes a *stop flag*, tests it now and
then with :func:`otsolve.runtime.jit.is_set`, and returns early if it is set. Its result is then
discarded, and ``Stopped`` is raised in the caller.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from otsolve.runtime.limits import cores, supervise

T = TypeVar("T")
R = TypeVar("R")

StopFlag: TypeAlias = NDArray[np.int64]


def stop_flag() -> StopFlag:
    """A flag that is not set, for calling a kernel directly on a job too short to need a thread."""
    return np.zeros(1, np.int64)


def map_in_threads(
    function: Callable[[T, StopFlag], R],
    items: Sequence[T],
    progress: str = "",
    threads: int | None = None,
) -> list[R]:
    """Return ``function(item, stop)`` for each item, in order.

    Each thread, by default one for each core, takes the next item when it is free.

    >>> map_in_threads(lambda item, stop: item * item, range(4))
    [0, 1, 4, 9]
    """
    stop, waiting = stop_flag(), iter(range(len(items)))
    results: dict[int, R] = {}

    def work() -> None:
        for index in waiting:
            if stop[0]:
                return
            results[index] = function(items[index], stop)

    supervise([work] * min(threads or cores(), len(items)), lambda: stop.fill(1), lambda: progress)
    return [results[index] for index in range(len(items))]


def run_in_thread(function: Callable[[StopFlag], R], progress: str = "") -> R:
    """Return ``function(stop)``."""
    return map_in_threads(lambda _, stop: function(stop), [None], progress)[0]


def slices(length: int, parts: int | None = None) -> list[slice]:
    """Cut ``range(length)`` into nearly equal parts, by default one for each core.

    >>> slices(5, 2)
    [slice(0, 2, None), slice(2, 5, None)]
    """
    parts = parts or cores()
    return [slice(length * i // parts, length * (i + 1) // parts) for i in range(parts)]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A fit makes many small products, for which threads cost far more on a busy machine."""
    with threadpool_limits(1, "blas"):
        yield
