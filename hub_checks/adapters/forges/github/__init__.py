"""GitHub and its Enterprise servers, through gh."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from hub_checks.base import config, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub

from ..gaps import Blocked
from ..links import PullLink
from ..protocol import Connection, DefaultForge
from ..servers import Server
from ..values import Progress, Proposal, PullState, Visibility
from . import gh

if TYPE_CHECKING:
    from hub_checks.adapters.system.web import Response

# With the aliases that people give it in their ssh config, such as github-work or github.com-work.
OWN_NAMES = re.compile(r"(.+\.)?github\.com([-_][^.]*)?|[^.]*github[^.]*")
CLONE_SECONDS = 3600


class GitHub:
    """With no `host`, it is at the server that hub.yml names, or else the one that gh is signed in to."""

    name = "github"
    title = "GitHub"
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
        return [Server(f"https://{host}")] if gh.may_ask(hub, host) else []

    def recognizes(self, answer: Response) -> bool:
        return "X-GitHub-Request-Id" in answer.headers or "X-GitHub-Enterprise-Version" in answer.headers

    def repo_at(self, url: str) -> str | None:
        host, path = host_and_path(url)
        repo = path if OWN_NAMES.fullmatch(host) else f"{host}/{path}"
        return repo if host and repo[:1].isalnum() and path.count("/") == 1 else None

    def is_own(self, link: PullLink) -> bool:
        return link.route == "pull" and link.repo.count("/") == 1

    def is_installed(self) -> bool:
        return gh.is_installed()

    def required_account(self, hub: Hub) -> str:
        return config.require(hub).identity.gh_account

    def account(self, hub: Hub) -> str | None:
        return gh.account(hub)

    def is_ready(self, hub: Hub, repo: str = "") -> bool:
        return gh.is_ready(hub, gh.host_of(repo) if repo else "")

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

    def propose(self, hub: Hub, proposal: Proposal) -> str:
        host = gh.host_of(proposal.repo)
        where = [f"--repo={proposal.repo}", f"--head={proposal.branch}", f"--base={proposal.base}"]
        listed = _pr(hub, "list", *where, "--state=open", "--json=url,isCrossRepository", host=host)
        for pull in json.loads(listed):
            # --head also matches a stranger's fork that has a branch of the same name.
            if not pull["isCrossRepository"]:
                return str(pull["url"])
        options = ("--draft", *where, f"--title={proposal.title}", "--body-file=-")
        return _pr(hub, "create", *options, host=host, stdin=proposal.body).split()[-1]

    def progress(self, hub: Hub, url: str) -> Progress:
        pull = json.loads(_pr(hub, "view", "--json=state,headRefOid", "--", url))
        return Progress(PullState(pull["state"].lower()), pull["headRefOid"])

    def connect(self, hub: Hub) -> Connection:
        from .connection import GitHubConnection  # The gates ask for a repo's visibility with no libraries.

        if (server := self.host) and not gh.may_ask(hub, server):
            raise Blocked(f"gh is not signed in to {server}; run: {gh.SIGN_IN} --hostname {server}")
        return GitHubConnection(hub, server)


def _pr(hub: Hub, action: str, *words: str, host: str = "", stdin: str = "") -> str:
    result = gh.run(hub, "pr", action, *words, host=host, stdin=stdin.encode())
    if result.returncode:
        raise UnknownError(f"gh pr {action} failed: {processes.complaint(result)}")
    return result.stdout.decode()


FORGE: DefaultForge = GitHub()
