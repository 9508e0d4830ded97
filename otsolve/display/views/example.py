"""The list of bundled examples, or the copies made of them."""

from otsolve.api.example import ExampleList
from otsolve.display.blocks import Blocks, Facts, Table, describe


@describe.register
def _(examples: ExampleList) -> Blocks:
    if examples.written:
        yield Facts([("Wrote", path) for path in examples.written])
    else:
        rows = [(each.name, each.description) for each in examples.examples]
        yield Table(["Example", "What it is"], rows, labels=2)
        yield "Print one with `otsolve example NAME`, or save it with `-o FILE`."
        yield (
            "Many are from Jason Riggle's paper \"Sampling Rankings\" (2010) and Giorgio Magri's "
            'handout "The OT online model of the acquisition of phonotactics". The manual\'s page '
            '"Reproducing the two papers" says where.'
        )
