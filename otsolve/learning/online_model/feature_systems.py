"""The feature typologies of Magri's "The OT online model of the acquisition of phonotactics"."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from otsolve.formats.files import FilePath, name_of, read_bytes
from otsolve.formats.generated.system_files import parse_system
from otsolve.systems.feature_typologies import PAIRS
from otsolve.systems.feature_typologies import FeatureSystem as FeatureSystem
from otsolve.systems.feature_typologies import Interaction as Interaction
from otsolve.utils.errors import InputError


def read_features(path: FilePath, *, encoding: str | None = None) -> FeatureSystem:
    """Read a description of a feature typology, or standard input for ``-``.

    Its keys are the parameters of :class:`FeatureSystem`, and only ``features`` is required::

        features = ["stop", "fric"]
        [interactions]
        Agree = { features = ["stop", "fric"], pattern = ["01", "10"] }

    Parameters
    ----------
    path : path
        A TOML file.
    encoding : str, optional
        As in :func:`otsolve.read`.

    Returns
    -------
    FeatureSystem
    """
    system = parse_system(path, read_bytes(path), encoding)
    if not isinstance(system, FeatureSystem):
        raise InputError("this does not describe a feature typology", file=name_of(path))
    return system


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
