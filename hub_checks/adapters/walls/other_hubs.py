"""What belongs to the other hubs on this machine."""

import os

from hub_checks.adapters import hosts
from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, environment, files
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.settings import CHECKOUTS
from hub_checks.model.notes import access, folders

from . import checkouts, clients
from .rules import is_within


def find(hub: Hub) -> list[Hub]:
    """Those that were set up here, and any other beside this one."""
    parent = os.path.dirname(hub.root)
    beside = [f"{parent}/{name}" for name in (files.list_names(parent) if os.access(parent, os.R_OK) else [])]
    roots = [other["root"] for other in known_hubs.besides(hub)]
    roots += [path for path in beside if os.path.isfile(f"{path}/.hub/run.py")]
    return [Hub(root) for root in sorted({*map(os.path.realpath, roots)} - {hub.root})]


def own_places(other: Hub) -> list[str]:
    """Its clone first, and then all else that holds its notes: git directory, remotes and worktrees."""
    return checkouts.with_worktrees([other.root, *filter(None, [other.git_dir]), *remotes_here(other)])


def remotes_here(hub: Hub) -> list[str]:
    """Its remotes that are folders of this machine."""
    try:
        lines = files.read_text(f"{hub.git_dir}/config").splitlines()
    except (OSError, files.Unreadable):
        return []
    settings = (line.partition("=") for line in lines)
    urls = (url.strip().strip('"') for key, _, url in settings if key.strip() in ("url", "pushurl"))
    paths = [hub.path(os.path.expanduser(url.removeprefix("file://"))) for url in urls]
    # Git tries these endings too.
    tried = (path + ending for path in paths for ending in ("", ".git", "/.git"))
    return [os.path.realpath(path) for path in tried if checkouts.is_git_dir(path)]


def code_of(other: Hub) -> list[str]:
    """Its checkouts, those of archived folders too. Raises UnknownError if a Code table cannot be read."""
    archived = [f"{folders.ARCHIVE}/{folder}" for folder in folders.list_folders(other, folders.ARCHIVE)]
    try:
        rows = [
            row for name in folders.list_folders(other) + archived for row in access.read_repos(other, name)
        ]
        paths = [
            *(access.checkout(other, row) for row in rows),
            *CHECKOUTS.at(other).read_or_empty().values(),
        ]
    except HubError as error:
        raise UnknownError("the walls cannot tell which checkouts are another hub's", str(error)) from None
    places = [place for path in {*paths} if path for place in checkouts.of_path(other, path)]
    if values := config.load(other).values:
        code = other.path(os.path.expanduser(values.code.dir))
        places.append(os.path.join(code, f"{values.name}-{values.id[:8]}"))
    return checkouts.with_worktrees(places)


def identities_of(hub: Hub, other: Hub) -> list[str]:
    """The logins, keys and config folders that it names, but for those that this hub uses too."""
    used = [os.path.expanduser("~"), *os.get_exec_path(), *_identities(hub)]
    used = [os.path.realpath(path) for path in used]
    theirs = map(os.path.realpath, _identities(other))
    return [path for path in theirs if not any(is_within(own, path) for own in used)]


def _identities(hub: Hub) -> list[str]:
    values = config.load(hub).values
    if values is None:
        return []
    variables, home = environment.pins(hub), os.path.expanduser("~")
    usual_gh = environment.base_directory("XDG_CONFIG_HOME", "~/.config") + "/gh"
    paths = [variables.get("GH_CONFIG_DIR") or usual_gh, os.path.expanduser(values.remote.key)]
    # Any other variable may name a toolchain, which outside the home folder is everyone's.
    parts = (part for name, value in variables.items() if name != "PATH" for part in value.split(os.pathsep))
    paths += [part for part in parts if is_within(part, home)]
    for host in hosts.every():
        paths += host.state(clients.pinned_for(hub, host))
    return [path for path in paths if os.path.isabs(path)]
