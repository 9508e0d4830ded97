"""ERCs as observations that a learner can be shown."""

from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.tableaux import Observation, Tableau
from otsolve.utils.bits import to_matrix


def observations_of(data: ERCSet) -> list[Observation]:
    """Each ERC as two candidates. The loser is first, so that guessing the first is a mistake."""
    observations = []
    for position, row in enumerate(data):
        label = str(row.origin) or row.text(data.size)
        pair = row.origin if isinstance(row.origin, Pair) else Pair(label, "winner", "loser")
        marks = to_matrix([row.w, row.l], data.size)
        tableau = Tableau(pair.input, [pair.loser, pair.winner], marks, [0, 1])
        observations.append(Observation(tableau, position, (1,)))
    return observations
