"""In a real Jupyter kernel, results draw themselves and long work shows its progress."""

import re
from pathlib import Path

import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

_PATIENCE_SECONDS = 600


class Notebook:
    def __init__(self, kernel):
        self.kernel, self.client = kernel, kernel.client()
        self.client.start_channels()
        self.client.wait_for_ready(_PATIENCE_SECONDS)

    def run(self, cell, interrupt_at=None):
        """Run a cell and return what it draws, as pairs of a message type and a MIME bundle.

        The stop button is pressed once, when the text ``interrupt_at`` is shown.
        """
        outputs = []

        def collect(message):
            nonlocal interrupt_at
            if (bundle := message["content"].get("data")) is not None:
                outputs.append((message["msg_type"], bundle))
                if interrupt_at and interrupt_at in bundle["text/plain"]:
                    interrupt_at = None
                    self.kernel.interrupt_kernel()

        reply = self.client.execute_interactive(
            cell, output_hook=collect, timeout=_PATIENCE_SECONDS
        )["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return outputs


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    # With no folders to search, the kernel is that of this interpreter.
    kernel = KernelManager(ip="127.0.0.1", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        kernel.start_kernel(cwd=Path(__file__).parents[1])
    try:
        notebook = Notebook(kernel)
        notebook.run("import otsolve; dutch = otsolve.example('dutch')")
        yield notebook
        notebook.client.stop_channels()
    finally:
        kernel.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    ("cell", "kind", "part"),
    [
        ("dutch", "text/html", "bɛt"),
        ("otsolve.solve(dutch)", "text/html", "<table"),
        ("otsolve.show(dutch, otsolve.solve(dutch).ranking)", "text/html", "☞"),
        ("otsolve.graph(dutch)", "text/html", "<svg"),
        ("otsolve.report(dutch)", "text/html", "<iframe"),
        ("otsolve.basis(dutch).to_dataframe()", "text/html", "<table"),
        ("otsolve.graph(dutch).plot()", "image/png", "iVBOR"),
        ("otsolve.typology(dutch).plot()", "image/png", "iVBOR"),
    ],
)
def test_a_result_draws_itself_once(notebook, cell, kind, part):
    (drawing,) = [bundle[kind] for _, bundle in notebook.run(cell) if kind in bundle]
    assert part in drawing


def test_long_work_shows_progress_and_the_stop_button_keeps_its_answer(notebook):
    notebook.run("from benchmarks import families; ercs = families.disjunctive(64, 80, 1)")
    *progress, (_, answer) = notebook.run("otsolve.count(ercs)", interrupt_at="s. Counting")
    kinds, lines = zip(*((kind, bundle["text/plain"]) for kind, bundle in progress), strict=True)
    assert kinds == ("display_data", *["update_display_data"] * (len(kinds) - 1))
    assert all(re.match(r"Working for \d+ s\.", line) for line in lines[:-1])
    assert lines[-1] == ""
    assert "Stopped early (interrupted)" in answer["text/html"]


def test_progress_that_goes_to_a_function_is_not_drawn(notebook):
    cell = """
import time
with otsolve.limits(on_progress=len), otsolve.limits():
    time.sleep(1.5)
"""
    assert notebook.run(cell) == []
