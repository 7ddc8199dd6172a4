"""Not sending back commits that were taken off the remote, as when the owner purges a leak."""

from dataclasses import dataclass

from ..core import files, git, objects
from ..core.git_urls import host_and_path
from ..core.hub import Hub
from . import branch, commit, rebuild, tree_merge
from .remote import Refused, Remote


@dataclass(eq=False)
class Rewritten(Refused):
    ours: str
    theirs: str
    # This clone's newest commit that the remote once had.
    fork: str

    def __str__(self) -> str:
        return (
            "the remote's history was rewritten, and this clone has commits that it dropped; "
            "the owner can drop them with bin/sync --accept, or restore them with git pull and git push"
        )


def remember(hub: Hub, target: Remote, tip: str | None) -> None:
    if tip and last_seen(hub, target) != tip:
        record = files.read_record(hub.kept("remote-tips.json"))
        files.write_record(hub.kept("remote-tips.json"), {**record, _key(target): tip})


def last_seen(hub: Hub, target: Remote) -> str | None:
    """Kept by address, since the tracking ref follows any fetch and survives a change of remote."""
    return files.read_record(hub.kept("remote-tips.json")).get(_key(target))


def refuse_if_rewritten(hub: Hub, target: Remote, ours: str, theirs: str) -> None:
    seen = last_seen(hub, target)
    fork = git.ask(hub.root, "merge-base", seen, ours) if seen and seen != theirs else None
    if fork and not objects.is_ancestor(hub.root, fork, theirs):
        raise Rewritten(ours, theirs, fork)


def tree_after_following(hub: Hub, rewrite: Rewritten) -> str:
    """The remote's files, with what this clone has done since it last matched the remote."""
    return tree_merge.merge(hub.root, rewrite.fork, rewrite.ours, rewrite.theirs)


def follow(hub: Hub, rewrite: Rewritten, tree: str) -> str:
    """The caller has passed the owner check. Returns the rescue ref."""
    with branch.exclusive(hub):
        rescue = rebuild.keep_for_rescue(hub, rewrite.ours)
        made = commit.commit_tree(
            hub, tree, [rewrite.theirs], "Keep this clone's notes across a rewritten history"
        )
        branch.move(hub, rewrite.ours, made, f"sync: followed the remote; see {rescue}", with_files=True)
    return rescue


def _key(target: Remote) -> str:
    return f"{host_and_path(target.urls[0])} {target.branch}"
