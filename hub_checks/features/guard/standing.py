"""The owner's standing word: what may start a team with nobody there, and within which caps.

Like away mode's grant, it is a file of root's that names this clone, so no edit and no sync gives it.
"""

import json
import os
import time
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from hub_checks.base import config, files, store
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.grant import STANDING, Standing

from . import grant

DAYS, MOST_DAYS = 90, 366
AT_ONCE, PER_DAY = 2, 20
GIVE = "the owner allows it with: bin/hub standing on"


class Trigger(NamedTuple):
    """Something that starts teams. The owner reads its terms, and the word holds only while they stay."""

    name: str
    terms: Sequence[str]
    # Where it is set up, if in a folder.
    folder: str | None = None

    def fingerprint(self) -> str:
        return sha256(json.dumps([self.name, *self.terms]).encode()).hexdigest()[:32]


class NoWord(HubError):
    """The owner has not allowed this."""


def require(hub: Hub, trigger: Trigger) -> Standing:
    """The word, if it covers the trigger now."""
    word, caps = latest(hub), config.require(hub).teams
    if word is None or trigger.name not in word.triggers:
        problem = "there is no standing word for it on this clone"
    elif word.until <= time.time():
        problem = f"the standing word ended on {grant.clock(word.until)}"
    elif word.triggers[trigger.name] != trigger.fingerprint():
        problem = "it has changed since the standing word was given"
    elif caps.most_hours > word.most_hours or caps.most_turns > word.most_turns:
        problem = "teams.most_hours or teams.most_turns was raised since the standing word was given"
    else:
        return word
    raise NoWord(problem, next_step=GIVE, subject=trigger.name)


def covers(hub: Hub, trigger: Trigger) -> bool:
    try:
        return bool(require(hub, trigger))
    except NoWord:
        return False


def covering(hub: Hub, name: str) -> Standing | None:
    """The word that a running team of this trigger still has."""
    word = latest(hub) if name else None
    return word if word and name in word.triggers and time.time() < word.until else None


def latest(hub: Hub) -> Standing | None:
    """The last word that was given and not taken back. It may have run out."""
    switches = [os.path.join(_switches(hub), name) for name in files.list_names(_switches(hub))]
    values = config.load(hub).values if switches else None
    if values is None or not grant.only_root_can_write(file := path(hub, values.id)):
        return None
    word = STANDING.at_path(file).read()
    if word is None or word.hub != values.id or word.switch not in map(files.signature, switches):
        return None
    return word if word.until <= os.path.getmtime(file) + MOST_DAYS * DAY else None


def draft(
    hub: Hub,
    triggers: Sequence[Trigger],
    days: float = DAYS,
    bypass: bool = False,
    at_once: int = AT_ONCE,
    per_day: int = PER_DAY,
) -> Standing:
    """A word for these triggers. It counts once its `sudo_line` has run."""
    if not 0 < days <= MOST_DAYS:
        raise UsageError(f"a standing word lasts up to {MOST_DAYS} days")
    if not (0 < at_once <= 200 and 0 < per_day <= 1000):
        raise UsageError("give from 1 to 200 teams at once, and from 1 to 1000 a day")
    values, switch = config.require(hub), os.path.join(_switches(hub), os.urandom(8).hex())
    files.touch(switch)
    return Standing(
        hub=values.id,
        since=int(time.time()),
        until=int(time.time() + days * DAY),
        switch=files.signature(switch),
        triggers={trigger.name: trigger.fingerprint() for trigger in triggers},
        at_once=at_once,
        per_day=per_day,
        most_hours=values.teams.most_hours,
        most_turns=values.teams.most_turns,
        bypass=bypass,
    )


def sudo_line(hub: Hub, word: Standing) -> str:
    return grant.sudo_line(store.dumps(word), path(hub, word.hub))


def take_back(hub: Hub) -> None:
    """End the word for good, and void every sudo line that was printed."""
    for name in files.list_names(_switches(hub)):
        files.remove(os.path.join(_switches(hub), name))


def path(hub: Hub, hub_id: str) -> str:
    return f"{grant.DIRECTORY}/standing-{hub_id}-{hub.clone_id()}.json"


def _switches(hub: Hub) -> str:
    return hub.records("standing")
