"""A draft: its header format, and how it is kept on this clone."""

import os
import re
import time

from hub_checks.adapters import chat
from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import DRAFTS, LIFTED, Draft, DraftKind, State
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer

from . import event_log

LOCK = "drafts"
MOST_CHARACTERS = 20_000
KEPT_SECONDS = 30 * DAY
TO = re.compile(r"(\S+)\s+(?i:reply\s+(\S+)|top[- ]level)")
TO_FORM = "`CHANNEL_ID reply THREAD_TS` or `CHANNEL_ID top-level`"
KEYS = ("to", "from", "kind", "claims", "user-approved", "fold-in", "answers", "asks", "reason", "needs")


def new(to: str, text: str, kind: str = DraftKind.REPLY) -> Draft:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"the draft is over {MOST_CHARACTERS} characters", next_step="shorten it")
    found = TO.fullmatch(to.strip())
    channel, thread = found.groups("") if found else ("", "")
    service = chat.of_channel(channel)
    if not service or (thread and not service.is_message_id(thread)):
        raise UsageError(f"a draft's `to` must be {TO_FORM}")
    if kind not in list(DraftKind):
        raise UsageError("a draft's `kind` must be reply or react")
    if bool(text.strip()) == (kind == DraftKind.REACT):
        raise UsageError("a reply needs a message below the --- line, and a react must have none")
    return Draft(channel, thread, text.strip(), DraftKind(kind), written=time.time())


def parse(source: str) -> Draft:
    """Read a draft from its header and message.

    Errors quote nothing, since the draft has not been scanned yet.
    """
    if len(source) > MOST_CHARACTERS:
        raise UsageError(f"the draft is over {MOST_CHARACTERS} characters", next_step="shorten it")
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    # The header may be fenced, as front matter is.
    source = re.sub(r"(?i)\A\s*---(?=[ \t]*\n[a-z-]+ *:)", "", source)
    header, *body = re.split(r"(?m)^[^\S\n]*-{3,}[^\S\n]*$", source, maxsplit=1)
    if not body:
        raise UsageError(f"a draft is a header with `to:` {TO_FORM}, a --- line, and the message")
    fields: dict[str, str] = {}
    claims = []
    for number, line in enumerate(map(str.strip, header.split("\n")), 1):
        key, colon, value = line.partition(":")
        key = key.strip().lower()
        if re.match(r"[-*]\s", line) and "claims" in fields:
            claims.append(line[2:].strip())
        elif colon and key in KEYS and key not in fields:
            fields[key] = value.strip()
        elif " ".join(line.lower().split()) not in ("", "comms-hub draft"):
            raise UsageError(
                f"line {number} of the draft must start with one of {', '.join(KEYS)}, once each"
            )
    draft = new(fields.get("to", ""), body[0], fields.get("kind", "").lower() or DraftKind.REPLY)
    draft.claims = list(filter(None, [fields.get("claims"), *claims]))
    draft.answers, draft.asks = (fields.get(key, "").replace(",", " ").split() for key in ("answers", "asks"))
    if (fold_in := fields.get("fold-in", "").lower()) not in ("", "none", "expected"):
        raise UsageError("a draft's `fold-in` must be expected or none")
    draft.expects_more, draft.signed = fold_in == "expected", fields.get("from", "")
    service = chat.of_channel(draft.channel) or chat.named()
    if not all(map(service.is_message_id, draft.answers)):
        example = service.example_message_id
        raise UsageError(f"a draft's `answers` must list the ts of messages, such as {example}")
    return draft


def every(hub: Hub) -> list[Draft]:
    """Every draft, oldest first."""
    found = (find(hub, os.path.basename(stored.path)) for stored in DRAFTS.every(hub))
    return sorted(filter(None, found), key=lambda draft: draft.written)


def seen_by(viewer: Viewer, found: list[Draft]) -> list[Draft]:
    return [draft for draft in found if viewer.sees(draft.folder or None)]


def folder_of(draft: Draft) -> str | None:
    """The folder that its alert and its approval belong to. None for the hub itself."""
    return None if draft.folder in ("", folders.ROOT) else draft.folder


def find(hub: Hub, draft_id: str) -> Draft | None:
    """The draft with this id. One that was edited on disk no longer matches its id, and is not found."""
    draft = DRAFTS.at(hub, draft_id).read() if re.fullmatch(r"d-[0-9a-f]{10}", draft_id) else None
    return draft if draft and draft.id == draft_id else None


def move(hub: Hub, group: list[Draft], state: State, reason: str = "", is_blocked: bool = False) -> None:
    """Save drafts in a new state. The caller holds LOCK."""
    for draft in group:
        is_news = (draft.state, draft.reason) != (state, reason) or not draft.changed
        draft.state, draft.reason, draft.is_blocked = state, reason, is_blocked
        if is_news:
            draft.changed = time.time()
        DRAFTS.at(hub, draft.id).write(draft)
        if is_news:
            event_log.add(hub, event_log.DRAFT, draft.line(), draft.folder or folders.ROOT)


def approval_mark(hub: Hub, approval_id: str) -> str:
    """The file that exists once the owner has given that approval."""
    return hub.records("comms", "approved", approval_id)


def is_approved(hub: Hub, draft: Draft) -> bool:
    return bool(draft.approval) and os.path.exists(approval_mark(hub, draft.approval))


def may_go(hub: Hub, draft: Draft) -> bool:
    return is_approved(hub, draft) or (
        not draft.unchecked and draft.channel in LIFTED.at(hub).read_or_empty()
    )


def prune(hub: Hub) -> None:
    """Delete the drafts that were settled long ago, and the approvals that no draft has."""
    for draft in every(hub):
        if draft.is_settled and draft.changed < time.time() - KEPT_SECONDS:
            DRAFTS.at(hub, draft.id).remove()
    in_use = {draft.approval for draft in every(hub)}
    for name in set(files.list_names(hub.records("comms", "approved"))) - in_use:
        files.remove(approval_mark(hub, name))
