"""The learning functions that take a file, or any other source, and what they read."""

from collections.abc import Iterable

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, name_of, read_bytes
from otsolve.formats.generated.system_files import parse_system
from otsolve.formats.loading import Given, Source, load
from otsolve.learning.compression import decode_winners, encode_winners
from otsolve.systems.feature_typologies import FeatureSystem as FeatureSystem
from otsolve.systems.feature_typologies import Interaction as Interaction
from otsolve.systems.feature_typologies import two_feature_systems as two_feature_systems
from otsolve.utils.errors import InputError


def compress(source: Source, *, given: Given = None) -> ERCSet:
    """Encode the winners of tableaux as at most log₂ k! ERCs, for k constraints.

    They are the rows that the r-volume learner stores in one pass, in that order.

    Parameters
    ----------
    source : Tableaux or path
        Each input must have a winner, and some ranking must give them all.
    given : optional
        Rankings known beforehand. Give the same to :func:`decompress`.

    Returns
    -------
    ERCSet

    Examples
    --------
    >>> from otsolve import Tableau
    >>> marks = [[0, 0, 1], [1, 1, 0]]
    >>> data = Tableaux([Tableau("x", "ab", marks, [0, 1])], "ABC")
    >>> compress(data).texts
    ('LLW',)
    >>> decompress(Tableaux([Tableau("x", "ab", marks)], "ABC"), ["LLW"])[0].observed
    (1,)

    References
    ----------
    Riggle (2010), "Sampling Rankings", footnote 4.
    """
    return encode_winners(load(source, given=given))


def decompress(source: Source, rows: Iterable[ERC | str], *, given: Given = None) -> Tableaux:
    """Recover the winners that :func:`compress` encoded.

    Parameters
    ----------
    source : Tableaux or path
        The tableaux that were compressed. Any winners marked in them are ignored.
    rows : iterable of ERC or str
        The result of :func:`compress`, in its order.
    given : optional
        The rankings that were given to :func:`compress`.

    Returns
    -------
    Tableaux
        With the winners marked. Candidates with equal violations win together.
    """
    return decode_winners(load(source, given=given), rows)


def read_features(path: FilePath, *, encoding: str | None = None) -> FeatureSystem:
    """Read a description of a feature typology, or standard input for ``-``.

    Its keys are the parameters of :class:`FeatureSystem`, and only ``features`` is required::

        features = ["stop", "fric"]
        [interactions]
        Agree = { features = ["stop", "fric"], pattern = ["01", "10"] }

    Parameters
    ----------
    path : path
        A TOML file.
    encoding : str, optional
        As in :func:`otsolve.read`.

    Returns
    -------
    FeatureSystem
    """
    system = parse_system(path, read_bytes(path), encoding)
    if not isinstance(system, FeatureSystem):
        raise InputError("this does not describe a feature typology", file=name_of(path))
    return system
