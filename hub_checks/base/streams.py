"""Reading a pipe in bounded memory, whatever is sent."""

from __future__ import annotations

import time

from .errors import HubError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import IO

BLOCK_BYTES = 1 << 16
END_BYTES = 200
SKIPPING_SECONDS = 1


def lines(stream: IO[bytes], limit: int) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether it is whole. Of one over `limit` bytes, only the two ends are given."""
    while line := stream.readline(limit + 1):
        if len(line) <= limit or line.endswith(b"\n"):
            yield line, True
            continue
        end = skip(stream.readline, until=b"\n")
        if end is None:
            raise HubError(f"a line of the input is over {limit} bytes and does not end")
        yield line[:END_BYTES] + (line[-END_BYTES:] + end)[-END_BYTES:], False


def skip(read: Callable[[int], bytes], until: bytes | None = None) -> bytes | None:
    """Drop the rest, so that the sender meets no broken pipe. Returns its end, or None if it has none."""
    end, deadline = b"", time.monotonic() + SKIPPING_SECONDS
    while time.monotonic() < deadline:
        block = read(BLOCK_BYTES)
        end = (end + block)[-END_BYTES:]
        if not block or (until and block.endswith(until)):
            return end
    return None
