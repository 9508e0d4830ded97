"""The options that commands share, and the decorator that makes a command."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any, NoReturn

import click
from click.core import ParameterSource

import otsolve

Decorator = Callable[[Any], Any]

FILE = click.Path(allow_dash=True)
POSITIVE = click.FloatRange(min=0, min_open=True)


def to_try(lines: str) -> str:
    r"""Command lines as a paragraph that Click leaves unwrapped.

    They have no ``&&``, and pipe only ASCII, so that they work in every version of PowerShell.

    >>> to_try("otsolve example -o all\notsolve solve all/dutch.txt").splitlines()[1:]
    ['Try: otsolve example -o all', '     otsolve solve all/dutch.txt']
    """
    return "\b\nTry: " + lines.replace("\n", "\n     ")


class TheoryName(click.types.StringParamType):
    """The name of a theory that answers a question. The theories are loaded only to list them."""

    def __init__(self, question: Any) -> None:
        self._question = question

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(each.value for each in self.shell_complete(ctx, param, ''))}]"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        from otsolve.theories.theory import theories_for

        names = [name for theory in theories_for(self._question) for name in theory.spellings()]
        return click.Choice(names).shell_complete(ctx, param, incomplete)


def framework(question: str, help: str) -> Decorator:
    """The option that chooses among the theories that answer a question, such as ``solve``."""
    return click.option("--framework", type=TheoryName(question), help=help)


def switch(flag: str, help: str) -> Decorator:
    """An option that takes no value."""
    return click.option(flag, is_flag=True, help=help)


def value(flag: str, metavar: str, help: str, **settings: Any) -> Decorator:
    """An option that takes one value, which the help calls ``metavar``."""
    return click.option(flag, metavar=metavar, help=help, **settings)


def choice(flag: str, choices: Sequence[str], help: str) -> Decorator:
    """An option that takes one of a few words."""
    return click.option(flag, type=click.Choice(choices), help=help)


def number(flag: str, help: str, least: int = 1) -> Decorator:
    """An option that takes a whole number."""
    return click.option(flag, type=click.IntRange(min=least), metavar="N", help=help)


def repeatable(*names: str, help: str, **settings: Any) -> Decorator:
    """An option that can be given several times."""
    return click.option(*names, multiple=True, help=f"{help} Repeatable.", **settings)


def output(help: str, metavar: str = "OUT", required: bool = False) -> Decorator:
    """The option that names a file to write."""
    return click.option("-o", "--output", metavar=metavar, required=required, help=help)


def by_constraint(flag: str, metavar: str, kind: type, help: str) -> Decorator:
    """An option whose values, such as ``10`` and ``Max=2``, become numbers by name.

    Where ``metavar`` has ``[NAME=]``, a number without a name has the key ``*``, and comes first.
    """

    def numbers(context: click.Context, _: click.Parameter, texts: tuple[str, ...]) -> Any:
        if "[NAME=]" not in metavar and not all(text.rpartition("=")[0] for text in texts):
            raise click.BadParameter(f"write {metavar}")
        pairs = (text.rpartition("=") for text in sorted(texts, key=lambda text: "=" in text))
        convert = click.types.convert_type(kind)
        return {name.strip() or "*": convert(number) for name, _equals, number in pairs}

    return repeatable(flag, metavar=metavar, callback=numbers, help=help)


def source(metavar: str, required: bool = True) -> Decorator:
    """The argument that names the file to read."""
    return click.argument("source", metavar=metavar, required=required, type=FILE)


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


FAITH = repeatable(
    "--faith",
    metavar="NAME",
    help='Name the faithfulness constraints: one, a prefix such as "id*", or none. '
    "By default their names and the data decide.",
)
VARIATION = choice(
    "--variation",
    ["refuse", "top", "skip"],
    "Where an input has several winners: stop (the default), keep the most frequent, or leave "
    "the input out.",
)
ANALYSIS = value(
    "--analysis",
    "N",
    "With hidden structure, use only the Nth way to parse the data, as count numbers them.",
    type=int,
)
OBJECTIVE = choice(
    "--objective",
    ["specific", "mu", "language"],
    "What a restrictive ranking minimises. mu: μ_PT, the pairs of a faithfulness constraint above "
    "a markedness constraint. specific: the same, but general faithfulness also counts for its "
    "specific versions. language: the forms that surface. By default the data decide.",
)
SEED = number("--seed", "The same seed repeats the same random choices.", least=0)
GENERATING = (
    repeatable(
        "--input",
        "inputs",
        metavar="FORM",
        help="An input for a system: a .toml file that defines Gen and the constraints.",
    ),
    value(
        "--words",
        "FILE",
        "For a system: the forms heard, or rows of input, output and perhaps frequency.",
    ),
    number("--length", "For a system: add every input of 1 to N segments."),
)
ENCODING = value("--encoding", "NAME", "The text encoding, such as cp1250.")
TABLE = (
    value("--sheet", "NAME", "The sheet, table or Praat object to read."),
    repeatable(
        "--column",
        metavar="ROLE=COLUMN",
        callback=_roles,
        help="Give a column, by title or number, its role, as in input=UR. The roles are input, "
        "output, hidden, frequency and constraint.",
    ),
    repeatable("--ignore", metavar="COLUMN", help="Leave out a column."),
)
READING = (
    *GENERATING,
    value(
        "--winners",
        "FILE",
        "Observed outputs: a list of forms, rows of input, output and frequency, or a Praat "
        "PairDistribution.",
    ),
    value(
        "--classes", "FILE", "Rows of a constraint's name, then F (faithfulness) or M (markedness)."
    ),
    choice("--sign", ["positive", "negative"], "Whether the file writes a violation as 1 or -1."),
    ENCODING,
    *TABLE,
    switch(
        "--overt",
        "Let any parse (such as a footing) of an observed form win, not just the marked one.",
    ),
    repeatable(
        "--given",
        metavar="TEXT_OR_FILE",
        help='Consider only rankings that have "A >> B", or that obey the rankings or the rows of '
        "W and L in a file.",
    ),
)
SOURCE = (
    source("[FILE]", required=False),
    repeatable(
        "-e",
        "--erc",
        metavar="ROW",
        help="In place of FILE, an elementary ranking condition (ERC) such as WeL. It has a letter "
        "for each constraint: W if it prefers the winner, L if the loser, e if neither.",
    ),
    *READING,
)
_LIMITS_AND_OUTPUT = (
    value("--time-limit", "SECONDS", "Stop after so long.", type=POSITIVE),
    value("--memory-limit", "GB", "Stop at so much memory.", type=POSITIVE),
    choice("--format", ["text", "markdown", "latex", "html"], "How to write the summary."),
    switch("--json", "Print one JSON object instead."),
)


def command(*shared: Decorator, example: str) -> Callable[[Callable[..., Any]], click.Command]:
    """Make a command of a function that returns a result.

    The function gets only the options that were typed, so every default is that of the Python
    API. ``shared`` options are listed after its own, and ``example`` ends the help. A function
    with no parameters only gives the help: the work is done by its namesake in ``otsolve``.
    """

    def build(function: Callable[..., Any]) -> click.Command:
        made = click.command(cls=_Command, epilog=to_try(example))(function)
        for add_option in (*shared, *_LIMITS_AND_OUTPUT):
            add_option(made)
            if any(earlier.name == made.params[-1].name for earlier in made.params[:-1]):
                made.params.pop()  # The command has its own version of this option.
        return made

    return build


class _Command(click.Command):
    """A command that runs under the limits, prints its result and exits with its code."""

    callback: Callable[..., Any]

    def invoke(self, ctx: click.Context) -> NoReturn:
        from otsolve.cli.running import run  # --help has no need of it.

        typed = {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT
        }
        if "erc" in ctx.params and ("erc" in typed) == ("source" in typed):
            ctx.fail("give either FILE or ERCs with -e")
        if "erc" in typed:
            typed["source"] = typed.pop("erc")
        if "json" in typed and "format" in typed:
            ctx.fail("give --json or --format, not both")
        format = typed.pop("format", "text")
        medium = "json" if typed.pop("json", False) else format
        limits = typed.pop("time_limit", None), typed.pop("memory_limit", None)

        def work() -> Any:  # The limits apply to importing it too.
            has_body = signature(self.callback).parameters
            return (self.callback if has_body else getattr(otsolve, str(self.name)))(**typed)

        run(work, medium, *limits)
