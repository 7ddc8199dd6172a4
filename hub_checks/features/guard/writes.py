"""Files that an agent may not change, whether by an edit or by a command."""

from __future__ import annotations

import os

from hub_checks.adapters import hosts
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.hub import Hub

from . import grant, programs
from .command import ASK, DENY, FIXED, Command, Verdict, strictest
from .situation import Situation, entry, is_within

RECORDS = "Use the hub's commands; bin/hub --help lists them."
GATES = "Fix what the gate reports, or tell the owner why it is wrong."
HUB_FILES = {
    **dict.fromkeys(("ledger", "goals"), ("the hub's hash-chained records", RECORDS)),
    "usage": ("the hub's totals of hours and tokens", "Only the owner corrects hours, with bin/hub usage."),
    ".secrets-allow": ("the list of allowed values", "Ask the owner to run bin/hub allow."),
    **dict.fromkeys(
        (".githooks", ".hub", "bin/hub", ".git/config", ".git/hub.gitconfig"), ("the hub's gates", GATES)
    ),
}
# Held while the owner is away, wherever they are, like each host's own settings.
SETTINGS = (
    "/.mcp.json/",
    "/hub.yml/",
    "/.git/hooks/",
    "/.git/config/",
    "/.githooks/",
    "/.husky/",
    "/.gitconfig/",
    "/.ssh/",
    "/.bashrc/",
    "/.bash_profile/",
    "/.zshrc/",
    "/.zshenv/",
    "/.profile/",
    "/agent-hub/route/",
    "/.bigfiles-allow/",
)
DISKS = ("/dev/sd", "/dev/nvme", "/dev/vd", "/dev/xvd", "/dev/disk", "/dev/rdisk", "/dev/mmcblk")
DELEGATE = "Hand the task to the folder's agent, or start one with bin/work FOLDER."


def judge(situation: Situation, command: Command) -> Verdict | None:
    paths = [path for word in changed_by(command) for path in command.paths(word)]
    # Removing a link leaves what it points at alone.
    resolve = entry if command.program in ("rm", "unlink", "mv", "ln") else os.path.realpath
    return strictest([judge_path(situation, resolve(path)) for path in paths])


def changed_by(command: Command) -> list[str]:
    program, operands = command.program, command.operands()
    if program in programs.COPIERS or program == "mv":
        folder = command.value("-t", "--target-directory") if program != "rsync" else ""
        *sources, last = [*operands, folder] if folder else operands or [""]
        inside = [os.path.join(last, os.path.basename(source)) for source in sources]
        is_folder = any(map(os.path.isdir, command.paths(last)))
        targets = [last] if sources and not is_folder else inside
        return targets + sources if program == "mv" else targets
    if program in programs.IN_PLACE:
        is_in_place = command.has("--in-place") or any(
            word[:1] == "-" and word[1:].lstrip("nErszpl0aw")[:1] == "i" for word in command.args
        )
        return [word for word in operands if is_in_place and any(map(os.path.exists, command.paths(word)))]
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if program in ("chmod", "chown"):
        return operands if command.has(letters="rwx") else operands[1:]
    return command.operands("-s") if program in programs.WRITERS else command.writes


def judge_path(situation: Situation, path: str, may_change_rules: bool = True) -> Verdict | None:
    hub = situation.hub
    if is_within(path, os.path.realpath(grant.DIRECTORY)):
        return Verdict(FIXED, "only the owner can grant away mode", "Ask them to run bin/hub away on.")
    if is_within(path, hub.records()) and not is_within(work_tree(path) or "", hub.records()):
        return Verdict(FIXED, f"{path} is among this clone's own records", RECORDS)
    for name, (what, instead) in HUB_FILES.items():
        if is_within(path, hub.path(name)):
            return Verdict(FIXED, f"it would change {what}, at {path}", instead)
    if path.startswith(DISKS):
        return Verdict(DENY, f"it would overwrite the disk {path}", "Leave that to the owner.")
    # A client that was started by hand may save there, since only the root's settings move its memory.
    if (
        situation.folder
        and is_within(path, shared := hub.path("memory"))
        and _is_private(hub, situation.folder)
    ):
        own = hub.path(situation.folder, "memory") + path.removeprefix(shared)
        return Verdict(
            FIXED, f"{situation.folder} is private, and every session reads {shared}", f"Write {own}."
        )
    if situation.is_main and situation.is_client_code(path):
        return Verdict(DENY, f"the main session does not change client code, such as {path}", DELEGATE)
    if _wires_the_guard(hub, path) or (may_change_rules and path == hub.path("hub.yml")):
        return Verdict(ASK, f"it changes {path}, which sets up the guard")
    if situation.is_away and _is_setting(path):
        return Verdict(ASK, f"it changes hooks or settings, at {path}")
    return None


def _wires_the_guard(hub: Hub, path: str) -> bool:
    is_hidden = path.startswith(f"{hub.root}/.")
    return is_hidden and any(path in map(hub.path, host.hub_settings) for host in hosts.every())


def _is_private(hub: Hub, folder: str) -> bool:
    from hub_checks.model.notes.privacy import PrivateFolders

    return PrivateFolders(hub).holds(folder)


def _is_setting(path: str) -> bool:
    parts = [*SETTINGS]
    for host in hosts.every():
        parts += host.settings_paths
        place = os.environ.get(host.place_variable)
        if place and not host.is_place_a_home and os.path.dirname(path) == os.path.realpath(place):
            return True
    return any(part in f"{path}/" for part in parts)
