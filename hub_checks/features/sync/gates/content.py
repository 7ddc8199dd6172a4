"""What no commit may hold. Pre-commit, pre-push and sync all come through these functions."""

from __future__ import annotations

import os

from hub_checks.base import files, objects
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.quick_re import fits
from hub_checks.base.text import first, shell_word
from hub_checks.scanner import allow_list
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import safe
from hub_checks.scanner.records import scan_file
from hub_checks.scanner.scan import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator

SECRETS, SIZE, PATHS, MARKERS, HISTORY = "secrets", "size", "paths", "markers", "history"
MAX_BYTES = 1_048_576
MAX_SCANNED_BYTES = 100_000_000
BIG_FILES = ".bigfiles-allow"
LOCAL_ONLY = ("repos", ".local")
SHOWN_PER_OBJECT = 5
SHOWN = 20


class Refusal:
    """`path` and `oid` say what was refused, where there is such a thing. `text` never holds a secret."""

    def __init__(self, gate: str, text: str, path: str | None = None, oid: str | None = None) -> None:
        self.gate = gate
        self.text = text
        self.path = path
        self.oid = oid


def summary(refusals: list[Refusal]) -> str:
    texts = list(dict.fromkeys(refusal.text for refusal in refusals))
    return "\n".join(first(texts, SHOWN))


def check_changes(hub: Hub, changes: objects.Changes) -> list[Refusal]:
    """What the gates refuse in a commit that is about to be made."""
    entries = [(path, *new) for path, (_, new) in changes.items() if new]
    listed = [oid for path, _, oid in entries if path == allow_list.FILE]
    return [*check_files(hub, entries), *check_allow_lists(hub, listed)]


def check_files(
    hub: Hub, entries: Iterable[tuple[str, str, str]], leaving: Container[str] | None = None
) -> list[Refusal]:
    """What the gates refuse in these files.

    `entries` are (path, mode, id). With `leaving`, only those objects are read, and are named by id.
    """
    allowed, refusals = AllowList(hub), []
    paths_of: dict[str, list[str]] = {}
    for path, mode, oid in dict.fromkeys(entries):
        if refusal := check_name(path, allowed):
            refusals.append(Refusal(refusal.gate, refusal.text, path, oid))
        if mode != objects.SUBMODULE and (leaving is None or oid in leaving):
            paths_of.setdefault(oid, []).append(path)
    found, sizes = objects.describe(hub.root, paths_of), {}
    for oid, paths in paths_of.items():
        if oid not in found:
            raise HubError(f"git cannot read the object {oid[:12]}", next_step="run: git fsck")
        too_big = [refusal for path in paths if (refusal := check_size(hub, path, found[oid][2], oid))]
        refusals += too_big
        if len(too_big) < len(paths):
            sizes[oid] = found[oid][2]
    for oid, data in objects.stream(hub.root, sizes):
        for path in paths_of[oid]:
            for gate, line, problem in _problems(data, allowed, path):
                place = f"{safe(path)}:{line}"
                remedy = _remedy(gate, place if leaving is None else f"{oid[:12]}:{line}")
                refusals.append(Refusal(gate, f"{place} {problem}; {remedy}", path, oid))
    return refusals


def check_name(path: str, allowed: AllowList) -> Refusal | None:
    top = path.partition("/")[0]
    if top.casefold() in LOCAL_ONLY:
        return Refusal(
            PATHS, f"{safe(path)} is under {top}/, which stays on this machine; git rm --cached it"
        )
    if findings := scan(os.fsencode(path), allowed):
        problem = f"the name {safe(path)} holds a secret ({findings[0].rule})"
        return Refusal(SECRETS, f"{problem}; {_remedy(SECRETS, 'PATH:0')}")
    return None


def check_size(hub: Hub, path: str, size: int, oid: str | None = None) -> Refusal | None:
    if size > MAX_SCANNED_BYTES:
        return Refusal(SIZE, f"{safe(path)} is over 100 MB, too big to check; keep it out", path, oid)
    if size > MAX_BYTES and not _may_be_big(hub, path):
        return Refusal(SIZE, f"{safe(path)} is over 1 MB; keep it out, or list it in {BIG_FILES}", path, oid)
    return None


def check_text(data: bytes, what: str, allowed: AllowList, oid: str | None = None) -> list[Refusal]:
    """A refusal for each secret in a commit, a tag, a ref's name, or a message that is no object yet."""
    refusals = []
    for finding in scan(data, allowed)[:SHOWN_PER_OBJECT]:
        remedy = _remedy(SECRETS, f"{oid[:12]}:{finding.line}") if oid else "take it out"
        refusals.append(Refusal(SECRETS, f"{what} holds a secret ({finding.rule}); {remedy}", None, oid))
    return refusals


def check_allow_lists(hub: Hub, oids: list[str]) -> list[Refusal]:
    text = f"{allow_list.FILE} has a line that the owner did not add; remove it, and ask for: bin/hub allow"
    return [
        Refusal(SECRETS, text, allow_list.FILE, oid)
        for oid, data in objects.read(hub.root, oids).items()
        if allow_list.digests(data.decode(errors="replace").removeprefix("\ufeff")) - AllowList(hub).trusted()
    ]


def _problems(data: bytes, allowed: AllowList, path: str) -> Iterator[tuple[str, int, str]]:
    for finding in scan_file(data, allowed, path)[:SHOWN_PER_OBJECT]:
        yield SECRETS, finding.line, f"holds a secret ({finding.rule})"
    start = (b"\n" + data).find(b"\n<<<<<<< ")
    middle = data.find(b"\n=======", start) if start >= 0 else -1
    if middle >= 0 and data.find(b"\n>>>>>>> ", middle) >= 0:
        yield MARKERS, data.count(b"\n", 0, start) + 1, "has merge conflict markers"


def _remedy(gate: str, place: str) -> str:
    if gate == MARKERS:
        return "keep one side, or indent them if they are an example"
    return f"take it out. If it is no secret, the owner can run: bin/hub allow {shell_word(place)}"


def _may_be_big(hub: Hub, path: str) -> bool:
    try:
        lines = [line.strip().removeprefix("./") for line in files.read_text(hub.path(BIG_FILES)).split("\n")]
    except FileNotFoundError:
        return False
    return any(path == line or fits(path, line) for line in lines if not line.startswith("#"))
