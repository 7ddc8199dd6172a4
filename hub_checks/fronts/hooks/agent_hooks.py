"""`bin/hub hook HOST EVENT [FOLDER] [--rules]`. A crash blocks only what the guard has not checked."""

import os
import sys

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import dialect, traffic
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply
from hub_checks.base import environment
from hub_checks.base.cache import save_caches
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.records.budgets import LIMITS
from hub_checks.features.guard import grant
from hub_checks.flows.sessions import events
from hub_checks.flows.sessions.hook_call import HookCall
from hub_checks.model.notes import folders

from . import output

TOLD_TO_THE_AGENT = (dialect.START, dialect.SUBAGENT, dialect.PROMPT)


def main(root: str, args: list[str]) -> int:
    words = [word for word in args if word != "--rules"]
    host = hosts.named(words[0]).dialect() if len(words) > 1 and words[0] in hosts.NAMES else None
    if host is None or words[1] not in host.events:
        output.send(f"hub: agent clients run this as: hook {'|'.join(hosts.NAMES)} EVENT", to_stderr=True)
        return 0
    event = host.read(words[1], _payload())
    call, reply = None, Reply()
    try:
        if event.excess:
            reply = _unread(host, event)
        elif event.kind and not _is_plain_read(root, host, event):
            hub = Hub(root)
            folder = words[2] if len(words) > 2 else folders.containing(hub, event.project_dir or root)
            folder = folder if environment.may_act_for(folder) else environment.session_folder()
            call = HookCall(hub, host, event, folder, environment.drop_foreign(hub))
            if event.kind == dialect.WAKE:
                return _wake(call)
            reply = events.handler(events.RULES)(call) if "--rules" in args else events.answer(call)
            save_caches(hub)
    except Exception as error:
        is_checked = call is not None and call.has_passed_guard
        call, reply = None, _failure(root, host, event, error, is_checked)
    if text := host.write(event, reply):
        output.send(text)
    try:
        if call and "--rules" not in args:
            events.after_reply(call)
    except Exception:
        log_crash(root, traffic.LOG)
    return 0


def _payload() -> bytes:
    if not sys.stdin or sys.stdin.isatty():
        return b""
    data = sys.stdin.buffer.read(dialect.MAX_PAYLOAD_BYTES + 1)
    if len(data) > dialect.MAX_PAYLOAD_BYTES:
        from hub_checks.base import streams

        streams.skip(sys.stdin.buffer.read)
    return data


def _is_plain_read(root: str, host: Dialect, event: Event) -> bool:
    """Whether it is a read or a search that can show no credential. Such calls are many, and end here."""
    if event.kind != dialect.BEFORE_TOOL or event.tool not in (*host.read_tools, *host.search_tools):
        return False
    # Some clients run no hook after a read that fails, so a budget must count here.
    if os.path.exists(LIMITS.at(Hub(root)).path):
        return False
    from hub_checks.features.guard.credentials import signs

    reading = host.reading(event)
    return reading is None or not signs.in_reading(event.cwd or root, reading)


def _unread(host: Dialect, event: Event) -> Reply:
    # By its name, since a dialect may need the fields to keep its kind.
    if host.events[event.name] == dialect.BEFORE_TOOL:
        return Reply(deny=f"The hub's guard cannot check a call that {event.excess}. Split it up.")
    return _told(host, event, f"The hub's {event.name} hook skipped a payload that {event.excess}.")


def _wake(call: HookCall) -> int:
    from hub_checks.features.peers.messages import nudge, waking

    if not waking.answer_signal(call.hub, call.event.session_id):
        return 0
    output.send(nudge.NUDGE, to_stderr=True, end="")
    return dialect.WAKE_CODE


def _failure(root: str, host: Dialect, event: Event, error: Exception, is_checked: bool) -> Reply:
    cause = output.cause(error, root, traffic.LOG)
    text = f"The hub's {event.name} hook failed: {cause}. Run bin/doctor."
    if event.kind != dialect.BEFORE_TOOL:
        return _told(host, event, text)
    if grant.is_bypassed():
        return Reply(deny=f"{text} Without permission prompts, nothing runs unchecked.")
    hub = Hub(root)
    # The commands that mend the hub are among the everyday ones.
    if is_checked or (event.tool in host.shell_tools and _is_everyday(hub, event)):
        return _told(host, event, text)
    return Reply(
        deny=f"The hub's guard could not check this: {cause}. Run {hub.command('setup')}, then repeat."
    )


def _is_everyday(hub: Hub, event: Event) -> bool:
    from hub_checks.features.guard import everyday, situation

    # For a team's agent, that depends on the team's records.
    if os.environ.get(environment.MEMBER):
        return False
    here = situation.Situation(hub, event.cwd or hub.root, is_away=bool(grant.current(hub)))
    return everyday.is_everyday(here, event.argument("command"))


def _told(host: Dialect, event: Event, text: str) -> Reply:
    if event.kind in TOLD_TO_THE_AGENT and event.kind in host.takes_context:
        return Reply(text)
    # After every tool call, it would drown the session.
    return Reply(notice="" if event.kind in (dialect.AFTER_TOOL, dialect.DIALOG) else text)
