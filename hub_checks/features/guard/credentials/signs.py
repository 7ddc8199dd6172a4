"""The cheap tests of whether a command or a tool may show a credential file. Most calls end here."""

from __future__ import annotations

import os

from hub_checks.adapters.hosts.dialect import Reading

from . import files

# The programs that print what they are given. There are few, while any program may use such a file.
PRINTERS = frozenset(
    [
        "cat",
        "tac",
        "nl",
        "head",
        "tail",
        "less",
        "more",
        "most",
        "bat",
        "batcat",
        "view",
        "strings",
        "od",
        "xxd",
        "hexdump",
        "base64",
        "base32",
        "sort",
        "uniq",
        "cut",
        "paste",
        "join",
        "comm",
        "tr",
        "rev",
        "fold",
        "fmt",
        "column",
        "pr",
        "expand",
        "iconv",
        "tee",
        "envsubst",
        "zcat",
        "diff",
        "sdiff",
        "colordiff",
        "sed",
        "awk",
        "gawk",
        "jq",
        "yq",
        "json.tool",
        "xmllint",
        "plutil",
        "dd",
        "openssl",
    ]
)
SEARCHERS = frozenset(("grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack"))
# Each prints a file of its tool's own, by the words that ask for it.
DUMPS = {
    "kubectl view --raw": "~/.kube/config",
    "kubectl view --flatten": "~/.kube/config",
    "aws configure export-credentials": "~/.aws/credentials",
    "aws configure get aws_secret_access_key": "~/.aws/credentials",
    "docker compose config": ".env",
    "docker-compose config": ".env",
}
OTHERS = frozenset(
    ("env", "printenv", "set", "export", "declare", "show", "blame", "cat-file", "log", "perl", "curl")
)
READS_IN_CODE = ("open", "read", "dotenv_values", "file_get_contents")


def in_line(cwd: str, words: list[str], programs: set[str]) -> bool:
    """`words` are those of a line without expansions, and `programs` every one that may be a program."""
    if any(programs.issuperset(form.split()) for form in DUMPS):
        return True
    is_code = any(call in word for word in programs for call in READS_IN_CODE)
    if not is_code and programs.isdisjoint(PRINTERS | SEARCHERS | OTHERS):
        return False
    places = [cwd]
    for before, word in zip(["", *words], words, strict=False):
        if before in ("cd", "pushd", "-C") and len(places) < 10:
            places.append(os.path.join(places[-1], os.path.expanduser(word)))
    options = "".join(word for word in words if word[:1] == "-")
    is_deep = not programs.isdisjoint(("rg", "ag", "ack", "-exec")) or (
        not programs.isdisjoint(SEARCHERS) and "r" in options.lower()
    )
    names = {os.path.expanduser(word.rpartition(":")[2]) for word in words} - {""}
    if any(map(files.is_made_for_them, names)):
        return True
    paths = {os.path.join(place, name) for place in places for name in names}
    folders = [path for path in paths if is_deep and os.path.isdir(path)]
    if is_deep and not (folders and len(places) == 1 and _names_its_folders(cwd, words)):
        folders += places
    if any(files.beneath(folder) for folder in set(map(os.path.normpath, folders))):
        return True
    return any(
        _may_match(path) if "*" in path or "?" in path else files.may_hold_them(path) for path in paths
    )


def in_reading(cwd: str, reading: Reading) -> bool:
    paths = [os.path.join(cwd, os.path.expanduser(path)) for path in reading.paths]
    return any(files.may_hold_them(path) or (reading.is_search and files.beneath(path)) for path in paths)


def _names_its_folders(cwd: str, words: list[str]) -> bool:
    """Whether each search on the line ends with a folder, and so leaves the rest alone."""
    for part in (part.split() for part in " ".join(words).split(";")):
        # A lone operand is the pattern, even if a folder has the same name.
        has_several = sum(word[:1] != "-" for word in part) > 2
        searches = "-exec" in part or any(os.path.basename(word) in SEARCHERS for word in part)
        if searches and not (has_several and os.path.isdir(os.path.join(cwd, part[-1]))):
            return False
    return True


def _may_match(glob: str) -> bool:
    folder = os.path.dirname(glob)
    return not glob.endswith(files.CODE) and ("*" in folder or bool(files.beneath(folder, most_depth=1)))
