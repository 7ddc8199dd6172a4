"""What the forges that are asked over REST share: their logins, and a survey made of single reads."""

import abc
from datetime import UTC, datetime
from typing import Self

from hub_checks.base import config
from hub_checks.base.config_schema import Config, Gitea, Gitlab
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import servers, tokens
from .gaps import Blocked, Gaps, NoLogin
from .protocol import Connection
from .rest import Login, Refused, Rest
from .servers import Server
from .values import PullRequest, Ref, Role, Survey, Visibility


def in_utc(time: datetime) -> str:
    """A server writes times in its own zone."""
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class RestConnection(abc.ABC):
    def __init__(self, api: Rest, server: Server, setting: str) -> None:
        self.api, self.server, self.setting, self.gaps = api, server, setting, Gaps()
        self.me = self.account()
        self._writers: dict[tuple[str, str], bool] = {}

    @abc.abstractmethod
    def account(self) -> str: ...

    @abc.abstractmethod
    def visibility(self, repo: str) -> Visibility: ...

    @abc.abstractmethod
    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None: ...

    @abc.abstractmethod
    def search(self, role: Role, owner: str) -> list[Ref] | None:
        """An owner's open pull requests in which the account has a role. None if there is no such owner."""

    @abc.abstractmethod
    def _can_write(self, repo: str, login: str) -> bool: ...

    def can_write(self, repo: str, login: str) -> bool:
        if (repo, login) not in self._writers:
            self._writers[repo, login] = self._can_write(repo, login)
        return self._writers[repo, login]

    def mine(self, owners: list[str]) -> list[PullRequest]:
        return list(filter(None, self._read(self._search(Role.AUTHOR, owners), with_talk=True).values()))

    def survey(self, owners: list[str], named: list[Ref]) -> Survey:
        own, requested, reviewed = (self._search(role, owners) for role in Role)
        mine = self._read(own, with_talk=True)
        wanted = [ref for ref in dict.fromkeys([*requested, *reviewed, *named]) if ref not in own]
        others = self._read(wanted, with_talk=False)
        read = mine | others
        return Survey(
            # One that is named by its repo's former name is there twice.
            mine=list(filter(None, mine.values())),
            others=list(
                {pull.ref: pull for pull in others.values() if pull and pull.ref not in own}.values()
            ),
            requested=set(requested),
            named={ref: read[ref] for ref in named if ref in read},
        )

    def _search(self, role: Role, owners: list[str]) -> list[Ref]:
        found: list[Ref] = []
        for owner in dict.fromkeys([self.me, *owners]):
            try:
                refs = self.search(role, owner)
            except Refused as refusal:
                self.gaps.add(owner, f"{owner}: {refusal.why}")
                continue
            if refs is None:
                # A misspelt owner would look like a quiet one.
                why = f"{self.api.title} knows no {owner}; correct {self.setting}.owners in {config.FILE}"
                self.gaps.add(owner, why)
            found += refs or []
        return list(dict.fromkeys(found))

    def _read(self, refs: list[Ref], with_talk: bool) -> dict[Ref, PullRequest | None]:
        """Those that could be asked about. Any other is noted as a gap."""

        def read(ref: Ref) -> dict[Ref, PullRequest | None]:
            try:
                return {ref: self.find(ref, with_talk)}
            except Refused as refusal:
                self.gaps.add(str(ref), f"{ref}: {refusal.why}")
                return {}

        return {ref: pull for found in self.api.each(read, refs) for ref, pull in found.items()}


class RestForge(abc.ABC):
    name: str
    title: str
    program: str
    public_server: str

    def __init__(self, server: Server | None = None) -> None:
        self.server = server

    @property
    def server_setting(self) -> str:
        return f"{self.name}.server"

    @staticmethod
    @abc.abstractmethod
    def section(values: Config) -> Gitea | Gitlab: ...

    @abc.abstractmethod
    def program_servers(self) -> list[Server]:
        """The servers that its own program is signed in to."""

    @abc.abstractmethod
    def program_login(self, server: Server) -> Login | None: ...

    @abc.abstractmethod
    def program_sign_in(self, server: Server) -> str: ...

    @abc.abstractmethod
    def open(self, server: Server, login: Login, sign_in: str) -> Connection: ...

    def at(self, server: Server) -> Self:
        return type(self)(server)

    def chosen_servers(self, hub: Hub, host: str = "") -> list[Server]:
        named = servers.parse(self._settings(hub).server)
        return [*([named] if named else []), *self.program_servers()]

    def own_server(self, hub: Hub) -> Server:
        if self.server:
            return self.server
        if written := self._settings(hub).server:
            if named := servers.parse(written):
                return named
            raise Blocked(f"{self.server_setting} in {config.FILE} is no server's address")
        stored = (tokens.server_in(self.name, name) for name in tokens.stored_names(hub))
        found = {server.url: server for server in [*filter(None, stored), *self.program_servers()]}
        if len(found) > 1:
            raise Blocked(
                f"you have logins at {' and '.join(found)}; set {self.server_setting} in {config.FILE}"
            )
        return next(iter(found.values()), Server(f"https://{self.public_server}"))

    def how_to_sign_in(self, hub: Hub) -> str:
        server = self.own_server(hub)
        return f"{tokens.how_to_store(hub, self.name, server)}, or run: {self.program_sign_in(server)}"

    def visibility(self, hub: Hub, repo: str) -> Visibility:
        try:
            connection = self.connect(hub)
            return (
                connection.visibility(repo) if isinstance(connection, RestConnection) else Visibility.UNKNOWN
            )
        except HubError:
            return Visibility.UNKNOWN

    def require_login(self, hub: Hub) -> None:
        self.connect(hub)

    def connect(self, hub: Hub) -> Connection:
        server = self.own_server(hub)
        sign_in = self.at(server).how_to_sign_in(hub)
        token = tokens.stored(hub, self.name, server)
        if not (login := Login(token, server.url) if token else self.program_login(server)):
            raise NoLogin(f"there is no token for {self.title} at {server}; {sign_in}")
        connection = self.open(server, login, sign_in)
        settings = self._settings(hub)
        own = servers.parse(settings.server) or server
        if settings.account and own.url == server.url and connection.me != settings.account.lower():
            raise Blocked(f"the token for {server} is {connection.me}'s, not {settings.account}'s; {sign_in}")
        return connection

    def _settings(self, hub: Hub) -> Gitea | Gitlab:
        return self.section(config.require(hub))
