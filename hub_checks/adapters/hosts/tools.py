"""The steps that a tool call stands for, going by its name and arguments."""

import re

import msgspec

from .records import Fields
from .steps import Kind, Step

FEWEST_WORDS = 3
# The tools, in any host, whose result is what the person answered.
ASKING = ("AskUserQuestion", "ask_user", "question", "request_user_input")
PATCH_START = "*** Begin Patch"
PATCHED_FILE = re.compile(
    r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+))?", re.MULTILINE
)


class Tools(msgspec.Struct, frozen=True):
    """A host's names for the tools that run, edit and read, and for their arguments."""

    shells: tuple[str, ...]
    editors: tuple[str, ...]
    readers: tuple[str, ...]
    path: tuple[str, ...]
    added: tuple[str, ...]
    removed: str
    directory: tuple[str, ...] = ()
    patchers: tuple[str, ...] = ()

    def __contains__(self, name: str) -> bool:
        return name in self.shells or name in self.editors or name in self.readers or name in self.patchers

    def steps(self, name: str, given: Fields) -> list[Step]:
        if name in self.shells:
            return command(given.text("command"), given.text(*self.directory))
        if name in self.patchers:
            return patch(
                given.fields if isinstance(given.fields, str) else given.text("input", "patch", "patchText")
            )
        if name not in self:
            return other_call(name, given)
        if not (path := given.text(*self.path)):
            return []
        if name in self.readers or given.text("command") == "view":
            return [Step(Kind.READ, path=path)]
        return [
            Step(Kind.EDIT, path=path, added=edit.text(*self.added), removed=edit.text(self.removed))
            for edit in given.items("edits") or [given]
        ]


def command(line: str, directory: str = "") -> list[Step]:
    """A command, and the edits of a patch that it hands to `apply_patch`."""
    edits = patch(line, directory) if "apply_patch" in line.partition(PATCH_START)[0] else []
    return [*edits, Step(Kind.COMMAND, text=line, directory=directory)] if line else []


def other_call(name: str, given: Fields) -> list[Step]:
    """The sentences among a call's arguments. Shorter values are ids, switches, or a password for a form."""
    lines, waiting = [], [("", given.fields)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(value.items())
        elif isinstance(value, list):
            waiting += [(key, item) for item in reversed(value)]
        elif isinstance(value, str) and len(value.split(maxsplit=FEWEST_WORDS)) >= FEWEST_WORDS:
            lines.append(f"{key}: {value}" if key else value)
    steps = [Step(Kind.CALL, text="\n".join([name, *lines]))] if lines else []
    return [*steps, Step(Kind.REPLY)] if name in ASKING else steps


def patch(text: str, directory: str = "") -> list[Step]:
    """An edit for each file in a patch of the form that OpenAI's models write."""
    parts = PATCHED_FILE.split(text.partition(PATCH_START)[2].partition("\n*** End Patch")[0])
    return [
        from_diff((moved or path).strip(), body, directory)
        for path, moved, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    ]


def from_diff(path: str, diff: str, directory: str = "") -> Step:
    """An edit from a diff's hunks. Their context goes into both texts, which tells equal lines apart."""
    lines = diff.split("\n")
    added, removed = ("".join(f"{line[1:]}\n" for line in lines if line[:1] in (sign, " ")) for sign in "+-")
    return Step(Kind.EDIT, path=path, added=added, removed=removed, directory=directory)
