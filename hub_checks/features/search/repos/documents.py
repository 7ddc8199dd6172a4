"""Choosing the files of a repo that tell people or agents about it, and dating them."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base.last_change import edited_paths

MOST, MOST_BYTES, MOST_BYTES_EACH = 2000, 10_000_000, 500_000
# Stands for what holds in every part of a repo, such as its README and its decisions.
SHARED = "/"
SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".asciidoc", ".org")
RULE_FILES = ("agents", "claude", "gemini", ".cursorrules", ".windsurfrules", ".clinerules")
GUIDES = ("readme", "contributing", "runbook", "architecture", "install", "hacking")
RULE_FOLDERS = frozenset({".cursor", ".claude", ".github", ".windsurf", ".clinerules", ".kiro"})
DOC_FOLDERS = frozenset({"doc", "docs", "documentation", "wiki", "handbook"})
KEY_FOLDERS = frozenset({
    "adr", "adrs", "decisions", "decision-records", "architecture", "rfc", "rfcs",
    "runbook", "runbooks", "playbooks", "postmortems", "incidents",
})  # fmt: skip
OTHERS_WORK = frozenset({
    "node_modules", "vendor", "vendored", "_vendor", "third_party", "third-party", "site-packages", "pods",
    "fixtures", "__fixtures__", "testdata", "__snapshots__", "issue_template", ".changeset",
})  # fmt: skip
BOILERPLATE = ("license", "licence", "copying", "code_of_conduct", "pull_request_template", "issue_template")
# Git narrows a large repo down to these far faster than we could.
PATTERNS = [
    f":(icase)*{end}" for end in (*SUFFIXES, ".txt", *GUIDES, *(name for name in RULE_FILES if "." in name))
]
WITH_PATTERNS = {"GIT_LITERAL_PATHSPECS": "0", **git.OFFLINE}
# How far back to look for the commit that last changed a file: a little at first, since most are recent.
LOOKED_BACK = (50, 5000)


def by_part(top: str, parts: list[str]) -> dict[str, list[str]]:
    """The absolute paths of the documents in each part, and under SHARED. Only tracked files count."""
    listing = git.paths(top, "ls-files", "--deduplicate", "--", *PATTERNS, env=WITH_PATTERNS)
    ranked = sorted((rank, name) for name in listing if (rank := _rank(name)))
    found: dict[str, list[str]] = {}
    count, size = 0, 0
    for _, name in ranked:
        part = next((part for part in parts if name.startswith(part)), None)
        if not part and _is_shared(name, parts):
            part = SHARED
        if part is not None and os.path.isfile(path := f"{top}/{name}"):
            count, size = count + 1, size + min(os.path.getsize(path), MOST_BYTES_EACH)
            if count > MOST or size > MOST_BYTES:
                break
            found.setdefault(part, []).append(path)
    return found


def commit_times(top: str, paths: list[str]) -> dict[str, float]:
    """When each of the absolute paths was last committed. One that was edited since is left out."""
    wanted = {path[len(top) + 1 :] for path in paths} - edited_paths(top, *PATTERNS, env=WITH_PATTERNS)
    times: dict[str, float] = {}
    oldest = 0.0
    for count in LOOKED_BACK:
        if wanted - times.keys():
            layout = ("--format=%x01%ct", "--name-only", "--no-renames", "--root", "-z")
            log = git.attempt(top, "log", f"-n{count}", *layout, env=WITH_PATTERNS).stdout
            for commit in os.fsdecode(log).split("\x01")[1:]:
                when, *changed = (field.lstrip("\n") for field in commit.split("\0"))
                oldest = float(when) if when.isdecimal() else oldest
                times = dict.fromkeys(wanted.intersection(changed), oldest) | times
    return {f"{top}/{name}": times.get(name, oldest) for name in wanted if oldest}


def landmark(name: str) -> str:
    """Where to point a newcomer for this document: to itself, to its folder, or nowhere."""
    *above, file = name.split("/")
    if os.path.splitext(file.lower())[0] in (*RULE_FILES, *GUIDES[:4]) and not above:
        return name
    keys = (at for at, folder in enumerate(above) if folder.lower() in KEY_FOLDERS or folder == "rules")
    end = next(keys, 0 if above and above[0].lower() in DOC_FOLDERS else None)
    return "" if end is None else "/".join([*above[: end + 1], ""])


def _rank(name: str) -> tuple[int, int] | None:
    """Where a file stands in line when there are too many; None if it is no document."""
    *above, file = name.lower().split("/")
    stem, suffix = os.path.splitext(file)
    if not OTHERS_WORK.isdisjoint(above) or stem.startswith(BOILERPLATE):
        return None
    is_key, is_in_docs = not KEY_FOLDERS.isdisjoint(above), not DOC_FOLDERS.isdisjoint(above)
    if suffix == ".txt":
        is_prose = (is_key or is_in_docs or stem in GUIDES) and "requirements" not in name.lower()
    elif not suffix:
        # A script may be called install.
        is_prose = file in RULE_FILES[3:] or (stem in GUIDES and name.endswith(stem.upper()))
    else:
        is_prose = suffix in SUFFIXES
    if not is_prose:
        return None
    if not above or is_key or stem in RULE_FILES or above[0] in RULE_FOLDERS or "runbook" in stem:
        return 1, len(above)
    return 2 if is_in_docs or stem in GUIDES else 3, len(above)


def _is_shared(name: str, parts: list[str]) -> bool:
    """Whether a document is about the whole repo, or lies on the way down to one of the parts."""
    directory, first = name[: name.rfind("/") + 1], name.partition("/")[0].lower()
    is_on_the_way = any(part.startswith(directory) for part in parts)
    return is_on_the_way or first in DOC_FOLDERS or first in KEY_FOLDERS or first in RULE_FOLDERS
