"""The prefilter for everything token-shaped: long runs of the characters that tokens are made of."""

from __future__ import annotations

from .alphabets import LOWER, TOKEN, UPPER, keeping, only

SHORTEST = 16
_SHAPE = keeping(TOKEN + b"$!", into=b"a")
_CONSTANT = UPPER + b"_.:="
_NAME_OR_PATH = LOWER + b"_-./:="


def long_runs(text: bytes) -> list[tuple[int, bytes]]:
    """Each run with its offset, but for paths and names: no digit, and few capitals or nothing else."""
    shape = text.translate(_SHAPE) + b" "
    needle = b"a" * SHORTEST
    runs = []
    start = shape.find(needle)
    while start >= 0:
        end = shape.find(b" ", start)
        run = text[start:end]
        telling = run.translate(None, _NAME_OR_PATH)
        if telling.strip(UPPER) or (len(telling) > 3 and not (b"_" in run and only(run, _CONSTANT))):
            runs.append((start, run))
        start = shape.find(needle, end)
    return runs
