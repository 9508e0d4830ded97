"""Record in a saved file that a system left candidates out, and read that record back.

The record is a few words, which each writer puts where the format's own program ignores them.
"""

import fnmatch
from collections.abc import Iterable, Iterator
from dataclasses import replace

from otsolve.core.candidates import CandidateSet
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.containers.documents import ZIP_SIGNATURE, Document, open_archive

_RECORDS: dict[CandidateSet | None, str] = {"ot": "OT contenders only", "hg": "HG contenders only"}
_TIES_CUT = " with long ties cut short"


def pruning_record(data: Tableaux | ERCSet) -> str:
    """Words such as ``OT contenders only``, or ``""`` if no candidate was left out."""
    if isinstance(data, ERCSet) or data.pruned_to not in _RECORDS:
        return ""
    return _RECORDS[data.pruned_to] + _TIES_CUT * bool(data.unlisted)


def with_pruning(data: Tableaux | ERCSet, texts: Iterable[str]) -> Tableaux | ERCSet:
    """The data with ``pruned_to`` and ``unlisted`` set, if one of the texts has a record."""
    for text in texts:
        for theory, record in _RECORDS.items():
            if record in text and isinstance(data, Tableaux):
                unlisted = ("some inputs",) * (record + _TIES_CUT in text)
                return replace(data, pruned_to=theory, unlisted=unlisted)
    return data


def office_texts(content: bytes, document: Document) -> Iterator[str]:
    """Where an Office file may have a record: a sheet's first rows, or a Word document's body."""
    yield from (cell for grid in document.grids for row in grid.rows[:2] for cell in row.cells)
    if content.startswith(ZIP_SIGNATURE):
        archive = open_archive(content)
        for name in fnmatch.filter(archive.namelist(), "word/document*.xml"):
            yield archive.read(name).decode(errors="replace")
