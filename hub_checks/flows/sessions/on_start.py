"""The hooks that begin a conversation, and so give the rules and the brief."""

import os

from hub_checks.adapters.hosts import dialect, traffic
from hub_checks.adapters.hosts.dialect import Reply
from hub_checks.base import environment, files
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.text import length
from hub_checks.features.guard import shims
from hub_checks.model.sessions.shown import Shown

from . import brief, lifecycle, rules
from .hook_call import HookCall

WALLED = (
    "You work inside walls: you can write only your checkouts, your folder's notes, temporary folders and "
    "caches. Use the hub's commands for its journal and other records."
)


def start(call: HookCall) -> Reply:
    """Register the session, set up its shell, and brief it."""
    hub, watch, assignment = call.hub, "", ""
    # The brief is worth giving even when the bookkeeping fails, as on a full disk.
    try:
        wrapper = call.host.wrapper_variables(hub)
        dropped = {name: "" for name in call.foreign if name not in wrapper}
        call.host.export(dropped | environment.for_session(hub, call.folder, wrapper))
        call.host.put_first_in_path(hub.path(shims.DIRECTORY))
        traffic.record(hub, call.host.name, dialect.START)
        session = lifecycle.begin(hub, call.host, call.event, call.folder, has_started=True)
        notes = lifecycle.start(hub, session, call.event.after_compaction)
        if files.signature(hub.records("workers", f"{session.address}.json")):
            from hub_checks.features.orders import reminding

            notes += reminding.at_start(hub, session)
        assignment = lifecycle.handed_over(hub, session)
        if call.host.refresh_wiring(hub):
            memory = hub.path(call.folder or "", "memory")
            notes += (f"The hub moved or was updated. Save memories in {memory}.",)
        if environment.DOOR in os.environ:
            notes += (WALLED,)
        if _is_in_linked_worktree(call):
            notes += (f"This is a worktree of the hub. Its notes are in {hub.root}; change them there.",)
        if dialect.WAKE in call.host.events.values():
            watch = _wake_file(session.side_file("wake"))
    except (HubError, OSError) as error:
        notes = (f"BROKEN: {explain(error)[:400]}",)
    room = call.cap - length(assignment)
    reply = _with_rules(call, assignment + brief.brief(hub, call.folder, room, call.is_at_root, notes))
    shown = Shown(hub, call.event.session_id)
    if call.event.after_compaction:
        shown.forget()
    shown.add(reply.context)
    reply.watch = watch
    return reply


def subagent(call: HookCall) -> Reply:
    own = lifecycle.subagent_folder(call.hub, call.folder, call.event.agent_type)
    return _with_rules(call, brief.brief(call.hub, own, call.cap, call.is_at_root))


def _wake_file(usual: str) -> str:
    """Make the file that the client is to watch. A walled one cannot see the usual one, which links to it."""
    way = os.environ.get(environment.DOOR)
    if way or os.path.islink(usual):
        files.remove(usual)
    if not way:
        files.touch(usual)
        return usual
    files.write_atomic(watched := f"{way}/{os.path.basename(usual)}", "")
    os.symlink(watched, usual)
    return watched


def _with_rules(call: HookCall, text: str) -> Reply:
    return Reply(text if call.host.splits_rules else "\n\n".join(filter(None, [rules.for_hook(call), text])))


def _is_in_linked_worktree(call: HookCall) -> bool:
    top = work_tree(os.path.realpath(call.event.project_dir or call.hub.root))
    return top is not None and top != call.hub.root and in_main_tree(top) == call.hub.root
