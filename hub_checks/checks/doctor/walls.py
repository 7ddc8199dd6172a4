"""The walls."""

import pytest

from hub_checks.adapters import walls
from hub_checks.base.config_schema import Config
from hub_checks.checks.verdict import fail, warn


def test_walls_go_up(config: Config) -> None:
    """This system can put walls around checks and unattended teams"""
    if config.walls.sessions == "never" and not config.walls.checks:
        pytest.skip("hub.yml turns them off")
    if reason := walls.why_none():
        say = fail if config.walls.sessions == "always" else warn
        say(f"{reason.problem}, so checks and unattended teams reach all that you can", reason.next_step)
