"""A session's edit of a STATE.md, which it is not told of again as news."""

from collections.abc import Sequence

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import changes
from hub_checks.model.notes import state, state_editor, writable
from hub_checks.model.sessions.caller import Caller


def edit(
    hub: Hub,
    caller: Caller,
    folder: str | None,
    section: str,
    items: Sequence[str] | None,
    add: Sequence[str],
    remove: Sequence[str],
) -> str:
    if folder is None:
        raise UsageError(f"the hub root has no {state.FILE}; name a folder")
    writable.require(hub, caller.viewer, folder)
    reply, before, after = state_editor.edit(hub, folder, section, items, add, remove)
    try:
        if caller.session:
            changes.mark_edit_seen(caller.session, folder, _hashes(before), _hashes(after))
    except OSError:
        pass  # A sandbox may keep .git read-only. The edit itself is made.
    return reply


def _hashes(text: str) -> list[str]:
    return state.State("", {"sections": state_editor.sections(text)}).hash_lines()
