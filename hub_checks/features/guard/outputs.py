"""What a command would print, for the few whose output often becomes another's arguments."""

from __future__ import annotations

import os

from hub_checks.base.git_dirs import work_tree
from hub_checks.base.quick_re import fits

from .command import UNKNOWN, Command
from .syntax import unescape

# Marks a path that stands for everything below it as well.
SWEPT = "/././"
# Starts a word that stands for the files that git lists. Then come ? for untracked ones, M for changed
# ones, a colon and a pathspec.
LISTED = f"{UNKNOWN}listed"
# They reshape each line of such a list, and it still names the same files.
RESHAPERS = ("awk", "cut", "sed", "tr")
NAME_TESTS = (
    "-name",
    "-iname",
    "-path",
    "-ipath",
    "-wholename",
    "-regex",
    "-iregex",
    "-lname",
    "-xtype",
    "-empty",
)


def printed(command: Command) -> str:
    program, operands = command.program, command.operands()
    if program in ("echo", "printf"):
        words = command.args[1:] if command.args[:1] in (["-e"], ["-n"]) else command.args
        if program == "printf" and words and words[0].startswith("%s"):
            return "\n".join(words[1:]) + "\n"
        return "\n".join(unescape(line) if "\\" in line else line for line in [" ".join(words), ""])
    if program in ("cat", "sort", "uniq", "head", "tail", "tee", "envsubst") and (
        program == "tee" or not command.operands("-n -c")
    ):
        return command.stdin or UNKNOWN
    if program in (":", "true") or command.words == ["cat", "/dev/null"]:
        return ""
    if program == "pwd":
        return command.cwd
    if program == "which" or (program == "command" and command.has("-v")):
        return " ".join(operands)
    if program in ("realpath", "readlink", "dirname") and operands:
        return (os.path.dirname(operands[0]) or ".") if program == "dirname" else command.path(operands[0])
    if program == "basename" and len(operands) == 1:
        return UNKNOWN if UNKNOWN in operands[0] else os.path.basename(operands[0].rstrip("/"))
    if program == "git" and command.args and (kinds := _listed_kinds(command.inner(command.args))):
        # The other operands of a diff are revisions.
        narrowed = [
            word
            for word in operands[1:]
            if operands[0] != "diff" or any(map(os.path.exists, command.paths(word)))
        ]
        return "\n".join(f"{LISTED}{kinds}:{path}" for path in narrowed or ["."])
    if (program in RESHAPERS and command.stdin.startswith(LISTED)) or _keeps_most(command):
        return command.stdin or UNKNOWN
    if program == "mktemp":
        return f"/tmp/{UNKNOWN}"
    if program == "ls":
        return " ".join(operands) if command.has(letters="d") else UNKNOWN if operands else "*"
    if program == "find":
        return "\n".join(found_by(command))
    if command.words[:2] == ["git", "rev-parse"] and UNKNOWN not in command.cwd:
        top = work_tree(command.cwd) or UNKNOWN
        places = dict.fromkeys(("--git-dir", "--git-common-dir", "--absolute-git-dir"), f"{top}/.git")
        return (places | {"--show-toplevel": top}).get(command.args[-1], UNKNOWN)
    return "" if program == "cd" else UNKNOWN


def _listed_kinds(call: Command) -> str:
    if call.program == "ls-files" and not call.has("--ignored", "--deleted", letters="id"):
        if not call.has("--others", letters="o"):
            return "M"
        return "?M" if call.has("--modified", "--cached", letters="mc") else "?"
    if call.program == "status" and call.has("--porcelain", "--short", letters="s"):
        return "?M"
    return "M" if call.program == "diff" else ""


def _keeps_most(command: Command) -> bool:
    """Whether a filter lets most files through.

    A search for a name picks files on purpose. One for git's mark of untracked files does not.
    """
    return command.program == "grep" and (
        command.has(letters="v") or "??" in "".join(command.args).replace("\\", "")
    )


def found_by(find: Command) -> list[str]:
    """The starting points, unless a test of names narrows the search to what is unknown."""
    args = [word for word in find.args if word not in ("-H", "-L", "-P", "-E", "-x")]
    end = next((at for at, word in enumerate(args) if word[:1] in ("-", "(", "!")), len(args))
    starts, padded = args[:end] or ["."], ["", *args, "", ""]
    patterns = [
        "" if word == "-empty" else padded[at + 1]
        for at, word in enumerate(padded)
        if word in NAME_TESTS
        and padded[at - 1] not in ("!", "-not")
        and padded[at + 2 : at + 4] != ["-prune", "-o"]
    ]
    if not patterns or any(pattern in ("*", ".*", "*.*", "./*") for pattern in patterns):
        return [start + SWEPT for start in starts]
    names = (".git", "./.git", "./.git/objects")
    if any(fits(name, pattern) for pattern in patterns for name in names):
        return [f"{start}{depth}/.git{SWEPT}" for start in starts for depth in ("", "/*", "/*/*")]
    return ["/" + SWEPT] if "/" in starts else [UNKNOWN]
