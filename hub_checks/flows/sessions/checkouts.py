"""Choosing the repo that a folder's session works in, and cloning it when it is not here yet."""

import os
import re
import shutil
import tempfile

from hub_checks.adapters import forges
from hub_checks.base import config, git, progress
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_urls import ADDRESS, host_and_path
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access, new_repos, repo_activity
from hub_checks.model.notes.access import Repo

SLUG = re.compile(r"\w[\w.-]*/[\w.][\w.-]*")
ELSEWHERE = "fix the Code table, or say where it is on this machine: bin/new FOLDER --repo PATH"


def choose(hub: Hub, folder: str, wanted: str | None) -> Repo | None:
    repos = access.read_repos(hub, folder)
    if wanted is None:
        return repos[0] if repos else None
    exact = [repo for repo in repos if repo.name.casefold() == wanted.casefold()]
    typed = wanted.casefold()
    matches = exact or [repo for repo in repos if typed in (repo.short_name.casefold(), _slug(hub, repo))]
    if len({repo.name for repo in matches}) == 1:
        return matches[0]
    if matches:
        raise UsageError(
            f"{wanted} could be {' or '.join(repo.name for repo in matches)}", next_step="say which"
        )
    listed = ", ".join(repo.name for repo in repos) or "none"
    advice = access.how_to_add(folder, wanted)
    raise UsageError(
        f"no repo {wanted} in {folder}/{access.FILE}; its Code table lists {listed}. To use it, {advice}"
    )


def locate(hub: Hub, repo: Repo) -> str:
    """Where the checkout is, or will be. Every hub and owner has a directory of its own."""
    if repo.owned_by and not repo.listed_checkout:
        raise HubError(
            f"the checkout of {repo.name} belongs to {repo.owned_by}",
            next_step=f"run: bin/work {repo.owned_by}",
        )
    path = access.checkout(hub, repo)
    if path is None:
        settings = config.require(hub)
        parts = [part for part in host_and_path(address(hub, repo))[1].split("/") if part.strip(".")]
        path = hub.path(os.path.expanduser(settings.code.dir), config.unique_name(hub), *parts[-2:])
    if os.path.lexists(path):
        _require_same_repo(hub, repo, path)
    return path


def ensure(hub: Hub, repo: Repo) -> str:
    with hub.lock("clone-repo"):
        path = locate(hub, repo)
        if not os.path.lexists(path):
            _clone(hub, repo, path)
        if access.checkout(hub, repo) != path:
            access.remember_checkout(hub, repo, path)
    return path


def address(hub: Hub, repo: Repo) -> str:
    """OWNER/NAME on the default forge, a git URL, or a local path."""
    name = os.path.expanduser(repo.name)
    if name.startswith(("/", "./", "../")):
        return os.path.normpath(hub.path(name))
    if re.fullmatch(r"[\w-]+(\.[\w-]+)+/[^/]+/.+", name):
        return f"https://{name}"
    if "/" not in name and ":" not in name:
        owner = config.require(hub).code.owner
        if not owner:
            raise HubError(
                f"{name} has no owner",
                next_step=f"write OWNER/{name} in ACCESS.md, or set code.owner in hub.yml",
            )
        name = f"{owner}/{name}"
    if name.startswith("-") or "::" in name or not (SLUG.fullmatch(name) or ADDRESS.fullmatch(name)):
        raise HubError(f"{name} is neither OWNER/NAME nor a git URL")
    return name


def url(location: str) -> str:
    if not SLUG.fullmatch(location):
        return location
    return f"https://{forges.default().public_server}/{location.removesuffix('.git')}.git"


def _slug(hub: Hub, repo: Repo) -> str:
    name = repo.name if "/" in repo.name else f"{config.require(hub).code.owner}/{repo.name}"
    return "/".join(host_and_path(name)[1].split("/")[-2:]).casefold()


def _is_same(location: str, remote: str) -> bool:
    (host, path), (remote_host, remote_path) = host_and_path(location), host_and_path(remote)
    if SLUG.fullmatch(location):
        return f"/{remote_path}".casefold().endswith(f"/{path}".casefold())
    # A host that only extends the other, or has no dot, is an alias in the user's ssh config.
    is_same_host = host in remote_host or remote_host in host or "." not in remote_host
    return is_same_host and path.casefold() == remote_path.casefold()


def _require_same_repo(hub: Hub, repo: Repo, path: str) -> None:
    remotes = repo_activity.remotes(hub, path)
    if remotes is None:
        raise HubError(f"{path} is not a git checkout of {repo.name}", next_step=ELSEWHERE)
    is_bare_name = "/" not in repo.name and not config.require(hub).code.owner
    if is_bare_name:
        matches = any(host_and_path(remote)[1].rpartition("/")[2] == repo.name for remote in remotes)
    else:
        location = address(hub, repo)
        # A local repo has no remote to be known by, so the owner's word on where it lies now counts.
        is_moved = new_repos.is_local(repo) and path != access.listed_path(hub, repo)
        is_there = is_moved or f"{path}/".startswith(f"{location}/")
        matches = is_there or any(_is_same(location, remote) for remote in remotes)
    if remotes and not matches:
        # Without the login that a remote's URL may carry.
        actual = "/".join(filter(None, host_and_path(remotes[0])))
        raise HubError(f"{path} is a checkout of {actual}, not {repo.name}", next_step=ELSEWHERE)


def _clone(hub: Hub, repo: Repo, path: str) -> None:
    location = address(hub, repo)
    progress.say(f"Cloning {repo.name} into {path}...")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    # An interrupted clone must not pass for a checkout next time.
    scratch = tempfile.mkdtemp(prefix=".cloning-", dir=os.path.dirname(path))
    try:
        partial = os.path.join(scratch, "repo")
        if SLUG.fullmatch(location) and (forge := forges.default()).is_ready(hub):
            forge.clone(hub, location, partial)
        else:
            git.clone(url(location), partial)
        os.rename(partial, path)
    finally:
        shutil.rmtree(scratch)
