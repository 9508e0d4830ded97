"""Train Magri's online model on every inventory of a typology, and count those that it learns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar

import numpy as np

from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.learning.initial_vectors import ConstraintClasses, restrictive_vectors
from otsolve.learning.online_model.phonotactics import InventoryResult, Losers, OnlineModel
from otsolve.runtime.limits import checkpoint
from otsolve.systems.feature_typologies import FeatureSystem
from otsolve.utils.bits import mask_of
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import Stop, Stopped
from otsolve.utils.options import option


@dataclass(frozen=True, kw_only=True)
class OnlineResult(Result):
    """The answer of :func:`otsolve.online`."""

    view: ClassVar[str] = "online"
    json_fields = (
        "inventories learned failures undecided correct initial faithfulness positional rule "
        "losers runs vectors features"
    )

    inventories: int
    """The number of inventories in the typology."""
    learned: int
    """The number of them that the model learned."""
    failures: tuple[InventoryResult, ...]
    """The inventories not learned. If the typology was split, these are inventories of a factor."""
    undecided: tuple[InventoryResult, ...]
    """The inventories on which the GLA reached its limit."""
    constraints: Constraints
    """The constraints of the whole typology."""
    classes: ConstraintClasses
    """Which constraints counted as markedness, positional and other faithfulness."""
    initial: Mapping[str, float]
    """The initial vector: the one stated, unless a search found a correct one."""
    rule: str
    """The update rule."""
    losers: Losers
    """Whether each form had ``all`` its ERCs, or an irredundant set (``min``)."""
    runs: int | None
    """How many random runs each inventory had to pass, or None for a proof."""
    seed: int
    """The seed of the random runs."""
    vectors: int
    """How many vectors the proofs reached."""
    search: int | None
    """The highest initial value that the search could try, if there was a search."""
    tried: int
    """How many initial vectors the search tried."""
    features: FeatureSystem | None
    """The feature typology, if the source was one."""
    factors: int
    """The number of factors that were trained separately."""

    @property
    def faithfulness(self) -> tuple[str, ...]:
        """The names of the faithfulness constraints."""
        return self.constraints.names_of(self.constraints.faithfulness)

    @property
    def positional(self) -> tuple[str, ...]:
        """The names of those that counted as positional."""
        return self.constraints.names_of(self.classes.positional)

    @property
    def refuted(self) -> bool:
        return bool(self.failures)

    @property
    def proved(self) -> bool:
        """Whether every inventory was decided for every order of the data."""
        return self.runs is None and not self.stopped

    @property
    def correct(self) -> bool | None:
        """Whether the model never overgenerates from ``initial``, or None if that is unproved."""
        return False if self.failures else self.proved or None

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each inventory that was not learned."""
        rows = [(o.target, o.verdict, o.extra) for o in self.failures + self.undecided]
        return dataframe(rows, ["target", "verdict", "extra"])

    def to_json(self) -> dict[str, Any]:
        search = None if self.search is None else {"range": self.search, "tried": self.tried}
        return super().to_json() | {"search": search}


def train_on_typology(
    models: Sequence[OnlineModel],
    features: FeatureSystem | None,
    classes: ConstraintClasses,
    initial: Sequence[float],
    runs: int | None,
    search: int | None,
    seed: int,
) -> OnlineResult:
    """Train on each inventory of a typology: one model's, or one for each factor of ``features``.

    ``runs=None`` asks for a proof. The other options are those of :func:`otsolve.online`.
    """
    constraints = (features or models[0]).constraints
    factors = [_Factor(model, constraints, initial) for model in models]
    inventories = prod(len(factor.model.inventories) for factor in factors)
    stopped, notes = None, []
    try:
        for factor in factors:
            factor.train(runs, seed)
        for factor in factors:
            if search is not None and factor.missed:
                factor.search(classes, search)
    except Stopped as stop:
        stopped = stop.reason
    missed = [outcome for factor in factors for outcome in factor.missed]
    undecided = tuple(outcome for outcome in missed if outcome.verdict == "undecided")
    if undecided and not stopped:
        stopped = Stop.GAVE_UP
        notes.append(f"The GLA's runs did not settle {len(undecided):,} of the inventories.")
    if not constraints.faithfulness:
        notes.append(f"No constraint counts as faithfulness; declare them with {option('faith')}.")
    values = {c: v for f in factors for c, v in zip(f.columns, f.initial, strict=True)}
    return OnlineResult(
        inventories=inventories,
        learned=prod(factor.learned for factor in factors),
        failures=tuple(outcome for outcome in missed if outcome.verdict != "undecided"),
        undecided=undecided,
        constraints=constraints,
        classes=classes,
        initial={name: values[column] for column, name in enumerate(constraints.names)},
        rule=models[0].rule,
        losers=models[0].losers,
        runs=runs,
        seed=seed,
        vectors=sum(factor.model.vectors for factor in factors),
        search=search,
        tried=sum(factor.tried for factor in factors),
        features=features,
        factors=len(factors),
        notes=tuple(notes),
        stopped=stopped,
    )


class _Factor:
    """The results so far on one factor, whose constraints are ``columns`` of the whole typology."""

    def __init__(self, model: OnlineModel, whole: Constraints, values: Sequence[float]) -> None:
        self.model = model
        self.columns = [whole.position(name) for name in model.constraints.names]
        self.initial = tuple(values[column] for column in self.columns)
        self.learned = self.tried = 0
        self.missed: list[InventoryResult] = []

    def train(self, runs: int | None, seed: int) -> None:
        """Train on every inventory, by this many random runs or, for None, by a proof."""
        for number, target in enumerate(self.model.targets()):
            checkpoint(f"Inventory {number + 1:,} of {len(self.model.inventories):,}")
            if runs is None:
                outcomes: Iterable[InventoryResult] = [self.model.prove(target, self.initial)]
            else:
                rng = np.random.default_rng([seed, number])
                outcomes = (self.model.run(target, self.initial, rng) for _ in range(runs))
            if miss := next((each for each in outcomes if each.verdict != "learned"), None):
                self.missed.append(miss)
            else:
                self.learned += 1

    def search(self, classes: ConstraintClasses, highest: int) -> None:
        """Replace the initial vector by the first restrictive one that is proved correct."""
        own = (mask_of(i for i, c in enumerate(self.columns) if mask >> c & 1) for mask in classes)
        targets = list(self.model.targets())
        for vector in restrictive_vectors(ConstraintClasses(*own), highest):
            checkpoint(f"Tried {self.tried:,} initial vectors")
            verdicts = (self.model.prove(target, vector).verdict for target in targets)
            failed = next((i for i, verdict in enumerate(verdicts) if verdict != "learned"), None)
            self.tried += 1
            if failed is None:
                self.initial, self.learned, self.missed = vector, len(targets), []
                return
            # Try this inventory first next time, as the next vector is likely to fail on it too.
            targets.insert(0, targets.pop(failed))
