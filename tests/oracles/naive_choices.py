"""Every way to make choices that may bring others, by trying them all."""

from tests.oracles import naive


def ways(choices, waiting, picks=None):
    """Yield each map from the keys reached to a position. An alternative ends with its keys."""
    picks = picks or {}
    waiting = [key for key in waiting if key not in picks]
    if not waiting:
        yield picks
        return
    for position, (*_, brings) in enumerate(choices[waiting[0]]):
        yield from ways(choices, [*waiting, *brings], picks | {waiting[0]: position})


def fitting_ways(certain, choices, keys, most_penalty):
    """Map the picks of each way within the penalty that some order fits to those orders."""
    found = {}
    for picks in ways(choices, keys):
        taken = [choices[key][position] for key, position in picks.items()]
        orders = naive.fitting(certain + [erc for ercs, _, _ in taken for erc in ercs])
        if orders and (most_penalty is None or sum(p for _, p, _ in taken) <= most_penalty):
            found[frozenset(picks.items())] = orders
    return found
