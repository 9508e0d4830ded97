"""The interface of a theory, and the registry through which commands find and ask one."""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from otsolve import theories
from otsolve.answers.results import Result
from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.grammars import Grammar
from otsolve.languages.typology_problem import EntryWriter
from otsolve.languages.weighted_typologies import WeightedWinners, weighted_typology
from otsolve.utils.errors import InputError
from otsolve.utils.options import AtLeastOne, check_arguments, option

if TYPE_CHECKING:
    from otsolve.variation.fits import Fit

Question = Literal["grammar", "solve", "fit", "typology"]
"""The methods that a theory may have."""

_PURPOSES: dict[Question, str] = {
    "grammar": "reading a number for each constraint",
    "solve": "solve",
    "fit": "fit",
    "typology": "typology",
}
_REGISTRY: dict[str, type["Theory"]] = {}


class Theory:
    """A kind of grammar, with the questions that can be asked of it.

    To add one, subclass this in a module of ``otsolve.theories`` that has its ``name``, and write
    the methods for the questions that it answers. A method's keywords are the theory's options.
    """

    name: ClassVar[str]
    """What ``framework`` and ``grammar`` call it."""
    title: ClassVar[str]
    """What answers call it."""
    needs: ClassVar[CandidateSet] = ALL
    """The candidates that a system must generate for it."""
    numbers: ClassVar[str] = "weights"
    """What its grammars have for each constraint: ``weights`` or ``ranking values``."""

    def __init_subclass__(cls) -> None:
        _REGISTRY[cls.name] = cls

    @classmethod
    def spellings(cls) -> Sequence[str]:
        """The values of ``framework`` or ``grammar`` that choose it, for messages and help."""
        return [cls.name]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The theory, if this is one of its spellings."""
        return cls() if text == cls.name else None

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> Grammar:
        """The grammar that has these numbers, one for each constraint."""
        raise NotImplementedError

    def solve(self, problem: Problem) -> Result:
        """The best grammar that gives the observed winners, or the proof that none does."""
        raise NotImplementedError

    def fit(self, problem: Problem) -> "Fit":
        """The grammar that best explains the frequencies of variants."""
        raise NotImplementedError

    def languages(self, problem: Problem) -> Iterator[WeightedWinners]:
        """Yield each language once, with weights that give it. This is all that typology needs."""
        raise NotImplementedError

    def typology(
        self,
        problem: Problem,
        *,
        count_only: bool = False,
        top: AtLeastOne | None = None,
        output: EntryWriter | None = None,
        exhaustive: bool = False,
    ) -> Result:
        """The languages that its grammars give. By default, a listing of :meth:`languages`."""
        listing = weighted_typology(self, problem, count_only, top, output, exhaustive)
        return self._completed(listing, problem)

    def _completed(self, result: Any, problem: Problem) -> Result:
        """The listing of :meth:`typology`, with whatever else the theory knows."""
        return result

    def refit(self, problem: Problem, grammar: Grammar) -> "Fit | None":
        """The fit that ``verify`` holds one of its grammars against, if there is one."""
        return None


def theories_for(question: Question) -> list[type[Theory]]:
    """The theories that answer a question, in order of name."""
    for module in pkgutil.iter_modules(theories.__path__):
        import_module(f"{theories.__name__}.{module.name}")
    return [each for _, each in sorted(_REGISTRY.items()) if _answers(each, question)]


def theory_named(text: object, question: Question, keyword: str = "framework") -> Theory:
    """The theory that the option ``keyword`` names. It is refused unless it answers the question.

    >>> theory_named("hg", "solve").title
    'Harmonic Grammar'
    """
    name = str(text).strip().lower()
    if any(module.name == name for module in pkgutil.iter_modules(theories.__path__)):
        import_module(f"{theories.__name__}.{name}")  # The others may be slow to import.
    known = _REGISTRY.get(name)
    for each in [known] if known and _answers(known, question) else theories_for(question):
        if theory := each.parse(name):
            return theory
    *others, last = (text for each in theories_for(question) for text in each.spellings())
    cause = f"for {_PURPOSES[question]}, {keyword} is {', '.join(others)} or {last}, not {text!r}"
    if known and (uses := [q for q in ("solve", "fit") if _answers(known, q)]):
        cause += f"; {known.title} is for {' and '.join(uses)}"
    raise InputError(cause)


def share_options(
    asked: Iterable[Theory], question: Question, options: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """For each theory, those of the options that its method takes.

    An option that none takes is refused, unless it is a ``seed`` or has its default value.
    """
    shares = []
    for theory in asked:
        own = {key: options[key] for key in _defaults(type(theory), question) if key in options}
        check_arguments(getattr(theory, question), own)
        shares.append(own)
    for keyword in options:
        if keyword != "seed" and not any(keyword in own for own in shares):
            _refuse_unless_default(keyword, options[keyword], question)
    return shares


def ask(theory: Theory, question: Question, problem: Problem, options: Mapping[str, Any]) -> Any:
    """A theory's answer to a question, with a user's options."""
    (own,) = share_options([theory], question, options)
    return getattr(theory, question)(problem.with_candidates(theory.needs), **own)


def _answers(theory: type[Theory], question: str) -> bool:
    methods = [question, "languages"] if question == "typology" else [question]
    return any(getattr(theory, name) is not getattr(Theory, name) for name in methods)


def _defaults(theory: type[Theory], question: Question) -> dict[str, Any]:
    """The options of a theory's method, with their defaults."""
    parameters = inspect.signature(getattr(theory, question)).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def _refuse_unless_default(keyword: str, value: Any, question: Question) -> None:
    takers = [each for each in theories_for(question) if keyword in _defaults(each, question)]
    if not takers:
        raise TypeError(f"{question}() got an unexpected keyword argument {keyword!r}")
    default = _defaults(takers[0], question)[keyword]
    if not (isinstance(value, type(default)) and value == default):
        titles = " and ".join(each.title for each in takers)
        raise InputError(f"{option(keyword)} is only for {titles}")
