"""The teams that this clone has started, here and on other machines."""

import time

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record


class Pane(Struct):
    id: str
    # A new tmux server hands out the same ids again.
    pid: int


class Trouble(Struct):
    """What keeps a member from working."""

    cause: str
    # The client's own words.
    text: str
    since: Timestamp
    # When it is tried again; 0 once that is left to a person.
    due: Timestamp = 0
    is_tried: bool = False


class Member(Struct):
    name: str
    role: str
    address: str
    host: str
    model: str
    worktree: str
    branch: str
    base: str
    order: str = ""
    task: str = ""
    effort: str = ""
    pane: Pane | None = None
    launched: Timestamp = 0
    is_stopped: bool = False
    has_bypass: bool = False
    # Whether walls were due when it was started.
    is_walled: bool = False
    # The session that a relaunch continues.
    session: str = ""
    transcript: str = ""
    handoff: str = ""
    is_asked_for_handoff: bool = False
    is_handing_off: bool = False
    # By session, since a replacement starts from nothing.
    turns: dict[str, int] = {}
    # As its watcher last saw it, and what its client showed when that last died.
    trouble: Trouble | None = None
    last_screen: str = ""
    # Since it last worked: the tries for each cause, and the causes of which the orchestrator was told.
    tries: dict[str, int] = {}
    reported: list[str] = []
    last_try: Timestamp = 0
    # Whether it was reported for leaving its order unfinished.
    has_left_order: bool = False
    # When the model last answered it.
    answered: Timestamp = 0


class Team(Struct):
    id: str
    folder: str
    task: str
    repo_name: str
    repo: str
    branch: str
    host: str
    client_args: list[str]
    directory: str
    started: Timestamp
    members: dict[str, Member] = {}
    socket: str = ""
    # The pane of its watcher.
    keeper: Pane | None = None
    # Why it is stopped; empty while it runs.
    stopped: str = ""
    # When it was last started or resumed, which is what the caps count from.
    resumed: Timestamp = 0
    turns_before: int = 0
    # What started it under the standing word, if nobody did by hand.
    trigger: str = ""
    # Its one agent does the task itself.
    is_solo: bool = False

    def turns(self) -> int:
        return sum(sum(member.turns.values()) for member in self.members.values())

    def begin_run(self) -> None:
        self.stopped, self.resumed, self.turns_before = "", time.time(), self.turns()


class Trip(Struct):
    """A team that this clone started on another machine."""

    id: str
    machine: str
    folder: str
    task: str
    # The checkout here, and the one in our folder there.
    repo: str
    far_repo: str
    branch: str


# By clone and id: a copied hub brings the original's along, and must leave those teams alone.
# One lock serves all teams, since the cap on agents spans them.
TEAM = Record("teams/*/*", Team, REPORTED, "a team's agents and state", lock="teams", durable=True)
# How to start a team that is on the ledger, until it is whole.
LAUNCH = Record("launches/*.json", dict[str, object], durable=True)
TRIP = Record("overnight/*/*", Trip, REPORTED, "a far team's place and state", durable=True)
