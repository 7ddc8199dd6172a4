"""docs/tutorial.md, typed into a terminal. A `text` block holds lines that its commands must print."""

import re
from importlib.util import find_spec

import pytest
from support.pane import Pane
from support.shell import PROJECT, git, script, wait_for, write

STEP = re.compile(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def talk(pane, claude, steps):
    """Returns what the model saw last."""
    claude.model.steps = [*steps, "That is all."]
    pane.wait_for(claude.ui_ready)
    pane.say("Please go on")
    pane.wait_for("That is all.")
    pane.say("/exit")
    return claude.model.saw()


@pytest.mark.long
def test_the_tutorial_works_as_written(claude, tmux, template, home, on_path, tmp_path):
    hub, shop = home / "hub-tutorial/acme", home / "hub-tutorial/shop"
    (on_path / "claude").unlink()
    script(on_path / "claude", f'exec {claude.install()} "$@" {" ".join(claude.ui_args)} --allowedTools Bash')
    for directory in (hub, shop):
        claude.trust(directory)
    pane = Pane.start(tmux, template, "bash", "--norc", "-e")
    tmux("set-option", "remain-on-exit", "on")
    steps = STEP.findall((PROJECT / "docs/tutorial.md").read_text())
    assert sum(bool(expected) for _, expected in steps) > 5
    for number, (commands, expected) in enumerate(steps):
        pane.press(f"clear; . {write(tmp_path / 'step', commands)}; echo step {number} is $((1))", "Enter")
        if "work hub" in commands:
            assert "Take 10 off orders over 100" in talk(pane, claude, [])
        elif "work shop" in commands:
            change = claude.shell("git commit --allow-empty -qm 'A small change'")
            assert "newer than" in talk(pane, claude, [change, "Finished."])
        elif "bin/new" in commands:
            pane.wait_for("Connect it?")
            pane.press("Enter")
        elif "brain search" in commands and not find_spec("onnxruntime"):
            expected = "by keyword only"
        done = f"step {number} is 1"
        wait_for(lambda done=done: re.search(f"{done}|Pane is dead", pane.screen()), 300)
        screen = tmux("capture-pane", "-p", "-J", "-S", "-")
        assert [line for line in [*expected.splitlines(), done] if line not in screen] == [], screen
        tmux("clear-history")
    assert git(shop, "log", "-1", "--format=%s", "main") == "Give the discount only over 100"
    assert "A small change" in git(home / "hub-tutorial/remote.git", "log", "-p", "--", "journal")
