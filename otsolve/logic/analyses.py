"""Find the analyses of data with hidden structure.

An observed overt form may have several parses, and holds if any of them is optimal. An *analysis*
picks one parse for each form, such that some ranking makes them all optimal. Parses with equal
violations count as one. No ranking gives two analyses, so the rankings that fit the data are the
disjoint union of the analyses' ERC sets. Ordinary data have one analysis, or none.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import ParseChoice, Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation
from otsolve.logic.choices import Alternative, ChoiceSearch, Node
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import CheckFailed, InputError

MOST_LISTED = 1000
"""There can be exponentially many analyses, so no more than these are listed."""


@dataclass(frozen=True)
class Parse:
    """The structure that an analysis assigns to an observed form."""

    input: str
    """The input."""
    overt: str
    """What was heard."""
    parse: str
    """The candidate that wins."""
    candidate: int
    """Its number in the tableau, from 1, for files that give all parses the same label."""
    tied: tuple[str, ...] = ()
    """Other parses of the form that have the same violations, and so win with it."""

    def __str__(self) -> str:
        if self.parse == self.overt and not self.tied:
            return f"candidate {self.candidate}"
        return " = ".join((self.parse, *self.tied))


@dataclass(frozen=True, eq=False)
class Analysis:
    """One parse for each observed form, such that some ranking makes them all optimal."""

    source: Problem = field(repr=False)
    """The data."""
    rows: tuple[int, ...]
    """For each observation of ``source.hidden``, the row of its parse."""
    ercs: ERCSet
    """What a ranking must satisfy to give these parses, the given rankings included."""

    @cached_property
    def problem(self) -> Problem:
        """The data with only these parses marked, whose ERCs name their winners and losers."""
        return self.source.with_parses(self.rows)

    @cached_property
    def parses(self) -> tuple[Parse, ...]:
        """The parse of each observed form that has any structure beyond what is heard."""
        if isinstance(self.source.data, ERCSet):
            return ()
        chosen = dict(zip((each.position for each in self.source.hidden), self.rows, strict=True))
        return tuple(
            _parse(each, chosen.get(each.position, each.winner))
            for each in self.source.observations
            if each.position in chosen or each.tableau.candidates[each.winner] != each.overt
        )


def _parse(observation: Observation, row: int) -> Parse:
    marks, labels = observation.tableau.violations, observation.tableau.candidates
    own = marks[row].tobytes()
    equal = [other for other in observation.parses if marks[other].tobytes() == own]
    # Praat's labels repeat the overt form.
    typed, shown = (f"{observation.overt} {arrow} " for arrow in ("\\->", "→"))
    first, *tied = dict.fromkeys(labels[i].removeprefix(typed).removeprefix(shown) for i in equal)
    return Parse(observation.input, observation.overt, first, equal[0] + 1, tuple(tied))


def disputed(parses: Sequence[Sequence[Parse]]) -> list[tuple[Parse, ...]]:
    """From the parses of each analysis, keep those of the forms on which the analyses differ."""
    differs = [len(set(of_form)) > 1 for of_form in zip(*parses, strict=True)]
    return [tuple(compress(own, differs)) for own in parses]


class AnalysisSearch(ChoiceSearch):
    """The search whose choices are those of a problem. Iterating yields the analyses.

    A choice's key is its position in ``problem.choices``. A parse with which an unobserved form
    would win too has a penalty of 1.

    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> feet = ["(taTA)ta", "ta(TAta)", "(TAta)ta"]
    >>> marks, heard = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], ["taTAta", "taTAta", "TAtata"]
    >>> data = Tableaux([Tableau("tatata", feet, marks, [1, 1, 0], heard)], "ABC")
    >>> [(str(each.parses[0]), each.ercs.texts) for each in AnalysisSearch(load(data))]
    [('(taTA)ta', ('LWe', 'LeW')), ('ta(TAta)', ('WLe', 'eLW'))]
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        keys = range(len(problem.choices))
        super().__init__(problem.certain, keys, self._parses, problem.most_ties)

    def _parses(self, form: int) -> Iterator[Alternative]:
        """Yield an alternative for each parse of a form, with its ERCs against the rivals."""
        checkpoint()
        observation, rows = self.problem.choices[form]
        marks = observation.tableau.violations
        is_small = marks.dtype.kind == "i" and np.abs(marks).max(initial=0) < 128
        marks = marks.T.astype(np.int8 if is_small else marks.dtype, order="C")  # For speed.
        own = marks[:, rows].T[:, :, None]
        # A rival that some parse bounds can be left out, as that parse is a stronger one.
        is_rival = np.logical_and.reduce((marks < own).any(axis=1))
        is_rival[rows] = True
        rivals, tied = marks.compress(is_rival, axis=1), self.problem.tied_rivals
        signs = (rivals > own).view(np.int8) - (rivals < own).view(np.int8)
        for row, ercs in zip(rows, signs, strict=True):
            yield Alternative(ercs, (observation.position, row) in tied)

    def __iter__(self) -> Iterator[Analysis]:
        return map(self._analysis, self.leaves())

    def _analysis(self, leaf: Node) -> Analysis:
        rows = tuple(self.problem.choices[form].parses[i] for form, i in self.picks(leaf).items())
        return Analysis(self.problem, rows, self.ercs(leaf))

    @cached_property
    def first(self) -> Analysis | None:
        """An analysis, or None if no ranking fits."""
        return next(iter(self), None)

    @cached_property
    def _listed(self) -> list[Node]:
        return list(islice(self.leaves(), MOST_LISTED + 1))

    def count(self) -> int | None:
        """Return the number of analyses, or None if there are more than ``MOST_LISTED``."""
        return len(self._listed) if len(self._listed) <= MOST_LISTED else None

    def listed(self) -> list[Analysis] | None:
        """Return all the analyses, or None if there are more than ``MOST_LISTED``."""
        return None if self.count() is None else list(map(self._analysis, self._listed))

    def numbered(self, number: int) -> Analysis:
        """Return the analysis that has this number, from 1."""
        if number < 1:
            raise InputError(f"analyses are numbered from 1, not {number}")
        found = 0
        for found, leaf in enumerate(self.leaves(), 1):
            if found == number:
                return self._analysis(leaf)
        raise InputError(f"the last analysis is {found}, not {number}", file=self.problem.file)

    @property
    def forced(self) -> ERCSet:
        """ERCs that hold under every analysis of consistent data, though there may be more."""
        assert self.root
        return self.ercs(self.root)

    @property
    def choices(self) -> list[ParseChoice]:
        """Each form that :attr:`forced` leaves open, with the rows of its remaining parses."""
        assert self.root
        left = ((self.problem.choices[form], at) for form, at in self.remaining(self.root).items())
        return [ParseChoice(each, [rows[i] for i in at]) for (each, rows), at in left]

    def failing(self, order: Iterable[int]) -> set[int]:
        """Return the positions in ``problem.choices`` of the forms that a total order misses.

        If it has more ties than the problem allows, the forms that tie are missed too.
        """
        node, most = self.taken_under(order), self.problem.most_ties
        if most is not None and self.penalty(node) > most:
            node = node._replace(chosen=tuple(a for a in node.chosen if not self._penalty(a)))
        return set(range(len(self.problem.choices))).difference(self.picks(node))

    def under(self, order: Iterable[int]) -> Analysis:
        """Return the analysis that a fitting total order gives."""
        leaf = self.taken_under(order)
        if len(leaf.chosen) < len(self.problem.choices):
            raise CheckFailed("the ranking found does not give every observed form")
        return self._analysis(leaf)


def analyses_of(problem: Problem) -> Iterator[Analysis]:
    """Yield each analysis of a problem. Data without hidden structure have one, if any fits."""
    return iter(AnalysisSearch(problem))


def with_fewest_ties(search: AnalysisSearch) -> AnalysisSearch:
    """Return the search over just those analyses in which the most observed forms win alone."""
    if not (search.has_choices and any(each.penalty for each in search._built)):
        return search
    fewest = search
    while leaf := next(search.leaves(), None):
        ties = search.penalty(leaf)
        fewest = AnalysisSearch(replace(search.problem, most_ties=ties))
        search = AnalysisSearch(replace(search.problem, most_ties=ties - 1))
    return fewest


def analysis_under(problem: Problem, order: Iterable[int]) -> Analysis | None:
    """Return the analysis that a total order of columns gives, or None if it does not fit."""
    search, ranking = AnalysisSearch(problem), Ranking.from_order(order, problem.constraints)
    if ranking.failures(problem.certain) or search.failing(ranking.order):
        return None
    return search.under(ranking.order)
