"""A repo on GitHub, as gh names and describes it."""

import re

from hub_checks.base.errors import HubError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub

from . import gh

# With the aliases that people give it in their ssh config, such as github-work or github.com-work.
OWN_NAMES = re.compile(r"(.+\.)?github\.com([-_][^.]*)?|[^.]*github[^.]*")


def repo_name(url: str) -> str:
    """A remote's repo as gh takes it: OWNER/NAME, or HOST/OWNER/NAME."""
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
