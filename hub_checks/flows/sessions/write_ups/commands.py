"""What a command line did, as far as its words tell. It only decides what a write-up mentions."""

import os
import re

LOOKING = {
    "[", "ag", "awk", "basename", "bat", "cat", "cd", "cmp", "column", "cut", "date", "df", "diff",
    "dirname", "du", "echo", "env", "fd", "file", "find", "grep", "head", "hostname", "id", "jq", "less",
    "ls", "nl", "printenv", "printf", "ps", "pwd", "readlink", "realpath", "rg", "sed", "sleep", "sort",
    "stat", "tail", "test", "tr", "tree", "true", "type", "uname", "uniq", "wc", "which", "whoami",
}  # fmt: skip
GIT_LOOKING = {
    "blame", "branch", "cat-file", "check-ignore", "describe", "diff", "fetch", "grep", "log", "ls-files",
    "ls-remote", "ls-tree", "merge-base", "reflog", "remote", "rev-list", "rev-parse", "shortlog", "show",
    "status",
}  # fmt: skip
SERVICES = ("aws", "az", "docker", "gcloud", "gh", "glab", "helm", "kubectl", "systemctl", "terraform")
SERVICE_LOOKING = {
    "checks", "describe", "diff", "get", "inspect", "list", "logs", "ls", "ps", "show", "status", "view",
}  # fmt: skip
WRITING_OPTION = re.compile(
    r"\b(?:sed|awk)\b.* (?:-[A-Za-z]*i|--in-place)|\bfind\b.* -(?:delete|exec)|\bsort\b.* -o"
)
# As a subcommand, these change something that git may never see.
CHANGING = {
    "apply", "cordon", "create", "delete", "deploy", "destroy", "drain", "merge", "migrate", "patch",
    "publish", "reboot", "restart", "restore", "revoke", "rollback", "rotate", "scale", "start", "stop",
    "uninstall", "upgrade",
}  # fmt: skip
QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*+\"""")
HARMLESS_OUTPUT = re.compile(r"\d?>(?:&\d| ?/dev/null)")
LONGEST = 10_000


def only_looks(command: str) -> bool:
    """Whether it can have changed nothing. In doubt, it may have."""
    if len(command) > LONGEST or "$(" in command:
        return False
    parts = _parts(command)
    return all(_is_looking(words) and ">" not in "".join(words) for words in parts)


def changes_a_system(command: str) -> bool:
    return any(not _is_looking(words) and not CHANGING.isdisjoint(words[1:4]) for words in _parts(command))


def is_repeated_by(command: str, later: str) -> bool:
    """Whether a later line's success means that the command passed."""
    wanted, whole = (" ".join(HARMLESS_OUTPUT.sub("", line).split()) for line in (command, later))
    return wanted == whole or f" && {wanted} && " in f" && {whole} && "


def _parts(command: str) -> list[list[str]]:
    bare = HARMLESS_OUTPUT.sub("", QUOTED.sub("''", command[:LONGEST]))
    return [words for part in re.split(r"[;&|\n`()]", bare) if (words := part.split())]


def _is_looking(words: list[str]) -> bool:
    program = os.path.basename(words[0])
    if program == "git":
        rest = words[3:] if words[1:2] == ["-C"] else words[1:]
        return next((word for word in rest if not word.startswith("-")), "") in GIT_LOOKING
    if program in SERVICES and not SERVICE_LOOKING.isdisjoint(words[1:3]):
        return True
    if words[1:] in (["--version"], ["--help"]):
        return True
    return program in LOOKING and not WRITING_OPTION.search(" ".join(words[:50]))
