"""Reading the terminal UI of a client that can be woken only by typing into it."""

import re

from hub_checks.adapters import hosts

BUSY = re.compile(r"esc (?:to )?(?:cancel|interrupt)|[\u2801-\u28ff]")
DIALOG = re.compile("[╭│╰]")
LAST_LINES = 16


def can_read_prompt(host: str) -> bool:
    return bool(hosts.named(host).empty_prompt)


def has_empty_prompt(host: str, screen: str) -> bool:
    """Whether `tmux capture-pane -p` shows an input box with no draft, dialog or running turn."""
    found = _at_the_end(hosts.named(host).empty_prompt, screen)
    return (
        found is not None
        and not BUSY.search(found["status"])
        and not DIALOG.search(found[0].partition("\n")[2])
    )


def is_retrying(host: str, screen: str) -> bool:
    """Whether a running turn's status line says that the client repeats a failed request."""
    pattern = hosts.named(host).retry_status
    return bool(pattern and _at_the_end(rf"^ *[\u2801-\u28ff] .*(?:{pattern})", screen))


def has_unreported_dialog(host: str, screen: str) -> bool:
    """Whether the screen shows a dialog of which no hook tells."""
    return _at_the_end(hosts.named(host).unreported_dialog, screen) is not None


def key_to_end_failed_turn(host: str, screen: str) -> str:
    """The key that leaves a dialog about a failed request, and chooses no other model or plan."""
    found = _at_the_end(hosts.named(host).error_dialog, screen)
    return found[1] if found else ""


def _at_the_end(pattern: str, screen: str) -> re.Match[str] | None:
    """Search the last lines. The pattern must end the screen, since the conversation may quote anything."""
    end = "\n".join(line.rstrip() for line in screen.rstrip().split("\n")[-LAST_LINES:])
    return re.search(pattern, end, re.MULTILINE) if pattern else None
