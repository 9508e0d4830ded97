"""Partial orders as the linear-extension counters read them, and those counters' answers."""

import re

import numpy as np

import otsolve
from benchmarks import measuring
from otsolve.utils.bits import from_matrix, members


def read_matrix(path):
    rows = from_matrix(np.loadtxt(path, dtype=int).astype(bool))
    ercs = [otsolve.ERC(1 << high, lows) for high, lows in enumerate(rows) if lows]
    return otsolve.ERCSet(ercs, otsolve.Constraints.numbered(len(rows)))


def write_both(ercs, folder):
    """Write a set as ERC rows, and a partial order as a matrix too; return the two paths."""
    rows, matrix = folder / "rows.txt", np.zeros((ercs.size, ercs.size), int)
    rows.write_text("\n".join(ercs.texts))
    if any(erc.w.bit_count() > 1 for erc in ercs):
        return rows, None
    for erc in ercs:
        matrix[erc.w.bit_length() - 1, list(members(erc.l))] = 1
    np.savetxt(folder / "matrix.txt", matrix, fmt="%d")
    return rows, folder / "matrix.txt"


def linext(program, matrix, algorithm, timeout, error=0.1):
    """The run, and the natural log of the count if it finished."""
    run = measuring.run([program, matrix, algorithm, error, 0.05], timeout, with_errors=True)
    found = re.search(r" LINEXT_LOG_COUNT (\S+)", run.output)
    return run, float(found[1]) if found and run.code == 0 else None
