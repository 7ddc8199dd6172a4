"""What the person typed, out of all that Claude Code records in their name."""

import re

# Claude Code's own tags have a dash or an underscore in their names, which HTML's do not.
WRAPPED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)(?: [^<>\n]*)?>")
NOTICES = (
    "[Request interrupted by user",
    "Caveat: The messages below",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)


def typed(texts: list[str]) -> str:
    return "\n".join(filter(None, map(_typed, texts)))


def _typed(text: str) -> str:
    text = text.strip()
    # A skill or a custom command. Built-in commands, which ask nothing of the agent, start with their name.
    if text.startswith("<command-message>"):
        return f"{_between(text, 'command-name')} {_between(text, 'command-args')}".strip()
    while (tag := WRAPPED.match(text)) and f"</{tag[1]}>" in text:
        text = text.partition(f"</{tag[1]}>")[2].lstrip()
    return "" if text.startswith(NOTICES) else text.partition("<system-reminder>")[0].rstrip()


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
