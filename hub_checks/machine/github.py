"""A repo on GitHub, as gh names and describes it."""

import re
import shutil

from ..core import processes
from ..core.errors import HubError, UnknownError
from ..core.git_urls import host_and_path
from ..core.hub import Hub
from . import gh

# With the aliases that people give it in their ssh config, such as github-work or github.com-work.
OWN_NAMES = re.compile(r"(.+\.)?github\.com([-_][^.]*)?|[^.]*github[^.]*")
NOT_SIGNED_IN = 4


def is_installed() -> bool:
    return shutil.which("gh") is not None


def account() -> str | None:
    """None when gh has no login."""
    result = processes.run(["gh", "api", "user", "--jq", ".login"], timeout=15)
    if result.returncode == NOT_SIGNED_IN or b"HTTP 401" in result.stderr:
        return None
    if result.returncode:
        raise UnknownError(f"GitHub could not be asked: {processes.complaint(result)}")
    return result.stdout.decode().strip()


def is_ready(pinned_account: str) -> bool:
    """Whether gh can be used. Acting as another account than the hub's is refused."""
    login = account() if is_installed() else None
    if pinned_account and (login or "").lower() != pinned_account.lower():
        raise HubError(f"gh is signed in as {login or 'nobody'}, not {pinned_account}; run: gh auth login")
    return login is not None


def repo_name(url: str) -> str:
    """As gh takes it: OWNER/NAME, or HOST/OWNER/NAME."""
    host, path = host_and_path(url)
    name = path if OWN_NAMES.fullmatch(host) else f"{host}/{path}"
    if not (host and name[:1].isalnum() and path.count("/") == 1):
        raise HubError("the remote is not a GitHub repo")
    return name


def is_public(hub: Hub, url: str) -> bool | None:
    """What gh says, or None. It also knows of a repo that is open to everyone on an Enterprise server."""
    try:
        name = repo_name(url)
        if not gh.may_ask(hub, host := gh.host_of(name)):
            return None
        # isPrivate is true for internal repos too, and older than `visibility`.
        result = gh.run(hub, "repo", "view", name, "--json", "isPrivate", host=host, timeout=15)
    except HubError:
        return None
    found = re.search(rb'"isPrivate":\s*(true|false)', result.stdout)
    return found[1] == b"false" if found else None
