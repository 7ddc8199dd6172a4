"""What sync and its gates remember from one run to the next."""

from ..schema import Struct, Timestamp
from ..store import REFUSED, REPORTED, SET_ASIDE, Record


class LastSync(Struct):
    # When a sync last worked.
    reached: Timestamp = 0
    # The commit whose files were last searched for clashes.
    searched: str = ""


class Move(Struct):
    """A move of the branch that has begun. If it is killed, the next one finishes it."""

    old: str | None
    new: str
    reason: str
    with_files: bool


class SettledIndex(Struct):
    index: int = 0


class Arrival(Struct):
    """A file's content or name, or a commit's message, and the commit that brought it."""

    kind: str
    path: str
    oid: str
    commit: str = ""
    last_seen: Timestamp = 0
    was_current: bool = False

    def key(self) -> tuple[str, str]:
        """What is raised once, however many versions of a file hold the secret."""
        return self.kind, self.path or self.oid


class Arrivals(Struct):
    """The last commit that was scanned, and what is flagged up to there."""

    checked: str = ""
    flagged: list[Arrival] = []


class Removal(Struct):
    """A note's mode and id before and after it lost its text."""

    old: tuple[str, str]
    new: tuple[str, str] | None
    cause: str
    at: Timestamp


class MovedFolder(Struct):
    to: str
    # The last commit that has it at its old place.
    before: str
    at: Timestamp


class StaleSave(Struct):
    # The id of the version that the editor saved.
    saved: str
    at: Timestamp


class DisplacedPlaces(Struct):
    """Directories in the hub that hold displaced files, where .local and .git are on other file systems."""

    paths: list[str] = []


class DisplacedFile(Struct):
    path: str
    # That of the file that takes its place; None if it is deleted.
    our_inode: int | None


LAST_SYNC = Record("sync.json", LastSync, REPORTED, "the last sync's time and result")
MOVE = Record("moving.json", Move)
SETTLED_INDEX = Record("settled.json", SettledIndex)
ARRIVALS = Record("arrivals.json", Arrivals, lock="arrivals")
# These three are by path.
REMOVALS = Record("removals.json", dict[str, Removal], SET_ASIDE, "the notes that another clone removed")
MOVED_FOLDERS = Record("moved-folders.json", dict[str, MovedFolder])
STALE_SAVES = Record("stale-saves.json", dict[str, StaleSave])
DISPLACED_PLACES = Record("displaced.json", DisplacedPlaces)
DISPLACED_FILE = Record("", DisplacedFile)
# For each address and branch, the tips that it has had, with spaces between them.
REMOTE_TIPS = Record(
    "remote-tips.json",
    dict[str, str],
    REFUSED,
    "the commits that were taken off the remote",
    lock="remote-tips",
)
# Its keys are the dropped commits that the owner is sending again.
RESTORING = Record("restoring.json", dict[str, object])
# What a remote holds, by a digest of what that was judged from.
JUDGED_REMOTE = Record("remotes/*", dict[str, str])
