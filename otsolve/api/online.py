"""The ``online`` command: does Magri's online model learn every inventory of a typology?"""

from collections.abc import Iterable
from typing import Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.api.command import command
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.formats.reading import open_source
from otsolve.learning.initial_vectors import (
    ConstraintClasses,
    Initial,
    initial_vector,
    positional_constraints,
)
from otsolve.learning.learners.names import RULES, canonical
from otsolve.learning.online_model.correctness import OnlineResult, train_on_typology
from otsolve.learning.online_model.phonotactics import Losers, OnlineModel
from otsolve.systems.feature_typologies import FeatureSystem
from otsolve.utils.errors import InputError
from otsolve.utils.options import AtLeastOne, Whole, option

_INITIAL_FOR_RUNS = (1000, 500, 0)
_INITIAL_FOR_PROOFS = (4, 2, 0)


@command
def online(
    source: Source,
    *,
    prove: bool = False,
    search: Whole | None = None,
    initial: Initial = None,
    rule: str = "magri",
    losers: Losers = "all",
    runs: AtLeastOne = 5,
    positional: str | Iterable[str] | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
) -> OnlineResult:
    """Train the online model of phonotactics on every inventory of a typology.

    The model hears the forms of an inventory, takes each as its own input, and updates a vector
    of ranking values on each error. It has learned the inventory if it ends up admitting no
    other form. Only the rankings that satisfy ``given`` are targets; the model is not told.

    Parameters
    ----------
    source : path, Tableaux, System or FeatureSystem
        Tableaux with an input for every form, a system with a ``length``, or a feature typology.
    prove : bool
        Decide correctness for every order of the data, by visiting every reachable vector,
        instead of making random runs. A failure comes with a shortest sequence of rows.
    search : int, optional
        Prove, and if the initial vector fails, try every restrictive vector of integers from 0
        to this number. If none passes, a vector with larger values still might.
    initial : optional
        Three values, for markedness, positional and other faithfulness, or values by name.
        By default (1000, 500, 0), and (4, 2, 0) for a proof.
    rule : {"magri", "calibrated", "demotion", "gla"}
        The update rule.
    losers : {"all", "min"}
        Draw from all the rows of each form, or from an irredundant set of them. Under ``min``
        a feature typology is decided factor by factor.
    runs : int
        How many random runs each inventory must pass.
    positional : names or prefixes, optional
        The positional faithfulness constraints. By default, those that are more specific than
        another faithfulness constraint. ``""`` declares that there are none.
    seed : int, optional
        By default 0.

    Returns
    -------
    OnlineResult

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
    rule, prove = canonical(rule, RULES), prove or search is not None
    opened = open_source(source, options)
    if features := opened.content if isinstance(opened.content, FeatureSystem) else None:
        problems = _factors(features, losers, options)
    else:
        problems = [load(opened, **options)]
        problems[0].require_classes()
    problem, constraints = problems[0], (features or problems[0]).constraints
    if not is_consistent(problem.given):
        raise InputError("the given rankings contradict each other", file=problem.file)
    if positional is None:
        found = 0 if features else positional_constraints(problem.tableaux)
    else:
        names = [positional] if isinstance(positional, str) else positional
        found = constraints.matching(name for name in names if name)
    classes = ConstraintClasses.of(constraints, found)
    default = _INITIAL_FOR_PROOFS if prove else _INITIAL_FOR_RUNS
    values = initial_vector(initial, constraints, classes, default)
    models = [OnlineModel(each, rule, losers) for each in problems]
    repeats = None if prove else runs
    result = train_on_typology(models, features, classes, values, repeats, search, seed or 0)
    if features:  # Its tableaux are generated, so they have no slips to remark on.
        return result
    return with_remarks(result, problem, uses_winners=False, uses_classes=True)


def _factors(features: FeatureSystem, losers: Losers, options: LoadOptions) -> list[Problem]:
    """A problem for each part of a feature typology on which the model is trained by itself."""
    if options.get("faith"):
        raise InputError("a feature typology fixes its own faithfulness", file=features.file)
    for keyword, value in options.items():
        if keyword not in ("encoding", "given") and value:
            raise InputError(
                f"a feature typology takes no {option(keyword)} here", file=features.file
            )
    given = options.get("given")
    factors = features.factors if losers == "min" and not given else [features]
    return [load(factor.tableaux, given=given) for factor in factors]
