"""The owner's answer to a dialog in an agent's pane."""

import re
import zlib
from collections.abc import Callable

from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.orders.ledger import Editing
from hub_checks.scanner.display import safe

from . import activity, panes
from .terminals import Terminal

KEYS = re.compile(r"\d|[yn]|Enter|Escape|Up|Down|Tab")
SHOWN_LINES = 30
# Spinners and timers change while the dialog stays the same. A dot before a number marks the choice.
NOISE = re.compile(r"(?m)\d+(\.\d+)?[smh]\b|^ *\* |●(?! +\d\.)|[^\w!-~❯›●]")
CHOICE = re.compile(r"(?m)^[ │|┃]*([❯›●>]?) *(\d)[.)] +(\S.*?)[ │|┃]*$")


def view(team: Team, member: Member) -> str:
    """A member's screen. For one that is down, what its client showed when it died."""
    if panes.is_running(panes.listing(team), member.pane):
        screen = panes.screen(team, member.pane)
    else:
        screen = panes.last_output(team, member.pane) or (member.last_screen if member.trouble else "")
    return shown(screen)


def shown(screen: str) -> str:
    lines = [line.rstrip() for line in screen.split("\n") if line.strip()]
    return safe("\n".join(lines[-SHOWN_LINES:]))


def choices(screen: str) -> dict[str, str]:
    """The screen's last numbered list, by the digit that picks each. A menu has a marked line."""
    found, marks = dict[str, str](), ""
    for mark, digit, label in CHOICE.findall(screen):
        if int(digit) != len(found) + 1:
            found, marks = {}, ""
        found[digit], marks = label, marks + mark
    return found if "1" in found and marks else {}


def fingerprint(screen: str) -> str:
    """Stays the same for as long as the dialog does."""
    return f"{zlib.crc32(NOISE.sub('', screen).encode(errors='replace')):08x}"


def answer(hub: Hub, team: Team, member: Member, keys: list[str], show: Callable[[str], None]) -> str:
    keys = _checked(keys)
    _require_waiting(hub, team, member)
    screen = view(team, member)
    if not keys:
        return f"{screen}\n\nThe owner answers with, for example: bin/hub team answer {member.address} 1"
    owner.require_terminal("answer a dialog")
    show(screen)
    owner.confirm("answer a dialog", f"Press {' '.join(keys)} there?")
    _require_waiting(hub, team, member)
    assert member.pane
    terminal = Terminal(team.socket, member.pane.id, member.pane.pid)
    return press(hub, member.address, terminal, keys, fingerprint(screen))


def press(hub: Hub, address: str, terminal: Terminal, keys: list[str], seen: str) -> str:
    """Press keys, if the screen is still the one with that fingerprint. Only after the owner check."""
    keys = _checked(keys)
    if not terminal.is_running() or fingerprint(shown(terminal.screen())) != seen:
        raise HubError("the screen has changed, so nothing was pressed", next_step="look again")
    with Editing(hub) as ledger:
        ledger.add("answer", "owner", agent=address, keys=keys)
    for key in keys:
        terminal.press(key)
    return f"Pressed {' '.join(keys)}."


def _require_waiting(hub: Hub, team: Team, member: Member) -> None:
    state = next(agent.state for agent in activity.of(hub, team) if agent.member.name == member.name)
    if state not in (activity.WAITING, activity.STARTING):
        raise HubError(f"{member.address} is {state}, and waits on no dialog")


def _checked(typed: list[str]) -> list[str]:
    keys = [key.capitalize() if len(key) > 1 else key for key in typed]
    if not all(map(KEYS.fullmatch, keys)):
        raise UsageError("an answer is made of digits, y, n, Enter, Escape, Up, Down and Tab")
    return keys
