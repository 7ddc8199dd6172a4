"""From this clone's commit and the remote's, to what is pushed and what is installed.

When a change must wait, the local branch does not take the remote's commit. It gets a commit of its own with
just the incoming notes, and that is pushed as a parent of the merge. So the branch never holds the waiting
change, nothing can look like its revert, and the next merge has the right base.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from ..core import config, git, objects
from ..core.hub import Hub
from ..gates import content, outgoing
from . import commit, kinds, tree_merge, work_tree
from .remote import Refused


@dataclass
class Plan:
    local: str
    remote: str
    # Changes from other clones that need the owner, and those that a local file is in the way of.
    waiting: objects.Changes = field(default_factory=dict)
    blocked: list[str] = field(default_factory=list)


def make(
    hub: Hub, ours: str, theirs: str, base: str, in_use: Container[str], accepted: Mapping[str, objects.Entry]
) -> Plan:
    """`in_use` are the paths with local changes that are not being committed."""
    if base == theirs:
        return Plan(ours, ours)
    keep_apart: set[str] = set()
    while True:
        tree = theirs if base == ours else tree_merge.merge(hub.root, base, ours, theirs, keep_apart)
        plan = _plan(hub, ours, theirs, tree, in_use, accepted)
        refusals = outgoing.check_objects(hub, [plan.remote], [theirs, ours]) if plan.remote != theirs else []
        if not refusals:
            return plan
        # Two clean edits can merge into a file that is too big, or holds a value allowed only elsewhere.
        paths = {refusal.path for refusal in refusals if refusal.path}
        if paths <= keep_apart:
            raise Refused(content.summary(refusals[:1]))
        keep_apart |= paths


def _plan(
    hub: Hub, ours: str, theirs: str, tree: str, in_use: Container[str], accepted: Mapping[str, objects.Entry]
) -> Plan:
    plan, ready = Plan(ours, theirs), {}
    for path, (old, new) in objects.diff(hub.root, ours, tree).items():
        if not kinds.is_note(path, old, new) and (path, new) not in accepted.items():
            plan.waiting[path] = old, new
        # A file that is here and not committed is ignored, and merging into it would publish it.
        elif path in in_use or work_tree.is_obstructed(hub, path, is_new=old is None):
            plan.blocked.append(path)
        else:
            ready[path] = new
    if not plan.waiting and not plan.blocked:
        plan.local = plan.remote = theirs if tree == theirs else _merge_commit(hub, tree, theirs, ours)
    elif _is_newer_format(hub, plan.waiting):
        pass  # Notes of another format must not be mixed in, either way.
    else:
        if ready:
            notes = objects.edit_tree(hub.root, ours, ready)
            plan.local = commit.commit_tree(hub, notes, [ours], "Take notes from other clones")
        if ready or tree != theirs:
            plan.remote = _merge_commit(hub, f"{tree}^{{tree}}", theirs, plan.local)
    return plan


def merge_base(hub: Hub, ours: str, theirs: str) -> str:
    base = git.ask(hub.root, "merge-base", ours, theirs)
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
