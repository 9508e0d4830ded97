"""Riggle's recursion (9) as compiled kernels: count rankings, and draw them uniformly.

Give each element a time between 0 and 1. A *state* is a connected set of unplaced elements, and
its value is a polynomial in t: the chance that its rows hold while all of it comes after t,
except that its *sources* may come at any time. A *step* places one element that is no source,
with the sources that it waits for. What remains falls into states again, whose values
multiply; the state's value is the integral from t to 1 of the sum over its steps.

Polynomials have terms tʲ (1 − t)ⁿ⁻ʲ, so a plain source that is placed shifts the coefficients
and a plain element that drops out leaves them as they are. In the arena a polynomial is its
number of coefficients, then each coefficient's residues.
"""

from pathlib import Path

from otsolve.core.jit import Compiler

_compiler = Compiler(Path(__file__).parent.glob("*.py"))
kernel, bare_kernel, inlined = _compiler.kernel, _compiler.bare_kernel, _compiler.inlined
