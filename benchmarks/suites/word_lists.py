"""From a word list to the smallest language: generating a rich base and solving it."""

import json
from collections.abc import Iterator

from benchmarks import measuring
from benchmarks.measuring import Settings
from otsolve.display.blocks import Block, Table
from otsolve.examples import example_path

WORDS = ["ta", "tha", "ada", "atha", "at", "tada", "tatha", "thada", "thatha", "tat", "that"]


def run(settings: Settings) -> Iterator[Block]:
    words, rows = settings.scratch / "heard.txt", []
    words.write_text("\n".join(WORDS))
    for length in (3, 4, 5, 6, 7):
        command = ["solve", example_path("korean-system"), "--words", words, "--length", length]
        timed = measuring.otsolve(*command, "--json", timeout=120)
        answer = json.loads(timed.output)
        assert answer["status"] == "optimal"
        sizes = answer["read"]["inputs"], answer["read"]["candidates"], len(answer["inventory"])
        rows.append([length, *(f"{size:,}" for size in sizes), timed])
    yield Table(
        ["Segments", "Inputs", "Contenders", "Surface forms", "otsolve solve"],
        rows,
        caption="Hayes's eleven Pseudo-Korean words with the bundled system, as a whole command: "
        "the base is generated, solved with proof, and solved again with one segment less.",
    )
