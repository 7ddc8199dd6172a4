"""What the doctor checks in the settings that Claude Code reads in a hub. Each check raises HubError."""

import os

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import hooks, install, settings
from .settings import LOCAL, MEMORY_KEY, SHARED

# One value of the wrong type makes the client discard the whole file, hooks included.
SETTING_TYPES = {
    "model": str,
    MEMORY_KEY: str,
    "env": dict,
    "permissions": dict,
    "attribution": dict,
    "statusLine": dict,
    "disableAllHooks": bool,
    "includeCoAuthoredBy": bool,
    "cleanupPeriodDays": int,
}


def check_settings(hub: Hub) -> None:
    for name in (SHARED, LOCAL):
        for key, value in settings.read(hub.path(name)).items():
            if not isinstance(value, SETTING_TYPES.get(key, object)):
                problem = f"{key} in {name} has the wrong type, so the client ignores the file"
                raise HubError(problem, next_step="correct or remove it")


def check_hooks(hub: Hub) -> None:
    expected = {"hooks": settings.hook_table(with_rules=False)}
    remedies = {SHARED: f"get them back from: git log -p {SHARED}", LOCAL: "run bin/setup"}
    for name, remedy in remedies.items():
        layer = settings.read(hub.path(name))
        missing = [
            event
            for event in hooks.DIALECT.events
            if settings.commands(expected, event)[0] not in settings.commands(layer, event)
        ]
        if missing:
            raise HubError(f"{name} lacks the hub's {', '.join(missing)}", next_step=remedy)
    # The first file that sets it decides.
    for name in (LOCAL, SHARED, os.path.join(install.config_dir(hub), "settings.json")):
        layer = settings.read(hub.path(name))
        if layer.get("disableAllHooks"):
            raise HubError(f"disableAllHooks is set in {name}", next_step="remove it")
        if "disableAllHooks" in layer:
            return


def check_memory(hub: Hub) -> None:
    if settings.read(hub.path(LOCAL)).get(MEMORY_KEY) != hub.path("memory"):
        raise HubError(f"{MEMORY_KEY} in {LOCAL} does not point here", next_step="run bin/setup")
