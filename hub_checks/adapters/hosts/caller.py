"""Telling which session runs a command or calls a tool, from its client's variables and process."""

from __future__ import annotations

import os

from hub_checks.adapters import hosts
from hub_checks.base import environment, venv
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller
from hub_checks.model.sessions.registry import Session

ID_VARIABLES = [host.id_variable for host in hosts.every() if host.id_variable]
# These clients give the agent's shell no id. A plain preset has only the hub's own variable.
WITHOUT_ID = [name for host in hosts.every() if not host.id_variable for name in host.marker_variables]


def of_command(hub: Hub) -> Caller:
    return Caller(hub, session_of_command(hub), environment.session_folder())


def of_tool_call(hub: Hub, session_id: str) -> Caller:
    """The caller of a tool. A client that names no session starts one server for each, as its child."""
    session = registry.find(hub, session_id) if session_id else _by_process(hub, [environment.parent_pid()])
    if environment.DOOR in os.environ:
        return Caller(hub, _if_own(session), environment.session_folder())
    return Caller(hub, session)


def session_of_command(hub: Hub) -> Session | None:
    return _if_own(_by_variables(hub))


def _if_own(session: Session | None) -> Session | None:
    return session if session and environment.may_act_for(session.folder) else None


def _by_variables(hub: Hub) -> Session | None:
    ids = filter(None, map(os.environ.get, ID_VARIABLES))
    named = [session for session_id in ids if (session := registry.find(hub, session_id))]
    if len(named) == 1 and not any(map(os.environ.get, WITHOUT_ID)):
        return named[0]
    if not (named or any(map(os.environ.get, (*WITHOUT_ID, environment.HOST)))):
        return None
    # One agent may have started another, which then has the variables of both.
    nearest = _by_process(hub, _ancestors(hub))
    same_client = [session for session in named if nearest is None or session.pid == nearest.pid]
    return max(same_client, key=lambda session: session.started, default=nearest)


def adopt(hub: Hub) -> None:
    """Set the hub's variables for a command in an agent's shell. Most clients cannot be told to."""
    if not any(map(os.environ.get, (*ID_VARIABLES, *WITHOUT_ID))):
        return
    if session := session_of_command(hub):
        environment.apply({environment.HUB: hub.root, environment.FOLDER: session.folder or ""})
    elif environment.HUB not in os.environ:
        environment.apply({environment.HUB: hub.root, environment.FOLDER: folders.ROOT})


def _by_process(hub: Hub, pids: list[int]) -> Session | None:
    sessions = registry.live(hub)
    for pid in pids:
        if found := [session for session in sessions if session.pid == pid]:
            # An editor runs many sessions in one process. Only when they agree is the folder certain.
            is_certain = len({session.folder for session in found}) == 1
            return max(found, key=Session.last_active) if is_certain else None
    return None


def _ancestors(hub: Hub) -> list[int]:
    if not venv.is_built(hub):
        return []
    venv.load(hub)
    import psutil

    try:
        parent = psutil.Process(environment.parent_pid())
        return [process.pid for process in (parent, *parent.parents())]
    except (psutil.Error, OverflowError):
        return []
