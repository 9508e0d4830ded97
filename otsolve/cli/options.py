"""The options that commands share, and the wrapper that runs a command."""

import functools
from collections.abc import Callable
from typing import Any

import click

import otsolve

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_POSITIVE = click.FloatRange(min=0, min_open=True)


def _stacked(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda f, add: add(f), reversed(decorators), function)


faith = click.option(
    "--faith",
    metavar="NAME",
    multiple=True,
    help="Declare the faithfulness constraints, by name or by a prefix such as 'id*'. Repeatable.",
)
given = click.option(
    "--given",
    metavar="TEXT_OR_FILE",
    multiple=True,
    help='Consider only rankings with "A >> B", or with a file\'s ERCs or a priori rankings.',
)
variation = click.option(
    "--variation",
    type=click.Choice(["refuse", "top", "skip"]),
    default="refuse",
    help="Where an input has several winners, keep the most frequent or leave the input out.",
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="Seed for the random choices."
)


def _roles(context: click.Context, _: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """The values of ``--column`` as a mapping from each role to its column."""
    columns: dict[str, str] = {}
    for text in texts:
        role, _equals, column = map(str.strip, text.partition("="))
        if not role or not column:
            raise click.BadParameter(f"{text!r} is not ROLE=COLUMN, as in input=UR")
        if columns.setdefault(role.lower(), column) != column:
            raise click.BadParameter(f"{role} is given two columns")
    return columns


READING = {
    "winners": click.option("--winners", metavar="FILE", help="Observed pairs, as from Praat."),
    "classes": click.option("--classes", metavar="FILE", help="Rows of a name and then F or M."),
    "sheet": click.option(
        "--sheet", metavar="NAME", help="A sheet, a table's number, or a Praat object."
    ),
    "sign": click.option(
        "--sign", type=click.Choice(["positive", "negative"]), help="The sign of a violation."
    ),
    "encoding": click.option("--encoding", metavar="NAME", help="A text encoding, as cp1250."),
    "column": click.option(
        "--column",
        metavar="ROLE=COLUMN",
        multiple=True,
        callback=_roles,
        help="The title or number of the input, output, hidden or frequency column. Repeatable.",
    ),
    "ignore": click.option(
        "--ignore", metavar="COLUMN", multiple=True, help="Leave out a column. Repeatable."
    ),
}


def source(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE, ``-e`` and the reading options; the function gets them as ``source``."""

    @click.argument("file", required=False, type=click.Path(allow_dash=True))
    @click.option("-e", "--erc", metavar="ROW", multiple=True, help="An ERC, in place of FILE.")
    @_stacked(*READING.values())
    @functools.wraps(function)
    def with_source(file: str | None, erc: tuple[str, ...], **rest: Any) -> Any:
        if (file is None) == (not erc):
            raise click.UsageError("give either FILE or ERCs with -e")
        reading = {name: rest.pop(name) for name in READING}
        data = otsolve.read(erc if file is None else file, **reading)
        return function(source=data, **rest)

    return with_source


def answer(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the output and limit options; print the result and exit with its code.

    Goes directly under ``click.command``, so that reading counts against the limits too.
    """

    @functools.wraps(function)
    def answering(
        as_json: bool,
        medium: str,
        time_limit: float | None,
        memory_limit: float | None,
        **rest: Any,
    ) -> None:
        from otsolve.cli.running import run  # --help has no need of it

        run(lambda: function(**rest), "json" if as_json else medium, time_limit, memory_limit)

    # click lists options in reverse order of attachment, and these belong last.
    own = vars(answering).pop("__click_params__", [])
    _stacked(
        click.option("--time-limit", type=_POSITIVE, metavar="SECONDS", help="Stop after so long."),
        click.option("--memory-limit", type=_POSITIVE, metavar="GB", help="Stop at this size."),
        click.option(
            "--format",
            "medium",
            type=click.Choice(["text", "markdown", "latex", "html"]),
            default="text",
            help="How to write the summary.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead."),
    )(answering)
    vars(answering)["__click_params__"] += own
    return answering
