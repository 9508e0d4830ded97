"""Add to a result what every command says about its data: notes, and likely slips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np

from otsolve.answers.results import Result
from otsolve.core.problems import Problem, is_bounded
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation, Tableau, Tableaux
from otsolve.grammars import Grammar
from otsolve.utils.bits import members
from otsolve.utils.messages import listed
from otsolve.utils.options import option

R = TypeVar("R", bound=Result)

_BOUNDED_SHOWN = 3
_ROWS_SAMPLED = 2_000


@dataclass(frozen=True)
class Slip:
    """A likely mistake in the data, with the rows that show it if there are any."""

    message: str
    rows: Tableaux | None = None

    def __str__(self) -> str:
        return self.message

    def to_json(self) -> str:
        return self.message


def with_remarks(
    result: R,
    problem: Problem,
    *,
    uses_winners: bool = True,
    uses_classes: bool = False,
    fits: bool = False,
    grammars: Sequence[Grammar] = (),
) -> R:
    """The result with what was read, the likely slips in the data, and the routine notes.

    An answer says nothing of the observed winners, or of the constraints' classes, unless it
    rests on them. If the caller knows that a ranking ``fits``, no winner can be bounded. Ties
    are mentioned if they occur under the ``grammars`` that the answer shows.
    """
    found = [
        *(unmarked_winners(problem) if uses_winners else ()),
        *(bounded_winners(problem) if uses_winners and not fits else ()),
        *(
            _ties(problem, grammars)
            if grammars or (uses_winners and result.conflict is None)
            else ()
        ),
        *lone_candidates(problem),
        *unviolated_constraints(problem),
        *(uncertain_classes(problem) if uses_classes else ()),
    ]
    notes = problem.notes if uses_winners else problem.data.notes
    if result.conflict and not set(problem.given).isdisjoint(result.conflict):
        notes += ("The conflict includes given rankings, so the data alone may be consistent.",)
    return replace(
        result,
        read=problem.data.read,
        warnings=tuple(dict.fromkeys((*found, *result.warnings))),
        notes=tuple(dict.fromkeys((*notes, *result.notes))),
    )


def _ties(problem: Problem, grammars: Sequence[Grammar]) -> Iterator[Slip]:
    """The unobserved forms that win with an observed one; without grammars, those that must."""
    certain, tied = set(), []
    if problem.tied_rivals and not grammars:
        certain = {o.position for o in problem.observations} - {o.position for o in problem.hidden}
    for (position, row), rivals in problem.tied_rivals.items():
        tableau = problem.tableaux[position]
        if position in certain or any(_can_win(grammar, tableau, row) for grammar in grammars):
            tied += [f"{tableau.input} → {rival}" for rival in rivals]
    if tied:
        yield Slip(
            "These were not observed, but have the winner's violations and would surface too: "
            f"{listed(dict.fromkeys(tied))}."
        )


def _can_win(grammar: Grammar, tableau: Tableau, row: int) -> bool:
    """Whether a row has a chance under a grammar or, for strata, under some refinement."""
    if grammar.is_categorical and (ranking := grammar.as_ranking()):
        return _wins_in_some_refinement(ranking, tableau, row)
    return grammar.has_chance(tableau.table, row)


def _wins_in_some_refinement(ranking: Ranking, tableau: Tableau, row: int) -> bool:
    """Whether each stratum has an order in which the row is among the best at every step."""
    left, own = tableau.violations, tableau.violations[row]
    for level in ranking.levels:
        waiting = set(members(level))
        while waiting:
            if not (free := [c for c in waiting if left[:, c].min() == own[c]]):
                return False
            left = left[(left[:, free] == own[free]).all(axis=1)]
            waiting.difference_update(free)
    return True


def unviolated_constraints(problem: Problem) -> Iterator[Slip]:
    """A column with no marks can decide nothing, so its marks were probably left out."""
    if isinstance(problem.data, Tableaux) and problem.data.tableaux:
        is_violated = np.logical_or.reduce(problem.data.table.violations, axis=0)
        names = [
            name for column, name in enumerate(problem.constraints.names) if not is_violated[column]
        ]
        if names:
            rows = "contender" if problem.data.pruned_to else "candidate"
            yield Slip(f"No {rows} violates {listed(names)}.")


def lone_candidates(problem: Problem) -> Iterator[Slip]:
    """A tableau with one candidate decides nothing, so its rivals were probably mislaid."""
    if not isinstance(problem.data, Tableaux) or problem.data.pruned_to:
        return
    if inputs := [t.input for t in problem.data if len(t.candidates) == 1]:
        has = "has" if len(inputs) == 1 else "have"
        yield Slip(f"{listed(inputs)} {has} only one candidate, which wins under any grammar.")


def only_contenders(tableaux: Tableaux) -> Iterator[str]:
    """A note for MaxEnt if no unobserved row, among the first, is bounded by another.

    Other programs do not record that they left such rows out, so their absence is the only sign.
    """
    rows = ((t, row) for t in tableaux for row in range(len(t.candidates)))
    sample = islice(rows, _ROWS_SAMPLED)
    if not any(not t.frequencies[r] and is_bounded(t.violations, r) for t, r in sample):
        yield (
            "No loser seems harmonically bounded. MaxEnt gives such candidates a share too, so if "
            "they were left out, put them back."
        )


def unmarked_winners(problem: Problem) -> Iterator[Slip]:
    """Inputs without a winner, except in phonotactic data, where they are the rich base."""
    if not isinstance(problem.data, Tableaux):
        return
    marked = {each.position for each in problem.data.observations}
    unmarked = [tableau.input for i, tableau in enumerate(problem.data) if i not in marked]
    if len(unmarked) == len(problem.data):
        yield Slip("No candidate is marked as a winner, so the data rule out no ranking.")
        return
    unmarked = [input for input in unmarked if input not in problem.data.base_lengths]
    if unmarked and not problem.is_phonotactic:
        has, it_was = ("has", "it was") if len(unmarked) == 1 else ("have", "they were")
        yield Slip(f"{listed(unmarked)} {has} no winner marked, so {it_was} not used.")


def bounded_winners(problem: Problem) -> Iterator[Slip]:
    """Winners that some rival beats under every ranking, having only some of their violations."""
    if not isinstance(problem.data, Tableaux):
        return
    table, best = problem.observed_table, problem.winners_by_row
    marks = table.violations
    rivals = np.flatnonzero((marks < best).any(axis=1) & (marks <= best).all(axis=1))
    inputs, first = np.unique(table.input_of[rivals], return_index=True)
    suspects = zip(inputs.tolist(), (rivals[first] - table.starts[inputs]).tolist(), strict=True)
    found = [(problem.observations[input], rival) for input, rival in suspects]
    bounded = [(each, rival) for each, rival in found if _other_parses_are_bounded(each)]
    lacking = "constraint" if problem.data.pruned_to else "violation"  # A system counts right.
    for each, rival in bounded[:_BOUNDED_SHOWN]:
        tableau, rows = each.tableau, [each.winner, rival]
        winner, loser = forms = [tableau.candidates[row] for row in rows]
        pair = Tableau(each.input, forms, tableau.violations[rows], [1, 0])
        others = f" So is every other parse of {each.overt}." * (len(each.parses) > 1)
        yield Slip(
            f"For {each.input}, the winner {winner} is harmonically bounded by {loser}, which "
            f"is better on some constraint and worse on none.{others} Is a {lacking} missing?",
            Tableaux([pair], problem.constraints),
        )
    if rest := [each.input for each, _ in bounded[_BOUNDED_SHOWN:]]:
        yield Slip(f"The winners of {listed(rest)} are harmonically bounded too.")


def _other_parses_are_bounded(observation: Observation) -> bool:
    marks = observation.tableau.violations
    return all(is_bounded(marks, row) for row in observation.parses[1:])


def uncertain_classes(problem: Problem) -> Iterator[Slip]:
    """Constraints whose class is a guess, or is not the one that their name suggests."""
    how = f"{option('faith')} declares the faithfulness constraints."
    for column, constraint in enumerate(problem.constraints):
        if constraint.kind or (constraint.named_class, constraint.inferred) != ("F", "M"):
            continue
        tableaux = problem.data if isinstance(problem.data, Tableaux) else ()
        if inputs := [t.input for t in tableaux if t.violations[t.faithful, column].any()]:
            yield Slip(
                f"{constraint.name} is taken as markedness, since the faithful candidate of "
                f"{listed(inputs, 2)} violates it. {how}"
            )
    if doubtful := problem.doubtful_classes:
        yield Slip(f"Taken as markedness, though perhaps faithfulness: {listed(doubtful)}. {how}")
