"""Magri's online model on one typology: random runs, and proofs for every order of the data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from otsolve.core.bits import mask_of, members, to_matrix
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.languages.systems import all_winners
from otsolve.learning.updates import Blocks, Rows, Values, explore, feed, from_units, in_units
from otsolve.learning.vectors import mistake_limit
from otsolve.logic.entailment import irredundant
from otsolve.restrictive.inventories.rich_base import is_faithful

Losers = Literal["all", "min"]
Verdict = Literal["learned", "overgenerates", "unfaithful", "undecided"]

_ROWS_SHOWN_AT_ONCE = 1 << 13
_MOST_GLA_VECTORS = 1_000_000


class Attempt(NamedTuple):
    """How the model fared on one inventory.

    It is ``unfaithful`` if no ranking maps all its forms to themselves, so that the model's data
    are inconsistent, and ``undecided`` if the GLA was given up on.
    """

    verdict: Verdict
    target: tuple[str, ...]
    constraints: tuple[str, ...]
    vector: tuple[float, ...]
    """Where the model stood when it failed."""
    reached: tuple[str, ...]
    """The language of that vector."""
    sequence: tuple[ERC, ...] | None = None
    """From a proof: a shortest sequence of rows that leads there."""

    @property
    def extra(self) -> tuple[str, ...]:
        return tuple(form for form in self.reached if form not in self.target)


class Target(NamedTuple):
    """An inventory, with the distinct rows that the model draws from and how often each occurs."""

    forms: int
    ercs: ERCSet
    rows: Rows
    repeats: list[int]
    consistent: bool
    forbidden: Blocks


class Phonotactics:
    """A rich base as the model sees it: for each form, the rows of its faithful mapping."""

    def __init__(self, problem: Problem, rule: str, losers: Losers) -> None:
        self._problem, self._rule = problem, rule
        self.constraints = problem.constraints
        blocks: dict[str, list[ERC]] = {}
        for tableau in problem.tableaux:
            checkpoint()
            for row, form in enumerate(tableau.candidates):
                if is_faithful(tableau.input, form):
                    blocks.setdefault(form, []).extend(erc for erc in tableau.ercs(row) if erc.l)
                    break
        self.forms = tuple(blocks)
        # Both choices of rows give a vector the same language.
        every = [problem.given.with_rows(rows) for rows in blocks.values()]
        self._ercs = every if losers == "all" else [irredundant(ercs) for ercs in every]
        self._rows = [self._as_rows(ercs.informative().rows) for ercs in self._ercs]
        self._blocks = self._blocks_of(range(len(blocks)))
        self.vectors = 0
        """How many vectors the proofs have reached so far."""

    def _as_rows(self, ercs: Sequence[ERC]) -> Rows:
        size = len(self.constraints)
        ws, ls = to_matrix([e.w for e in ercs], size), to_matrix([e.l for e in ercs], size)
        return ws.astype(np.int8) - ls

    def _blocks_of(self, forms: Iterable[int]) -> Blocks:
        chosen = [np.empty((0, len(self.constraints)), np.int8), *(self._rows[f] for f in forms)]
        return Blocks(np.concatenate(chosen), np.cumsum([len(rows) for rows in chosen]))

    @cached_property
    def inventories(self) -> list[int]:
        """The distinct sets of surface forms in the typology, smallest first."""
        tableaux, positions = self._problem.tableaux, {f: i for i, f in enumerate(self.forms)}
        found = set()
        for winners in all_winners(tableaux, given=self._problem.given):
            pairs = zip(tableaux, winners, strict=True)
            forms = [tableau.candidates[row] for tableau, rows in pairs for row in rows]
            if stray := [form for form in forms if form not in positions]:
                raise InputError(
                    f"the model takes each form as its own input, but {stray[0]!r} can surface "
                    "and no input of that name has it as a candidate",
                    file=self._problem.file,
                )
            found.add(mask_of(positions[form] for form in forms))
            checkpoint(f"Found {len(found):,} inventories")
        return sorted(found, key=lambda forms: (forms.bit_count(), list(members(forms))))

    def targets(self) -> Iterator[Target]:
        everything = (1 << len(self.forms)) - 1
        for forms in self.inventories:
            repeats = Counter(erc for form in members(forms) for erc in self._ercs[form])
            ercs = self._problem.given.with_rows(repeats)
            rows, forbidden = self._as_rows(ercs.rows), self._blocks_of(members(everything ^ forms))
            yield Target(forms, ercs, rows, list(repeats.values()), is_consistent(ercs), forbidden)

    def run(self, target: Target, initial: Sequence[float], rng: np.random.Generator) -> Attempt:
        """Draw rows uniformly until none is an error, and compare the languages."""
        values = in_units(initial)
        if not target.consistent:
            return self._attempt("unfaithful", target, values)
        pool = np.repeat(np.arange(len(target.rows)), target.repeats)
        whole = Blocks(target.rows, np.array([0, len(target.rows)]))
        mistakes, most = 0, mistake_limit(initial) if self._rule == "gla" else inf
        while not whole.admitted(values):
            checkpoint()
            if mistakes >= most:
                return self._attempt("undecided", target, values)
            mistakes += feed(values, target.rows, rng.choice(pool, _ROWS_SHOWN_AT_ONCE), self._rule)
        wrong = target.forbidden.admitted(values)
        return self._attempt("overgenerates" if wrong else "learned", target, values)

    def prove(self, target: Target, initial: Sequence[float]) -> Attempt:
        """Decide whether any sequence of rows ever leads to a form outside the target: (23)."""
        values = in_units(initial)
        if not target.consistent:
            return self._attempt("unfaithful", target, values)
        if target.forms.bit_count() == len(self.forms):  # No form is forbidden.
            return self._attempt("learned", target, values)
        most = _MOST_GLA_VECTORS if self._rule == "gla" else inf
        vectors, path, complete = explore(values, target.rows, self._rule, target.forbidden, most)
        self.vectors += vectors
        if path is None:
            return self._attempt("learned" if complete else "undecided", target, values)
        feed(values, target.rows, np.array(path, np.int64), self._rule)
        sequence = tuple(target.ercs.rows[row] for row in path)
        return self._attempt("overgenerates", target, values)._replace(sequence=sequence)

    def _attempt(self, verdict: Verdict, target: Target, values: Values) -> Attempt:
        return Attempt(
            verdict,
            tuple(self.forms[form] for form in members(target.forms)),
            self.constraints.names,
            from_units(values),
            tuple(self.forms[form] for form in self._blocks.admitted(values)),
        )
