"""Limits, progress, threads and processes, and all that touches Numba's internals or LLVM."""
