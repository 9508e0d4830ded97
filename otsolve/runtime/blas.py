"""Keep NumPy's matrix products on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A fit makes many small products, for which threads cost far more on a busy machine."""
    with threadpool_limits(1, "blas"):
        yield
