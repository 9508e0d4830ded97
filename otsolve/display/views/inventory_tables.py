"""Show a smallest inventory: in full if it is short, and otherwise by its shortest forms."""

from collections.abc import Iterator, Sequence

from otsolve.display.blocks import Block, Table
from otsolve.display.views.data import the_rest
from otsolve.restrictive.inventories import BaseCheck, SmallestInventory
from otsolve.utils.options import option

_LISTED_IN_FULL = 60
_SHOWN_OF_MANY = 15


def forms_text(forms: Sequence[str]) -> str:
    """The forms, or the first few of many with the number of the others."""
    if len(forms) <= _LISTED_IN_FULL:
        return ", ".join(form or "∅" for form in forms) or "none"
    return f"{forms_text(forms[:_SHOWN_OF_MANY])} and {len(forms) - _SHOWN_OF_MANY:,} more"


def inventory_facts(found: SmallestInventory) -> Iterator[tuple[str, object]]:
    """The size of the inventory, its unobserved forms, and the length of a generated base."""
    forms, unobserved = found.inventory.forms, found.inventory.unobserved
    yield "Surface forms", f"{len(forms):,} (lower bound {found.size_bound:,})"
    yield "Inventory", forms_text(forms)
    yield "Unobserved, admitted", forms_text(unobserved)
    if unobserved:
        is_all = len(found.unavoidable) == len(unobserved) > _SHOWN_OF_MANY
        text = f"any of those {len(unobserved):,}" if is_all else forms_text(found.unavoidable)
        yield "No ranking excludes", text + " (so far)" * bool(found.stopped)
    if found.base:
        yield "Rich base", _base_text(found.base)


def _base_text(base: BaseCheck) -> str:
    text = f"inputs of up to {base.length} segment{'s' * (base.length != 1)}; one segment less"
    if base.shorter_ranking is None:
        return f"{text} was not compared"
    if base.same_ranking:
        return f"{text} gave the same ranking"
    if base.same_outputs:
        return f"{text} gave other strata, with the same outputs"
    if base.same_size:
        return f"{text} gave another ranking, with as few forms"
    return f"{text} gave another ranking, so try {option('length', base.length + 1)}"


def mapping_blocks(found: SmallestInventory) -> Iterator[Block]:
    """What the unobserved inputs map to. Of many, only the first few that change are shown."""
    mappings = shown = found.inventory.mappings
    if len(mappings) > _LISTED_IN_FULL:
        changed = tuple(pair for pair in mappings if pair[1] != pair[:1])
        shown = (changed or mappings)[:_SHOWN_OF_MANY]
    if shown:
        rows = [[input, forms_text(forms)] for input, forms in shown]
        yield Table(["Unobserved input", "Output"], rows, labels=2)
        yield from the_rest(mappings, len(shown))
