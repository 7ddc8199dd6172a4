"""Hiding a folder as soon as another clone lists it as private, though hub.yml waits for the owner."""

from hub_checks.base import config, git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.notes import privacy


def follow(hub: Hub, base: str | None, theirs: str | None) -> None:
    """Record what `theirs` has added to `private` since `base`. It must run before their notes arrive."""
    names: list[str] | None = []
    if base and theirs and base != theirs:
        before, after = _settings(hub, base), _settings(hub, theirs)
        if before != after:
            listed, known = _listed(after), _listed(before) or []
            names = None if listed is None else [name for name in listed if name not in known]
    privacy.record_waiting(hub, names)


def _settings(hub: Hub, commit: str) -> str:
    blob = f"{commit}:{config.FILE}"
    if int(git.ask(hub.root, "cat-file", "-s", blob) or 0) > config.MAX_BYTES:
        return ""
    return git.ask(hub.root, "cat-file", "blob", blob) or ""


def _listed(settings: str) -> list[str] | None:
    from hub_checks.base import config_parser

    try:
        return config_parser.read_private(settings)
    except HubError:
        return None
