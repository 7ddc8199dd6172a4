"""Offering to connect a checkout, where an agent that is started by hand would get no brief."""

import select
import sys

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import markers, ties
from hub_checks.base import config
from hub_checks.base.errors import HubError, explain
from hub_checks.base.home import with_tilde
from hub_checks.base.hub import Hub
from hub_checks.base.text import shell_word
from hub_checks.model.notes import access
from hub_checks.model.notes.access import Repo

from .connect import connect
from .output import aside, flush, write

PATIENCE_SECONDS = 30


def offer(hub: Hub, rows: list[tuple[str, Repo]], may_ask: bool) -> None:
    """Ask about each checkout that is not connected. Without a person at a terminal, give the command."""
    may_ask = may_ask and sys.stdin.isatty() and sys.stdout.isatty() and not markers.is_agent_session()
    # What is typed already is the next command of a paste, and no answer.
    may_ask = may_ask and not _has_input(0)
    host = config.require(hub).agent.host
    program = hosts.named(host if host in hosts.NAMES else hosts.DEFAULT).program
    for folder, repo in rows:
        path = access.checkout(hub, repo)
        if not (path and ties.is_free(path)):
            continue
        problem = f"Plain `{program}` in {with_tilde(path)} gets no brief until that checkout is connected."
        try:
            if may_ask and _agrees(f"{problem}\nConnect it? This adds hooks to your own config. [y/N] "):
                aside(connect(hub, [], path, folder))
                continue
        except HubError as error:
            aside(f"Not connected: {explain(error)}")
        command = f"bin/hub connect --checkout {shell_word(path)} --folder {shell_word(folder)}"
        aside(f"To do it later: {command}" if may_ask else f"{problem} To do that: {command}")


def _agrees(question: str) -> bool:
    """No answer is a no, so that a script which runs in a terminal goes on."""
    write(question, end="")
    flush()
    if _has_input(PATIENCE_SECONDS):
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    write("")
    return False


def _has_input(seconds: float) -> bool:
    return bool(select.select([sys.stdin], [], [], seconds)[0])
