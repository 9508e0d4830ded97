"""The commands ``hard make`` and ``hard check``, which read and write the files of an instance."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from otsolve.formats.claims.claim_sources import ClaimSource, read_ranking
from otsolve.formats.dimacs import parse_formula
from otsolve.formats.files import FilePath, name_of, naming, read_text
from otsolve.formats.loading import load
from otsolve.formats.manifests import read_instance, write_instance
from otsolve.formats.triples import parse_triples
from otsolve.hardness.checking import InstanceCheck, check_instance
from otsolve.hardness.instances import Instance
from otsolve.hardness.random_sources import ItemType, RandomSource, Solvability
from otsolve.hardness.reductions import TargetName
from otsolve.hardness.sources import Formula, Triples
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

_FAULTS_LISTED = 10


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
        write_instance(instance, Path(output), force, paths)
    return replace(instance, folder=os.fspath(output))


def _from_objects(triples: Any, cnf: Any) -> Formula | Triples:
    try:
        return Formula.from_clauses(cnf) if triples is None else Triples.from_names(triples)
    except TypeError:
        raise InputError("triples are lists of names, and clauses lists of integers") from None


def check(
    instance: Instance | FilePath,
    *,
    claim: "ClaimSource | None" = None,
    seed: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> InstanceCheck:
    """Check that an instance is what its source gives, and that the two have the same answer.

    The source is decided by SAT, and any solution is mapped forward to a ranking. The target is
    decided from its tableaux alone, and a ranking within the threshold is mapped back.

    Parameters
    ----------
    instance : Instance, or the folder that :func:`make` stored one in
    claim : Ranking, ranking text or path, optional
        Another learner's ranking, in any form that :func:`otsolve.verify` takes, to judge in
        place of solving the target. It can prove the answer yes, but never no.
    seed : int, optional
        For the solver.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. At a limit the answer may be ``"unknown"``.

    Returns
    -------
    InstanceCheck
        It is ``refuted`` if the files were changed or the claim does not fit.

    Raises
    ------
    CheckFailed
        If source and target disagree, which would be a fault in otsolve.

    Examples
    --------
    >>> result = check(make(triples=["abc", "acb"]))
    >>> result.source_answer, result.answer
    ('no', 'no')
    """
    with limits(time_limit, memory_limit):
        if not isinstance(instance, Instance):
            instance, differences = read_instance(Path(instance))
            if faults := tuple(islice(differences, _FAULTS_LISTED)):
                return InstanceCheck(instance=instance, faults=faults)
        problem = load(instance.tableaux)
        claimed = None if claim is None else read_ranking(claim, problem.constraints)
        return check_instance(instance, problem, claimed, seed)
