"""Which files in a monitors.d/ are monitors. One that was meant to be and cannot run is kept, with why."""

import os
import re
import shlex

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.monitor_files import SCRIPT_ENDINGS, candidates
from hub_checks.scanner.cached import masked

from . import network
from .monitor import Monitor

OPTIONS = re.compile(r"(?im)^[ \t]*(?:#|//)[ \t]*monitor:[ \t]*(\w+[ \t]*=.*)")
OPTION = re.compile(r"(\w+)\s*=\s*([^\s,]*)")
HAS_TESTS = re.compile(r"(?m)^\s*def test")
UNITTEST_CLASS = re.compile(r"(?m)^class \w+\(.*TestCase\)")
SOURCE_BYTES = 200_000


def find(hub: Hub) -> list[Monitor]:
    return [monitor for path in candidates(hub) if (monitor := inspect(hub, Monitor(path)))]


def inspect(hub: Hub, monitor: Monitor) -> Monitor | None:
    if (shown := masked(hub, monitor.path)) != monitor.path:
        monitor = Monitor(shown)
        monitor.problem = "its name looks like a secret; rename it"
        return monitor
    path = hub.path(monitor.path)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        monitor.problem = "it is not a file that can be read"
        return monitor
    with open(path, "rb") as file:
        monitor.source = source = file.read(SOURCE_BYTES).decode(errors="replace")
    monitor.needs_network, monitor.uses_ssh = network.is_needed_by(source), network.is_ssh_used_by(source)
    is_script = source.removeprefix("\ufeff").startswith("#!") or path.endswith(SCRIPT_ENDINGS)
    if monitor.is_python:
        if UNITTEST_CLASS.search(source):
            monitor.problem = "its unittest classes are not run; write plain test functions"
    elif path.endswith(".py") and HAS_TESTS.search(source) and not is_script:
        monitor.problem = "its tests are not run under this name; rename it to monitor_NAME.py"
    elif not os.access(path, os.X_OK):
        if not is_script:
            return None  # Data, or a module that monitors import.
        monitor.problem = f"it lacks its run bit; run: chmod +x {shlex.quote(monitor.path)}"
    elif is_script and ("\r" in source.partition("\n")[0] or source.startswith(("\ufeff", "\ufffd"))):
        monitor.problem = "it cannot be started; save it as UTF-8 with Unix line ends and no byte order mark"
    if not monitor.problem:
        try:
            for line in OPTIONS.findall(source):
                monitor.set_options({key.lower(): value for key, value in OPTION.findall(line)})
        except HubError as error:
            monitor.problem = str(error)
    return monitor
