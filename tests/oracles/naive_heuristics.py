"""BCD and LFCD as their authors state them, on plain sets."""

from itertools import combinations

from otsolve.utils.bits import members


def _as_sets(ercs):
    return [(set(members(row.w)), set(members(row.l))) for row in ercs]


def _free(unplaced, rows):
    return {c for c in unplaced if not any(c in ls for _, ls in rows)}


def _after(placed, rows):
    return [(ws, ls) for ws, ls in rows if not ws & set(placed)]


def _strata(constraints, rows, given, choose):
    faithfulness = set(members(constraints.faithfulness))
    unplaced, strata = set(range(len(constraints))), []
    while unplaced:
        free = _free(unplaced, rows + given)
        if not free:
            return None
        stratum = free - faithfulness or set(choose(free, unplaced - faithfulness, rows)) or free
        strata.append(tuple(constraints.names[c] for c in sorted(stratum)))
        unplaced -= stratum
        rows, given = _after(stratum, rows), _after(stratum, given)
    return tuple(strata)


def bcd(ercs):
    def freed(markedness, rows):
        free = _free(markedness, rows)
        return len(free) + freed(markedness - free, _after(free, rows)) if free else 0

    def choose(free, markedness, rows):
        active = sorted(f for f in free if any(f in ws for ws, _ in rows))
        for size in range(1, len(active) + 1):
            best = max(combinations(active, size), key=lambda s: freed(markedness, _after(s, rows)))
            if freed(markedness, _after(best, rows)):
                return best
        return active

    return _strata(ercs.constraints, _as_sets(ercs), [], choose)


def lfcd(problem):
    candidates = [marks for tableau in problem.data for marks in tableau.violations.tolist()]

    def within(f, g):
        return problem.constraints[g].is_faithfulness and all(v[f] <= v[g] for v in candidates)

    def choose(free, _, rows):
        kept = sorted(f for f in free if any(f in ws for ws, _ in rows))
        for f in list(kept):
            if any(within(g, f) for g in kept if g != f):
                kept.remove(f)
        helpers = {
            f: min(sum(not within(f, g) for g in ws) for ws, _ in rows if f in ws) for f in kept
        }
        return [f for f in kept if helpers[f] == min(helpers.values())]

    rows = [(ws, ls) for ws, ls in _as_sets(problem.observed) if ls]
    return _strata(problem.constraints, rows, _as_sets(problem.given), choose)
