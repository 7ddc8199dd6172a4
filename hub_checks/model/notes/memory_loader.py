"""Reading the memory files that have changed, for `memory` to keep."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked

from . import ages, markdown
from .masking import read_note
from .privacy import Viewer

RESTS_ON_KEYS = ("rests_on", "depends_on", "files")
# A description, the files that it rests on, and why it could not be read.
Fact = tuple[str, list[str], str | None]


def load(hub: Hub, paths: list[str], index: str) -> dict[str, tuple[str, float, list[Fact]]]:
    """For each file: its path as it is shown, when it was written, and its facts. `index` names an index."""
    times = ages.written_at(hub, paths)
    return {
        path: (
            masked(hub, path),
            times.get(path, 0.0),
            _read(hub, path, path.endswith(f"/{index}")),
        )
        for path in paths
    }


def _read(hub: Hub, path: str, is_index: bool) -> list[Fact]:
    try:
        fields, body = markdown.split_front_matter(read_note(Viewer.of_owner(hub), path))
    except FileNotFoundError:
        return []
    except files.Unreadable as error:
        return [("", [], f"{masked(hub, path)} {error.cause}")]
    lines = [(_words(line), in_code) for line, in_code in markdown.lines(body) if not markdown.is_rule(line)]
    prose = [line for line, in_code in lines if line and not in_code]
    if is_index:
        # Facts typed straight into the index; its links are to files that speak for themselves.
        facts = (line.lstrip("-*+ ") for line in prose if line[0] != "#")
        return [(fact, [], None) for fact in facts if fact and not _is_link(hub, path, fact)]
    properties = [f"{name}: {_joined(value)}" for name, value in fields.items() if value]
    starts = [fields.get("description"), *prose[:1], *(line for line, _ in lines), "; ".join(properties)]
    rests_on = next((fields[key] for key in RESTS_ON_KEYS if key in fields), [])
    names = markdown.split_list(rests_on) if isinstance(rests_on, str) else rests_on
    description = _joined(next(filter(None, starts), "")).lstrip("# ")[:400]
    return [(description, [_link_target(name) for name in names], None)]


def _words(line: str) -> str:
    """A line without the marks of a quote or callout."""
    line = markdown.unquoted(line).strip()
    return callout[1] if (callout := markdown.callout(line)) else line


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _is_link(hub: Hub, index: str, line: str) -> bool:
    """Whether a line of the index only points to a memory's file."""
    if line.startswith("[["):
        return os.path.isfile(hub.path(os.path.dirname(index), _link_target(line.partition("]]")[0])))
    return ".md)" in line or ".md>)" in line or ".md" in line.split()[0]


def _link_target(name: str) -> str:
    """The file that a wikilink means. Any other name stays as it is."""
    if not name.startswith("[["):
        return name
    target = name.strip("[]").partition("|")[0].partition("#")[0]
    return target if os.path.splitext(target)[1] else f"{target}.md"
