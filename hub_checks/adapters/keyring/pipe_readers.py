"""Which processes hold the reading end of one of this process's pipes."""

import contextlib
import os
import stat

from hub_checks.base import processes
from hub_checks.base.errors import HubError

LSOF_SECONDS = 10


def among(pids: list[int], descriptor: int) -> dict[int, bool]:
    """Whether each process reads the pipe. One that the system tells nothing of is left out."""
    try:
        os.listdir(f"/proc/{os.getpid()}/fd")
    except OSError:
        return _by_lsof(pids, descriptor)
    answers = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            answers[pid] = _reads(pid, os.fstat(descriptor))
    return answers


def _reads(pid: int, pipe: os.stat_result) -> bool:
    for name in os.listdir(f"/proc/{pid}/fd"):
        link = f"/proc/{pid}/fd/{name}"
        with contextlib.suppress(FileNotFoundError):  # Closed meanwhile.
            if os.path.samestat(os.stat(link), pipe) and os.lstat(link).st_mode & stat.S_IRUSR:
                return True
    return False


def _by_lsof(pids: list[int], descriptor: int) -> dict[int, bool]:
    """Find a pipe's readers with lsof.

    On macOS each end of a pipe has an address as its device, and is named after the other end's.
    """
    own = os.getpid()
    argv = ["lsof", "-n", "-P", "-F", "pfdn", "-p", ",".join(map(str, [own, *pids]))]
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    try:
        listing = processes.run(argv, env={"PATH": path}, timeout=LSOF_SECONDS).stdout
    except HubError:
        return {}
    devices: dict[int, set[str]] = {}
    pid, opened, other_end = 0, "", ""
    for line in os.fsdecode(listing).splitlines():
        field, value = line[:1], line[1:]
        if field == "p":
            pid = int(value)
        elif field == "f":
            opened = value
        elif field == "d":
            devices.setdefault(pid, set()).add(value)
        elif line.startswith("n->") and (pid, opened) == (own, str(descriptor)):
            other_end = value.removeprefix("->").partition(",")[0]
    return {pid: other_end in devices[pid] for pid in pids if other_end and pid in devices}
