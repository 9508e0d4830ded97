"""The ``otsolve`` program."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module

import click

from otsolve.cli import commands
from otsolve.core.options import as_flags


class _LazyGroup(click.Group):
    """Finds commands by module name, so that running one imports no other."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name}").command


@click.group(
    "otsolve",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Try: otsolve example dutch | otsolve solve -",
)
@click.version_option(package_name="otsolve")
@click.pass_context
def program(context: click.Context) -> None:
    """Exact answers to ranking questions in Optimality Theory.

    Exit codes: 0 answered, 1 the answer is no, 2 bad input, 3 a limit or Ctrl-C came first,
    4 a cross-check disagreed.
    """
    context.with_resource(as_flags())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.set_int_max_str_digits(0)  # 1,600! already has more digits than Python prints by default.
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    try:
        program()
    except SystemExit as end:
        sys.stdout.flush()
        sys.stderr.flush()
        # An abandoned solver thread, or freeing a memo of gigabytes, must not delay the exit.
        os._exit(int(end.code or 0))
