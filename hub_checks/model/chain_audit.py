"""Holding the chains against git's history, which shows what a chain alone cannot, and restoring them."""

import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable

from hub_checks.base import files, git
from hub_checks.base.hub import Hub

from . import chain
from .chain import Chain


def problems(hub: Hub) -> list[str]:
    """The first thing that is wrong with each chain."""
    found = []
    for directory in chain.LOGS:
        with chain.lock(hub, directory, to_read=True):
            committed = _committed(hub, directory)
            for checked in _chains(hub, directory, committed):
                # An edit with every later hash made anew is named by history, earlier than by the chain.
                if problem := _against_history(checked, committed[checked.clone]) or checked.problem:
                    found.append(f"{problem}; {chain.REPAIR}")
    return found


def count(hub: Hub) -> int:
    return sum(len(found.records) for log in chain.LOGS for found in chain.read_chains(hub, log))


def repair(hub: Hub, confirm_loss: Callable[[str], None]) -> list[str]:
    """Rebuild each damaged chain from its intact lines, wherever they survive."""
    told = []
    for directory in chain.LOGS:
        with chain.lock(hub, directory):
            committed = _committed(hub, directory)
            for checked in _chains(hub, directory, committed):
                if checked.problem or _against_history(checked, committed[checked.clone]):
                    told.append(
                        _rebuild(checked, [*filter(chain.parse, committed[checked.clone])], confirm_loss)
                    )
    return told


def _chains(hub: Hub, directory: str, committed: dict[str, list[bytes]]) -> list[Chain]:
    present = chain.read_chains(hub, directory)
    deleted = committed.keys() - {found.clone for found in present}
    return [*present, *(Chain(hub, directory, clone) for clone in sorted(deleted))]


def _committed(hub: Hub, directory: str) -> dict[str, list[bytes]]:
    """Every line that a commit ever added, oldest first, by clone."""
    found: dict[str, list[bytes]] = defaultdict(list)
    options = ("--reverse", "--topo-order", "--full-history", "--format=", "-U0", "--text", "--no-renames")
    raw = ("--no-ext-diff", "--no-textconv", "--no-color")
    log = git.attempt(hub.root, "log", "-p", *options, *raw, "--", directory, timeout=300).stdout
    clone = ""
    for line in log.split(b"\n"):
        if line.startswith(b"+++ "):
            clone = chain.clone_of(os.fsdecode(line[4:].strip()))
        elif line.startswith(b"+") and "." not in clone:
            found[clone].append(line[1:].rstrip())
    return found


def _linked(lines: list[bytes]) -> list[bytes]:
    """The chain that these lines form. Where two could follow, the earlier in the list does."""
    following: dict[str, bytes] = {}
    for line in lines:
        if record := chain.parse(line):
            following.setdefault(record["prev"], line)
    linked, digest = [], ""
    while digest in following:
        linked.append(following.pop(digest))
        digest = linked[-1][:64].decode()
    return linked


def _against_history(checked: Chain, committed: list[bytes]) -> str:
    if [line[:64].decode(errors="replace") for line in committed] == checked.hashes[: len(committed)]:
        return ""  # As almost always, and known without parsing every record again.
    path = checked.paths[-1] if checked.paths else chain.file_name(checked.directory, checked.clone, 0)
    expected = [line[:64].decode() for line in _linked(committed)]
    for number, (then, now) in enumerate(zip(expected, checked.hashes, strict=False), 1):
        if then != now:
            return f"{path}: record {number} was edited since it was committed"
    if len(expected) > len(checked.hashes) and not checked.problem:
        return (
            f"{path}: its end was cut off, from record {len(checked.hashes) + 1} of {len(expected)} committed"
        )
    return ""


def _rebuild(checked: Chain, committed: list[bytes], confirm_loss: Callable[[str], None]) -> str:
    hub = checked.hub
    present = [line for path in checked.paths for _, line in chain.read_lines(hub.path(path))]
    known = [*committed, *(line for _, line in chain.read_lines(checked.copy, sys.maxsize)), *present]
    lines = _linked(known)
    # A damaged line counts too, or a last record would be dropped without a word.
    numbers = (re.search(rb'\t{"n": (\d{1,9}),', line) for line in known)
    highest = max((int(match[1]) for match in numbers if match), default=0)
    if highest > len(lines):
        confirm_loss(
            f"No intact copy of record {len(lines) + 1} of clone {checked.clone} is left here; that clone "
            f"may have one. Drop records {len(lines) + 1} to {highest}?"
        )
    saved = hub.records("logs", f"damaged-{checked.directory}-{checked.clone}-{int(time.time())}.txt")
    files.write_atomic(saved, b"\n".join(present), durable=True)
    parts = [b""]
    for line in lines:
        if len(parts[-1]) > chain.FULL_BYTES:
            parts.append(b"")
        parts[-1] += line + b"\n"
    names = [chain.file_name(checked.directory, checked.clone, part) for part in range(len(parts))]
    for name, data in zip(names, parts, strict=True):
        files.write_atomic(hub.path(name), data, durable=True)
    for name in set(checked.paths) - set(names):
        files.remove(hub.path(name))
    if os.path.exists(checked.copy):
        files.write_atomic(checked.copy, b"".join(parts), durable=True)
    return f"Restored {len(lines)} record(s) in {names[0]}. What was there is in {saved}."
