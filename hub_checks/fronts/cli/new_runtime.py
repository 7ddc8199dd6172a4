"""After a command has replaced the runtime that is running it."""

import os
import sys
from typing import NoReturn

from hub_checks.base.hub import Hub


def hand_over_to_setup(hub: Hub) -> NoReturn:
    """The new runtime brings the venv and the wiring up to date."""
    sys.stdout.flush()
    os.execv(hub.path("bin", "hub"), [hub.path("bin", "hub"), "setup", "--quiet"])
