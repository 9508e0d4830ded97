"""The ``solve`` command: the best grammar that gives the observed winners."""

from typing import Any

from otsolve.api.command import command, take_load_options
from otsolve.formats.loading import Source, load
from otsolve.theories.theory import ask, theory_named
from otsolve.utils.options import Whole


@command
def solve(
    source: Source, *, framework: str = "ot", seed: Whole | None = None, **options: Any
) -> Any:
    """Find a ranking that fits the data and is provably best by a measure of restrictiveness.

    An observed form that has several parses holds if any of them is optimal. The ranking is then
    the best under any choice of parses. Unless ``objective`` is given, it is first of all one
    under which as few observed forms as possible tie with an unobserved form.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
        The data.
    framework : str
        The theory. The options below are OT's. With ``hg``, find the least weights of Harmonic
        Grammar, and return a HarmonicSolution.
    objective : {"specific", "mu", "language"}, optional
        ``mu`` minimises μ_PT [1]_, the pairs of a faithfulness constraint (F) above a markedness
        constraint (M). ``specific`` also counts a pair when a more general F is above the M.
        Each of these breaks the other's ties. ``language`` minimises the surface forms [2]_, and
        then μ_PT. The default is ``language`` for phonotactic data with a rich base, ``specific``
        for other tableaux in which some F is more specific than another, and else ``mu``.
    all : bool
        Also list every optimal arrangement of the Fs among the Ms or, for the language
        objective, every inclusion-minimal inventory.
    method : {"auto", "search", "cpsat"}
        The engine for ``specific`` and ``mu``. Both are exact.
    check : bool
        Solve again by an independent route, and raise ``CheckFailed`` if the two disagree.
    seed : int, optional
        For CP-SAT. It can change which optimum is found.

    Returns
    -------
    Solution
        If no ranking fits, its ``conflict`` is a minimal set of rows, or of overt forms, that
        contradict each other.

    Raises
    ------
    InputError
        If the data cannot be read, the objective needs tableaux and is asked of ERCs, or the
        answer depends on a constraint whose class is in doubt.

    Examples
    --------
    >>> solution = solve(["WeeLeee", "eWeeLLL", "eeWeLLL"], faith=["C1", "C2", "C3"])
    >>> solution.status, solution.mu
    ('optimal', 9)
    >>> print(solution.ranking)
    {C2, C3} >> {C5, C6, C7} >> C1 >> C4

    References
    ----------
    .. [1] Alan Prince and Bruce Tesar (2004). Learning phonotactic distributions.
    .. [2] Giorgio Magri. The OT online model of the acquisition of phonotactics, problem (39).
    """
    theory = theory_named(framework, "solve")
    problem = load(source, framework=theory.needs, **take_load_options(options))
    return ask(theory, "solve", problem, options | {"seed": seed})
