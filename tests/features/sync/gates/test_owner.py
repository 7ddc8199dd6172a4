"""Only a person can allow a flagged value."""

import hashlib
import re
import shutil
import sys

import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import commit, run, write
from support.terminal import type_at_terminal

NOTE = f"{APP}/note.md"


@pytest.fixture
def allow(hub):
    write(hub / NOTE, f"The sample is {token(1)}\n")
    return [hub / "bin/hub", "allow", f"{NOTE}:1"]


@pytest.mark.long
def test_the_owner_allows_that_value_and_no_other(hub, other, allow, tmux):
    assert f"bin/hub allow {NOTE}:1" in hub.sync("refused", 1)
    screen = type_at_terminal(tmux, hub.root, allow, "yes")
    assert screen.endswith("exit 0")
    assert token(1) not in screen + (hub / ".secrets-allow").read_text()
    hub.sync()
    assert "Masked" not in hub.run("journal", APP, token(1)).stdout
    write(hub / NOTE, f"{token(1)}\n{token(2)}\n")
    assert f"{NOTE}:2 holds" in hub.sync("refused", 1)

    assert "wait for the owner" in other.sync()
    other.run("scan", NOTE, code=1)
    assert type_at_terminal(tmux, other.root, ["bin/sync", "--accept"], "yes").endswith("exit 0")
    other.run("scan", NOTE)


def test_anything_but_yes_changes_nothing(hub, allow, tmux):
    assert type_at_terminal(tmux, hub.root, allow, "y").endswith("exit 1")
    assert not (hub / ".secrets-allow").exists()


def test_without_a_terminal_it_refuses(hub, allow, tmux):
    assert "only the owner" in run(*allow, cwd=hub.root, stdin="yes\n", code=1).stderr
    assert "there is no terminal" in type_at_terminal(
        tmux, hub.root, ["sh", "-c", 'echo yes | "$@"', "-", *allow]
    )


@pytest.mark.parametrize("client", ["claude", "codex", "muse-bin-1.4.2", "share/claude/versions/2.1.358"])
def test_a_terminal_under_an_agent_client_is_refused(hub, allow, tmux, tmp_path, client):
    (tmp_path / client).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("/bin/sh", tmp_path / client)
    screen = type_at_terminal(tmux, hub.root, [tmp_path / client, "-c", '"$@"; exit $?', "-", *allow], "yes")
    assert "is running this command" in screen


def test_a_client_that_is_a_script_or_left_its_variables_is_refused(hub, allow, tmux, tmp_path):
    gemini = write(tmp_path / "gemini", "import subprocess, sys\nsys.exit(subprocess.call(sys.argv[1:]))")
    assert "gemini is running" in type_at_terminal(tmux, hub.root, [sys.executable, gemini, *allow], "yes")
    assert "CLAUDECODE says" in type_at_terminal(tmux, hub.root, ["env", "CLAUDECODE=1", *allow], "yes")


def test_an_agent_cannot_unblock_itself_by_writing_the_list(hub, remote, allow):
    write(hub / ".secrets-allow", hashlib.sha256(token(1).encode()).hexdigest() + "\n")
    for _ in range(2):
        details = hub.sync("refused", 1)
        assert f"{NOTE}:1 holds a secret" in details
        assert "a line that the owner did not add" in details
        commit(hub.root)


def test_a_value_in_a_commit_message_can_be_allowed(hub, remote, tmux):
    commit(hub.root, f"Document the sample {token(1)}")
    place = re.search(r"allow (\w+:\d+)", run("git", "push", cwd=hub.root, code=1).stdout)[1]
    assert type_at_terminal(tmux, hub.root, ["bin/hub", "allow", place], "yes").endswith("exit 0")
    hub.git("push")


@pytest.mark.long
def test_allowances_of_two_clones_add_up_and_move_to_a_new_remote(hub, other, tmux, tmp_path):
    for seed, each in enumerate((hub, other)):
        write(each / APP / f"{seed}.md", f"{token(seed)}\n")
        type_at_terminal(tmux, each.root, ["bin/hub", "allow", f"{APP}/{seed}.md:1"], "yes")
        each.sync()
    assert "masked" not in type_at_terminal(tmux, other.root, ["bin/sync", "--accept"], "yes")
    other.run("gates")
    run("git", "init", "--bare", tmp_path / "new.git")
    other.git("remote", "set-url", "origin", tmp_path / "new.git")
    assert "rebuilt" not in other.sync()
