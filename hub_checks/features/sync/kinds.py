"""Which files sync sends, and which of those it may install from another clone unasked."""

import codecs
import os
import re

from hub_checks.base import config, fresh_edits, objects
from hub_checks.base.hub import ANSWERS
from hub_checks.model.notes import folders
from hub_checks.scanner import allow_list

from .gates import content

TEXT = fresh_edits.NOTE_SUFFIXES
# How each starts.
SIGNATURES = {
    ".pdf": b"%PDF",
    ".png": b"\x89PNG",
    ".jpg": b"\xff\xd8\xff",
    ".jpeg": b"\xff\xd8\xff",
    ".gif": b"GIF8",
    ".webp": b"RIFF",
}
ATTACHMENTS = tuple(SIGNATURES)
# Files that an agent client loads as instructions, wherever they are.
INSTRUCTIONS = ("agents", "claude", "gemini", "skill")
RUNTIME = ("bin", "checks", "roles", "templates", "_bmad", "readme.md", "llms.txt")
MONITORS = "monitors.d"
# Only commands write there.
RECORDS = ("journal", "ledger", "goals", "monitors", "uptime", "clashes", "usage")
NOTE_DIRECTORIES = {*folders.KINDS, folders.ARCHIVE, *RECORDS, "memory", "reports", "docs"}
# What is there is code or settings, in any format.
CODE_PATHS = {
    "bin",
    "checks",
    "roles",
    "templates",
    "_bmad",
    "_bmad-output",
    ".hub",
    ".githooks",
    ".claude",
    ".github",
    config.FILE,
    ANSWERS,
    allow_list.FILE,
    content.BIG_FILES,
    "conftest.py",
    "pytest.ini",
}
GIT_FILES = (".gitignore", ".gitattributes", ".gitkeep")
LEFTOVER = re.compile(r"^(#|~\$)|(~|\.(bak|orig|rej|tmp|save|log))$", re.IGNORECASE)
CONTROL_BYTES = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
ONLY_BASE64 = re.compile(rb"(?=.*[A-Z])(?=.*[a-z])(?=.*\d)(?:[\w+/]{60,}+\r?\n?)++[\w+/]*+=*+\s*")


def is_sent(path: str, is_script: bool) -> bool:
    """Whether a new file is a note or the hub's own, going by its name and place."""
    top, *below = parts = path.split("/")
    if path.endswith("/") or top in content.LOCAL_ONLY or LEFTOVER.search(parts[-1]):
        return False
    is_in_hub_directory = top in CODE_PATHS or top in NOTE_DIRECTORIES
    if parts[-1] in GIT_FILES and (is_in_hub_directory or not below):
        return not _is_hidden(below[:-1])
    if _is_hidden(below if top in CODE_PATHS else parts):
        return False
    if top in CODE_PATHS or (is_in_hub_directory and (is_script or MONITORS in parts)):
        return True
    return path.lower().endswith(TEXT + ATTACHMENTS)


def is_sendable(path: str, data: bytes) -> bool:
    """Whether content may go unasked: text, or a picture or PDF of a kind that the hub does not ignore.

    The suffix counts in lower case only, since that is how .gitignore lists them.
    """
    signature = SIGNATURES.get(os.path.splitext(path)[1])
    return is_text(data) or (signature is not None and data.startswith(signature))


def is_text(data: bytes) -> bool:
    """Whether it is writing that the scanner can read, in UTF-8, UTF-16 or an older code page."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        return "\0\0" not in data.decode(encoding) and not ONLY_BASE64.fullmatch(data)
    except UnicodeDecodeError:
        return not CONTROL_BYTES.search(data)


def is_note(path: str, *entries: objects.Entry) -> bool:
    """The allow list: what nothing runs, and no client takes for instructions."""
    parts = path.casefold().split("/")
    words = parts[-1].split(".")
    is_instructions = words[0] in INSTRUCTIONS and words[1:] in (["md"], ["local", "md"], ["override", "md"])
    return (
        parts[-1].endswith(TEXT + ATTACHMENTS)
        and all(entry is None or entry[0] == objects.PLAIN for entry in entries)
        and parts[0] not in (*RUNTIME, *content.LOCAL_ONLY)
        and not (_is_hidden(parts) or MONITORS in parts)
        and not (is_instructions or (parts[-1].startswith("requirements") and words[-1] == "txt"))
    )


def _is_hidden(parts: list[str]) -> bool:
    return any(part.startswith(".") for part in parts)
