"""The documented functions of ``otsolve.logic`` whose data may be a file or ERC strings."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, TypeVar

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Variation
from otsolve.core.rankings import Ranking
from otsolve.formats.loading import Given, Source, load
from otsolve.logic import antimatroids, bases, digraphs, entailment, repairs

R = TypeVar("R")

_SOURCES = """The source is a path, Tableaux or, where no candidates are needed, ERCs.
Only the rankings that satisfy ``given`` count: ranking text, ERCs or a path."""


def ercs_of(source: Source, *, given: Given = None, variation: Variation = "refuse") -> ERCSet:
    """Return an ERC for each winner–loser pair of the data, followed by the given ERCs.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    given : ranking text, path or ERCs, optional
        Rankings to assume beside the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners.

    Examples
    --------
    >>> ercs_of(["WeL"], given="C1 >> C2").texts
    ('WeL', 'WLe')
    """
    if isinstance(source, ERCSet) and given is None:
        return source
    return load(source, given=given, variation=variation).ercs


def counterexample(premises: Source, conclusion: Given) -> Ranking | None:
    """Return strata whose refinements all satisfy the premises and not the conclusion, or None.

    Parameters
    ----------
    premises : path, Tableaux, ERCSet or list of ERC strings
    conclusion : ERC, ERC string, ranking text such as ``"A >> B"``, path, or a list of these
        It is read over the constraints of the premises.

    Examples
    --------
    >>> print(counterexample(["WWL"], "C1 >> C3"))
    C2 >> C3 >> C1
    """
    problem = load(premises)
    return entailment.counterexample(problem, _rows_over(problem.given, conclusion))


def entails(premises: Source, conclusion: Given) -> bool:
    """Return whether every ranking that satisfies the premises satisfies the conclusion.

    Inconsistent premises entail everything. The arguments are those of :func:`counterexample`,
    which gives the evidence for no.

    >>> entails(["WLe", "eWL"], "WeL"), entails(["WWL"], "C1 >> C3")
    (True, False)
    """
    return counterexample(premises, conclusion) is None


def equivalent(first: Source, second: Given) -> bool:
    """Return whether the same rankings satisfy two sets of ERCs, given as to :func:`entails`.

    >>> equivalent(["WLW", "LWW"], ["LLW"])
    True
    """
    one = ercs_of(first)
    other = _rows_over(one, second)
    return entailment.entails(one, other) and entailment.entails(other, one)


def is_consistent(source: Source) -> bool:
    """Return whether some ranking fits the data: a path, Tableaux, ERCSet or list of ERC strings.

    The evidence comes from :func:`fitting_ranking` for yes and :func:`diagnose` for no.

    >>> is_consistent(["WLe", "eWL"]), is_consistent(["WLe", "eWL", "LeW"])
    (True, False)
    """
    return fitting_ranking(source) is not None


def _rows_over(ercs: ERCSet, rows: Given) -> ERCSet:
    return load(ercs.with_rows([]), given=rows).given


def reading(
    read: Callable[..., Any], function: Callable[..., R]
) -> Callable[Concatenate[Source, ...], R]:
    """Return the function with a source first and ``given`` last, which ``read`` converts."""

    @wraps(function)
    def wrapper(source: Source, *args: Any, given: Given = None, **kwargs: Any) -> R:
        return function(read(source, given=given), *args, **kwargs)

    signature = inspect.signature(function)
    source, _, given, _ = inspect.signature(wrapper, follow_wrapped=False).parameters.values()
    _, *rest = signature.parameters.values()
    vars(wrapper)["__signature__"] = signature.replace(parameters=[source, *rest, given])
    summary, _, details = (inspect.getdoc(function) or "").partition("\n\n")
    wrapper.__doc__ = f"{summary}\n\n{_SOURCES}\n\n{details}"
    return wrapper


diagnose = reading(load, repairs.diagnose)
fitting_ranking = reading(load, entailment.fitting_ranking)
fuse = reading(ercs_of, entailment.fuse)
irredundant = reading(ercs_of, entailment.irredundant)
most_informative_basis = reading(ercs_of, bases.most_informative_basis)
skeletal_basis = reading(ercs_of, bases.skeletal_basis)
order_type = reading(ercs_of, antimatroids.order_type)
feasible_sets = reading(ercs_of, antimatroids.feasible_sets)
rooted_circuits = reading(ercs_of, antimatroids.rooted_circuits)
hasse_graph = reading(ercs_of, digraphs.hasse_graph)
lattice_graph = reading(ercs_of, digraphs.lattice_graph)
