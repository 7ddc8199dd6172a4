"""Reading Slack: watched channels, the threads that the desk has spoken in, and mentions.

Each source has a cursor, the start of its last whole reading. `seen` keeps a message from being routed twice.
"""

import contextlib
import json
import math
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

from hub_checks.base import config
from hub_checks.base.clock import DAY, HOUR, day_of
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

from . import desk, routing
from .message_text import NO_TEXT, text_of
from .slack_api import GONE, Message, NoAnswer, Refused, Slack

# Search indexes late, and clocks differ.
OVERLAP_SECONDS = HOUR
MENTIONS, THREADS = "mentions", "your threads"
# Each finds replies that the others miss.
SEARCHES = {MENTIONS: "<@{}>", "direct messages": "to:<@{}>", THREADS: "with:<@{}> is:thread"}
MOST_SEARCH_PAGES = 100
NOISE = ("channel_join", "channel_leave", "group_join", "group_leave", "tombstone")


class Reader:
    """Reads what is new in Slack. Only one at a time: the tick's lock sees to that."""

    def __init__(self, hub: Hub, slack: Slack) -> None:
        self.hub, self.slack, self.events = hub, slack, 0
        self.record = desk.read(hub, desk.SLACK)
        self.sources: dict[str, dict[str, Any]] = self.record.setdefault("sources", {})
        # The thread of each message, and the newest reply read in each thread.
        self.seen: dict[str, str] = self.record.setdefault("seen", {})
        self.newest: dict[str, str] = self.record.setdefault("newest", {})
        # The latest reply under each parent that this reading has passed.
        self.latest: dict[str, str] = {}
        # Of the source that is being read.
        self.failures: list[UnknownError] = []

    def read(self) -> list[str]:
        """Returns what could not be read. One source that fails does not stop the others."""
        watched = config.require(self.hub).slack.watch
        steps: dict[str, Callable[[], None]] = {name: partial(self._channel, name) for name in watched}
        steps |= {name: partial(self._search, name) for name in SEARCHES}
        self._keep_only(list(steps))
        for key, owned in desk.owned_threads(self.hub).items():
            steps[f"thread {key}"] = partial(self._owned, key, float(owned["since"]))
        problems = []
        # What has waited longest goes first, or a rate limit would starve the same source each time.
        for name in sorted(steps, key=lambda name: self.sources.get(name, {}).get("cursor", math.inf)):
            if failures := self._attempt(steps[name]):
                problems.append(f"{name}: {failures[0]}")
                if isinstance(failures[-1], NoAnswer) and not self.slack.is_reachable():
                    break
        return problems

    def _attempt(self, step: Callable[[], None]) -> list[UnknownError]:
        """Read one source, and return what failed."""
        self.failures = []
        try:
            step()
        except UnknownError as error:
            self.failures.append(error)
        except (LookupError, TypeError, ValueError):
            self.failures.append(UnknownError(log_crash(self.hub.root, "errors.log")))
        finally:
            self._save()
        return self.failures

    @contextlib.contextmanager
    def _going_on(self) -> Iterator[None]:
        """For one thread or conversation: if it fails, the rest of its source is still read."""
        try:
            yield
        except UnknownError as error:
            code = error.code if isinstance(error, Refused) else ""
            if code == "ratelimited" or (isinstance(error, NoAnswer) and not self.slack.is_reachable()):
                raise
            if code not in GONE:
                self.failures.append(error)

    def _keep_only(self, names: list[str]) -> None:
        now = self.slack.now()
        for name in set(self.sources).difference(names):
            del self.sources[name]
        for name in set(names).difference(self.sources):
            self.sources[name] = {"start": now, "cursor": now}
            desk.log(self.hub, "baseline", f"{name}: nothing from before now is routed")
        needed = [float(owned["since"]) for owned in desk.owned_threads(self.hub).values()]
        oldest = min(*map(self._floor, names), *needed, now - desk.OWNED_SECONDS)
        for key in [key for key in self.seen if float(key.partition("/")[2]) < oldest]:
            del self.seen[key]
        for key in [key for key, ts in self.newest.items() if float(ts) < oldest]:
            del self.newest[key]
        self._save()

    def _floor(self, name: str) -> float:
        return float(max(self.sources[name]["start"], self.sources[name]["cursor"] - OVERLAP_SECONDS))

    def _channel(self, channel: str) -> None:
        """Newest first, and back over two weeks of parents, since a reply does not move its parent."""
        source, floor = self.sources[channel], self._floor(channel)
        is_resumed = "reached" in source
        began = source["began"] if is_resumed else self.slack.now()
        for page in self.slack.pages(
            "conversations.history", channel=channel, latest=source.get("reached", "")
        ):
            for message in reversed(page):
                self._take(channel, message, floor)
                key, latest = desk.place(channel, message["ts"]), message.get("latest_reply", "0")
                if float(latest) > max(floor, float(self.newest.get(key, 0))):
                    with self._going_on():
                        self._thread(channel, message["ts"], floor)
                self.latest[key] = latest
            if page:
                if not self.failures:
                    source.update(began=began, reached=page[-1]["ts"])
                if float(page[-1]["ts"]) < floor - desk.OWNED_SECONDS:
                    break
        # After a thread has failed, the next reading covers the same time again.
        cursor = source["cursor"] if self.failures else began
        self.sources[channel] = {"start": source["start"], "cursor": cursor}
        if is_resumed:
            self._channel(channel)

    def _owned(self, key: str, since: float) -> None:
        try:
            if float(self.latest.get(key, "inf")) > max(since, float(self.newest.get(key, 0))):
                self._thread(key.partition("/")[0], key.partition("/")[2], since)
        except Refused as error:
            if error.code != "thread_not_found":
                raise

    def _thread(self, channel: str, ts: str, floor: float) -> None:
        for message in self.slack.thread(channel, ts):
            self._take(channel, message, floor)
            self.newest[desk.place(channel, ts)] = message["ts"]

    def _search(self, name: str) -> None:
        began, floor = self.slack.now(), self._floor(name)
        places: dict[tuple[str, str], dict[str, Message]] = {}
        for workspace in self.slack.workspaces:
            with self._going_on():
                for hit in reversed(self._matches(name, workspace, floor)):
                    link = urlsplit(hit.get("permalink", ""))
                    thread = parse_qs(link.query).get("thread_ts", [hit["ts"]])[0]
                    is_in_thread = thread != hit["ts"] or name == THREADS
                    hits = places.setdefault((hit["channel"]["id"], thread if is_in_thread else ""), {})
                    hits[hit["ts"]] = {"thread_ts": thread, **hit}
        for (channel, thread), hits in places.items():
            failed_before = len(self.failures)
            with self._going_on():
                self._around(name, channel, thread, floor, hits)
            # A match may lack its message's blocks. One with no words waits until that can be read.
            for hit in hits.values():
                if len(self.failures) == failed_before or text_of(hit) != NO_TEXT:
                    self._take(channel, hit, floor)
        if not self.failures:
            self.sources[name]["cursor"] = began

    def _matches(self, name: str, workspace: str, floor: float) -> list[Message]:
        """Newest first."""
        me = self.slack.me
        # `after` takes a day, in the searcher's time zone, and leaves that day out.
        query = f"{SEARCHES[name].format(me)} after:{day_of(floor - 2 * DAY)}"
        # An older match may stand for a new one beside it.
        reach = floor - OVERLAP_SECONDS
        hits: list[Message] = []
        for page in range(1, MOST_SEARCH_PAGES + 1):
            found = self.slack.call(
                "search.messages", query=query, team_id=workspace, sort="timestamp", count=100, page=page
            )["messages"]
            hits += found["matches"]
            if page >= found["paging"]["pages"] or (hits and float(hits[-1]["ts"]) <= reach):
                break
        else:
            raise UnknownError("the search has more results than Slack will give")
        # A match with no words names you in blocks that the search has left out.
        worded = [{**hit, "user": ""} for hit in hits if text_of(hit) != NO_TEXT]
        if name == MENTIONS and worded and me not in json.dumps(worded):
            raise UnknownError("no result names you, so the search did not run as asked")
        return [hit for hit in hits if float(hit["ts"]) > reach]

    def _around(self, search: str, channel: str, thread: str, floor: float, hits: Container[str]) -> None:
        """Read the matches whole, and their neighbours: of several close together, the search gives one."""
        me = self.slack.me
        nearby = self.slack.thread(channel, thread) if thread else self.slack.since(channel, f"{floor:f}")
        for message in nearby:
            is_mine = message["ts"] in hits or message.get("user") == me or f"<@{me}" in text_of(message)
            if search != MENTIONS or is_mine:
                self._take(channel, message, floor)

    def _take(self, channel: str, message: Message, floor: float) -> None:
        ts, thread = message["ts"], message.get("thread_ts") or message["ts"]
        if float(ts) <= floor or (key := desk.place(channel, ts)) in self.seen:
            return
        if message.get("user") == self.slack.me:
            routing.answered(self.hub, channel, thread, ts)
        elif message.get("subtype") not in NOISE:
            what = f"Slack message from {message.get('user') or message.get('bot_id') or 'an app'}"
            link = self.slack.link(channel, ts, thread)
            event = routing.Event(f"slack/{key}", "slack", what, link, text_of(message), channel, thread, ts)
            routing.route(self.hub, event)
            self.events += 1
        self.seen[key] = thread

    def _save(self) -> None:
        desk.write(self.hub, desk.SLACK, self.record)
