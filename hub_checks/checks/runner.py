"""Running the doctor's collection in this process."""

import os

import pytest

from ..core.hub import Hub
from .report import Printer

PLUGINS = ("hub_checks.plugin", "hub_checks.checks.collection", "hub_checks.checks.report")
UNUSED_PLUGINS = ("doctest", "unittest", "pastebin", "faulthandler")
XDIST_OPTIONS = ("-n", "--numprocesses", "--dist", "--maxprocesses", "--tx")


def run_doctor(hub: Hub, pytest_args: list[str], offline: bool) -> tuple[int, list[dict[str, str]]]:
    """Prints a line per check. Returns the exit code and the same lines as data."""
    # What the caller's own pytest was set up with must not change the verdict.
    for name in [
        name for name in os.environ if name.startswith("PYTEST_") or name in ("PYTHONPATH", "PYTHONHOME")
    ]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # xdist's workers are new interpreters.
    os.environ["PYTHONPATH"] = hub.path(".hub")
    plugins = [*PLUGINS, *(f"no:{name}" for name in UNUSED_PLUGINS)]
    if any(word.startswith(XDIST_OPTIONS) for word in pytest_args):
        plugins.append("xdist.plugin")
    arguments = [
        *(f"-p{name}" for name in plugins),
        *(
            "-c",
            hub.path("pytest.ini"),
            "--hub-doctor",
            "--continue-on-collection-errors",
        ),
        *("-o", "python_files=*.py", "-o", "console_output_style=classic", "-q", "--tb=no", "-rN"),
        # Ours are imported already, and so cannot be rewritten; they hold no asserts.
        *("-W", "ignore::pytest.PytestAssertRewriteWarning"),
        *(["--hub-offline"] if offline else []),
        # Given no path, pytest would load the conftest.py of whatever project it was started in.
        os.path.dirname(__file__),
        *pytest_args,
    ]
    printer, codes = Printer(), pytest.ExitCode
    code = pytest.main(arguments, plugins=[printer])
    return {codes.OK: 0, codes.TESTS_FAILED: 1, codes.USAGE_ERROR: 2}.get(codes(code), 3), printer.rows
