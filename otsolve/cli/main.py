"""The ``otsolve`` program."""

import gc
import io
import os
import pkgutil
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from otsolve.cli import commands
from otsolve.cli.exits import ExitCode, exit_now, on_stop_signals, say
from otsolve.cli.flags import to_try
from otsolve.utils.errors import Stop
from otsolve.utils.options import as_flags


class _LazyGroup(click.Group):
    """Finds commands by module name, so that running one imports no other."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)


@click.group(
    "otsolve",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=to_try("otsolve example dutch -o dutch.txt\notsolve solve dutch.txt"),
)
@click.version_option(package_name="otsolve")
@click.pass_context
def program(context: click.Context) -> None:
    """Exact answers to ranking questions in Optimality Theory.

    Exit codes: 0 answered, 1 the answer is no, 2 bad input, 3 a limit or Ctrl-C came first,
    4 a cross-check disagreed, 5 the output or otsolve itself failed.
    """
    context.with_resource(as_flags())


def main() -> None:
    """Run the command line, and end the process with its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its code page, which has no IPA.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.set_int_max_str_digits(0)  # 1,600! already has more digits than Python prints by default.
    gc.set_threshold(1_000_000)  # Importing and compiling make many objects and little garbage.
    with on_stop_signals(signal.default_int_handler):
        try:
            code = _run_program()
            if sys.stdout:
                sys.stdout.flush()
        except (Exception, KeyboardInterrupt) as error:
            code = _report(error)
        exit_now(code)


def _run_program() -> int:
    """Run the command without click's ``main``, which gives most errors exit code 1.

    On Windows, that would also expand ``--faith "id*"`` into file names.
    """
    try:
        if "_OTSOLVE_COMPLETE" in os.environ:  # A shell is asking for completions.
            program(prog_name="otsolve")
        with program.make_context("otsolve", sys.argv[1:]) as context:
            program.invoke(context)
        return ExitCode.ANSWERED
    except click.exceptions.Exit as end:
        return end.exit_code
    except SystemExit as end:
        return int(end.code or 0)


def _report(error: BaseException) -> ExitCode:
    """Say what went wrong outside a command's own work, and return the exit code for it."""
    if isinstance(error, click.ClickException):
        with suppress(OSError):
            error.show()
        return ExitCode.BAD_INPUT
    if isinstance(error, KeyboardInterrupt | click.Abort | MemoryError):
        reason = Stop.MEMORY if isinstance(error, MemoryError) else Stop.INTERRUPT
        say(f"Stopped: {reason}.")
        return ExitCode.STOPPED
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    if isinstance(error, OSError) and error.strerror:
        say(f"Error: {error.filename or 'could not finish'}: {error.strerror}")
    else:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        say(f"Error: a fault in otsolve; please report it with your file. {cause} ({place})")
    return ExitCode.FAILED
