"""Saving one fact as a memory, memory_doubts, and listing it in the index."""

import os
import re
from collections.abc import Sequence

from hub_checks.base import config, files, fresh_edits
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.text import clip
from hub_checks.scanner.file_labels import of_file

from . import access, folders, markdown, memory, memory_doubts, writable
from .privacy import Viewer

NAME = r"\w[\w-]{0,59}"
FACT_CHARACTERS, DESCRIPTION_CHARACTERS = 10_000, 300
MOST_PATHS, PATH_CHARACTERS = 20, 300


def remember(
    hub: Hub,
    viewer: Viewer,
    folder: str | None,
    name: str,
    fact: str,
    description: str = "",
    rests_on: Sequence[str] = (),
    replace: bool = False,
) -> str:
    """Save a fact and list it in the index.

    Returns what to say. The description defaults to the start of the fact.
    """
    config.refuse_newer_format(hub)
    if not fact.strip() or len(fact) > FACT_CHARACTERS or len(description) > DESCRIPTION_CHARACTERS:
        raise UsageError(
            f"a fact has 1 to {FACT_CHARACTERS} characters, its description up to {DESCRIPTION_CHARACTERS}"
        )
    rules: list[str] = []
    place, name = memory.directory(folder), _file_name(hub, name)
    _check_rests_on(hub, viewer, folder, rests_on)
    fact = re.sub(r"\r\n?", "\n", fact).strip()
    labels = of_file(f"{place}/{name}", fact)
    shown = writable.masked(hub, fact, rules, [*labels, description])
    summary = writable.masked(hub, description.strip(), rules, [*labels, fact]) or shown
    # Cutting and joining lines makes a new text, and so does putting the fields together.
    summary = writable.masked(hub, clip(summary, DESCRIPTION_CHARACTERS), rules, labels)
    text = _as_file(shown, summary, rests_on)
    text = writable.masked(hub, text, rules, of_file(f"{place}/{name}", text))
    summary = str(markdown.split_front_matter(text)[0].get("description", ""))
    with writable.lock(hub):
        index_path = writable.own_path(hub, f"{place}/{memory.INDEX}")
        index = writable.read_exactly(index_path) if os.path.exists(index_path) else ""
        # Two names that differ only in case are one file on a teammate's Mac.
        name = next(
            (present for present in files.list_names(hub.path(place)) if present.lower() == name), name
        )
        path = writable.own_path(hub, f"{place}/{name}")
        is_other = os.path.exists(path) and files.read_text(path) != text
        if is_other and not replace:
            raise HubError(
                f"{path} holds another fact", next_step="read it, then choose another name or replace it"
            )
        writable.require_room(f"{place}/{memory.INDEX}", index := _listed(index, name, summary))
        if is_other:
            fresh_edits.mark(hub, path)
            fresh_edits.mark(hub, index_path)
        files.write_atomic(path, text)
        files.write_atomic(index_path, index)
    return f"{'Replaced' if is_other else 'Saved'} {place}/{name}.{writable.masking_notice(rules)}"


def _as_file(fact: str, summary: str, rests_on: Sequence[str]) -> str:
    fields = [f"description: {_quoted(summary)}"]
    if rests_on:
        fields += ["rests_on:", *(f"  - {_quoted(path)}" for path in rests_on)]
    # The gates would hold back a file with a conflict marker.
    return "\n".join(["---", *fields, "---", "", re.sub(r"(?m)^(?=<{7} )", r"\\", fact), ""])


def _file_name(hub: Hub, typed: str) -> str:
    stem = typed.removesuffix(".md").replace(" ", "-")
    name = f"{stem}.md".lower()
    if not re.fullmatch(NAME, stem) or name == memory.INDEX.lower() or writable.masked(hub, stem, []) != stem:
        raise UsageError("name the fact with up to 60 letters, digits and dashes, such as staging-nodes")
    if name in ("agents.md", "claude.md", "gemini.md"):
        raise UsageError(f"agents would read {name} as rules", next_step="choose another name")
    return name


def _check_rests_on(hub: Hub, viewer: Viewer, folder: str | None, names: Sequence[str]) -> None:
    if len(names) > MOST_PATHS:
        raise UsageError(f"a fact rests on at most {MOST_PATHS} files")
    checkouts: dict[str, str] = {}
    for place in [folder] if folder else viewer.list_folders():
        checkouts |= access.checkouts(hub, place)
    bases = tuple(f"{os.path.realpath(place)}/" for place in (hub.root, *checkouts.values()))
    for name in names:
        is_plain = 0 < len(name) <= PATH_CHARACTERS and name.isprintable()
        if (
            not is_plain
            or re.search(r"(^|:)[/~]|(^|[:/])\.\.(/|$)", name)
            or writable.masked(hub, name, []) != name
        ):
            raise UsageError("rests_on takes paths within a checkout or the hub, as PATH or REPO:PATH")
        found = memory_doubts.locate(hub, folder, checkouts, name)
        real = f"{os.path.realpath(found)}/"
        owner = folders.owning(real.removeprefix(f"{hub.root}/"))
        if not (found and real.startswith(bases) and viewer.sees(owner)):
            raise UsageError(f"rests_on: {name} is not in the folder's checkouts or the hub")


def _quoted(text: str) -> str:
    """Both YAML and `split_front_matter` read it, and only the latter must get every character back."""
    if "'" not in text:
        return f"'{text}'"
    return f'"{text}"' if not {'"', "\\"} & set(text) else "'" + text.replace("'", "’") + "'"


def _listed(index: str, name: str, summary: str) -> str:
    newline = "\r\n" if "\r\n" in index else "\n"
    line = f"- [{name.removesuffix('.md')}]({name}) - {summary.replace('<!--', '<! --')}"
    own = re.compile(rf"(?m)^[-*+] \[[^\]\n]*\]\((\./)?{re.escape(name)}\)[^\r\n]*")
    if own.search(index):
        return own.sub(lambda _: line, index, count=1)
    if index and not index.endswith("\n"):
        index += newline
    return index + line + newline
