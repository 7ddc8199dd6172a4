"""The hooks' way to recall. It decides cheaply whether to look at all, and turns any fault into silence."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts import traffic
from hub_checks.base import config, venv
from hub_checks.base.logs import log_crash
from hub_checks.flows.recall import load
from hub_checks.flows.recall.common_words import has_subject
from hub_checks.model.sessions.registry import Session
from hub_checks.model.sessions.shown import Shown

from .hook_call import HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hub_checks.flows.recall.conversation import Conversation

LOOKED_AT = 1000
# Of an error in output whose exit code is not known. They are few, since source code has "error" too.
SIGNS = ("error: ", "Error: ", "ERROR", "fatal: ", "FAIL", "panic: ", "ERR!", ": command not found")
# The exit code of a pipeline is that of its last command.
FILTERS = ("2>&1 | tail", "2>&1 | head", "2>&1 | tee", "2>&1 | grep")


class Recall:
    """What one hook recalls. Each method gives an empty text where there is nothing to say."""

    def __init__(self, call: HookCall, session: Session) -> None:
        self.call, self.session = call, session
        self.shown = Shown(call.hub, session.id, call.event.subagent_id)
        self._conversation: Conversation | None = None

    def notes_stamp(self) -> str:
        """A text that changes with any memory, if this prompt makes recall look at them all anyway."""
        return self._ask(lambda talk: talk.index.stamp()) if self._has_subject() else ""

    def at_prompt(self) -> str:
        return self._at("at_prompt", self.call.event.prompt) if self._has_subject() else ""

    def at_edit(self) -> str:
        """For the files of this call that the conversation has not edited before."""
        paths = map(os.path.realpath, self.call.absolute(self.call.host.edited_paths(self.call.event)))
        new = [path for path in paths if not self.shown.has_mark(path)]
        return self._at("at_edit", new) if new else ""

    def after_command(self) -> str:
        """For a command that failed."""
        output, has_failed = self.call.host.outcome(self.call.event)
        command = self.call.event.argument("command")
        if has_failed is None or (not has_failed and any(pipe in command for pipe in FILTERS)):
            has_failed = any(sign in output[-LOOKED_AT:] for sign in SIGNS)
        return self._at("at_failure", output) if has_failed and output else ""

    def _has_subject(self) -> bool:
        return any(
            map(has_subject, (self.call.event.prompt[:LOOKED_AT], self.call.event.prompt[-LOOKED_AT:]))
        )

    def _at(self, moment: str, cue: object) -> str:
        return self._ask(lambda talk: str(load(moment).recall(talk, cue)))

    def _ask(self, question: Callable[[Conversation], str]) -> str:
        hub = self.call.hub
        try:
            loaded = config.load(hub)
            # In a hub.yml that cannot be read, the owner may just have turned it off.
            if loaded.error or not (loaded.values and loaded.values.brain.recall and venv.is_built(hub)):
                return ""
            venv.load(hub)
            talk = self._conversation or load("conversation").Conversation(hub, self.session, self.shown)
            self._conversation = talk
            return question(talk)
        except Exception:
            log_crash(hub.root, traffic.LOG)
            return ""
