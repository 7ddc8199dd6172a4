"""The one check that a person, and not an agent, is loosening something. In doubt it refuses."""

import os
import re
import sys

import psutil

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import markers
from hub_checks.base import process_facts
from hub_checks.base.errors import HubError

# Agent clients that are not among the hosts.
OTHER_CLIENTS = [
    "aider",
    "amp",
    "cline",
    "crush",
    "droid",
    "goose",
    "kiro-cli",
    "qwen",
    "agy",
    "grok",
    "muse",
]
# A name as general as `agent` does not tell what a process is.
CLIENTS = {*OTHER_CLIENTS, *(program for program, name in hosts.NAME_BY_PROGRAM.items() if name in program)}
# Clients that are installed under a version number, or run as a package's script.
INSTALL_FOLDERS = "|".join(host.install_folders for host in hosts.every() if host.install_folders)
CLIENT_PATHS = re.compile(f"/({INSTALL_FOLDERS})/")
INTERPRETERS = re.compile(r"node(js)?|bun|deno|python[\d.]*|(ba|da|z)?sh")


def require_terminal(action: str) -> None:
    """Refuse at once, before any work is done towards a question that cannot be asked."""
    if reason := doubt():
        raise HubError(f"only the owner can {action}, in a terminal of their own; here, {reason}")


def confirm(action: str, question: str) -> None:
    if answer(action, f"{question} Type yes to confirm: ").lower() != "yes":
        raise HubError("not confirmed; nothing was changed")


def answer(action: str, prompt: str) -> str:
    require_terminal(action)
    sys.stdout.flush()
    with open("/dev/tty", "r+b", buffering=0) as terminal:
        terminal.write(prompt.encode())
        return terminal.readline().decode(errors="replace").strip()


def doubt() -> str | None:
    try:
        client = next(filter(None, map(client_name, psutil.Process().parents())), None)
    except psutil.Error:
        return "the processes above this one cannot be read"
    if client:
        return f"{client} is running this command"
    if variable := markers.first_set():
        return f"{variable} says that this is an agent's session"
    try:
        # Also fails where standard input is some other terminal than this process's own.
        os.tcgetpgrp(0)
    except OSError:
        return "there is no terminal"
    return None


def client_name(process: psutil.Process) -> str | None:
    # Another user's process, such as login or sshd, shows only its name.
    words = process_facts.command_line(process) or [""]
    programs = [process_facts.name(process), process_facts.program(process), words[0]]
    if INTERPRETERS.fullmatch(os.path.basename(words[0])) and "-c" not in words:
        programs += [word for word in words[1:] if not word.startswith("-")][:1]
    for program in programs:
        name = os.path.basename(program).lower().removesuffix(".exe").removesuffix(".js")
        # Muse Code's launcher replaces itself with muse-bin-VERSION.
        if (name := name.partition("-bin-")[0]) in CLIENTS:
            return name
        if match := CLIENT_PATHS.search(program):
            return match[1].removesuffix("/versions")
    return None
