"""What the title of a column or the label of a row suggests, and the columns that a user names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from otsolve.core.class_names import class_by_name
from otsolve.formats.grids import Row
from otsolve.formats.labels import folded
from otsolve.utils.errors import InputError
from otsolve.utils.options import option, refuse_options

NUMBERED_NAME = re.compile(r"^(\d{1,6}):(.+)", re.DOTALL)
"""A constraint as OTWorkplace and Tesar's reports write it, such as ``2:WSP``."""
INPUT_TITLE = re.compile(r"^input\s*:\s*(?=\S)", re.IGNORECASE)

_TITLES = {
    "input": "input inputs ur urs underlying underlyingform underlyingrepresentation",
    "output": "output outputs candidate candidates cand sr surface surfaceform overt",
    "hidden": "hidden hr",
    "frequency": "frequency frequencies freq probability prob obsprob counts tokens observed "
    "attested opt optimal optimum winner winners wins häufigkeit gewinner sieger fréquence "
    "gagnant frecuencia ganador frequência vencedor frequenza vincitore frequentie winnaar частота "
    "победитель 频率 頻度 빈도",
    "tableau": "tableau",
    "input frequency": "tabprob",
    "remark": "note notes comment comments remark remarks gloss glosses meaning translation "
    "lexeme source reference",
    "derived": "total totals sum eh exph eharmony maxent maxentvalue score penalty predicted "
    "expected error likelihood loglikelihood",
    "weights": "weight weights wt wts w",
    "ranking values": "rankingvalue rankingvalues ranking",
    "mu": "mu μ",
    "sigma": "sigma σ",
    "numbers": "sigma2 σ2 σ² prior priors bias plasticity",
}
_ROLES = {title: role for role, titles in _TITLES.items() for title in titles.split()}
# A word list may have further titles, which beside tableaux would name constraints or remarks.
_WORD_TITLES = {
    "input": "phonemic",
    "output": "phonetic",
    "transcription": "ipa transcription transcriptions pronunciation pronunciations",
    "word": "word words form forms",
    "spelling": "spelling orthography orthographic orth ortho",
    "remark": "id definition pos partofspeech category language speaker date page",
    "unsure": "lexeme source",
}
_WORD_ROLES = {title: role for role, titles in _WORD_TITLES.items() for title in titles.split()}
_VALUES = ("weights", "ranking values", "mu", "sigma", "numbers")
_CHOICES = ("input", "output", "hidden", "frequency", "constraint")
_FREQUENCY = re.compile(r"(?!\*).*(freq|prob|count|token).*|[np]|obs|percent|proportion|win|")
_CONSTRAINT = re.compile(
    r"(?:[Ss]tar|[Nn][Oo])(?:[A-Z]|[-_ ]\w)|(?i:nocoda|nonfin|onset|coda|agree|ft-?bin|ocp|wsp|swp"
    r"|troch|iamb|clash|lapse|complex|all-?f|af[lr]$|(?:c|con\w*)?[-_ ]?\d+$)"
    r"|.+[σμφω]|[σμφω].*[a-zA-Z]{2}|.*\[[+-]"
)


@lru_cache(maxsize=4096)
def role_of(title: str) -> str | None:
    """The role that a title usually marks.

    >>> role_of("UR"), role_of("obs.prob"), role_of("Weights:"), role_of("Max")
    ('input', 'frequency', 'weights', None)
    """
    return "remark" if title == "Cand#" else _ROLES.get(folded(title))


def role_in_word_list(title: str) -> str | None:
    """The role that a title marks in a word list, which has no constraints to confuse it with."""
    is_frequency = len(folded(title)) > 1 and suggests_frequency(title)
    return _WORD_ROLES.get(folded(title)) or ("frequency" if is_frequency else role_of(title))


def kind_of_values(label: str) -> str | None:
    """The key in ``Tableaux.values`` for a row with this label, if it has one."""
    return role if (role := role_of(label)) in _VALUES else None


def names_values(row: Row) -> bool:
    """Whether a row is labelled as weights or the like. Two letters, as in ``mu``, are too few."""
    return any(len(cell) > 2 and kind_of_values(cell) for cell in row.cells)


@lru_cache(maxsize=4096)
def suggests_constraint(title: str) -> bool:
    """Whether a title is the usual sort of name for a constraint.

    >>> [suggests_constraint(title) for title in ("*Coda", "NoCoda", "MaxEnt", "Nombre")]
    [True, True, False, False]
    """
    is_other = role_of(title) not in (None, *_VALUES)
    return not is_other and bool(class_by_name(title) or _CONSTRAINT.match(title))


def suggests_frequency(title: str) -> bool:
    """Whether a title could name frequencies, as ``N`` and ``Count`` could."""
    is_named = role_of(title) == "frequency" or title.startswith(("p(", "p_", "P("))
    return is_named or bool(_FREQUENCY.fullmatch(folded(title)))


def column_name(header: Row, column: int) -> str:
    """A column as messages name it: by its title, or else by its number."""
    return repr(header.cell(column)) if header.cell(column) else str(column + 1)


def ambiguous(header: Row, column: int, readings: str, *roles: str) -> InputError:
    """The error for a column with several readings. It names the option for each of the roles."""
    title = header.cell(column)
    name = title if header.cells.count(title) == 1 and title and "," not in title else column + 1
    options = (
        option("ignore", name) if role == "ignore" else option("column", {role: name})
        for role in roles
    )
    return InputError(
        f"{repr(title) if title else 'this column'} could be {readings}; "
        f"say {' or '.join(options)}",
        row=header.number,
        column=column + 1,
    )


@dataclass(frozen=True)
class ColumnOptions:
    """The columns that the user named, each by its title or its number from 1."""

    column: Mapping[str, str | int] = field(default_factory=dict)
    ignore: Sequence[str | int] = ()

    def refuse(self, reason: str, **others: object) -> None:
        """Raise an error if any column is named, or any of these other options is set."""
        refuse_options(reason, **others, column=self.column or None, ignore=self.ignore)

    def check(self, rows: Sequence[Row]) -> None:
        """Refuse an unknown role, or a column that none of these rows has."""
        for role in self.column.keys() - set(_CHOICES):
            raise InputError(f"a column's role is one of {', '.join(_CHOICES)}, not {role!r}")
        for role, name in self._named():
            if not any(_find(row, name, role) for row in rows):
                raise InputError(f"there is no column {name!r}")

    def roles(self, header: Row) -> dict[int, str]:
        """The role of each named column under this header; ``"ignore"`` leaves it out."""
        roles: dict[int, str] = {}
        for role, name in self._named():
            for column in _find(header, name, role, widest=True):
                if roles.setdefault(column, role) != role:
                    raise InputError(f"column {column + 1} is named as {roles[column]} and {role}")
        return roles

    def _named(self) -> list[tuple[str, str | int]]:
        return [*self.column.items(), *(("ignore", name) for name in self.ignore)]


NO_OPTIONS = ColumnOptions()


def _find(header: Row, name: str | int, role: str, widest: bool = False) -> list[int]:
    """The columns with a title or number. With ``widest``, a number may lie past the header."""
    name = str(name).strip()
    if name.isdecimal():
        exists = int(name) > 0 and (widest or int(name) <= len(header.cells))
        return [int(name) - 1] if exists else []
    found = [c for c, title in enumerate(header.cells) if title == name] or [
        c for c, title in enumerate(header.cells) if title.casefold() == name.casefold()
    ]
    if not found and role == "constraint" and "," in name:
        return [c for part in name.split(",") for c in _find(header, part, role, widest)]
    return found if role in ("ignore", "constraint") else found[:1]
