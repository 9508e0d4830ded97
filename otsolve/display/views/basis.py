"""Show the result of ``basis``: its rows in words and as a tableau, and their support."""

from collections.abc import Iterator
from dataclasses import replace

from otsolve.api.basis import Basis
from otsolve.core.ercs import ERC, ERCSet
from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.data import comparative_tableau
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.logic.antimatroids import OrderType

_MAX_COLUMNS = 16


def grammar_text(kind: OrderType | None) -> str:
    return "antimatroid (it includes either/or rankings)" if kind == "antimatroid" else str(kind)


def unranked_names(ercs: ERCSet) -> list[str]:
    columns = zip(ercs.constraints.names, ercs.w_rows, ercs.l_rows, strict=True)
    return [name for name, w, l in columns if not w | l]


@describe.register
def _(basis: Basis) -> Iterator[Block]:
    if basis.inconsistency:
        yield from inconsistency_blocks(basis.inconsistency)
    elif not basis.ercs:
        yield "Every ranking fits, so the basis is empty."
    else:
        yield from _rows(basis, basis.ercs)


def _rows(basis: Basis, ercs: ERCSet) -> Iterator[Block]:
    unranked = unranked_names(ercs)
    name = "Skeletal basis" if basis.skeletal else "Most informative basis"
    facts = [
        (name, f"{len(ercs):,} row{'s' * (len(ercs) > 1)}"),
        ("Grammar", grammar_text(basis.order_type)),
    ]
    yield Facts([*facts, ("Unranked", ", ".join(unranked))] if unranked else facts)

    numbers: dict[ERC, int] = {}
    cited = [
        ", ".join(map(str, sorted(numbers.setdefault(pair, len(numbers) + 1) for pair in pairs)))
        for pairs in basis.support
    ]
    cited += ["?"] * (len(ercs) - len(cited))
    rows = [[n, *cells] for n, cells in enumerate(zip(cited, basis.readings, strict=True), 1)]
    yield Table(["Row", "Support", "Reading"], rows, labels=3)

    if ercs.size - len(unranked) <= _MAX_COLUMNS:
        numbered = (replace(row, origin=str(n)) for n, row in enumerate(ercs, 1))
        yield comparative_tableau(ercs.with_rows(numbered))
    if numbers:
        pairs = ercs.with_rows(numbers)
        yield Table(["Support", "From"], list(enumerate(pairs.origins, 1)), labels=2)
