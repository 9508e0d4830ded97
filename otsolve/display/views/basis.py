"""Show the result of ``basis``: its rows in words and as a tableau, and their support."""

from collections.abc import Iterator

from otsolve.api.basis import Basis
from otsolve.core.ercs import ERC, ERCSet
from otsolve.display.blocks import Block, Facts, Table
from otsolve.display.views.data import numbered_tableau
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.shares import counted
from otsolve.logic.antimatroids import OrderType

_MAX_COLUMNS = 16


def grammar_facts(ercs: ERCSet, kind: OrderType | None) -> dict[str, object]:
    """The kind of order that a basis describes, and the constraints that it leaves free."""
    grammar = "antimatroid (it includes either/or rankings)" if kind == "antimatroid" else kind
    return {"Grammar": grammar, "Unranked": ", ".join(_unranked(ercs)) or None}


def _unranked(ercs: ERCSet) -> list[str]:
    columns = zip(ercs.constraints.names, ercs.w_rows, ercs.l_rows, strict=True)
    return [name for name, w, l in columns if not w | l]


@describe_if_consistent
def _(basis: Basis) -> Iterator[Block]:
    if not (ercs := basis.ercs):
        yield "Every ranking fits, so the basis is empty."
        return
    name = "Skeletal basis" if basis.skeletal else "Most informative basis"
    yield Facts.of({name: counted(len(ercs), "row"), **grammar_facts(ercs, basis.order_type)})

    numbers: dict[ERC, int] = {}
    cited = [
        ", ".join(map(str, sorted(numbers.setdefault(pair, len(numbers) + 1) for pair in pairs)))
        for pairs in basis.support
    ]
    cited += ["?"] * (len(ercs) - len(cited))
    rows = [[n, *cells] for n, cells in enumerate(zip(cited, basis.readings, strict=True), 1)]
    yield Table(["Row", "Support", "Reading"], rows, labels=3)

    if ercs.size - len(_unranked(ercs)) <= _MAX_COLUMNS:
        yield numbered_tableau(ercs)
    if numbers:
        pairs = ercs.with_rows(numbers)
        yield Table(["Support", "From"], list(enumerate(pairs.origins, 1)), labels=2)
