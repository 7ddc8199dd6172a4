"""The links in the notes that every session starts from."""

import contextlib
import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.text import first
from hub_checks.checks.verdict import warn
from hub_checks.model.notes import folders, markdown

# Not an address, an anchor or an absolute path.
LINK = re.compile(r"\]\((?![\w+.-]+:|[#/])(?:<([^<>#]+)|([^\s()<>#]+)(?=[)#]| [\"']))")
LISTED = 5


def test_links_lead_somewhere(hub: Hub) -> None:
    """The links in the main notes lead to files

    Those are each MEMORY.md, and the notes at the top of the hub and of each folder. It warns, as for a PDF
    that stayed on another machine.
    """
    tops = ["", *folders.list_folders(hub)]
    names = {top: [*files.list_names(hub.path(top)), "memory/MEMORY.md"] for top in tops}
    notes = (os.path.join(top, name) for top in tops for name in names[top] if name.endswith(".md"))
    if broken := [f"{note} links to {target}" for note in notes for target in _missing(hub.path(note))]:
        warn("; ".join(first(broken, LISTED)), "correct the link, or bring the file to this machine")


def _missing(path: str) -> Iterator[str]:
    # Another check names a note that cannot be read.
    with contextlib.suppress(OSError, files.Unreadable):
        text = files.read_text(path)
        for line, is_code in markdown.lines(text) if "](" in text else ():
            for found in () if is_code else LINK.finditer(re.sub("`[^`]*`", "", line)):
                target = os.path.expanduser(unquote(found[1] or found[2]))
                if not os.path.exists(os.path.join(os.path.dirname(path), target)):
                    yield found[1] or found[2]
