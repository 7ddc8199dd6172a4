"""Walls on Linux. Mounts can close a folder inside an open one, and other sandboxes nest in them."""

import contextlib
import os

from hub_checks.base import environment, files

from .rules import HIDDEN, READ, SCRATCH, WRITE, Walls, parents

PROGRAM = "bwrap"
HOW_TO_INSTALL = "install your system's bubblewrap package"
RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
SSH_SETTINGS = "/etc/ssh/ssh_config.d"
FROZEN = "frozen"


def arguments(walls: Walls) -> list[str]:
    # A user namespace of its own keeps it from the files of outside processes in /proc.
    words = ["--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
    words += ["--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"]
    # Without this, root cannot start a sandbox inside. It gives no access to files or mounts.
    words += _own_ssh_settings() if os.getuid() else ["--cap-add", "CAP_SETFCAP"]
    mounts, links = _mounts(walls)
    sealed = []
    holding = {parent for path in (*mounts, *links[2::3]) for parent in parents(path)}
    for path, kind in sorted(mounts.items()):
        if kind in (READ, WRITE):
            words += ["--bind-try" if kind == WRITE else "--ro-bind-try", path, path]
        elif not os.path.isdir(path):
            words += ["--ro-bind", os.devnull, path]  # Mounted without devices, so it cannot be opened.
        elif kind == HIDDEN and path not in holding and mounts.get(os.path.dirname(path)) == FROZEN:
            words += ["--perms", "000", "--dir", path]
        elif kind == SCRATCH:
            words += ["--perms", "700", "--tmpfs", path]
        else:
            # It must refuse, and not look empty, unless something in it is open.
            is_shut = kind == HIDDEN and path not in holding
            words += ["--perms", "000" if is_shut else "755", "--tmpfs", path]
            sealed += ["--remount-ro", path]
    return [*words, *links, *sealed, "--"]


def advice() -> str:
    """What to do when it is installed and does not start."""
    with contextlib.suppress(OSError), open(RESTRICTION) as switch:
        if switch.read().strip() == "1":
            return "AppArmor restricts it here, so give bwrap the profile in the template's docs/walls.md"
    return "allow user namespaces on this system"


def _mounts(walls: Walls) -> tuple[dict[str, str], list[str]]:
    """What to mount at each path, and the arguments that make the links of frozen folders again."""
    mounts, links = walls.in_force(), []
    for link, target in walls.links.items():
        links += ["--symlink", target, link] if walls.access(os.path.dirname(link)) == HIDDEN else []
    frozen = walls.frozen_entries()
    for entry in (entry for entries in frozen.values() for entry in entries):
        with contextlib.suppress(OSError):  # It has just gone, or is a mount that no longer answers.
            if entry.is_symlink():
                links += ["--symlink", os.readlink(entry), entry.path]
            else:
                entry.stat()
                mounts.setdefault(entry.path, READ)
    return mounts | dict.fromkeys(frozen, FROZEN), links


def _own_ssh_settings() -> list[str]:
    """Root's files seem to be nobody's inside, and ssh refuses to include such. So it is shown copies."""
    names = files.list_names(SSH_SETTINGS)
    copies = environment.base_directory("XDG_CACHE_HOME", "~/.cache") + "/agent-hub/ssh_config.d"
    try:
        for name in {*names, *files.list_names(copies)}:
            original, copy = f"{SSH_SETTINGS}/{name}", f"{copies}/{name}"
            if not os.path.isfile(original):
                files.remove(copy)
            elif not os.path.isfile(copy) or files.read_bytes(copy) != files.read_bytes(original):
                files.write_atomic(copy, files.read_bytes(original), mode=0o600)
    except (OSError, files.Unreadable):
        return []
    return ["--ro-bind-try", copies, os.path.realpath(SSH_SETTINGS)] if names else []
