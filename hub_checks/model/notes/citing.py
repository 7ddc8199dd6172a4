"""What a new memory rests on: checking it, filling it from the fact, and taking its fingerprints."""

import os
import re
from collections.abc import Sequence

from hub_checks.base import git
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub

from . import access, folders, markdown, memory_loader, writable
from .citations import Citation, Places, dotted
from .fingerprints import Source, code_names
from .privacy import Viewer

MOST_PATHS, PATH_CHARACTERS = 20, 300


def cite(viewer: Viewer, folder: str | None, typed: Sequence[str], fact: str) -> list[tuple[Citation, str]]:
    """Each citation with its fingerprint: those that were typed, then the other code that the fact names."""
    if len(typed) > MOST_PATHS:
        raise UsageError(f"a fact rests on at most {MOST_PATHS} files")
    hub, checkouts = viewer.hub, dict[str, str]()
    for place in [folder] if folder else viewer.list_folders():
        checkouts |= access.checkouts(hub, place)
    places = Places(hub, folder, checkouts)
    found = [_checked(viewer, places, name, fact) for name in dict.fromkeys(typed)]
    paths = {places.find(citation.file) for citation, _ in found}
    names = memory_loader.named_files(fact)
    tracked = {
        top: (git.glean(top, "ls-files", "-z") or "").split("\0") for top in checkouts.values() if names
    }
    for name in names:
        citation = places.parse(name)
        citation.file = _in_checkouts(places, tracked, citation.file, [citation.symbol, *code_names(fact)])
        if citation.file and places.find(citation.file) not in paths and len(found) < MOST_PATHS:
            for option in (citation, Citation(citation.file)):
                try:
                    found.append(_checked(viewer, places, str(option), fact))
                    break
                except UsageError:
                    continue
    return found


def _in_checkouts(places: Places, tracked: dict[str, list[str]], file: str, symbols: list[str]) -> str:
    """How to cite the file that a fact calls so: the only one, or the one that defines its symbols."""
    if os.path.isfile(path := places.find(file, only_code=True)):
        return places.name_of(path) if any(map(path.startswith, places.checkouts.values())) else ""
    matches = [
        os.path.join(top, name)
        for top in places.checkouts.values()
        for name in tracked[top]
        if name.endswith(f"/{file}")
    ]
    if 1 < len(matches) <= MOST_PATHS:
        matches = [path for path in matches if any(map(Source(path).definitions, map(dotted, symbols)))]
    return places.name_of(matches[0]) if len(matches) == 1 else ""


def _checked(viewer: Viewer, places: Places, name: str, fact: str) -> tuple[Citation, str]:
    hub = viewer.hub
    _require_plain(hub, name)
    citation = places.parse(name)
    path = places.find(citation.file)
    real = f"{os.path.realpath(path)}/"
    bases = tuple(f"{os.path.realpath(place)}/" for place in (hub.root, *places.checkouts.values()))
    if not (
        path and real.startswith(bases) and viewer.sees(folders.owning(real.removeprefix(f"{hub.root}/")))
    ):
        raise UsageError(f"rests_on: {name} is not in the folder's checkouts or the hub")
    if not (fingerprint := Source(path).fingerprint(citation, fact)):
        lack = f"does not define {citation.symbol}" if citation.symbol else "has nothing on those lines"
        raise UsageError(f"rests_on: {citation.file} {lack}", next_step="cite its lines, or the whole file")
    return citation, fingerprint


def _require_plain(hub: Hub, name: str) -> None:
    is_plain = 0 < len(name) <= PATH_CHARACTERS and name.isprintable()
    if (
        not is_plain
        or re.search(r"(^|:)[/~]|(^|[:/])\.\.(/|$)", name)
        or writable.masked(hub, name, []) != name
    ):
        raise UsageError("rests_on takes paths within a checkout or the hub, as PATH or REPO:PATH")


def recited(changes: dict[str, str], text: str) -> str:
    """A memory's text with other citations. `changes` gives the new form of each, or nothing to drop it."""
    fields, body = markdown.split_front_matter(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    names = (changes.get(name, name) for name in memory_loader.citations(fields))
    keys = "|".join(
        key.replace("_", "[-_ ]")
        for key in (*memory_loader.RESTS_ON_KEYS, "symbols", memory_loader.FINGERPRINTS)
    )
    ending, rows = "\r\n" if "\r\n" in text else "\n", markdown.with_line_ends(text)
    end = len(rows) - len(markdown.with_line_ends(body.removeprefix("\n")))
    if not rows[0].strip("\ufeff").startswith("---") or end < 3:
        return text
    front = re.sub(rf"(?im)^[ \t]*(?:{keys}):.*\n(?:[ \t]*- .*\n)*", "", "".join(rows[: end - 1]))
    return (
        front
        + "".join(f"{line}{ending}" for line in as_fields(list(filter(None, names))))
        + "".join(rows[end - 1 :])
    )


def as_fields(names: list[str]) -> list[str]:
    """The lines of front matter that hold these citations."""
    symbols = [name for name in names if "#" in name]
    return [
        *markdown.list_field("rests_on", [name.partition("#")[0] for name in names]),
        *markdown.list_field("symbols", symbols),
    ]
