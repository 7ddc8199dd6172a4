"""The pytest entry. It needs only pytest, does nothing without a --hub-* flag, and hands over to the hub."""

from __future__ import annotations

import os
import subprocess

import pytest

from .base.hub import enclosing_hub

# Loaded only by the hub's own runtime, in its own venv.
COLLECTION = "hub_checks.checks.collection"
COMMANDS = {"--hub-doctor": "doctor", "--hub-gates": "gates", "--hub-monitors": "monitor"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hub", "Agent Hub")
    group.addoption("--hub-doctor", action="store_true", help="check the hub and this machine")
    group.addoption("--hub-offline", action="store_true", help="skip the checks that need a network")
    group.addoption("--hub-monitors", action="store_true", help="run the monitors, and record what changed")
    group.addoption("--hub-gates", action="store_true", help="look for secrets and big files in the history")
    group.addoption(
        "--hub-since", metavar="COMMIT", help="with --hub-gates, only what came after that commit"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    flags = [flag for flag in COMMANDS if config.getoption(flag)]
    if len(flags) > 1:
        raise pytest.UsageError(f"run {' and '.join(flags)} one at a time")
    if not flags or config.pluginmanager.has_plugin(COLLECTION):
        return None
    root = enclosing_hub(str(config.rootpath)) or enclosing_hub(os.getcwd())
    if root is None:
        raise pytest.UsageError(f"{flags[0]} needs a hub; run it inside one")
    argv = [os.path.join(root, "bin", "hub"), COMMANDS[flags[0]], *map(str, config.invocation_params.args)]
    return subprocess.run(argv, stdin=subprocess.DEVNULL).returncode
