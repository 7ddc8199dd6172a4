"""A person at a terminal: a tmux pane, whose server has no test runner or agent above it."""

import shlex

from .shell import run, wait_for


def type_at_terminal(tmux, directory, argv, answer=None, before_answer=None, seconds=30):
    """Returns the screen's text, which ends with `exit N`."""
    command = f"{shlex.join(map(str, argv))}; echo exit $?; sleep 60"
    run("tmux", "new-session", "-d", "-s", "person", "-x", "200", "-c", directory, "sh", "-c", command)

    def screen():
        return tmux("capture-pane", "-p", "-J", "-S", "-", "-t", "person").strip()

    def has_ended():
        return screen().rpartition("\n")[2].startswith("exit ")

    wait_for(lambda: "Type yes" in screen() or has_ended(), seconds)
    if not has_ended():
        if before_answer:
            before_answer()
        tmux("send-keys", "-t", "person", answer, "Enter")
    wait_for(has_ended, seconds)
    text = screen()
    tmux("kill-session", "-t", "person")
    wait_for(lambda: not tmux("list-sessions"))
    return text
