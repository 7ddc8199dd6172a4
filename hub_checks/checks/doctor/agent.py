"""What a client reads in the hub itself: its settings, its hooks, its memory and BMAD."""

import shutil

import pytest

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts.wiring import CloneChecks
from hub_checks.base import config as hub_config
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.flows.creating import bmad

from .hosts import in_use


@pytest.fixture
def clients(hub: Hub) -> list[CloneChecks]:
    found = [checks for name in in_use(hub) if (checks := hosts.named(name).wiring().clone_checks)]
    if not found:
        pytest.skip("no client in use reads settings in the hub")
    return found


def test_agent_settings_are_valid(hub: Hub, clients: list[CloneChecks]) -> None:
    """The client's settings files in the hub are valid

    Only Claude Code has any.
    """
    for client in clients:
        client.check_settings(hub)


@pytest.fixture
def valid_clients(hub: Hub, clients: list[CloneChecks]) -> list[CloneChecks]:
    try:
        for client in clients:
            client.check_settings(hub)
    except HubError:
        pytest.skip("needs valid settings files")
    return clients


def test_agent_hooks_are_wired(hub: Hub, config: Config, valid_clients: list[CloneChecks]) -> None:
    """The client's hooks in the hub are wired

    Also fails under `disableAllHooks`.
    """
    for client in valid_clients:
        client.check_hooks(hub)


def test_memory_is_in_the_hub(hub: Hub, config: Config, valid_clients: list[CloneChecks]) -> None:
    """Auto-memory goes into the hub"""
    for client in valid_clients:
        client.check_memory(hub)


@for_each(lambda hub: ["BMAD"] if (values := hub_config.load(hub).values) and values.bmad else [])
def test_bmad_is_installed(hub: Hub, config: Config, subject: str) -> None:
    """{} is installed

    With `bmad: true`. Warns without uv.
    """
    if not bmad.is_installed(hub):
        fail("hub.yml asks for it", "run bin/setup")
    if not shutil.which("uv"):
        warn("its skills call uv, which is not on PATH", "install uv")
