"""Reading the terminal UI of a client that can be woken only by typing into it."""

import re

# Each must end the screen, since the conversation above may quote anything.
EMPTY_PROMPTS = {
    # The placeholder shows only while the box is empty; `*` is the prompt of the mode that approves all.
    "gemini": re.compile(
        r"^(?P<status>.*)\n─{20,}\n(?:.*\n){0,8} [>*] {2,}Type your message or @path/to/file(?:\n.*){0,4}\Z",
        re.MULTILINE,
    ),
    # The hint for commands shows only while the box is empty and no turn runs. True colour changes the box.
    "copilot": re.compile(
        r"^(?:─{20,}\n❯\n─{20,}|╻▄{20,}\n┃\n╹▀{20,})\n(?P<status>.* / commands.*(?:\n.*){0,2})\Z",
        re.MULTILINE,
    ),
}
BUSY = re.compile(r"esc (?:to )?(?:cancel|interrupt)|[\u2801-\u28ff]")
DIALOG = re.compile("[╭│╰]")
# No hook tells of Gemini's own dialogs, such as those about its quota or about trusting the hub.
GEMINI_CHOICE = re.compile(r"^ *│ +● +\d\. .*\n(?: *│.*\n)* *╰─+╯(?:\n.*){0,3}\Z", re.MULTILINE)
LAST_LINES = 16


def has_empty_prompt(host: str, screen: str) -> bool:
    """Whether `tmux capture-pane -p` shows an input box with no draft, dialog or running turn."""
    if host not in EMPTY_PROMPTS:
        return False
    found = EMPTY_PROMPTS[host].search(_end_of(screen))
    return (
        found is not None
        and not BUSY.search(found["status"])
        and not DIALOG.search(found[0].partition("\n")[2])
    )


def has_gemini_dialog(screen: str) -> bool:
    return bool(GEMINI_CHOICE.search(_end_of(screen)))


def _end_of(screen: str) -> str:
    return "\n".join(line.rstrip() for line in screen.rstrip().split("\n")[-LAST_LINES:])
