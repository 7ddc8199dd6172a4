"""Codex started by hand runs its sessions in a background server, which outlives them and ends none."""

import os

import psutil

from hub_checks.base import process_facts

SERVER = "app-server"
# With these, a terminal's own directory says nothing about its session's.
ANYWHERE = ("-C", "--cd", "resume", "fork")


def terminals(pid: int, directory: str) -> list[float] | None:
    """When each terminal started that may show a session of that process. None if that cannot be told."""
    try:
        client = psutil.Process(pid)
        if not (words := process_facts.command_line(client)):
            return None
        if SERVER not in words:
            return [client.create_time()]
        # An editor's own server is that editor's child, and ends with it.
        if os.getsid(pid) != pid:
            return None
    except (psutil.Error, OSError):
        return None
    found = {}
    for process in psutil.process_iter():
        try:
            if "codex" in process_facts.name(process) and _may_show(process, directory):
                found[process.terminal()] = process.create_time()
        except psutil.Error:
            continue
    return [started for terminal, started in found.items() if terminal]


def _may_show(process: psutil.Process, directory: str) -> bool:
    words = {word.partition("=")[0] for word in process_facts.command_line(process)}
    is_there = process.cwd() == os.path.realpath(directory) or not words.isdisjoint(ANYWHERE)
    return is_there and words.isdisjoint((SERVER, "--no-daemon"))
