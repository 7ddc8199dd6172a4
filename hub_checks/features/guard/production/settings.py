"""A command's variables and its tool's files, as they will be when it runs. Nothing is run to find out."""

from __future__ import annotations

import os

from hub_checks.base import files, quick_json
from hub_checks.base import quick_re as re

from ..command import UNKNOWN, Command

MOST_BYTES, MOST_STEPS = 5_000_000, 200
ASSIGNMENT = r"""(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^\s"']*)"""
ENV_FILE_OPTIONS = ("--env-file", "--envfile", "--dotenv")


class Settings:
    def __init__(self, command: Command, earlier: list[Command]) -> None:
        self.command = command
        self.earlier = [step for step in earlier[-MOST_STEPS:] if step.carrier is command.carrier]
        # What the line itself sets, also through a file that it loads.
        self.given: dict[str, str] = {}
        for path in [] if command.carrier else self._loaded_files():
            self.given |= assignments(path)
        self.given |= command.variables

    def variable(self, *names: str) -> str:
        inherited = {} if self.command.carrier else os.environ
        return next(filter(None, (self.given.get(name, inherited.get(name)) for name in names)), "")

    def place(self, variable: str, default: str) -> str:
        return self.command.path(os.path.expanduser(self.variable(variable) or default))

    def switched(self, *forms: str) -> str:
        """What the line last chose with one of these commands, each given as its words up to the choice."""
        for step in reversed(self.earlier):
            for program, *words in map(str.split, forms):
                if step.program == program and all(word in step.args for word in words):
                    rest = step.args[step.args.index(words[-1]) + 1 :] if words else step.args
                    named = step.value("--name", "--subscription", "-s", "--project-ref", "-n")
                    if choice := named or next((word for word in rest if word[:1] != "-"), ""):
                        return choice
        return ""

    def _loaded_files(self) -> list[str]:
        paths = []
        for step in (*self.earlier, self.command):
            # As in `export $(cat .env | xargs)`.
            is_export = _is_in_export(step)
            words = [*step.operands(), *step.reads] if is_export or step.program in ("source", ".") else []
            if step.program in ("dotenv", "dotenvx", "env-cmd"):
                words = [step.value("-e", "-f", "--file") or ".env"]
            words += filter(None, [step.value(*ENV_FILE_OPTIONS)])
            paths += [step.path(word) for word in words if not is_export or "env" in word]
        return paths


def source_of(command: Command) -> str:
    """The command as it is written, before its variables are filled in."""
    return (command.node.text or b"").decode(errors="replace") if command.node else ""


def _is_in_export(command: Command) -> bool:
    node = command.node and command.node.parent
    while node and not (node.text or b"").startswith((b"export $(", b"env $(")):
        node = (
            node.parent if node.type in ("pipeline", "command_substitution", "redirected_statement") else None
        )
    return node is not None


def text_of(path: str) -> str:
    """A file's text, or nothing if it cannot be read. Then its tool cannot read it either."""
    try:
        data = b"" if UNKNOWN in path else files.read_bytes(path, limit=MOST_BYTES)
    except (OSError, files.Unreadable):
        return ""
    return files.loosely_decoded(data)


def assignments(path: str) -> dict[str, str]:
    return dict(re.findall(ASSIGNMENT, text_of(path)))


def section(path: str, *titles: str) -> dict[str, str]:
    """The keys of an INI file under any of these titles."""
    parts = re.split(r"(?m)^[ \t]*\[([^]\n]*)\]", text_of(path))
    bodies = (body for title, body in zip(parts[1::2], parts[2::2], strict=True) if title.strip() in titles)
    return dict(re.findall(r"(?m)^[ \t]*(\w+)[ \t]*[=:][ \t]*(.*?)[ \t]*$", "\n".join(bodies)))


def json_at(path: str, *keys: str) -> object:
    try:
        value = quick_json.loads(text_of(path) or "{}")
    except (ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def json_text(path: str, *keys: str) -> str:
    value = json_at(path, *keys)
    return value if isinstance(value, str) else ""


def nearest(directory: str, name: str) -> str:
    """The file of that name in the directory or the closest one above it."""
    while UNKNOWN not in directory and len(directory) > 1 and not os.path.exists(f"{directory}/{name}"):
        directory = os.path.dirname(directory)
    return f"{directory}/{name}"
