"""Taking a draft in, and moving it on: check, reread, merge, the owner's word, quiet hours, post."""

import time
from dataclasses import replace
from functools import cached_property

from hub_checks.base import config
from hub_checks.base.clock import DAY, is_within
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.peers.messages import outside
from hub_checks.model.notes import folders
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line

from . import drafts, gate, hours, lint, overview, permission, posting, routing
from .drafts import DROPPED, HELD, OPEN, READY, RETURNED, SENT, UNCONFIRMED, WAITING, Draft
from .message_text import text_of
from .slack_api import Message, Refused, Slack

MOST_OPEN = 200
REPEAT_SECONDS = DAY
FOLD_IN_SECONDS = 1800


def submit(hub: Hub, caller: Caller, draft: Draft) -> Draft:
    """Keeps a draft that does not fail, and asks for the owner's word. It never reaches Slack."""
    values = config.require(hub)
    if not (values.slack.user or values.slack.connector):
        raise HubError(f"Slack is not set up; set slack.user in {config.FILE}")
    verdict = gate.check(hub, draft)
    if verdict.problems:
        raise HubError(f"the draft fails: {'; '.join(verdict.problems)}")
    draft.session = caller.address if caller.session else ""
    draft.folder = caller.folder or (folders.ROOT if caller.session else routing.existing(hub, draft.signed))
    with hub.lock(drafts.LOCK):
        if before := drafts.find(hub, draft.id):
            is_recent = before.state == SENT and before.changed > time.time() - REPEAT_SECONDS
            is_same = (before.claims, before.answers, before.asks) == (
                draft.claims,
                draft.answers,
                draft.asks,
            )
            if is_recent or before.state == UNCONFIRMED or (before.state in OPEN and is_same):
                return before
            permission.withdraw(hub, before)
            draft.written = max(draft.written, before.changed)
        if sum(each.state in OPEN for each in drafts.every(hub)) >= MOST_OPEN:
            raise HubError(f"{MOST_OPEN} drafts are open already; see bin/hub comms status")
        drafts.move(hub, [draft], drafts.NEW)
        results = _Run(hub, may_post=False, verdicts={draft.id: verdict}).over([draft.id])
    return next(each for each in results if each.id == draft.id)


def send(hub: Hub, ids: list[str] | None = None) -> list[Draft]:
    """Those drafts and the others for their threads, or all. Returns them as they now stand."""
    with hub.lock(drafts.LOCK):
        return _Run(hub, hours.has_slack_app(config.require(hub)), {}).over(ids)


def drop(hub: Hub, draft_id: str) -> Draft:
    with hub.lock(drafts.LOCK):
        draft = drafts.find(hub, draft_id)
        if not draft or draft.state in (SENT, DROPPED):
            raise HubError("no open draft has that id; bin/hub comms status lists them")
        permission.withdraw(hub, draft)
        drafts.move(hub, [draft], DROPPED)
    overview.announce(hub)
    return draft


class _Run:
    def __init__(self, hub: Hub, may_post: bool, verdicts: dict[str, gate.Verdict]) -> None:
        self.hub, self.values, self.may_post, self.verdicts = hub, config.require(hub), may_post, verdicts
        self.failure: HubError | None = None

    @cached_property
    def slack(self) -> Slack:
        if not self.failure:
            try:
                return Slack(self.hub)
            except HubError as error:
                self.failure = UnknownError(str(error))
        raise self.failure

    def over(self, ids: list[str] | None) -> list[Draft]:
        groups: dict[tuple[str, ...], list[Draft]] = {}
        for draft in drafts.every(self.hub):
            if draft.state == UNCONFIRMED:
                groups.setdefault((UNCONFIRMED, draft.to, draft.message), []).append(draft)
            elif draft.state in OPEN:
                # What the owner has approved goes as it is, and takes no later draft along.
                approval = draft.approval if drafts.is_approved(self.hub, draft) else ""
                groups.setdefault((draft.channel, draft.thread or draft.id, approval), []).append(draft)
        chosen = [group for group in groups.values() if ids is None or any(each.id in ids for each in group)]
        for group in chosen:
            self._guarded(group)
        overview.announce(self.hub)
        outside.wake(self.hub)
        return [draft for group in chosen for draft in group]

    def _guarded(self, group: list[Draft]) -> None:
        try:
            if group[0].state != UNCONFIRMED:
                self._advance(group)
            elif self.may_post:
                posting.confirm(self.hub, self.slack, group)
        except UnknownError as error:
            still_open = [draft for draft in group if draft.state in OPEN]
            if isinstance(error, Refused) and error.is_final:
                self._give_back(
                    still_open, f"Slack answered {error.code}; check the draft's `to` and its text"
                )
            else:
                for draft in still_open:
                    self._hold(draft, str(error))

    def _hold(self, draft: Draft, reason: str) -> None:
        # One that waits keeps its state, or a rejection would go unnoticed.
        is_waiting = (drafts.find(self.hub, draft.id) or draft).state == WAITING
        is_waiting &= not drafts.is_approved(self.hub, draft)
        drafts.move(
            self.hub, [draft], WAITING if is_waiting else HELD, drafts.UNKNOWN + one_line(reason, 300)
        )

    def _advance(self, group: list[Draft]) -> None:
        rejected = [draft for draft in group if permission.was_rejected(self.hub, draft)]
        self._give_back(rejected, "its approval was rejected")
        replies = []
        for draft in [draft for draft in group if draft.state in OPEN]:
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
                    posting.react(self.hub, self.slack, draft)
            else:
                replies.append(draft)
        first = group[0]
        thread = self.slack.thread(first.channel, first.thread) if self._rereads(replies) else []
        replies = [draft for draft in replies if not self._is_overtaken(draft, thread)]
        while replies and (problems := lint.problems(self.hub, _merged(replies))):
            self._give_back([replies.pop()], f"merged with the thread's other drafts, {'; '.join(problems)}")
        for draft in replies:
            if draft.message != (message := _merged(replies).text) and draft.state == READY:
                drafts.move(self.hub, [draft], drafts.NEW)
            draft.message = message
        if replies and self._is_cleared(replies):
            posting.post(self.hub, self.slack, replies, thread)

    def _rereads(self, replies: list[Draft]) -> bool:
        return bool(self.may_post and replies and replies[0].thread)

    def _is_overtaken(self, draft: Draft, thread: list[Message]) -> bool:
        if thread and (parent := thread[0].get("thread_ts", thread[0]["ts"])) != draft.thread:
            self._give_back([draft], f"wrong thread: {draft.thread} is itself a reply; reply to {parent}")
            return True
        ours = {each.ts for each in drafts.every(self.hub)} if thread else set()
        if later := [
            each for each in thread[1:] if float(each["ts"]) > draft.written and each["ts"] not in ours
        ]:
            quoted = "".join(f"\n{each.get('user', 'an app')}: {text_of(each)}" for each in later)
            self._give_back([draft], "someone has replied since it was written; read that first", quoted)
        return bool(later)

    def _is_cleared(self, group: list[Draft]) -> bool:
        """Whether to post now. If not, the drafts say why."""
        hub, last, was_ready = self.hub, group[-1], group[0].state == READY
        for draft in group:
            draft.checked = time.time()
        if last.expects_more and not last.approval and is_within(last.written, FOLD_IN_SECONDS):
            drafts.move(hub, group, HELD, "more is expected for this thread, for up to 30 minutes")
        elif not permission.obtain(hub, group):
            drafts.move(hub, group, WAITING, f"for the owner: bin/hub approve {last.approval}")
        elif last.message and not hours.is_active(self.values):
            drafts.move(hub, group, HELD, "quiet hours; it is checked again and sent when they end")
        elif self.may_post:
            return True
        elif not self.values.slack.connector:
            drafts.move(hub, group, READY, "it goes with the next tick, or bin/hub comms send")
        else:
            drafts.move(hub, group, READY, "reread the thread, then send exactly this with the connector")
            if not was_ready:
                self._tell(last, last.message or f"The reaction :{drafts.REACTION}:")
        return False

    def _give_back(self, group: list[Draft], reason: str, quoted: str = "") -> None:
        for draft in group:
            permission.withdraw(self.hub, draft)
            drafts.move(self.hub, [draft], RETURNED, one_line(reason, 600))
            self._tell(draft, f"The draft said: {one_line(draft.text, 200)}{quoted}")

    def _tell(self, draft: Draft, details: str) -> None:
        if draft.folder:
            key, text = f"{draft.id}/{draft.changed}", f"Draft {draft.line()}\n{details}"
            outside.deliver(self.hub, key, "comms", draft.folder, text, draft.session)


def _merged(group: list[Draft]) -> Draft:
    return replace(group[0], text="\n\n".join(draft.text for draft in group))
