"""Slack's side of `Connection`."""

import json
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from hub_checks.base import config
from hub_checks.base.clock import DAY, day_of
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub

from ..values import Message, NoAnswer, Refused, Search
from . import markup
from .api import PATIENCE_SECONDS, TOKEN, Api, shaped
from .message_text import NO_TEXT, text_of

SCOPES = {"chat:write", "reactions:write", "search:read"}
QUERIES = {Search.MENTIONS: "<@{}>", Search.DIRECT: "to:<@{}>", Search.THREADS: "with:<@{}> is:thread"}
MOST_SEARCH_PAGES = 100
AUTOMATIC = ("channel_join", "channel_leave", "group_join", "group_leave", "tombstone")


class _Identity(Struct):
    url: str
    user_id: str | None = None
    is_enterprise_install: bool | None = None


class _Named(Struct):
    id: str


class _Header(Struct):
    """What a message says of itself, apart from its words."""

    ts: str
    thread_ts: str | None = None
    user: str | None = None
    bot_id: str | None = None
    subtype: str | None = None
    latest_reply: str | None = None
    text: object = ""


class _Match(Struct):
    channel: _Named
    permalink: str = ""


class _Paging(Struct):
    pages: int


class _Results(Struct):
    matches: list[dict[str, object]]
    paging: _Paging


class SlackConnection:
    def __init__(self, hub: Hub, token: str, reaction: str, may_wait: bool) -> None:
        self.api, self.reaction = Api(hub, token, PATIENCE_SECONDS if may_wait else 0), reaction
        self.me = config.require(hub).slack.user
        identity = shaped(self.api.call("auth.test"), _Identity)
        if identity.user_id != self.me:
            raise HubError(
                f"{TOKEN} is not the user token of {self.me}", next_step="correct it, or slack.user"
            )
        self.site = identity.url
        # An organization's token must name a workspace for each search, and any other needs none.
        self.teams = [] if identity.is_enterprise_install else [""]

    def now(self) -> float:
        return self.api.now()

    def is_reachable(self) -> bool:
        try:
            self.api.call("auth.test", patience=0)
        except UnknownError as error:
            return not isinstance(error, NoAnswer)
        return True

    def missing_permissions(self) -> list[str]:
        return sorted(SCOPES - self.api.scopes)

    def history(self, channel: str, before: str = "") -> Iterator[list[Message]]:
        return self._pages("conversations.history", channel, latest=before)

    def newest(self, channel: str) -> Message | None:
        listed = self.api.call("conversations.history", channel=channel, limit=1).get("messages")
        return next((self._message(channel, raw) for raw in shaped(listed, list[dict[str, object]])), None)

    def since(self, channel: str, time: float) -> list[Message]:
        return _in_order(self._pages("conversations.history", channel, oldest=f"{time:f}"))

    def thread(self, channel: str, message_id: str) -> list[Message]:
        return _in_order(self._pages("conversations.replies", channel, ts=message_id))

    def workspaces(self) -> list[str]:
        if not self.teams:
            pages = self.api.pages("auth.teams.list", "teams", {})
            self.teams = [shaped(team, _Named).id for page in pages for team in page]
        if not self.teams:
            raise UnknownError("the organization's app is in no workspace; have an admin add it to yours")
        return self.teams

    def search(self, kind: Search, workspace: str, after: float) -> list[Message]:
        # `after:` takes a day, in the searcher's time zone, and leaves that day out.
        query = f"{QUERIES[kind].format(self.me)} after:{day_of(after - 2 * DAY)}"
        matches: list[dict[str, object]] = []
        for page in range(1, MOST_SEARCH_PAGES + 1):
            answer = self.api.call(
                "search.messages", query=query, team_id=workspace, sort="timestamp", count=100, page=page
            )
            results = shaped(answer.get("messages"), _Results)
            matches += results.matches
            if page >= results.paging.pages or (matches and self._match(matches[-1]).time <= after):
                break
        else:
            raise UnknownError("the search has more results than Slack will give")
        # A match with no words names you in blocks that the search has left out.
        worded = [{**raw, "user": ""} for raw in matches if text_of(raw) != NO_TEXT]
        if kind == Search.MENTIONS and worded and self.me not in json.dumps(worded):
            raise UnknownError("no result names you, so the search did not run as asked")
        return [message for message in map(self._match, matches) if message.time > after]

    def post(self, channel: str, thread: str, draft: str, patience: float) -> str:
        answer = self.api.call(
            "chat.postMessage",
            patience,
            channel=channel,
            thread_ts=thread,
            text=markup.to_slack(draft),
            unfurl_links="false",
            unfurl_media="false",
        )
        return shaped(answer.get("ts", ""), str)

    def react(self, channel: str, message_id: str) -> None:
        try:
            self.api.call("reactions.add", channel=channel, timestamp=message_id, name=self.reaction)
        except Refused as error:
            if error.code != "already_reacted":
                raise

    def link(self, channel: str, message_id: str, thread: str) -> str:
        query = f"?thread_ts={thread}" if thread != message_id else ""
        return f"{self.site.rstrip('/')}/archives/{channel}/p{message_id.replace('.', '')}{query}"

    def _pages(self, method: str, channel: str, **arguments: str) -> Iterator[list[Message]]:
        for page in self.api.pages(method, "messages", {"channel": channel, **arguments}):
            yield [self._message(channel, raw) for raw in page]

    def _match(self, raw: dict[str, object]) -> Message:
        """Read a search's match, which may name its thread only in its link."""
        match = shaped(raw, _Match)
        thread = parse_qs(urlsplit(match.permalink).query).get("thread_ts", [None])[0]
        return self._message(match.channel.id, {"thread_ts": thread, **raw})

    def _message(self, channel: str, raw: dict[str, object]) -> Message:
        header, text = shaped(raw, _Header), text_of(raw)
        return Message(
            channel=channel,
            id=header.ts,
            time=shaped(header.ts, float),
            thread=header.thread_ts or header.ts,
            author=header.user or header.bot_id or "",
            text=text,
            has_text=text != NO_TEXT,
            names_me=f"<@{self.me}" in text,
            is_automatic=header.subtype in AUTOMATIC,
            last_reply=shaped(header.latest_reply or 0, float),
            fingerprint=markup.gist(header.text) if isinstance(header.text, str) else "",
        )


def _in_order(pages: Iterator[list[Message]]) -> list[Message]:
    """Oldest first, and each once: Slack repeats a thread's first message on every page."""
    by_id = {message.id: message for page in pages for message in page}
    return [by_id[message_id] for message_id in sorted(by_id)]
