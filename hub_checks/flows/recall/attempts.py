"""Telling from its words that a text reports an attempt which came to nothing."""

from .fit import sentences

# Each fits into an SQL pattern, where _ stands for either apostrophe.
GIVEN_UP = (
    "didn_t work", "did not work", "didn_t help", "did not help", "reverted", "reverting", "rolled back",
    "backed out", "gave up", "abandoned", "dead end", "made it worse",
)  # fmt: skip
# An agent says these at every red test. In a note, someone found them worth writing down.
WENT_WRONG = (
    *GIVEN_UP, "failed", "broke", "tried", "doesn_t work", "does not work", "no good",
    "undid", "undone", "rollback of", "regressed", "no luck", "no effect", "no difference",
)  # fmt: skip


def in_sql(column: str, phrases: tuple[str, ...]) -> str:
    return "(" + " OR ".join(f"{column} LIKE '%{phrase}%'" for phrase in phrases) + ")"


def says(text: str, phrases: tuple[str, ...]) -> bool:
    text = " " + " ".join(text.lower().replace("'", "_").replace("’", "_").replace("*", " ").split())
    return any(f" {phrase}" in text or f"({phrase}" in text for phrase in phrases)


def on_file(text: str, path: str) -> tuple[int, int] | None:
    """The sentence that names the file at an absolute path, if it or one beside it says what went wrong."""
    found = sentences(text)
    for at, (start, end) in enumerate(found):
        around = text[found[max(at - 1, 0)][0] : found[min(at + 1, len(found) - 1)][1]]
        if names(text[start:end], path) and says(around, WENT_WRONG):
            return start, end
    return None


def names(text: str, path: str) -> bool:
    """Whether a text names a file: by its name alone, or with directories that are its own."""
    name = path.rpartition("/")[2]
    if " " in name:
        return name in text
    words = text.translate(dict.fromkeys(map(ord, "`'’\"()[]<>,;:*#!?"), " ")).split()
    return any(
        path.endswith("/" + word.rstrip(".").removeprefix("./").lstrip("~/"))
        for word in words
        if name in word
    )
