"""From a repo as a person names it to a row of a folder's Code table."""

import os
import re

from hub_checks.base import files, git
from hub_checks.base.errors import UsageError
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub

from . import access, code_table, writable

FORMS = "a checkout's path, OWNER/NAME, OWNER/NAME=CHECKOUT or a git URL"
NAME = re.compile(r"\w[\w.+:@~/-]*")
# An ssh address needs its user name, but any other login may be a token.
LOGIN = re.compile(r"(?<=://)[^/]*@")


def row(typed: str) -> tuple[str, str]:
    """The repo and its checkout, as the hub must read them from its own folder and on another machine."""
    if re.search(r"[`\x00-\x1f]", typed):
        raise UsageError("a repo's name and path can hold no backtick or control character")
    if typed.startswith(("/", "~", ".")) or os.path.exists(f"{typed}/.git"):
        return _of_checkout(typed)
    name, _, checkout = typed.partition("=")
    if not NAME.fullmatch(name := _without_login(name)):
        raise UsageError(f"name a repo by {FORMS}")
    return name, checkout and with_tilde(_absolute(checkout))


def add(hub: Hub, folder: str, name: str, checkout: str) -> bool:
    """Add a repo to the folder's Code table.

    False if the table has that repo already, in which case it only learns where the checkout is here.
    """
    with writable.lock(hub):
        listed = next((repo for repo in access.read_repos(hub, folder) if _is_same(repo.name, name)), None)
        if listed is None:
            path = writable.own_path(hub, f"{folder}/{access.FILE}")
            files.write_atomic(path, code_table.with_row(writable.read_exactly(path), name, checkout))
    if listed and checkout and not access.checkout(hub, listed):
        access.remember_checkout(hub, listed, _absolute(checkout))
    return listed is None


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
