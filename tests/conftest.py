import json
import os
from math import inf
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from otsolve.cli import running
from otsolve.cli.main import program

# Seeded, and without a deadline because a kernel's first call compiles it.
settings.register_profile(
    "otsolve",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("otsolve")

SHARED = Path(__file__).parents[2] / "shared"


class NoSkips:
    """Turns every skip into a failure, so that CI cannot pass by leaving tests out."""

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        if report.skipped:
            report.outcome, report.longrepr = "failed", f"must not skip: {report.longrepr[2]}"
        return report


def pytest_configure(config):
    if os.environ.get("OTSOLVE_NO_SKIPS"):
        config.pluginmanager.register(NoSkips())


@pytest.fixture(autouse=True, scope="session")
def no_progress_lines():
    """What a command prints must not depend on the speed of the machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "_SECONDS_BETWEEN_LOG_LINES", inf)
        yield


@pytest.fixture
def shared():
    """The reference folder beside the checkout, whose published files are not ours to ship."""
    if not SHARED.is_dir():
        pytest.skip("no ../shared folder")
    return SHARED


@pytest.fixture
def cli():
    """Run the command line and check its exit code; parse the output if it is JSON."""

    def run(*arguments, code=0, stdin=None):
        arguments = [str(argument) for argument in arguments]
        outcome = CliRunner().invoke(program, arguments, input=stdin, catch_exceptions=False)
        assert outcome.exit_code == code, outcome.output
        return json.loads(outcome.stdout) if "--json" in arguments and code != 2 else outcome

    return run


@pytest.fixture
def cases():
    """Small inputs of the kinds that are easy to get wrong."""
    return Path(__file__).parent / "cases"
