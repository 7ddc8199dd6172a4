"""Reading the memory files that have changed, for `memory` to keep."""

from __future__ import annotations

import os
import zlib

from hub_checks.base import files
from hub_checks.base import quick_re as re
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked

from . import ages, markdown
from .masking import read_note
from .privacy import Viewer

RESTS_ON_KEYS = ("rests_on", "depends_on", "files")
FINGERPRINTS = "fingerprints"
OUTDATED = ("superseded", "outdated", "obsolete", "retired")
NOTHING = ("", "null", "none", "false", "~", "{}")
GIST_LINES, GIST_CHARACTERS, MOST_NAMED = 4, 600, 8
# Where Claude Code's own memories go on from the fact to its reasons.
REASONS = ("why", "how to apply")
NAMED_FILE = (
    r"(?<![\w./:@~-])((?:[\w.-]+/)*(?:[\w.-]*\w\.[A-Za-z]\w{0,9}|\.[a-z]{2,}|[A-Z][a-z]+file))"
    r"(:\d+(?:-\d+)?|(?:#|::)[\w-]+(?:(?:\.|::)\w+)*)?(?![\w/(-])"
)
# As a linter or a generator leaves them above the front matter.
COMMENTS_FIRST = r"\A(?:\s*<!--[^>]*-->)+\s*\n"
Fields = dict[str, str | list[str]]
# The attributes of a `Memory`.
Fact = dict[str, object]


def load(hub: Hub, signatures: dict[str, int], index: str) -> dict[str, list[Fact]]:
    """The facts of each file. `index` names an index, which may hold several."""
    times, found = ages.written_at(hub, list(signatures)), {}
    for path, signature in signatures.items():
        shown, facts = masked(hub, path), _read(hub, path, path.endswith(f"/{index}"))
        common = {"path": path, "shown_path": shown, "name": _name(shown), "signature": signature}
        found[path] = [
            {"key": f"{path}:{at}" if at else path, "written": times.get(path, 0.0), **common, **fact}
            for at, fact in enumerate(facts)
        ]
    return found


def describe(text: str) -> Fact:
    """The fact in a memory's masked text."""
    fields, body = markdown.split_front_matter(re.sub(COMMENTS_FIRST, "", text))
    prose, every = _lines(body)
    properties = "; ".join(f"{name}: {_joined(value)}" for name, value in fields.items() if value)
    stated = [_said(fields, key) for key in ("description", "summary")]
    starts = [*stated, *prose[:1], *every, _said(fields, "title"), properties]
    description = next(filter(None, starts), "").lstrip("# ")[:400]
    rests_on = citations(fields)
    sealed, *fingerprints = _said(fields, FINGERPRINTS).split(" ")
    fact = {
        "description": description,
        "gist": _gist(description, prose),
        "rests_on": rests_on,
        "fingerprints": sealed == seal(text) and len(fingerprints) == len(rests_on) and fingerprints,
        "named": not rests_on and named_files("\n".join([description, *prose])),
        "supersedes": [_name(name) for name in _listed(fields, "supersedes") if not name.startswith("../")],
        "agrees_with": [_name(name) for name in _listed(fields, "agrees_with")],
        "is_outdated": bool(_said(fields, "superseded_by")) or _said(fields, "status").lower() in OUTDATED,
    }
    return {name: value for name, value in fact.items() if value}


def citations(fields: Fields) -> list[str]:
    """What a memory rests on. Symbols stand apart, so that a clone that knows only files finds those."""
    symbols, found = _listed(fields, "symbols"), []
    for name in map(_link_target, next((_listed(fields, key) for key in RESTS_ON_KEYS if key in fields), [])):
        found += [symbol for symbol in symbols if symbol.startswith(f"{name}#")] or [name]
    return found


def named_files(text: str) -> list[str]:
    """What looks like a file's name in a text, each with the lines or symbol that follow it."""
    found = ("".join(parts) for parts in re.findall(NAMED_FILE, text[:10_000]))
    return [name for name in dict.fromkeys(found) if len(name) > 3 and ".." not in name][:MOST_NAMED]


def seal(text: str) -> str:
    """Ties fingerprints to the text that they were taken for. An edit breaks it, and so clears RECHECK."""
    return str(zlib.crc32(without_fingerprints(text).encode(errors="replace")))


def without_fingerprints(text: str) -> str:
    return re.sub(r"(?m)^fingerprints: '[\dwlb.+ ]*'\r?\n", "", text)


def _read(hub: Hub, path: str, is_index: bool) -> list[Fact]:
    try:
        text = read_note(Viewer.of_owner(hub), path)
    except FileNotFoundError:
        return []
    except files.Unreadable as error:
        return [{"problem": f"{masked(hub, path)} {error.cause}"}]
    if not is_index:
        return [describe(text)]
    # Facts typed straight into the index; its links are to files that speak for themselves.
    facts = (
        line.lstrip("-*+ ") for line in _lines(markdown.split_front_matter(text)[1])[0] if line[0] != "#"
    )
    return [
        {"description": fact, "gist": fact[:GIST_CHARACTERS]}
        for fact in facts
        if fact and not _is_link(hub, path, fact)
    ]


def _lines(body: str) -> tuple[list[str], list[str]]:
    """The lines of prose, and all lines. One of only marks, such as a rule, is neither."""
    lines = [(_words(line), in_code) for line, in_code in markdown.lines(body) if line.strip("-=_*+;.—–#{} ")]
    return [line for line, in_code in lines if line and not in_code], [line for line, _ in lines]


def _gist(description: str, prose: list[str]) -> str:
    lines: list[str] = []
    for line in prose:
        if len(lines) == GIST_LINES or line.strip("#*- ").lower().partition(":")[0].strip("*") in REASONS:
            break
        # A line that starts in lower case goes on from one that was wrapped.
        if lines and line[0].islower() and lines[-1][-1:] not in ".:":
            lines[-1] = f"{lines[-1][:GIST_CHARACTERS]} {line}"
        else:
            lines.append(line.lstrip("#*-+ "))
    is_repeated = " ".join(" ".join(lines).split()).startswith(description.rstrip("…").lstrip("*-+ ")[:200])
    return "\n".join(lines if is_repeated else [description, *lines])[:GIST_CHARACTERS]


def _said(fields: Fields, key: str) -> str:
    value = _joined(fields.get(key, ""))
    return "" if value.lower() in NOTHING or not value.strip("-=_*+>| ") else value


def _listed(fields: Fields, key: str) -> list[str]:
    value = fields.get(key, [])
    return markdown.split_list(_said(fields, key)) if isinstance(value, str) else value


def _name(path: str) -> str:
    return os.path.basename(_link_target(path)).removesuffix(".md").lower()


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
