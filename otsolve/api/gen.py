"""The ``gen`` command: the contenders that a system gives for some inputs."""

from dataclasses import replace
from typing import Unpack

from otsolve.api.command import command
from otsolve.api.convert import convert
from otsolve.core.candidates import ALL
from otsolve.formats.files import FilePath, check_target
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import ReadOptions, Source, load
from otsolve.formats.reading import open_source
from otsolve.formats.writers.conversion import Format
from otsolve.systems.contenders import Contenders
from otsolve.theories.theory import theory_named
from otsolve.utils.errors import InputError
from otsolve.utils.options import option


@command
def gen(
    source: Source,
    *,
    all: bool = False,
    framework: str = "ot",
    output: FilePath | None = None,
    to: Format | None = None,
    **reading: Unpack[ReadOptions],
) -> Contenders:
    """Find the contenders of some inputs: all the candidates that some ranking lets win.

    Parameters
    ----------
    source : path or System
        The system.
    all : bool
        Give every candidate, which needs a finite Gen. ``to="maxent"`` implies it.
    framework : str
        The theory whose candidates to give. With ``hg``, those that some weights let win.
    output, to : optional
        A file to write the tableaux to, and its format, as for :func:`convert`.
    **reading
        ``inputs``, ``words`` and ``length`` choose the inputs, as for :func:`read`.

    Returns
    -------
    Contenders

    Examples
    --------
    >>> from otsolve import example
    >>> sorted(gen(example("lombardi-system"), inputs="tad").tableaux[0].candidates)
    ['tad', 'tat']

    References
    ----------
    Jason Riggle (2004). Generation, recognition, and learning in finite state Optimality Theory.
    """
    theory = theory_named(framework, "grammar")
    if to and output is None:
        raise InputError(f"{option('to')} needs {option('output')}")
    opened = open_source(source, reading)
    if not is_system(opened.content):
        raise InputError("this is not a system, so it generates nothing", file=opened.file)
    if output is not None:
        check_target(output, opened.paths)
    needs = ALL if all or to == "maxent" else theory.needs
    tableaux = load(opened, framework=needs, **reading).tableaux
    found = Contenders(tableaux=tableaux, framework=needs, read=tableaux.read, notes=tableaux.notes)
    if output is None:
        return found
    written = convert(tableaux, output, to=to)
    return replace(found, path=written.path, notes=written.notes)
