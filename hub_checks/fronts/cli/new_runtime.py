"""After a command has replaced the runtime that is running it."""

import os
from typing import NoReturn

from hub_checks.base.hub import Hub

from . import output


def hand_over_to_setup(hub: Hub) -> NoReturn:
    """Become the new runtime's setup, which brings the venv and the wiring up to date."""
    output.flush()
    os.execv(hub.path("bin", "hub"), [hub.path("bin", "hub"), "setup", "--quiet"])
