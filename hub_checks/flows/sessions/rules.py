"""The hub's rules for a session that does not load them by itself, because it runs outside the hub root."""

import os

from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub
from hub_checks.base.text import cut, length
from hub_checks.model.notes import instructions

from .hook_call import HookCall


def answer(call: HookCall) -> Reply:
    """The reply of the hook that gives only the rules."""
    return Reply(for_hook(call))


def for_hook(call: HookCall) -> str:
    """The hub's rules for this session. Empty where the client loads AGENTS.md itcall."""
    is_inside = f"{in_main_tree(os.path.realpath(call.event.project_dir))}/".startswith(f"{call.hub.root}/")
    place = "root" if call.folder is None else "folders" if is_inside else "checkout"
    if place in call.host.reads_rules:
        return ""
    return rules(call.hub, call.folder, call.cap)


def rules(hub: Hub, folder: str | None, cap: int | None) -> str:
    """The text of the hub's and the folder's instruction files, cut to `cap`."""
    paths = instructions.paths(hub, folder)
    first = f"These rules come from the hub at {hub.root}. Paths such as bin/journal are inside it."
    if folder:
        first += f" You work on {folder}: read {hub.path(folder, 'ACCESS.md')} before you touch any system."
    text = "\n\n".join(filter(None, [first, *instructions.read(hub, folder)]))
    if cap is None or length(text) <= cap:
        return text
    rest = f"\n\nThe rules are cut here. Read them whole in: {', '.join(paths)}"
    return cut(text, cap - length(rest)).rpartition("\n")[0] + rest
