"""One program with its arguments, as the shell would start it, and what the guard says about it."""

from __future__ import annotations

import os

# Stands for text that only shows at run time. No real argument can hold it.
UNKNOWN = "\0"
# FIXED is a denial that no rule of the hub's can lift.
ASK, DENY, FIXED = 1, 2, 3
MOST_CHARACTERS = 200_000


class Command:
    def __init__(self, words: list[str], cwd: str, stdin: str = "") -> None:
        self.words, self.cwd, self.stdin = words, cwd, stdin
        self.program, self.args = os.path.basename(words[0]) if words else "", words[1:]
        self.variables: dict[str, str] = {}
        # The files that its output is redirected to.
        self.writes: list[str] = []
        self.appends = False
        # The `ssh`, `kubectl exec` or such that runs it on another machine or in a container.
        self.carrier: Command | None = None

    def inner(self, words: list[str]) -> Command:
        command = Command(words, self.cwd, self.stdin)
        command.variables, command.carrier = dict(self.variables), self.carrier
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
