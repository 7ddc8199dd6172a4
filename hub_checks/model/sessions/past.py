"""The sessions that are written up. They say where a resumed one left off, and what --continue can take."""

import os
import sqlite3
import time

from hub_checks.base import files, schema
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import DIRTY_AT_START, HANDOFF, PAST, SessionRecord
from hub_checks.model.index.sessions import SESSIONS
from hub_checks.scanner.cached import masked

from . import dirty_files, heard, registry
from .registry import Session

# In characters.
LATEST_PROMPTS = 1_000_000


def remember(hub: Hub, session: Session, with_task: bool) -> None:
    stored = PAST.at(hub, registry.file_name(session.id))
    os.makedirs(os.path.dirname(stored.path), mode=0o700, exist_ok=True)
    task = task_of(hub, session) if with_task else ""
    earlier = stored.read()
    handoff = session.handoff or (earlier.handoff if earlier else "")
    changed = session.files or (earlier.files if earlier else [])
    stored.write(
        schema.replace(session, task=task, handoff=handoff, files=changed, write_up={}, wake_variables={})
    )


def task_of(hub: Hub, session: SessionRecord) -> str:
    """The start of a session's last real prompt, masked."""
    return masked(hub, session.task)


def find(hub: Hub, session_id: str) -> SessionRecord | None:
    return PAST.at(hub, registry.file_name(session_id)).read()


def latest_prompts(hub: Hub) -> str:
    """What was last typed to the sessions in the archive, to keep it out of a write-up. Not to be shown."""

    def read(db: sqlite3.Connection) -> str:
        prompts, size = [], 0
        typed = "SELECT text FROM steps WHERE kind IN ('prompt', 'reply') ORDER BY id DESC"
        for (text,) in db.execute(typed):
            prompts.append(text[:LATEST_PROMPTS])
            if (size := size + len(text)) > LATEST_PROMPTS:
                break
        return "\n".join(prompts)

    return SESSIONS.peek(hub, read) or ""


def ended_since(hub: Hub, since: float) -> list[SessionRecord]:
    recent = (stored for stored in PAST.every(hub) if dirty_files.changed_at(stored.path) >= since)
    return [record for stored in recent if (record := stored.read()) and record.ended >= since]


def prune(hub: Hub, days: float) -> None:
    """Remove what was kept for sessions that ended over `days` ago. A day is needed to tell a resumed one."""
    oldest = time.time() - max(days, 1) * DAY
    present = [*registry.list_sessions(hub, registry.LIVE), *registry.list_sessions(hub, registry.ENDED)]
    in_use = {dirty_files.at_start(hub, session).path for session in present}
    in_use |= {HANDOFF.at(hub, session.handoff).path for session in present}
    in_use |= {heard.path_of(hub, session) for session in present}
    kept = [stored.path for kind in (PAST, DIRTY_AT_START, HANDOFF) for stored in kind.every(hub)]
    for path in (*kept, *heard.paths(hub)):
        if path not in in_use and dirty_files.changed_at(path) < oldest:
            files.remove(f"{path.removesuffix('.json')}.md")
            files.remove(path)
