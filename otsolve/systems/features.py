"""The features of segments: written out, from a feature chart, or from PanPhon."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

from otsolve.systems.alphabet import Features, keyboard_spelling, nfc
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

SIGNS = {"+": True, "-": False, "−": False, "–": False}
_VALUES = {*SIGNS, "0"}
_NEITHER = {"0", "", ".", "n", "NA"}
_LABEL_TITLE = re.compile(
    r"#.*|(segment_?)?(type|class|name|label|description|example|note|comment|remark|gloss|id"
    r"|symbol|ipa|x?-?sampa|arpabet|unicode|spelling|orthography)s?|",
    re.IGNORECASE,
)
_USUAL_SEGMENT = re.compile(r"\w\S{0,2}")


def parse_features(text: str) -> Features:
    """Read a list of features. One without a sign is plus.

    >>> parse_features("-son, +voice labial")
    {'son': False, 'voice': True, 'labial': True}
    """
    features: dict[str, bool] = {}
    for word in nfc(text).strip("[] ").replace(",", " ").split():
        name = word[1:] if word[0] in SIGNS else word
        if not name:
            raise InputError(f"the sign {word!r} must be joined to a feature, as in +voice")
        if name in features:
            raise InputError(f"the feature {name!r} is given twice")
        features[name] = SIGNS.get(word[0], True)
    return features


class _Entry(NamedTuple):
    text: str
    row: int
    column: int


@dataclass(frozen=True)
class FeatureChart:
    """The numbered rows of a table with features along one side and segments along the other.

    The UCLA Phonotactic Learner's ``Features.txt`` (Hayes and Wilson 2008) is one.

    >>> FeatureChart([(1, ["", "voice", "high"]), (2, ["d", "+", "0"])]).features()
    {'d': {'voice': True}}
    """

    rows: Sequence[tuple[int, Sequence[str]]]
    file: str = ""

    def features(self, segments: Collection[str] = ()) -> dict[str, Features]:
        """The features of those segments that the chart has, or by default of all.

        Only their cells are checked. A segment is also found by its keyboard spelling.
        """
        titles, *lines = self._lines(segments)
        names = self._feature_names(titles, lines)
        exact: dict[str, list[Sequence[_Entry]]] = {}
        alike: dict[str, list[Sequence[_Entry]]] = {}
        for line in lines:
            exact.setdefault(line[0].text, []).append(line)
            alike.setdefault(keyboard_spelling(line[0].text), []).append(line)
        found: dict[str, Features] = {}
        for segment in segments or exact:
            for line in exact.get(segment) or alike.get(keyboard_spelling(segment), []):
                is_blank = not any(cell.text for cell in line[1:])
                if not segment:
                    raise self._fault("these values have no segment", line[0])
                if is_blank and not segments and not _USUAL_SEGMENT.fullmatch(segment):
                    cause = f"{segment!r} has no values; give it a 0, or start a remark with #"
                    raise self._fault(cause, line[0])
                values = {name: self._value(line[place]) for name, place in names.items()}
                features = {name: value for name, value in values.items() if value is not None}
                if found.setdefault(segment, features) != features:
                    raise self._fault(f"{segment!r} has other values already", line[0])
        return found

    def _lines(self, segments: Collection[str]) -> Sequence[Sequence[_Entry]]:
        """The titles of the features and then the cells of each segment, with its name first."""
        rows = self._table_rows()
        used = sorted({c for _, cells in rows for c, cell in enumerate(cells) if cell})
        lines = [
            [_Entry(cells[c] if c < len(cells) else "", number, c + 1) for c in used]
            for number, cells in rows
        ]
        is_numbered = all(line[0].text.isdecimal() for line in lines[1:])
        if is_numbered and used[2:] and not any(line[1].text in _VALUES for line in lines):
            lines = [line[1:] for line in lines]
        elif all(line[0].text in _VALUES for line in lines[1:]):
            raise self._fault("the first column must hold the segments", lines[0][0])
        across, down = [cell.text for cell in lines[0][1:]], [line[0].text for line in lines[1:]]
        return list(zip(*lines, strict=True)) if _are_segments(across, down, segments) else lines

    def _table_rows(self) -> list[tuple[int, Sequence[str]]]:
        """The header, which is the fullest row above the values, and the rows below it.

        Rows that start with # are comments, or give the features of the word's edge.
        """
        rows = [row for row in self.rows if not "".join(row[1]).startswith("#")]
        first = next((n for n, cells in rows if not _VALUES.isdisjoint(cells[1:])), 0)
        above = [row for row in rows if row[0] < first and any(row[1][1:])]
        above = above or [row for row in self.rows if row[0] < first][-1:]
        if not above:
            cause = "a feature chart needs a row of titles, and below it cells of +, - and 0"
            raise InputError(cause, file=self.file)
        header = max(above, key=lambda row: sum(map(bool, row[1][1:])))
        return [header, *(row for row in rows if row[0] > header[0] and any(row[1]))]

    def _feature_names(
        self, titles: Sequence[_Entry], lines: Sequence[Sequence[_Entry]]
    ) -> dict[str, int]:
        """The place of each feature among the titles. Labels, such as names, are left out."""
        names: dict[str, int] = {}
        for place, title in enumerate(titles[1:], 1):
            name = "_".join(title.text.strip("[±]").split())
            has_values = any(line[place].text in _VALUES for line in lines)
            if name.startswith("#") or (_LABEL_TITLE.fullmatch(name) and not has_values):
                continue
            if not name:
                cause = "no feature is named here; the first title stands over the segments"
                raise self._fault(cause, title)
            if names.setdefault(name, place) != place:
                raise self._fault(f"two features are named {name!r}", title)
        return names

    def _value(self, cell: _Entry) -> bool | None:
        if cell.text not in SIGNS and cell.text not in _NEITHER:
            advice = "to leave out what is no feature, start its title with #"
            raise self._fault(f"{cell.text!r} is not +, - or 0; {advice}", cell)
        return SIGNS.get(cell.text)

    def _fault(self, cause: str, cell: _Entry) -> InputError:
        return InputError(cause, file=self.file, row=cell.row, column=cell.column)


def _are_segments(these: Sequence[str], others: Sequence[str], known: Iterable[str]) -> bool:
    """Whether these names include more known segments than the others, or else are shorter.

    Most segments have one or two characters, and most features three or more.
    """
    spellings = set(map(keyboard_spelling, known))
    here, there = (len(spellings & set(map(keyboard_spelling, each))) for each in (these, others))
    if here or there or not these:
        return here > there
    return median(map(len, these)) < 3 <= median(map(len, others))


def with_charted_features(
    own: Mapping[str, Features], chart: object, read_file: Callable[[str], str] | None
) -> dict[str, Features]:
    """The segments, or else all of the chart's, with its features wherever they have none.

    ``chart`` is a :class:`FeatureChart`, its text, a name for ``read_file``, or ``"panphon"``.
    """
    if isinstance(chart, FeatureChart):
        known = chart.features(own)
    elif not isinstance(chart, str):
        raise InputError(f"expected text in quotes but found {chart!r}")
    elif chart.lower() == "panphon":
        known = _panphon_chart(own).features(own) if own else {}
    elif "\n" in chart:
        known = _chart_of(chart, "the feature chart").features(own)
    elif read_file:
        known = _chart_of(read_file(chart), chart).features(own)
    else:
        raise InputError(f"only a system's file can name {chart!r}; give the chart's text")
    if lacking := [segment for segment in own if not own[segment] and segment not in known]:
        raise InputError(f"there are no features for {listed(lacking)}")
    return {segment: {**known.get(segment, {}), **own[segment]} for segment in own} or known


def _chart_of(text: str, file: str) -> FeatureChart:
    """The chart in a Python string, with tabs or commas between its cells."""
    lines = nfc(text).splitlines()
    rows = (line.split("\t") for line in lines) if "\t" in text else csv.reader(lines)
    return FeatureChart(
        [(n, [cell.strip() for cell in row]) for n, row in enumerate(rows, 1)], file
    )


def _panphon_chart(segments: Iterable[str]) -> FeatureChart:
    """The rows that PanPhon (Mortensen et al. 2016) has for these segments, and its first."""
    package = find_spec("panphon")
    if package is None or package.origin is None:
        raise InputError('features from PanPhon need: pip install "otsolve[ipa]"')
    # PanPhon itself opens this file in the system's encoding, which on Windows is not UTF-8.
    path = Path(package.origin).parent / "data" / "ipa_all.csv"
    titles, first, *lines = nfc(path.read_text("utf-8")).splitlines()
    rows = {line.partition(",")[0]: line for line in lines}
    wanted = set(map(keyboard_spelling, segments))
    chosen = [line for segment, line in rows.items() if keyboard_spelling(segment) in wanted]
    return _chart_of("\n".join([titles, first, *chosen]), "PanPhon")
