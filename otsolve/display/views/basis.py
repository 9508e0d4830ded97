"""Show the result of ``basis``: its rows in words and as a tableau, and their support."""

from collections.abc import Iterator, Sequence

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rankings import in_words
from otsolve.core.rcd import all_rows
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.display.blocks import Blocks, Facts, Table
from otsolve.display.views.data import ANALYSES_SHOWN, difference_blocks, numbered_tableau, the_rest
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.wording import analyses_text, counted
from otsolve.logic.analyses import Parse
from otsolve.logic.antimatroids import OrderType
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.basis_results import Basis
from otsolve.utils.options import option

_MAX_COLUMNS = 16


def grammar_facts(ercs: ERCSet, kind: OrderType | None) -> dict[str, object]:
    """The kind of order that a basis describes, and the constraints that it leaves free."""
    grammar = "antimatroid (it includes either/or rankings)" if kind == "antimatroid" else kind
    return {"Grammar": grammar, "Unranked": ", ".join(_unranked(ercs)) or None}


def _unranked(ercs: ERCSet) -> list[str]:
    columns = zip(ercs.constraints.names, ercs.w_rows, ercs.l_rows, strict=True)
    return [name for name, w, l in columns if not w | l]


def _beyond(shared: ERCSet, own: ERCSet) -> Iterator[str]:
    """The rows of a basis in words, without the Ls that follow from the shared rows."""
    constraints = Constraints(dict.fromkeys([*own.constraints, *shared.constraints]))
    columns = columns_of(shared.over(constraints))
    for row in skeletal_basis(own.over(constraints)):
        if further := row.l & ~dominated_by(columns, row.w, all_rows(shared)):
            yield in_words(ERC(row.w, further), constraints)


def agreement_blocks(
    shared: ERCSet | None, own: Sequence[tuple[ERCSet | None, Sequence[Parse]]]
) -> Blocks:
    """What all the analyses agree on, and the further rows of the basis of each."""
    shared = shared or ERCSet()
    if shared:
        rows = [[in_words(erc, shared.constraints)] for erc in shared]
        yield Table(["Ranking"], rows, caption="Every analysis requires:")
    else:
        yield "No ranking condition was found to hold under every analysis."
    further = [
        [number, reading]
        for number, (ercs, _) in enumerate(own[:ANALYSES_SHOWN], 1)
        for reading in _beyond(shared, ercs or ERCSet())
    ]
    if further:
        yield Table(["Analysis", "Ranking"], further, labels=2, caption="Each also requires:")
    yield from the_rest(own, ANALYSES_SHOWN)
    yield from difference_blocks([parses for _, parses in own])
    yield f"To fit, a ranking must obey one analysis. {option('analysis', 1)} shows the first."


@describe_if_consistent
def _(basis: Basis) -> Blocks:
    if basis.analyses != 1 and not basis.parses:
        yield Facts({"Analyses": analyses_text(basis.analyses, basis.stopped)})
        yield from agreement_blocks(basis.ercs, [(b.ercs, b.parses) for b in basis.by_analysis])
        return
    if not (ercs := basis.ercs):
        yield "Every ranking fits, so the basis is empty."
        return
    name = "Skeletal basis" if basis.skeletal else "Most informative basis"
    yield Facts({name: counted(len(ercs), "row"), **grammar_facts(ercs, basis.order_type)})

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
