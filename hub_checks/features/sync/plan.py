"""From this clone's commit and the remote's, to what is pushed and what is installed.

When a change must wait, the local branch does not take the remote's commit. It gets a commit of its own with
just the incoming notes, and that is pushed as a parent of the merge. So the branch never holds the waiting
change, nothing can look like its revert, and the next merge has the right base.
"""

import os
from collections.abc import Container, Mapping

from hub_checks.base import config, git, objects
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct

from . import commit, kinds, moved_folders, tree_merge, work_tree
from .gates import content, dropped, outgoing
from .remote import Refused

# In bytes, for a name and for a whole path, on the file systems of Linux and macOS.
LONGEST_NAME, LONGEST_PATH = 255, 1000


class Plan(Struct):
    local: str
    remote: str
    # Changes from other clones that need the owner, and those that a local file is in the way of.
    waiting: objects.Changes = {}
    blocked: list[str] = []
    # Those that the gates would have refused for their size. They are never read.
    too_big: list[str] = []
    is_newer_format: bool = False


def make(
    hub: Hub, ours: str, theirs: str, base: str, in_use: Container[str], accepted: Mapping[str, objects.Entry]
) -> Plan:
    """Plan what is pushed and installed.

    `in_use` are the paths with local changes that are not being committed.
    """
    if base == theirs:
        return Plan(ours, ours)
    start = base if base == ours else _with_taken_notes(hub, base, ours, theirs)
    too_big = over_size_limit(hub, start, theirs)
    keep_apart = set(too_big)
    while True:
        tree = theirs if base == ours else tree_merge.merge(hub.root, start, ours, theirs, keep_apart)
        plan = _plan(hub, ours, theirs, tree, in_use, accepted, too_big)
        refusals = outgoing.check_objects(hub, [plan.remote], [theirs, ours]) if plan.remote != theirs else []
        if not refusals:
            return plan
        # Two clean edits can merge into a file that is too big, or holds a value allowed only elsewhere.
        paths = {refusal.path for refusal in refusals if refusal.path}
        if paths <= keep_apart:
            raise Refused(content.summary(refusals[:1]))
        keep_apart |= paths


def _with_taken_notes(hub: Hub, base: str, ours: str, theirs: str) -> str:
    """The base of the merge, with the notes that this clone took while its pushes were declined.

    They would otherwise look like edits of its own, and clash with their later versions.
    """
    taken = dropped.taken_notes(hub, ours, [theirs])
    incoming = set(objects.commits(hub.root, [theirs], [base])) if taken else set()
    entries: dict[str, objects.Entry] = {}
    for made, source in taken:
        if source in incoming:
            changed, took = objects.diff(hub.root, base, source), objects.diff(hub.root, f"{made}^", made)
            removed = {old: path for path, (old, new) in took.items() if not new and path in changed}
            for path, (_, new) in took.items():
                if new in removed and not kinds.is_note(path, new):
                    # A script that only moved with its folder. Any change to it still waits.
                    entries[path] = changed[removed[new]][0]
                elif path in changed:
                    entries[path] = changed[path][1]
                else:
                    entries.pop(path, None)
    if not entries:
        return base
    return objects.scratch_commit(hub.root, objects.edit_tree(hub.root, base, entries), base)


def over_size_limit(hub: Hub, base: str, theirs: str) -> set[str]:
    """The files that `theirs` has changed since `base` and that the gates would refuse for their size."""
    incoming = {path: new for path, (_, new) in objects.diff(hub.root, base, theirs).items()}
    sizes = objects.sizes_by_path(hub.root, incoming)
    return {path for path, size in sizes.items() if content.check_size(hub, path, size)}


def _plan(
    hub: Hub,
    ours: str,
    theirs: str,
    tree: str,
    in_use: Container[str],
    accepted: Mapping[str, objects.Entry],
    too_big: Container[str],
) -> Plan:
    changes = objects.diff(hub.root, ours, tree)
    left_out = [path for path in changes if path in too_big]
    fitting = {path: pair for path, pair in changes.items() if path not in too_big}
    incoming = moved_folders.separate(hub, ours, fitting, in_use)
    plan, ready = Plan(ours, theirs, blocked=incoming.blocked, too_big=left_out), incoming.carried
    for path, (old, new) in incoming.rest.items():
        if not kinds.is_note(path, old, new) and (path, new) not in accepted.items():
            plan.waiting[path] = old, new
        # A file that is here and not committed is ignored, and merging into it would publish it.
        elif (
            path in in_use
            or _is_too_long(hub, path)
            or work_tree.is_obstructed(hub, path, is_new=old is None)
        ):
            plan.blocked.append(path)
        else:
            ready[path] = new
    if not (plan.waiting or plan.blocked or plan.too_big):
        plan.local = plan.remote = theirs if tree == theirs else _merge_commit(hub, tree, theirs, ours)
    elif _is_newer_format(hub, plan.waiting):
        # Notes of another format must not be mixed in, either way.
        plan.is_newer_format = True
    else:
        if ready:
            notes = objects.edit_tree(hub.root, ours, ready)
            plan.local = commit.commit_tree(hub, notes, [ours], dropped.TAKEN + theirs)
        if ready or tree != theirs:
            plan.remote = _merge_commit(hub, f"{tree}^{{tree}}", theirs, plan.local)
    return plan


def _is_too_long(hub: Hub, path: str) -> bool:
    full = os.fsencode(hub.path(path))
    return len(full) > LONGEST_PATH or any(len(name) > LONGEST_NAME for name in full.split(b"/"))


def merge_base(hub: Hub, ours: str, theirs: str) -> str:
    base = git.decide(hub.root, "merge-base", ours, theirs)
    if base is None:
        raise Refused(
            "the remote shares no history with this hub; point it at this hub's repo, or an empty one"
        )
    return base


def _merge_commit(hub: Hub, tree: str, theirs: str, ours: str) -> str:
    return commit.commit_tree(hub, tree, [theirs, ours], "Merge notes")


def _is_newer_format(hub: Hub, waiting: objects.Changes) -> bool:
    entry = waiting.get(config.FILE, (None, None))[1]
    if entry is None or entry[0] == objects.SUBMODULE:
        return False
    return (
        config.newer_format(objects.read(hub.root, [entry[1]])[entry[1]].decode(errors="replace")) is not None
    )
