"""On macOS, Python monitors run in new interpreters. Here a hub's own runtime is told that it is on one."""

import pytest
from support.shell import replace

MONITORS = """
    import os, sys
    import psutil, pytest

    def test_process(hub, config, http):
        print("fresh" if "-c" in psutil.Process().cmdline() else "forked")
        assert os.getcwd() == hub.root
        assert "PYTEST_DISABLE_PLUGIN_AUTOLOAD" not in os.environ

    @pytest.mark.parametrize("size", [1, 2])
    def test_size(size):
        assert size == 1

    def test_skip():
        pytest.skip("no data")

    def test_exit():
        os._exit(0)

    @pytest.mark.monitor(timeout=4)
    def test_hang():
        __import__("time").sleep(60)
"""


@pytest.mark.long
def test_python_monitors_give_the_same_readings_in_new_interpreters(hub, monitors):
    monitors.python("monitor_a.py", MONITORS)
    monitors.python("monitor_b.py", "import no_such_module")
    forked = monitors.run("--dry-run")
    replace(hub / ".hub/hub_checks/checks/monitors/fresh_process.py", "sys.platform", '"darwin"')
    fresh = monitors.run("--dry-run")
    name = "monitor_a.py::test_process"
    assert (forked.pop(name), fresh.pop(name)) == (("ok", "forked"), ("ok", "fresh"))
    assert fresh == forked
