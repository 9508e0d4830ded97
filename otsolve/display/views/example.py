"""The list of bundled examples, or the copies made of them."""

from collections.abc import Iterator

from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.examples.catalogue import Catalogue


@describe.register
def _(catalogue: Catalogue) -> Iterator[Block]:
    if catalogue.written:
        yield Facts([("Wrote", path) for path in catalogue.written])
    else:
        yield Table(["Example", "What it is"], list(catalogue.descriptions.items()), labels=2)
        yield "Print one with `otsolve example NAME`, or save it with `-o FILE`."
