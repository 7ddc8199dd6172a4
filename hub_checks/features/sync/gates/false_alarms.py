"""The owner allowing a value that the scanner took for a secret."""

import os
import re

from hub_checks.adapters.system import owner
from hub_checks.base import files, git, objects
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner import allow_list
from hub_checks.scanner.display import safe
from hub_checks.scanner.file_labels import of_file
from hub_checks.scanner.scan import scan

from .content import MAX_SCANNED_BYTES

ACTION = "allow a flagged value"


def allow(hub: Hub, place: str) -> int:
    """List a false alarm as allowed.

    `place` is FILE:LINE or GIT_OBJECT:LINE, as a refusal prints it. Line 0 is a file's name.
    """
    name, _, line = place.rpartition(":")
    if not name or not line.isdecimal():
        raise UsageError("name the place as PATH:LINE, as the refusal did")
    owner.require_terminal(ACTION)
    data = _read(hub, name) if int(line) else os.fsencode(name)
    labels = [label for path in _paths(hub, name) for label in of_file(path, data)] if int(line) else []
    flagged = scan(data, allow_list.AllowList(hub), labels)
    findings = [finding for finding in flagged if finding.line == (int(line) or 1)]
    if not findings:
        raise HubError(
            f"nothing is flagged at {safe(place)}", next_step="bin/hub scan PATH gives the current lines"
        )
    for finding in findings:
        column = finding.start - data.rfind(b"\n", 0, finding.start)
        where = f"{safe(place)}, column {column} ({finding.rule}, {finding.end - finding.start} bytes)"
        owner.confirm(ACTION, f"Look at {where}.\nIs it no secret, and safe to push wherever it appears?")
        allow_list.add(hub, finding.digest)
    return len(findings)


def _paths(hub: Hub, name: str) -> list[str]:
    """The names that a file or a git object goes by, since a name can be why its content was refused."""
    if os.path.isfile(name) or os.path.isfile(hub.path(name)):
        return [name]
    rows = git.run(hub.root, "log", "--all", "-m", "-z", "--format=", "--name-only", f"--find-object={name}")
    return list(filter(None, rows.split("\0")))


def _read(hub: Hub, name: str) -> bytes:
    for path in (name, hub.path(name)):
        if os.path.isfile(path):
            return files.read_bytes(path, limit=MAX_SCANNED_BYTES)
    if re.fullmatch("[0-9a-f]{7,64}", name) and objects.describe(hub.root, [name]):
        return objects.read(hub.root, [name])[name]
    raise UsageError(f"there is no file or git object {safe(name)}")
