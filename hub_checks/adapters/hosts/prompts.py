"""What the person typed, out of all that a host records in their name."""

import re

from .dialect import FROM_THE_HUB

TAG = re.compile(r"\s*<([a-z][\w-]{0,60})(?: [^<>\n]{0,500})?>")
# What hosts put before the person's words. People use tags too, so these are known by name.
HOSTS_TAG = re.compile(r"(?:system|hook|ide|command|local-command|bash)[-_].*|task-.*|skill|teammate-message")


def typed(texts: list[str], notices: tuple[str, ...] = ()) -> str:
    """The person's part of a message's texts. One that starts with any of `notices` is the host's."""
    own = map(_without_tags, texts)
    return "\n".join(text for text in own if text and not text.startswith((FROM_THE_HUB, *notices)))


def is_notice(text: str) -> bool:
    """Whether it is all the host's, as when a prompt hook is told that a task has finished."""
    return bool((tag := TAG.match(text)) and HOSTS_TAG.fullmatch(tag[1])) and not typed([text])


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _without_tags(text: str) -> str:
    text, start = text.strip(), 0
    while (tag := TAG.match(text, start)) and (end := text.find(f"</{tag[1]}>", start)) >= 0:
        end += len(f"</{tag[1]}>")
        # A text that is one element, with a name that HTML would not have, is some new notice.
        is_new_notice = end == len(text) and not tag[1].isalnum()
        if not is_new_notice and not HOSTS_TAG.fullmatch(tag[1]):
            break
        start = end
    return text[start:].partition("\n<system-reminder>")[0].strip()
