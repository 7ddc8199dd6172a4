"""What a path is at one moment, as a short text. Two versions are the same if their texts are.

It is empty for nothing, a mode for a folder, and otherwise a mode and the hash of the content. In place of
the hash, content that is not saved has a mark and the file's signature.
"""

import os
import stat

from hub_checks.base import files

MISSING = ""
NOT_YET, NEVER = "?", "!"
# A file system's clock moves in steps of up to 10 ms, or of whole seconds where it keeps no fractions.
FINE_TICK, COARSE_TICK = 12_000_000, 2_000_000_000


def of(status: os.stat_result, content: str = "") -> str:
    return f"{status.st_mode:o} {content}".rstrip()


def unsaved(status: os.stat_result, mark: str) -> str:
    return of(status, f"{mark}{files.signature_of(status)}")


def mode(version: str) -> int:
    return int(version.partition(" ")[0] or "0", 8)


def content(version: str) -> str:
    return version.partition(" ")[2]


def is_folder(version: str) -> bool:
    return stat.S_ISDIR(mode(version))


def is_saved(version: str) -> bool:
    return not content(version).startswith((NOT_YET, NEVER))


def is_never_saved(version: str) -> bool:
    return content(version).startswith(NEVER)


def is_settled(status: os.stat_result, since: int) -> bool:
    """Whether any change after that time is sure to give the file another `ctime`."""
    tick = FINE_TICK if status.st_ctime_ns % 1_000_000_000 else COARSE_TICK
    return status.st_ctime_ns + tick < since


def stamp(status: os.stat_result, since: int) -> int:
    """A number that stays the same only while the file does. 0 where none can be trusted yet."""
    return files.signature_of(status) if is_settled(status, since) else 0
