"""The command guard."""

import os

import pytest

from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail
from hub_checks.features.guard import policy, shims
from hub_checks.features.guard.situation import Situation


@pytest.mark.usefixtures("config")
def test_guard_works(hub: Hub) -> None:
    """The guard reads commands, and its shims can run"""
    try:
        verdict = policy.judge(Situation(hub, hub.root), "sh -c 'git commit --no-verify'")
    except ImportError as error:
        fail(str(error), "run bin/setup")
    if verdict is None and os.path.isdir(hub.path(".git")):
        fail("the guard would let an agent skip the gates", "run bin/hub update")
    for name in ("rm", "find", "rsync"):
        if not os.access(hub.path(shims.DIRECTORY, name), os.X_OK):
            fail(f"{shims.DIRECTORY}/{name} cannot run", f"run: git checkout -- {shims.DIRECTORY}")
