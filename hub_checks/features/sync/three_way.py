"""Three-way merges of a template's file, on bytes, so that no encoding matters."""

import tempfile
from pathlib import Path
from typing import Literal

from hub_checks.base import git, objects, processes
from hub_checks.base.errors import HubError
from hub_checks.base.objects import Entry
from hub_checks.base.schema import Struct

Side = Literal["mine", "template", "both"]
FAVOURS = {"mine": "--ours", "template": "--theirs", "both": "--union"}
LABELS = ("-L", "yours", "-L", "last update", "-L", "template")


class Merged(Struct):
    """`entry` holds the preferred side wherever the two clash. Where "both" cannot be had, that is mine."""

    entry: Entry
    clashes: bool = False
    # The file with git's markers. Empty when the sides clash as wholes: one is removed, or is not text.
    marked: bytes = b""


def merge(repo: str, base: Entry, mine: Entry, template: Entry, prefer: Side) -> Merged:
    if mine in (base, template):
        return Merged(template)
    if template == base:
        return Merged(mine)
    whole = Merged(template if prefer == "template" else mine, clashes=True)
    if not mine or not template or not {mine[0], template[0]} <= {objects.PLAIN, objects.EXECUTABLE}:
        return whole
    data = objects.read(repo, [entry[1] for entry in (base, mine, template) if entry])
    versions = [data[entry[1]] if entry else b"" for entry in (mine, base, template)]
    if any(b"\0" in version for version in versions):
        return whole
    mode = template[0] if base and mine[0] == base[0] else mine[0]
    text, clashes = merge_lines(*versions)
    if not clashes:
        return Merged((mode, objects.write(repo, text)))
    settled, _ = merge_lines(*versions, favour=prefer)
    return Merged((mode, objects.write(repo, settled)), clashes=True, marked=text)


def merge_lines(
    mine: bytes, base: bytes, template: bytes, *, favour: Side | None = None
) -> tuple[bytes, bool]:
    """The merged text, and whether it holds git's markers. With `favour` it has none."""
    if mine.count(b"\n") == mine.count(b"\r\n") > 0:
        # Saved with Windows line endings, every line would count as changed.
        base, template = (text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for text in (base, template))
    with tempfile.TemporaryDirectory() as scratch:
        versions = {"mine": mine, "base": base, "template": template}
        for name, text in versions.items():
            Path(scratch, name).write_bytes(text)
        command = ("-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *LABELS)
        result = git.attempt(scratch, *command, *([FAVOURS[favour]] if favour else []), *versions)
    # Its exit code counts the clashes, up to 127.
    if not 0 <= result.returncode <= 127:
        raise HubError(f"git could not merge a file: {processes.complaint(result)}")
    return result.stdout, result.returncode > 0


def entries(repo: str, commit: str) -> dict[str, Entry]:
    """Every file of a commit."""
    return {path: entry for path, (_, entry) in objects.diff(repo, None, commit).items()}
