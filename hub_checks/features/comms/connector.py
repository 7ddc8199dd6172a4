"""The before-tool rule for a chat connector: only a draft that is ready may go through it, and once."""

import os
import re
import time

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Chat
from hub_checks.adapters.chat.values import ToolCall
from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.comms import Draft, State

from . import drafts, hours, overview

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
DRAFT_FIRST = "{0} messages go through the hub's gate. Use the hub's draft tool, or bin/hub comms draft."
OWNERS = DRAFT_FIRST + " Any other change in {0} is for the owner to make."


def refusal(hub: Hub, service: Chat, tool: str, arguments: object) -> str:
    """Why a call of a connector's tool is refused. Empty leaves it to the client's own permissions."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", tool)}
    if words & READS and not words & (SENDS | NEVER):
        return ""
    values = config.load(hub).values
    if values is None:
        is_in_use = os.path.isdir(hub.records("comms"))
        return f"The hub cannot check this message until {config.FILE} is corrected." if is_in_use else ""
    settings = chat.SERVICES[service.name](values)
    if not chat.is_on(settings):
        return ""
    # A tool that only saves one of the service's own drafts would use up the approval.
    if words & {*NEVER, "draft"} or not words & SENDS:
        return OWNERS.format(service.title)
    if not settings.connector:
        return DRAFT_FIRST.format(service.title)
    try:
        return _spend(hub, service, service.tool_call(arguments) if isinstance(arguments, dict) else None)
    except BlockingIOError:
        return "The hub is checking its drafts; try again in a moment."
    except Exception as error:  # A hook that fails lets the call through.
        cause = error if isinstance(error, (HubError, OSError)) else log_crash(hub.root, "errors.log")
        return f"The hub cannot check this message: {cause}"


def _spend(hub: Hub, service: Chat, call: ToolCall | None) -> str:
    """Mark the drafts that this call sends as sent, or say why it may not be made."""
    with hub.lock(drafts.LOCK, wait=False):
        ready = [draft for draft in drafts.every(hub) if draft.state == State.READY]
        if not (group := [draft for draft in ready if _call(service, draft) == call]):
            advice = DRAFT_FIRST.format(service.title)
            return f"No approved draft has exactly this text, destination and options. {advice}"
        first = group[0]
        may_go = all(drafts.may_go(hub, draft) for draft in group)
        if not may_go or not 0 <= time.time() - first.checked < FRESH_SECONDS:
            return f"The draft must be checked again first; run: bin/hub comms send {first.id}"
        if first.message and not hours.is_active(config.require(hub)):
            return "It is quiet hours. The hub holds the draft, and says when it may go."
        drafts.move(hub, group, State.SENT, "handed to the connector, and not read back")
    overview.announce(hub)
    return ""


def _call(service: Chat, draft: Draft) -> ToolCall:
    if draft.message:
        return ToolCall(draft.channel, draft.thread, text=draft.message)
    return ToolCall(draft.channel, draft.answered, emoji=service.reaction)
