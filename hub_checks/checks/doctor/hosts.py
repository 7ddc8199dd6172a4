"""Each agent client in use. It is ready only once its hooks and a tool call have been seen."""

import os
import shutil
import time

import pytest

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import command_line, connections, dialect, router, ties, traffic, wiring
from hub_checks.adapters.hosts.registry import Registry
from hub_checks.base import config as hub_config
from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.connections import Clone
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.model.notes import folders

EVERY_SESSION = (dialect.START, dialect.PROMPT, dialect.STOP)


def in_use(hub: Hub) -> list[str]:
    values = hub_config.load(hub).values
    default = values.agent.host if values else hosts.DEFAULT
    return [name for name in (default, *connections.connected(hub)) if name in hosts.NAMES]


def test_agent_is_installed(hub: Hub, config: Config) -> None:
    """The default agent client is installed

    A missing client warns; a missing wrapper of yours fails.
    """
    host = config.agent.host
    program = _program(hub, host)
    if shutil.which(program):
        return
    if host in hosts.NAMES and program == hosts.named(host).program:
        warn(f"{program} is not on PATH", f"install it with: {hosts.named(host).wiring().how_to_install}")
    setting = "agent.command" if host == hosts.DEFAULT else "agent.host or hosts"
    fail(f"{program} cannot be run", f"install it, or correct {setting} in hub.yml")


@for_each(in_use)
def test_host_is_ready(hub: Hub, config: Config, subject: str) -> None:
    """Host ready: {}

    The default [host](hosts.md) and each connected one. Fails when the wiring is missing or edited, or the
    hub has moved. Warns, naming the likely blocker, until its hooks and a tool call have been seen.
    """
    client, machine = hosts.named(subject).wiring(), Registry()
    clone = machine.find(hub)
    if clone and subject in clone.hosts:
        _require_wiring(hub, machine, clone, subject)
    elif client.host.needs_connecting:
        warn("it is not connected", f"run bin/hub connect {subject}")
    since = clone.wired.get(subject, 0) if clone else 0
    kinds = (*EVERY_SESSION, traffic.TOOL_SERVER, traffic.TOOL_CALL)
    unseen = [kind for kind in kinds if (traffic.last_seen(hub, subject, kind) or 0) <= since]
    if not unseen:
        return
    if len(unseen) == len(kinds) and not shutil.which(program := _program(hub, subject)):
        if subject == config.agent.host:
            pytest.skip("needs the client")
        warn(f"{program} is not on PATH", f"install it with: {client.how_to_install}")
    if dialect.START in unseen and (blocker := client.hook_blocker(client.place(hub))):
        warn(blocker, f"in the client, {client.approval}")
    if len(unseen) == len(kinds):
        warn("it has not run here since it was wired, or the folder is not trusted", client.hook_advice)
    if silent := [kind for kind in unseen if kind in EVERY_SESSION]:
        warn(f"these hooks have not fired: {', '.join(silent)}", client.hook_advice)
    if traffic.TOOL_SERVER in unseen:
        warn("its hooks run, but it has not started the tool server", client.server_advice)
    warn("its hooks run, but it has called no hub tool", "ask it who is on the hub, and approve the call")


@for_each(lambda hub: [tie["path"] for tie in ties.tied(hub)])
def test_tie_holds(hub: Hub, subject: str) -> None:
    """Tied checkout: {}

    Fails when its folder is gone, and warns when the checkout is.
    """
    folder = next(tie["folder"] for tie in ties.tied(hub) if tie["path"] == subject)
    remedy = "run bin/hub disconnect --checkout with that path"
    if not os.path.isdir(subject):
        warn("it is gone", remedy)
    if folder not in folders.list_folders(hub):
        fail(f"its folder {folder} is gone", remedy)


def test_hooks_have_not_crashed(hub: Hub) -> None:
    """No hook has crashed lately

    That is, in the last day.
    """
    log = hub.local("logs", traffic.LOG)
    if files.signature(log) and time.time() - os.path.getmtime(log) < DAY:
        warn("a hook crashed in the last day", f"read {log}, then delete it")


def _program(hub: Hub, host: str) -> str:
    return command_line.words(hub, wiring.command(hub, host))[0]


def _require_wiring(hub: Hub, machine: Registry, clone: Clone, host: str) -> None:
    remedy = f"run bin/hub connect {host}"
    if clone.root != hub.root:
        fail(f"the hub has moved from {clone.root}", "run bin/setup")
    try:
        stale = [change.path for change in machine.plan(host) if change.after != change.before]
    except HubError as error:
        pytest.fail(str(error), pytrace=False)
    if not os.path.exists(router.path()):
        fail(f"{router.path()} is missing", remedy)
    if stale:
        fail(f"the wiring in {stale[0]} is missing, edited or out of date", remedy)
    if not machine.is_router_current():
        warn(f"{router.path()} is edited or out of date", remedy)
    if hosts.named(host).wiring().place(hub) not in clone.hosts[host]:
        warn("it now uses another config folder", remedy)
