"""Decoding a transcript's records quickly and in bounded memory, whatever state its file is in."""

import codecs
import re
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from .long_lines import BLOCK
from .records import Fields
from .steps import Skipped

T = TypeVar("T")
OBJECT = msgspec.json.Decoder(dict[str, object])

# A prompt with several pasted images fits.
LARGEST_RECORD, LARGEST_FILE = 16 * BLOCK, 64 * BLOCK
# A client that cuts a text in the middle of an emoji writes half of its pair of escapes.
ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def records(path: str, decoder: "msgspec.json.Decoder[T]", skipped: Skipped) -> Iterator[T]:
    """Each line of a file that can be decoded. A file that cannot be read counts as one torn record."""
    try:
        with open(path, "rb", buffering=64 * 1024) as file:
            while line := file.readline(LARGEST_RECORD):
                if len(line) == LARGEST_RECORD and not line.endswith(b"\n"):
                    skipped.huge += 1
                    while line and not line.endswith(b"\n"):
                        line = file.readline(BLOCK)
                elif (record := decode(line, decoder, skipped)) is not None:
                    yield record
    except OSError:
        skipped.torn += 1


def fields(raw: bytes | str | msgspec.Raw, skipped: Skipped) -> Fields:
    """The fields of a JSON object. Anything else is counted, and has none."""
    return Fields(decode(raw.encode() if isinstance(raw, str) else raw, OBJECT, skipped))


def decode(raw: bytes | msgspec.Raw, decoder: "msgspec.json.Decoder[T]", skipped: Skipped) -> T | None:
    """One record, or None after counting why not. Broken characters in it are replaced."""
    try:
        return decoder.decode(raw)
    except (ValueError, RecursionError):
        # After a crash, a file system may leave zeros where a write had not arrived.
        text = bytes(raw).removeprefix(codecs.BOM_UTF8).strip(b"\0 \t\r\n").decode(errors="replace")
    try:
        return (
            decoder.decode(ESCAPES.sub(lambda found: "\ufffd" if found[1] else found[0], text))
            if text
            else None
        )
    except msgspec.ValidationError:
        skipped.unknown += 1
    except (ValueError, RecursionError):
        skipped.torn += 1
    return None


def whole_file(path: str, decoder: "msgspec.json.Decoder[T]", skipped: Skipped) -> Iterator[T]:
    """The one record that fills a file, if it can be decoded."""
    try:
        with open(path, "rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError:
        skipped.torn += 1
        return
    if len(raw) > LARGEST_FILE:
        skipped.huge += 1
    elif (record := decode(raw, decoder, skipped)) is not None:
        yield record
