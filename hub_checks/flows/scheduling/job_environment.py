"""Jobs get the scheduler's own variables, and a few locations from the shell that installed them."""

import os
from collections.abc import Mapping

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import wiring
from hub_checks.base import config, environment
from hub_checks.base.hub import Hub, enclosing_hub

USUAL_PLACES = (
    "~/.local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin",
    "/usr/bin", "/bin", "/usr/sbin", "/sbin", "/snap/bin",
)  # fmt: skip
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# These change with each login, so a scheduler that has them knows better.
OF_THE_LOGIN = (
    "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP",
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
)  # fmt: skip
CARRIED = (
    "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME",
    # A job runs a client only to write the briefing.
    *(host.place_variable for host in hosts.every() if host.has_read_only_run),
    "GH_CONFIG_DIR",
    "GNUPGHOME", "PASSWORD_STORE_DIR", "PYTHON_KEYRING_BACKEND",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "HF_HOME",
    "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE",
    *PROXIES,
    *map(str.lower, PROXIES),
    *OF_THE_LOGIN,
)  # fmt: skip
OF_A_SESSION = (
    *(environment.HUB, environment.FOLDER, environment.HOST, environment.DIRECTORY, environment.PINNED),
    *(*environment.SWITCHES, *config.OVERRIDES),
)  # fmt: skip


def capture(hub: Hub) -> dict[str, str]:
    """What hub.yml pins is left out, since each job reads that afresh. So is a proxy with a login."""
    pinned = {*environment.pins(hub), *os.environ.get(environment.PINNED, "").split()}
    carried = {
        name: value
        for name in CARRIED
        if (value := os.environ.get(name))
        and name not in pinned
        and not (name.upper() in PROXIES and "@" in value)
    }
    return {**carried, "PATH": _search_path(hub)}


def for_job(carried: Mapping[str, str], from_scheduler: Mapping[str, str]) -> dict[str, str]:
    pinned = from_scheduler.get(environment.PINNED, "").split()
    dropped = {*OF_A_SESSION, *wiring.session_variables(), *pinned}
    given = {name: value for name, value in from_scheduler.items() if name not in dropped}
    variables = {**given, **carried, **{name: given[name] for name in OF_THE_LOGIN if name in given}}
    if not _is_own(variables.get("SSH_AUTH_SOCK", "")):
        variables.pop("SSH_AUTH_SOCK", None)
    return variables


def _search_path(hub: Hub) -> str:
    """The PATH for jobs, without relative places, other hubs, and a venv that happens to be active."""
    active = os.path.join(os.environ.get("VIRTUAL_ENV", ""), "bin")
    places = [os.path.normpath(place) for place in os.get_exec_path() if os.path.isabs(place)]
    kept = [
        place
        for place in places
        if os.path.isdir(place) and place != active and enclosing_hub(place) in (None, hub.root)
    ]
    return os.pathsep.join(dict.fromkeys([*kept, *map(os.path.expanduser, USUAL_PLACES)]))


def _is_own(path: str) -> bool:
    """Whether the file is this user's.

    Once an agent is gone, anyone can put a socket at its old place in /tmp.
    """
    try:
        return os.stat(path).st_uid == os.getuid()
    except OSError:
        return False
