"""Taking a draft in, and moving it on: check, reread, merge, the owner's word, quiet hours, post."""

import time
from functools import cached_property

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Connection
from hub_checks.adapters.chat.values import Message, Refused
from hub_checks.base import config, schema
from hub_checks.base.clock import DAY, is_within
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft, State
from hub_checks.features.peers.messages import outside
from hub_checks.model.notes import folders
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line

from . import connecting, drafts, gate, hours, lint, overview, permission, posting, routing

MOST_OPEN = 200
REPEAT_SECONDS = DAY
FOLD_IN_SECONDS = 1800


def submit(hub: Hub, caller: Caller, draft: Draft) -> Draft:
    """Keep a draft that does not fail, and ask for the owner's word. It never reaches the chat."""
    if not chat.is_on(chat.settings(config.require(hub))):
        service = chat.of_hub(hub)
        raise HubError(
            f"{service.title} is not set up", next_step=f"set {service.name}.user in {config.FILE}"
        )
    verdict = gate.check(hub, draft)
    if verdict.problems:
        raise HubError(f"the draft fails: {'; '.join(verdict.problems)}")
    draft.session = caller.address if caller.session else ""
    draft.folder = caller.folder or (folders.ROOT if caller.session else routing.existing(hub, draft.signed))
    with hub.lock(drafts.LOCK):
        if before := drafts.find(hub, draft.id):
            is_recent = before.state == State.SENT and before.changed > time.time() - REPEAT_SECONDS
            is_same = _header(before) == _header(draft)
            if is_recent or before.state == State.UNCONFIRMED or (before.is_open and is_same):
                return before
            permission.withdraw(hub, before)
            draft.written = max(draft.written, before.changed)
        if sum(other.is_open for other in drafts.every(hub)) >= MOST_OPEN:
            raise HubError(f"{MOST_OPEN} drafts are open already", next_step="see bin/hub comms status")
        drafts.move(hub, [draft], State.NEW)
        results = _Run(hub, may_post=False, verdicts={draft.id: verdict}).over([draft.id])
    return next(result for result in results if result.id == draft.id)


def send(hub: Hub, ids: list[str] | None = None) -> list[Draft]:
    """Move on those drafts and the others for their threads, or all. Returns them as they now stand."""
    with hub.lock(drafts.LOCK):
        return _Run(hub, bool(chat.token_name(config.require(hub))), {}).over(ids)


def drop(hub: Hub, name: str, by: str = "") -> None:
    """Withdraw a draft, or clear an event that waited for the owner.

    The session that waits for the draft's approval is told, unless its address is `by`.
    """
    if not routing.dismiss(hub, name):
        with hub.lock(drafts.LOCK):
            draft = drafts.find(hub, name)
            if not draft or draft.state in (State.SENT, State.DROPPED):
                raise HubError("no open draft has that id", next_step="bin/hub comms status lists them")
            is_awaited = draft.approval and draft.session not in ("", by)
            permission.withdraw(hub, draft)
            drafts.move(hub, [draft], State.DROPPED)
            if is_awaited:
                _tell(hub, draft, "It will not be sent.")
        outside.wake(hub)
    overview.announce(hub)


class _Run:
    def __init__(self, hub: Hub, may_post: bool, verdicts: dict[str, gate.Verdict]) -> None:
        self.hub, self.values, self.may_post, self.verdicts = hub, config.require(hub), may_post, verdicts
        self.service = chat.of_hub(hub)
        self.failure: HubError | None = None

    @cached_property
    def connection(self) -> Connection:
        if not self.failure:
            try:
                return connecting.to_chat(self.hub)
            except HubError as error:
                self.failure = UnknownError(str(error))
        raise self.failure

    def over(self, ids: list[str] | None) -> list[Draft]:
        groups: dict[tuple[str, ...], list[Draft]] = {}
        for draft in drafts.every(self.hub):
            if draft.state == State.UNCONFIRMED:
                groups.setdefault((State.UNCONFIRMED, draft.to, draft.message), []).append(draft)
            elif draft.is_open:
                # What the owner has approved goes as it is, and takes no later draft along.
                approval = draft.approval if drafts.is_approved(self.hub, draft) else ""
                groups.setdefault((draft.channel, draft.thread or draft.id, approval), []).append(draft)
        chosen = [
            group for group in groups.values() if ids is None or any(draft.id in ids for draft in group)
        ]
        for group in chosen:
            self._guarded(group)
        overview.announce(self.hub)
        outside.wake(self.hub)
        return [draft for group in chosen for draft in group]

    def _guarded(self, group: list[Draft]) -> None:
        try:
            if group[0].state != State.UNCONFIRMED:
                self._advance(group)
            elif self.may_post:
                posting.confirm(self.hub, self.connection, group)
        except UnknownError as error:
            still_open = [draft for draft in group if draft.is_open]
            if isinstance(error, Refused) and error.is_final:
                self._give_back(
                    still_open,
                    f"{self.service.title} answered {error.code}; check the draft's `to` and its text",
                )
            else:
                for draft in still_open:
                    self._hold(draft, str(error))

    def _hold(self, draft: Draft, reason: str) -> None:
        # One that waits keeps its state, or a rejection would go unnoticed.
        is_waiting = (drafts.find(self.hub, draft.id) or draft).state == State.WAITING
        is_waiting &= not drafts.is_approved(self.hub, draft)
        state = State.WAITING if is_waiting else State.HELD
        drafts.move(self.hub, [draft], state, f"unknown: {one_line(reason, 300)}", is_blocked=True)

    def _advance(self, group: list[Draft]) -> None:
        rejected = [draft for draft in group if permission.was_rejected(self.hub, draft)]
        self._give_back(rejected, "its approval was rejected")
        replies = []
        for draft in [draft for draft in group if draft.is_open]:
            verdict = self.verdicts.get(draft.id) or gate.check(self.hub, draft)
            if verdict.problems:
                self._give_back([draft], "; ".join(verdict.problems))
                continue
            if verdict.unknown and not verdict.needs_owner:
                # One that is already part of a message holds that whole message.
                if draft.approval:
                    raise UnknownError(verdict.unknown)
                self._hold(draft, verdict.unknown)
                continue
            draft.unchecked = verdict.unknown
            if verdict.is_reaction:
                draft.message = ""
                if self._is_cleared([draft]):
                    posting.react(self.hub, self.connection, draft)
            else:
                replies.append(draft)
        first = group[0]
        thread = self.connection.thread(first.channel, first.thread) if self._rereads(replies) else []
        replies = [draft for draft in replies if not self._is_overtaken(draft, thread)]
        while replies and (problems := lint.problems(self.hub, _merged(replies))):
            self._give_back([replies.pop()], f"merged with the thread's other drafts, {'; '.join(problems)}")
        for draft in replies:
            if draft.message != (message := _merged(replies).text) and draft.state == State.READY:
                drafts.move(self.hub, [draft], State.NEW)
            draft.message = message
        if replies and self._is_cleared(replies):
            posting.post(self.hub, self.connection, replies, thread)

    def _rereads(self, replies: list[Draft]) -> bool:
        return bool(self.may_post and replies and replies[0].thread)

    def _is_overtaken(self, draft: Draft, thread: list[Message]) -> bool:
        if thread and (parent := thread[0].thread) != draft.thread:
            self._give_back([draft], f"wrong thread: {draft.thread} is itself a reply; reply to {parent}")
            return True
        ours = {sent.ts for sent in drafts.every(self.hub)} if thread else set()
        if later := [reply for reply in thread[1:] if reply.time > draft.written and reply.id not in ours]:
            quoted = "".join(f"\n{reply.author or 'an app'}: {reply.text}" for reply in later)
            self._give_back([draft], "someone has replied since it was written; read that first", quoted)
        return bool(later)

    def _is_cleared(self, group: list[Draft]) -> bool:
        """Whether to post now. If not, the drafts say why."""
        hub, last, was_ready = self.hub, group[-1], group[0].state == State.READY
        for draft in group:
            draft.checked = time.time()
        if last.expects_more and not last.approval and is_within(last.written, FOLD_IN_SECONDS):
            drafts.move(hub, group, State.HELD, "more is expected for this thread, for up to 30 minutes")
        elif not permission.obtain(hub, group):
            drafts.move(hub, group, State.WAITING, f"for the owner: bin/hub approve {last.approval}")
        elif last.message and not hours.is_active(self.values):
            drafts.move(hub, group, State.HELD, "quiet hours; it is checked again and sent when they end")
        elif self.may_post:
            return True
        elif not chat.settings(self.values).connector:
            drafts.move(hub, group, State.READY, "it goes with the next tick, or bin/hub comms send")
        else:
            drafts.move(
                hub, group, State.READY, "reread the thread, then send exactly this with the connector"
            )
            if not was_ready:
                _tell(self.hub, last, last.message or f"The reaction :{self.service.reaction}:")
        return False

    def _give_back(self, group: list[Draft], reason: str, quoted: str = "") -> None:
        for draft in group:
            permission.withdraw(self.hub, draft)
            drafts.move(self.hub, [draft], State.RETURNED, one_line(reason, 600))
            _tell(self.hub, draft, f"The draft said: {one_line(draft.text, 200)}{quoted}")


def _tell(hub: Hub, draft: Draft, details: str) -> None:
    if draft.folder:
        key, text = f"{draft.id}/{draft.changed}", f"Draft {draft.line()}\n{details}"
        outside.deliver(hub, key, "comms", draft.folder, text, draft.session)


def _header(draft: Draft) -> list[list[str]]:
    return [draft.claims, draft.answers, draft.asks]


def _merged(group: list[Draft]) -> Draft:
    return schema.replace(group[0], text="\n\n".join(draft.text for draft in group))
