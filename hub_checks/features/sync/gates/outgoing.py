"""Everything that a push would send: blobs, names, commits and tags. Diffs would hide most of it."""

import os

from hub_checks.base import git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.scanner import allow_list
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import safe

from . import content, dropped
from .content import HISTORY, Refusal

# Presence, claims and messages. They hold no notes, and would grow for ever if they kept a history.
REPLACEABLE = "refs/hub/"


class RefUpdate(Struct):
    """One ref of a push. None stands for a ref that is being deleted, or is new."""

    name: str
    new: str | None
    old: str | None


def parse_updates(lines: str) -> list[RefUpdate]:
    """What git gives a pre-push hook."""
    rows = [line.rsplit(" ", 3) for line in lines.splitlines()]
    if any(len(row) != 4 for row in rows):
        raise HubError("git's list of refs cannot be read")
    return [RefUpdate(row[2], *(oid if oid.strip("0") else None for oid in (row[1], row[3]))) for row in rows]


def check_push(hub: Hub, url: str, updates: list[RefUpdate]) -> list[Refusal]:
    there = [update.old for update in updates if update.old]
    is_listed = any(update.old is None or update.new is None for update in updates)
    if is_listed:
        # Asked of the remote itself, since tracking refs may be those of an earlier URL.
        listing = git.attempt(hub.root, "ls-remote", "--", url, timeout=30).stdout
        refs = {line.split()[1]: line.split()[0] for line in os.fsdecode(listing).splitlines()}
    else:
        refs = {}
    deleted = {update.name for update in updates if update.new is None}
    staying = [oid for name, oid in refs.items() if name not in deleted and name.startswith("refs/heads/")]
    refusals = [refusal for update in updates if (refusal := _check_history(hub, update, staying))]
    refusals += _check_dropped(hub, url, updates, refs if is_listed else None)
    for update in updates:
        if update.new:
            refusals += content.check_text(os.fsencode(update.name), "the name of a ref", AllowList(hub))
    return refusals + check_objects(
        hub, [update.new for update in updates if update.new], [*there, *refs.values()]
    )


def check_objects(hub: Hub, tips: list[str], there: list[str]) -> list[Refusal]:
    """What `tips` reach and `there` does not."""
    if not tips:
        return []
    root, known = hub.root, list(objects.describe(hub.root, there))
    revisions = "\n".join([*tips, *(f"^{oid}" for oid in known), ""]).encode()
    listing = git.run(
        root,
        "rev-list",
        "--objects",
        "--no-object-names",
        "--stdin",
        stdin=revisions,
        timeout=objects.SECONDS,
    )
    leaving = objects.describe(root, listing.split())
    commits = [oid for oid, kind, _ in leaving.values() if kind == "commit"]
    entries = new_files(root, commits) + _tagged_trees(root, [tip for tip in tips if tip not in commits])
    named = {oid for _, _, oid in entries}
    # A tag can point straight at a blob.
    entries += [
        (oid[:12], objects.PLAIN, oid)
        for oid, kind, _ in leaving.values()
        if kind == "blob" and oid not in named
    ]
    refusals = content.check_files(hub, entries, leaving)
    messages = {oid: size for oid, kind, size in leaving.values() if kind in ("commit", "tag")}
    allowed = AllowList(hub)
    for oid, data in objects.stream(root, messages):
        refusals += content.check_text(data, f"the {leaving[oid][1]} {oid[:9]}", allowed, oid)
    if any(path == allow_list.FILE for path, _, _ in entries):
        lists = objects.describe(root, (f"{tip}:{allow_list.FILE}" for tip in tips))
        refusals += content.check_allow_lists(hub, [oid for oid, _, _ in lists.values() if oid in leaving])
    return [refusal for refusal in refusals if not _is_there_already(root, refusal, known)]


def new_files(root: str, commits: list[str]) -> list[tuple[str, str, str]]:
    """Every path that a commit gives new content. A list of objects names each blob only once."""
    listing = "\n".join([*commits, ""]).encode()
    options = ("--stdin", "-r", "-c", "--root", "--no-commit-id", *objects.RAW)
    output = git.run(root, "diff-tree", *options, stdin=listing, timeout=objects.SECONDS) if commits else ""
    return [(path, *new) for path, _, new in objects.parse_raw(output) if new]


def _tagged_trees(root: str, tips: list[str]) -> list[tuple[str, str, str]]:
    entries = []
    for oid, kind, _ in objects.describe(root, (f"{tip}^{{}}" for tip in tips)).values():
        if kind == "tree":
            entries += [(path, *new) for path, (_, new) in objects.diff(root, None, oid).items() if new]
    return entries


def _is_there_already(root: str, refusal: Refusal, known: list[str]) -> bool:
    """Whether the remote already has the refused file.

    Sync repeats incoming files in commits of its own, and holding those back would protect nothing.
    """
    if refusal.path is None or "\n" in refusal.path:
        return False
    found = objects.describe(root, (f"{tip}:{refusal.path}" for tip in known))
    return any(oid == refusal.oid for oid, _, _ in found.values())


def _check_dropped(
    hub: Hub, url: str, updates: list[RefUpdate], refs: dict[str, str] | None
) -> list[Refusal]:
    pushed = {update.name: update.new for update in updates if update.new}
    old = {update.name: update.old for update in updates if update.old}
    return [
        Refusal(
            HISTORY, f"{safe(ref)} holds commits that the remote dropped, as in a purge; run bin/sync --yes"
        )
        for ref in dropped.refs_holding(hub, url, pushed, refs or old, is_complete=refs is not None)
    ]


def _check_history(hub: Hub, update: RefUpdate, staying: list[str]) -> Refusal | None:
    name, old = safe(update.name), update.old
    if old is None or old == update.new or update.name.startswith(REPLACEABLE):
        return None
    if update.new is None:
        if any(objects.is_ancestor(hub.root, old, tip) for tip in staying):
            return None
        return Refusal(
            HISTORY, f"deleting {name} would drop commits that are on no other branch; merge it first"
        )
    if update.name.startswith("refs/tags/"):
        return Refusal(HISTORY, f"{name} is already on the remote; make a new tag")
    if objects.is_ancestor(hub.root, old, update.new):
        return None
    return Refusal(HISTORY, f"this would rewrite {name} and drop other clones' notes; run bin/sync --yes")
