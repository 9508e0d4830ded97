"""Decide which constraints are faithfulness, from their names and the data together.

Two facts about faithfulness settle what names leave open. The candidate that equals its input
never violates it; and it depends on the input, so one form can violate it in one tableau and
satisfy it in another.
"""

from dataclasses import replace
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
    faithful = _faithful_violations(tableaux)
    violated = np.any([np.zeros(len(tableaux.constraints)), *faithful.values()], axis=0)
    changes = _changes_with_input(tableaux, faithful)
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
        return "F" if faithful else "doubtful"

    constraints = Constraints(
        c if c.kind or c.inferred else replace(c, inferred=infer(column, c))
        for column, c in enumerate(tableaux.constraints)
    )
    return replace(tableaux, constraints=constraints)


def _faithful_violations(tableaux: Tableaux) -> dict[str, NDArray[np.bool_]]:
    """For each input that is among its own candidates, the constraints that it then violates."""
    found: dict[str, NDArray[np.bool_]] = {}
    for tableau in tableaux:
        if rows := tableau.faithful:
            form, violated = bare_form(tableau.input), tableau.violations[rows, :].all(axis=0)
            found[form] = np.logical_or(found.get(form, False), violated)
    return found


def _changes_with_input(
    tableaux: Tableaux, faithful: dict[str, NDArray[np.bool_]]
) -> NDArray[np.int64]:
    """For each constraint, how often it marks a form that is also some input's faithful output."""
    changes = np.zeros(len(tableaux.constraints), np.int64)
    for tableau in tableaux if faithful else ():
        rows = [
            row
            for row, form in enumerate(tableau.candidates)
            if bare_form(form) in faithful and row not in tableau.faithful
        ]
        if rows:
            changes += np.count_nonzero(tableau.violations[rows], axis=0)
    return changes
