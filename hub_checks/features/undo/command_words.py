"""What a command line's words show without the shell's grammar: that it only reads, and where it points."""

import os

LONGEST_READ = 20_000
BREAKS, QUOTES = ";&|()\n", "'\""
DISCARDS = ("2>&1", ">&2", "2>/dev/null", "2> /dev/null", "&>/dev/null", "> /dev/null", ">/dev/null")
# Each program that only reads, with the starts of the arguments that make it write or run another.
READERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        """basename cat cd cmp column comm cut date df diff dirname du echo egrep false fgrep grep head
        hostname id jq ls lsof md5sum nl od pgrep printenv printf ps pwd readlink realpath sha256sum shasum
        sleep stat strings tac tail test tr true type uname wc which whoami [""".split(),  # noqa: SIM905
        (),
    ),
    "find": ("-delete", "-exec", "-ok", "-fprint", "-fls"),
    "rg": ("--pre", "--hostname-bin"),
    "tree": ("-o",),
}
READING_IN_GIT = frozenset(
    """blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base
    rev-list rev-parse shortlog show show-ref status""".split()  # noqa: SIM905
)
LISTING_IN_GIT = (
    ["branch"],
    ["branch", "--show-current"],
    ["branch", "-a"],
    ["stash", "list"],
    ["remote", "-v"],
)
CHANGERS = ("rm", "mv", "cp", "tee", "touch", "truncate", "mkdir", "chmod", "ln", "sed", "git")
READING_IN_HUB = ("brain", "context", "status", "who", "why", "--help")


def split(text: str) -> list[list[str]]:
    """The words of each command on a line. An unquoted `>` is a word of its own."""
    commands: list[list[str]] = [[]]
    word, quote, letters = "", "", iter(f"{text[:LONGEST_READ]}\n")
    for letter in letters:
        if letter == "\\" and quote != "'":
            following = next(letters, "")
            word += "" if following == "\n" else following
        elif quote:
            word, quote = (word, "") if letter == quote else (word + letter, quote)
        elif letter in QUOTES:
            quote = letter
        elif letter.isspace() or letter in BREAKS or letter == ">":
            commands[-1] += [part for part in (word, ">" if letter == ">" else "") if part]
            word = ""
            if letter in BREAKS:
                commands.append([])
        else:
            word += letter
    # A quote that never ends was no quote, as in a comment or a here-document.
    return [words for words in commands if words] + ([["?", *word.split()]] if quote else [])


def only_reads(text: str) -> bool:
    """In doubt it does not, which costs only a checkpoint."""
    if len(text) > LONGEST_READ or any(mark in text for mark in ("$(", "`", "<<", "$'")):
        return False
    for discard in DISCARDS:
        for ending in " ;|\n":
            text = f"{text}\n".replace(f" {discard}{ending}", ending)[:-1]
    return all(map(_only_reads, split(text)))


def paths(text: str, directory: str) -> list[str]:
    """The places that its words may name, other than plain names in the directory."""
    found = []
    for words in split(text):
        for word in words[1:] if os.path.basename(words[0]) == "hub" else words:
            typed = word.rpartition("=")[2].replace("${HOME}", "~").replace("$HOME", "~")
            if "/" in typed or typed in ("..", "~") or words[0] in ("cd", "pushd"):
                found.append(os.path.normpath(os.path.join(directory, os.path.expanduser(typed))))
        if words[0] in ("cd", "pushd") and found:
            directory = found[-1]
    return list(dict.fromkeys(found))


def changed_names(text: str) -> set[str]:
    """The last names of the files and folders that it plainly sets out to change."""
    found = []
    for words in split(text):
        redirected = [word for at, word in enumerate(words[1:]) if words[at] == ">"]
        found += words[1:] if words[0] in CHANGERS else redirected
    return {os.path.basename(word.rstrip("/")) for word in found}


def _only_reads(words: list[str]) -> bool:
    program, args = words[0], words[1:]
    if ">" in words or any(word.startswith("#") and " " not in word for word in words):
        return False
    if program == "git":
        args = args[2:] if args[:1] == ["-C"] else args
        args = args[1:] if args[:1] == ["--no-pager"] else args
        writes = any(word.startswith(("--output", "-O", "--open")) for word in args)
        return args in LISTING_IN_GIT or (bool(args) and args[0] in READING_IN_GIT and not writes)
    if program == "sed":
        return len(args) > 1 and args[0] == "-n" and _prints_lines(args[1]) and "-" not in _starts(args[2:])
    if program in ("sort", "uniq"):
        return all(word.startswith("-") and "o" not in word for word in args)
    if f"/{program}".endswith(("/bin/brain", "/bin/context")):
        return True
    if f"/{program}".endswith("/bin/hub"):
        return bool(args) and args[0] in READING_IN_HUB
    return program in READERS and not any(word.startswith(READERS[program]) for word in args)


def _prints_lines(script: str) -> bool:
    return script.endswith("p") and not script[:-1].strip("0123456789,$;p")


def _starts(words: list[str]) -> list[str]:
    return [word[0] for word in words]
