"""The marks that keep a note's text out of documents for the client."""

from hub_checks.base import quick_re as re

MARK, FIELD = "[internal]", "internal: true"
# What the commands write, and what people type for it: a tag, a callout, or a label in front.
MARKED = (
    r"(?im)\[!?(?:internal|private|confidential)\\?\](?!\()"
    r"|(?<![\w/])#(?:internal|private|confidential)(?![\w-])"
    r"|^[^a-z\n]*+(?:internal|confidential)(?: only| notes?| use only)?[*_ ]*+(?:[:)]|[-–—] |$)"
    r"|^[^a-z\n]*+private(?: notes?)?[*_ ]*+(?:\)|$)"
)
WORDS = ("internal", "private", "confidential")
# Claude Code's kinds for what it has learnt about the person, and about how they want it to work.
PERSONAL = ("user", "feedback")


def marked(text: str) -> str:
    return text if text.startswith(MARK) else f"{MARK} {text}"


def is_marked(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in WORDS) and re.search(MARKED, text) is not None


def is_only_a_mark(text: str) -> bool:
    """Whether it has no word but that of a mark, and so speaks of the text around it."""
    return re.fullmatch(rf"(?i)[\W_]*+(?:{'|'.join(WORDS)})(?:[ -]only)?[\W_]*+", text) is not None


def is_set(fields: dict[str, str | list[str]]) -> bool:
    """Whether front matter marks its note."""
    is_flagged = any(_words(fields, word) - {"false", "no", "0", "null"} for word in WORDS)
    labels = ("type", "tags", "tag", "visibility", "audience", "status")
    return is_flagged or any(_words(fields, label).intersection(WORDS) for label in labels)


def is_personal(name: str, fields: dict[str, str | list[str]]) -> bool:
    """Whether a memory is about the owner or the agent, by its type or else by its file's name."""
    kinds = _words(fields, "type") | _words(fields, "kind") | _words(fields, "metadata")
    if kinds:
        return not kinds.isdisjoint(PERSONAL)
    return name in PERSONAL or name.startswith(("user_", "feedback_", "feedback-"))


def _words(fields: dict[str, str | list[str]], key: str) -> set[str]:
    return set(re.findall(r"\w+", str(fields.get(key) or "").casefold()))
