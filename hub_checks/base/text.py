"""Short text: measured and cut as the agent clients count it, and ages."""

from .clock import DAY, HOUR

SAFE_IN_SHELL = dict.fromkeys(map(ord, "_@%+=:,./-"), "a")


def length(text: str) -> int:
    """A text's length as the hosts count it: in UTF-16 units, where an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1


def clip(text: str, limit: int | None) -> str:
    """A text on one line, and cut with an ellipsis to at most `limit`."""
    if limit is None:
        return " ".join(text.split())
    text = " ".join(text[: limit * 4].split())
    return text if length(text) <= limit else cut(text, limit - 1).rstrip() + "…"


def cut(text: str, limit: int) -> str:
    text = text[:limit]
    while (excess := length(text) - limit) > 0:
        text = text[: -((excess + 1) // 2)]
    return text


def printable(name: str) -> str:
    """A name with an escape in place of each line break, tab or other letter that cannot be shown."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def shell_word(text: str) -> str:
    """Quote a word for a shell as `shlex.quote` does, which a hook cannot afford since it imports `re`."""
    if text.isascii() and text.translate(SAFE_IN_SHELL).isalnum():
        return text
    return "'" + text.replace("'", "'\"'\"'") + "'"


def first(items: list[str], most: int) -> list[str]:
    """The first `most` items, with a count of the rest as one more item."""
    if len(items) > most:
        return [*items[:most], f"and {len(items) - most} more"]
    return items[:most]


def named(items: list[str], most: int = 5) -> str:
    return " ".join([", ".join(items[:most]), *first(items, most)[most:]])


def age(seconds: float) -> str:
    for unit, size in (("d", DAY), ("h", HOUR), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit} ago"
    return "just now"
