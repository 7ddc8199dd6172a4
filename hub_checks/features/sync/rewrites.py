"""Stopping when the remote's history was rewritten, and following it once the owner agrees."""

from hub_checks.base import git, objects
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.text import named

from . import branch, commit, plan, private_folders, rebuild, tree_merge
from .gates import content, dropped
from .gates.dropped import Dropped
from .remote import Refused, Remote


class Rewritten(Refused):
    """`theirs` is None when the branch is gone from the remote."""

    def __init__(self, ours: str, theirs: str | None, dropped: Dropped) -> None:
        if theirs is None:
            what = "this branch is gone from it"
            step = "if that was no purge, the owner can send it again with bin/sync --restore"
        else:
            what = "this clone has commits that it dropped"
            step = (
                "the owner can drop them here too with bin/sync --accept, "
                "or send them again with bin/sync --restore"
            )
        super().__init__(f"the remote's history was rewritten, and {what}", next_step=step)
        self.ours, self.theirs, self.dropped = ours, theirs, dropped


class Following(Struct):
    """What the branch becomes: `tree` has the files of `parent`, with this clone's own work."""

    parent: str
    tree: str


def remember(hub: Hub, target: Remote) -> None:
    """Record what the remote has had, as far as this clone knows without asking it."""
    earlier = dropped.tracked(hub, target.name, target.urls[0], target.branch)
    dropped.remember(hub, target.urls[0], target.branch, target.tip(), earlier)


def remember_push(hub: Hub, target: Remote, tip: str) -> None:
    dropped.remember(hub, target.urls[0], target.branch, tip, [])


def fetch(hub: Hub, target: Remote) -> dict[str, str]:
    """Fetch, and record what the remote had before and has now. Returns its branches' tips."""
    url = target.urls[0]
    earlier = dropped.tracked(hub, target.name, url, target.branch)
    tips = target.fetch()
    tip = tips.get(target.branch)
    # With a new and empty remote, the tracking ref was that of another.
    if tip or dropped.recorded(hub, url):
        dropped.remember(hub, url, target.branch, tip, earlier)
    return tips


def refuse_if_rewritten(hub: Hub, target: Remote, ours: str, tips: dict[str, str]) -> None:
    found = dropped.find(hub, ours, target.branch, dropped.recorded(hub, target.urls[0]), tips)
    if found.ids():
        raise Rewritten(ours, tips.get(target.branch), found)


def plan_to_follow(hub: Hub, rewrite: Rewritten) -> Following:
    root, ours, theirs = hub.root, rewrite.ours, rewrite.theirs
    assert theirs
    parent = _within_size_limit(hub, ours, theirs)
    for copy in rewrite.dropped.copies:
        ours = _without_dropped(root, copy, ours, f"{copy}^")
    commits = rewrite.dropped.commits
    forks = objects.newest(root, commits, [theirs]) if commits else [plan.merge_base(hub, ours, theirs)]
    for fork in forks:
        ours = _without_dropped(root, fork, ours, parent)
    return Following(parent, git.run(root, "rev-parse", f"{ours}^{{tree}}"))


def _within_size_limit(hub: Hub, ours: str, theirs: str) -> str:
    """`theirs`, or if it brings files that are too big, a commit that takes all the rest of it.

    That commit starts from before they came, so that leaving them out does not look like deleting them.
    """
    start, left_out = theirs, set[str]()
    while too_big := sorted(plan.over_size_limit(hub, ours, start)):
        left_out.update(too_big)
        added = git.run(hub.root, "rev-list", "-1", "--first-parent", start, "--", *too_big)
        before = git.ask(hub.root, "rev-parse", "--verify", "--quiet", f"{added}^")
        if before is None:
            raise Refused(
                f"the remote's new history starts with {named(too_big)}, over the size limit; "
                f"have it removed there, or list it in {content.BIG_FILES} if it is under 100 MB"
            )
        start = before
    if not left_out:
        return theirs
    changes = objects.diff(hub.root, start, theirs)
    rest = {path: new for path, (_, new) in changes.items() if path not in left_out}
    return commit.commit_tree(hub, objects.edit_tree(hub.root, start, rest), [start], dropped.TAKEN + theirs)


def _without_dropped(repo: str, leaked: str, ours: str, clean: str) -> str:
    """A scratch commit of `ours` with the changes from `leaked` to `clean`."""
    mine, purged = objects.diff(repo, leaked, ours), objects.diff(repo, leaked, clean)
    # A merge would keep all of a purged file that was edited or moved here. Emptied, only new lines stay.
    empty = objects.PLAIN, objects.write(repo, b"")
    emptied = {path: empty for path, (_, new) in purged.items() if not new and path in mine}
    theirs = objects.scratch_commit(repo, objects.edit_tree(repo, clean, emptied), clean)
    tree = tree_merge.merge(repo, leaked, ours, theirs)
    left_empty = [
        path for path, (_, new) in objects.diff(repo, ours, tree).items() if emptied and new == empty
    ]
    return objects.scratch_commit(repo, objects.edit_tree(repo, tree, dict.fromkeys(left_empty)), ours)


def follow(hub: Hub, rewrite: Rewritten, following: Following) -> str:
    """The caller has passed the owner check. Returns the rescue ref."""
    assert rewrite.theirs
    with branch.exclusive(hub):
        private_folders.follow(hub, rewrite.ours, rewrite.theirs)
        rescue = rebuild.keep_for_rescue(hub, rewrite.ours)
        made = commit.commit_tree(
            hub, following.tree, [following.parent], "Keep this clone's notes across a rewritten history"
        )
        branch.move(hub, rewrite.ours, made, f"sync: followed the remote; see {rescue}", with_files=True)
    return rescue


def describe(hub: Hub, rewrite: Rewritten) -> list[str]:
    """One line for each commit that the remote dropped."""
    listing = "\n".join([*rewrite.dropped.ids(), ""]).encode()
    return git.run(hub.root, "log", "--no-walk", "--stdin", "--format=%h %an: %s", stdin=listing).split("\n")
