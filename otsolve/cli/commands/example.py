"""The command line of ``otsolve example``."""

from typing import Any

import click

from otsolve.cli import flags


def _names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from otsolve.examples.catalogue import PATHS

    return [name for name in PATHS if name.startswith(typed)]


@click.command(epilog="Try: otsolve example dutch -o dutch.txt")
@click.argument("name", required=False, shell_complete=_names)
@flags.output(
    "Save it as this file, or in this folder. Without NAME, save all. Never replaces a file."
)
@click.option("--json", "as_json", is_flag=True, help="Print the list as one JSON object.")
def example(name: str | None, output: str | None, as_json: bool) -> None:
    """List the bundled examples, or print or save one."""
    from otsolve.api.example import ExampleList, copy_examples
    from otsolve.cli.running import run
    from otsolve.examples.catalogue import example_path
    from otsolve.formats.files import write_file

    def work() -> Any:
        if output is not None and output != "-":
            return copy_examples(name, output)
        if name is None:
            return ExampleList()
        path = example_path(name)
        return ExampleList((path.stem,)) if as_json else write_file("-", path.read_bytes())

    run(work, "json" if as_json else "text", None, None)
