"""The ``count`` command: how many rankings fit."""

from typing import Unpack

from otsolve.api.command import command
from otsolve.counting.counts import Count, CountMethod, count_problem
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.utils.errors import InputError
from otsolve.utils.options import Positive, Whole, option, refuse_options


@command
def count(
    source: Source,
    *,
    method: CountMethod = "recursive",
    check: bool = False,
    approximate: bool = False,
    error: Positive | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
) -> Count:
    """Count the rankings that fit the data, and give their r-volume.

    With hidden structure, a ranking fits if it makes some parse of each observed form optimal.
    With ``given``, only those rankings are considered, which makes the volume conditional.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    method : {"recursive", "sat"}
        Decompose the ERC set, or count the models of its CNF.
    check : bool
        Count by both methods.
    approximate : bool
        Estimate the count instead.
    error : float, optional
        The relative error at which an estimate's 95% interval is narrow enough; by default 0.05.
    seed : int, optional
        Fixes an estimate's random choices.

    Returns
    -------
    Count
        At a limit, it has ``bounds`` in place of a count.

    Raises
    ------
    InputError
        If the data cannot be read, or vary while ``variation`` is "refuse".
    CheckFailed
        If the two methods disagree.

    Examples
    --------
    >>> result = count(["WeeL", "WLWL"])
    >>> result.rankings, result.volume
    (9, Fraction(3, 8))
    >>> count(["WeeL", "WLWL"], given="C1 >> C2").volume
    Fraction(2, 3)

    References
    ----------
    Riggle (2010), "Sampling Rankings", §2.2 and (12).
    """
    if not approximate:
        refuse_options(
            f"is for an estimate, so it needs {option('approximate', True)}", error=error
        )
    elif check or method == "sat":
        other = option("check", True) if check else option("method", "sat")
        raise InputError(f"an estimate cannot be combined with {other}")
    problem = load(source, **options)
    return count_problem(
        problem, "approximate" if approximate else method, check, error or 0.05, seed
    )
