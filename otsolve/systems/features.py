"""The features of segments: written out, from a feature table, or from PanPhon."""

import csv
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from otsolve.core.errors import InputError
from otsolve.systems.alphabet import Features, nfc

SIGNS = {"+": True, "-": False, "−": False, "–": False}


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


def parse_feature_table(text: str, file: str = "") -> dict[str, Features]:
    """Read a table with a column for each feature and a row for each segment.

    Cells are ``+``, ``-``, and ``0`` or empty for neither, between tabs or commas. This is the
    layout of the UCLA Phonotactic Learner's ``Features.txt`` (Hayes and Wilson 2008).

    >>> parse_feature_table(",voice,high\\nd,+,0\\ni,+,+")
    {'d': {'voice': True}, 'i': {'voice': True, 'high': True}}
    """
    lines = nfc(text).splitlines()
    cells = (line.split("\t") for line in lines) if "\t" in text else csv.reader(lines)
    stripped = enumerate(([cell.strip() for cell in row] for row in cells), 1)
    rows = [(number, row) for number, row in stripped if any(row)]
    if len(rows) < 2:
        raise InputError("a feature table needs a row of features and one per segment", file=file)
    (top, titles), *rows = rows
    names = ["_".join(title.split()) for title in titles[1:]]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"two features are named {twice[0]!r}", file=file, row=top)
    table: dict[str, Features] = {}
    for number, (segment, *values) in rows:
        if not segment or segment in table:
            cause = f"{segment!r} has a row already" if segment else "the row has no segment"
            raise InputError(cause, file=file, row=number)
        features = {}
        for column, value in enumerate(values):
            if value and not (column < len(names) and names[column]):
                cause = (
                    "the first row names no feature here; its first cell stands over the segments"
                )
                raise InputError(cause, file=file, row=number, column=column + 2)
            if value in SIGNS:
                features[names[column]] = SIGNS[value]
            elif value not in ("0", ""):
                cause = f"{value!r} is not +, - or 0"
                raise InputError(cause, file=file, row=number, column=column + 2)
        table[segment] = features
    table.pop("#", None)  # Some tables give the word edge a row.
    return table


def panphon_features(segments: Iterable[str]) -> dict[str, Features]:
    """The features that PanPhon (Mortensen et al. 2016) gives those segments that it knows."""
    package = find_spec("panphon")
    if package is None or package.origin is None:
        raise InputError('features from PanPhon need: pip install "otsolve[ipa]"')
    # PanPhon itself opens this file in the system's encoding, which on Windows is not UTF-8.
    path = Path(package.origin).parent / "data" / "ipa_all.csv"
    titles, *lines = nfc(path.read_text("utf-8")).splitlines()
    rows = {line.partition(",")[0]: line for line in lines}
    table = parse_feature_table("\n".join([titles, *rows.values()]))
    return {segment: table[nfc(segment)] for segment in segments if nfc(segment) in table}
