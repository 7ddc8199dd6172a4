"""Away mode holds only while a file of root's says so."""

from __future__ import annotations

import os
import stat
import time

from hub_checks.base import config, environment, files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.grant import GRANT
from hub_checks.base.text import shell_word

DIRECTORY = "/etc/agent-hub"
MOST_SECONDS = 7 * DAY
WRITE = 'umask 022 && mkdir -p "${2%/*}" && printf "%s\\n" "$1" > "$2"'


class Grant:
    def __init__(self, since: float, until: float, allows_bypass: bool, servers: tuple[str, ...]) -> None:
        self.since, self.until, self.allows_bypass, self.servers = since, until, allows_bypass, servers

    def in_words(self) -> str:
        return (
            f"Away mode is on until {clock(self.until)}. Decide internal matters yourself, and journal each "
            "decision. Pushes, publishing, deploys, outside messages, unlisted tool servers and edits to "
            "hooks or settings are refused and queued for the owner: carry on with other work."
        )


def clock(at: float) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M %Z", time.localtime(at))


def current(hub: Hub) -> Grant | None:
    grant = latest(hub)
    return grant if grant and grant.since - 60 <= time.time() < grant.until else None


def latest(hub: Hub) -> Grant | None:
    """The owner's last grant of away mode. It may have run out, but has not been turned off."""
    switches = files.list_names(switch_directory(hub))
    values = config.load(hub).values if switches else None
    if values is None or not only_root_can_write(file := path(values.id)):
        return None
    record, since = GRANT.at_path(file).read(), os.path.getmtime(file)
    if record is None:
        # The owner may be away, so it holds everything back and allows nothing.
        return Grant(since, since + MOST_SECONDS, False, ())
    # A signature holds the file's change time, which no user can set. So no copy can revive a grant.
    signatures = [files.signature(os.path.join(switch_directory(hub), name)) for name in switches]
    if record.hub != values.id or record.switch not in signatures or record.until > since + MOST_SECONDS:
        return None
    return Grant(since, record.until, record.bypass, tuple(record.servers))


def is_bypassed() -> bool:
    return bool(os.environ.get(environment.BYPASS))


def path(hub_id: str) -> str:
    return f"{DIRECTORY}/away-{hub_id}.json"


def sudo_line(text: str, file: str) -> str:
    """The line with which the owner writes a file of root's."""
    return " ".join(map(shell_word, ["sudo", "sh", "-c", WRITE, "sh", text, file]))


def switch_directory(hub: Hub) -> str:
    """The folder in which a grant names one file. It ends for good when that is removed."""
    return hub.records("away")


def only_root_can_write(file: str) -> bool:
    # On macOS, /etc is a link.
    place = os.path.realpath("/etc") + file.removeprefix("/etc")
    # Inside walls, all that is not the user's own seems to have one owner, who is not 0.
    top = os.stat("/").st_uid
    root = top if environment.DOOR in os.environ and top != os.getuid() else 0
    while os.path.lexists(place):
        status = os.lstat(place)
        if status.st_uid != root or status.st_mode & 0o022 or stat.S_ISLNK(status.st_mode):
            return False
        if place == "/":
            return True
        place = os.path.dirname(place)
    return False
