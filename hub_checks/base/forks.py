"""Running a function in a copy of this process. A hook then pays for no interpreter and no import."""

import os
import time

from . import venv
from .hub import Hub

POLL_SECONDS = 0.005
MOST_DESCRIPTORS = 256


def call(hub: Hub, module: str, function: str, *args: object, wait: float = 0) -> None:
    """Run `function(hub, *args)` detached, and wait up to `wait` seconds for it.

    A failure is dropped, so it suits only work that is done again later, or can be done without.
    """
    try:
        child = os.fork()
    except OSError:
        return
    if child == 0:
        try:
            _detach()
            venv.load(hub)
            getattr(__import__(module, fromlist=[function]), function)(hub, *args)
        finally:
            os._exit(0)
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline and not os.waitpid(child, os.WNOHANG)[0]:
        time.sleep(POLL_SECONDS)


def _detach() -> None:
    """The client waits until the hook's pipes are closed, and may end its process group."""
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.closerange(3, MOST_DESCRIPTORS)
