"""The hub's secrets: in the system's keyring, or from `keyring.command`. Never in a file of ours."""

import os
import re
import shlex
from typing import Any

from hub_checks.adapters import chat
from hub_checks.adapters.system import session_bus, workers
from hub_checks.base import config, files, processes
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub

from .secret_errors import PROBLEMS, CommandFailed, NotSet

NAME = re.compile(r"[a-z0-9][a-z0-9-]*")
MAX_BYTES = 64_000
UNATTENDED_SECONDS = 15
# Time for a person to answer an unlock dialog.
ATTENDED_SECONDS = 120
# Names a file that lists the secrets asked for, so that the caller can mask them in what it is told.
ASKED_LIST = "AGENT_SECRETS_ASKED"


def get(hub: Hub, name: str) -> str:
    """The secret's value. Raises `NotSet`, or a kind of `Unavailable`."""
    check_name(name)
    if asked := os.environ.get(ASKED_LIST):
        files.append(asked, f"{name}\n")
    if config.require(hub).keyring.command:
        return _from_command(hub, name)
    if value := _ask_keyring(hub, "get", name):
        return str(value)
    raise NotSet(f"the secret {name} is not set on this machine", next_step=f"run: bin/secret --set {name}")


def has(hub: Hub, name: str) -> bool:
    try:
        return bool(get(hub, name))
    except NotSet:
        return False


def store(hub: Hub, name: str, value: str) -> None:
    check_name(name)
    require_writable(hub)
    if flaw := _flaw(value):
        raise HubError(f"the value {flaw}; nothing was stored")
    with hub.lock("secrets"):
        _ask_keyring(hub, "store", name, value)


def forget(hub: Hub, name: str) -> bool:
    """Whether there was such a secret."""
    check_name(name)
    require_writable(hub)
    with hub.lock("secrets"):
        return bool(_ask_keyring(hub, "forget", name))


def names(hub: Hub) -> list[str]:
    """The stored secrets. A command cannot list its own, so with one they are those that hub.yml names."""
    if config.require(hub).keyring.command:
        return declared(hub)
    return list(_ask_keyring(hub, "names", *declared(hub)))


def declared(hub: Hub) -> list[str]:
    values = config.load(hub).values
    return sorted({*values.secrets, *values.notify.apprise, chat.token_name(values)} - {""}) if values else []


def service(hub: Hub) -> str:
    values = config.require(hub)
    return service_of(values.id, values.keyring.service)


def service_of(hub_id: str, chosen: str) -> str:
    return chosen or f"agent-hub-{hub_id}"


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        # Not quoted, since it may be a value in the wrong place.
        raise UsageError("a secret's name is made of a-z, 0-9 and -, and its value is never an argument")


def require_writable(hub: Hub) -> None:
    if config.require(hub).keyring.command:
        raise HubError(
            "keyring.command supplies this hub's secrets", next_step="change them with that program"
        )


def _ask_keyring(hub: Hub, action: str, *arguments: str) -> Any:
    request = {"action": action, "service": service(hub), "arguments": arguments, "may_ask": _is_attended()}
    reply = workers.ask(hub, "system_keyring", request, _seconds())
    if "problem" in reply:
        kind, message = PROBLEMS[reply["problem"]]
        raise kind(message.format(**reply))
    return reply["result"]


def _from_command(hub: Hub, name: str) -> str:
    """Ask keyring.command for a secret. Nothing that the command prints goes into an error."""
    argv = _command(config.require(hub).keyring.command, name)
    remedy = f"try it by hand for {name}, or correct it in {config.FILE}"
    try:
        result = processes.run(argv, cwd=hub.root, env=session_bus.environment(), timeout=_seconds())
    except HubError as error:
        raise CommandFailed(f"keyring.command failed ({error}); {remedy}") from None
    if result.returncode:
        raise CommandFailed(f"keyring.command failed with exit code {result.returncode}; {remedy}")
    value = from_bytes(result.stdout)
    if not value:
        raise NotSet(f"keyring.command printed nothing for {name}; store it with that program")
    if flaw := _flaw(value):
        raise CommandFailed(f"what keyring.command printed {flaw}; {remedy}")
    return value


def _command(line: str, name: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError:
        raise CommandFailed(f"keyring.command has an open quote; correct it in {config.FILE}") from None
    if "{name}" not in line:
        raise CommandFailed(f"keyring.command has no {{name}} for the secret's name; add it in {config.FILE}")
    return [os.path.expanduser(word).replace("{name}", name) for word in words]


def from_bytes(data: bytes) -> str:
    """A value as a program prints it, without the line's ending."""
    return re.sub(r"\r?\n\Z", "", data.decode(errors="surrogateescape"))


def _flaw(value: str) -> str | None:
    if not value.strip():
        return "is empty"
    if len(value.encode(errors="replace")) > MAX_BYTES:
        return f"is over {MAX_BYTES // 1000} KB"
    if re.search("[\0\ud800-\udfff]", value):
        return "is not UTF-8 text (encode it as base64)"
    return None


def _is_attended() -> bool:
    return os.isatty(2)


def _seconds() -> int:
    return ATTENDED_SECONDS if _is_attended() else UNATTENDED_SECONDS
