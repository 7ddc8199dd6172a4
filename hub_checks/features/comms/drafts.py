"""A draft: its header format, and its record on this clone."""

from __future__ import annotations

import json
import os
import re
import time
from dataclasses import asdict, dataclass, field
from hashlib import sha256

from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub

from . import desk

OPEN = NEW, HELD, WAITING, READY = ("new", "held", "waiting", "ready")
# It may have been posted, so it is never posted again.
UNCONFIRMED = "unconfirmed"
SENT, RETURNED, DROPPED = "sent", "returned", "dropped"
# Starts the stored reason of a draft that could not be checked or sent.
UNKNOWN = "unknown: "
REPLY, REACT = "reply", "react"
REACTION = "white_check_mark"
LOCK = "drafts"
MOST_CHARACTERS = 20_000
KEPT_SECONDS = 30 * DAY
TS = r"[0-9]{10}\.[0-9]{6}"
CHANNEL = r"[CDG][A-Z0-9]{2,20}"
TO = re.compile(rf"({CHANNEL})\s+(?i:reply\s+({TS})|top[- ]level)")
TO_FORM = "`CHANNEL_ID reply THREAD_TS` or `CHANNEL_ID top-level`"
KEYS = ("to", "from", "kind", "claims", "user-approved", "fold-in", "answers", "asks", "reason", "needs")


@dataclass
class Draft:
    channel: str
    # Empty for a top-level message.
    thread: str
    text: str
    kind: str = REPLY
    claims: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)
    expects_more: bool = False
    # The header's `from`, which nothing vouches for.
    signed: str = ""
    session: str = ""
    folder: str = ""
    written: float = field(default_factory=time.time)
    state: str = NEW
    reason: str = ""
    changed: float = 0
    approval: str = ""
    # Once it has passed: when, and the whole message that it is a part of, which is empty for a reaction.
    checked: float = 0
    message: str = ""
    # What the check could not tell, which only the owner's own approval makes up for.
    unchecked: str = ""
    # Once it is being posted: the newest message before it, and then its own.
    after: str = ""
    ts: str = ""

    @property
    def id(self) -> str:
        content = json.dumps([self.channel, self.thread, self.kind, self.text])
        return f"d-{sha256(content.encode()).hexdigest()[:10]}"

    @property
    def to(self) -> str:
        return f"{self.channel} reply {self.thread}" if self.thread else f"{self.channel} top-level"

    @property
    def is_unknown(self) -> bool:
        """Whether it could not be checked or sent, or may have been posted."""
        return self.state == UNCONFIRMED or self.reason.startswith(UNKNOWN)

    def line(self) -> str:
        return f"{self.id} to {self.to}: {self.state}" + (f" ({self.reason})" if self.reason else "")


def new(to: str, text: str, kind: str = REPLY) -> Draft:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"the draft is over {MOST_CHARACTERS} characters; shorten it")
    if not (found := TO.fullmatch(to.strip())):
        raise UsageError(f"a draft's `to` must be {TO_FORM}")
    if kind not in (REPLY, REACT):
        raise UsageError("a draft's `kind` must be reply or react")
    if bool(text.strip()) == (kind == REACT):
        raise UsageError("a reply needs a message below the --- line, and a react must have none")
    return Draft(found[1], found[2] or "", text.strip(), kind)


def parse(source: str) -> Draft:
    """Read a draft from its header and message.

    Errors quote nothing, since the draft has not been scanned yet.
    """
    if len(source) > MOST_CHARACTERS:
        raise UsageError(f"the draft is over {MOST_CHARACTERS} characters; shorten it")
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
    draft = new(fields.get("to", ""), body[0], fields.get("kind", "").lower() or REPLY)
    draft.claims = list(filter(None, [fields.get("claims"), *claims]))
    draft.answers, draft.asks = (fields.get(key, "").replace(",", " ").split() for key in ("answers", "asks"))
    if (fold_in := fields.get("fold-in", "").lower()) not in ("", "none", "expected"):
        raise UsageError("a draft's `fold-in` must be expected or none")
    draft.expects_more, draft.signed = fold_in == "expected", fields.get("from", "")
    if not all(re.fullmatch(TS, ts) for ts in draft.answers):
        raise UsageError("a draft's `answers` must list the ts of messages, such as 1761000100.000200")
    return draft


def every(hub: Hub) -> list[Draft]:
    found = (find(hub, name) for name in files.list_names(hub.records("comms", "drafts")))
    return sorted(filter(None, found), key=lambda draft: draft.written)


def find(hub: Hub, draft_id: str) -> Draft | None:
    """The draft with this id, or None.

    One that was edited on disk no longer matches its id, and is not found.
    """
    if not re.fullmatch(r"d-[0-9a-f]{10}", draft_id):
        return None
    record = files.read_record(_path(hub, draft_id))
    draft = files.from_record(Draft, record) if record else None
    return draft if draft and draft.id == draft_id else None


def move(hub: Hub, group: list[Draft], state: str, reason: str = "") -> None:
    """Saves them. The caller holds LOCK."""
    for draft in group:
        is_news = (draft.state, draft.reason) != (state, reason) or not draft.changed
        draft.state, draft.reason, draft.changed = state, reason, time.time() if is_news else draft.changed
        files.write_record(_path(hub, draft.id), asdict(draft), durable=True)
        if is_news:
            desk.log(hub, "draft", draft.line())


def approval_mark(hub: Hub, approval_id: str) -> str:
    return hub.records("comms", "approved", approval_id)


def is_approved(hub: Hub, draft: Draft) -> bool:
    return bool(draft.approval) and os.path.exists(approval_mark(hub, draft.approval))


def may_go(hub: Hub, draft: Draft) -> bool:
    return is_approved(hub, draft) or (not draft.unchecked and draft.channel in desk.read(hub, desk.LIFTED))


def prune(hub: Hub) -> None:
    for draft in every(hub):
        if draft.state in (SENT, RETURNED, DROPPED) and draft.changed < time.time() - KEPT_SECONDS:
            files.remove(_path(hub, draft.id))
    in_use = {draft.approval for draft in every(hub)}
    for name in set(files.list_names(hub.records("comms", "approved"))) - in_use:
        files.remove(approval_mark(hub, name))


def _path(hub: Hub, draft_id: str) -> str:
    return hub.records("comms", "drafts", draft_id)
