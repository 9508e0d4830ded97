"""Does Magri's online model learn every inventory of a typology?"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar, get_args

import numpy as np

from otsolve.core.bits import mask_of
from otsolve.core.constraints import Constraints
from otsolve.core.errors import InputError, Stop, Stopped
from otsolve.core.limits import checkpoint, limits
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.core.results import Result
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.learning.descriptions import read_typology
from otsolve.learning.features import FeatureSystem
from otsolve.learning.names import RULES, canonical
from otsolve.learning.phonotactics import Attempt, Losers, Phonotactics, Target
from otsolve.learning.vectors import (
    Initial,
    Tiers,
    initial_vector,
    positional_constraints,
    restrictive_vectors,
)

_INITIAL_FOR_RUNS = (1000, 500, 0)
_INITIAL_FOR_PROOFS = (4, 2, 0)


@dataclass(frozen=True, kw_only=True)
class Online(Result):
    """The answer of :func:`otsolve.online`."""

    view: ClassVar[str] = "online"

    inventories: int
    learned: int
    failures: tuple[Attempt, ...]
    """Where the typology was split into factors, these are inventories of a factor."""
    undecided: tuple[Attempt, ...]
    constraints: Constraints
    tiers: Tiers
    initial: Mapping[str, float]
    """The vector that the verdict is about: the one stated, unless a search found a better."""
    rule: str
    losers: Losers
    runs: int | None
    """How many random runs each inventory had to pass, or None for a proof."""
    seed: int
    vectors: int
    """How many vectors the proofs reached."""
    search: int | None
    tried: int
    """How many initial vectors the search tried."""
    features: FeatureSystem | None
    factors: int

    @property
    def refuted(self) -> bool:
        return bool(self.failures)

    @property
    def correct(self) -> bool | None:
        """Magri's (23) from ``initial``: True if proved, False if broken, and otherwise None."""
        if self.failures:
            return False
        return True if self.runs is None and self.learned == self.inventories else None

    def _json_fields(self) -> dict[str, Any]:
        return {
            "inventories": self.inventories,
            "learned": self.learned,
            "failures": [_attempt_json(attempt) for attempt in self.failures],
            "undecided": [_attempt_json(attempt) for attempt in self.undecided],
            "correct": self.correct,
            "initial": dict(self.initial),
            "faithfulness": list(self.constraints.names_of(self.constraints.faithfulness)),
            "positional": list(self.constraints.names_of(self.tiers.positional)),
            "rule": self.rule,
            "losers": self.losers,
            "runs": self.runs,
            "vectors": self.vectors,
            "search": None if self.search is None else {"range": self.search, "tried": self.tried},
            "features": self.features and self.features.to_json(),
        }


def _attempt_json(attempt: Attempt) -> dict[str, Any]:
    size = len(attempt.constraints)
    rows = [{"pair": str(row.origin), "erc": row.text(size)} for row in attempt.sequence or ()]
    return {
        "target": list(attempt.target),
        "reached": list(attempt.reached),
        "verdict": attempt.verdict,
        "vector": dict(zip(attempt.constraints, attempt.vector, strict=True)),
        "sequence": None if attempt.sequence is None else rows,
    }


def online(
    source: "Source | FeatureSystem",
    *,
    prove: bool = False,
    search: int | None = None,
    initial: Initial = None,
    rule: str = "magri",
    losers: Losers = "all",
    runs: int = 5,
    positional: str | Iterable[str] | None = None,
    faith: Faith = None,
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Online:
    """Train the online model of phonotactics on every inventory of a typology.

    The model hears the forms of an inventory, takes each as its own input, and updates a vector
    of ranking values on each error. It has learned the inventory if it ends up admitting no
    other form.

    Parameters
    ----------
    source : path, Tableaux or FeatureSystem
        Tableaux with an input for every form, or a description of a feature typology.
    prove : bool
        Decide correctness for every order of the data, by visiting every reachable vector,
        instead of making random runs. A failure comes with a shortest sequence of rows.
    search : int, optional
        Prove, and if the initial vector fails try every restrictive one with whole values from
        0 to this. That none passes says nothing about other vectors.
    initial : optional
        Three values, for markedness, positional and other faithfulness, or values by name.
        By default (1000, 500, 0), and (4, 2, 0) for a proof.
    rule : {"magri", "calibrated", "demotion", "gla"}
    losers : {"all", "min"}
        Draw from all the rows of each form, or from an irredundant set of them. Under ``min``
        a feature typology is decided factor by factor.
    runs : int
        How many random runs each inventory must pass.
    positional : names or prefixes, optional
        The positional faithfulness constraints. By default those that another F has at least
        the violations of everywhere, and more somewhere. ``""`` declares that there are none.
    given : optional
        Only the rankings that satisfy it are targets. The model is not told.
    seed : int, optional
        By default 0.

    Returns
    -------
    Online

    Examples
    --------
    >>> from otsolve.learning import FeatureSystem
    >>> proof = online(FeatureSystem(["voice", "aspiration"]), prove=True)
    >>> proof.inventories, proof.correct
    (4, True)

    References
    ----------
    Magri, "The OT online model of the acquisition of phonotactics", class 4, §1, §2 and §10.
    """
    rule, prove, seed = canonical(rule, RULES), prove or search is not None, seed or 0
    if losers not in get_args(Losers):
        raise InputError(f"the losers are 'all' or 'min', not {losers!r}")
    if runs < 1 or (search or 0) < 0:
        raise InputError("the runs must number 1 or more, and a search must go up to 0 or more")
    with limits(time_limit, memory_limit):
        if isinstance(source, str | os.PathLike):
            source = read_typology(source)
        features = source if isinstance(source, FeatureSystem) else None
        constraints, problems = _problems(source, losers, faith, given)
        if positional is None:
            found = 0 if features else positional_constraints(problems[0].tableaux)
        else:
            names = [positional] if isinstance(positional, str) else positional
            found = constraints.matching(name for name in names if name)
        tiers = Tiers.of(constraints, found)
        default = _INITIAL_FOR_PROOFS if prove else _INITIAL_FOR_RUNS
        values = initial_vector(initial, constraints, tiers, default)
        parts = [_Part(Phonotactics(p, rule, losers), constraints, values) for p in problems]
        inventories = prod(len(part.model.inventories) for part in parts)
        stopped = None
        try:
            for part in parts:
                part.attempt_all(None if prove else runs, seed)
            for part in parts if search is not None else ():
                part.search(tiers, search or 0)
        except Stopped as stop:
            stopped = stop.reason
    undecided = tuple(a for part in parts for a in part.missed if a.verdict == "undecided")
    notes = problems[0].data.notes
    if undecided and not stopped:
        stopped = Stop.GAVE_UP
        notes += (f"The GLA's runs did not settle {len(undecided):,} of the inventories.",)
    if not constraints.faithfulness:
        notes += ("No constraint counts as faithfulness; declare them with --faith.",)
    final = {n: v for p in parts for n, v in zip(p.model.constraints.names, p.initial, strict=True)}
    return Online(
        inventories=inventories,
        learned=prod(part.learned for part in parts),
        failures=tuple(a for part in parts for a in part.missed if a.verdict != "undecided"),
        undecided=undecided,
        constraints=constraints,
        tiers=tiers,
        initial={name: final[name] for name in constraints.names},
        rule=rule,
        losers=losers,
        runs=None if prove else runs,
        seed=seed,
        vectors=sum(part.model.vectors for part in parts),
        search=search,
        tried=sum(part.tried for part in parts),
        features=features,
        factors=len(parts),
        notes=notes,
        stopped=stopped,
    )


def _problems(
    source: "Source | FeatureSystem", losers: Losers, faith: Faith, given: Given
) -> tuple[Constraints, list[Problem]]:
    """The constraints, and the typology whole or as factors that can be learned one by one."""
    if isinstance(source, FeatureSystem):
        if faith:
            raise InputError("a feature typology fixes its own faithfulness", file=source.file)
        if losers == "min" and not given:
            return source.constraints, [load(factor.tableaux) for factor in source.factors]
        source = source.tableaux
    problem = load(source, faith=faith, given=given)
    if not is_consistent(problem.given):
        raise InputError("the given rankings contradict each other", file=problem.file)
    return problem.constraints, [problem]


class _Part:
    """The model's record on a typology, or on one of its factors."""

    def __init__(self, model: Phonotactics, whole: Constraints, values: Sequence[float]) -> None:
        self.model = model
        self._columns = [whole.position(name) for name in model.constraints.names]
        self.initial = tuple(values[column] for column in self._columns)
        self.learned = self.tried = 0
        self.missed: list[Attempt] = []

    def attempt_all(self, runs: int | None, seed: int) -> None:
        for number, target in enumerate(self.model.targets()):
            checkpoint(f"Inventory {number + 1:,} of {len(self.model.inventories):,}")
            if runs is None:
                attempts: Iterable[Attempt] = [self.model.prove(target, self.initial)]
            else:
                rng = np.random.default_rng([seed, number])
                attempts = (self.model.run(target, self.initial, rng) for _ in range(runs))
            if miss := next((a for a in attempts if a.verdict != "learned"), None):
                self.missed.append(miss)
            else:
                self.learned += 1

    def search(self, tiers: Tiers, highest: int) -> None:
        """Replace a failing initial vector by the first in the range that is proved correct."""
        if not self.missed:
            return
        own = (mask_of(i for i, c in enumerate(self._columns) if tier >> c & 1) for tier in tiers)
        targets: list[Target] = list(self.model.targets())
        for vector in restrictive_vectors(Tiers(*own), highest):
            checkpoint(f"Tried {self.tried:,} initial vectors")
            verdicts = (self.model.prove(target, vector).verdict for target in targets)
            failed = next((i for i, verdict in enumerate(verdicts) if verdict != "learned"), None)
            self.tried += 1
            if failed is None:
                self.initial, self.learned, self.missed = vector, len(targets), []
                return
            # What broke this vector is likely to break the next.
            targets.insert(0, targets.pop(failed))
