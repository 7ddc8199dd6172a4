"""Claude Code: its settings, its hooks, its memory and BMAD."""

import os
import shutil

import pytest

from hub_checks.adapters.hosts.claude import hooks, install, settings
from hub_checks.base import config as hub_config
from hub_checks.base.config_schema import Config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.checks.verdict import fail, for_each, warn
from hub_checks.flows.creating import bmad

from .hosts import in_use

# One value of the wrong type makes the client discard the whole file, hooks included.
SETTING_TYPES = {
    "model": str,
    settings.MEMORY_KEY: str,
    "env": dict,
    "permissions": dict,
    "attribution": dict,
    "statusLine": dict,
    "disableAllHooks": bool,
    "includeCoAuthoredBy": bool,
    "cleanupPeriodDays": int,
}


@pytest.fixture
def claude(hub: Hub) -> None:
    if "claude" not in in_use(hub):
        pytest.skip("Claude Code is neither the default host nor connected")


def test_agent_settings_are_valid(hub: Hub, claude: None) -> None:
    """Claude Code's settings files are valid"""
    for name in (settings.SHARED, settings.LOCAL):
        for key, value in settings.read(hub.path(name)).items():
            if not isinstance(value, SETTING_TYPES.get(key, object)):
                fail(
                    f"{key} in {name} has the wrong type, so the client ignores the file",
                    "correct or remove it",
                )


@pytest.fixture
def layers(hub: Hub, claude: None) -> list[dict[str, object]]:
    try:
        return [settings.read(hub.path(name)) for name in (settings.SHARED, settings.LOCAL)]
    except HubError:
        pytest.skip("needs valid settings files")


def test_agent_hooks_are_wired(hub: Hub, config: Config, layers: list[dict[str, object]]) -> None:
    """Claude Code's hooks are wired

    Also fails under `disableAllHooks`.
    """
    expected = {"hooks": settings.hook_table(with_rules=False)}
    remedies = (f"get them back from: git log -p {settings.SHARED}", "run bin/setup")
    for name, layer, remedy in zip((settings.SHARED, settings.LOCAL), layers, remedies, strict=True):
        missing = [
            event
            for event in hooks.DIALECT.events
            if settings.commands(expected, event)[0] not in settings.commands(layer, event)
        ]
        if missing:
            fail(f"{name} lacks the hub's {', '.join(missing)}", remedy)
    user = os.path.join(install.config_dir(hub), "settings.json")
    for name, layer in zip(
        (settings.LOCAL, settings.SHARED, user), (*layers[::-1], settings.read(user)), strict=True
    ):
        if layer.get("disableAllHooks"):
            fail(f"disableAllHooks is set in {name}", "remove it")
        if "disableAllHooks" in layer:
            return


def test_memory_is_in_the_hub(hub: Hub, config: Config, layers: list[dict[str, object]]) -> None:
    """Auto-memory goes into the hub"""
    if layers[1].get(settings.MEMORY_KEY) != hub.path("memory"):
        fail(f"{settings.MEMORY_KEY} in {settings.LOCAL} does not point here", "run bin/setup")


@for_each(lambda hub: ["BMAD"] if (values := hub_config.load(hub).values) and values.bmad else [])
def test_bmad_is_installed(hub: Hub, config: Config, subject: str) -> None:
    """{} is installed

    With `bmad: true`. Warns without uv.
    """
    if not bmad.is_installed(hub):
        fail("hub.yml asks for it", "run bin/setup")
    if not shutil.which("uv"):
        warn("its skills call uv, which is not on PATH", "install uv")
