"""The ``online`` command: does Magri's online model learn every inventory of a typology?"""

from collections.abc import Iterable
from typing import Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.core.rcd import is_consistent
from otsolve.formats.loading import Faith, Given, ReadOptions, Source, load
from otsolve.formats.reading import open_source
from otsolve.learning.initial_vectors import (
    ConstraintClasses,
    Initial,
    initial_vector,
    positional_constraints,
)
from otsolve.learning.learners.names import RULES, canonical
from otsolve.learning.online_model.correctness import OnlineResult, train_on_typology
from otsolve.learning.online_model.feature_systems import FeatureSystem
from otsolve.learning.online_model.phonotactics import Losers
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice, check_seed, option

_INITIAL_FOR_RUNS = (1000, 500, 0)
_INITIAL_FOR_PROOFS = (4, 2, 0)


def online(
    source: Source,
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
    **reading: Unpack[ReadOptions],
) -> OnlineResult:
    """Train the online model of phonotactics on every inventory of a typology.

    The model hears the forms of an inventory, takes each as its own input, and updates a vector
    of ranking values on each error. It has learned the inventory if it ends up admitting no
    other form.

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
    given : optional
        Only the rankings that satisfy it are targets. The model is not told.
    seed : int, optional
        By default 0.
    faith, time_limit, memory_limit : optional
        As in :func:`otsolve.solve`.
    **reading
        How to read the source: the keywords of :func:`otsolve.read`.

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
    check_seed(seed)
    rule, prove, seed = canonical(rule, RULES), prove or search is not None, seed or 0
    check_choice("losers", losers, Losers)
    if runs < 1 or (search or 0) < 0:
        raise InputError(f"{option('runs')} takes 1 or more, and {option('search')} 0 or more")
    with limits(time_limit, memory_limit):
        opened = open_source(source, reading)
        features = opened.content if isinstance(opened.content, FeatureSystem) else None
        if features is None:
            problems = [load(opened, faith=faith, given=given, **reading)]
            problems[0].require_classes()
        elif faith:
            raise InputError("a feature typology fixes its own faithfulness", file=opened.file)
        elif unused := [
            option(name) for name in reading if name != "encoding" and reading.get(name)
        ]:
            raise InputError(f"a feature typology takes no {unused[0]} here", file=opened.file)
        else:
            factors = features.factors if losers == "min" and not given else [features]
            problems = [load(factor.tableaux, given=given) for factor in factors]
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
        result = train_on_typology(
            problems,
            features,
            classes,
            initial_vector(initial, constraints, classes, default),
            rule=rule,
            losers=losers,
            runs=None if prove else runs,
            search=search,
            seed=seed,
        )
    if features:  # Its tableaux are generated, so they have no slips to remark on.
        return result
    return with_remarks(result, problem, uses_winners=False, uses_classes=True)
