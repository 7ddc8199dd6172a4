"""The before-tool rule for a Slack connector: only a draft that is ready may go through it, and once."""

from __future__ import annotations

import os
import time

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .drafts import Draft

# No draft stands for these, even where the arguments look the same.
NEVER = {
    "schedule", "update", "edit", "create", "delete", "remove", "upload", "share", "set", "write",
    "invite", "join", "leave", "kick", "archive", "rename", "pin", "mark",
}  # fmt: skip
SENDS = {"send", "post", "reply", "add", "react"}
# A tool with none of these may change something too.
READS = {
    "read", "get", "list", "search", "find", "fetch", "lookup", "download", "view", "history", "replies",
    "info", "unreads", "whoami", "auth", "authenticate", "authentication",
}  # fmt: skip
# A tick checks a ready draft again every 15 minutes.
FRESH_SECONDS = 1200
# What connectors call each argument.
NAMES = {
    **dict.fromkeys(("channel", "channel_id"), "channel"),
    **dict.fromkeys(("thread_ts", "timestamp", "message_ts"), "ts"),
    **dict.fromkeys(("text", "message", "payload"), "text"),
    **dict.fromkeys(("name", "emoji", "reaction"), "emoji"),
}
HARMLESS = ("content_type", "unfurl_links", "unfurl_media")
DRAFT_FIRST = "Slack messages go through the hub's gate. Use the hub's draft tool, or bin/hub comms draft."
OWNERS = f"{DRAFT_FIRST} Any other change in Slack is for the owner to make."


def refusal(hub: Hub, tool: str, arguments: Any) -> str:
    """Why a call of a Slack connector's tool is refused.

    Empty leaves the call to the client's own permissions.
    """
    if "slack" not in tool.lower():
        return ""
    words = _words(tool)
    if words & READS and not words & (SENDS | NEVER):
        return ""
    values = config.load(hub).values
    if values is None:
        is_in_use = os.path.isdir(hub.records("comms"))
        return f"The hub cannot check this message until {config.FILE} is corrected." if is_in_use else ""
    if not (values.slack.user or values.slack.connector):
        return ""
    # A tool that only saves one of Slack's own drafts would use up the approval.
    if words & {*NEVER, "draft"} or not words & SENDS:
        return OWNERS
    if not values.slack.connector:
        return DRAFT_FIRST
    try:
        return _spend(hub, arguments if isinstance(arguments, dict) else {})
    except BlockingIOError:
        return "The hub is checking its drafts; try again in a moment."
    except Exception as error:  # A hook that fails lets the call through.
        cause = error if isinstance(error, (HubError, OSError)) else log_crash(hub.root, "errors.log")
        return f"The hub cannot check this message: {cause}"


def _words(tool: str) -> set[str]:
    import re

    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", tool)}


def _spend(hub: Hub, arguments: dict[str, Any]) -> str:
    from . import drafts, hours, overview

    given = [
        (NAMES.get(key, key), value) for key, value in arguments.items() if value and key not in HARMLESS
    ]
    given.sort(key=lambda pair: pair[0])
    with hub.lock(drafts.LOCK, wait=False):
        ready = [draft for draft in drafts.every(hub) if draft.state == drafts.READY]
        if not (group := [draft for draft in ready if _call(draft) == given]):
            return f"No approved draft has exactly this text, destination and options. {DRAFT_FIRST}"
        first = group[0]
        may_go = all(drafts.may_go(hub, draft) for draft in group)
        if not may_go or not 0 <= time.time() - first.checked < FRESH_SECONDS:
            return f"The draft must be checked again first; run: bin/hub comms send {first.id}"
        if first.message and not hours.is_active(config.require(hub)):
            return "It is quiet hours. The hub holds the draft, and says when it may go."
        drafts.move(hub, group, drafts.SENT, "handed to the connector, and not read back")
    overview.announce(hub)
    return ""


def _call(draft: Draft) -> list[tuple[str, str]]:
    from .drafts import REACTION

    if not draft.message:
        return [
            ("channel", draft.channel),
            ("emoji", REACTION),
            ("ts", max(draft.answers, default=draft.thread)),
        ]
    thread = [("ts", draft.thread)] if draft.thread else []
    return [("channel", draft.channel), ("text", draft.message), *thread]
