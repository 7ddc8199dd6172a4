"""Who reads this process's output. In doubt, it is an agent."""

import contextlib
import functools
import itertools
import os
import stat

import psutil

from hub_checks.adapters.hosts import markers
from hub_checks.adapters.system import owner

from . import pipe_readers


def is_person(descriptor: int) -> bool:
    return os.isatty(descriptor) and not _is_agent_session()


def reaches_agent(descriptor: int) -> bool:
    """Whether an agent would see this process's output.

    Clients collect output in a file, socket, terminal or pipe. `$(...)` is a pipe that no client reads.
    """
    if not _is_agent_session():
        return False
    status = os.fstat(descriptor)
    if not stat.S_ISFIFO(status.st_mode):
        return not os.path.samestat(status, os.stat(os.devnull))
    clients = [process.pid for process in _clients()]
    readers = pipe_readers.among([*clients, *_rest_of_command()], descriptor)
    if any(readers.get(pid) for pid in clients):
        return True
    # A sandbox hides the client. Then only a reader that is part of the command shows the pipe to be safe.
    are_clients_seen = bool(clients) and all(pid in readers for pid in clients)
    return not are_clients_seen and not any(readers.values())


def _is_agent_session() -> bool:
    return markers.is_agent_session() or _ancestors() is None or bool(_clients())


@functools.cache
def _ancestors() -> list[psutil.Process] | None:
    """This process's ancestors, nearest first, or None if they cannot be read."""
    try:
        return psutil.Process().parents()
    except (psutil.Error, OSError):
        return None


@functools.cache
def _clients() -> list[psutil.Process]:
    return list(filter(owner.client_name, _ancestors() or []))


def _rest_of_command() -> list[int]:
    """The shells between this process and the client, and what else they run."""
    shells = list(itertools.takewhile(lambda process: process not in _clients(), _ancestors() or []))
    pids = [shell.pid for shell in shells]
    for shell in shells[:2]:
        with contextlib.suppress(psutil.Error, OSError):
            pids += [child.pid for child in shell.children() if not owner.client_name(child)]
    return pids
