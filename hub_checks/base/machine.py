"""This machine's name, as hub.yml spells it."""

import functools
import os
import re
import sys

from . import processes


@functools.cache
def machine_name() -> str:
    """One word in lower case. A Mac's host name follows the network, so there it is the Bonjour name."""
    name = os.uname().nodename
    if sys.platform == "darwin":
        name = processes.run(["/usr/sbin/scutil", "--get", "LocalHostName"]).stdout.decode().strip() or name
    return re.sub(r"[^\w-]+", "-", name.partition(".")[0].lower()).strip("-") or "unnamed"


def is_this_machine(name: str) -> bool:
    return name.lower().partition(".")[0] == machine_name()
