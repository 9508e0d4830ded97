import compileall
import os
import pkgutil
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import click
import psutil

import otsolve
from benchmarks import suites
from benchmarks.measuring import Settings
from otsolve.display.blocks import Heading
from otsolve.display.media.markdown import lay_out

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]
PATH = click.Path(exists=True, path_type=Path, resolve_path=True)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
@click.option("--shared", type=PATH, default="../shared", help="Holds instances/ and real/.")
@click.option("--linext", type=PATH, help="The linext program.")
@click.option("--lecount", type=PATH, help="The lecount program.")
@click.option("--otsoft-port", type=PATH, help="A driver for the Rust port of OTSoft.")
@click.option("--peer-instances", type=PATH, help="A folder of linext's adjacency matrices.")
@click.option("--maxent-ot", type=PATH, help="An Rscript that has maxent.ot installed.")
@click.option("--grammar-tool", type=PATH, help="Runs the MaxEnt Grammar Tool on IN and OUT.")
def main(names, **paths):
    """Run the named suites, or all, and print their figures as Markdown."""
    compileall.compile_dir(otsolve.__path__[0], quiet=1)  # as pip does when it installs
    memory = psutil.virtual_memory().total / 2**30
    click.echo(f"{os.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}\n")
    for name in names or SUITES:
        click.echo(lay_out([Heading(name)]) + "\n")
        with tempfile.TemporaryDirectory() as scratch:
            settings = Settings(scratch=Path(scratch), **paths)
            for block in import_module(f"benchmarks.suites.{name}").run(settings):
                click.echo(lay_out([block]) + "\n")


if __name__ == "__main__":
    main()
