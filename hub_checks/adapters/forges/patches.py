"""Reading what git and CI print."""

import re

from .values import ChangedFile

MOST_OUTPUT = 4000
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
ESCAPES = re.compile(rb"\\([0-7]{3}|.)")
LETTERS = {b"t": b"\t", b"n": b"\n", b"r": b"\r"}
STATUSES = {"new file": "added", "deleted file": "removed", "rename to": "renamed"}


def split(diff: str) -> list[ChangedFile]:
    """The files of git's unified diff."""
    return [_file(part) for part in re.split(r"(?m)^diff --git ", diff)[1:]]


def end_of_log(log: str) -> str:
    """The last lines, where a failure is told. No line is cut, since half a secret would not be masked."""
    text = COLOURS.sub("", log[-20 * MOST_OUTPUT :]).replace("\r\n", "\n").rstrip()
    return text if len(text) <= MOST_OUTPUT else text[-MOST_OUTPUT:].partition("\n")[2]


def _file(part: str) -> ChangedFile:
    head, start, hunks = part.partition("\n@@ ")
    names, _, head = head.partition("\n")
    status = next((name for words, name in STATUSES.items() if f"\n{words} " in f"\n{head}"), "modified")
    # Without a rename, the first line holds the same path twice.
    renamed = re.search(r"(?m)^(?:rename|copy) to (.*)", head)
    path = _unquoted(renamed[1]) if renamed else _unquoted(names[: len(names) // 2]).removeprefix("a/")
    return ChangedFile(path, status, f"{start[1:]}{hunks}".removesuffix("\n"))


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path

    def plain(found: re.Match[bytes]) -> bytes:
        return bytes([int(found[1], 8) % 256]) if len(found[1]) == 3 else LETTERS.get(found[1], found[1])

    return ESCAPES.sub(plain, path[1:-1].encode()).decode(errors="replace")
