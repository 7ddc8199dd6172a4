"""Reading a file of JSON lines in bounded memory. One line may hold a whole video, or a huge log."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

BLOCK = 1 << 20
# Of a line longer than a block: the longest string that is kept, and the most that may be left in all.
LONGEST_STRING, MOST_KEPT = 200, 2 * BLOCK


class TooLarge(Exception):
    """A line is too large even without its long strings. The file stands at the next line."""


def read_line(file: BinaryIO, marker: bytes = b"") -> bytes:
    """The next line, as `readline` gives it, except that a very long one has its long strings emptied.

    One that is still too large raises TooLarge if it holds `marker`, and otherwise reads as an empty line.
    """
    first = file.readline(BLOCK)
    if len(first) < BLOCK or first.endswith(b"\n"):
        return first
    blocks = _Blocks(file, first, marker)
    kept = _without_long_strings(blocks)
    for _ in blocks:
        pass
    if kept is None and blocks.has_marker and blocks.ending:
        raise TooLarge
    return (kept or b"") + blocks.ending


class _Blocks(Iterator[bytes]):
    """The pieces of one line, without its newline, which is then in `ending`."""

    def __init__(self, file: BinaryIO, first: bytes, marker: bytes) -> None:
        self.file, self.upcoming, self.marker = file, first, marker
        self.has_marker, self.ending = False, b""

    def __next__(self) -> bytes:
        block = self.upcoming
        if not block:
            raise StopIteration
        if block.endswith(b"\n"):
            self.upcoming, self.ending = b"", b"\n"
        else:
            self.upcoming = self.file.readline(BLOCK)
        if self.marker and self.marker in block + self.upcoming[: len(self.marker)]:
            self.has_marker = True
        return block.removesuffix(b"\n")


def _without_long_strings(blocks: Iterable[bytes]) -> bytes | None:
    """The line with its long strings emptied.

    None as soon as too much is left. Escaped quotes and backslashes go too: no id or count has one.
    """
    kept, backslash = bytearray(), b""
    string: bytes | None = None
    for block in blocks:
        plain = (backslash + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        backslash = b"\\" if plain.endswith(b"\\") else b""
        for index, piece in enumerate(plain.removesuffix(b"\\").split(b'"')):
            if index and string is None:
                string = b""
            elif index and string is not None:
                kept += b'"%s"' % string if len(string) <= LONGEST_STRING else b'""'
                string = None
            if string is None:
                kept += piece
            else:
                string = (string + piece)[: LONGEST_STRING + 1]
        if len(kept) > MOST_KEPT:
            return None
    return bytes(kept)
