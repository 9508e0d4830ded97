"""The independent check on a count: the models of the CNF, enumerated or counted by Ganak."""

import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from itertools import pairwise
from math import factorial
from tempfile import TemporaryFile

import psutil

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import bytes_left, checkpoint
from otsolve.encoding.cnf import OrderEncoding, dimacs
from otsolve.encoding.sat import Satisfier

_MOST_MODELS_BEFORE_GANAK = 2000
_GANAK = """
import sys, pyganak
lines = [line.split() for line in sys.stdin if not line.startswith("c")]
counter = pyganak.Counter()
counter.new_vars(int(lines[0][2]))
counter.add_clauses([[int(literal) for literal in line[:-1]] for line in lines[1:]])
print(hex(counter.count()))
"""


def count_models(ercs: ERCSet) -> int:
    """The number of rankings that satisfy every row, by SAT solving alone.

    Few models are enumerated. Many go to the #SAT counter Ganak, if ``pyganak`` is installed.

    >>> count_models(ERCSet(["WeeL", "WLWL"]))
    9
    """
    marked = ercs.informative().without_idle_columns()
    models = _enumerated(marked, _MOST_MODELS_BEFORE_GANAK if find_spec("pyganak") else None)
    if models is None:
        models = _by_ganak(marked)
    return models * (factorial(ercs.size) // factorial(marked.size))


def _enumerated(ercs: ERCSet, most: int | None) -> int | None:
    encoding = OrderEncoding(ercs.size)
    satisfier = Satisfier(encoding.formula(ercs))
    models = 0
    while (model := satisfier.model()) is not None:
        if models == most:
            return None
        models += 1
        checkpoint(f"Enumerating models: {models:,}")
        satisfier.add([encoding.above(low, high) for high, low in pairwise(encoding.order(model))])
    return models


def _by_ganak(ercs: ERCSet) -> int:
    """In a process of its own, since Ganak cannot be asked to stop."""
    with TemporaryFile() as formula:
        formula.write(dimacs(ercs).encode())
        formula.seek(0)
        command = [sys.executable, "-P", "-c", _GANAK]
        with psutil.Popen(
            command, stdin=formula, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as ganak:
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        output, _ = ganak.communicate(timeout=0.1)
                        break
                    checkpoint("Counting models with Ganak")
                    if ganak.memory_info().rss > bytes_left():
                        raise Stopped(Stop.MEMORY)
            finally:
                with suppress(psutil.NoSuchProcess):
                    ganak.kill()
    checkpoint()
    if ganak.returncode:
        raise Stopped(Stop.GAVE_UP, "Ganak ended without a count")
    return int(output.split()[-1], 16)
