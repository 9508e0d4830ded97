"""Find the ranking conditions on which all the analyses of hidden structure agree."""

from otsolve.core.ercs import ERC, ERCSet
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.antimatroids import join
from otsolve.logic.bases import skeletal_basis
from otsolve.utils.bits import members


def shared_basis(search: AnalysisSearch) -> ERCSet:
    """Return the skeletal basis of the ERCs that hold under every ranking that fits.

    This is the join of the analyses, which need not all be visited. Starting from the basis of
    one, it looks for an analysis that lets some L outrank all the Ws of its row, and joins that
    analysis in, until there is none. The data must be consistent.
    """
    assert search.first
    shared = skeletal_basis(search.first.ercs)
    refuted: set[ERC] = set()
    while search.has_choices:
        denials = (ERC(1 << low, row.w) for row in shared for low in members(row.l))
        if (denial := next((erc for erc in denials if erc not in refuted), None)) is None:
            break
        if leaf := next(search.leaves(allowing=denial), None):
            shared = join(shared, search.ercs(leaf))
        else:
            refuted.add(denial)
    return shared
