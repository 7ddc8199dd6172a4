"""The text of each source, the day on which it was written, and whose it is."""

from __future__ import annotations

import os
from collections.abc import Iterator

from hub_checks.base import files
from hub_checks.base.clock import day_of, second_of
from hub_checks.base.hub import Hub
from hub_checks.base.last_change import changed_at
from hub_checks.model.index import dates
from hub_checks.model.notes import ages, folders

from .repos import commits, documents, listing, markup

MAX_FILE_BYTES = 20_000_000
NOTE, DOCUMENT, COMMIT = "", "document", "commit"


class Source:
    """`text` is not masked yet. With a `problem`, it could not be read.

    What comes from a checkout may belong to several folders, which `listing.SEPARATOR` joins.
    """

    def __init__(
        self, path: str, kind: str, folder: str | None, written: float | None, text: str = ""
    ) -> None:
        self.path, self.kind, self.folder, self.text = path, kind, folder, text
        self.day = day_of(written) if written else ""
        # To a tenth of a second, which orders two memories of one day and not the files of one copy.
        self.clock = f"{second_of(written)[11:19]}.{int(written % 1 * 10)}" if written else ""
        self.problem: str | None = None


def read(hub: Hub, paths: list[str]) -> Iterator[Source]:
    """These paths of `sources.list_sources`. The hub's own notes come last, and so count as the newest."""
    left = dict.fromkeys(paths)
    if any(path.startswith("/") for path in paths):
        for group in listing.groups(hub, may_ask_git=False):
            for source in _from_repo(hub, group, left):
                del left[source.path]
                yield source
    times = ages.written_at(hub, [path for path in left if not dates.in_name(path)])
    for path in left:
        source = Source(path, NOTE, folders.owning(path), times.get(path))
        try:
            source.text = files.read_text(hub.path(path), limit=MAX_FILE_BYTES)
        except FileNotFoundError:
            pass
        except files.Unreadable as error:
            source.problem = error.cause
        yield source


def _from_repo(hub: Hub, group: listing.Group, wanted: dict[str, None]) -> Iterator[Source]:
    messages = commits.messages(group.top, [path for path in reversed(group.commits) if path in wanted])
    for path, (text, when) in messages.items():
        yield Source(path, COMMIT, group.owners, when, text)
    paths = [path for path in group.documents if path in wanted]
    times = changed_at(hub, paths, "document-ages", lambda _, new: documents.commit_times(group.top, new))
    for path in paths:
        yield Source(path, DOCUMENT, group.owners, times.get(path), _document(path))


def _document(path: str) -> str:
    """The start of a client's file, in whatever shape it is: mending it is not the hub's business."""
    try:
        data = files.read_bytes(path, 0, documents.MOST_BYTES_EACH)
    except (FileNotFoundError, files.Unreadable):
        return ""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    if "\ufffd" in text[:-1] and text.replace("\ufffd", "").isascii():
        text = data.decode("cp1252", errors="replace")  # As older editors on Windows save it.
    if len(data) == documents.MOST_BYTES_EACH:
        text = text.rpartition("\n")[0]  # Half of a secret would not be known for one.
    text = "" if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")
    return markup.as_markdown(os.path.splitext(path)[1].lower(), text)
