"""The logins that glab holds."""

import os

import msgspec

from hub_checks.base import environment, processes
from hub_checks.base.errors import HubError

from .. import program_config, servers
from ..gaps import Blocked
from ..rest import Login
from ..servers import Server

SECONDS = 30
# glab prefers these to its own settings, whichever server is meant.
IGNORED = ("GITLAB_", "GL_", "CI_", "OAUTH_TOKEN", "TOKEN")
QUIET = {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false", "NO_COLOR": "1"}


class _Host(msgspec.Struct):
    token: str = ""
    user: str = ""
    api_host: str = ""
    api_protocol: str = "https"
    subfolder: str = ""
    ssh_host: str = ""
    ca_cert: str = ""
    is_oauth2: bool = False
    use_keyring: bool = False

    def addresses(self, name: str) -> list[Server]:
        """Where its API is, and then where its pages are, if that is elsewhere."""
        urls = (
            f"{self.api_protocol}://{host}/{self.subfolder.strip('/')}"
            for host in (self.api_host or name, name)
        )
        return list(dict.fromkeys(filter(None, (servers.parse(url, self.ssh_host) for url in urls))))


class _Config(msgspec.Struct):
    hosts: dict[str, _Host] = {}


def signed_in() -> list[Server]:
    return [server for name, host in _hosts().items() for server in host.addresses(name)]


def login(server: Server) -> Login | None:
    for name, host in _hosts().items():
        addresses = [address.url for address in host.addresses(name)]
        if server.url in addresses:
            token = host.token if host.token and not host.is_oauth2 else _ask_for_token(name, host)
            return Login(token, addresses[0], host.ca_cert) if token else None
    return None


def _hosts() -> dict[str, _Host]:
    folders = ["~/.config", environment.base_directory("XDG_CONFIG_HOME", "~/Library/Application Support")]
    paths = [os.path.expanduser(f"{folder}/glab-cli/config.yml") for folder in folders]
    chosen = os.environ.get("GLAB_CONFIG_DIR")
    found = program_config.read([f"{chosen}/config.yml"] if chosen else paths, _Config)
    hosts = found.hosts if found else {}
    return {name: host for name, host in hosts.items() if host.token or host.use_keyring or host.user}


def _ask_for_token(name: str, host: _Host) -> str:
    """One that glab keeps in the keyring, or renews."""
    variables = {key: value for key, value in os.environ.items() if not key.startswith(IGNORED)} | QUIET

    def glab(*words: str) -> bytes:
        # Outside any repo, whose own settings would count too.
        return processes.run(["glab", *words], cwd="/", env=variables, timeout=SECONDS).stdout

    try:
        if host.is_oauth2:
            # A browser's sign-in lasts two hours, and any request of glab's renews it.
            glab("api", "user", f"--hostname={name}")
        return glab("config", "get", "token", f"--host={name}").decode(errors="replace").strip()
    except HubError as error:
        raise Blocked(f"glab's token for {name} cannot be had: {error.reason}") from None
