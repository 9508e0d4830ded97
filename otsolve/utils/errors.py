"""The errors that otsolve raises on purpose."""

from enum import StrEnum


class OTSolveError(Exception):
    """The base class of otsolve's errors."""


class InputError(OTSolveError, ValueError):
    """Bad input or usage. Rows and columns count from 1.

    >>> str(InputError("'x' is not a number", file="a.txt", row=3, column=5))
    "a.txt, row 3, column 5: 'x' is not a number"
    """

    def __init__(
        self, cause: str, *, file: str = "", row: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause, self.file, self.row, self.column = cause, file, row, column

    def __str__(self) -> str:
        place = (self.file, self.row and f"row {self.row}", self.column and f"column {self.column}")
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


class Stop(StrEnum):
    """Why work ended before it had a whole, proved answer."""

    TIME = "time limit reached"
    MEMORY = "memory limit reached"
    INTERRUPT = "interrupted"
    GAVE_UP = "gave up"
    """The method itself could go no further."""


class Stopped(OTSolveError):
    """A limit or Ctrl-C came before the answer. ``reason`` says which.

    >>> str(Stopped(Stop.TIME)), Stopped(Stop.GAVE_UP, "a worker died").reason
    ('time limit reached', <Stop.GAVE_UP: 'gave up'>)
    """

    def __init__(self, reason: Stop, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return self.detail or str(self.reason)


class CheckFailed(OTSolveError):
    """Two independent routes to one answer disagree, which is a fault in otsolve."""
