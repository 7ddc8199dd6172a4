"""The one script that every client's user-level config calls, and the commands that call it."""

import os
import re
from collections.abc import Iterator
from typing import TypedDict

from hub_checks.adapters import hosts
from hub_checks.base import environment, files
from hub_checks.base.records.connections import Clone

from . import Host, dialect

# Every command of ours holds it, which tells our entries from the user's.
MARK = "/agent-hub/route"


class Server(TypedDict):
    command: str
    args: list[str]


def path() -> str:
    return environment.base_directory("XDG_DATA_HOME", "~/.local/share") + MARK


def beside(name: str) -> str:
    return os.path.join(os.path.dirname(path()), name)


def quote(text: str) -> str:
    """One word for sh, bash, zsh and fish. No name follows a $, which some clients would expand."""
    escapes = {"'": "'\\''", "\\": "'\\\\'", "$": "$''"}
    return "'" + re.sub(r"['\\$]", lambda found: escapes[found[0]], text) + "'"


def hook_command(host: str, event: str, option: str = "", otherwise: str = "exit 0") -> str:
    """The command for a hook. With its `exec`, the router's parent is the client."""
    script = quote(path())
    return f"test -r {script} && exec /bin/sh {script} {host} {event}{option}; {otherwise}"


def server(host: str, command: str = "mcp") -> Server:
    return {"command": "/bin/sh", "args": ["-c", f"exec /bin/sh {quote(path())} {host} {command}"]}


def contents(clones: dict[str, Clone]) -> dict[str, str]:
    """The router's files by their paths."""
    hubs, ties = [], []
    for clone_id, clone in clones.items():
        root, connected = quote(clone.root), quote(f" {' '.join(clone.hosts)} ")
        facts = f"hub={root} hosts={connected} clone={quote(clone_id)} record={quote(clone.record)}"
        facts += " browsers=" + quote(f" {' '.join(clone.browsers)} ")
        hubs.append(f'[ "$1" -ef {root} ] && {facts}')
        for shared, tie in clone.ties.items():
            ties.append(f'[ "$1" -ef {quote(shared)} ] && {facts} folder={quote(tie["folder"])}')
    script = _source("route.sh").replace("@WAKE_CODE@", str(dialect.WAKE_CODE))
    before_tool = {event for host in hosts.every() for event in _events(host, dialect.BEFORE_TOOL)}
    script = script.replace("@BEFORE_TOOL@", " | ".join(sorted(before_tool)))
    cases = [f"    {host.name}) {'; '.join(_traits(host))} ;;" for host in hosts.every()]
    know_host = "\n".join(["know_host() {", "    case $host in", *cases, "    esac", "}"])
    tables = "\n\n".join([_lookup("hub_at", hubs), _lookup("tie_of", ties), know_host])
    return {beside("no_tools.py"): _source("no_tools.py"), path(): script.replace("# @TABLES@", tables)}


def _traits(host: Host) -> Iterator[str]:
    """The shell commands that set what route.sh must know of a host."""
    if host.project_variable:
        yield f"start=${host.project_variable}"
    if host.starts_servers_elsewhere:
        yield "server_start=$start"
    if not host.needs_connecting:
        yield "is_wired_by_hub=1"
    if host.rejects_empty_server:
        yield "empty_server=--prompt"
    for event in _events(host, dialect.WAKE):
        yield f"wake_event={event}"
    yield f"go_ahead={quote(host.dialect().go_ahead)}"
    for other in hosts.every():
        if host.name in other.runs_hooks_of:
            yield f'[ -z "${other.hook_variable}" ] || go_ahead={quote(other.dialect().go_ahead)}'


def _events(host: Host, kind: str) -> list[str]:
    return [event for event, its_kind in host.dialect().events.items() if its_kind == kind]


def _lookup(name: str, cases: list[str]) -> str:
    return "\n".join([f"{name}() {{", *(f"    {case} && return" for case in cases), "    return 1", "}"])


def _source(name: str) -> str:
    return files.read_text(os.path.join(os.path.dirname(__file__), name))
