"""The pane of an agent that runs in tmux: a team's member, or any session that was started there."""

import contextlib
import os
from typing import NamedTuple

from hub_checks.adapters.system import tmux
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.display import safe

from . import manifest

FACTS = "#{pane_pid} #{pane_dead} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{cursor_flag}"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
# tmux sends these as the program in the pane has asked to have them.
NAMED_KEYS = {"\x1b[A": "Up", "\x1b[B": "Down", "\x1b[C": "Right", "\x1b[D": "Left"}


class Frame(NamedTuple):
    """A screen with its colours, which takes the place of the one before."""

    columns: int
    rows: int
    lines: list[str]
    # Its column and row, unless it is hidden.
    cursor: tuple[int, int] | None


class Terminal(NamedTuple):
    socket: str
    pane: str
    # A new tmux server hands out the same ids again.
    pane_pid: int
    # For an agent that was started from a shell, which gets the pane back when it ends.
    session: Session | None = None

    def is_running(self) -> bool:
        return self._is_running((self._ask("display", "-p", FACTS) or "").split())

    def screen(self) -> str:
        return self._ask("capture-pane", "-p") or ""

    def frame(self) -> Frame | None:
        """What it shows, or None once the agent has gone. A screen with a secret is masked and plain."""
        views = ((";", "capture-pane", "-t", self.pane, "-p", option) for option in ("-e", "-J"))
        answer = self._ask("display", "-p", FACTS, *(word for view in views for word in view))
        facts, *lines = (answer or "").removesuffix("\n").split("\n")
        if not self._is_running(facts.split()):
            return None
        columns, rows, column, row, has_cursor = map(int, facts.split()[2:])
        coloured, joined = lines[:rows], "\n".join(lines[rows:])
        if (masked := safe(joined)).count("[masked") > joined.count("[masked"):
            return Frame(columns, rows, masked.split("\n"), None)
        return Frame(columns, rows, coloured, (column, row) if has_cursor else None)

    def press(self, key: str) -> None:
        """Press a key that tmux has a name for."""
        self._ask("send-keys", key)

    def type(self, text: str) -> None:
        """Pass on what a terminal emulator sends for a key or a paste."""
        if not (text and self.is_running()):
            return
        if text in NAMED_KEYS:
            self.press(NAMED_KEYS[text])
            return
        # Through a buffer, so that no text is among tmux's own words.
        name, is_paste = f"hub-{os.urandom(4).hex()}", text.startswith(PASTE_START)
        data = text.removeprefix(PASTE_START).removesuffix(PASTE_END).encode(errors="replace")
        if is_paste:
            paste = ("paste-buffer", "-p", "-r", "-d", "-b", name, "-t", self.pane)
            tmux.ask(self.socket, "load-buffer", "-b", name, "-", ";", *paste, stdin=data)
        else:
            for start in range(0, len(data), 500):
                self._ask("send-keys", "-H", *data[start : start + 500].hex(" ").split())

    def _ask(self, command: str, *words: str) -> str | None:
        return tmux.ask(self.socket, command, "-t", self.pane, *words)

    def _is_running(self, facts: list[str]) -> bool:
        return facts[:2] == [str(self.pane_pid), "0"] and (not self.session or self.session.is_alive())


def find(viewer: Viewer, addresses: list[str]) -> dict[str, Terminal]:
    """The terminals of those among these agents that the viewer is shown, and that have one."""
    found = {
        member.address: Terminal(team.socket, member.pane.id, member.pane.pid)
        for team in manifest.visible(viewer)
        for member in team.members.values()
        if member.pane and member.address in addresses
    }
    for session in registry.live(viewer.hub):
        is_wanted = session.address in addresses and not session.team and viewer.sees(session.folder)
        if is_wanted and (terminal := _around(session)):
            found[session.address] = terminal
    return found


def _around(session: Session) -> Terminal | None:
    """The pane that a session's client runs in. A window that was opened from tmux only has its variables."""
    import psutil

    if not session.pid or session.is_headless or session.pid_space != registry.SYSTEM[0]:
        return None
    with contextlib.suppress(psutil.Error):
        client = psutil.Process(session.pid)
        variables = client.environ()
        socket, pane = variables.get("TMUX", "").rsplit(",", 2)[0], variables.get("TMUX_PANE", "")
        if pane[1:].isdecimal() and (
            said := tmux.ask(socket, "display", "-p", "-t", pane, "#{pane_pid} #{pane_tty}")
        ):
            pid, _, device = said.strip().partition(" ")
            if device and device == client.terminal():
                return Terminal(socket, pane, int(pid), session)
    return None
