"""What every edit of a note on an agent's behalf checks first."""

import os
from collections.abc import Sequence

from hub_checks.base import files, venv
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import mask

from .privacy import Viewer


def require(hub: Hub, viewer: Viewer, folder: str | None) -> None:
    """Raise unless the viewer is shown the folder, and no link leads to it."""
    viewer.require(folder)
    if folder:
        own_path(hub, folder)


def own_path(hub: Hub, name: str) -> str:
    """The absolute path. Raises for a link, which could lead out of the hub, or into a private folder."""
    path = hub.path(name)
    if os.path.realpath(path) != path:
        raise HubError(f"{name} is reached through a symbolic link", next_step="use its files by hand")
    return path


def lock(hub: Hub) -> files.Lock:
    return files.Lock(hub.local("notes.lock"))


def read_exactly(path: str) -> str:
    """A file's text with its BOM and line endings. Raises as `files.read_text` does."""
    files.read_text(path)
    return files.read_bytes(path).decode()


def require_room(name: str, text: str) -> None:
    """Raise if `text` is too big to become the whole of a note."""
    if len(text.encode(errors="replace")) > files.MAX_TEXT_BYTES:
        raise HubError(f"{name} would be too big to read", next_step="move old items to the journal")


def masked(hub: Hub, text: str, rules: list[str], labels: Sequence[str] = ()) -> str:
    """Mask a field, judged together with the `labels` that it is saved under or beside.

    Adds the scanner's rule for each secret to `rules`.
    """
    venv.load(hub)
    text, findings = mask(text.encode(errors="replace").decode().replace("\0", ""), AllowList(hub), labels)
    rules += [finding.rule for finding in findings]
    return text


def masking_notice(rules: list[str]) -> str:
    return f" Masked {len(rules)} secret(s): {', '.join(dict.fromkeys(rules))}." if rules else ""
