"""Making commits again that have not left this machine: without what is refused, or with a signature."""

import os
import re
import time
from collections.abc import Container

from hub_checks.base import git, objects
from hub_checks.base.hub import Hub
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import mask

from . import branch, signing
from .gates import content, outgoing
from .remote import Refused

RESCUE = "refs/rescue"
PERSON = re.compile(r"^(author|committer) (.*?) ?<(.*)> (.*)$", re.MULTILINE)
# A path, and the id of a version of it.
Version = tuple[str, str]


def clean_unpushed(hub: Hub, ours: str, there: list[str]) -> str | None:
    """Take out what the gates refuse. Returns the rescue ref if there was any. The files on disk stay."""
    refusals = outgoing.check_objects(hub, [ours], there)
    if not refusals:
        return None
    rebuilt = ours
    # Taking out one version of a file can uncover an earlier one that is refused too.
    for _ in range(5):
        bad_files = {(refusal.path, refusal.oid) for refusal in refusals if refusal.path}
        bad_messages = {refusal.oid for refusal in refusals if not refusal.path}
        rebuilt = _rebuild(hub, rebuilt, there, bad_files, bad_messages)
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


def sign_unpushed(hub: Hub, ours: str, there: list[str]) -> None:
    """Sign the commits that the hub made while the key was locked, if it answers now."""
    if not signing.has_failed(hub) and (unsigned := signing.owed(hub, ours, there)):
        signed = _rebuild(hub, ours, there, (), unsigned)
        if not signing.has_failed(hub):
            branch.move(hub, ours, signed, "sync: signed", with_files=False)


def named_in(hub: Hub, text: str, ours: str, there: list[str]) -> set[Version]:
    """The unpushed versions of the files that `text` names."""
    entries = outgoing.new_files(hub.root, objects.commits(hub.root, [ours], there))
    return {
        (path, oid)
        for path, _, oid in entries
        if path in text and re.search(rf"(?<![\w/.-]){re.escape(path)}(?![\w/-]|\.\w)", text)
    }


def take_out(hub: Hub, ours: str, there: list[str], versions: set[Version]) -> None:
    """Rebuild the branch without them. The files on disk stay."""
    rebuilt = _rebuild(hub, ours, there, versions, ())
    branch.move(hub, ours, rebuilt, "sync: rebuilt without what the remote declines", with_files=False)


def is_on_disk(hub: Hub, committed: str, versions: set[Version]) -> bool:
    """Whether each is its file's latest version, as of the commit that was just made."""
    latest = objects.describe(hub.root, (f"{committed}:{path}" for path, _ in versions))
    return {oid for _, oid in versions} <= {oid for oid, _, _ in latest.values()}


def keep_for_rescue(hub: Hub, commit: str) -> str:
    ref = f"{RESCUE}/{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{commit[:7]}"
    git.run(hub.root, "update-ref", ref, commit)
    return ref


def _rebuild(
    hub: Hub, tip: str, there: list[str], bad_files: Container[object], remade: Container[object]
) -> str:
    """Make the unpushed commits again, and return the new tip.

    Authors, dates, messages and merges stay. A bad file keeps the content that it had before.
    """
    root, allowed = hub.root, AllowList(hub)
    history = objects.parents(root, [tip], there)
    new_ids: dict[str, str] = {}
    for commit, raw in objects.read(root, reversed(history)).items():
        parents = [new_ids.get(parent, parent) for parent in history[commit]]
        changes = objects.diff(root, parents[0] if parents else None, commit)
        undo = {path: old for path, (old, new) in changes.items() if new and (path, new[1]) in bad_files}
        if undo or parents != history[commit] or commit in remade:
            header, _, message = mask(os.fsdecode(raw), allowed)[0].partition("\n\n")
            people = {
                f"GIT_{role.upper()}_{key}": value
                for role, *values in PERSON.findall(header)
                for key, value in zip(("NAME", "EMAIL", "DATE"), values, strict=True)
            }
            tree = objects.edit_tree(root, commit, undo)
            new_ids[commit] = signing.commit_tree(hub, tree, parents, message, people)
    return new_ids.get(tip, tip)
