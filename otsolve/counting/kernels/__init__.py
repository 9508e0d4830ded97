"""Compiled kernels that count rankings and draw them uniformly.

They run the recursion of Riggle (2010), "Sampling Rankings", (9): the count is a sum over the
constraints that can come first. As in :mod:`~otsolve.counting.densities`, each element has a time
between 0 and 1.

- A *source* is an element that is L in no row, and that the search does not branch on.
- A *state* is a connected set of unplaced elements. Its *value* is a polynomial in t: the
  probability that its rows hold and that all its elements but the sources come after t.
- A *step* places one element that is not a source, with the sources that must precede it. The
  rest splits into smaller states, and the product of their values is the step's *term*.

A state's value is the integral from t to 1 of the sum of its steps' terms. For the row WL with no
sources, the only step places the W and leaves the L, whose value is 1 − t. The integral is
(1 − t)²/2, which at t = 0 is the r-volume, 1/2.

Polynomials have terms tʲ (1 − t)ⁿ⁻ʲ, so multiplying by t only shifts the coefficients, and
multiplying by 1 − t leaves them as they are. They are stored end to end in one array, the *arena*,
each as its number of coefficients and then each coefficient's residues.

The arguments ``width`` and ``like`` only tell Numba how wide a set is: ``width`` is a tuple with an
item for each word, and ``like`` is a set of that width, usually the empty one.
"""

from pathlib import Path

from otsolve.runtime import wide_words
from otsolve.runtime.jit import Compiler

_compiler = Compiler([*Path(__file__).parent.glob("*.py"), Path(wide_words.__file__)])
kernel, bare_kernel, inlined = _compiler.kernel, _compiler.bare_kernel, _compiler.inlined
