"""Find the candidates that can win, and the rivals that harmonically bound the others."""

from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.rcd import is_consistent
from otsolve.core.rcd_columns import contending_rows
from otsolve.core.tableaux import Tableau
from otsolve.logic.conflicts import minimal_conflict
from otsolve.utils.errors import InputError


def contenders(tableau: Tableau, given: ERCSet | list[str] | str | None = None) -> tuple[int, ...]:
    """Return the candidates that win under some ranking.

    Candidates with equal violations win together, so all of them are listed.

    Parameters
    ----------
    tableau : Tableau
    given : ERCSet or list of ERC strings, optional
        Consider only the rankings that satisfy these.

    Returns
    -------
    tuple of int
        Their rows, from 0.

    Examples
    --------
    >>> contenders(Tableau("in", "abc", [[0, 2], [1, 1], [2, 0]]))
    (0, 2)
    """
    return contending_rows(tableau.violations, _given_for(tableau, given))


def bounding_set(
    tableau: Tableau, row: int, given: ERCSet | list[str] | str | None = None
) -> tuple[int, ...]:
    """Return rivals that together keep a candidate from winning under any ranking.

    None of them can be spared. A rival that bounds the candidate by itself is returned alone.

    Parameters
    ----------
    tableau, given
        As for :func:`contenders`.
    row : int
        The candidate's row, from 0.

    Returns
    -------
    tuple of int
        The rivals' rows. Empty if the candidate can win.

    References
    ----------
    Samek-Lodovici and Prince (1999), "Optima".

    Examples
    --------
    >>> tableau = Tableau("in", "abcd", [[0, 2], [1, 1], [2, 0], [2, 1]])
    >>> bounding_set(tableau, 0), bounding_set(tableau, 1), bounding_set(tableau, 3)
    ((), (0, 2), (1,))
    """
    given = _given_for(tableau, given)
    if not is_consistent(given):
        raise InputError("no ranking satisfies the given rows")
    if row not in range(len(tableau.candidates)):
        raise InputError(f"{tableau.input!r} has no candidate in row {row}, counting from 0")
    # Of rivals that have the same ERC, the first stands for all.
    rivals: dict[ERC, int] = {}
    for other, (w, l) in enumerate(compare(tableau.violations[row], tableau.violations)):
        if not is_consistent(given + {ERC(w, l)}):
            return (other,)
        rivals.setdefault(ERC(w, l), other)
    needed = [erc for erc in minimal_conflict(given + rivals) or () if erc in rivals]
    for erc in needed[:]:  # Given rows outside the conflict may make a rival redundant.
        if not is_consistent(given + [other for other in needed if other != erc]):
            needed.remove(erc)
    return tuple(sorted(rivals[erc] for erc in needed))


def _given_for(tableau: Tableau, given: ERCSet | list[str] | str | None) -> ERCSet:
    size = tableau.violations.shape[1]
    if given is None:
        return ERCSet([], map(str, range(size)))
    if not isinstance(given, ERCSet):
        given = ERCSet([given] if isinstance(given, str) else given)
    if given.size != size:
        raise InputError(f"the given rows have {given.size} constraints, and the tableau {size}")
    return given
