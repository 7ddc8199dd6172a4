"""Running the doctor's, the gates' or the monitors' collection in this process."""

import os

import pytest

from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates import content

from .report import Printer

PLUGINS = ("hub_checks.plugin", "hub_checks.checks.collection", "hub_checks.checks.report")
# The last one ends each run by collecting garbage, for a tenth of its time.
UNUSED_PLUGINS = ("doctest", "unittest", "pastebin", "faulthandler", "unraisableexception")
XDIST_OPTIONS = ("-n", "--numprocesses", "--dist", "--maxprocesses", "--tx")
INHERITED = ("PYTEST_", "PYTHONPATH", "PYTHONHOME")
# The exit code, and each check's line as data.
Result = tuple[int, list[dict[str, str]]]


def run_doctor(hub: Hub, pytest_args: list[str], offline: bool) -> Result:
    printer = Printer()
    # With *.py alone, pytest would rewrite the asserts of every library that is imported.
    options = ["--hub-doctor", *(["--hub-offline"] if offline else []), "-opython_files=checks/*.py"]
    return _run(hub, [*options, *pytest_args], printer), printer.rows


def run_monitors(hub: Hub, pytest_args: list[str], monitors: object) -> int:
    # Not captured, since each monitor's process has pipes of its own.
    options = ["--hub-monitors", "--noconftest", "--capture=no", "-opython_files=monitor_*.py", "-oaddopts="]
    # pytest would otherwise shorten long values, and half a secret is not recognised.
    options.append("-overbosity_assertions=2")
    return _run(hub, [*options, f"-p{__package__}.monitors.fixtures", *pytest_args], monitors)


def run_gates(hub: Hub, pytest_args: list[str], is_push: bool = False) -> Result:
    """Run the gates. No file of the hub has a say, and exit code 0 needs each to have run and passed."""
    sealed = ["--noconftest", "-oaddopts=", "-opythonpath=", "--assert=plain"]
    quiet = ["-qq"] if is_push else []
    printer = Printer(only_failures=is_push)
    code, rows = _run(hub, ["--hub-gates", *sealed, *quiet, *pytest_args], printer), printer.rows
    gates = [
        content.SECRETS,
        content.SIZE,
        content.PATHS,
        content.MARKERS,
        *([content.HISTORY, "destination"] if is_push else []),
    ]
    passed = {row["check"] for row in rows if row["status"] == "passed"}
    if code == 0 and (missing := [gate for gate in gates if f"test_{gate}" not in passed]):
        print(f"Unknown: these gates did not run: {', '.join(missing)}")
        code = 3
    return code, rows


def _run(hub: Hub, pytest_args: list[str], plugin: object) -> int:
    # What the caller's own pytest was set up with must not change the verdict.
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # xdist's workers are new interpreters.
    os.environ["PYTHONPATH"] = hub.path(".hub")
    plugins = [*PLUGINS, *(f"no:{name}" for name in UNUSED_PLUGINS)]
    if any(word.startswith(XDIST_OPTIONS) for word in pytest_args):
        plugins.append("xdist.plugin")
    arguments = [
        *(f"-p{name}" for name in plugins),
        "-c",
        hub.path("pytest.ini"),
        "--continue-on-collection-errors",
        "-oconsole_output_style=classic",
        "-q",
        "--tb=no",
        "-rN",
        # Ours are imported already, and so cannot be rewritten; they hold no asserts.
        "-Wignore::pytest.PytestAssertRewriteWarning",
        # Given no path, pytest would load the conftest.py of whatever project it was started in.
        os.path.dirname(__file__),
        *pytest_args,
    ]
    codes = {pytest.ExitCode.OK: 0, pytest.ExitCode.TESTS_FAILED: 1, pytest.ExitCode.USAGE_ERROR: 2}
    return codes.get(pytest.ExitCode(pytest.main(arguments, plugins=[plugin])), 3)
