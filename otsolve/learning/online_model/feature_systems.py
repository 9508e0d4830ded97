"""The feature typologies of Magri's "The OT online model of the acquisition of phonotactics"."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from otsolve.systems.feature_typologies import PAIRS
from otsolve.systems.feature_typologies import FeatureSystem as FeatureSystem
from otsolve.systems.feature_typologies import Interaction as Interaction


def two_feature_systems() -> Iterator[FeatureSystem]:
    """Every typology that Magri's claim 3 covers: two features, complete Gen, no 00 punished.

    >>> len(list(two_feature_systems()))
    896
    """
    features = ("f1", "f2")
    for classes, faithfulness, markedness, pattern in product(
        _subsets([PAIRS, ("0#", "1#"), ("#0", "#1")])[1:],
        _subsets(features),
        _subsets(features),
        _subsets(PAIRS[1:]),
    ):
        forms = {values: values for forms in classes for values in forms}
        interactions = [Interaction("M", features, pattern)] if pattern else []
        yield FeatureSystem(features, forms, faithfulness, markedness, interactions)


def _subsets(items: Sequence[Any]) -> list[tuple[Any, ...]]:
    return [subset for size in range(len(items) + 1) for subset in combinations(items, size)]
