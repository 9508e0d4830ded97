"""Robust interpretive parsing by the definition."""


def optimal(violations, rows, points):
    """The best of these rows, where constraints at one point pool their violations."""

    def profile(row):
        marks = list(zip(violations[row], points, strict=True))
        return [sum(v for v, p in marks if p == level) for level in sorted(set(points))[::-1]]

    best = min(map(profile, rows))
    return [row for row in rows if profile(row) == best]


def updated(values, winner, loser, rule, step):
    """The values after a mistake without noise; ``winner`` and ``loser`` are violations."""
    signs = [(l > w) - (l < w) for w, l in zip(winner, loser, strict=True)]
    pairs = list(zip(values, signs, strict=True))
    if rule == "gla":
        return [value + step * sign for value, sign in pairs]
    top = max((value for value, sign in pairs if sign > 0), default=float("inf"))
    return [top - step if sign < 0 and value >= top else value for value, sign in pairs]
