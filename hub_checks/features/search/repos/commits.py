"""A repo's newest commits, each as a source whose path is REPO/@COMMIT."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base.clock import day_of

MOST, MOST_CHARACTERS = 5000, 20_000
# A part of a monorepo has only its share of them.
MOST_IN_PARTS = 20_000
MARK, DIGITS = "/@", 12
BETWEEN_PARTS = "\0"
TIPS = ("--ignore-missing", "HEAD", "--branches", "--remotes=*/HEAD")
SAYS_NOTHING = ("-E", "--invert-grep", "--grep=^Merge (remote-tracking )?branch ")
TRAILERS = ("signed-off-by:", "co-authored-by:", "reviewed-by:", "change-id:")
ROBOTS = (
    "dependabot", "renovate", "pre-commit-ci", "release-please", "github-actions", "autofix-ci", "snyk-",
    "gh-pages", "gh-readonly-queue",
)  # fmt: skip
AS_GIVEN = ("--no-walk=unsorted", "--ignore-missing", "--stdin")


def is_robot(name: str) -> bool:
    """Whether an author or a branch is that of a robot which does chores."""
    return name.lower().startswith(ROBOTS)


def by_part(top: str, parts: list[str]) -> dict[str, list[str]]:
    """The commits by the parts that they touch, of which only the deepest count. `parts` has those first."""
    most = MOST_IN_PARTS if any(parts) else MOST
    newest = git.run(top, "rev-list", f"-n{most}", *SAYS_NOTHING, *TIPS, "--")
    touched: dict[str, list[str]] = {}
    for part in parts if newest else ():
        touching = _ask(top, "rev-list", *AS_GIVEN, "--", part, stdin=f"{newest}\n") if part else newest
        for commit in touching.split()[:MOST]:
            deeper = touched.setdefault(commit, [])
            if not any(other.startswith(part) for other in deeper):
                deeper.append(part)
    found: dict[str, list[str]] = {}
    for commit, its_parts in touched.items():
        found.setdefault(BETWEEN_PARTS.join(its_parts), []).append(f"{top}{MARK}{commit[:DIGITS]}")
    return found


def messages(top: str, paths: list[str]) -> dict[str, tuple[str, float]]:
    """Each commit as Markdown, not yet masked, with its time. One that is gone is left out."""
    names = "".join(f"{path[-DIGITS:]}\n" for path in paths)
    log = _ask(top, "log", "-z", "--format=%H %at %an%n%B", *AS_GIVEN, stdin=names) if paths else ""
    found = {}
    for record in filter(None, log.split("\0")):
        title, *lines = record[:MOST_CHARACTERS].replace("\r", "").split("\n")
        commit, when, author = title.split(" ", 2)
        seconds = min(int(when or 0), 2**32)
        # A robot's message is mostly other projects' release notes.
        lines = lines[:1] if is_robot(author) else lines
        # Nothing in a message is a heading.
        kept = (
            f"    {line}" if line.lstrip()[:1] == "#" else line
            for line in lines
            if not (line.lower().startswith(TRAILERS) or (line and not line.strip("-= ")))
        )
        text = "\n".join([f"# {day_of(seconds)} commit {commit[:7]} by {author}", *kept])
        found[f"{top}{MARK}{commit[:DIGITS]}"] = text, float(seconds)
    return found


def _ask(top: str, *args: str, stdin: str = "") -> str:
    """Git's answer, which is empty if the repo cannot be read. A partial clone fetches nothing for it."""
    result = git.attempt(top, *args, stdin=os.fsencode(stdin), env=git.OFFLINE)
    return result.stdout.decode(errors="replace")
