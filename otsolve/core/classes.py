"""Decide which constraints are faithfulness, from their names and the data together.

Two facts about faithfulness settle what names leave open. The candidate that equals its input
never violates it; and it depends on the input, so one form can violate it in one tableau and
satisfy it in another.
"""

from dataclasses import replace
from functools import cache
from itertools import compress, count
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from otsolve.core.class_names import compares_outputs, mentions_feet, words_of
from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.tableaux import Tableaux, bare_form


def with_inferred_classes(tableaux: Tableaux) -> Tableaux:
    """The tableaux, with a class inferred for each constraint that has none declared.

    >>> from otsolve import Tableau
    >>> nupa = Tableau("nupa", ["nupa", "nu"], [[1, 0], [0, 2]])
    >>> constraints = with_inferred_classes(Tableaux([nupa], ["MaxOnset", "Max"])).constraints
    >>> constraints.names_of(constraints.faithfulness)
    ('Max',)
    """
    if all(c.kind or c.inferred for c in tableaux.constraints):
        return tableaux
    violated, changes, has_faithful = _evidence(tableaux)
    metrical = any(map(mentions_feet, tableaux.constraints.names))

    def infer(column: int, constraint: Constraint) -> Literal["F", "M", "doubtful"]:
        named = constraint.named_class
        if constraint.name.startswith("F:") or (named == "F" and compares_outputs(constraint.name)):
            return "F"
        if named == "M" or violated[column]:
            return "M"
        if named == "F" or changes[column] > 1:  # A single change could be a miscount.
            return "F"
        if named is None:
            return "doubtful" if changes[column] else "M"
        if metrical and words_of(constraint.name)[0] == "parse":  # It asks for feet.
            return "M"
        return "F" if has_faithful else "doubtful"

    constraints = Constraints(
        c if c.kind or c.inferred else replace(c, inferred=infer(column, c))
        for column, c in enumerate(tableaux.constraints)
    )
    return replace(tableaux, constraints=constraints)


def _evidence(tableaux: Tableaux) -> tuple[NDArray[np.bool_], NDArray[np.int64], bool]:
    """What the inputs that are among their own candidates show about each constraint.

    Returns whether such an input violates it in its own tableau, how often it marks one as the
    candidate of another, and whether there are any such inputs.
    """
    forms = {bare_form(tableau.input) for tableau in tableaux if tableau.faithful}
    own, elsewhere = ([np.zeros((0, len(tableaux.constraints)), bool)] for _ in range(2))
    is_input = cache(lambda form: bare_form(form) in forms)
    for tableau in tableaux if forms else ():
        marks, faithful = tableau.violations != 0, tableau.faithful
        if faithful:
            own.append(marks[faithful, :].all(axis=0, keepdims=True))
        rows = compress(count(), map(is_input, tableau.candidates))
        if others := [row for row in rows if row not in faithful]:
            elsewhere.append(marks.take(others, axis=0))
    violations, changes = (np.concatenate(rows).sum(axis=0) for rows in (own, elsewhere))
    return violations > 0, changes, bool(forms)
