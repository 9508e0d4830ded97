"""Names for the kinds of NumPy array that engines pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Words = NDArray[np.uint64]
"""Sets as 64-bit words, with a bit for each member."""
