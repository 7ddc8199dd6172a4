"""Bringing the short rules into a hub that was made with the long ones.

Nearly every line differs, so any edit of the owner's would stop the update. The template therefore leaves
AGENTS.md out of that one update, and it is merged here, a section at a time.
"""

import os
import re

from hub_checks.base import config_parser, files, git, objects
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.features.sync import branch, commit, three_way
from hub_checks.model.notes.instructions import FILE

from . import copier_runs

# copier.yml goes by the same answer.
ANSWER = "\nshort_rules:"
HEADING = re.compile(rb"(?m)^(## .*\n)")


def bring_in(hub: Hub, before: str) -> list[str]:
    """Merge them, if the update since the commit `before` left them out. Returns what to tell the owner."""
    path, earlier = hub.path(FILE), git.ask(hub.root, "cat-file", "blob", f"{before}:{ANSWERS}")
    is_due = earlier and ANSWER not in earlier and ANSWER in files.read_text(hub.path(ANSWERS))
    if not is_due or os.path.islink(path) or not git.paths(hub.root, "ls-files", "--", FILE):
        return []
    renders = copier_runs.renders(hub, before, config_parser.read_answers(hub.path(ANSWERS)))
    oids = [entry[1] for render in renders if (entry := render.get(FILE))]
    long, short = map(objects.read(hub.root, oids).__getitem__, oids)
    mine = files.read_bytes(path)
    merged, kept = merge(mine, long, short)
    if merged == mine:
        return []
    with branch.exclusive(hub):
        is_committed = not git.paths(hub.root, "diff", "--name-only", "HEAD", "--", FILE, ANSWERS)
        files.write_atomic(path, merged)
        if is_committed:
            commit.commit(hub, [FILE], "Shorten the hub's rules")
    return (
        [f"The rules in {FILE} are shorter now, but for what you had reworded: {', '.join(kept)}."]
        if kept
        else []
    )


def merge(mine: bytes, long: bytes, short: bytes) -> tuple[bytes, list[str]]:
    """The owner's file with the short rules, and the sections that stay because they were reworded."""
    if mine.count(b"\n") == mine.count(b"\r\n") > 0:
        long, short = (text.replace(b"\n", b"\r\n") for text in (long, short))
    old, new = dict(_sections(long)), dict(_sections(short))
    pieces, kept = [], []
    for heading, body in _sections(mine):
        if heading in old and heading in new:
            stock = old.pop(heading)
            if (settled := _merge_section(body, stock, new[heading])) is None:
                kept.append(heading.decode().strip("# \r\n") or "the persona")
            else:
                body = settled
        pieces += [heading, body]
    return b"".join(pieces), kept


def _sections(text: bytes) -> list[tuple[bytes, bytes]]:
    parts = [b"", *HEADING.split(text)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _merge_section(mine: bytes, old: bytes, new: bytes) -> bytes | None:
    """The new section with the owner's edits. None if one of them depends on the old wording."""
    merged, clashes = three_way.merge_lines(mine, old, new)
    if not clashes:
        return merged
    stock, lines = old.splitlines(keepends=True), mine.splitlines(keepends=True)
    added = [line for line in lines if line not in stock]
    if not set(stock) <= set(lines) or not added or added[0][:1].isspace():
        return None
    ending = b"\r\n" if new.endswith(b"\r\n") else b"\n"
    last = max(at for at, line in enumerate(lines) if line.strip() and line in stock)
    inside = [line for line in lines[:last] if line not in stock]
    return new.rstrip() + ending + b"".join([*inside, *lines[last + 1 :]])
