"""A forge's server, and how a git remote or a link names it."""

import os
import re
import shlex
from typing import NamedTuple

from hub_checks.base import git, processes
from hub_checks.base.errors import HubError
from hub_checks.base.git_urls import host_and_path

SSH_SECONDS = 5
WEB_ROOT = re.compile(r"(?i)(https?)://(?:[^/]*@)?([\w.-]+)(?::([0-9]{1,5}))?((?:/[\w.~%-]+)*)/*")
DEFAULT_PORTS = {"http": "80", "https": "443"}


class Server(NamedTuple):
    """`url` is where its pages begin, with any port and sub-path, and no slash at the end."""

    url: str
    # The host of its ssh remotes, where that is another.
    ssh_host: str = ""

    def __str__(self) -> str:
        return self.url.partition("://")[2]

    @property
    def host(self) -> str:
        """With its port."""
        return str(self).partition("/")[0]

    @property
    def prefix(self) -> str:
        """Its sub-path in lower case, ending in a slash. Most have none."""
        return f"{self}/".partition("/")[2].lower()

    def repo_at(self, place: "Place") -> str | None:
        """The name of the repo at a place, or None if that is not on this server."""
        if place.scheme == "ssh":
            names = (_bare(self.host), _bare(self.ssh_host))
            is_mine = place.host in names or web_host(place.host) in names
        else:
            is_mine = place.host == self.host and place.path.startswith(self.prefix)
        return place.path.removeprefix(self.prefix) if is_mine else None


class Place(NamedTuple):
    """Where a remote or a link leads, in lower case. The host has its port, except for ssh."""

    scheme: str
    host: str
    path: str


def parse(url: str, ssh_host: str = "") -> Server | None:
    """The server at an address, in the one spelling that is compared."""
    if not (found := WEB_ROOT.fullmatch(url)):
        return None
    scheme, host, port = found[1].lower(), found[2].lower(), found[3]
    ending = f":{port}" if port and port != DEFAULT_PORTS[scheme] else ""
    return Server(f"{scheme}://{host}{ending}{found[4]}", ssh_host.lower())


def place_of(url: str) -> Place | None:
    """Where a git URL leads as it is written. None for a folder, or a protocol that no forge speaks."""
    host, path = host_and_path(url)
    scheme = url.partition("://")[0].lower() if "://" in url else "ssh"
    if scheme in DEFAULT_PORTS:
        server = parse("/".join(url.split("/")[:3]))
        return Place(scheme, server.host, path.lower()) if server else None
    is_ssh = ("ssh" in scheme or scheme == "git") and "::" not in url
    return Place("ssh", host, path.lower()) if host and is_ssh and not path.startswith("~") else None


def real_place(checkout: str, url: str) -> Place | None:
    """Where it leads after git's `insteadOf` and the aliases of the user's ssh config."""
    place = place_of(git.glean(checkout, "ls-remote", "--get-url", "--", url) or url)
    if place and place.scheme == "ssh":
        return place._replace(host=ssh_host(checkout, place.host).lower())
    return place


def ssh_host(checkout: str, alias: str) -> str:
    """The host that the user's ssh config gives for a name. `ssh -G` makes no connection."""
    command = os.environ.get("GIT_SSH_COMMAND") or git.glean(checkout, "config", "core.sshCommand")
    command = command or shlex.quote(os.environ.get("GIT_SSH") or "ssh")
    try:
        settings = processes.run(
            ["sh", "-c", f'{command} -G -- "$1"', "sh", alias], cwd=checkout, timeout=SSH_SECONDS
        )
    except HubError:
        return alias
    found = re.search(r"^hostname (\S+)$", os.fsdecode(settings.stdout), re.MULTILINE)
    return found[1] if found else alias


def web_host(ssh_name: str) -> str:
    return re.sub(r"^(alt)?ssh[.]", "", ssh_name)


def _bare(host: str) -> str:
    return host.partition(":")[0]
