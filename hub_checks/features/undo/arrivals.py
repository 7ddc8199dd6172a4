"""What a sync did to the hub while a call ran. Taking that back would revert a teammate's notes for all."""

import itertools
import os

from hub_checks.base.records.sync import MOVE

from . import repo_calls, repo_state
from .repo_state import BRANCHES, HEAD, IN_GIT, ON_BRANCH
from .scanning import Change
from .store import Store

MOST_MOVES = 100
# How the reflog starts for the moves of HEAD that add no commit to a branch.
ADDING_NOTHING = ("reset", "checkout")


def among(store: Store, changes: list[Change]) -> set[bytes]:
    """The files that arrived. Once the branch has gained commits, which may be pushed, also git's state."""
    branch = IN_GIT + repo_state.refs_of(store).get(HEAD, "").removeprefix(ON_BRANCH).encode()
    start = next((before for path, before, _ in changes if path == branch and path.startswith(BRANCHES)), "")
    moves = _moves_since(store, start) if start else []
    # A sync puts its files in place before it moves the branch.
    if (begun := MOVE.at(store.hub).read()) and begun.old:
        moves.append((begun.old, begun.new, "sync" if begun.with_files else "commit"))
    moves = [move for move in moves if not move[2].startswith(ADDING_NOTHING)]
    found = {path for path, _, _ in changes if moves and path.startswith(IN_GIT)}
    for old, new, _ in (move for move in moves if not move[2].startswith("commit")):
        listed = repo_calls.attempt(store.top, 0, "diff-tree", "-r", "-t", "-z", "--name-only", old, new)
        found |= set(listed.stdout.split(b"\0"))
    return found


def _moves_since(store: Store, start: str) -> list[tuple[str, str, str]]:
    """Each move of HEAD, with its old commit, its new one and its reason."""
    options = ("--walk-reflogs", f"-{MOST_MOVES}", "--format=%H %gs", "HEAD", "--")
    lines = os.fsdecode(repo_calls.attempt(store.top, 0, "log", *options).stdout).split("\n")
    entries, moves = [line.partition(" ") for line in lines if line], []
    for (new, _, reason), (old, _, _) in itertools.pairwise(entries):
        if new == start:
            break
        moves.append((old, new, reason))
    return moves
