"""The command ``hard make``: build an instance, and write both its files or neither."""

import os
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from otsolve.formats.dimacs import Formula, parse_formula
from otsolve.formats.files import FilePath, check_target, name_of, naming, read_text
from otsolve.formats.triples import Triples, parse_triples
from otsolve.formats.writers.table_rows import otsoft_text
from otsolve.hardness.instances import Instance
from otsolve.hardness.manifests import MANIFEST, PROBLEM, manifest_of, manifest_text
from otsolve.hardness.random_sources import ItemType, RandomSource, Solvability
from otsolve.hardness.reductions import TargetName
from otsolve.runtime.limits import checkpoint, limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import option


def make(
    *,
    triples: FilePath | Iterable[Sequence[str]] | None = None,
    cnf: FilePath | Iterable[Iterable[int]] | None = None,
    random: tuple[int, int] | None = None,
    of: ItemType | None = None,
    kind: Solvability | None = None,
    seed: int | None = None,
    to: TargetName = "mu",
    output: FilePath | None = None,
    force: bool = False,
    encoding: str | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Instance:
    """Reduce Cyclic Ordering [1]_ or satisfiability to a problem of restrictive ranking.

    Parameters
    ----------
    triples : path, or triples of names
        A Cyclic Ordering problem.
    cnf : path of a DIMACS file, or clauses of integer literals
        A formula in conjunctive normal form.
    random : (int, int)
        The numbers of elements and triples, or of variables and clauses. Give just one of
        ``triples``, ``cnf`` and ``random``.
    of : {"triples", "clauses"}
        What a random source is made of; by default triples.
    kind : {"planted", "unsolvable", "free"}
        Whether a random source has a solution (the default), has none, or is left to chance.
    seed : int, optional
        The same seed gives the same files. Without one, a seed is drawn and recorded.
    to : {"mu", "language", "minimal"}
        The least μ_PT, the smallest inventory, or an inclusion-minimal inventory.
    output : path, optional
        A folder for ``problem.txt``, in OTSoft's format, and ``manifest.json``.
    force : bool
        Replace those two files if they are there already and differ.
    encoding : str, optional
        The source file's text encoding.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes.

    Returns
    -------
    Instance
        Some ranking fits its ``tableaux`` within its ``threshold`` exactly if the source has a
        solution.

    Raises
    ------
    InputError
        If the source cannot be read, the problem would be too large, or a file is in the way.

    Examples
    --------
    >>> instance = make(cnf=[[1, -2, 3]])
    >>> len(instance.tableaux.constraints), instance.threshold
    (185, 1550)

    References
    ----------
    .. [1] Zvi Galil and Nimrod Megiddo (1977). Cyclic ordering is NP-complete. Theoretical
       Computer Science 5.
    """
    if [triples, cnf, random].count(None) != 2:
        raise InputError(
            f"give one source: {option('triples')}, {option('cnf')} or {option('random')}"
        )
    if random is None and (of or kind):
        raise InputError(f"{option('of')} and {option('kind')} need {option('random')}")
    if output in ("", "-"):
        raise InputError(f"the output must be a folder, as there are two files, not {output!r}")
    paths = [source for source in (triples, cnf) if isinstance(source, str | os.PathLike)]
    with limits(time_limit, memory_limit):
        with naming("".join(map(name_of, paths))):
            origin: Formula | Triples | RandomSource
            if random is not None:
                seed = secrets.randbits(32) if seed is None else seed
                origin = RandomSource(*random, of or "triples", kind or "planted", seed)
            elif paths:
                parse = parse_formula if triples is None else parse_triples
                origin = parse(read_text(paths[0], encoding))
            else:
                origin = _from_objects(triples, cnf)
            instance = Instance(origin, to)
        if output is None:
            return instance
        files = {
            PROBLEM: otsoft_text(instance.tableaux).encode(),
            MANIFEST: manifest_text(manifest_of(instance)).encode(),
        }
        _store(files, Path(output), force, paths)
    return replace(instance, folder=os.fspath(output))


def _from_objects(triples: Any, cnf: Any) -> Formula | Triples:
    try:
        return Formula.from_clauses(cnf) if triples is None else Triples.from_names(triples)
    except TypeError:
        raise InputError("triples are lists of names, and clauses lists of integers") from None


def _store(files: dict[str, bytes], folder: Path, force: bool, inputs: Sequence[FilePath]) -> None:
    """Write the files in a temporary folder, and move them into place once all are complete."""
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
