"""What the hub does at each event of a session, whichever client runs it."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts import dialect, traffic
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply
from hub_checks.base import environment, files
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.text import length
from hub_checks.features.peers import mirror
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import BUSY, IDLE, WAITING, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.features.peers.messages.delivery import Delivery

# Claude Code and Cursor ignore a stop hook that blocks too often, and its messages would be lost.
MOST_BLOCKS = 3
SHORTEST_TASK, LONGEST_TASK = 20, 2000
WORDS_OF_A_COMMAND = 12
NEWS_ROOM = 2000


class EventHandler:
    def __init__(self, hub: Hub, host: Dialect, event: Event, folder: str | None, foreign: list[str]) -> None:
        self.hub, self.host, self.event, self.folder, self.foreign = hub, host, event, folder, foreign
        self.cap = host.cap - 20
        self.delivery: Delivery | None = None
        self.idle_session: Session | None = None
        self.has_lost_track = self.has_passed_guard = False

    def handle(self) -> Reply:
        event = self.event
        if event.kind == dialect.START:
            return self._start()
        try:
            traffic.record(self.hub, self.host.name, event.kind)
        except OSError:
            pass  # Only the doctor reads it.
        if event.kind == dialect.SUBAGENT:
            from . import brief, lifecycle

            own = lifecycle.subagent_folder(self.hub, self.folder, event.agent_type)
            return self._with_rules(brief.brief(self.hub, own, self.cap, from_root=self.folder is None))
        if event.is_subagent and event.kind in (dialect.PROMPT, dialect.STOP, dialect.END):
            return Reply()
        if not (session := registry.find(self.hub, event.session_id)):
            # A background subagent can outlast its session, and must not bring that back.
            if event.is_subagent and event.kind != dialect.BEFORE_TOOL:
                return Reply()
            session = self._begin(has_started=False)
            self.has_lost_track = not self.host.prompts_before_start
            # There it is saved later, where a full disk cannot keep the guard from its turn.
            if not event.is_subagent and event.kind != dialect.BEFORE_TOOL:
                session.save()
        handlers = {
            dialect.PROMPT: self._prompt,
            dialect.BEFORE_TOOL: self._before_tool,
            dialect.AFTER_TOOL: self._after_tool,
            dialect.DIALOG: self._dialog,
            dialect.INTERRUPT: self._interrupt,
            dialect.STOP: self._stop,
            dialect.COMPACT: self._compact,
            dialect.END: self._end,
        }
        return handlers[event.kind](session)

    def after_reply(self) -> None:
        if self.delivery:
            self.delivery.settle()
        # A message may have come after the last look, from a sender who still saw the session busy.
        if self.idle_session and self._has_mail():
            from hub_checks.features.peers.messages import waking

            if waking.is_due(self.hub, self.idle_session):
                waking.wake(self.hub, self.idle_session)
        if self.event.kind != dialect.END:
            mirror.poke(self.hub)

    def rules(self) -> str:
        """The hub's rules for this session. Empty where the client loads AGENTS.md itself."""
        is_inside = f"{in_main_tree(os.path.realpath(self.event.project_dir))}/".startswith(
            f"{self.hub.root}/"
        )
        place = "root" if self.folder is None else "folders" if is_inside else "checkout"
        if place in self.host.reads_rules:
            return ""
        from .rules import rules

        return rules(self.hub, self.folder, self.cap)

    def _with_rules(self, brief: str) -> Reply:
        return Reply(brief if self.host.splits_rules else "\n\n".join(filter(None, [self.rules(), brief])))

    def _begin(self, has_started: bool) -> Session:
        from . import lifecycle

        return lifecycle.begin(self.hub, self.host, self.event, self.folder, has_started)

    def _start(self) -> Reply:
        from hub_checks.features.guard import shims

        from . import brief, lifecycle

        hub, watch, assignment = self.hub, "", ""
        # The brief is worth giving even when the bookkeeping fails, as on a full disk.
        try:
            wrapper = self.host.wrapper_variables(hub)
            dropped = {name: "" for name in self.foreign if name not in wrapper}
            self.host.export(dropped | environment.for_session(hub, self.folder, wrapper))
            self.host.put_first_in_path(hub.path(shims.DIRECTORY))
            traffic.record(hub, self.host.name, dialect.START)
            session = self._begin(has_started=True)
            notes = lifecycle.start(hub, session, self.event.after_compaction)
            if session.has_seat:
                from hub_checks.model.sessions import seats

                assignment = f"{seats.assignment(hub, session.address)}\n\n"
            if self.host.refresh_wiring(hub):
                memory = hub.path(self.folder or "", "memory")
                notes += (f"The hub moved or was updated. Save memories in {memory}.",)
            if self._is_in_linked_worktree():
                notes += (f"This is a worktree of the hub. Its notes are in {hub.root}; change them there.",)
            if dialect.WAKE in self.host.events.values():
                files.touch(watch := session.side_file("wake"))
        except (HubError, OSError) as error:
            notes = (f"BROKEN: {explain(error)[:400]}",)
        room = self.cap - length(assignment)
        reply = self._with_rules(assignment + brief.brief(hub, self.folder, room, self.folder is None, notes))
        reply.watch = watch
        return reply

    def _is_in_linked_worktree(self) -> bool:
        top = work_tree(os.path.realpath(self.event.project_dir or self.hub.root))
        return top is not None and top != self.hub.root and in_main_tree(top) == self.hub.root

    def _prompt(self, session: Session) -> Reply:
        from hub_checks.features.peers.messages.nudge import NUDGE, is_nudge

        prompt, reply = self.event.prompt, Reply()
        # Some clients fire this again for the words with which we blocked a stop.
        is_person = not (is_nudge(prompt) or (session.blocks and self.host.prompts_after_block))
        if dialect.PROMPT in self.host.takes_context:
            reply = self._news_and_mail(session, with_news=True)
        else:
            session.is_owed_news = True
        # On resuming, Gemini tells its start hook of a file that it then drops.
        session.transcript = self.event.transcript or session.transcript
        session.is_woken = is_nudge(prompt)
        if is_person:
            session.wakes = session.blocks = 0
            if len(prompt) >= SHORTEST_TASK or not session.task:
                session.task = prompt[:LONGEST_TASK]
        # A wake counts even when it finds nothing to hand over, or such wakes could go on for ever.
        elif NUDGE in prompt or (session.is_woken and self.delivery and self.delivery.taken):
            session.wakes += 1
        self._set_state(session, BUSY)
        files.remove(session.side_file("nudged"))
        return reply

    def _before_tool(self, session: Session) -> Reply:
        self._set_state(session, BUSY)
        from hub_checks.features.guard import tool_calls

        if objection := tool_calls.answer(self.hub, self.host, self.event, session):
            return objection
        if not (paths := self.host.edited_paths(self.event)):
            from hub_checks.features.comms import connector

            return Reply(deny=connector.refusal(self.hub, self.event.tool, self.event.arguments))
        self.has_passed_guard = True
        from hub_checks.features.peers.claims import edits

        can_tell = dialect.BEFORE_TOOL in self.host.takes_context
        deny, warning = edits.before_edit(self.hub, session, self._absolute(paths), can_tell)
        if not deny:
            from hub_checks.base import fresh_edits

            for path in self._absolute(paths):
                fresh_edits.mark(self.hub, os.path.realpath(path))
        return Reply(warning, deny)

    def _after_tool(self, session: Session) -> Reply:
        self._set_state(session, BUSY)
        warning = ""
        if any(name != session.address for name in files.list_names(self.hub.records("claims"))):
            from hub_checks.features.peers.claims import edits

            warning = edits.after_tool(self.hub, session, self._absolute(self._touched_paths()))
        if self.event.is_subagent:
            return Reply(warning)
        reply = self._news_and_mail(session, session.is_owed_news, warning)
        if session.is_owed_news:
            session.is_owed_news = False
            session.save()
        return reply

    def _dialog(self, session: Session) -> Reply:
        self._set_state(session, WAITING)
        return Reply()

    def _interrupt(self, session: Session) -> Reply:
        from . import changes

        changes.mark_own_folder_seen(self.hub, session)
        session.state, session.blocks = IDLE, 0
        session.save()
        return Reply()

    def _stop(self, session: Session) -> Reply:
        from . import changes, stop_check

        was_blocked = session.blocks > 0 if self.event.already_stopped is None else self.event.already_stopped
        # A turn that a wake began also says that a stop was blocked.
        is_repeat = was_blocked and not session.is_woken
        reason = "" if is_repeat else stop_check.unrecorded_work(self.hub, session)
        if session.blocks < MOST_BLOCKS and self._has_mail():
            from hub_checks.features.peers.messages import waking

            if waking.is_due(self.hub, session) and (mail := self._mail(session, self.cap - length(reason))):
                reason, session.wakes = f"{mail}\n\n{reason}".strip(), session.wakes + 1
        notice = stop_check.reminder(self.hub, session)
        changes.mark_own_folder_seen(self.hub, session)
        session.state, session.blocks = (BUSY, session.blocks + 1) if reason else (IDLE, 0)
        session.turns += session.has_seat
        session.is_woken, self.idle_session = False, None if reason else session
        # A wake that came during the turn fired no prompt hook, and its mark would hold back the next.
        files.remove(session.side_file("nudged"))
        session.save()
        return Reply(keep_working=reason, notice=notice)

    def _compact(self, session: Session) -> Reply:
        from . import lifecycle

        advice = lifecycle.before_compaction(self.hub, session, self.event.transcript)
        return Reply(advice if dialect.COMPACT in self.host.takes_context else "")

    def _end(self, session: Session) -> Reply:
        from . import lifecycle

        lifecycle.end(self.hub, session)
        return Reply()

    def _set_state(self, session: Session, state: str) -> None:
        try:
            # A background subagent goes on working while its session is idle.
            if self.event.is_subagent and session.state == IDLE:
                session.touch()
            else:
                session.state = state
                session.save()
        except OSError:
            pass  # On a full disk, claims and messages matter more than the state.

    def _news_and_mail(self, session: Session, with_news: bool, warning: str = "") -> Reply:
        parts = [warning, self._mail(session, self.cap - length(warning) - (NEWS_ROOM if with_news else 0))]
        if with_news:
            from . import changes

            if self.has_lost_track:  # As after a week of silence, or when the clock has jumped.
                command = f"{self.hub.command('context', self.folder is None)} {self.folder or ''}".strip()
                parts.append(f"The hub cannot tell what has changed since your brief. Run: {command}")
            parts.append(changes.report(self.hub, session, self.cap - sum(map(length, parts)) - 4))
        return Reply("\n\n".join(filter(None, parts)))

    def _has_mail(self) -> bool:
        return bool(files.list_names(self.hub.records("mail", "queued")))

    def _mail(self, session: Session, room: int) -> str:
        if not self._has_mail():
            return ""
        from hub_checks.features.peers.messages.delivery import Delivery

        self.delivery = Delivery(self.hub, session.address, session.folder)
        return self.delivery.take(room)

    def _touched_paths(self) -> list[str]:
        event = self.event
        if event.tool not in self.host.shell_tools:
            return self.host.edited_paths(event) or [event.argument("file_path", "path")]
        words = (word.strip("\"';()") for word in event.argument("command")[:2000].split())
        return [word for word in words if "." in word or "/" in word][:WORDS_OF_A_COMMAND]

    def _absolute(self, paths: list[str]) -> list[str]:
        return [os.path.join(self.event.cwd or self.hub.root, path) for path in paths if path]
