"""Reading the chat: watched channels, the threads that the hub has spoken in, and mentions.

Each source has a cursor, the start of its last whole reading. `seen` keeps a message from being routed twice.
"""

import contextlib
import math
from collections.abc import Callable, Container, Iterator
from functools import partial

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Connection
from hub_checks.adapters.chat.values import Cause, Message, NoAnswer, Refused, Search
from hub_checks.base import config
from hub_checks.base.clock import HOUR
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.comms import PROGRESS, Cursor, Event

from . import event_log, routing, threads
from .threads import place

# Search indexes late, and clocks differ.
OVERLAP_SECONDS = HOUR


class Reader:
    """Reads what is new in the chat. Only one at a time: the tick's lock sees to that."""

    def __init__(self, hub: Hub, connection: Connection) -> None:
        self.hub, self.service, self.connection, self.events = hub, chat.of_hub(hub), connection, 0
        self.progress = PROGRESS.at(hub).read_or_empty()
        self.sources, self.seen, self.newest = self.progress.sources, self.progress.seen, self.progress.newest
        # The time of the last reply under each parent that this reading has passed.
        self.last_replies: dict[str, float] = {}
        # Of the source that is being read.
        self.failures: list[UnknownError] = []

    def read(self) -> list[str]:
        """Route what is new, and return what could not be read. A source that fails stops no other."""
        watched = chat.settings(config.require(self.hub)).watch
        steps: dict[str, Callable[[], None]] = {name: partial(self._channel, name) for name in watched}
        steps |= {kind: partial(self._search, kind) for kind in Search}
        self._keep_only(list(steps))
        for key, owner in threads.owned(self.hub).items():
            steps[f"thread {key}"] = partial(self._owned, key, self.service.time_of(owner.since))
        problems = []
        # What has waited longest goes first, or a rate limit would starve the same source each time.
        for name in sorted(steps, key=self._cursor):
            if failures := self._attempt(steps[name]):
                problems.append(f"{name}: {failures[0]}")
                if self._is_cut_off(failures[-1]):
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
        """Read one thread or conversation. If it fails, the rest of its source is still read."""
        try:
            yield
        except Refused as error:
            if error.cause == Cause.RATE_LIMIT:
                raise
            if not error.is_gone:
                self.failures.append(error)
        except UnknownError as error:
            if self._is_cut_off(error):
                raise
            self.failures.append(error)

    def _is_cut_off(self, error: UnknownError) -> bool:
        return isinstance(error, NoAnswer) and not self.connection.is_reachable()

    def _keep_only(self, names: list[str]) -> None:
        """Start these sources, end the others, and forget the messages that no reading will meet again."""
        now, time_of = self.connection.now(), self.service.time_of
        for name in set(self.sources).difference(names):
            del self.sources[name]
        for name in set(names).difference(self.sources):
            self.sources[name] = Cursor(now, now)
            event_log.add(self.hub, "baseline", f"{name}: nothing from before now is routed")
        needed = [time_of(owner.since) for owner in threads.owned(self.hub).values()]
        oldest = min(*map(self._floor, names), *needed, now - threads.OWNED_SECONDS)
        for key in [key for key in self.seen if time_of(key.partition("/")[2]) < oldest]:
            del self.seen[key]
        for key in [key for key, reply in self.newest.items() if time_of(reply) < oldest]:
            del self.newest[key]
        self._save()

    def _cursor(self, name: str) -> float:
        return self.sources[name].cursor if name in self.sources else math.inf

    def _floor(self, name: str) -> float:
        return max(self.sources[name].start, self.sources[name].cursor - OVERLAP_SECONDS)

    def _has_unread_replies(self, key: str, floor: float) -> bool:
        """Whether a thread may have replies after `floor` that have not been read."""
        read_until = self.service.time_of(self.newest[key]) if key in self.newest else 0
        return self.last_replies.get(key, math.inf) > max(floor, read_until)

    def _channel(self, channel: str) -> None:
        """Read newest first, and back over two weeks of parents, since a reply does not move its parent."""
        source, floor = self.sources[channel], self._floor(channel)
        is_resumed = bool(source.reached)
        began = source.began if is_resumed else self.connection.now()
        for page in self.connection.history(channel, before=source.reached):
            for message in reversed(page):
                self._take(message, floor)
                key = place(channel, message.id)
                self.last_replies[key] = message.last_reply
                if self._has_unread_replies(key, floor):
                    with self._going_on():
                        self._thread(channel, message.id, floor)
            if page:
                if not self.failures:
                    source.began, source.reached = began, page[-1].id
                if page[-1].time < floor - threads.OWNED_SECONDS:
                    break
        # After a thread has failed, the next reading covers the same time again.
        self.sources[channel] = Cursor(source.start, source.cursor if self.failures else began)
        if is_resumed:
            self._channel(channel)

    def _owned(self, key: str, since: float) -> None:
        channel, _, thread = key.partition("/")
        try:
            if self._has_unread_replies(key, since):
                self._thread(channel, thread, since)
        except Refused as error:
            if error.cause != Cause.NO_THREAD:
                raise

    def _thread(self, channel: str, thread: str, floor: float) -> None:
        for message in self.connection.thread(channel, thread):
            self._take(message, floor)
            self.newest[place(channel, thread)] = message.id

    def _search(self, kind: Search) -> None:
        began, floor = self.connection.now(), self._floor(kind)
        # The matches by their channel and thread, which is empty at the top level.
        conversations: dict[tuple[str, str], dict[str, Message]] = {}
        for workspace in self.connection.workspaces():
            with self._going_on():
                # An older match may stand for a new one beside it.
                for match in reversed(self.connection.search(kind, workspace, floor - OVERLAP_SECONDS)):
                    thread = match.thread if match.thread != match.id or kind == Search.THREADS else ""
                    conversations.setdefault((match.channel, thread), {})[match.id] = match
        for (channel, thread), matches in conversations.items():
            failed_before = len(self.failures)
            with self._going_on():
                self._around(kind, channel, thread, floor, matches)
            # A match with no words waits until its whole message can be read.
            for match in matches.values():
                if len(self.failures) == failed_before or match.has_text:
                    self._take(match, floor)
        if not self.failures:
            self.sources[kind].cursor = began

    def _around(self, kind: Search, channel: str, thread: str, floor: float, matches: Container[str]) -> None:
        """Read the matches whole, and their neighbours: of several close together, the search gives one."""
        nearby = self.connection.thread(channel, thread) if thread else self.connection.since(channel, floor)
        for message in nearby:
            is_mine = message.id in matches or message.author == self.connection.me or message.names_me
            if kind != Search.MENTIONS or is_mine:
                self._take(message, floor)

    def _take(self, message: Message, floor: float) -> None:
        channel, thread, service = message.channel, message.thread, self.service
        if message.time <= floor or (key := place(channel, message.id)) in self.seen:
            return
        if message.author == self.connection.me:
            routing.answered(self.hub, channel, thread, message.id)
        elif not message.is_automatic:
            event = Event(
                key=f"{service.name}/{key}",
                source=service.name,
                what=f"{service.title} message from {message.author or 'an app'}",
                url=self.connection.link(channel, message.id, thread),
                text=message.text,
                channel=channel,
                thread=thread,
                ts=message.id,
            )
            routing.route(self.hub, event)
            self.events += 1
        self.seen[key] = thread

    def _save(self) -> None:
        PROGRESS.at(self.hub).write(self.progress)
