"""The hooks' way to recall. It decides cheaply whether to look at all, and turns any fault into silence."""

import os
import sys

from hub_checks.adapters.hosts import traffic
from hub_checks.base import config, venv
from hub_checks.base.logs import log_crash
from hub_checks.flows.recall.common_words import has_subject
from hub_checks.model.sessions.registry import Session
from hub_checks.model.sessions.shown import Shown

from .hook_call import HookCall

LOOKED_AT = 1000
# Of an error in output whose exit code is not known. They are few, since source code has "error" too.
SIGNS = ("error: ", "Error: ", "ERROR", "fatal: ", "FAIL", "panic: ", "ERR!", ": command not found")
# The exit code of a pipeline is that of its last command.
FILTERS = ("2>&1 | tail", "2>&1 | head", "2>&1 | tee", "2>&1 | grep")


def at_prompt(call: HookCall, session: Session) -> str:
    prompt = call.event.prompt
    if not has_subject(f"{prompt[:LOOKED_AT]} {prompt[-LOOKED_AT:]}"):
        return ""
    return _recall(call, session, "at_prompt", prompt)


def at_edit(call: HookCall, session: Session) -> str:
    """For the files of this call that the conversation has not edited before."""
    paths = [os.path.realpath(path) for path in call.absolute(call.host.edited_paths(call.event))]
    shown = _shown(call, session)
    new = [path for path in paths if not shown.has_mark(path)]
    return _recall(call, session, "at_edit", new) if new else ""


def after_command(call: HookCall, session: Session) -> str:
    """For a command that failed."""
    output, has_failed = call.host.outcome(call.event)
    command = call.event.argument("command")
    if has_failed is None or (not has_failed and any(pipe in command for pipe in FILTERS)):
        has_failed = any(sign in output[-LOOKED_AT:] for sign in SIGNS)
    return _recall(call, session, "at_failure", output) if has_failed and output else ""


def _shown(call: HookCall, session: Session) -> Shown:
    return Shown(call.hub, session.id, call.event.subagent_id)


def _recall(call: HookCall, session: Session, moment: str, cue: object) -> str:
    """Load the module of that name in `flows.recall`, and ask it."""
    try:
        loaded = config.load(call.hub)
        # In a hub.yml that cannot be read, the owner may just have turned it off.
        if loaded.error or not (loaded.values and loaded.values.brain.recall and venv.is_built(call.hub)):
            return ""
        venv.load(call.hub)
        __import__(name := f"hub_checks.flows.recall.{moment}")
        module = sys.modules[name]
        return str(module.recall(module.Conversation(call.hub, session, _shown(call, session)), cue))
    except Exception:
        log_crash(call.hub.root, traffic.LOG)
        return ""
