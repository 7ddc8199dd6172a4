"""An edit that waits for the owner, as the file's exact new content."""

import difflib
import os
from hashlib import sha256
from typing import TypedDict

from hub_checks.adapters.hosts.dialect import Event
from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

KIND = "edit"


class Action(TypedDict):
    path: str
    # The digest of its text, or empty if it did not exist.
    was: str
    # Empty if `new` is the whole text.
    old: str
    new: str


def plan(cwd: str, event: Event, paths: list[str]) -> Action | None:
    """The edit as an action that the owner can approve.

    None for an edit that only its client can make, such as a patch.
    """
    if len(paths) != 1:
        return None
    path = os.path.realpath(os.path.join(cwd, paths[0]))
    before, old = _text(path), event.argument("old_string", "old_str")
    # Only the changed piece is kept, because the rest of a settings file may hold a secret.
    if old and before.count(old) == 1:
        return {
            "path": path,
            "was": _digest(path),
            "old": old,
            "new": event.argument("new_string", "new_str"),
        }
    content = event.argument("content", "file_text")
    return {"path": path, "was": _digest(path), "old": "", "new": content} if content else None


def describe(hub: Hub, action: Action) -> str:
    before, after = _text(action["path"]).splitlines(), _after(action).splitlines()
    return "\n".join([f"Edit {action['path']}:", *list(difflib.unified_diff(before, after, lineterm=""))[2:]])


def check(hub: Hub, action: Action) -> None:
    if os.path.realpath(action["path"]) != action["path"] or _digest(action["path"]) != action["was"]:
        raise HubError(f"{action['path']} has changed since")


def carry_out(hub: Hub, action: Action) -> dict[str, str]:
    path = action["path"]
    files.write_atomic(path, _after(action), os.stat(path).st_mode & 0o777 if action["was"] else 0o666)
    return {}


def _after(action: Action) -> str:
    new = action["new"]
    return _text(action["path"]).replace(action["old"], new) if action["old"] else new


def _text(path: str) -> str:
    return files.read_text(path) if os.path.exists(path) else ""


def _digest(path: str) -> str:
    return sha256(_text(path).encode()).hexdigest()[:16] if os.path.exists(path) else ""
