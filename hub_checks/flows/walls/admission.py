"""Which of the hub's commands pass the door, and with which variables."""

import os

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import dialect
from hub_checks.base import door, environment

ADMITTED = {
    "hook", "shim", "mcp", "finish", "context", "status", "journal", "state", "remember", "forget", "tidy",
    "remind", "brain", "undo", "sync", "who", "send", "inbox", "claim", "release", "exchange", "sessions",
    "why", "usage", "order", "goal", "team", "comms", "push", "approvals", "reject", "away", "ledger",
    "monitor", "notify", "guard", "report", "tickets",
}  # fmt: skip
# These would start agents outside the walls, or need the other hubs in view.
REFUSED_ACTIONS = {
    "team": {"start", "attach", "fetch", "launch", "keep", "receive"},
    "tickets": {"run", "retry"},
    "sessions": {"import"},
}
SESSIONS_ACTIONS = ("import", "list", "show", "search")
# pytest's other options read, write or load any file, and --auto starts routines' teams.
MONITOR_OPTIONS = ("--dry-run", "--json", "--collect-only", "--help", "-h", "-k", "-q", "-v", "-x")


def refusal(words: list[str], folder: str) -> str:
    """Why a command does not pass, if it does not."""
    name, action = [*(word for word in words if not word.startswith("-")), "", ""][:2]
    if words[:1] != [name]:
        return "give a command first; bin/hub --help lists them"
    if name == "wall":
        return f"this is already inside the walls of {folder}; run the command as it is"
    if name == "sessions":  # The value of an option may come before its action.
        action = next((word for word in words if word in SESSIONS_ACTIONS), "")
    if name == "monitor" and (option := next(filter(_is_owners_monitor_option, words), "")):
        return f"bin/hub monitor does not take {option[:60]} inside the walls of {folder}; ask the owner"
    is_members = name == "team" and action == "resume" and environment.MEMBER not in os.environ
    if name in ADMITTED and action not in REFUSED_ACTIONS.get(name, ()) and not is_members:
        return ""
    what = f"{name} {action}" if name in ADMITTED else name
    return f"bin/hub {what[:60]} does not run inside the walls of {folder}; ask the owner to run it"


def _is_owners_monitor_option(word: str) -> bool:
    return word.startswith(("-", "@")) and word not in MONITOR_OPTIONS


def variables(callers: dict[str, str], parent: int, way: str) -> dict[str, str]:
    """Those of the walls' start, and of the caller's only what tells which session it is."""
    names = [dialect.PID_VARIABLE]
    for host in hosts.every():
        names += [*host.marker_variables, *host.inherited_variables]
    own = {name: value for name, value in os.environ.items() if name not in (*names, door.VARIABLE)}
    told = {name: callers[name] for name in names if name in callers}
    return own | told | {environment.DOOR: way, environment.CALLER: str(parent)}
