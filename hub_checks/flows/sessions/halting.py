"""Ending the client whose hook this is, before it can send another request."""

import contextlib
import time

import psutil

from hub_checks.adapters.system import owner
from hub_checks.base import processes
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry

GRACE_SECONDS, POLL_SECONDS = 3, 0.05
SERVER_WORDS = {"serve", "web", "app-server", "acp", "--acp", "--server"}


def end_client(hub: Hub, pid: int, caller: int, has_one_task: bool) -> None:
    """End it, and have its session written up. The hook waits meanwhile, and so the client does.

    `caller` started the hook. Behind walls, that is not this process's ancestor.
    """
    above = [psutil.Process(caller), *psutil.Process(caller).parents()]
    client = next((process for process in above if process.pid == pid), None)
    if client is None or not owner.client_name(client) or (not has_one_task and _is_shared(hub, client)):
        return
    for ending in (client.terminate, client.kill):
        deadline = time.monotonic() + GRACE_SECONDS
        with contextlib.suppress(psutil.Error):
            ending()
        while processes.is_alive(pid) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
    processes.in_background(hub.root, "finish")


def _is_shared(hub: Hub, client: psutil.Process) -> bool:
    """Whether it may also run somebody else's session, as a server or an editor's client does."""
    if not client.terminal() or not SERVER_WORDS.isdisjoint(client.cmdline()):
        return True
    own = (session for session in registry.live(hub) if session.pid == client.pid)
    return any(not session.is_unattended and session.state != registry.IDLE for session in own)
