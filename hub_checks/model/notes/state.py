"""Reading each folder's STATE.md. One is parsed and masked again only once it has changed."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from .privacy import Viewer
from .state_sections import FILE as FILE
from .state_sections import State as State


def signature(hub: Hub, folder: str) -> int:
    return files.signature(f"{hub.root}/{folder}/{FILE}")


def read_states(viewer: Viewer, folders: list[str] | None = None) -> list[State]:
    """The state of every folder that the viewer is shown, or of those among `folders`."""
    shown = viewer.list_folders() if folders is None else filter(viewer.sees, folders)
    signatures = {folder: signature(viewer.hub, folder) for folder in shown}
    if not signatures:
        return []
    cache = open_cache(viewer.hub, "states")
    if stale := [folder for folder in signatures if cache.get(folder, signatures[folder]) is None]:
        from . import state_loader

        earlier = {
            folder: cache.earlier(folder) and _restored(folder, cache.earlier(folder)) for folder in stale
        }
        for state in state_loader.load(viewer.hub, earlier):
            state.signature = signatures[state.folder]
            cache.put(state.folder, state.signature, vars(state))
    return [_restored(folder, cache.earlier(folder)) for folder in signatures]


def _restored(folder: str, fields: dict[str, object]) -> State:
    state = State(folder)
    vars(state).update(fields)
    return state
