"""Typologies built from binary features, and their division into independent factors.

Numbers in brackets refer to Magri, "The OT online model of the acquisition of phonotactics",
class 4, where these typologies are (66) to (77).
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from otsolve.answers.results import Result
from otsolve.core.candidates import ALL
from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.tableaux import Tableau, Tableaux, bare_form
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.numerals import printable
from otsolve.utils.options import option

if TYPE_CHECKING:
    import networkx as nx

    from otsolve.systems.system import System

UNDEFINED = "#"
PAIRS = ("00", "01", "10", "11")
MAX_CANDIDATES = 1 << 18


class Interaction(NamedTuple):
    """A markedness constraint against certain combinations of two features' values: (77)."""

    name: str
    """The constraint's name."""
    features: tuple[str, str]
    """The two features that it refers to."""
    pattern: tuple[str, ...]
    """The pairs of values that violate it, such as ``"01"``."""


class Conditions(NamedTuple):
    """The premises of Magri's claim 5: (124)."""

    simple: bool
    """No interaction penalises 00."""
    limited: bool
    """No feature is in two interactions."""
    rich: bool
    """The forms have all four values of each pair that interacts."""


@dataclass(frozen=True)
class FeatureSystem(Result):
    """A typology whose forms are strings of binary feature values, with its constraints.

    Parameters
    ----------
    features : sequence of str
    forms : mapping from names to values, optional
        Each has a 0, a 1 (marked) or a ``#`` (undefined) for every feature. By default all
        strings of 0 and 1, which are never listed unless they are asked for.
    faithfulness, markedness : sequence of str, optional
        The features that have a constraint ``Ident(feature)`` or ``*feature``. By default all.
    interactions : sequence of Interaction

    Examples
    --------
    >>> agree = Interaction("Agree", ("stop", "fric"), ("01", "10"))
    >>> system = FeatureSystem(["stop", "fric", "nasal"], interactions=[agree])
    >>> [factor.features for factor in system.factors]
    [('stop', 'fric'), ('nasal',)]
    >>> system.conditions
    Conditions(simple=True, limited=True, rich=True)

    References
    ----------
    Magri, "The OT online model of the acquisition of phonotactics", class 4, §8 and §10.
    """

    view: ClassVar[str] = "features"
    json_fields = "features form_count:text forms constraints.names edges conditions"

    features: Sequence[str]
    forms: Mapping[str, str] | None = None
    faithfulness: Sequence[str] | None = None
    markedness: Sequence[str] | None = None
    interactions: Sequence[Interaction] = ()
    file: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", tuple(self.features))
        if not self.features:
            raise InputError("there are no features")
        _check_distinct(self.features, "the feature {!r} is listed twice")
        for kind in ("faithfulness", "markedness"):
            self._check_known(getattr(self, kind) or (), kind)
        for name, features, pattern in self.interactions:
            self._check_known(features, f"the interaction {name!r}")
            if len(features) != 2:
                raise InputError(f"the interaction {name!r} needs exactly two features")
            if not pattern or not set(pattern) <= set(PAIRS):
                raise InputError(f"the pattern of {name!r} must be some of {', '.join(PAIRS)}")
        for name, values in (self.forms or {}).items():
            if len(values) != len(self.features) or not set(values) <= {"0", "1", UNDEFINED}:
                raise InputError(
                    f"the form {name!r} needs a 0, 1 or # for each of the "
                    f"{len(self.features)} features, not {values!r}"
                )
        if self.forms is not None:
            if not self.forms:
                raise InputError("there are no forms; leave them out to have all")
            _check_distinct(self.forms.values(), "two forms have the values {!r}")
        _ = self.constraints  # Raises if two constraints have one name.

    def _check_known(self, features: Sequence[str], place: str) -> None:
        _check_distinct(features, "the feature {!r} is listed twice in one place")
        for feature in features:
            if feature not in self._positions:
                raise InputError(f"{place} names {feature!r}, which is not among the features")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {feature: position for position, feature in enumerate(self.features)}

    def _in_order(self, chosen: Sequence[str] | None) -> list[str]:
        """The chosen features in the system's order, or all of them for None."""
        return [feature for feature in self.features if chosen is None or feature in chosen]

    @cached_property
    def _definitions(self) -> list[tuple[Constraint, Callable[[str, str], bool]]]:
        """Faithfulness (73), simple markedness (75), then the interactions, as functions."""
        values = self.forms.__getitem__ if self.forms else str

        def ident(at: int) -> Callable[[str, str], bool]:
            return lambda input, output: values(input)[at] != values(output)[at]

        def ban(features: Sequence[str], pattern: Sequence[str]) -> Callable[[str, str], bool]:
            is_banned = cache(lambda output: self._project(values(output), features) in pattern)
            return lambda _, output: is_banned(output)

        bans = [(f"*{feature}", [feature], ["1"]) for feature in self._in_order(self.markedness)]
        return [
            (Constraint(f"Ident({feature})", kind="F"), ident(self._positions[feature]))
            for feature in self._in_order(self.faithfulness)
        ] + [
            (Constraint(name, kind="M"), ban(*rest)) for name, *rest in [*bans, *self.interactions]
        ]

    @property
    def constraints(self) -> Constraints:
        """The constraints, with their classes."""
        return Constraints(constraint for constraint, _ in self._definitions)

    @property
    def form_count(self) -> int:
        """The number of forms."""
        return printable(2 ** len(self.features)) if self.forms is None else len(self.forms)

    @cached_property
    def gen(self) -> tuple[dict[str, str], ...]:
        """The candidate sets: the forms that are defined for the same features, as in (70)."""
        if self.forms is None:
            self._check_size([self.form_count])
            every = map("".join, product("01", repeat=len(self.features)))
            return ({values: values for values in every},)
        classes: dict[str, dict[str, str]] = {}
        for name, values in self.forms.items():
            classes.setdefault(values.replace("1", "0"), {})[name] = values
        return tuple(classes.values())

    def _check_size(self, classes: Iterable[int]) -> None:
        if sum(size**2 for size in classes) > MAX_CANDIDATES:
            raise InputError(
                f"the tableaux of these {len(self.features)} features would have more than "
                f"{MAX_CANDIDATES:,} candidates; {option('losers', 'min')} takes each factor "
                "by itself",
                file=self.file,
            )

    @property
    def inputs(self) -> list[str]:
        """All the forms, which are the rich base."""
        self._check_size(map(len, self.gen))
        return list(self._rivals)

    @cached_property
    def _rivals(self) -> dict[str, dict[str, str]]:
        return {name: forms for forms in self.gen for name in forms}

    def name_of(self, form: str) -> str:
        """The name of a form, which may be typed between slashes or brackets."""
        for name in (form, bare_form(form)):
            if name in self._rivals:
                return name
        raise InputError(f"{form!r} is none of the forms {listed(self._rivals)}")

    @cached_property
    def system(self) -> "System":
        """The typology as a system whose Gen and constraints are functions."""
        from otsolve.systems.system import System

        def candidates(input: str) -> Iterable[str]:
            return self._rivals[self.name_of(input)]

        definitions = {c.name: {"ban": ban, "class": c.kind} for c, ban in self._definitions}
        return System(constraints=definitions, candidates=candidates, file=self.file)

    @cached_property
    def tableaux(self) -> Tableaux:
        """A tableau of every candidate for each form, with no winner marked."""
        if not self.constraints:  # A system must have some.
            empty = (Tableau(x, self._rivals[x], [()] * len(self._rivals[x])) for x in self.inputs)
            return Tableaux(empty, (), file=self.file)
        return self.system.tableaux(self.inputs, framework=ALL)

    def _project(self, values: str, features: Iterable[str]) -> str:
        """A form's values for these features only."""
        return "".join(values[self._positions[feature]] for feature in features)

    @property
    def graph(self) -> "nx.Graph[str]":
        """The markedness graph, with an edge for each pair of features that interact: (111)."""
        import networkx as nx

        graph: nx.Graph[str] = nx.Graph()
        graph.add_nodes_from(self.features)
        graph.add_edges_from(interaction.features for interaction in self.interactions)
        return graph

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The pairs of features that interact."""
        return list(self.graph.edges)

    @cached_property
    def factors(self) -> tuple["FeatureSystem", ...]:
        """Smaller typologies whose product is this one: (101) to (103).

        A component of the markedness graph is a factor if every candidate set combines its values
        freely with those of the other features. The remaining components together form one factor,
        since Magri's claim 4 does not apply to them separately.
        """
        import networkx as nx

        components = [self._in_order(list(nodes)) for nodes in nx.connected_components(self.graph)]
        parts = [part for part in components if self._is_independent(part)]
        if tied := [feature for part in components if part not in parts for feature in part]:
            parts.append(self._in_order(tied))
        return (self,) if len(parts) == 1 else tuple(map(self._restricted, parts))

    def _is_independent(self, part: list[str]) -> bool:
        """Whether each candidate set is the product of its values on ``part`` and on the rest."""
        if self.forms is None:
            return True
        rest = [feature for feature in self.features if feature not in part]
        own, others = (self._restricted(side).gen if side else () for side in (part, rest))
        sizes = [{v: len(forms) for forms in gen for v in forms} for gen in (own, others)]
        return not rest or all(
            len(forms) == sizes[0][self._project(v, part)] * sizes[1][self._project(v, rest)]
            for forms in self.gen
            for v in forms.values()
        )

    def _restricted(self, part: list[str]) -> "FeatureSystem":
        """The typology of these features alone."""
        shortened = (self._project(values, part) for values in (self.forms or {}).values())
        return FeatureSystem(
            part,
            {values: values for values in shortened} or None,
            [feature for feature in self._in_order(self.faithfulness) if feature in part],
            [feature for feature in self._in_order(self.markedness) if feature in part],
            [interaction for interaction in self.interactions if interaction.features[0] in part],
            self.file,
        )

    @property
    def conditions(self) -> Conditions:
        """Which premises of Magri's claim 5 hold."""
        targets = [feature for interaction in self.interactions for feature in interaction.features]
        return Conditions(
            simple=all("00" not in interaction.pattern for interaction in self.interactions),
            limited=len(set(targets)) == len(targets),
            rich=self.forms is None
            or all(
                {self._project(values, i.features) for values in self.forms.values()} >= set(PAIRS)
                for i in self.interactions
            ),
        )

    def to_json(self) -> dict[str, Any]:
        gen = self.forms and [list(forms) for forms in self.gen]
        return super().to_json() | {"gen": gen, "factors": [[*f.features] for f in self.factors]}


def two_feature_systems() -> Iterator[FeatureSystem]:
    """Every typology that Magri's claim 3 covers: two features, complete Gen, no 00 punished.

    >>> len(list(two_feature_systems()))
    896
    """
    features = ("f1", "f2")
    for classes, faithfulness, markedness, pattern in product(
        _subsets([PAIRS, ("0#", "1#"), ("#0", "#1")])[1:],
        _subsets(features),
        _subsets(features),
        _subsets(PAIRS[1:]),
    ):
        forms = {values: values for forms in classes for values in forms}
        interactions = [Interaction("M", features, pattern)] if pattern else []
        yield FeatureSystem(features, forms, faithfulness, markedness, interactions)


def _subsets(items: Sequence[Any]) -> list[tuple[Any, ...]]:
    return [subset for size in range(len(items) + 1) for subset in combinations(items, size)]


def _check_distinct(items: Iterable[str], message: str) -> None:
    for item, times in Counter(items).most_common(1):
        if times > 1:
            raise InputError(message.format(item))
