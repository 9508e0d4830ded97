"""The folder of a hardness instance: its tableaux, and a manifest of its source and their roles."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, check_target, naming, read_text
from otsolve.formats.reading import read
from otsolve.formats.writers.table_rows import otsoft_text
from otsolve.hardness.instances import Instance
from otsolve.hardness.random_sources import RandomSource
from otsolve.hardness.sources import Formula, Triples
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

PROBLEM, MANIFEST = "problem.txt", "manifest.json"

FORMAT = 1
"""Raise this with any change to the manifest, to a reduction, or to what a seed draws."""


def write_instance(
    instance: Instance, folder: Path, force: bool, inputs: Sequence[FilePath]
) -> None:
    """Write both files or neither: in a temporary folder first, and then move them into place."""
    files = {
        PROBLEM: otsoft_text(instance.tableaux).encode(),
        MANIFEST: _manifest_text(_manifest_of(instance)).encode(),
    }
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            path = folder / name
            check_target(path, inputs)
            if os.path.lexists(path) and not force and not _holds(path, content):
                cause = "this file is in the way; choose another folder, or replace it with"
                raise InputError(f"{cause} {option('force', True)}", file=str(path))
        with TemporaryDirectory(prefix=".otsolve-", dir=folder) as drafts:
            for name, content in files.items():
                Path(drafts, name).write_bytes(content)
            checkpoint()
            for name in files:
                os.replace(Path(drafts, name), folder / name)
    except OSError as error:
        reason = "this is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"cannot write there: {reason}", file=str(folder)) from None
    finally:
        for path in missing:  # New folders are still empty only after a failure or a stop.
            with suppress(OSError):
                path.rmdir()


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def read_instance(path: Path) -> tuple[Instance, Iterator[str]]:
    """The instance built from a stored manifest's source, and how the files differ from it.

    ``path`` is the folder, or either of its files.
    """
    folder = path.parent if path.name in (PROBLEM, MANIFEST) else path
    with naming(str(folder / MANIFEST)):
        instance, manifest = _parse_manifest(read_text(folder / MANIFEST))
    return instance, chain(
        _manifest_differences(manifest, _manifest_of(instance)),
        _problem_differences(read(folder / PROBLEM), instance.tableaux),
    )


def _manifest_of(instance: Instance) -> dict[str, Any]:
    source, target = instance.source, instance.target
    formula = None
    if isinstance(source, Formula):
        formula = {"variables": source.variables, "clauses": [*map(list, source.clauses)]}
    return {
        "format": FORMAT,
        "to": instance.to,
        "threshold": instance.threshold,
        "random": asdict(instance.origin) if isinstance(instance.origin, RandomSource) else None,
        "formula": formula,
        "elements": list(instance.triples.elements),
        "triples": instance.triples.names,
        "columns": [{"name": name, **annotation} for name, annotation in target.columns()],
        "rows": [
            {"input": candidates[0].form, "candidate": candidate.form, **candidate.annotation}
            for candidates in target.inputs()
            for candidate in candidates
        ],
    }


def _manifest_text(manifest: dict[str, Any]) -> str:
    """JSON with a line for each triple, column and row."""

    def text(value: Any) -> str:
        if isinstance(value, list):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'  "{k}": {text(v)}' for k, v in manifest.items()) + "\n}\n"


def _parse_manifest(text: str) -> tuple[Instance, dict[str, Any]]:
    """The instance built from a manifest's source, and the manifest's own fields."""
    try:
        manifest = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(error.msg, row=error.lineno, column=error.colno) from None
    if not isinstance(manifest, dict) or "format" not in manifest:
        raise InputError("this is no manifest from 'otsolve hard make'")
    if manifest["format"] != FORMAT:
        cause = f"this manifest has format {manifest['format']!r}, and this otsolve reads only"
        raise InputError(f"{cause} format {FORMAT}")
    try:
        origin: Formula | Triples | RandomSource
        if manifest["random"] is not None:
            origin = RandomSource(**manifest["random"])
        elif (formula := manifest["formula"]) is not None:
            origin = Formula.from_clauses(formula["clauses"], formula["variables"])
        else:
            origin = Triples.from_names(manifest["triples"], manifest["elements"])
        return Instance(origin, manifest["to"]), manifest
    except KeyError as missing:
        raise InputError(f"the field {missing} is missing") from None
    except TypeError:
        raise InputError("the source is not as 'otsolve hard make' wrote it") from None


def _manifest_differences(stored: dict[str, Any], derived: dict[str, Any]) -> Iterator[str]:
    """A message for each field that differs."""
    for field, expected in derived.items():
        found, place = stored.get(field), repr(field)
        if found == expected:
            continue
        if isinstance(found, list) and isinstance(expected, list):
            number, found, expected = _first_difference(found, expected)
            place = f"item {number} of {place}"
        yield f"{MANIFEST}: {place} is {json.dumps(found):.200}, not {json.dumps(expected):.200}"


def _problem_differences(stored: Tableaux | ERCSet, derived: Tableaux) -> Iterator[str]:
    """A message for each difference in the data. Line ends and quoting do not count."""
    if not isinstance(stored, Tableaux):
        yield f"{PROBLEM}: it holds ERCs, not tableaux"
        return
    for what, labels in (("constraint", _constraint_labels), ("candidate", _candidate_labels)):
        found, expected = labels(stored), labels(derived)
        if found != expected:
            number, has, needs = _first_difference(found, expected)
            yield f"{PROBLEM}: {what} {number} is {has or 'missing'}, not {needs or 'absent'}"
            return
    if stored.given:
        yield f"{PROBLEM}: it fixes rankings beforehand"
    names = derived.constraints.names
    for stored_tableau, tableau in zip(stored, derived, strict=True):
        for row, column in np.argwhere(stored_tableau.violations != tableau.violations):
            yield (
                f"{PROBLEM}: candidate {tableau.candidates[row]} of {tableau.input} has "
                f"{stored_tableau.violations[row, column]} violations of {names[column]}, "
                f"not {tableau.violations[row, column]}"
            )


def _constraint_labels(tableaux: Tableaux) -> list[str]:
    return [f"{c.name} ({'F' if c.is_faithfulness else 'M'})" for c in tableaux.constraints]


def _candidate_labels(tableaux: Tableaux) -> list[str]:
    return [
        f"{tableau.input if row == 0 else '…'} → {form}{' (winner)' * (row in tableau.observed)}"
        for tableau in tableaux
        for row, form in enumerate(tableau.candidates)
    ]


def _first_difference(found: list[Any], expected: list[Any]) -> tuple[int, Any, Any]:
    pairs = enumerate(zip_longest(found, expected), 1)
    last = (len(expected) + 1, None, None)
    return next(((number, has, needs) for number, (has, needs) in pairs if has != needs), last)
