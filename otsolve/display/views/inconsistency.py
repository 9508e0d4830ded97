"""Show inconsistent data: the conflict, and what to give up. Several commands share this."""

from collections.abc import Iterator

from otsolve.display.blocks import Block, Table, describe
from otsolve.display.views.data import conflict_table
from otsolve.logic.repairs import Inconsistency

_SHOWN = 25


@describe.register
def inconsistency_blocks(found: Inconsistency) -> Iterator[Block]:
    yield conflict_table(found.conflict)
    if found.give_up is None:
        yield f"The given rankings contradict each other, so giving up {found.unit}s cannot help."
    else:
        count = len(found.give_up)
        these = f"this {found.unit}" if count == 1 else f"these {count} {found.unit}s"
        quality = (
            "No fewer will do"
            if found.proved
            else f"That is not proved to be the fewest; at least {found.lower_bound} must go"
        )
        caption = f"A ranking fits if you give up {these}. {quality}:"
        rows = [[label] for label in found.give_up[:_SHOWN]]
        yield Table([found.unit.capitalize()], rows, caption=caption)
        if count > _SHOWN:
            yield f"The other {count - _SHOWN} are in the JSON."
