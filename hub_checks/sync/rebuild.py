"""Taking what the gates refuse out of commits that have not left this machine."""

import os
import time

from ..core import git, objects
from ..core.hub import Hub
from ..gates import content, outgoing
from ..gates.content import Refusal
from ..scanner.allow_list import AllowList
from ..scanner.scan import mask
from . import branch
from .remote import Refused

RESCUE = "refs/rescue"


def clean_unpushed(hub: Hub, ours: str, there: list[str]) -> str | None:
    """Returns the rescue ref if the branch was rebuilt. The files on disk stay as they are."""
    refusals = outgoing.check_objects(hub, [ours], there)
    if not refusals:
        return None
    rebuilt = ours
    # Taking out one version of a file can uncover an earlier one that is refused too.
    for _ in range(5):
        rebuilt = _rebuild(hub, rebuilt, there, refusals)
        refusals = outgoing.check_objects(hub, [rebuilt], there)
        if not refusals:
            break
    else:
        raise Refused(content.summary(refusals[:1]))
    rescue = keep_for_rescue(hub, ours)
    branch.move(
        hub, ours, rebuilt, f"sync: rebuilt without what the gates refuse; see {rescue}", with_files=False
    )
    return rescue


def keep_for_rescue(hub: Hub, commit: str) -> str:
    ref = f"{RESCUE}/{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{commit[:7]}"
    git.run(hub.root, "update-ref", ref, commit)
    return ref


def _rebuild(hub: Hub, tip: str, there: list[str], refusals: list[Refusal]) -> str:
    """Authors, dates, messages and merges stay. A refused file keeps the content that it had before."""
    root, allowed = hub.root, AllowList(hub)
    bad_files = {(refusal.path, refusal.oid) for refusal in refusals if refusal.path}
    bad_messages = {refusal.oid for refusal in refusals if not refusal.path}
    rows = git.run(
        root, "rev-list", "--reverse", "--topo-order", "--parents", tip, *(f"^{oid}" for oid in there)
    )
    history = {row.split()[0]: row.split()[1:] for row in rows.split("\n")}
    new_ids: dict[str, str] = {}
    for commit, raw in objects.read(root, history).items():
        parents = [new_ids.get(parent, parent) for parent in history[commit]]
        changes = objects.diff(root, parents[0] if parents else None, commit)
        undo = {path: old for path, (old, new) in changes.items() if new and (path, new[1]) in bad_files}
        if undo or parents != history[commit] or commit in bad_messages:
            tree = objects.edit_tree(root, commit, undo)
            new_ids[commit] = objects.write(root, _rewritten(raw, tree, parents, allowed), "commit")
    return new_ids.get(tip, tip)


def _rewritten(raw: bytes, tree: str, parents: list[str], allowed: AllowList) -> bytes:
    header, _, message = os.fsdecode(raw).partition("\n\n")
    # A signature would no longer match.
    kept = [line for line in header.split("\n") if line.startswith(("author ", "committer ", "encoding "))]
    text = "\n".join([f"tree {tree}", *(f"parent {parent}" for parent in parents), *kept, "", message])
    return os.fsencode(mask(text, allowed)[0])
