"""Editing a STATE.md."""

import contextlib
from collections.abc import Sequence
from typing import Annotated

from hub_checks.base.errors import UsageError
from hub_checks.flows.sessions import changes
from hub_checks.model.notes import state, state_editor, writable

from .call import About, Call, Result
from .inputs import Name


def set_state(
    call: Call,
    section: Annotated[Name, About("Broken, Live, Staged, Open, Waiting on, or Next")],
    add: Sequence[str] = (),
    remove: Annotated[Sequence[str], About("Words that only that item has")] = (),
    items: Annotated[Sequence[str] | None, About("Replaces the whole section")] = None,
    folder: str = "",
) -> Result:
    """Change one section of a folder's STATE.md. An item is one line.

    The session that makes the edit is not told of it again as news.
    """
    if (chosen := call.folder(folder)) is None:
        raise UsageError(f"the hub root has no {state.FILE}", next_step="name a folder")
    writable.require(call.hub, call.viewer, chosen)
    if call.fills_in_blanks and (add or remove) and not items:
        items = None
    reply, before, after = state_editor.edit(call.hub, chosen, section, items, add, remove)
    if call.session:
        # A sandbox may keep .git read-only. The edit itself is made.
        with contextlib.suppress(OSError):
            changes.mark_edit_seen(call.session, chosen, *map(state_editor.line_hashes, (before, after)))
    return Result(reply)
