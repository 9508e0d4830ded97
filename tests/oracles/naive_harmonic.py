"""Harmonic Grammar by trying every corner of the region of weights that fit."""

from fractions import Fraction
from itertools import combinations


def _solved(equations):
    """The one solution of rows ``[*a, b]``, or None."""
    rows = [list(map(Fraction, row)) for row in equations]
    for c in range(len(rows)):
        rows[c:] = sorted(rows[c:], key=lambda row, c=c: not row[c])
        if not rows[c][c]:
            return None
        pivot = [entry / rows[c][c] for entry in rows[c]]
        rows = [[a - row[c] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[c] = pivot
    return tuple(row[-1] for row in rows)


def least_weights(differences, size):
    """The least weights from 1 up under which each row sums to at least 1, or None."""
    units = [tuple(int(c == d) for d in range(size)) for c in range(size)]
    rows = {*map(tuple, differences), *units}
    corners = (_solved([[*row, 1] for row in tight]) for tight in combinations(rows, size))
    fitting = (
        corner
        for corner in corners
        if corner and all(sum(a * w for a, w in zip(row, corner, strict=True)) >= 1 for row in rows)
    )
    return min(fitting, key=lambda corner: (sum(corner), corner), default=None)


def differences(tableaux, winners):
    """Each loser's violations less its winner's, leaving out candidates equal to the winner."""
    return [
        tuple(a - b for a, b in zip(row, rows[winner], strict=True))
        for rows, winner in zip(tableaux, winners, strict=True)
        for row in rows
        if row != rows[winner]
    ]
