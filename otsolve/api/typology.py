"""The ``typology`` command: the languages that a constraint set predicts, and their volumes."""

import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from otsolve.api.command import IMAGE_FORMATS, check_output, command, take_load_options
from otsolve.formats.files import FilePath
from otsolve.formats.loading import Source, load
from otsolve.formats.writers.typology_files import TypologyFile, partial_path
from otsolve.theories.theory import ask, theory_named
from otsolve.utils.errors import Stopped
from otsolve.utils.options import Whole

if TYPE_CHECKING:
    from otsolve.languages.from_files import AttestedSource
    from otsolve.languages.typologies import Typology


@command
def typology(
    source: Source,
    *,
    framework: str = "ot",
    output: FilePath | None = None,
    plot: FilePath | None = None,
    attested: "AttestedSource | None" = None,
    seed: Whole | None = None,
    **options: Any,
) -> Any:
    """The languages that rankings give, each with its basis, a ranking and its exact r-volume.

    Up to 200,000 languages are all listed. Of more, only the largest are sought, and the count is a
    lower bound unless it is quick to find. ``exact`` and ``largest_proved`` say what is proved.

    Parameters
    ----------
    source : path or tableaux
        Observed winners play no part. With ``given``, volumes are shares of the rankings left.
    framework : str
        The theory. The options below are OT's. A theory of weights, such as ``hg``, takes only
        ``count_only``, ``top``, ``exhaustive`` and ``output``. Its languages are sought for two
        seconds, unless a time limit is given or the options ask for them all.
    by : {"language", "inventory"}
        Keep languages apart, or gather those that have the same overt forms.
    count_only : bool
        Only count, which is far quicker and need not visit each language.
    top : int, optional
        Keep and show so many of the largest. By default all are kept, or ten of very many.
    exhaustive : bool
        Visit every language however many there are, and keep the largest 200,000 or ``top``.
        ``output``, ``attested`` and ``by="inventory"`` visit them all too.
    language : int, optional
        Show the language with this number in full. ``plot`` then gets its Hasse diagram.
    support : bool
        Find the fewest inputs whose winners tell all the languages apart.
    output : path, optional
        A ``.csv`` or ``.jsonl`` file that gets every language. If the work is stopped, this file
        is left as it was, and what was found goes to a name such as ``all.partial.csv``.
    plot : path, optional
        A ``.svg``, ``.png`` or ``.pdf`` file that gets :meth:`Typology.plot`, on the same terms.
    attested : path or dict, optional
        Frequencies to compare with the volumes: a table, or counts keyed by a tuple of overt forms.
        By default, the frequencies of a lone tableau that has several winners.
    copies : dict, optional
        The number of copies of redundant constraints, by name.
    fit_copies : int, optional
        Use the copies, up to so many of each constraint, that best fit the attested frequencies.
    formulas : bool
        Give the volumes of the ``top`` languages, or 20, as SymPy expressions in the copies.
    seed : int, optional
        For ``fit_copies``, where there are too many choices to try.

    Returns
    -------
    Typology or HarmonicTypology

    Examples
    --------
    >>> import otsolve
    >>> for each in typology(otsolve.example("finnish")).languages:
    ...     print(each.volume, *each.inventory)
    1/2 ruotsi-a suome-a
    1/3 ruotsi-i suome-e
    1/6 ruotsi-a suome-e

    References
    ----------
    Riggle (2010), "Sampling Rankings", §4.1–4.3.
    """
    theory = theory_named(framework, "typology")
    problem = load(source, framework=theory.needs, **take_load_options(options))
    inputs = [*problem.data.paths, *([attested] if isinstance(attested, str | os.PathLike) else [])]
    check_output(output, ("csv", "jsonl"), inputs)
    check_output(plot, IMAGE_FORMATS, inputs)
    if output is not None:
        options["output"] = TypologyFile(output)
    if plot is not None:
        options["plot"] = partial(_plotted, plot)
    if attested is not None:
        from otsolve.languages.from_files import read_attestation  # It imports NetworkX.

        options["attested"] = partial(read_attestation, attested)
    return ask(theory, "typology", problem, options | {"seed": seed})


def _plotted(path: FilePath, result: "Typology") -> "Typology":
    """Save the result's plot, under a partial name if it is unfinished, and return the result."""
    is_finished = not result.stopped or (result.listed == result.count and result.exact)
    try:
        result.plot(path := path if is_finished else partial_path(path))
    except Stopped as stop:
        return replace(result, stopped=stop.reason)._noting(f"No plot was drawn ({stop}).")
    return result if is_finished else result._noting(f"The unfinished plot is in {path}.")
