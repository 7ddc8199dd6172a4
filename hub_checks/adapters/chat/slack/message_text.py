"""The words of a Slack message: its text, blocks, attachments and files."""

import re
from collections.abc import Iterator

from . import markup

NO_TEXT = "(no text; open it in Slack)"
# The fields that Slack shows, in order. A kind of block that is new to us is read through them too.
SHOWN = (
    "pretext", "author_name", "title", "title_link", "subtitle", "label", "text", "body", "description",
    "fields", "elements", "element", "accessory", "details", "output", "child_blocks", "blocks",
    "message_blocks", "message", "attachments", "alt_text", "url", "title_url", "actions", "footer",
)  # fmt: skip
# The parts of rich text whose elements run on in one line.
RUNS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
# Its elements that stand for something, in the markup that `text` would have.
REFERENCES = {
    "user": ("user_id", "<@{}>"),
    "channel": ("channel_id", "<#{}>"),
    "usergroup": ("usergroup_id", "<!subteam^{}>"),
    "broadcast": ("range", "<!{}>"),
    "emoji": ("name", ":{}:"),
}


def text_of(message: dict[str, object]) -> str:
    """All that it says. A block that only repeats `text`, as in whatever a person types, is left out."""
    text = markup.from_slack(_field(message, "text"))
    said = _words(text)
    blocks = [
        shown for shown in map(_joined, _objects(message, "blocks")) if not text or _words(shown) - said
    ]
    attached = map(_attachment, _objects(message, "attachments"))
    files = map(_file, _objects(message, "files"))
    return "\n".join(filter(None, [text, *blocks, *attached, *files])) or NO_TEXT


def _attachment(attachment: dict[str, object]) -> str:
    return _joined(attachment) or markup.from_slack(_field(attachment, "fallback", "image_url"))


def _file(file: dict[str, object]) -> str:
    """Its name, and the text that Slack gives of a snippet or an email."""
    return f"(file: {_field(file, 'name', 'title', 'id')})\n{_field(file, 'plain_text', 'preview')}".strip()


def _joined(part: object, separator: str = "\n") -> str:
    return separator.join(filter(None, _lines(part)))


def _lines(part: object) -> Iterator[str]:
    if isinstance(part, str):
        yield markup.from_slack(part)
    elif isinstance(part, list):
        for item in part:
            yield from _lines(item)
    elif isinstance(part, dict) and part.get("type") in RUNS:
        yield "".join(map(_inline, _objects(part, "elements"))).rstrip("\n")
    elif isinstance(part, dict):
        for name in SHOWN:
            yield from _lines(part.get(name))
        # An attachment's field has a value to show. A button's is for its app.
        if "type" not in part and "title" in part:
            yield from _lines(part.get("value"))
        if isinstance(rows := part.get("rows"), list):
            yield from (_joined(row, " | ") for row in rows)


def _inline(element: dict[str, object]) -> str:
    """One element of rich text, in which Slack escapes nothing."""
    if reference := REFERENCES.get(_field(element, "type")):
        return reference[1].format(_field(element, reference[0]))
    text, url = _field(element, "text", "fallback"), _field(element, "url")
    if not url:
        return text
    return f"<{url}|{text}>" if text else f"<{url}>"


def _field(part: dict[str, object], *names: str) -> str:
    """The first of those fields that holds text."""
    return next((value for value in map(part.get, names) if value and isinstance(value, str)), "")


def _objects(part: dict[str, object], name: str) -> list[dict[str, object]]:
    items = part.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text))
