"""The ``convert`` command: write data in another program's format."""

import logging
from typing import Unpack

from otsolve.api.remarks import with_remarks
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.core.rankings import Ranking
from otsolve.formats.files import FilePath, check_target, write_file
from otsolve.formats.loading import Faith, Given, ReadOptions, Source, load
from otsolve.formats.writers.conversion import Conversion, Format, convert_problem


def convert(
    source: Source,
    output: FilePath,
    *,
    to: Format | None = None,
    ranking: Ranking | str | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Conversion:
    """Write the same data for another program.

    The file is written whole or not at all, and never over a file that was read.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or table
        Anything that :func:`read` takes.
    output : path
        The file to write, or ``"-"`` for standard output.
    to : str, optional
        ``otsoft``, ``maxent``, ``xlsx``, ``otworkplace``, ``praat``, ``pairs``, ``collection``,
        ``erc``, ``apriori`` or ``dimacs``. By default the suffix of ``output`` decides.
    ranking : Ranking or str, optional
        The ranking that a Praat grammar is to have; by default one that fits, if any does.
    faith, given, variation, time_limit, memory_limit
        As for every command. Tableaux keep all their frequencies unless ``variation`` is set.
    **reading
        The options of :func:`read`.

    Returns
    -------
    Conversion
        Its ``notes`` name whatever the format cannot hold.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     convert(["WeeL", "WLWL"], f"{folder}/riggle.cnf").format
    'dimacs'
    """
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation, **reading)
        check_target(output, problem.data.paths)
        conversion, content = convert_problem(problem, output, to, ranking)
        uses_winners = conversion.format in ("erc", "dimacs") or problem.variation != "refuse"
        conversion = with_remarks(conversion, problem, uses_winners=uses_winners)
        write_file(output, content, problem.data.paths)
    return conversion


def write(
    data: Source,
    path: FilePath,
    *,
    to: Format | None = None,
    ranking: Ranking | str | None = None,
    **reading: Unpack[ReadOptions],
) -> Conversion:
    """Save tableaux or ERCs as :func:`convert` does, and log a warning for each of its notes.

    Parameters
    ----------
    data : Tableaux, ERCSet, path or table
        Anything that :func:`read` takes.
    path : path
        The file to write.
    to, ranking, **reading
        As for :func:`convert`.

    Returns
    -------
    Conversion
        The path and format of the file.

    Examples
    --------
    >>> import otsolve, tempfile
    >>> ercs = otsolve.ERCSet(["WeL", "eWL"], ["Max", "Dep", "NoCoda"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     otsolve.read(write(ercs, f"{folder}/codas.xlsx").path) == ercs
    True
    """
    conversion = convert(data, path, to=to, ranking=ranking, **reading)
    for note in conversion.notes:
        logging.getLogger("otsolve").warning("%s: %s", conversion.path, note)
    return conversion
