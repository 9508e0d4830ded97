import subprocess
import sys

SMALL_PROBLEMS = """
import sys, otsolve
rows = ["WeeeL", "WWWeL", "WLeWL", "WLWWe"]
otsolve.count(rows), otsolve.sample(rows), otsolve.solve(rows, faith=["C1", "C3"], all=True)
print(*sys.modules)
"""


def test_small_problems_import_no_accelerator():
    run = subprocess.run([sys.executable, "-c", SMALL_PROBLEMS], capture_output=True, check=True)
    modules = run.stdout.decode().split()
    assert "otsolve.counting.memo_search" in modules
    assert not [name for name in modules if ".layered" in name or ".beam." in name]
