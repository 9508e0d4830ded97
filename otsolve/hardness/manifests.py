"""Read and write the manifest: an instance's source and threshold, and the role of each part."""

import json
from dataclasses import asdict
from typing import Any

from otsolve.formats.dimacs import Formula
from otsolve.formats.triples import Triples
from otsolve.hardness.instances import Instance
from otsolve.hardness.random_sources import RandomSource
from otsolve.utils.errors import InputError

PROBLEM, MANIFEST = "problem.txt", "manifest.json"

FORMAT = 1
"""Raise this with any change to the manifest, to a reduction, or to what a seed draws."""


def manifest_of(instance: Instance) -> dict[str, Any]:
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


def manifest_text(manifest: dict[str, Any]) -> str:
    """JSON with a line for each triple, column and row."""

    def text(value: Any) -> str:
        if isinstance(value, list):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'  "{k}": {text(v)}' for k, v in manifest.items()) + "\n}\n"


def parse_manifest(text: str) -> tuple[Instance, dict[str, Any]]:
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
        return Instance(_origin(manifest), manifest["to"]), manifest
    except KeyError as missing:
        raise InputError(f"the field {missing} is missing") from None
    except TypeError:
        raise InputError("the source is not as 'otsolve hard make' wrote it") from None


def _origin(manifest: dict[str, Any]) -> Formula | Triples | RandomSource:
    if manifest["random"] is not None:
        return RandomSource(**manifest["random"])
    if (formula := manifest["formula"]) is not None:
        return Formula.from_clauses(formula["clauses"], formula["variables"])
    return Triples.from_names(manifest["triples"], manifest["elements"])
