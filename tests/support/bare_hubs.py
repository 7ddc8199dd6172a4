"""As much of a hub as code needs that is called in the test's own process."""

import shutil
from pathlib import Path

from hub_checks.base import venv
from hub_checks.base.hub import Hub

from .shell import PROJECT, write


def bare_hub(root):
    """Settings, the folder templates, and an empty venv: the libraries are those of the tests."""
    hub = Hub(str(root))
    write(root / "hub.yml", 'format: 1\nid: "0123456789abcdef"\nname: test\nbrain:\n  meaning: "off"\n')
    shutil.copytree(PROJECT / "template/.hub/folder", root / ".hub/folder")
    for path in (hub.path(venv.REQUIREMENTS), venv.installed_pins(hub), venv.interpreter(hub)):
        write(Path(path), "")
    Path(venv._packages(hub)).mkdir(parents=True)
    return root
