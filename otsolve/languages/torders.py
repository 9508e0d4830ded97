"""T-orders: the implicational universals of a typology (Anttila and Andrus 2006).

One mapping implies another if its ERCs entail the other's, so no language need be listed. Mappings
go by overt form. One that has several parses holds where any of them wins, so it is implied by
whatever excludes all its rivals, and it implies whatever each of its parses implies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import chain
from operator import and_, or_

import networkx as nx
import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rcd import all_rows, is_consistent, run_rcd
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.languages.typology_problem import IOMapping, TypologyProblem, possible_groups
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, mask_of, members, transpose
from otsolve.utils.errors import InputError


def torder(problem: Problem) -> nx.DiGraph:
    """The Hasse diagram of the T-order, in which a node is a tuple of equivalent mappings."""
    classes, implied = _classes_and_implications(problem)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": "\n".join(map(str, node))}) for node in classes.values())
    for position, cause in classes.items():
        effects = implied[position]
        indirect = reduce(or_, (implied[effect] for effect in members(effects)), 0)
        graph.add_edges_from((cause, classes[effect]) for effect in members(effects & ~indirect))
    return graph


def implications(problem: Problem) -> nx.DiGraph:
    """The T-order in full: a node for each mapping, and an edge for each implication."""
    classes, implied = _classes_and_implications(problem)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": str(node)}) for node in chain(*classes.values()))
    for position, causes in classes.items():
        checkpoint()
        effects = [node for i in members(implied[position] | 1 << position) for node in classes[i]]
        graph.add_edges_from((a, b) for a in causes for b in effects if a != b)
    return graph


def _classes_and_implications(
    problem: Problem,
) -> tuple[dict[int, tuple[IOMapping, ...]], list[int]]:
    """Numbered classes of equivalent mappings, and for each the bit set of others it implies."""
    system = TypologyProblem(problem)
    if not is_consistent(system.given):
        raise InputError("no ranking satisfies the given rankings, so there is no T-order")
    numbers: dict[ERCSet, int] = {}
    parses: dict[IOMapping, int] = defaultdict(int)
    contenders: dict[str, int] = defaultdict(int)
    for group in possible_groups(system.table, system.given):
        mapping = system.overt_mapping(group)
        checkpoint(f"Finding the ERCs of input {system.input_of[group] + 1:,}")
        number = numbers.setdefault(skeletal_basis(system.given + system.ercs(group)), len(numbers))
        parses[mapping] |= 1 << number
        contenders[mapping.input] |= 1 << number
    bases = list(numbers)
    fitting = _fitting_witnesses(bases)
    implied = _entailments(bases, fitting)

    # Each set of several parses gets a number after those of the single parses.
    number_of = {1 << number: number for number in range(len(bases))}
    rivals = {
        union: contenders[mapping.input] & ~union
        for mapping, union in parses.items()
        if union not in number_of
    }
    for union, causes in _causes_of_unions(rivals, bases, fitting, implied):
        number_of[union] = len(number_of)
        for cause in causes:
            implied[cause] |= 1 << number_of[union]
    implied = [reduce(and_, (implied[parse] for parse in members(union))) for union in number_of]

    # Every mapping implies itself, so two are equivalent just if they imply the same mappings.
    equivalent: dict[int, list[IOMapping]] = defaultdict(list)
    for mapping, union in parses.items():
        equivalent[implied[number_of[union]]].append(mapping)
    classes = {number_of[parses[each[0]]]: tuple(each) for each in equivalent.values()}
    kept = mask_of(classes)
    return classes, [effects & kept & ~(1 << cause) for cause, effects in enumerate(implied)]


def _causes_of_unions(
    rivals: dict[int, int], bases: Sequence[ERCSet], fitting: list[int], implied: list[int]
) -> Iterator[tuple[int, list[int]]]:
    """Yield each bit set of parses with the ERC sets that are inconsistent with all its rivals."""
    if not rivals:
        return
    # One table holds every ERC, so that the union of two sets is a union of bit sets of rows.
    rows = {row: n for n, row in enumerate(dict.fromkeys(row for each in bases for row in each))}
    columns = columns_of(bases[0].with_rows(rows))
    live = [mask_of(rows[row] for row in basis) for basis in bases]

    def inconsistent(first: int, second: int) -> bool:
        return bool(dominated_by(columns, 0, live[first] | live[second]))

    for union, others in rivals.items():
        checkpoint("Finding what implies the forms that have several parses")
        witnesses = reduce(or_, (fitting[parse] for parse in members(union)))
        unrefuted = (cause for cause in members(witnesses) if not fitting[cause] & ~witnesses)
        competing = list(members(others))
        causes = [
            cause
            for cause in unrefuted
            if implied[cause] & union or all(inconsistent(cause, rival) for rival in competing)
        ]
        yield union, causes


def _entailments(bases: Sequence[ERCSet], fitting: list[int]) -> list[int]:
    """For each ERC set, the bit set of those it entails, testing only where no witness refutes."""
    implied = []
    for cause, suspects in enumerate(transpose(fitting, len(bases))):
        checkpoint(f"Finding what mapping {cause + 1:,} of {len(bases):,} implies")
        columns, live, witnesses = columns_of(bases[cause]), all_rows(bases[cause]), fitting[cause]
        below: dict[int, int] = {}
        effects = 1 << cause
        for effect in members(suspects ^ 1 << cause):
            if witnesses & fitting[effect] == witnesses:
                for row in bases[effect]:
                    if row.w not in below:
                        below[row.w] = dominated_by(columns, row.w, live)
                    if row.l & ~below[row.w]:
                        break
                else:
                    effects |= 1 << effect
        implied.append(effects)
    return implied


def _fitting_witnesses(bases: Sequence[ERCSet]) -> list[int]:
    """Choose for each ERC set a *witness*, a ranking that satisfies it.

    Return for each set the bit set of all the witnesses that satisfy it.
    """
    depths = np.random.default_rng(0).random((bases[0].size if bases else 0, len(bases)))
    for witness, basis in enumerate(bases):
        for depth, level in enumerate(run_rcd(basis).rounds):
            depths[list(members(level)), witness] += depth

    @cache
    def satisfying(w: int, l: int) -> int:
        highest_w, highest_l = (depths[list(members(side))].min(axis=0) for side in (w, l))
        return from_matrix((highest_w < highest_l)[None])[0]

    everyone = (1 << len(bases)) - 1
    return [reduce(and_, (satisfying(row.w, row.l) for row in basis), everyone) for basis in bases]
