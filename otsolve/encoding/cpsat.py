"""ERC sets as CP-SAT models whose objective is μ_PT."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, Literal

from ortools.sat.python.cp_model import CpModel, LinearExpr

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.encoding.cnf import OrderEncoding, needs_of, needs_of_parses
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError

Value = Callable[[Any], int]
Need = tuple[int, int, tuple[Any, ...]]
"""An L, the set of Ws of which one must outrank it, and any literal that waives this."""


@dataclass(frozen=True)
class RankingModel:
    """A CP-SAT model of the rankings, with the means to decode its solutions.

    ``order(solver.value)`` gives column positions from the top. That ranking fits the ERCs, and
    its μ_PT is at most the solution's objective, and so equal to it at the optimum.
    """

    model: CpModel
    """The model, with μ_PT as its objective."""
    order: Callable[[Value], tuple[int, ...]]
    """From the values of a solution to column positions from the top."""
    mu: Any
    """μ_PT as a linear expression."""
    above: Callable[[int, int], Any]
    """From the columns of an F and an M to a literal that is true if the F outranks the M."""
    selectors: Sequence[Sequence[Any]] = ()
    """With hidden structure, for each observation a Boolean for each of its distinct parses."""


def to_cpsat(
    ercs: ERCSet | Problem,
    by: Literal["stages", "pairs"] = "stages",
    weights: Sequence[int] | None = None,
) -> RankingModel:
    """A CP-SAT model that minimises μ_PT over the rankings that fit; infeasible if none does.

    Parameters
    ----------
    ercs : ERCSet or Problem
        With hidden structure, a selector for each parse switches its ERCs on.
    by : {"stages", "pairs"}
        By stages, a Boolean says that a constraint is placed once t faithfulness constraints are.
        By pairs, a Boolean says that one constraint outranks another, which suits problems with
        far fewer Ms than Fs.
    weights : sequence of int, optional
        For each markedness constraint in column order, how many it stands for.

    Examples
    --------
    >>> from ortools.sat.python.cp_model import CpSolver
    >>> encoded = to_cpsat(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"]))
    >>> solver = CpSolver()
    >>> solver.solve(encoded.model).name, solver.objective_value
    ('OPTIMAL', 1.0)
    >>> encoded.order(solver.value)
    (0, 2, 1)
    """
    if by not in ("stages", "pairs"):
        raise InputError(f"a model is by 'stages' or by 'pairs', not {by!r}")
    marks = list(members(ercs.constraints.markedness))
    weight = dict(zip(marks, [1] * len(marks) if weights is None else weights, strict=True))
    problem, model, selectors = Problem.of(ercs), CpModel(), []
    needs: list[Need] = []
    for parses in needs_of_parses(problem) if problem.choices else ():
        selectors.append([model.new_bool_var("") for _ in parses])
        model.add_exactly_one(selectors[-1])
        for selector, own in zip(selectors[-1], parses, strict=True):
            needs += [(low, ws, (~selector,)) for low, ws in own]
    needs += [(low, ws, ()) for low, ws in needs_of(problem.certain)]
    build = _by_stages if by == "stages" else _by_pairs
    encoded = build(model, list(members(ercs.constraints.faithfulness)), weight, needs)
    return replace(encoded, selectors=selectors)


def _by_stages(
    model: CpModel, faith: list[int], weight: dict[int, int], needs: list[Need]
) -> RankingModel:
    """``placed[c][k]`` is true if c is above the (k + 1)th F."""
    size, stages = len(faith) + len(weight), range(len(faith) + 1)
    placed = []
    for _ in range(size):
        checkpoint("Building the model")
        placed.append([model.new_bool_var("") for _ in stages])
        for earlier, later in pairwise(placed[-1]):
            model.add_implication(earlier, later)
        model.add_bool_or([placed[-1][-1]])
    for stage in stages:
        model.add(LinearExpr.sum([placed[f][stage] for f in faith]) == stage)

    # Ms of one stage could each be the W that frees the next, in a cycle. Levels forbid that.
    level = {m: model.new_int_var(1, len(weight), "") for m in weight}
    justifies: dict[tuple[int, int], Any] = {}
    for low, ws, waiver in needs:
        checkpoint()
        cyclic = [high for high in members(ws) if high in weight and low in weight]
        for high in cyclic:
            if (high, low) not in justifies:
                justifies[high, low] = literal = model.new_bool_var("")
                model.add(level[high] < level[low]).only_enforce_if(literal)
                for above, below in zip(placed[high], placed[low], strict=True):
                    model.add_bool_or([~literal, ~below, above])
        others = [high for high in members(ws) if high not in cyclic]
        # The F of a stage comes before its Ms, so only the stage before can free that F.
        lag = low not in weight
        for stage in stages[lag:]:
            clause = [*waiver, ~placed[low][stage], *(placed[high][stage - lag] for high in others)]
            model.add_bool_or([*clause, *(placed[high][stage] for high in cyclic)])
            if cyclic:
                model.add_bool_or([*clause, *(justifies[high, low] for high in cyclic)])
    mu = sum(weight[m] * (1 - literal) for m in weight for literal in placed[m][:-1])
    model.minimize(mu)

    @cache
    def outranks(f: int, m: int) -> Any:
        literal = model.new_bool_var("")
        for stage in stages[:-1]:
            model.add_bool_or([~placed[f][stage + 1], placed[m][stage], literal])
            model.add_bool_or([~placed[m][stage], placed[f][stage], ~literal])
        return literal

    def order(value: Value) -> tuple[int, ...]:
        def place(c: int) -> tuple[int, ...]:
            stage = -sum(map(value, placed[c]))
            return (stage, 1, value(level[c])) if c in weight else (stage, 0)

        return tuple(sorted(range(size), key=place))

    return RankingModel(model, order, mu, outranks)


def _by_pairs(
    model: CpModel, faith: list[int], weight: dict[int, int], needs: list[Need]
) -> RankingModel:
    """Order the Ms and Ls pair by pair. Any other F goes just above the first that needs it."""
    ordered = sorted({*weight, *(low for low, _, _ in needs)})
    index = {constraint: i for i, constraint in enumerate(ordered)}
    encoding = OrderEncoding(len(ordered))
    pairs = [model.new_bool_var("") for _ in range(encoding.variables)]
    literal = {sign * v: x if sign > 0 else ~x for v, x in enumerate(pairs, 1) for sign in (1, -1)}
    for count, clause in enumerate(encoding.transitivity()):
        if count % 4096 == 0:
            checkpoint("Building the model")
        model.add_bool_or([literal[number] for number in clause])
    unordered: dict[tuple[int, int], Any] = {}

    def above(high: int, low: int) -> Any:
        if high in index:
            return literal[encoding.above(index[high], index[low])]
        if (high, low) not in unordered:
            unordered[high, low] = model.new_bool_var("")
        return unordered[high, low]

    for low, ws, waiver in needs:
        model.add_bool_or([*waiver, *(above(high, low) for high in members(ws))])
    serving, counted = list(unordered), [m for m in weight if weight[m]]
    for f, low in serving:
        checkpoint()
        for m in counted:
            if m != low:
                model.add_bool_or([~above(f, low), ~above(low, m), above(f, m)])
    mu = sum(weight[m] * above(f, m) for f in faith for m in counted)
    model.minimize(mu)

    def order(value: Value) -> tuple[int, ...]:
        model_of_order = [v for v, pair in enumerate(pairs, 1) if value(pair)]
        depth = dict.fromkeys(faith, len(ordered) + 0.0)
        depth |= {ordered[i]: rank for rank, i in enumerate(encoding.order(model_of_order))}
        for f, low in serving:
            if value(above(f, low)):
                depth[f] = min(depth[f], depth[low] - 0.5)
        return tuple(sorted(depth, key=depth.__getitem__))

    return RankingModel(model, order, mu, above)
