"""The ``basis`` command: reduce the data to the fewest equivalent ERCs."""

from typing import Unpack

from otsolve.api.command import command
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.logic.basis_results import Basis as Basis
from otsolve.logic.basis_results import basis_of
from otsolve.logic.repairs import REPAIR_SECONDS
from otsolve.utils.options import NonNegative


@command
def basis(
    source: Source,
    *,
    skeletal: bool = False,
    analysis: int | None = None,
    repair_time: NonNegative = REPAIR_SECONDS,
    **options: Unpack[LoadOptions],
) -> Basis:
    """Return the Most Informative Basis of the data, with the pairs that support each row.

    A basis is a smallest set of ERCs that admits exactly the rankings that the data admit.
    Hidden structure can have several analyses, each with a basis of its own. The result then has
    the ERCs that hold under all of them, which may also admit rankings that do not fit.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    skeletal : bool
        Leave out the Ls that follow from other rows. By default every entailed L is kept, which
        gives the most informative basis.
    analysis : int, optional
        Take only this analysis, as :func:`otsolve.count` numbers them.
    repair_time : float
        If no ranking fits, the seconds to spend on finding the fewest winners to give up.

    Returns
    -------
    Basis
        Its ``ercs``, ``readings`` and ``support``, or its ``inconsistency``.

    Examples
    --------
    >>> basis(["WeeeL", "WWWeL", "WLeWL", "WLWWe"]).readings
    ('C1 or C4 ≫ {C2, C5}', 'C1 ≫ C5')

    References
    ----------
    Brasoveanu and Prince (2011), "Ranking and necessity: the Fusional Reduction Algorithm".
    """
    return basis_of(load(source, **options), skeletal, analysis, repair_time)
