"""Ending a team's panes and processes."""

import contextlib
import os

import psutil

from hub_checks.base import environment, process_facts
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Pane, Team

from . import panes

END_SECONDS = 8


def close(hub: Hub, team: Team, closed: list[Pane], addresses: list[str]) -> None:
    """End the panes, and whatever their agents left running."""
    started = [process for process in psutil.process_iter() if _is_marked(process, addresses)]
    for pane in filter(lambda pane: panes.is_ours(team, pane), closed):
        with contextlib.suppress(psutil.Error):
            if panes.is_running(panes.listing(team), pane):
                top = psutil.Process(pane.pid)
                started += [top, *top.children(recursive=True)]
        panes.kill(team, pane)
    leaders = [process for process in started if process.pid in {pane.pid for pane in closed}]
    psutil.wait_procs(leaders, END_SECONDS)
    left = [
        process
        for process in set(started)
        if process.pid != os.getpid() and not _serves_the_hub(hub, process)
    ]
    for ending in (psutil.Process.terminate, psutil.Process.kill):
        for process in left:
            with contextlib.suppress(psutil.Error):
                ending(process)
        left = psutil.wait_procs(left, 2)[1]


def _is_marked(process: psutil.Process, addresses: list[str]) -> bool:
    return process_facts.variables(process).get(environment.MEMBER) in addresses


def _serves_the_hub(hub: Hub, process: psutil.Process) -> bool:
    """Whether it is a session's write-up, which ends by itself, or the exchange, which serves them all."""
    if not (words := process_facts.command_line(process)):
        return True
    is_hubs = any(word.startswith(hub.root) and word.endswith(("run.py", "/bin/hub")) for word in words)
    return is_hubs and not {"finish", "exchange"}.isdisjoint(words)
