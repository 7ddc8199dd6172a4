"""What one session hands to the next. It holds the person's words, so only they can read it."""

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import HANDOFF, Handoff, SessionRecord
from hub_checks.scanner.cached import masked_all


def new_name() -> str:
    return os.urandom(6).hex()


def page_path(hub: Hub, name: str) -> str:
    """The file with the long form."""
    return f"{HANDOFF.at(hub, name).path.removesuffix('.json')}.md"


def save(hub: Hub, name: str, handoff: Handoff, page: str) -> None:
    os.makedirs(os.path.dirname(page_path(hub, name)), mode=0o700, exist_ok=True)
    handoff.summary, page, *handoff.prompts = masked_all(hub, [handoff.summary, page, *handoff.prompts])
    if page:
        files.write_atomic(page_path(hub, name), page, mode=0o600)
    HANDOFF.at(hub, name).write(handoff)


def keep_assignment(hub: Hub, session: SessionRecord, assignment: str) -> None:
    """Keep a team member's assignment as its prompt. It holds the person's task, and goes with the team."""
    session.handoff = session.handoff or new_name()
    save(hub, session.handoff, Handoff(session.folder, "", [assignment], session.id), "")


def take(hub: Hub, name: str, session: SessionRecord) -> str:
    """The summary, for the first session that asks. Later ones have only inherited its variables."""
    stored = HANDOFF.at(hub, name)
    handoff = stored.read() if name.isalnum() else None
    if handoff is None or handoff.folder != session.folder or handoff.taken_by not in ("", session.id):
        return ""
    handoff.taken_by, session.handoff = session.id, name
    stored.write(handoff)
    return f"{handoff.summary}\n\n"


def prompts(hub: Hub, session: SessionRecord | None) -> list[str]:
    """What the person typed to the sessions that this one continues."""
    handoff = HANDOFF.at(hub, session.handoff).read() if session and session.handoff else None
    return handoff.prompts if handoff else []
