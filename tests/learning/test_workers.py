"""However ``simulate`` ends, it leaves no process and no temporary file."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from otsolve.runtime.limits import cores

pytestmark = pytest.mark.skipif(cores() < 2, reason="needs two cores")
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send this signal")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("name", "send"),
    [
        pytest.param("SIGTERM", psutil.Popen.terminate, marks=posix_only),
        pytest.param("SIGHUP", lambda job: os.killpg(job.pid, signal.SIGHUP), marks=posix_only),
        ("SIGKILL", psutil.Popen.kill),
    ],
)
def test_a_signal_leaves_nothing_behind(tmp_path, name, send):
    (temporary := tmp_path / "temporary").mkdir()
    journal, output = tmp_path / "journal", tmp_path / "output"
    options = ["-l", "edcd", "-k", "12", "--trials", "1000000", "--workers", "2", "--json"]
    with output.open("w") as stream:
        parent = psutil.Popen(
            [sys.executable, "-m", "otsolve", "simulate", *options, "--journal", journal],
            stdout=stream,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": str(temporary)},
            start_new_session=True,
        )
    children = []
    try:
        wait_until(lambda: len(parent.children(recursive=True)) > 2)
        size = journal.stat().st_size
        wait_until(lambda: journal.stat().st_size > size)
        children = parent.children(recursive=True)
        send(parent)
        code = parent.wait(120)
        wait_until(lambda: not any(map(is_alive, children)))
    finally:
        for process in [parent, *children]:
            with suppress(psutil.Error):
                process.kill()
    assert not list(temporary.iterdir())
    assert not list(Path("/dev/shm").glob(f"*loky-{parent.pid}-*"))
    if name != "SIGKILL":
        answer = json.loads(output.read_text())
        assert (code, answer["stopped"]) == (3, "interrupted")
        assert answer["results"][0]["trials"] == len(journal.read_text().splitlines()) - 1
