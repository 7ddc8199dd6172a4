"""One note. A memory also has its forms."""

from hub_checks.base.errors import HubError
from hub_checks.model.notes import folders, memory
from hub_checks.model.notes.markdown import split_front_matter
from hub_checks.model.notes.masking import read_note

from .. import markdown, note_files
from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    if not note_files.is_note(visit, path := visit.field("path")):
        raise HubError("There is no such note in this hub.")
    text = read_note(visit.viewer, real := note_files.real(visit, path))
    body = split_front_matter(text)[1]
    front_matter, folder = text.removesuffix(body), folders.owning(real)
    is_memory = real.startswith(f"{memory.directory(folder)}/") and not real.endswith(f"/{memory.INDEX}")
    facts = memory.read_memories(visit.viewer, folder) if is_memory else []
    return {
        "path": real,
        "folder": folder and real[: real.index(folder) + len(folder)],
        # As it was typed, since it may nest in any way.
        "front_matter": front_matter
        and markdown.highlighted(front_matter.strip().strip("-").strip(), "yaml"),
        "body": markdown.note(body, real, visit.number("line") - front_matter.count("\n")),
        "text": body.strip(),
        "fact": next((fact for fact in facts if fact.path == real), None),
    }
