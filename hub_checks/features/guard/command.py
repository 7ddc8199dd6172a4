"""One program with its arguments, as the shell would start it, and what the guard says about it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

# Stands for text that only shows at run time. No real argument can hold it.
UNKNOWN = "\0"
# FIXED is a denial that no rule of the hub's can lift.
ASK, DENY, FIXED = 1, 2, 3
MOST_CHARACTERS = 200_000
# Homebrew puts a g before the name of each of these.
GNU = (
    "rm", "mv", "cp", "ln", "dd", "sed", "tar", "tee", "cat", "env", "find", "xargs", "nice", "nohup", "time",
    "timeout", "stdbuf", "shred", "unlink", "truncate", "install", "chmod", "chown", "echo", "printf", "make",
)  # fmt: skip
# The short options that take a value, which may be attached: -bfeature is -b feature, and has no -f.
VALUED_LETTERS = {
    "rsync": "efBMT", "curl": "AbcCdDeEFHKmoPQrtTuUwxXyYz", "grep": "efmABCdD", "make": "fCIoW",
    **dict.fromkeys(("mv", "cp", "ln"), "tS"), "install": "gmotS", "truncate": "sr", "shred": "ns",
    "git checkout": "bB", "git switch": "cC", "git restore": "s", "git branch": "u", "git clean": "e",
    "git worktree": "bB", "git push": "o", "git commit": "mFCct", "git stash": "m", "git apply": "pC",
    "git rebase": "sXxC", "git merge": "sXmF", "git pull": "sX", "git ls-files": "xX",
}  # fmt: skip


def program_name(word: str) -> str:
    """The program that a word starts. On macOS, `grm` and `RM` both start rm."""
    name = word.rpartition("/")[2]
    small = name.lower()
    if small in GNU or small in ("git", "sudo", "rsync", "diskutil"):
        return small
    return small[1:] if small[:1] == "g" and small[1:] in GNU else name


def spelled_out(words: list[str], valued: str) -> list[str]:
    """The words with each short option that takes a value apart from it: `-qbnew` as `-q -b new`."""
    found, is_value = list[str](), False
    for at, word in enumerate(words):
        if word == "--" and not is_value:
            return found + words[at:]
        is_short = word[:1] == "-" and word[:2] != "--" and not is_value
        cut = next((index for index, letter in enumerate(word) if letter in valued), 0) if is_short else 0
        pieces = [word[:cut] if cut > 1 else "", f"-{word[cut]}", word[cut + 1 :]] if cut else []
        found += filter(None, pieces) if cut else [word]
        is_value = bool(cut) and not pieces[2]
    return found


def after_options(words: list[str], valued: str) -> list[str]:
    """The words from the first operand on. `valued` lists the options whose value is the next word."""
    at, skipped = 0, valued.split()
    while at < len(words) and words[at].startswith("-"):
        word = words[at]
        # In `-iu root`, the last letter takes the value.
        is_last = word[1:].isalpha() and len(word) < 5 and f"-{word[-1]}" in skipped
        is_run_together = is_last and not any(f"-{letter}" in skipped for letter in word[1:-1])
        at += 2 if word in skipped or is_run_together else 1
    return words[at:]


class Command:
    def __init__(self, words: list[str], cwd: str, stdin: str = "") -> None:
        self.words, self.cwd, self.stdin = words, cwd, stdin
        self.program, self.args = program_name(words[0]) if words else "", words[1:]
        if valued := VALUED_LETTERS.get(self.program):
            self.args = spelled_out(self.args, valued)
        self.variables: dict[str, str] = {}
        # The files that its output is redirected to, and its input from.
        self.writes: list[str] = []
        self.appends = False
        self.reads: list[str] = []
        # Where it is written, and the command that starts it, such as `sudo` or `bash -c`.
        self.node: Node | None = None
        self.outer: Command | None = None
        # The `ssh`, `kubectl exec` or such that runs it on another machine or in a container.
        self.carrier: Command | None = None
        self.verdict: Verdict | None = None

    def inner(self, words: list[str]) -> Command:
        command = Command(words, self.cwd, self.stdin)
        command.variables, command.carrier = dict(self.variables), self.carrier
        command.node, command.outer = self.node, self
        return command

    def has(self, *options: str, letters: str = "") -> bool:
        """Whether it has any of these options.

        Long options may be cut short, as getopt and git allow, and letters may be run together.
        """
        for word in self.args:
            name = word.partition("=")[0]
            if word == "--":
                break
            if name.startswith("--"):
                if any(option == name or (len(name) > 4 and option.startswith(name)) for option in options):
                    return True
            elif name in options or (name[:1] == "-" and not set(letters).isdisjoint(name)):
                return True
        return False

    def operands(self, valued: str = "") -> list[str]:
        """The arguments that are no options. `valued` lists the options whose value is the next word."""
        found, words, skipped = [], iter(self.args), valued.split()
        for word in words:
            if word == "--":
                found += list(words)
            elif word in skipped:
                next(words, None)
            elif not word.startswith("-"):
                found.append(word)
        return [word for word in found if word]

    def value(self, *options: str) -> str:
        for word, following in zip(self.args, [*self.args[1:], ""], strict=False):
            name, equals, value = word.partition("=")
            if name in options:
                return value if equals else following
            if word[:2] in options:
                return word[2:]
        return ""

    def path(self, word: str) -> str:
        return os.path.join(self.cwd, word)

    def paths(self, word: str) -> list[str]:
        """What the word names once it is expanded. Nothing, if that only shows at run time."""
        path = self.path(word)
        if UNKNOWN in path:
            return []
        if set("*?[").isdisjoint(word) or os.path.lexists(path):
            return [path]
        import glob

        matches = glob.glob(word, root_dir=self.cwd.replace(UNKNOWN, "/"))
        return list(map(self.path, matches)) or [path]


class Verdict:
    def __init__(self, level: int, why: str, instead: str = "", rule: str = "") -> None:
        self.level, self.why, self.instead = level, why.replace(UNKNOWN, "…"), instead
        # The name that docs/guard.md gives its rule.
        self.rule = rule
        # All that the command line would run, and those of them that wait for the owner.
        self.commands: list[Command] = []
        self.held: list[Command] = []

    def __str__(self) -> str:
        return f"The hub's guard refused this: {self.why}. {self.instead}".strip()


def strictest(verdicts: list[Verdict | None]) -> Verdict | None:
    return max(filter(None, verdicts), key=lambda verdict: verdict.level, default=None)
