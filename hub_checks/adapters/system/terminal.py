"""Opening a new terminal window or tmux window that runs a script."""

import os
import shlex
import shutil
import subprocess
import sys

from hub_checks.base import processes
from hub_checks.base.errors import HubError

# The words that come before the command, for each Linux terminal.
LINUX = {
    "xdg-terminal-exec": [],
    "x-terminal-emulator": ["-e"],
    "gnome-terminal": ["--"],
    "konsole": ["-e"],
    "xfce4-terminal": ["-x"],
    "kitty": [],
    "alacritty": ["-e"],
    "wezterm": ["start", "--"],
    "foot": [],
    "xterm": ["-e"],
}
# The command arrives as an argument, so nothing in it is read as AppleScript.
APPLESCRIPT = {
    "terminal": 'tell application "Terminal"\nactivate\ndo script (item 1 of argv)\nend tell',
    "iterm": (
        'tell application "iTerm"\nactivate\nset made to (create window with default profile)\n'
        "tell current session of made to write text (item 1 of argv)\nend tell"
    ),
}


def choose(preference: str) -> str:
    if preference != "auto":
        return preference
    if os.environ.get("TMUX"):
        return "tmux"
    if sys.platform == "darwin" and not os.environ.get("SSH_CONNECTION"):
        return "iterm" if os.environ.get("TERM_PROGRAM") == "iTerm.app" else "terminal"
    if (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and _linux_terminal():
        return "linux"
    if sys.stdin.isatty():
        return "here"
    if shutil.which("tmux"):
        return "tmux"
    raise HubError("there is no terminal to open here", next_step="install tmux, or add --here")


def open_window(kind: str, script: str, session: str, title: str) -> str:
    """Run a command in a new terminal window, and return what to tell the user."""
    command = ["/bin/sh", script]
    if kind == "tmux":
        return _open_in_tmux(command, session, title.replace("#", "##").rstrip(";"))
    if kind in APPLESCRIPT:
        program = f"on run argv\n{APPLESCRIPT[kind]}\nend run"
        processes.checked(["osascript", "-e", program, shlex.join(command)], "open a window")
    else:
        _open_on_linux(command)
    return "Opened a new window."


def _open_in_tmux(command: list[str], session: str, title: str) -> str:
    if os.environ.get("TMUX"):
        processes.checked(["tmux", "new-window", "-n", title, *command], "open a tmux window")
        return "Opened a tmux window."
    exists = processes.run(["tmux", "has-session", "-t", f"={session}"]).returncode == 0
    start = ["new-window", "-t", f"={session}:"] if exists else ["new-session", "-d", "-s", session]
    processes.checked(["tmux", *start, "-n", title, *command], "open a tmux window")
    return f"Opened in tmux. Attach with: tmux attach -t {session}"


def _open_on_linux(command: list[str]) -> None:
    program = _linux_terminal()
    if program is None:
        raise HubError("found no terminal program", next_step="set TERMINAL, or add --here")
    window = processes.detach([program, *LINUX.get(os.path.basename(program), ["-e"]), *command], "/")
    try:
        if window.wait(0.5):
            raise HubError(
                f"{program} could not open a window", next_step="add --here, or set agent.terminal in hub.yml"
            )
    except subprocess.TimeoutExpired:
        pass  # Still running, as most terminals are until their window closes.


def _linux_terminal() -> str | None:
    return next(filter(None, map(shutil.which, [os.environ.get("TERMINAL", ""), *LINUX])), None)
