"""Reading only what was appended to a log's chains since they were last read."""

import itertools
from hashlib import sha256
from typing import NamedTuple

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import chain
from .chain import Record


class Mark(NamedTuple):
    """How much of a file has been read, and where its chain had got to there."""

    signature: int = 0
    size: int = 0
    digest: str = sha256().hexdigest()
    records: int = 0
    last_hash: str = ""


class Line(NamedTuple):
    clone: str
    hash: str
    record: Record


class Rewritten(Exception):
    """A chain did more than grow. `chain.Log` tells whether that is damage, and names it."""


def appended(
    hub: Hub, directory: str, marks: dict[str, Mark], rehash: bool = False
) -> tuple[dict[str, Mark], list[Line]]:
    """The new marks by path, and the records after the old ones. Raises Rewritten.

    What was read before is hashed again where a file's stat has changed, and with `rehash` everywhere.
    """
    paths = chain.log_files(hub, directory)
    if marks.keys() - paths:
        raise Rewritten
    new_marks, lines = {}, list[Line]()
    for clone, parts in itertools.groupby(sorted(paths, key=chain.clone_of), chain.clone_of):
        end, has_grown = Mark(), False
        for path in parts:
            signature, known = files.signature(hub.path(path)), marks.get(path)
            if known and has_grown:
                raise Rewritten
            if known and known.signature == signature and not rehash:
                end = known
            else:
                start = known or Mark(records=end.records, last_hash=end.last_hash)
                end = _read_on(hub.path(path), clone, start, lines)._replace(signature=signature)
                has_grown |= end.records > start.records
            new_marks[path] = end
    return new_marks, lines


def _read_on(path: str, clone: str, start: Mark, lines: list[Line]) -> Mark:
    try:
        data = files.read_bytes(path, limit=chain.MAX_FILE_BYTES)
    except (FileNotFoundError, files.Unreadable):
        raise Rewritten from None
    digest = sha256(data[: start.size])
    if digest.hexdigest() != start.digest:
        raise Rewritten
    added = data[start.size :]
    # A last line that a crash tore was never acknowledged, and the next append removes it.
    if not chain.parse(added.rpartition(b"\n")[2].removeprefix(chain.BOM).rstrip()):
        added = added[: added.rfind(b"\n") + 1]
    digest.update(added)
    count, last_hash = start.records, start.last_hash
    text = added if start.size else added.removeprefix(chain.BOM)
    for line in filter(None, map(bytes.rstrip, text.split(b"\n"))):
        record = chain.parse(line)
        if record is None or (record["n"], record["prev"]) != (count + 1, last_hash):
            raise Rewritten
        count, last_hash = count + 1, line[:64].decode()
        lines.append(Line(clone, last_hash, record))
    return Mark(0, start.size + len(added), digest.hexdigest(), count, last_hash)
