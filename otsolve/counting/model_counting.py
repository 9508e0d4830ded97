"""Count rankings as the models of a CNF formula, as an independent check on the main counter."""

from importlib.util import find_spec
from itertools import pairwise
from math import factorial

from otsolve.core.ercs import ERCSet
from otsolve.encoding.cnf import OrderEncoding, dimacs
from otsolve.encoding.sat import SATSolver
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.processes import run_python
from otsolve.utils.numerals import printable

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
        output = run_python(_GANAK, dimacs(marked).encode(), "Counting models with Ganak")
        models = int(output.split()[-1], 16)
    return printable(models * (factorial(ercs.size) // factorial(marked.size)))


def _enumerated(ercs: ERCSet, most: int | None) -> int | None:
    """Count the models one by one, or return None if there are more than ``most``."""
    encoding = OrderEncoding(ercs.size)
    solver = SATSolver(encoding.formula(ercs))
    models = 0
    while (model := solver.model()) is not None:
        if models == most:
            return None
        models += 1
        checkpoint(f"Enumerating models: {models:,}")
        solver.add([encoding.above(low, high) for high, low in pairwise(encoding.order(model))])
    return models
