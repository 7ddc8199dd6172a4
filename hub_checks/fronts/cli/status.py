import argparse
import os
import sys
import time
from unicodedata import east_asian_width

from hub_checks.adapters.hosts import caller
from hub_checks.base.cache import save_caches
from hub_checks.base.hub import Hub
from hub_checks.base.text import age, clip
from hub_checks.flows import status
from hub_checks.flows.sessions.attention import nothing_but
from hub_checks.flows.status import Agent, Item, Kind, Level, Status

from .output import add_json_option, write_json, write_screen

EXAMPLE = "bin/hub status --watch"
WATCH_SECONDS = 2
# key: (title, colour, words in the one-line form)
SECTIONS = {
    "needs_you": ("Needs you", 33, "for you"),
    "broken": ("Broken", 31, "broken"),
    "working": ("Working now", 32, "working"),
    "waiting": ("Waiting on others", 36, "waiting"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="show each change, until Ctrl-C")
    parser.add_argument("--line", action="store_true", help="one line of counts, for a status bar")
    add_json_option(parser)


def run(hub: Hub, args: argparse.Namespace) -> int:
    last: object = None
    while True:
        found = status.look(hub, caller.of_command(hub).viewer, only_counts=args.line and not args.json)
        lines = [("", one_line(found))] if args.line else screen(found, *_size(), _has_colour())
        if last != (last := found if args.json else lines):
            if args.json:
                write_json(found.as_json())
            else:
                write_screen(lines, clears=args.watch and sys.stdout.isatty())
        if not args.watch:
            return 0
        save_caches(hub)
        time.sleep(WATCH_SECONDS)
        hub = Hub(hub.root)


def one_line(found: Status) -> str:
    """The counts, for a status bar.

    It holds no text of a note, which a status bar might read as its own commands.
    """
    lines = _lines(found)
    parts = [f"{len(lines[key])} {words}" for key, (_, _, words) in SECTIONS.items() if lines[key]]
    parts += [
        "away" if part.name == "away" else f"{part.name} {part.level}"
        for part in found.health
        if part.level in (Level.WARNING, Level.FAILED)
    ]
    if found.not_understood:
        parts.append(f"{len(found.not_understood)} not understood")
    return " · ".join(parts) or "all quiet"


def screen(found: Status, columns: int, rows: int, has_colour: bool = False) -> list[tuple[str, str]]:
    """Fit the status on one screen. Each line comes after its style."""

    def line(text: str, indent: int = 2, style: str = "") -> tuple[str, str]:
        return style if has_colour else "", " " * indent + _fit(text, columns - indent)

    # Besides the items: the name, five headings, the health lines and the shell's prompt.
    items = _lines(found)
    room = _share({key: len(items[key]) for key in SECTIONS}, rows - 7 - len(found.health))
    lines = [line(found.name, 0, "1")]
    for key, (title, colour, _) in SECTIONS.items():
        empty = "nothing" if key == "working" else nothing_but(found.not_understood)
        count, shown = len(items[key]), items[key][: room[key]]
        amount = f" ({len(shown)} of {count})" if len(shown) < count else f" ({count})"
        lines.append(line(title + amount, 0, f"1;{colour}") if count else line(f"{title}: {empty}", 0, "2"))
        lines += map(line, shown)
    lines.append(line("Sync and jobs", 0, "1"))
    return lines + [line(f"{part.name}: {part.text}") for part in found.health]


def _lines(found: Status) -> dict[str, list[str]]:
    """The lines of each of the SECTIONS."""
    return {
        "needs_you": list(map(_item, found.needs_you)),
        "broken": list(map(_item, found.broken)),
        "working": list(map(_agent, found.working)),
        "waiting": list(map(_item, found.waiting)),
    }


def _share(counts: dict[str, int], rows: int) -> dict[str, int]:
    """Give the sections a row each in turn, so that no long section hides another."""
    turns = [key for turn in range(max(rows, 0)) for key, count in counts.items() if turn < count]
    return {key: turns[: max(rows, 0)].count(key) for key in counts}


def _item(item: Item) -> str:
    text = item.short or item.text
    label = f"{item.kind}, " if item.kind in (Kind.STAGED, Kind.REMINDER) else ""
    return f"{label}{item.folder}: {text}" if item.folder else label + text


def _agent(agent: Agent) -> str:
    since = age(time.time() - agent.active) if agent.active else ""
    facts = [agent.address, agent.folder or "main", agent.state, since, agent.machine, agent.task]
    return " · ".join(filter(None, facts))


def _fit(text: str, columns: int) -> str:
    """Cut a line to a width. A wide letter takes two columns, and one that cannot be shown takes one."""
    text = clip(text, max(columns, 2))
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else "?" for letter in text)
    if text.isascii():
        return text
    while len(text) > 2 and sum(1 + (east_asian_width(letter) in "WF") for letter in text) > columns:
        text = text[:-2] + "…"
    return text


def _size() -> tuple[int, int]:
    columns, rows = os.get_terminal_size() if sys.stdout.isatty() else (0, 0)
    return columns or 120, rows or 24


def _has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
