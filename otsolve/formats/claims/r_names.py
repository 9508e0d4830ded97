"""Constraints' names as R spells them when it reads a table, by its function ``make.names``."""

from itertools import count

from otsolve.core.constraints import Constraints

_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
    *("TRUE", "FALSE", "NULL", "NA", "Inf", "NaN"),
}


def names_by_r_spelling(constraints: Constraints) -> dict[str, str]:
    """The name of each constraint whose name or abbreviation R changes, under what R makes of it.

    >>> names_by_r_spelling(Constraints(["*[+hi]", "*[-hi]", "Max-IO", "Dep"]))
    {'X...hi.': '*[+hi]', 'X...hi..1': '*[-hi]', 'Max.IO': 'Max-IO'}
    """
    names, abbreviations = constraints.names, [c.abbreviation or c.name for c in constraints]
    spelt = dict(zip(_make_names(abbreviations), names, strict=True))
    spelt |= dict(zip(_make_names(list(names)), names, strict=True))
    own = {*names, *abbreviations}
    return {spelling: name for spelling, name in spelt.items() if spelling not in own}


def _make_names(names: list[str]) -> list[str]:
    """Valid names, with ``.1``, ``.2`` after repeats. One that was valid already comes first."""
    made = list(map(_valid, names))
    taken, seen = set(made), set()
    for i in sorted(range(len(names)), key=lambda i: made[i] != names[i]):
        if made[i] in seen:
            made[i] = next(new for n in count(1) if (new := f"{made[i]}.{n}") not in taken)
            taken.add(made[i])
        seen.add(made[i])
    return made


def _valid(name: str) -> str:
    if not (name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())):
        name = f"X{name}"
    name = "".join(c if c.isalpha() or c in "0123456789_" else "." for c in name)
    return name + "." * (name in _RESERVED)
