"""Show how far long work has come, from a thread of its own so that busy work need not."""

import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_UPDATES = 0.5


class Monitor(ABC):
    """A thread that watches some work, once that has run for a second."""

    def __init__(self) -> None:
        self._progress = ""
        self._began = time.monotonic()
        self._finished = threading.Event()

    def set_progress(self, progress: str) -> None:
        self._progress = progress

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch the work inside a ``with`` block."""

        def watch() -> None:
            if not self._finished.wait(_QUIET_SECONDS):
                self._watch()

        thread = threading.Thread(target=copy_context().run, args=(watch,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._finished.set()
            thread.join()

    @abstractmethod
    def _watch(self) -> None:
        """Show the progress until the work has finished."""

    def _timed(self, progress: str) -> str:
        """A line such as ``Working for 12 s. Building the model``."""
        return f"Working for {time.monotonic() - self._began:.0f} s. {progress}".rstrip()


class NotebookMonitor(Monitor):
    """One line under the cell, which is updated in place and emptied at the end."""

    def __init__(self, is_compiling: Callable[[], bool]) -> None:
        super().__init__()
        self._is_compiling = is_compiling

    def _line(self) -> dict[str, str]:
        progress = "Compiling kernels for later runs" if self._is_compiling() else self._progress
        return {"text/plain": self._timed(progress)}

    def _watch(self) -> None:
        output = sys.modules["IPython.display"].DisplayHandle()
        output.display(self._line(), raw=True)
        while not self._finished.wait(_SECONDS_BETWEEN_UPDATES):
            output.update(self._line(), raw=True)
        output.update({"text/plain": ""}, raw=True)


def in_notebook() -> bool:
    """Whether this thread runs the cells of a Jupyter kernel."""
    shell = "IPython.display" in sys.modules and sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel") and threading.current_thread() is threading.main_thread()
