"""Show the analyses of hidden structure. Several commands share this."""

from collections.abc import Iterator, Sequence

from otsolve.display.blocks import Block, Table
from otsolve.display.views.data import the_rest
from otsolve.logic.analyses import MOST_LISTED, Parse, disputed

ANALYSES_SHOWN = 8
_FORMS_SHOWN = 10
_PARSES_SHOWN = 100


def analyses_text(count: int | None, stopped: object = None) -> str | None:
    """The number of analyses, or None for the single one that ordinary data have too."""
    if count is None:
        return "not counted" if stopped else f"more than {MOST_LISTED:,}"
    return f"{count:,}" if count > 1 else None


def parse_blocks(parses: Sequence[Parse]) -> Iterator[Block]:
    """The parse of each observed form."""
    if parses:
        rows = [[each.input, each.overt, each] for each in parses[:_PARSES_SHOWN]]
        yield Table(["Input", "Overt form", "Parse"], rows, labels=3)
        yield from the_rest(parses, _PARSES_SHOWN)


def difference_blocks(parses: Sequence[Sequence[Parse]]) -> Iterator[Block]:
    """The forms that the first few analyses parse differently, with a column for each analysis."""
    if forms := list(zip(*disputed(parses[:ANALYSES_SHOWN]), strict=True)):
        header = ["Overt form", *(f"Analysis {n}" for n in range(1, len(forms[0]) + 1))]
        rows = [[own[0].overt, *own] for own in forms[:_FORMS_SHOWN]]
        yield Table(header, rows, labels=len(header), caption="Where the analyses differ:")
        yield from the_rest(forms, _FORMS_SHOWN)
