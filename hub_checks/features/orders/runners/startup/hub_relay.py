"""Running a test program while keeping a copy of what it prints."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from typing import NoReturn

import hub_events  # type: ignore[import-not-found]

MAX_BYTES = 50_000_000


def relay(runner: str, argv: list[str], hidden: bytes = b"(?!)") -> NoReturn:
    """Run it, show its lines but the hidden, and exit as it did. The copy has its folder and code too."""
    env, is_hidden = {**os.environ, hub_events.INSIDE: "1"}, re.compile(hidden).match
    with (
        open(hub_events.new_path(runner, "output"), "wb") as kept,
        subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process,
    ):
        assert process.stdout
        kept.write(os.fsencode(os.getcwd()) + b"\n")
        for line in process.stdout:
            if kept.tell() <= MAX_BYTES:
                kept.write(line)
            if not is_hidden(line):
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
        code = process.wait()
        kept.write(b"\n%d" % code)
    sys.exit(code if code >= 0 else 128 - code)
