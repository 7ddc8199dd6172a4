"""Taking this machine's folders out of the paths in a text."""

import os
import re

ABSOLUTE = re.compile(
    r"(?:file://|(?<![\w.~/…*}\])>-])|(?<=\s-[A-Za-z])|(?<=>))(~|/[\w.-]+)((?:/[^\s/'\"`:;,()|&<>]+)+)"
)
# Besides this machine's own, since a transcript may be older than a folder or come through a mount.
TOP_FOLDERS = ("~", "/Users", "/home", "/private", "/Volumes", "/tmp", "/var", "/mnt")


class ShortPaths:
    """A path inside one of the `roots` is shown from there, and any other by its last part."""

    def __init__(self, roots: list[str]) -> None:
        # What stands for each folder at the start of a path, and alone.
        short = {os.path.expanduser("~"): ("~/", "~")}
        short |= dict.fromkeys(roots, ("", "."))
        short |= {os.path.realpath(root): names for root, names in short.items()}
        longest_first = sorted(short.keys() - {"/"}, key=len, reverse=True)
        self.roots = [(_pattern(root), *short[root]) for root in longest_first]

    def in_text(self, text: str) -> str:
        for pattern, inside, itself in self.roots:
            text = re.sub(f"{pattern}/(?=[^\\s'\"])", inside, text)
            text = re.sub(f"{pattern}(?![\\w-]|\\.\\w)", itself, text)
        return ABSOLUTE.sub(_last_part, text)


def _pattern(root: str) -> str:
    """A folder's path, where a shell may have escaped any sign."""
    letters = (letter if letter.isalnum() else rf"\\?{re.escape(letter)}" for letter in root)
    return r"(?<![\w.])" + "".join(letters)


def _last_part(path: re.Match[str]) -> str:
    """A path of this machine by its last part. A route such as /api/users stays."""
    top, rest = path[1], path[2]
    if top == "/dev" or not (top in TOP_FOLDERS or os.path.isdir(top)):
        return path[0]
    is_a_home = top in ("/Users", "/home") and rest.count("/") == 1
    return "~" if is_a_home else f"…/{os.path.basename(rest)}"
