"""From a repo as a person names it to a row of a folder's Code table."""

import os
import re

from hub_checks.base import files, git
from hub_checks.base.errors import UsageError
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub

from . import access, code_cells, code_table, repo_activity, writable
from .access import Repo

FORMS = "a checkout's path, OWNER/NAME, OWNER/NAME=CHECKOUT or a git URL"
NAME = re.compile(r"\w[\w.+:@~/-]*")
# An ssh address needs its user name, but any other login may be a token.
LOGIN = re.compile(r"(?<=://)[^/]*@")


def row(typed: str) -> tuple[str, str]:
    """The repo and its checkout, as the hub must read them from its own folder and on another machine."""
    if re.search(r"[`\x00-\x1f]", typed):
        raise UsageError("a repo's name and path can hold no backtick or control character")
    name, _, checkout = typed.partition("=")
    if typed.startswith(("/", "~")) and checkout and not os.path.exists(_absolute(typed)):
        return with_tilde(name), _of_checkout(checkout)[1]
    if typed.startswith(("/", "~", ".")) or os.path.exists(f"{typed}/.git"):
        return _of_checkout(typed)
    if not NAME.fullmatch(name := _without_login(name)):
        raise UsageError(f"name a repo by {FORMS}")
    return name, checkout and with_tilde(_absolute(checkout))


def add(hub: Hub, folder: str, name: str, checkout: str) -> tuple[Repo, bool]:
    """Add a repo to the folder's Code table. Returns its row, and whether that is new.

    If the table has that repo already, it stays as it is, and this clone learns where the checkout is here.
    """
    path = checkout and _absolute(checkout)
    with writable.lock(hub):
        rows = access.read_repos(hub, folder)
        same = [row for row in rows if _is_same(row.name, name)]
        if not (same := same or [row for row in rows if path and _has_moved_to(hub, folder, row, path)]):
            file = writable.own_path(hub, f"{folder}/{access.FILE}")
            files.write_atomic(file, code_table.with_row(writable.read_exactly(file), name, checkout))
            return Repo(name, checkout, ""), True
    tops = [_top(access.checkout(hub, row) or "") for row in same]
    # A path that holds no repo must not displace one that does.
    if path and (_top(path) not in tops if _top(path) else not any(tops)):
        relocate(hub, same[0], path)
    return same[0], False


def relocate(hub: Hub, repo: Repo, path: str) -> None:
    """Note where a row's checkout is on this machine. Given the repo's top, the row keeps its part of it."""
    top = work_tree(path, (os.path.expanduser("~"),)) or path
    part = os.path.normpath(os.path.join(top, repo.part))
    access.relocate(hub, repo, top, part if path == top and os.path.isdir(part) else path)


def is_checkout_of(hub: Hub, folder: str, repo: Repo, path: str) -> bool:
    """Whether `path` is in a clone of a row's repo: by any remote, or else by its first commit."""
    if not is_local(repo):
        tail = "/" + "/".join(host_and_path(repo.name)[1].split("/")[-2:]).casefold()
        remotes = repo_activity.remotes(hub, path) or []
        return any(f"/{host_and_path(remote)[1]}".casefold().endswith(tail) for remote in remotes)
    cells = code_cells.read(files.read_text(hub.path(folder, access.FILE)), repo.name)
    if first := cells["First commit"].strip("`"):
        return first.isalnum() and git.glean(path, "cat-file", "-t", first) == "commit"
    return os.path.basename(_top(path) or path) == repo.short_name


def is_local(repo: Repo) -> bool:
    """Whether it is named by a path, for want of a remote that every machine reaches."""
    return repo.name.startswith(("/", "~", "./", "../"))


def _has_moved_to(hub: Hub, folder: str, repo: Repo, path: str) -> bool:
    """A fork or a copy beside a checkout that is in order is a repo of its own."""
    if not is_checkout_of(hub, folder, repo, path):
        return False
    here = access.checkout(hub, repo)
    return not (here and _top(here) and _top(here) != _top(path) and is_checkout_of(hub, folder, repo, here))


def _top(path: str) -> str | None:
    return work_tree(os.path.realpath(path), (os.path.expanduser("~"),)) if os.path.isdir(path) else None


def _of_checkout(typed: str) -> tuple[str, str]:
    path = _absolute(typed)
    top = os.path.isdir(path) and work_tree(path, (os.path.expanduser("~"),))
    if not top or os.path.isfile(f"{top}/.hub/run.py"):
        raise UsageError(f"{typed} is not a checkout of a client's repo", next_step=f"name one by {FORMS}")
    remotes = dict(git.remote_urls(top))
    url = remotes.get("origin") or next(iter(remotes.values()), "")
    host, slug = host_and_path(url)
    name = slug if host == "github.com" else _without_login(url) if host else with_tilde(top)
    return name, with_tilde(path)


def _without_login(url: str) -> str:
    return LOGIN.sub(lambda login: login[0] if url.startswith("ssh:") and ":" not in login[0] else "", url)


def _is_same(one: str, other: str) -> bool:
    return host_and_path(one)[1].casefold() == host_and_path(other)[1].casefold()


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
