"""Whether a search would show a line that holds a secret."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base import quick_re as re
from hub_checks.base.hub import Hub

from ..command import UNKNOWN, Command, spelled_out
from . import files

VALUED = (
    "-e -f -m -A -B -C -d -g -t -T -M -j --regexp --file --max-count --context --glob --iglob --type "
    "--type-not --include --exclude --exclude-dir --max-depth --replace"
)
CLASSES = {
    "space": r"\s",
    "blank": r" \t",
    "alnum": "A-Za-z0-9",
    "alpha": "A-Za-z",
    "upper": "A-Z",
    "digit": "0-9",
}


class Search:
    def __init__(self, patterns: list[str], paths: list[str]) -> None:
        self.patterns, self.paths = patterns, paths
        # Each is a glob of the files to search, or with `!` of those to leave out.
        self.globs: list[str] = []
        self.is_inverted = self.has_context = self.only_matches = self.ignores_case = False
        self.is_recursive, self.skips_hidden, self.skips_ignored = True, False, False

    def files_beneath(self) -> list[str]:
        """The files in its folders that it takes, of those whose names speak of credentials."""
        skips_hidden = self.skips_hidden and not self._wanted()
        found = [
            file for path in self.paths if self.is_recursive for file in files.beneath(path, skips_hidden)
        ]
        return list(filter(self._takes, found))

    def shown_of(self, hub: Hub, path: str) -> list[str]:
        """The secret lines that it shows of a file."""
        if not self.is_inverted and not self._pattern().search(files.text_of(path)):
            return []
        lines = files.secret_lines(hub, path)
        lines = lines if self.has_context else self.shown_among(lines)
        # To ripgrep, a path or a glob that takes a file in outweighs .gitignore.
        may_skip = lines and self.skips_ignored and path not in self.paths and not self._wanted()
        return [] if may_skip and git.is_ignored(os.path.dirname(path), path) else lines

    def shown_among(self, lines: list[str]) -> list[str]:
        pattern = self._pattern()
        if self.only_matches:
            # `grep -o '^[A-Z_]*='` shows the keys alone.
            ends = {line: max((found.end() for found in pattern.finditer(line)), default=0) for line in lines}
            return [line for line in lines if ends[line] > line.find("=") + 1 or self._may_take(line)]
        if self.has_context:
            return lines
        return [line for line in lines if line == UNKNOWN or bool(pattern.search(line)) != self.is_inverted]

    def _may_take(self, line: str) -> bool:
        return line == UNKNOWN and not all(
            pattern.startswith("^") and ".*" not in pattern for pattern in self.patterns
        )

    def _pattern(self) -> re.Pattern[str]:
        """Its patterns as one. What cannot be read is taken to show every line."""
        text = "|".join(f"(?:{pattern})" for pattern in self.patterns)
        text = re.sub(r"\[:(\w+):\]", lambda found: CLASSES.get(found[1], r"\S"), text).replace(r"\K", "")
        try:
            if UNKNOWN not in text and "[[" not in text:
                return re.compile_unkept(text, re.MULTILINE | (re.IGNORECASE if self.ignores_case else 0))
        except (ValueError, RecursionError, OverflowError):
            pass
        return re.compile("(?!)" if self.is_inverted else ".+")

    def _wanted(self) -> list[str]:
        return [glob for glob in self.globs if glob[:1] != "!"]

    def _takes(self, path: str) -> bool:
        unwanted = [glob[1:] for glob in self.globs if glob[:1] == "!"]
        if any(fits(part, glob.removesuffix("/**")) for glob in unwanted for part in path.split("/")):
            return False
        return not self._wanted() or any(fits(os.path.basename(path), glob) for glob in self._wanted())


def of_command(command: Command) -> Search | None:
    """The search that grep or ripgrep makes. None if it shows no lines, but only counts or names."""
    is_grep = command.program.endswith("grep")
    call = command.inner(["grep", *(command.args if is_grep else spelled_out(command.args, "gtTMj"))])
    listing = ("--count", "--quiet", "--silent", "--files-with-matches", "--files-without-match", "--files")
    if call.has(*listing, letters="cqlL" if is_grep else "cql"):
        return None
    patterns, operands = _values(call, "-e", "--regexp"), call.operands(VALUED)
    if call.has("--file", letters="f"):
        patterns = [UNKNOWN]
    elif not patterns:
        patterns, operands = ([""], operands) if "" in call.args else (operands[:1], operands[1:])
    if command.program == "fgrep" or call.has("--fixed-strings", letters="F"):
        patterns = list(map(re.escape, patterns))
    elif command.program in ("grep", "zgrep") and not call.has(
        "--extended-regexp", "--perl-regexp", letters="EP"
    ):
        # In a basic pattern, these are special with a backslash and plain without.
        patterns = [
            re.sub(r"(\\?)([|(){}+?])", lambda m: m[2] if m[1] else f"\\{m[2]}", text) for text in patterns
        ]
    is_recursive = not is_grep or call.has("--recursive", letters="rR")
    search = Search(patterns, operands or (["."] if is_recursive and not command.stdin else []))
    search.is_recursive = is_recursive
    search.globs = _values(call, "--include", "-g", "--glob", "--iglob")
    search.globs += [f"*.{kind}" for kind in _values(call, "-t", "--type")]
    search.globs += [f"!{glob}" for glob in _values(call, "--exclude", "--exclude-dir")]
    search.is_inverted = call.has("--invert-match", letters="v")
    search.ignores_case = call.has("--ignore-case", "--smart-case", letters="iS")
    search.only_matches = call.has("--only-matching", letters="o")
    search.has_context = call.has("--context", "--after-context", "--before-context", letters="ABC")
    loosened = sum(word.count("u") for word in call.args if re.fullmatch(r"-[A-Za-z]+", word))
    search.skips_ignored = (
        not is_grep and not loosened and not any("--no-ignore" in word for word in call.args)
    )
    search.skips_hidden = not is_grep and loosened < 2 and not call.has("--hidden", "-.")
    return search


def fits(name: str, glob: str) -> bool:
    """Whether a file's name fits the last part of a glob, which may have one `{a,b}`."""
    start, _, rest = glob.rstrip("/").rpartition("/")[2].partition("{")
    choices, _, end = rest.partition("}")
    return any(re.fits(name, start + choice + end) for choice in choices.split(","))


def _values(command: Command, *options: str) -> list[str]:
    pairs = zip(command.args, [*command.args[1:], ""], strict=False)
    return [
        word.partition("=")[2] or following for word, following in pairs if word.partition("=")[0] in options
    ]
