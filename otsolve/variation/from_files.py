"""Apply grammars to sources that have yet to be read."""

from dataclasses import replace
from fractions import Fraction
from typing import Unpack

from otsolve.core.candidates import CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import naming
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.languages.typology_problem import IOMapping, TypologyProblem
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.variation.sampling_grammars import ERCGrammar, RankingMultiset, Rankings


def tableaux_to_predict(
    source: Source, constraints: Constraints, needs: CandidateSet, **reading: Unpack[ReadOptions]
) -> Tableaux:
    """A source's tableaux, with their columns in the order of a grammar's constraints."""
    other = load(source, framework=needs, **reading).tableaux
    with naming(other.file):
        places = [constraints.position(name) for name in other.constraints.names]
        if missing := [name for c, name in enumerate(constraints.names) if places.count(c) != 1]:
            raise InputError(f"the tableaux to predict need one column for {listed(missing)}")
    order = sorted(range(len(places)), key=places.__getitem__)
    tableaux = tuple(replace(each, violations=each.violations[:, order]) for each in other)
    return replace(other, tableaux=tableaux, constraints=constraints, given=(), values={})


def probabilities(
    source: Source, grammar: Given = None, *, rankings: Rankings | None = None
) -> dict[IOMapping, Fraction]:
    """The chance of each output when a ranking is drawn at random from a grammar.

    Parameters
    ----------
    source : path or tableaux
    grammar : strata, ranking text, ERCs or path, optional
        Every ranking that satisfies it is equally likely. Statements separated by ``;`` make a
        partial order. By default the constraints are free.
    rankings : list or dict, optional
        A set or multiset of total orders to draw from instead.

    Returns
    -------
    dict
        Exact fractions, keyed by ``(input, output)``. Equal candidates are one output.

    Examples
    --------
    >>> import otsolve
    >>> six = otsolve.example("riggle-six")
    >>> [output for (_, output), p in probabilities(six, "WWL").items() if p]
    ['a', 'b', 'c', 'd']
    >>> probabilities(six, rankings={"C1 >> C2 >> C3": 3, "C3 >> C2 >> C1": 1})["input", "a"]
    Fraction(3, 4)

    References
    ----------
    Riggle (2010), "Sampling Rankings", Table 2.
    """
    system = TypologyProblem(load(source, given=grammar))
    sampled = (
        ERCGrammar(system.given)
        if rankings is None
        else RankingMultiset(rankings, system.given.constraints).satisfying(system.given)
    )
    return dict(zip(system.mappings, sampled.shares(system.table)[1], strict=True))
