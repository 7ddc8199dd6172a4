"""Claude Code's settings files: the hub's hooks and where auto-memory goes."""

from __future__ import annotations

import json

from hub_checks.adapters.hosts import dialect, hook_list
from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import HOST, LOCAL_SETTINGS, SHARED_SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHARED = SHARED_SETTINGS
LOCAL = LOCAL_SETTINGS
MEMORY_KEY = "autoMemoryDirectory"
# Holds no path, so it can be committed, and it finds the hub from a subfolder too.
FIND_HUB = (
    'd=$CLAUDE_PROJECT_DIR; until [ -z "$d" ] || [ -d "$d/.hub" ]; do d=${d%/*}; done; '
    '[ -n "$d" ] && "$d/bin/hub"'
)
# Without permission prompts, a guard that cannot start must stop the call.
CLOSED_UNDER_BYPASS = '[ -z "$AGENT_BYPASS" ] || exit 2'


def hook_table(
    launcher: str = FIND_HUB, folder_word: str = "", with_rules: bool = True
) -> dict[str, list[object]]:
    table: dict[str, list[object]] = {}
    for hook in hook_list.of(HOST.dialect(), with_rules):
        command = f"{launcher} hook claude {hook.event} {folder_word}".rstrip()
        # Exit code 2, which Python gives for a missing script, would discard the user's prompt.
        ending = f"; [ $? != {dialect.WAKE_CODE} ] || exit 2" if hook.kind == dialect.WAKE else " || true"
        if hook.kind == dialect.BEFORE_TOOL:
            ending = f" || {CLOSED_UNDER_BYPASS}"
        hooks = [
            {"type": "command", "command": command + option + ending, **hook_fields(hook)}
            for option in hook.options
        ]
        table[hook.event] = [{**hook.matcher, "hooks": hooks}]
    return table


def hook_fields(hook: hook_list.Hook) -> dict[str, object]:
    return {"timeout": hook.seconds, **({"asyncRewake": True} if hook.kind == dialect.WAKE else {})}


def read(path: str) -> dict[str, Any]:
    try:
        settings = json.loads(files.read_text(path).strip() or "{}")
    except FileNotFoundError:
        return {}
    except json.JSONDecodeError as error:
        raise HubError(f"{path}:{error.lineno}: not valid JSON ({error.msg})") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(map(_is_group_list, hooks.values())):
        raise HubError(f"{path} does not have the shape of a Claude Code settings file")
    return dict(settings)


def commands(settings: dict[str, Any], event: str) -> list[str]:
    groups = settings.get("hooks", {}).get(event, [])
    return [hook.get("command", "") for group in groups for hook in group.get("hooks", [])]


def wire_clone(hub: Hub) -> bool:
    """Bring the local settings up to date, keeping the user's own entries. Returns whether they changed.

    They repeat the shared hooks because a session started in a subfolder reads only this file.
    Claude Code runs an identical command once.
    """
    settings = read(hub.path(LOCAL))
    hooks = dict(settings.get("hooks", {}))
    for event, ours in hook_table().items():
        groups = [
            {**group, "hooks": [hook for hook in group.get("hooks", []) if not _is_ours(hook)]}
            for group in hooks.get(event, [])
        ]
        hooks[event] = [*(group for group in groups if group["hooks"]), *ours]
    wired = {**settings, MEMORY_KEY: hub.path("memory"), "hooks": hooks}
    if wired != settings:
        write(hub.path(LOCAL), wired)
    return wired != settings


def write(path: str, settings: object) -> None:
    files.write_atomic(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", mode=0o600)


def _is_ours(hook: dict[str, object]) -> bool:
    return '/bin/hub" hook claude ' in str(hook.get("command"))


def _is_group_list(groups: object) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict)
        and isinstance(group.get("hooks", []), list)
        and all(isinstance(hook, dict) for hook in group.get("hooks", []))
        for group in groups
    )
