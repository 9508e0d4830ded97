"""Wording that messages share."""

from collections.abc import Iterable, Sequence


def listed(labels: Iterable[str], most: int = 5) -> str:
    """A few labels, for a message."""
    labels = list(dict.fromkeys(labels))
    shown = ", ".join(map(repr, labels[:most]))
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def evidence(has_given: bool) -> str:
    """What a forced ranking follows from, in words."""
    return "the data and the given rankings" if has_given else "the data"


def distinct(labels: Sequence[str]) -> list[str]:
    """The labels, with a number after each repeat.

    >>> distinct(["Max", "Dep", "Max"])
    ['Max', 'Dep', 'Max (2)']
    """
    taken = set(labels)
    copies: dict[str, int] = {}
    result = []
    for label in labels:
        name = label
        while label in copies and name in taken:
            copies[label] += 1
            name = f"{label} ({copies[label]})"
        copies.setdefault(label, 1)
        taken.add(name)
        result.append(name)
    return result
