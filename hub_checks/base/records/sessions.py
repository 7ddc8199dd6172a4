"""This clone's agent sessions."""

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record

IDLE, BUSY, WAITING = "idle", "busy", "waiting"


class SessionRecord(Struct):
    id: str
    host: str = ""
    # What other sessions call it, on every clone.
    address: str = ""
    clone: str = ""
    folder: str | None = None
    directory: str = ""
    transcript: str = ""
    # Whether its address is a team member's, which outlasts it.
    has_seat: bool = False
    # Whether its client runs one task with no person in it, as `claude -p` does.
    is_headless: bool = False
    # The team whose member it is, or whose member started it.
    team: str = ""
    # Kept only under a budget: whether the owner is away and nobody types to it, what it has been told of
    # the budgets, and how many of its tools have run with no token counts to be found.
    is_left_alone: bool = False
    budget_marks: list[str] = []
    uncounted_tools: int = 0
    # When its cost was last held against them.
    budgets_checked: float = 0
    # The subagent, if any, and the tool that its last dialog was about.
    asker: tuple[str, str] = ("", "")
    turns: int = 0
    started: Timestamp = 0.0
    pid: int = 0
    pid_space: str = ""
    boot: str = ""
    # What waking it needs of its environment.
    wake_variables: dict[str, str] = {}
    state: str = IDLE
    # The start of its last real prompt, not yet masked.
    task: str = ""
    # Turns that messages have caused since a person last spoke, and stops in a row that we have blocked.
    wakes: int = 0
    blocks: int = 0
    is_woken: bool = False
    is_owed_news: bool = False
    # What a prompt recalled, where the client takes it only after a tool.
    owed_recall: str = ""
    # When it last looked for changes, elsewhere and in its own folder, in the nanoseconds of file times.
    looked: int = 0
    looked_at_own: int = 0
    # What the notes outside the journal were then, if recall had listed them.
    notes_stamp: str = ""
    asked: list[str] = []
    crashed: bool = False
    is_resumed: bool = False
    # Whether it ran a command or edited, and whether it called a tool server other than the hub's.
    has_used_tools: bool = False
    has_used_a_server: bool = False
    # Each checkout's newest commit as it started.
    tips: list[str] = []
    # The name of what it was handed by another session.
    handoff: str = ""
    # When it ended. Until a crashed one is written up, when it was last heard of.
    ended: Timestamp = 0.0
    # The files that it changed, and its entry for each folder, once those are worked out.
    files: list[str] = []
    write_up: dict[str, str] | None = None
    is_written_up: bool = False

    @property
    def is_unattended(self) -> bool:
        return bool(self.team) or self.is_headless or self.is_left_alone


class Handoff(Struct):
    """What `work --continue` gives a new session."""

    folder: str | None
    summary: str
    prompts: list[str]
    taken_by: str = ""


class Seen(Struct):
    """The notes as a session last saw them."""

    # By folder: its STATE.md's signature, and the hashes of its lines.
    state: dict[str, tuple[int, str]]
    # The size of each recent file.
    journal: dict[str, int]


class Asked(Struct):
    """The latest commits that a session was asked to write down."""

    commits: list[str] = []


LIVE = Record("sessions/*.live", SessionRecord, REPORTED, "a session's folder and state", lock="sessions")
ENDED = Record("sessions/*.ended", SessionRecord)
PAST = Record("past-sessions/*.json", SessionRecord)
# By repo, a checksum of each file that was uncommitted when a session started.
DIRTY_AT_START = Record("dirty-at-start/*.json", dict[str, dict[str, str]])
HANDOFF = Record("handoffs/*.json", Handoff)
SEEN = Record("sessions/*.seen", Seen)
ASKED = Record("asked.json", Asked, lock="asked")
