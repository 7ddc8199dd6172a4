"""Running gh. The hub's settings choose the server, and nothing in the user's shell changes the answer."""

import os
import shutil

from hub_checks.base import config, environment, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.processes import Finished

from .. import tokens
from ..servers import Server

PUBLIC_HOST = "github.com"
NOT_SIGNED_IN = 4
SIGN_IN = "gh auth login"
# These colour gh's output, add to it, or aim gh at another server or repo.
IGNORED = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GH_HOST", "GH_REPO")
PLAIN = {"NO_COLOR": "1", "GH_PAGER": "", "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}


def is_installed() -> bool:
    return shutil.which("gh") is not None


def pinned_host(hub: Hub) -> str:
    """The server that `env.GH_HOST` in hub.yml names, if any."""
    return environment.pins(hub).get("GH_HOST", "").lower()


def run(
    hub: Hub, *words: str, host: str = "", stdin: bytes = b"", cwd: str | None = None, timeout: float = 60
) -> Finished:
    """Run it against `host`, or else the hub's server, or else the one that gh is signed in to."""
    variables = {name: value for name, value in os.environ.items() if name not in IGNORED} | PLAIN
    if host not in ("", PUBLIC_HOST, pinned_host(hub)):
        # A token in the environment is for github.com or the hub's own server, and gh would send it to any.
        variables = {name: value for name, value in variables.items() if name not in environment.GH_TOKENS}
    if host := host or pinned_host(hub):
        variables["GH_HOST"] = host
    result = processes.run(["gh", *words], cwd=cwd, env=variables, stdin=stdin, timeout=timeout)
    is_signed_out = result.returncode == NOT_SIGNED_IN or b"HTTP 401" in result.stderr
    if is_signed_out and (token := _stored_token(hub, host := host or PUBLIC_HOST)):
        # gh takes the first for github.com and ghe.com, and the second for any other server.
        variables |= {"GH_HOST": host, "GH_TOKEN": token, "GH_ENTERPRISE_TOKEN": token}
        return processes.run(["gh", *words], cwd=cwd, env=variables, stdin=stdin, timeout=timeout)
    return result


def _stored_token(hub: Hub, host: str) -> str:
    return tokens.stored(hub, "github", Server(f"https://{host}"))


def checked(hub: Hub, *words: str, doing: str, cwd: str | None = None, timeout: float = 60) -> str:
    """Run it and return its output. A failure says what it was `doing`."""
    result = run(hub, *words, cwd=cwd, timeout=timeout)
    if result.returncode:
        raise HubError(f"could not {doing}: {processes.complaint(result)}")
    return result.stdout.decode(errors="replace")


def may_ask(hub: Hub, host: str) -> bool:
    """Whether the owner has chosen that server. gh would hand GH_ENTERPRISE_TOKEN to any other too."""
    return is_chosen(hub, host) or bool(_stored_token(hub, host))


def is_chosen(hub: Hub, host: str) -> bool:
    if host in (PUBLIC_HOST, pinned_host(hub)):
        return True
    return is_installed() and bool(
        run(hub, "config", "get", "user", f"--host={host}", timeout=15).stdout.strip()
    )


def account(hub: Hub, host: str = "") -> str | None:
    """Who gh is signed in as. None when it has no login."""
    result = run(hub, "api", "user", "--jq", ".login", host=host, timeout=15)
    if result.returncode == NOT_SIGNED_IN or b"HTTP 401" in result.stderr:
        return None
    if result.returncode:
        raise UnknownError(f"GitHub could not be asked: {processes.complaint(result)}")
    return result.stdout.decode().strip()


def is_ready(hub: Hub, host: str = "") -> bool:
    """Whether gh can be used. Acting as another account than the hub's is refused."""
    pinned = config.require(hub).identity.gh_account
    login = account(hub, host) if is_installed() else None
    if pinned and (login or "").lower() != pinned.lower():
        raise HubError(f"gh is signed in as {login or 'nobody'}, not {pinned}", next_step=f"run: {SIGN_IN}")
    return login is not None
