"""The ``audit`` command: are these tableaux counted right, and complete?"""

from typing import Any

from otsolve.api.command import command
from otsolve.core.problems import Variation
from otsolve.formats.claims.claim_sources import ClaimSource, read_ranking
from otsolve.formats.files import naming
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import Source, load
from otsolve.formats.reading import open_source
from otsolve.systems.feature_typologies import FeatureSystem
from otsolve.utils.errors import InputError
from otsolve.verification.audits import Audit, audit_tableaux


@command
def audit(
    source: Source,
    system: Source,
    *,
    ranking: "ClaimSource | None" = None,
    variation: Variation = "top",
    **options: Any,
) -> Audit:
    """Recount every cell of some tableaux by a system, and list the contenders that they lack.

    Of several winners, the most frequent is kept unless ``variation`` says otherwise.

    Parameters
    ----------
    source : path, Tableaux or table
        The tableaux.
    system : path or System
        Defines each of their constraints, under the same name or in the same position.
    ranking : Ranking, text or path, optional
        The missing contenders that beat an observed winner under it are listed first. By
        default it is the file's own ranking values if they fit, or else what :func:`solve` finds.

    Returns
    -------
    Audit

    Examples
    --------
    >>> from otsolve import example
    >>> typed = {"tad": {"☞ tad": {"*Lar": 1, "IdLar": 0}, "dad": {"*Lar": 1, "IdLar": 1}}}
    >>> found = audit(typed, example("lombardi-system"))
    >>> found.miscounts
    (Miscount(input='tad', candidate='dad', constraint='*Lar', found=1, expected=2),)
    >>> [each.candidate for each in found.missing], found.consistent
    (['tat'], True)
    """
    opened = open_source(system)
    if not is_system(content := opened.content):
        raise InputError("this is not a system", file=opened.file)
    definitions = content.system if isinstance(content, FeatureSystem) else content
    problem = load(source, variation=variation, **options)
    chosen = None if ranking is None else read_ranking(ranking, problem.constraints)
    with naming(problem.file):
        return audit_tableaux(problem, definitions, chosen)
