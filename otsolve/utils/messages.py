"""Wording that messages share."""

from collections.abc import Iterable


def listed(labels: Iterable[str], most: int = 5) -> str:
    """A few labels, for a message."""
    labels = list(dict.fromkeys(labels))
    shown = ", ".join(map(repr, labels[:most]))
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def evidence(has_given: bool) -> str:
    """What a forced ranking follows from, in words."""
    return "the data and the given rankings" if has_given else "the data"
