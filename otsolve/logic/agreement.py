"""Find the ranking conditions on which all the analyses of hidden structure agree."""

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import all_rows
from otsolve.logic.analyses import AnalysisSearch, Node
from otsolve.logic.antimatroids import join
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.rcd import columns_of, dominated_by


def shared_basis(search: AnalysisSearch) -> ERCSet:
    """Return the skeletal basis of the ERCs that hold under every ranking that fits.

    This is the join of the analyses, of which there must be one. A partial analysis that already
    entails the join so far cannot change it, so it is not searched further.
    """
    assert search.first
    shared = skeletal_basis(search.first.ercs)

    def adds_nothing(node: Node) -> bool:
        ercs = search.ercs(node)
        columns, live = columns_of(ercs), all_rows(ercs)
        return not any(row.l & ~dominated_by(columns, row.w, live) for row in shared)

    if search.problem.has_hidden_structure:
        for leaf in search.leaves(skip=adds_nothing):
            shared = join(shared, search.ercs(leaf))
    return shared
