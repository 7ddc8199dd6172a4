"""Saving one fact as a memory, listing it in the index, and saying which others it meets."""

import itertools
import os
import re
from collections.abc import Sequence

from hub_checks.base import config, files, fresh_edits
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.text import clip, named
from hub_checks.scanner.cached import masked
from hub_checks.scanner.file_labels import of_file

from . import citing, forgetting, internal, markdown, memory, memory_index, memory_loader, writable
from .citations import Citation
from .privacy import Viewer

NAME = r"\w[\w-]{0,59}"
FACT_CHARACTERS, DESCRIPTION_CHARACTERS = 10_000, 300


class Fact(Struct):
    """What to save. The description defaults to the start of the text."""

    name: str
    text: str
    description: str
    rests_on: Sequence[str]
    supersedes: Sequence[str]
    is_internal: bool = False


def remember(viewer: Viewer, folder: str | None, fact: Fact, replace: bool = False) -> tuple[str, str]:
    """Save a fact, list it in the index, and retire what it supersedes. Returns its path, and what to say."""
    hub, rules = viewer.hub, list[str]()
    config.refuse_newer_format(hub)
    if (
        not fact.text.strip()
        or len(fact.text) > FACT_CHARACTERS
        or len(fact.description) > DESCRIPTION_CHARACTERS
    ):
        raise UsageError(
            f"a fact has 1 to {FACT_CHARACTERS} characters, its description up to {DESCRIPTION_CHARACTERS}"
        )
    place, name = memory.directory(folder), _file_name(hub, fact.name)
    shown, summary = _masked(hub, f"{place}/{name}", fact, rules)
    cited = citing.cite(viewer, folder, fact.rests_on, f"{summary}\n{shown}")
    with writable.lock(hub):
        olds = [forgetting.find(hub, place, old) for old in fact.supersedes]
        going = [*olds, f"{place}/{name}"] if replace else olds
        olds += forgetting.predecessors(hub, folder, going) if going else []
        _require_unsuperseded(viewer, folder, name, olds)
        retiring = forgetting.retired_paths(hub, folder, olds)
        # A new version of an internal fact is internal too, even if its writer forgets to say so.
        is_internal = fact.is_internal or any(_is_internal(hub, old) for old in [*olds, f"{place}/{name}"])
        retired = [os.path.basename(target) for target in retiring.values()]
        text = _as_file(shown, summary, cited, retired, is_internal)
        text = writable.masked(hub, text, rules, of_file(f"{place}/{name}", text))
        # Two names that differ only in case are one file on a teammate's Mac.
        name = next(
            (present for present in files.list_names(hub.path(place)) if present.lower() == name), name
        )
        path = writable.own_path(hub, f"{place}/{name}")
        is_other = f"{place}/{name}" not in retiring and _holds_another(path, text, bool(retiring))
        if is_other and not replace:
            step = "read it, then supersede it, replace it or choose another name"
            raise HubError(f"{path} holds another fact", next_step=step)
        _write(hub, folder, name, _sealed(text, cited), retiring)
    said = [f"{'Replaced' if is_other else 'Saved'} {place}/{name}.{writable.masking_notice(rules)}"]
    if is_internal and not fact.is_internal:
        said.append("It is internal, as the earlier one was.")
    if filled := [str(citation) for citation, _ in cited[len(set(fact.rests_on)) :]]:
        said.append(f"It rests on {named(filled)}.")
    said += [masked(hub, f"Retired {old} to {target}.") for old, target in retiring.items()]
    return f"{place}/{name}", " ".join(said)


def _masked(hub: Hub, path: str, fact: Fact, rules: list[str]) -> tuple[str, str]:
    """The fact's text and its description, each judged beside the other."""
    text = re.sub(r"\r\n?", "\n", fact.text).strip()
    labels = of_file(path, text)
    shown = writable.masked(hub, text, rules, [*labels, fact.description])
    summary = writable.masked(hub, fact.description.strip(), rules, [*labels, text])
    # A whole note may be given, which starts with its own front matter or a rule.
    if not summary and (markdown.split_front_matter(shown)[0] or markdown.is_rule(shown.partition("\n")[0])):
        summary = str(memory_loader.describe(shown).get("description", ""))
    # Cutting and joining lines makes a new text, and so does putting the fields together.
    return shown, writable.masked(hub, clip(summary or shown, DESCRIPTION_CHARACTERS), rules, labels)


def _require_unsuperseded(viewer: Viewer, folder: str | None, name: str, retiring: list[str]) -> None:
    """Refuse a name under which the fact would be saved, and then left out of the brief."""
    stem = name.removesuffix(".md")
    for other in itertools.chain(*memory.read_all(viewer, folder)):
        if stem in other.supersedes and other.name != stem and other.path not in retiring:
            step = f"choose another name, or add --supersedes {other.name}"
            raise HubError(f"{other.shown_path} supersedes any memory called {stem}", next_step=step)


def _is_internal(hub: Hub, path: str) -> bool:
    try:
        fields = markdown.split_front_matter(files.read_text(hub.path(path)))[0]
    except (FileNotFoundError, files.Unreadable):
        return False
    # A new version keeps neither the type nor the description, and each may be all that marks it.
    is_marked = internal.is_marked(str(fields.get("description", "")))
    return internal.is_set(fields) or internal.is_personal("", fields) or is_marked


def _holds_another(path: str, text: str, is_superseding: bool) -> bool:
    """A fact may be saved again: for new fingerprints, to supersede others, or to become internal."""
    if not os.path.exists(path):
        return False
    present = memory_loader.without_fingerprints(files.read_text(path))
    if is_superseding:
        return markdown.split_front_matter(present)[1] != markdown.split_front_matter(text)[1]
    return text not in (present, present.replace("\n", f"\n{internal.FIELD}\n", 1))


def _write(hub: Hub, folder: str | None, name: str, text: str, retiring: dict[str, str]) -> None:
    place = memory.directory(folder)
    path, index_path = hub.path(place, name), writable.own_path(hub, f"{place}/{memory.INDEX}")
    summary = str(markdown.split_front_matter(text)[0].get("description", ""))
    index = writable.read_exactly(index_path) if os.path.exists(index_path) else ""
    writable.require_room(f"{place}/{memory.INDEX}", memory_index.listed(index, name, summary))
    if os.path.exists(path):
        fresh_edits.mark(hub, path)
        fresh_edits.mark(hub, index_path)
    # Otherwise the new fact comes first: a kill then leaves both in the brief, and not neither.
    if target := retiring.get(f"{place}/{name}"):
        files.write_atomic(writable.own_path(hub, target), files.read_bytes(path))
    files.write_atomic(path, text)
    files.write_atomic(index_path, memory_index.listed(index, name, summary))
    for old in retiring.keys() - {f"{place}/{name}"}:
        forgetting.retire(hub, folder, old, retiring[old])


def _as_file(
    fact: str, summary: str, cited: list[tuple[Citation, str]], retired: list[str], is_internal: bool
) -> str:
    fields = [
        *([internal.FIELD] if is_internal else []),
        f"description: {markdown.quoted(summary)}",
        *citing.as_fields([str(citation) for citation, _ in cited]),
        *markdown.list_field("supersedes", [f"../{memory.RETIRED}/{name}" for name in retired]),
    ]
    # The gates would hold back a file with a conflict marker.
    return "\n".join(["---", *fields, "---", "", re.sub(r"(?m)^(?=<{7} )", r"\\", fact), ""])


def _sealed(text: str, cited: list[tuple[Citation, str]]) -> str:
    by_name = {str(citation): fingerprint for citation, fingerprint in cited}
    fingerprints = [
        by_name.get(name, "") for name in memory_loader.citations(markdown.split_front_matter(text)[0])
    ]
    line = f"{memory_loader.FINGERPRINTS}: '{' '.join([memory_loader.seal(text), *fingerprints])}'"
    return text.replace("\n---\n", f"\n{line}\n---\n", 1) if fingerprints else text


def _file_name(hub: Hub, typed: str) -> str:
    stem = typed.removesuffix(".md").replace(" ", "-")
    name = f"{stem}.md".lower()
    if not re.fullmatch(NAME, stem) or name == memory.INDEX.lower() or writable.masked(hub, stem, []) != stem:
        raise UsageError("name the fact with up to 60 letters, digits and dashes, such as staging-nodes")
    if name in ("agents.md", "claude.md", "gemini.md"):
        raise UsageError(f"agents would read {name} as rules", next_step="choose another name")
    return name
