"""The one script that every client's user-level config calls, and the commands that call it."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from hub_checks.base import environment, files

from . import dialect
from .cursor.hooks import ALLOW

# Every command of ours holds it, which tells our entries from the user's.
MARK = "/agent-hub/route"


@dataclass
class Clone:
    """What the machine knows of one connected hub."""

    root: str
    # The file that holds its clone id.
    record: str
    # Each host's config folders, where an empty one is the client's default, and when it was last wired.
    hosts: dict[str, list[str]] = field(default_factory=dict)
    wired: dict[str, float] = field(default_factory=dict)
    # By the checkout's common git directory: its "folder", its "path", and any "repo" remembered for it.
    ties: dict[str, dict[str, str]] = field(default_factory=dict)
    # The hosts whose sessions get browser tools.
    browsers: list[str] = field(default_factory=list)


def path() -> str:
    return environment.base_directory("XDG_DATA_HOME", "~/.local/share") + MARK


def beside(name: str) -> str:
    return os.path.join(os.path.dirname(path()), name)


def quote(text: str) -> str:
    """One word for sh, bash, zsh and fish. No name follows a $, which some clients would expand."""
    escapes = {"'": "'\\''", "\\": "'\\\\'", "$": "$''"}
    return "'" + re.sub(r"['\\$]", lambda found: escapes[found[0]], text) + "'"


def hook_command(host: str, event: str, option: str = "", otherwise: str = "exit 0") -> str:
    """With `exec`, the router's parent is the client."""
    script = quote(path())
    return f"test -r {script} && exec /bin/sh {script} {host} {event}{option}; {otherwise}"


def server(host: str, command: str = "mcp") -> dict[str, Any]:
    return {"command": "/bin/sh", "args": ["-c", f"exec /bin/sh {quote(path())} {host} {command}"]}


def contents(clones: dict[str, Clone]) -> dict[str, str]:
    """The router's files by their paths."""
    hubs, ties = [], []
    for clone_id, clone in clones.items():
        root, hosts = quote(clone.root), quote(f" {' '.join(clone.hosts)} ")
        facts = f"hub={root} hosts={hosts} clone={quote(clone_id)} record={quote(clone.record)}"
        facts += " browsers=" + quote(f" {' '.join(clone.browsers)} ")
        hubs.append(f'[ "$1" -ef {root} ] && {facts}')
        for shared, tie in clone.ties.items():
            ties.append(f'[ "$1" -ef {quote(shared)} ] && {facts} folder={quote(tie["folder"])}')
    script = _source("route.sh").replace("@WAKE_CODE@", str(dialect.WAKE_CODE))
    script = script.replace("@ALLOW@", quote(ALLOW))
    tables = f"{_lookup('hub_at', hubs)}\n\n{_lookup('tie_of', ties)}"
    return {beside("no_tools.py"): _source("no_tools.py"), path(): script.replace("# @TABLES@", tables)}


def _lookup(name: str, cases: list[str]) -> str:
    return "\n".join([f"{name}() {{", *(f"    {case} && return" for case in cases), "    return 1", "}"])


def _source(name: str) -> str:
    return files.read_text(os.path.join(os.path.dirname(__file__), name))
