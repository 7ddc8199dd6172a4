"""The JSON records under .git/hub: the shape of each, and what it means when one is damaged.

`files.read_record` checks a record against this table, so a reader gets the right shape or nothing.
A field that a shape does not name may come from a newer version, and passes.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What becomes of a damaged one. All but REFUSED read as empty.
REBUILT = "rebuilt"  # Empty is the careful answer, so nobody is told.
REPORTED = "reported"  # It is raised as broken until it is written again.
SET_ASIDE = "set aside"  # Writing it again brings nothing back, so it stays raised, in ASIDE.
REFUSED = "refused"  # Empty would permit something, so reading it fails.
ASIDE = "damaged"
LATEST_MOMENT = 10**11


class Kind:
    """`loss` says what is unknown while it is damaged."""

    def __init__(self, shape: dict[str, Any], policy: str = REBUILT, loss: str = "") -> None:
        self.shape, self.policy, self.loss = shape, policy, loss


def fits(value: Any, shape: Any) -> bool:
    """Whether a JSON value has a shape.

    A shape is a type, where `float` is any number that could be a time; `[item]` for a list; `[a, b]` for a
    row; `(shape, None)` for one that may be null; or a dict of fields. There "name?" may be missing, and
    "*" stands for every field.
    """
    if shape is float:
        return isinstance(value, (int, float)) and abs(value) < LATEST_MOMENT
    if isinstance(shape, type):
        return isinstance(value, shape)
    if isinstance(shape, tuple):
        return value is None or fits(value, shape[0])
    if not isinstance(value, type(shape)):
        return False
    if isinstance(shape, list) and len(shape) > 1:
        return len(value) == len(shape) and all(map(fits, value, shape))
    if isinstance(shape, list):
        return all(fits(item, shape[0]) for item in value)
    if "*" in shape:
        return all(fits(item, shape["*"]) for item in value.values())
    return all(
        fits(value[name], inner) if (name := key.removesuffix("?")) in value else name != key
        for key, inner in shape.items()
    )


def _fields(shape: object, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), shape)


_FOLDER = {"folder?": (str, None)}
_SESSION = (
    _FOLDER
    | _fields(str, "id host? address? clone? directory? transcript? pid_space? boot? state? task?")
    | _fields(int, "turns? pid? wakes? blocks? looked? looked_at_own?")
    | {"started?": float, "wake_variables?": {"*": str}, "asked?": [str]}
)
_MESSAGE = _fields(str, "id sender to folder clone text") | {"order": int, "sender_folder?": (str, None)}
_PEER = _fields(str, "address host state clone? machine? task? order?") | _FOLDER | {"active": float}
_PANE = ({"id": str, "pid": int}, None)
_MEMBER = (
    _fields(str, "name role address host model worktree branch base")
    | _fields(str, "order? task? effort? session? transcript? handoff?")
    | _fields(bool, "is_stopped? has_bypass? is_asked_for_handoff? is_handing_off?")
    | {"pane?": _PANE, "launched?": float, "turns?": {"*": int}}
)
_TEAM = (
    _fields(str, "id folder task repo_name repo branch host directory socket? stopped?")
    | _fields(float, "started resumed?")
    | {"client_args": [str], "members?": {"*": _MEMBER}, "keeper?": _PANE, "turns_before?": int}
)
_DRAFT = (
    _fields(str, "channel thread text kind? session? folder? state? reason? approval? message? after? ts?")
    | _fields(float, "written? changed? checked?")
    | _fields([str], "claims? answers? asks?")
)
_INSTALLATION = (
    _fields(str, "key scheduler root clone machine")
    | _fields({"*": str}, "variables written?")
    | {"added?": {"*": {"wall": float, "awake": float}}}
)
_RUN = _fields(float, "started awake") | _fields(int, "pid failures") | _fields(str, "result summary")
_BACKLOG = {"cause": str, "failed_at": float, "dropped": int, "waiting": [[float, str, str]]}
_TICK = {"at?": float, "gaps?": [{"at": float, "ticks": int}], "problems?": [str]}
_ARRIVAL = _fields(str, "kind path oid commit") | {"last_seen": float, "was_current": bool}
_REMOVAL = {"old": [str, str], "new": ([str, str], None), "cause": str, "at": float}
_TEXTS = {"*": str}

# By path. In a folder, * stands for the name before the ending.
KINDS = {
    # -
    "allowed.json": Kind({"digests": [str]}, SET_ASIDE, "the values that the owner allowed here"),
    # -
    "approvals/*": Kind(
        _fields(str, "kind summary by") | {"folder": (str, None), "action": dict, "asked": float},
        REPORTED,
        "the terms of an action that waits for the owner",
    ),
    # -
    "arrivals.json": Kind({"checked": str, "flagged": [_ARRIVAL]}),
    # -
    "asked.json": Kind({"commits": [str]}),
    # -
    "checkouts.json": Kind(_TEXTS, SET_ASIDE, "the places of this clone's checkouts"),
    # -
    "claims/*": Kind(
        _FOLDER
        | _fields(str, "clone? machine?")
        | {"session?": list, "claims": {"*": [float, float, str, bool]}}
    ),
    # -
    "comms/drafts/*": Kind(_DRAFT, REPORTED, "a draft's text and whether it was sent"),
    # -
    "comms/needs-you.json": Kind({"*": _fields(str, "what url")}, SET_ASIDE, "the messages that need you"),
    # -
    "comms/queue.json": Kind({"at": float, "items": [dict]}, REPORTED, "the pull requests that wait"),
    # -
    "comms/slack.json": Kind(_fields(dict, "sources? seen? newest?"), SET_ASIDE, "the messages already read"),
    # -
    "comms/threads.json": Kind({"*": {"until": float}}, SET_ASIDE, "the threads that await a reply"),
    # -
    "comms/tick.json": Kind(_TICK, REPORTED, "the desk's last tick and its problems"),
    # -
    "config.json": Kind({"signatures": [int, int], "values?": (dict, None), "answers?": dict}),
    # -
    "copied-memory.json": Kind(_TEXTS, SET_ASIDE, "the memories that were copied before"),
    # -
    "displaced.json": Kind({"paths": [str]}),
    # -
    "github/parked.json": Kind({"*": _fields(str, "since why")}, SET_ASIDE, "the parked pull requests"),
    # -
    "github/posting.json": Kind({"*": float}, REFUSED, "the reviews that may have been posted"),
    # -
    "github/verdicts.json": Kind(
        {"*": _fields(str, "head url verdict why")}, SET_ASIDE, "your open verdicts"
    ),
    # -
    "imported.json": Kind({"*": dict}, REFUSED, "the files that were imported before"),
    # -
    "mail/delivered/*": Kind(_MESSAGE),
    # -
    "mail/order.json": Kind({"last": int}),
    # -
    "mail/queued/*.*.*.*.*": Kind(_MESSAGE, REPORTED, "the sender and text of a message that waits"),
    # -
    "monitor-history.json": Kind({"*": [[float, str]]}),
    # -
    "monitors-untold.json": Kind(_TEXTS, SET_ASIDE, "the monitors' unsent notifications"),
    # -
    "monitors-waiting.json": Kind(
        {"paths": [str], "runner": str}, REPORTED, "the monitors that wait for the owner"
    ),
    # -
    "monitors.json": Kind({"failures": {"*": int}, "offline": [str]}, REPORTED, "the monitors' failures"),
    # -
    "moved-folders.json": Kind({"*": _fields(str, "to before") | {"at": float}}),
    # -
    "moving.json": Kind({"old": (str, None), "new": str, "reason": str, "with_files": bool}),
    # -
    "outbox.json": Kind({"*": _BACKLOG}, SET_ASIDE, "the notifications that wait"),
    # -
    "overnight/*/*": Kind(
        _fields(str, "id machine folder task repo far_repo branch"), REPORTED, "a far team's place and state"
    ),
    # -
    "peers/claims.json": Kind({"tip": (str, None), "claims": [dict], "seen?": {"*": float}}),
    # -
    "peers/clones.json": Kind({"*": {"at": float, "machine": str, "sessions": [_PEER]}}),
    # -
    "peers/orders.json": Kind(_TEXTS),
    # -
    "peers/pace-messages.json": Kind(_fields(float, "pushed owed")),
    # -
    "peers/pace-reports.json": Kind(_fields(float, "pushed owed")),
    # -
    "peers/private.json": Kind({"names": [str]}, REPORTED, "the folders that other clones keep private"),
    # -
    "peers/status.json": Kind(_fields(float, "reached? failed? pause?") | {"error?": str}),
    # -
    "peers/told.json": Kind({"at": float}),
    # -
    "remote-tips.json": Kind(_TEXTS, REFUSED, "the commits that were taken off the remote"),
    # -
    "remotes/*": Kind(_TEXTS),
    # -
    "removals.json": Kind({"*": _REMOVAL}, SET_ASIDE, "the notes that another clone removed"),
    # -
    "schedule/*.json": Kind(_RUN | {"ended": (float, None)}, REPORTED, "the job's last run and its result"),
    # -
    "schedule/checked.json": Kind({"root": str, "at": float}, REPORTED, "the jobs' last signs of life"),
    # -
    "schedule/installed.json": Kind(_INSTALLATION, REPORTED, "the installed jobs"),
    # -
    "seats/*": Kind(
        {"folder": str, "repo": str, "branches": [str]},
        REFUSED,
        "the branches that a team's agent may not move",
    ),
    # -
    "sessions/*.ended": Kind(_SESSION),
    # -
    "sessions/*.live": Kind(_SESSION, REPORTED, "a session's folder and state"),
    # -
    "sessions/*.seen": Kind({"state": {"*": [int, str]}, "journal": {"*": int}}),
    # -
    "stale-saves.json": Kind({"*": {"saved": str, "at": float}}),
    # -
    "sync.json": Kind({"reached?": float}, REPORTED, "the last sync's time and result"),
    # -
    "teams/*/*": Kind(_TEAM, REPORTED, "a team's agents and state"),
}


def of(name: str) -> Kind | None:
    """The kind of the record at this path under .git/hub."""
    folder, _, file = name.rpartition("/")
    ending = f".{file.rpartition('.')[2]}" if "." in file else ""
    for pattern in (name, f"{folder}/*{ending}", f"{folder.partition('/')[0]}/*/*{ending}"):
        if pattern in KINDS:
            return KINDS[pattern]
    # The dots in a queued message's name part its fields.
    return KINDS["mail/queued/*.*.*.*.*"] if folder == "mail/queued" and file.count(".") == 4 else None
