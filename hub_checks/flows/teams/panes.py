"""A team's own tmux server. Nothing here touches a pane that the manifest does not name."""

import os
import re
import shutil
import time

from hub_checks.adapters.hosts import wiring
from hub_checks.adapters.system import tmux
from hub_checks.base import config, environment, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Pane, Team

SESSION = "team"
PAUSES = (0, 0.1, 0.5)
WATCHER = "status"
# A terminal that was left attached overnight has nobody at it.
WATCHED_SECONDS = 300


def require_tmux() -> None:
    if not shutil.which("tmux"):
        raise HubError("teams need tmux", next_step="install it")


def open_pane(hub: Hub, team: Team, title: str, *words: str) -> Pane:
    """Runs `bin/hub team WORDS`. Only ids go through tmux, which would read some text as its own commands."""
    shown = ("-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}", "-n", title)
    dropped = ("TMUX", "TMUX_PANE", environment.FOLDER, environment.MEMBER, environment.BYPASS)
    env = {name: value for name, value in wiring.without_sessions().items() if name not in dropped}
    # An agent's pane stays when its program ends, however soon, so that its error can be read.
    kept = (
        ()
        if title == WATCHER
        else (";", "set-option", "-w", "-t", f"={SESSION}:={title}", "remain-on-exit", "on")
    )
    # The server ends with its last pane, which in a stopped team may be just now.
    for pause in PAUSES:
        time.sleep(pause)
        argv = ["tmux", *_opening(hub, team), *shown, hub.path("bin", "hub"), "team", *words, *kept]
        if not (result := processes.run(argv, cwd="/", env=env)).returncode:
            break
    else:
        raise HubError(f"tmux could not open a window: {processes.complaint(result)}")
    pane_id, pid, team.socket = os.fsdecode(result.stdout).rstrip("\n").split(" ", 2)
    return Pane(pane_id, int(pid))


def _opening(hub: Hub, team: Team) -> list[str]:
    """The words for a new window, or for a new server if the team has none."""
    if tmux.ask(team.socket, "has-session", "-t", f"={SESSION}") is not None:
        return ["-S", team.socket, "new-window", "-t", f"={SESSION}:"]
    # The user's own tmux.conf might restore other sessions here, or end one that nobody has attached.
    server = ["-f", os.devnull, "-L", _server(hub, team.id)]
    return [*server, "new-session", "-s", SESSION, "-x", "200", "-y", "50"]


def end_server(hub: Hub, team_id: str) -> None:
    """End what a killed start may have opened before it could write that down."""
    processes.run(["tmux", "-L", _server(hub, team_id), "kill-server"])


def _server(hub: Hub, team_id: str) -> str:
    return f"hub-{config.require(hub).id[:8]}-{team_id}"


def listing(team: Team) -> dict[tuple[str, int], bool]:
    """Whether each pane's program still runs."""
    text = tmux.ask(team.socket, "list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pane_dead}") or ""
    return {(name, int(pid)): dead == "0" for name, pid, dead in map(str.split, text.splitlines())}


def is_running(panes: dict[tuple[str, int], bool], pane: Pane | None) -> bool:
    return bool(pane and panes.get((pane.id, pane.pid)))


def screen(team: Team, pane: Pane | None) -> str:
    text = tmux.ask(team.socket, "capture-pane", "-p", "-t", pane.id) if pane and is_ours(team, pane) else ""
    return (text or "").rstrip()


def last_output(team: Team, pane: Pane | None) -> str:
    """The end of what a pane's program printed. tmux's own last line may have scrolled all of it away."""
    if not (pane and is_ours(team, pane)):
        return ""
    text = tmux.ask(team.socket, "capture-pane", "-p", "-J", "-S", "-50", "-t", pane.id) or ""
    return re.sub(r"Pane is dead \((\w+ \w+),.*\s*\Z", r"[\1]", text).rstrip()


def is_watched(team: Team, pane: Pane | None) -> bool:
    """Whether somebody has the pane open, and has pressed a key lately."""
    clients = (
        tmux.ask(team.socket, "list-clients", "-F", "#{pane_id} #{client_activity}") or ""
    ).splitlines()
    return any(
        pane and name == pane.id and time.time() - int(active) < WATCHED_SECONDS
        for name, active in map(str.split, clients)
    )


def press(team: Team, pane: Pane, *keys: str) -> None:
    if is_ours(team, pane):
        tmux.ask(team.socket, "send-keys", "-t", pane.id, *keys)


def paste(team: Team, pane: Pane, line: str) -> None:
    if is_ours(team, pane):
        tmux.ask(
            team.socket,
            "set-buffer",
            "-b",
            "hub",
            line,
            ";",
            "paste-buffer",
            "-p",
            "-d",
            "-b",
            "hub",
            "-t",
            pane.id,
        )


def kill(team: Team, pane: Pane) -> None:
    """Close a pane as a terminal closes, which lets a client run its last hook."""
    tmux.ask(team.socket, "kill-pane", "-t", pane.id)


def is_ours(team: Team, pane: Pane) -> bool:
    return (pane.id, pane.pid) in listing(team)
