"""Slack: its ids, its markup and its connectors' arguments. `connection` has its API."""

import re
from collections.abc import Iterator

from hub_checks.base.hub import Hub

from ..protocol import Chat, Connection
from ..values import Link, ToolCall
from . import markup

# Slack may split a longer message.
MOST_CHARACTERS = 4000
BROADCAST = r"(?i)<!|(?<![^\W_])(?<!/)@(?:channel|here|everyone)(?![^\W_]|[/_-]\w)"
# What connectors call each field of a `ToolCall`.
ARGUMENTS = {
    "channel": "channel", "channel_id": "channel",
    "thread_ts": "target", "timestamp": "target", "message_ts": "target", "ts": "target",
    "text": "text", "message": "text", "payload": "text",
    "name": "emoji", "emoji": "emoji", "reaction": "emoji",
}  # fmt: skip
HARMLESS_ARGUMENTS = ("content_type", "unfurl_links", "unfurl_media")


class Slack:
    """A message's id is its `ts`."""

    name = "slack"
    title = "Slack"
    reaction = "white_check_mark"
    example_channel = "C012AB3CD"
    example_message_id = "1761000100.000200"

    def is_channel(self, text: str) -> bool:
        return bool(re.fullmatch(r"[CDG][A-Z0-9]{2,20}", text))

    def is_direct(self, channel: str) -> bool:
        return channel.startswith("D")

    def is_message_id(self, text: str) -> bool:
        return bool(re.fullmatch(r"[0-9]{10}\.[0-9]{6}", text))

    def time_of(self, message_id: str) -> float:
        return float(message_id)

    def as_shown(self, draft: str) -> str:
        return markup.with_slack_links(draft)

    def links(self, draft: str) -> list[Link]:
        shown = markup.with_slack_links(draft)
        labelled = [Link(found[1], found[2]) for found in markup.CONTROL.finditer(shown) if found[2]]
        addresses = markup.URL.findall(shown)
        return [*(link for link in labelled if link.address in addresses), *map(Link, addresses)]

    def without_links(self, draft: str) -> str:
        return markup.without_links(draft)

    def prose(self, draft: str) -> str:
        return markup.without_links(markup.CODE.sub(" ", draft))

    def problems(self, draft: str) -> Iterator[str]:
        if len(markup.to_slack(draft)) > MOST_CHARACTERS:
            yield f"it is over {MOST_CHARACTERS} characters; shorten it"
        if re.search(BROADCAST, draft):
            yield "it would ping a whole channel or group; name the people instead"

    def fingerprint(self, draft: str) -> str:
        return markup.gist(markup.to_slack(draft))

    def tool_call(self, arguments: dict[str, object]) -> ToolCall | None:
        fields: dict[str, str] = {}
        for name, value in arguments.items():
            if value and name not in HARMLESS_ARGUMENTS:
                if name not in ARGUMENTS or ARGUMENTS[name] in fields or not isinstance(value, str):
                    return None
                fields[ARGUMENTS[name]] = value
        return ToolCall(**fields) if "channel" in fields else None

    def connect(self, hub: Hub, token: str, may_wait: bool = True) -> Connection:
        from .connection import SlackConnection  # The SDK is slow to load, and a hook has no libraries.

        return SlackConnection(hub, token, self.reaction, may_wait)


CHAT: Chat = Slack()
