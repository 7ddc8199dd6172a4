"""The files that a command is given to run, and what is in them."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base import quick_re as re

from . import reach
from .command import UNKNOWN, Command
from .reach import QUERY_FILES

MOST_BYTES, MOST_FILES = 2_000_000, 200
# They print a file, more or less as it is.
PRINTERS = ("cat", "head", "tail", "sed", "awk", "grep", "envsubst", "pv", "zcat", "gunzip", "gzip")
OUTPUTS = ("-o", "--output", "--out", "-L", "--log-file", "--result-file", "--tee")
INCLUDES = r"(?im)^[ \t]*(?:\\ir?|\\include|\\\.|source|\.read)[ \t]+['\"]?([^\s;'\"]+)"


def given_to(command: Command, earlier: list[Command]) -> dict[str, str | None]:
    """The text of each file of statements that it names or is fed. None if that cannot be read."""
    is_client = command.program in reach.DATABASES | reach.CONSOLES
    paths = [] if command.carrier else _named(command, is_client)
    if UNKNOWN in "".join([command.stdin, *command.args]):
        fed = [path for step in [*earlier[-MOST_FILES:], command] for path in _printed_by(step)]
        paths += [path for path in fed if is_client or path.lower().endswith(QUERY_FILES)]
    found: dict[str, str | None] = {}
    if command.carrier:
        # A file there is not the file of that name here.
        found = dict.fromkeys(word for word in _words(command) if word.lower().endswith(QUERY_FILES))
    while paths and len(found) < MOST_FILES:
        if (path := paths.pop(0)) not in found:
            found[path] = text = _text(path, earlier)
            for name in re.findall(INCLUDES, text or ""):
                paths += [command.path(name), os.path.join(os.path.dirname(path), name)]
    return found


def is_too_big(path: str) -> bool:
    return UNKNOWN not in path and os.path.isfile(path) and os.path.getsize(path) > MOST_BYTES


def _words(command: Command) -> list[str]:
    """Its arguments as they may name a file: also in `--file=a`, `-fa`, `@a` and `\\i a`."""
    pairs = zip(["", *command.args], command.args, strict=False)
    words = [
        word for before, word in pairs if before not in OUTPUTS and word.partition("=")[0] not in OUTPUTS
    ]
    included = re.findall(INCLUDES, "\n".join([*words, command.stdin]))
    bare = [re.sub(r"^(--?[\w-]+=|-f(?=.))?(@|file://)?", "", word) for word in words if _may_be_path(word)]
    return [word for word in bare if not re.match(INCLUDES, word)] + included


def _may_be_path(word: str) -> bool:
    return "\n" not in word and "://" not in word.replace("file://", "")


def _named(command: Command, is_client: bool) -> list[str]:
    script = command.value("-f", "--file", "-i", "--input-file", "-init") if is_client else ""
    endings = (*QUERY_FILES, ".js") if is_client else QUERY_FILES
    words = [word for word in _words(command) if word.lower().endswith(endings) or word == script != ""]
    return [path for word in words for path in command.paths(word)]


def _printed_by(step: Command) -> list[str]:
    words = step.operands() if step.program in PRINTERS else []
    return [path for word in [*words, *step.reads] for path in step.paths(word)]


def _text(path: str, earlier: list[Command]) -> str | None:
    """What the line itself writes there first, and what is there now."""
    written = [
        step.stdin
        for step in earlier
        if any(
            step.path(word) == path for word in (step.operands() if step.program == "tee" else step.writes)
        )
    ]
    if os.path.isfile(path) and os.access(path, os.R_OK) and not is_too_big(path):
        data = files.read_bytes(path, limit=MOST_BYTES)
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        written += [] if path.endswith(".gz") else [data.decode(encoding, errors="replace")]
    return ";\n".join(written) if written else None
