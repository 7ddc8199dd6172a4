"""What `team status --json` gives. Another machine's answer is checked against it."""

from hub_checks.base.schema import NotRequired, TypedDict


class MemberStatus(TypedDict):
    name: str
    address: str
    role: str
    host: str
    worktree: str
    branch: str
    order: str
    state: str
    needs_person: bool
    # What keeps it from working, and what happens next.
    problem: NotRequired[str]


class TeamStatus(TypedDict):
    id: str
    folder: str
    task: str
    state: str
    members: list[MemberStatus]
    # Unknown for a team that cannot be reached, or is gone.
    socket: NotRequired[str]
    turns: NotRequired[int]
    # For a team on another machine: its name, and why it could not be asked.
    machine: NotRequired[str]
    reason: NotRequired[str]
