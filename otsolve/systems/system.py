"""A system: segments, Gen and constraints, and the questions that can be asked of them."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.tableaux import Tableaux
from otsolve.systems.alphabet import Form
from otsolve.systems.base import rich_base
from otsolve.systems.definitions import (
    define_constraints,
    define_gen,
    define_notation,
    located,
    table,
)
from otsolve.systems.features import FeatureChart
from otsolve.systems.generators import Candidate, Generator, ListingGenerator
from otsolve.systems.tableau_building import LISTED, Generated, Observed, TableauBuilder
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice
from otsolve.utils.records import Forwarded


class Contender(NamedTuple):
    """A violation vector that can win, and the outputs that have it."""

    violations: tuple[float, ...]
    outputs: tuple[str, ...]
    """The first few outputs."""
    count: int  # type: ignore[assignment]
    """The number of distinct outputs, listed or not."""


class System:
    """Segments, Gen and constraints, from which the contenders of any input are computed.

    A *contender* is a candidate that some ranking lets win. The first five parameters take what
    the keys of the same names take in a system's file.

    Parameters
    ----------
    segments
        Their names, or a mapping from each to its features, such as ``"-son +voice"``.
    constraints
        A mapping from each name to a pattern, a list of patterns or a table. In place of a pattern
        may stand a function of input and output that returns the number of violations. A function
        needs a finite Gen, or ``candidates``.
    classes
        A mapping from names to patterns.
    gen
        A mapping with any of ``change``, ``delete``, ``insert``, ``marks``, ``shape`` and ``base``.
    features
        ``"panphon"``, the text of a feature table, or a name for ``read_file``.
    candidates
        A function that lists the outputs of an input. Patterns count their marks in each alignment
        that ``gen`` allows. Without patterns no segments are needed, and forms are any strings.
    file
        What messages call the system.
    read_file
        A function that returns the text of a file that the system names.

    Attributes
    ----------
    constraints : Constraints
        The constraints, with their classes.
    segments : tuple of str
        The names of the segments.

    Examples
    --------
    >>> system = System(
    ...     segments={"t": "-son -voice", "d": "-son +voice", "a": "+son +voice"},
    ...     gen={"change": ["voice"]},
    ...     constraints={"*D#": "d #", "Ident": "[αvoice] > [-αvoice]"},
    ... )
    >>> [(contender.outputs, contender.violations) for contender in system.contenders("dad")]
    [(('dad',), (1, 0)), (('dat',), (0, 1))]
    >>> system.tableaux(system.base(3), observed=[("dad", "dat")])
    <Tableaux: 39 inputs, 2 constraints>
    """

    def __init__(
        self,
        segments: str | Sequence[str] | Mapping[str, str] | None = None,
        constraints: Mapping[str, Any] | None = None,
        *,
        classes: Mapping[str, str] | None = None,
        gen: Mapping[str, Any] | None = None,
        features: str | FeatureChart | None = None,
        candidates: Callable[[str], Iterable[str]] | None = None,
        file: str = "",
        read_file: Callable[[str], str] | None = None,
    ) -> None:
        self.file = file
        with located(file=file):
            notation = define_notation(segments, features, classes, gen, read_file)
            self._alphabet, self.segments = notation.alphabet, tuple(notation.alphabet.segments)
            if not (self.segments or candidates):
                raise InputError("a system needs segments")
            parts = define_gen(gen or {}, notation), define_constraints(constraints, notation)
            lists = candidates or any(each.function for each in parts[1])
            self._generator = ListingGenerator(*parts, candidates) if lists else Generator(*parts)
        self.constraints = self._generator.constraints

    @classmethod
    def parse(
        cls, text: str, *, file: str = "", read_file: Callable[[str], str] | None = None
    ) -> Self:
        """The system that the text of a TOML file declares."""
        try:
            declared = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"this is not valid TOML: {error}", file=file) from None
        return cls.from_dict(declared, file=file, read_file=read_file)

    @classmethod
    def from_dict(
        cls,
        declared: Mapping[str, Any],
        *,
        file: str = "",
        read_file: Callable[[str], str] | None = None,
    ) -> Self:
        """The system that a mapping declares, with the keys of a system's file."""
        with located(file=file):
            table(declared, ["segments", "features", "classes", "gen", "constraints"])
        return cls(**declared, file=file, read_file=read_file)

    def __repr__(self) -> str:
        return f"<System: {len(self.segments)} segments, {len(self.constraints)} constraints>"

    is_finite = Forwarded[bool]("_generator.is_finite")
    """Whether each input has finitely many candidates."""

    def split(self, form: str) -> Form:
        """The segments, marks and boundaries of a form. Without segments it stays whole."""
        try:
            return self._alphabet.split(form)
        except InputError as error:
            raise InputError(error.cause, file=self.file) from None

    def normalize(self, form: str) -> str:
        """A form as tableaux spell it: without slashes, brackets or needless spaces."""
        return self._alphabet.spell(self.split(form))

    def overt(self, form: str) -> str:
        """What is heard of a form: its segments, without marks and morpheme boundaries."""
        return self._alphabet.overt(self.split(form))

    def base(self, length: int) -> list[str]:
        """The rich base: every string of 1 to ``length`` segments that ``base`` allows.

        The shortest come first. A base of more than a million inputs is refused.
        """
        return list(self.base_lengths(length))

    def base_lengths(self, length: int) -> dict[str, int]:
        """The inputs of :meth:`base`, each with its number of segments."""
        with located(file=self.file):
            if not self.segments:
                raise InputError("a rich base needs segments")
            gen = self._generator.gen
            forms = rich_base(gen.columns, gen.base, length)
        return {self._alphabet.spell(form): len(form) for form in forms}

    def evaluate(self, input: str, output: str, framework: CandidateSet = ALL) -> list[Candidate]:
        """The analyses of an output: its alignments, with any marks that are not typed in it.

        There is one for each violation vector, and none if Gen cannot make the output. With
        ``framework`` ``"ot"`` or ``"hg"``, those that other analyses of it bound are left out.
        """
        with located(file=self.file):
            form = self._alphabet.split_input(input)
            return self._generator.parses(form, self.split(output), _checked(framework))

    def contenders(
        self, input: str, framework: CandidateSet = "ot", listed: int = LISTED
    ) -> list[Contender]:
        """The violation vectors that can win for an input, each with its outputs.

        ``input`` may have morpheme boundaries, and ``framework`` is as in :meth:`generate`. Of the
        outputs with one vector all are counted, and up to ``listed`` are listed.
        """
        with located(file=self.file):
            form = self._alphabet.split_input(input)
            (found,) = self._generator.search([form], _checked(framework, listed), listed)
            ties: dict[tuple[float, ...], dict[str, None]] = {}
            for text, vector in found.rows:
                ties.setdefault(vector, {})[text] = None
            counts = {vector: len(outputs) for vector, outputs in ties.items()}
            if max(counts.values()) > listed and not self._generator.lists_ties:
                counts = self._generator.count_ties(form, framework)
        return [Contender(v, tuple(outputs)[:listed], counts[v]) for v, outputs in ties.items()]

    def tableaux(
        self,
        inputs: Iterable[str] = (),
        observed: Observed = (),
        *,
        framework: CandidateSet = "ot",
        listed: int | None = None,
    ) -> Tableaux:
        """The tableaux of :meth:`generate`, which every command takes as its source."""
        return self.generate(inputs, observed, framework=framework, listed=listed).tableaux

    def generate(
        self,
        inputs: Iterable[str] = (),
        observed: Observed = (),
        *,
        framework: CandidateSet = "ot",
        listed: int | None = None,
    ) -> Generated:
        """Make a tableau for each input, with a row for each output of each contender.

        Parameters
        ----------
        inputs
            Inputs with no observed output, such as those of :meth:`base`.
        observed
            Rows of input, output and perhaps frequency; or a mapping from each input to its output,
            or to the frequencies of its outputs. Their tableaux come first. Every parse of such an
            output gets its frequency, and it stays even if it is harmonically bounded.
        framework
            ``"ot"``, ``"hg"`` for Harmonic Grammar, or ``"maxent"`` for all of a finite Gen.
        listed
            The most outputs to list for one violation vector. By default all are listed, or 32 if
            the input has over 20,000. MaxEnt lists them all.
        """
        with located(file=self.file):
            builder = TableauBuilder(self._generator, _checked(framework, listed), listed)
            return builder.build(
                [inputs] if isinstance(inputs, str) else inputs, observed, self.file
            )


def _checked(framework: CandidateSet, listed: int | None = None) -> CandidateSet:
    check_choice("framework", framework, CandidateSet)
    if listed is not None and listed < 1:
        raise InputError("at least one output must be listed")
    return framework
