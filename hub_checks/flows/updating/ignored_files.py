"""The template's files that git ignores in this clone. Plain `copier update` would overwrite or delete them.

Each has a hard link in .git/hub/. Its name tells copier.yml to leave the file out, and it holds the content
if Copier deletes the file all the same, which it does when it is run from outside the hub.
"""

import os
import re

from hub_checks.base import files, git
from hub_checks.base.hub import Hub
from hub_checks.base.template_files import EDITABLE, IGNORED_LINKS

# A name that means only itself as a pattern of copier.yml.
PLAIN_NAME = re.compile(r"[\w./-]{1,200}", re.ASCII)


def link_all(hub: Hub) -> None:
    """Make the links match the files that are ignored now."""
    ignored = git.paths(hub.root, "ls-files", "--others", "--ignored", "--exclude-standard", "--", *EDITABLE)
    wanted = {path for path in ignored if PLAIN_NAME.fullmatch(path) and not path.endswith(".DS_Store")}
    for path in linked(hub):
        if path not in wanted or os.lstat(hub.path(path)).st_ino != os.lstat(_link(hub, path)).st_ino:
            files.remove(_link(hub, path))
    for path in wanted.difference(linked(hub)):
        os.makedirs(hub.records(IGNORED_LINKS), exist_ok=True)
        os.link(hub.path(path), _link(hub, path), follow_symlinks=False)


def linked(hub: Hub) -> list[str]:
    return [name[1:].replace("%", "/") for name in files.list_names(hub.records(IGNORED_LINKS))]


def put_back(hub: Hub, path: str) -> None:
    if not os.path.lexists(hub.path(path)):
        os.makedirs(os.path.dirname(hub.path(path)), exist_ok=True)
        os.link(_link(hub, path), hub.path(path), follow_symlinks=False)


def _link(hub: Hub, path: str) -> str:
    """With a % in front too, since Copier's glob skips a name that starts with a dot."""
    return hub.records(IGNORED_LINKS, f"/{path}".replace("/", "%"))
