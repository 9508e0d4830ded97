"""Elementary ranking conditions (Prince 2002) and sets of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

from numpy.typing import NDArray

from otsolve.core.constraints import Constraint, Constraints
from otsolve.utils.arrays import Words
from otsolve.utils.bits import from_matrix, mask_of, members, to_words, transpose
from otsolve.utils.displayed import Displayed
from otsolve.utils.errors import InputError
from otsolve.utils.readings import Reading


class Pair(NamedTuple):
    """The comparison in a tableau that gave an ERC."""

    input: str
    winner: str
    loser: str

    def __str__(self) -> str:
        return f"{self.input}: {self.winner or '∅'} ~ {self.loser or '∅'}"


@dataclass(frozen=True, slots=True)
class ERC:
    """Some constraint of the set ``w`` outranks every constraint of the set ``l``.

    An ERC (elementary ranking condition) prints as a letter for each constraint: W if it prefers
    the winner, L if it prefers the loser, and e if neither. :meth:`parse` reads that back.

    Examples
    --------
    >>> erc = ERC.parse("WeLe")
    >>> print(erc, erc.w, erc.l)
    WeLe 1 4
    """

    w: int
    """The constraints that prefer the winner, with bit ``i`` standing for column ``i``."""
    l: int
    """The constraints that prefer the loser."""
    origin: Pair | str = field(default="", compare=False)
    """Its winner–loser pair or its label, which plays no part in equality."""
    size: int = field(default=0, compare=False)
    """How many letters it prints with, at least. An :class:`ERCSet` sets this for its rows."""

    def __str__(self) -> str:
        return self.text(max(self.size, (self.w | self.l).bit_length()))

    def __repr__(self) -> str:
        return f"ERC.parse({str(self)!r})"

    @classmethod
    def parse(cls, text: str, origin: Pair | str = "") -> Self:
        """Read a string of W, L and e, in either letter case."""
        marks = text.upper()
        for column, mark in enumerate(marks, 1):
            if mark not in "WLE":
                raise InputError(f"letter {column} of the ERC {text!r} is not W, L or e")
        w, l = (mask_of(i for i, mark in enumerate(marks) if mark == kind) for kind in "WL")
        return cls(w, l, origin, len(text))

    def text(self, size: int) -> str:
        """The row as W, L and e over ``size`` constraints."""
        marks = ["e"] * size
        for mark, mask in (("W", self.w), ("L", self.l)):
            for position in members(mask):
                marks[position] = mark
        return "".join(marks)


def compare(winners: NDArray[Any] | int, losers: NDArray[Any]) -> list[tuple[int, int]]:
    """For each row of losers' violations, the set of its Ws and the set of its Ls.

    ``winners`` has a row for each loser, or one for all. For rows that are already a loser's
    violations minus the winner's, it is 0.

    >>> import numpy as np
    >>> [ERC(w, l) for w, l in compare(np.array([0, 1]), np.array([[1, 0], [0, 2]]))]
    [ERC.parse('WL'), ERC.parse('eW')]
    """
    return list(zip(from_matrix(losers > winners), from_matrix(losers < winners), strict=True))


@dataclass(frozen=True, init=False)
class ERCSet(Displayed):
    """Rows of ERCs over named constraints, in their given order and with their repeats.

    Examples
    --------
    >>> ercs = ERCSet(["WeL", "eWL"], ["Max", "Dep", "NoCoda"])
    >>> len(ercs), ercs.size, ercs.texts
    (2, 3, ('WeL', 'eWL'))
    """

    view: ClassVar[str] = "data"

    rows: tuple[ERC, ...]
    """The ERCs."""
    constraints: Constraints
    """The constraints, in column order."""
    notes: tuple[str, ...] = field(compare=False)
    """What had to be assumed or ignored in reading the file."""
    file: str = field(compare=False)
    """The name of the source file, for messages."""
    paths: tuple[str, ...] = field(compare=False, repr=False)
    """Every file that was read. Output never overwrites one of these."""
    read: Reading | None = field(compare=False, repr=False)
    """How the file was read."""

    def __init__(
        self,
        rows: Iterable[ERC | str] = (),
        constraints: Iterable[Constraint | str] | None = None,
        notes: Iterable[str] = (),
        file: str = "",
        paths: Iterable[str] = (),
        read: Reading | None = None,
    ) -> None:
        given = list(rows)
        texts = [row for row in given if isinstance(row, str)]
        if constraints is None:
            constraints = Constraints.numbered(len(texts[0]) if texts else 0)
        constraints = Constraints(constraints)
        size = len(constraints)
        for text in texts:
            if len(text) != size:
                raise InputError(f"the ERC {text!r} has {len(text)} letters, not {size}")
        parsed = []
        for number, item in enumerate(given, 1):
            row = ERC.parse(item, f"row {number}") if isinstance(item, str) else item
            if row.w & row.l or (row.w | row.l) >> size:
                raise InputError(f"row {number} is not an ERC over {size} constraints")
            parsed.append(row if row.size == size else ERC(row.w, row.l, row.origin, size))
        vars(self).update(
            rows=tuple(parsed),
            constraints=constraints,
            notes=tuple(notes),
            file=file,
            paths=tuple(paths),
            read=read,
        )

    def __repr__(self) -> str:
        return f"<ERCSet: {len(self)} rows, {self.size} constraints>"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ERC]:
        return iter(self.rows)

    def __add__(self, rows: Iterable[ERC | str]) -> Self:
        if isinstance(rows, ERCSet) and rows.constraints.names != self.constraints.names:
            raise InputError("the two ERC sets are over different constraints")
        return replace(self, rows=(*self, *rows))  # type: ignore[arg-type]

    @property
    def size(self) -> int:
        """The number of constraints."""
        return len(self.constraints)

    @property
    def texts(self) -> tuple[str, ...]:
        """Each row as W, L and e."""
        return tuple(row.text(self.size) for row in self.rows)

    @property
    def origins(self) -> tuple[str, ...]:
        """Each row's winner–loser pair or label; its letters if it has neither."""
        return tuple(str(row.origin) or row.text(self.size) for row in self.rows)

    @cached_property
    def w_rows(self) -> list[int]:
        """For each constraint, the set of rows that mark it W."""
        return transpose([row.w for row in self.rows], self.size)

    @cached_property
    def l_rows(self) -> list[int]:
        """For each constraint, the set of rows that mark it L."""
        return transpose([row.l for row in self.rows], self.size)

    @property
    def words(self) -> tuple[Words, Words]:
        """The Ws and the Ls of each row, in the form that kernels take."""
        ws, ls = [row.w for row in self.rows], [row.l for row in self.rows]
        return to_words(ws, self.size), to_words(ls, self.size)

    def with_rows(self, rows: Iterable[ERC | str]) -> Self:
        """Other rows over the same constraints."""
        return type(self)(rows, self.constraints)

    def over(self, constraints: Constraints) -> Self:
        """The same conditions over other columns, matched by name or abbreviation.

        >>> ERCSet(["WL"], ["Dep", "Max"]).over(Constraints(["Max", "Onset", "Dep"])).texts
        ('LeW',)
        """
        columns = [constraints.position(name) for name in self.constraints.names]
        if len(set(columns)) < len(columns):
            twice = constraints.names[max(columns, key=columns.count)]
            raise InputError(f"two columns stand for the constraint {twice!r}")

        def moved(mask: int) -> int:
            return mask_of(columns[position] for position in members(mask))

        return type(self)((ERC(moved(r.w), moved(r.l), r.origin) for r in self), constraints)

    def informative(self) -> Self:
        """The rows without repeats, and without those that have no L and so always hold."""
        return self._informative

    @cached_property
    def _informative(self) -> Self:
        return self.with_rows(dict.fromkeys(row for row in self.rows if row.l))

    def without_idle_columns(self) -> Self:
        """The rows without the columns that are all e. The r-volume stays the same.

        >>> ERCSet(["WeeL", "eeWL"]).without_idle_columns().texts
        ('WeL', 'eWL')
        """
        marked = [c for c in range(self.size) if self.w_rows[c] | self.l_rows[c]]
        ws = transpose([self.w_rows[c] for c in marked], len(self))
        ls = transpose([self.l_rows[c] for c in marked], len(self))
        rows = map(ERC, ws, ls, (row.origin for row in self))
        return type(self)(rows, [self.constraints[c] for c in marked])

    def to_dataframe(self) -> Any:
        """A pandas table of W, L and e, with the rows' origins as its index."""
        import pandas as pd

        marks = [list(text) for text in self.texts]
        return pd.DataFrame(marks, pd.Index(self.origins, name="ERC"), self.constraints.names)
