"""Drafting a folder's first state from a repo's branches and recent commits."""

import os
import re
import time
from collections.abc import Iterator

from hub_checks.base import files, git
from hub_checks.base.clock import DAY, day_of
from hub_checks.base.hub import Hub
from hub_checks.base.last_change import edited_paths
from hub_checks.base.text import clip, named
from hub_checks.features.search.repos import documents
from hub_checks.features.search.repos.commits import is_robot
from hub_checks.model.notes import markdown, state_editor, state_sections, writable
from hub_checks.model.notes.access import Repo
from hub_checks.model.notes.state_sections import DRAFT

# Its first word tells the brief that it is about the past.
HISTORY = "History"
BRANCHES, COMMITS, SUBJECT = 5, 5, 100
# A branch that is this much older than the newest commit has been given up.
STALE_SECONDS = 90 * DAY


def draft(hub: Hub, folder: str, repo: Repo, top: str, checkout: str, branch: str) -> int:
    """Add draft items about the repo, unless a person has begun the state. Returns how many were added."""
    start = f"{DRAFT} {repo.short_name}"
    # Git is asked first, since the lock is every note's.
    items = _items(hub, top, checkout, branch) if _is_free(hub, folder, start) else {}
    with writable.lock(hub):
        if not (items and _is_free(hub, folder, start)):
            return 0
        path = writable.own_path(hub, f"{folder}/{state_sections.FILE}")
        text = writable.read_exactly(path)
        for title, lines in items.items():
            if lines:
                new = [_as_item(hub, f"{start}: {line}") for line in lines]
                text = state_editor.edited(text, title, new, [], day_of(time.time()))
        files.write_atomic(path, text)
    return sum(map(len, items.values()))


def _is_free(hub: Hub, folder: str, start: str) -> bool:
    """Whether the state holds nothing, or only the drafts for other repos."""
    sections = state_editor.sections(writable.read_exactly(hub.path(folder, state_sections.FILE)))
    items = (item for section in sections.values() for item in section)
    return all(item.startswith(DRAFT) and not item.startswith(f"{start}:") for item in items)


def _items(hub: Hub, top: str, checkout: str, branch: str) -> dict[str, list[str]]:
    refs = [f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"]
    bases = git.run(top, "for-each-ref", "--format=%(refname)", *refs).split() if branch else []
    if not bases:
        return {}
    part = [] if checkout == top else [os.path.relpath(checkout, top)]
    log = git.run(top, "log", "--no-merges", "-n200", "--format=%an%x00%ct%x00%h%x00%s", *bases, "--", *part)
    commits = [line.split("\0", 3)[1:] for line in log.split("\n") if line and not is_robot(line)]
    edited = sorted(edited_paths(top, *part))
    today = day_of(time.time())
    uncommitted = [f"on {today} the checkout had uncommitted changes to {named(edited, 3)}"] if edited else []
    check = (
        f"these items were drafted from git on {today}. Confirm or delete each one that is marked {DRAFT}."
    )
    return {
        state_sections.OPEN: [*_branches(hub, top, branch, bases, part, commits), *uncommitted],
        state_sections.NEXT: [check + _reading(top, part)],
        HISTORY: [
            f"{day_of(int(when))} {commit} on {branch}, {_quoted(hub, subject)}"
            for when, commit, subject in commits[:COMMITS]
        ],
    }


def _branches(
    hub: Hub, top: str, default: str, bases: list[str], part: list[str], commits: list[list[str]]
) -> Iterator[str]:
    """The newest branches with work that the default one lacks."""
    layout = "--format=%(refname)%00%(committerdate:unix)%00%(symref)%(upstream:track)%00%(subject)"
    unmerged = [f"--no-merged={base}" for base in bases]
    listing = git.run(
        top,
        "for-each-ref",
        "--sort=-committerdate",
        "--count=50",
        layout,
        *unmerged,
        "refs/heads",
        "refs/remotes",
    )
    oldest = min(int(commits[0][0]), time.time()) - STALE_SECONDS if commits else 0
    # A squashed branch looks unmerged. Its remote branch is gone, or its subject is on the default one.
    landed, seen = {re.sub(r" \(#\d+\)$", "", subject) for _, _, subject in commits}, set[str]()
    for ref, when, remark, subject in (line.split("\0", 3) for line in listing.split("\n") if line):
        name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
        is_over = remark == "[gone]" or subject in landed or int(when or 0) < oldest
        if len(seen) == BRANCHES or name in seen or is_over or remark[:5] == "refs/" or is_robot(name):
            continue
        if ahead := int(git.run(top, "rev-list", "--count", ref, "--not", *bases, "--", *part)):
            seen.add(name)
            yield (
                f"branch `{name}` has {ahead} commit(s) that {default} lacks, "
                f"the last on {day_of(int(when))}: {_quoted(hub, subject)}"
            )


def _reading(top: str, part: list[str]) -> str:
    """The documents to begin with. Folders of them are named once."""
    found = documents.by_part(top, [f"{part[0]}/" if part else ""])
    names = (path[len(top) + 1 :] for paths in found.values() for path in paths)
    landmarks = dict.fromkeys(filter(None, map(documents.landmark, names)))
    places = sorted(landmarks, key=lambda place: not place.lower().startswith("readme"))
    return f" Search covers its documents and commits; begin with {', '.join(places[:6])}." if places else ""


def _quoted(hub: Hub, subject: str) -> str:
    """Masked before it is cut, which could hide a secret from the scanner."""
    return f'"{clip(writable.masked(hub, subject[:2000], []), SUBJECT)}"'


def _as_item(hub: Hub, line: str) -> str:
    """One masked line in which nothing starts a comment."""
    shown = "".join(letter if letter.isprintable() else " " for letter in markdown.plain(line))
    return clip(re.sub(r"<!--|-->|%%", " ", writable.masked(hub, shown, [])), state_editor.ITEM_CHARACTERS)
