"""Show inconsistent data: the conflict, and what to give up. Several commands share this."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from otsolve.display.blocks import Block, Blocks, Table, describe
from otsolve.display.views.data import conflict_table, first_rows
from otsolve.logic.repairs import Inconsistency

_SHOWN = 25


@describe.register
def inconsistency_blocks(found: Inconsistency) -> Blocks:
    yield conflict_table(found.conflict)
    if found.give_up is None:
        yield f"The given rankings contradict each other, so giving up {found.unit}s cannot help."
        return
    count = len(found.give_up)
    these = f"this {found.unit}" if count == 1 else f"these {count} {found.unit}s"
    unproved = f"That is not proved to be the fewest; at least {found.lower_bound} must go"
    quality = "No fewer will do" if found.proved else unproved
    caption = f"A ranking fits if you give up {these}. {quality}:"
    rows = [[label] for label in found.give_up]
    yield from first_rows(Table([found.unit.capitalize()], rows, caption=caption), _SHOWN)


def describe_if_consistent(view: Callable[[Any], Iterable[Block]]) -> None:
    """Register a result's view, which gives way to the inconsistency if no ranking fits."""

    @describe.register
    @wraps(view)
    def _(result: Any) -> Iterable[Block]:
        return inconsistency_blocks(result.inconsistency) if result.inconsistency else view(result)
