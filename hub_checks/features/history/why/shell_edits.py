"""What a command wrote into a file, as far as its text shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.adapters.hosts.tools import from_diff

WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|<>()'"]+)"""
REDIRECT = re.compile(rf"(?:>>?\|?|\btee(?: +-\w+)*) *({WORD})")
HERE_DOCUMENT = re.compile(r"""<<-? *\\?['"]?(\w+)""")
QUOTED = re.compile(r"""\"{3}(.*?)"{3}|'{3}(.*?)'{3}|"((?:[^"\\]|\\.)*+)"?|'([^']*+)'?""", re.DOTALL)
# One simple command: all up to an operator that is outside quotes and comments.
SIMPLE = re.compile(
    r"""(?:(?<!\S)#[^\n]*+|"(?:[^"\\]|\\.)*+"?|'[^']*+'|\\.|\| *tee\b|[^;&|\n])++""", re.DOTALL
)
PRINTER = re.compile(r"\s*(?:echo(?: +-[neE]+)*|printf(?: +['\"]%s(?:\\n)?['\"])?) +")
IN_PLACE = re.compile(r"(?>.*?\b(?:g?sed|perl)\b).* (?:-[a-zA-Z]*i|--in-place)", re.DOTALL)
SUBSTITUTION = re.compile(r"\bs([/|#@,:])((?:\\.|(?!\1)[^\\])*+)\1((?:\\.|(?!\1)[^\\])*+)\1")
SCRIPT_WRITES = re.compile(r"\bwrite(?:_text|lines|File|FileSync)?\(")


class ShellEdit(NamedTuple):
    path: str
    added: str
    removed: str = ""
    # A script's strings are what it may have written, and no more than that.
    is_guess: bool = False


def edits_of(command: str, name: str) -> Iterator[ShellEdit]:
    """The edits that a command makes to files whose name ends so."""
    paths = re.compile(rf"""(?<![^\s'"=(])[^\s'"=(]*{re.escape(name)}(?![\w./-])""")
    for line, document in _simple_commands(command):
        targets = [word.strip("'\"") for word in REDIRECT.findall(QUOTED.sub(_without_code, line))]
        if target := next((path for path in targets if path.endswith(name)), ""):
            if document and re.match(r"\s*(?:cat|tee)\b", line):
                yield ShellEdit(target, document)
            elif printer := PRINTER.match(line):
                rest = line[printer.end() :]
                said = QUOTED.match(rest)
                yield ShellEdit(target, _unescaped(_inside(said) if said else re.split("[>|]", rest)[0]))
        elif IN_PLACE.match(line):
            for path in paths.findall(line):
                for _, old, new in SUBSTITUTION.findall(line):
                    yield ShellEdit(path, _unescaped(new), _unescaped(old.lstrip("^").rstrip("$")))
        elif document and re.match(r"\s*(?:git apply|patch)\b", line):
            yield from _patched(document, name)
        elif SCRIPT_WRITES.search(script := document or line) and (
            named := paths.search(f"{line}\n{document}")
        ):
            # Without a document, the script is itself in quotes.
            script = script if document else " ".join(map(_inside, QUOTED.finditer(line)))
            for string in QUOTED.finditer(script):
                yield ShellEdit(named[0], _unescaped(_inside(string)), is_guess=True)


def _simple_commands(command: str) -> Iterator[tuple[str, str]]:
    """Each simple command, with its here-document if it has one."""
    at = 0
    while found := SIMPLE.search(command, at):
        at, document = found.end(), ""
        if (mark := HERE_DOCUMENT.search(found[0])) and (start := command.find("\n", at) + 1):
            end = re.compile(rf"^\s*{mark[1]}$", re.MULTILINE).search(command, start)
            document, at = (
                (command[start : end.start()], end.end()) if end else (command[start:], len(command))
            )
        yield found[0], document


def _patched(diff: str, name: str) -> Iterator[ShellEdit]:
    parts = re.split(r"(?m)^--- .*\n\+\+\+ (?:b/)?(\S+).*\n", diff)
    for path, hunks in zip(parts[1::2], parts[2::2], strict=True):
        if path.endswith(name):
            step = from_diff(path, hunks)
            yield ShellEdit(path, step.added, step.removed)


def _without_code(quoted: re.Match[str]) -> str:
    """A quoted text without what would pass for a redirection."""
    return quoted[0].replace(">", "")


def _inside(quoted: re.Match[str]) -> str:
    return quoted[quoted.lastindex or 0]


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t")
