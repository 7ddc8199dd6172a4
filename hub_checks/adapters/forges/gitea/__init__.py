"""Gitea and Forgejo, which share an API."""

import os
import re

import msgspec

from hub_checks.adapters.system.web import Response
from hub_checks.base import environment
from hub_checks.base.config_schema import Config, Gitea

from .. import TITLES, program_config, servers
from ..protocol import Connection, Forge
from ..rest import Login, Rest
from ..rest_forge import RestForge
from ..servers import Server
from .connection import GiteaConnection


class _Login(msgspec.Struct):
    url: str = ""
    token: str = ""
    ssh_host: str = ""
    default: bool = False


class _TeaConfig(msgspec.Struct):
    logins: list[_Login] | None = None


class GiteaForge(RestForge):
    name = "gitea"
    title = TITLES[name]
    program = "tea"
    public_server = "codeberg.org"
    probe = "api/v1/version"
    nests_owners = False
    routes: tuple[str, ...] = ("pulls", "issues")

    @staticmethod
    def section(values: Config) -> Gitea:
        return values.gitea

    def recognizes(self, answer: Response) -> bool:
        if answer.status == 200:
            return bool(re.fullmatch(r'\{\s*"version":\s*"[^"]*"\s*\}\s*', answer.text))
        return "signed in user is allowed to call APIs" in answer.text

    def program_servers(self) -> list[Server]:
        return [server for server, _ in _logins()]

    def program_login(self, server: Server) -> Login | None:
        return next((Login(token, known.url) for known, token in _logins() if known.url == server.url), None)

    def program_sign_in(self, server: Server) -> str:
        return "tea login add"

    def open(self, server: Server, login: Login, sign_in: str) -> Connection:
        api = Rest(self.title, login, "api/v1", sign_in, {"limit": 50})
        return GiteaConnection(api, server, self.name)


def _logins() -> list[tuple[Server, str]]:
    """tea's servers and their tokens, its default first."""
    folders = [environment.base_directory("XDG_CONFIG_HOME", "~/.config")]
    folders.append(os.path.expanduser("~/Library/Application Support"))
    found = program_config.read([os.path.join(folder, "tea/config.yml") for folder in folders], _TeaConfig)
    logins = sorted(found.logins or [] if found else [], key=lambda login: not login.default)
    return [
        (server, login.token)
        for login in logins
        if login.token and (server := servers.parse(login.url, login.ssh_host))
    ]


FORGE: Forge = GiteaForge()
