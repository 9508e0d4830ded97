"""Find the candidates that can win, and the rivals that harmonically bound the others."""

from collections import defaultdict

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import all_rows, is_consistent
from otsolve.core.rcd_columns import ERCColumn, rcd_without
from otsolve.core.tableaux import Tableau
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

Rows = ERCSet | list[str] | str | None


def contenders(tableau: Tableau, given: Rows = None) -> tuple[int, ...]:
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
    count, given = len(tableau.candidates), _given_for(tableau, given)
    every_row = (1 << count + len(given)) - 1
    # A candidate's ERCs have a row per candidate, then the given rows. Their column for a
    # constraint depends only on its own marks there, so candidates share their columns.
    by_marks: dict[int, dict[float, ERCColumn]] = {}
    for c, column in enumerate(tableau.violations.T.tolist()):
        if len(set(column)) == 1 and not given.l_rows[c] | given.w_rows[c]:
            continue
        rows_with: dict[float, int] = defaultdict(int)
        for row, marks in enumerate(column):
            rows_with[marks] |= 1 << row
        l_rows, by_marks[c] = given.l_rows[c] << count, {}
        non_w_rows = (all_rows(given) ^ given.w_rows[c]) << count
        for marks in sorted(rows_with):
            non_w_rows |= rows_with[marks]
            by_marks[c][marks] = 1 << c, l_rows, non_w_rows
            l_rows |= rows_with[marks]
    winning = []
    for row, profile in enumerate(tableau.violations.tolist()):
        checkpoint()
        columns = [own[profile[c]] for c, own in by_marks.items()]
        if not rcd_without(columns, 0, every_row)[0]:
            winning.append(row)
    return tuple(winning)


def bounding_set(tableau: Tableau, row: int, given: Rows = None) -> tuple[int, ...]:
    """Return rivals that together keep a candidate from winning under any ranking.

    None of them can be spared. A rival that bounds the candidate by itself is returned alone.

    Parameters
    ----------
    tableau : Tableau
    row : int
        The candidate's row, from 0.
    given : ERCSet or list of ERC strings, optional
        Consider only the rankings that satisfy these.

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
    others = [other for other in range(len(tableau.candidates)) if other != row]
    rivals: dict[ERC, int] = {}
    for erc, other in zip(tableau.ercs(row), others, strict=True):
        rivals.setdefault(erc, other)
    for erc, other in rivals.items():
        if not is_consistent(given + {erc}):
            return (other,)
    needed = [erc for erc in minimal_conflict(given + rivals) or () if erc in rivals]
    for erc in needed[:]:  # Given rows outside the conflict may make a rival redundant.
        if not is_consistent(given + [other for other in needed if other != erc]):
            needed.remove(erc)
    return tuple(sorted(rivals[erc] for erc in needed))


def _given_for(tableau: Tableau, given: Rows) -> ERCSet:
    size = tableau.violations.shape[1]
    if given is None:
        return ERCSet([], map(str, range(size)))
    if not isinstance(given, ERCSet):
        given = ERCSet([given] if isinstance(given, str) else given)
    if given.size != size:
        raise InputError(f"the given rows have {given.size} constraints, and the tableau {size}")
    return given
