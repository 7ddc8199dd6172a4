"""`bin/hub hook HOST EVENT [FOLDER] [--rules]`. It always exits 0: no fault of ours may block a prompt."""

from __future__ import annotations

import os
import sys

from ..core import config, environment
from ..core.cache import save_caches
from ..core.errors import HubError, log_crash
from ..core.hub import Hub
from ..hosts.claude import hooks as claude
from ..notes import folders
from ..session import hook_traffic, lifecycle

# Leaves room for the newline after the reply.
CAP = claude.CONTEXT_CAP - 20


def main(root: str, args: list[str]) -> int:
    words = [word for word in args if word != "--rules"]
    if len(words) < 2 or words[0] != "claude" or words[1] not in claude.EVENTS:
        print(f"hub: agent clients run this as: hook claude {'|'.join(claude.EVENTS)}", file=sys.stderr)
        return 0
    event = claude.Event(words[1], b"" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read())
    try:
        hub = Hub(root)
        foreign = environment.drop_foreign(hub)
        folder = words[2] if len(words) > 2 else folders.containing(hub, event.project_dir or root)
        reply = _rules(hub, event, folder) if "--rules" in args else _handle(hub, event, folder, foreign)
        save_caches(hub)
    except Exception as error:
        reply = _failure(root, event, error)
    if reply:
        sys.stdout.buffer.write(f"{reply}\n".encode(errors="replace"))
        sys.stdout.flush()
    return 0


def _handle(hub: Hub, event: claude.Event, folder: str | None, foreign: list[str]) -> str:
    if event.kind == "start":
        return claude.context(event, _start(hub, event, folder, foreign))
    hook_traffic.record(hub, "claude", event.name)
    if event.kind == "subagent":
        from ..session.brief import brief

        own = lifecycle.subagent_folder(hub, folder, event.agent_type)
        return claude.context(event, brief(hub, own, CAP, from_root=folder is None))
    session = lifecycle.session_for(hub, event.session_id, folder, event.pid, event.transcript)
    if event.kind == "prompt":
        return claude.context(event, lifecycle.prompt(hub, session, CAP))
    if event.kind == "compact":
        return lifecycle.before_compaction(hub, event.session_id, session, event.transcript)
    if event.kind == "stop":
        reason, notice = lifecycle.stop(hub, session, event.already_stopped)
        return claude.keep_working(reason) if reason else claude.notice(notice) if notice else ""
    lifecycle.end(hub, session)
    return ""


def _start(hub: Hub, event: claude.Event, folder: str | None, foreign: list[str]) -> str:
    from ..hosts.claude import install, settings
    from ..session.brief import brief

    # The brief is worth giving even when the bookkeeping fails, as on a full disk.
    try:
        values = config.load(hub).values
        wrapper = install.wrapper_variables(hub, values.agent.command) if values else {}
        dropped = {name: "" for name in foreign if name not in wrapper}
        claude.export(dropped | environment.for_session(hub, folder, list(wrapper)))
        hook_traffic.record(hub, "claude", event.name)
        notes = lifecycle.start(hub, event.session_id, folder, event.pid, event.after_compaction)
        if os.path.exists(hub.kept("setup.json")) and settings.wire_clone(hub):
            notes += (f"The hub moved or was updated. Save memories in {hub.path(folder or '', 'memory')}.",)
    except (HubError, OSError) as error:
        notes = (f"BROKEN: {str(error)[:400]}",)
    return brief(hub, folder, CAP, from_root=folder is None, notes=notes)


def _rules(hub: Hub, event: claude.Event, folder: str | None) -> str:
    if folder is None:
        return ""  # At the root the client loads AGENTS.md itself.
    from ..session.rules import rules

    return claude.context(event, rules(hub, folder, CAP))


def _failure(root: str, event: claude.Event, error: Exception) -> str:
    cause = str(error)[:400] if isinstance(error, (HubError, OSError)) else log_crash(root, hook_traffic.LOG)
    text = f"The hub's {event.name} hook failed: {cause}. Run bin/doctor."
    return (
        claude.context(event, text) if event.kind in ("start", "subagent", "prompt") else claude.notice(text)
    )
