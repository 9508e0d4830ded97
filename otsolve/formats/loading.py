"""The first step of every command: from its arguments to a :class:`Problem`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem, Variation
from otsolve.core.tableaux import Tableaux

Source: TypeAlias = "str | os.PathLike[str] | Tableaux | ERCSet | Iterable[Any]"
"""A file's path, data already read, a list of ERC strings, or a table as Python objects."""

Given: TypeAlias = "str | os.PathLike[str] | ERCSet | Iterable[Any] | None"
"""Ranking text such as ``A >> B``, a file of ERCs or a priori rankings, ERCs, or several."""

Faith: TypeAlias = "str | Iterable[str] | None"
"""Names or prefixes such as ``id*`` that declare all the faithfulness constraints."""


def load(
    source: Source, *, faith: Faith = None, given: Given = None, variation: Variation = "refuse"
) -> Problem:
    """Read the source if need be, and apply the options that all commands share."""
    data = source if isinstance(source, Tableaux | ERCSet) else ERCSet(source)  # type: ignore[arg-type]
    if faith:
        data = replace(data, constraints=data.constraints.with_faithfulness(faith))
    fixed = ERCSet(data.given if isinstance(data, Tableaux) else (), data.constraints)
    return Problem(data, fixed, variation)
