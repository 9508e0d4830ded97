import importlib.util
import os
import subprocess
import sys
from types import ModuleType

import pytest

from otsolve.runtime.threads import stop_flag

SOURCE = """
from otsolve.runtime.jit import is_set, kernel

@kernel
def answer(stop):
    return 0 if is_set(stop) else 42
"""


def fresh_kernel(path):
    specification = importlib.util.spec_from_file_location("cached_kernel", path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module.answer


def overwritten_code(content):
    at = content.index(b"\x00" * 8) + 64
    return content[:at] + b"\xff" * 200 + content[at + 200 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda content: content[: len(content) // 2]),
        ("nbi", lambda content: b"garbage"),
        ("nbc", lambda content: b""),
        ("nbc", overwritten_code),
    ],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "cached_kernel", ModuleType("cached_kernel"))
    source = tmp_path / "cached_kernel.py"
    source.write_text(SOURCE)
    assert fresh_kernel(source)(stop_flag() + 1) == 0
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for loaded_from_disk in (False, True):
        answer = fresh_kernel(source)
        assert answer(stop_flag()) == 42
        assert bool(answer.stats.cache_hits) == loaded_from_disk


PROGRAM = """
import sys
import numpy as np
from otsolve.runtime.jit import bare_kernel, inlined, kernel

@inlined
def doubled(number):
    return 2 * number

@bare_kernel
def total(numbers):
    return doubled(numbers[0]) + doubled(1)

@kernel
def repeated(number):
    return np.full(2, doubled(number))

print(total(np.array([20])), repeated(3), len(doubled.signatures), "numba.np.linalg" in sys.modules)
"""


def test_a_part_compiles_once_and_a_cached_kernel_loads_without_the_compiler(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    for expected in ("42 [6 6] 1 True", "42 [6 6] 0 False"):
        output = subprocess.check_output([sys.executable, program], env=environment, text=True)
        assert output.strip() == expected


def test_turning_off_the_compiler_is_refused(cases):
    command = [sys.executable, "-m", "otsolve", "typology", cases / "gang.csv"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "unset the variable NUMBA_DISABLE_JIT" in done.stderr
