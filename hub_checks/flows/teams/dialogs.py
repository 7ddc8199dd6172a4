"""The owner's answer to a dialog in a member's pane."""

import re
from collections.abc import Callable

from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.orders.ledger import Editing
from hub_checks.scanner.display import safe

from . import activity, panes

KEYS = re.compile(r"\d|[yn]|Enter|Escape|Up|Down|Tab")
SHOWN_LINES = 30
# Spinners and timers change while the dialog stays the same.
NOISE = re.compile(r"\d+(\.\d+)?[smh]\b|[^\w❯›●>/~.-]")


def view(team: Team, member: Member) -> str:
    """A member's screen. For one that is down, what its client showed when it died."""
    if panes.is_running(panes.listing(team), member.pane):
        screen = panes.screen(team, member.pane)
    else:
        screen = panes.last_output(team, member.pane) or (member.last_screen if member.trouble else "")
    lines = [line.rstrip() for line in screen.split("\n") if line.strip()]
    return safe("\n".join(lines[-SHOWN_LINES:]))


def answer(hub: Hub, team: Team, member: Member, keys: list[str], show: Callable[[str], None]) -> str:
    keys = [key.capitalize() if len(key) > 1 else key for key in keys]
    if not all(map(KEYS.fullmatch, keys)):
        raise UsageError("an answer is made of digits, y, n, Enter, Escape, Up, Down and Tab")
    shown = _dialog(hub, team, member)
    if not keys:
        return f"{shown}\n\nThe owner answers with, for example: bin/hub team answer {member.address} 1"
    owner.require_terminal("answer a dialog")
    show(shown)
    owner.confirm("answer a dialog", f"Press {' '.join(keys)} there?")
    if _gist(_dialog(hub, team, member)) != _gist(shown):
        raise HubError("the screen has changed, so nothing was pressed", next_step="look again")
    with Editing(hub) as ledger:
        ledger.add("answer", "owner", agent=member.address, keys=keys)
    assert member.pane
    for key in keys:
        panes.press(team, member.pane, key)
    return f"Pressed {' '.join(keys)}."


def _dialog(hub: Hub, team: Team, member: Member) -> str:
    state = next(agent.state for agent in activity.of(hub, team) if agent.member.name == member.name)
    if state not in (activity.WAITING, activity.STARTING):
        raise HubError(f"{member.address} is {state}, and waits on no dialog")
    return view(team, member)


def _gist(screen: str) -> str:
    return NOISE.sub("", screen.replace("●", ""))
