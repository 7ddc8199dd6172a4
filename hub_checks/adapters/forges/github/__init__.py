"""GitHub and its Enterprise servers, through gh."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from hub_checks.base import config, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from .. import TITLES
from ..gaps import Blocked, NoLogin
from ..protocol import Connection, DefaultForge
from ..servers import Server
from ..values import Visibility
from . import gh

if TYPE_CHECKING:
    from hub_checks.adapters.system.web import Response

CLONE_SECONDS = 3600


class GitHub:
    """With no `host`, it is at the server that hub.yml names, or else the one that gh is signed in to."""

    name = "github"
    title = TITLES[name]
    public_server = gh.PUBLIC_HOST
    program = "gh"
    sign_in = gh.SIGN_IN
    server_setting = "env.GH_HOST"
    routes: tuple[str, ...] = ("pull", "issues")
    nests_owners = False
    probe = "api/v3/meta"

    def __init__(self, host: str = "") -> None:
        self.host = host

    def at(self, server: Server) -> GitHub:
        return GitHub(server.host)

    def own_server(self, hub: Hub) -> Server:
        return Server(f"https://{self.host or gh.pinned_host(hub) or gh.PUBLIC_HOST}")

    def chosen_servers(self, hub: Hub, host: str) -> list[Server]:
        return [Server(f"https://{host}")] if gh.is_chosen(hub, host) else []

    def recognizes(self, answer: Response) -> bool:
        return "X-GitHub-Request-Id" in answer.headers or "X-GitHub-Enterprise-Version" in answer.headers

    def is_installed(self) -> bool:
        return gh.is_installed()

    def required_account(self, hub: Hub) -> str:
        return config.require(hub).identity.gh_account

    def account(self, hub: Hub) -> str | None:
        return gh.account(hub)

    def is_ready(self, hub: Hub) -> bool:
        return gh.is_ready(hub, self.host)

    def require_login(self, hub: Hub) -> None:
        if (self.host and not gh.may_ask(hub, self.host)) or not self.is_ready(hub):
            where = f" --hostname {self.host}" if self.host not in ("", gh.PUBLIC_HOST) else ""
            raise NoLogin(f"gh is not installed or not signed in; run: {gh.SIGN_IN}{where}")

    def visibility(self, hub: Hub, repo: str) -> Visibility:
        """Ask gh, which also knows of a repo that is open to everyone on an Enterprise server."""
        try:
            if not gh.may_ask(hub, host := self.own_server(hub).host):
                return Visibility.UNKNOWN
            repo = repo if host == gh.PUBLIC_HOST else f"{host}/{repo}"
            # isPrivate is true for internal repos too, and older than `visibility`.
            result = gh.run(hub, "repo", "view", repo, "--json", "isPrivate", host=host, timeout=15)
        except HubError:
            return Visibility.UNKNOWN
        if not (found := re.search(rb'"isPrivate":\s*(true|false)', result.stdout)):
            return Visibility.UNKNOWN
        return Visibility.PRIVATE if found[1] == b"true" else Visibility.PUBLIC

    def read_failure(self, hub: Hub, repo: str) -> str:
        result = gh.run(hub, "repo", "view", repo, "--json", "name", timeout=15)
        return processes.complaint(result) if result.returncode else ""

    def clone(self, hub: Hub, repo: str, path: str) -> None:
        gh.checked(hub, "repo", "clone", repo, path, doing=f"clone {repo}", timeout=CLONE_SECONDS)

    def create_command(self, name: str) -> list[str]:
        return ["gh", "repo", "create", name, "--private", "--source", ".", "--remote", "origin", "--push"]

    def create(self, hub: Hub, name: str) -> str:
        words = self.create_command(name)[1:]
        return gh.checked(hub, *words, doing="create the remote", cwd=hub.root, timeout=300)

    def connect(self, hub: Hub) -> Connection:
        from .connection import GitHubConnection  # The gates ask for a repo's visibility with no libraries.

        if (server := self.host) and not gh.may_ask(hub, server):
            raise Blocked(f"gh is not signed in to {server}; run: {gh.SIGN_IN} --hostname {server}")
        return GitHubConnection(hub, server)


FORGE: DefaultForge = GitHub()
