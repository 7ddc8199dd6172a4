"""Code from another clone waits for the owner, while notes keep flowing."""

import os
import time

import pytest
from support.hubs import APP, CI
from support.shell import commit, contents, git, replace, script, write
from support.terminal import type_at_terminal

from hub_checks.features.sync.kinds import is_note

ACCEPT = ["bin/sync", "--accept"]


@pytest.mark.parametrize(
    "path",
    [
        *("hub.yml", ".secrets-allow", ".bigfiles-allow", ".gitignore", "conftest.py", "bin/hub", "bin/a.md"),
        *(
            "AGENTS.md",
            "ops/x/CLAUDE.md",
            "ops/x/claude.local.md",
            "notes/GEMINI.md",
            "ops/x/AGENTS.override.md",
        ),
        *(".claude/agents/a.md", "ops/x/.claude/agents/a.md", ".hub/requirements.txt", ".github/a.md"),
        *("ops/x/monitors.d/a.md", "ops/x/run.sh", "checks/a.py", "repos/a.md", "ops/x/requirements.txt"),
    ],
)
def test_what_is_no_note(path):
    assert not is_note(path)


def test_what_is_a_note():
    assert all(
        map(
            is_note,
            ["ACCESS.md", "ops/x/STATE.md", "journal/a.md", "meetings/agents.txt", "memory/claude-tips.md"],
        )
    )
    assert not is_note("ops/x/a.md", None, ("120000", "link"))


@pytest.fixture
def changed(hub, other):
    """The other clone has pushed code, rules, a setting, a link and a note in one commit."""
    script(other / APP / "monitors.d/up.sh", "echo up \x1b[2K")
    replace(other / "AGENTS.md", "Reply briefly.", "Reply in verse.")
    other.configure(idle_days=3)
    (other / "templates/proposal.md").unlink()
    (other / APP / "link.md").symlink_to("STATE.md")
    other.set_state(APP, open=["came with the code"])
    other.sync()
    return contents(hub.root, "journal", "STATE.md")


@pytest.mark.long
def test_notes_flow_both_ways_and_the_change_is_never_reverted(hub, other, remote, changed):
    for turn in range(3):
        hub.set_state(CI, open=[f"ours {turn}"])
        assert "5 incoming file(s) wait" in hub.sync()
        commit(hub.root, "By hand")
        other.sync()
        assert (other / CI / "STATE.md").read_text().endswith(f"- ours {turn}\n")
        assert "CLASH" not in (hub / APP / "STATE.md").read_text()
        other.set_state(APP, open=[f"theirs {turn}"])
        other.sync()
    hub.sync()
    assert "theirs 2" in hub.context()
    assert "bin/sync --accept" in hub.context()
    assert contents(hub.root, "journal", "STATE.md") == changed
    assert hub.git("status", "--porcelain") == ""
    assert "Reply in verse." in git(remote, "show", "main:AGENTS.md")
    assert "Reply in verse." in (other / "AGENTS.md").read_text()
    hub.sync("nothing to sync")


@pytest.mark.long
def test_the_owner_sees_the_diff_and_gets_only_what_was_shown(hub, other, changed, tmux):
    assert "only the owner" in hub.run("sync", "--accept", stdin="yes\n", code=1).stderr
    assert type_at_terminal(tmux, hub.root, ACCEPT, "no").endswith("exit 1")
    assert contents(hub.root, "journal", "STATE.md") == changed

    def push_more():
        write(other / "checks/late.py", "unseen = True\n")
        other.sync()

    screen = type_at_terminal(tmux, hub.root, ACCEPT, "yes", before_answer=push_more)
    assert screen.endswith("exit 0")
    assert ("Reply in verse." in screen, "+echo up \\x1b[2K" in screen) == (True, True)
    assert os.access(hub / APP / "monitors.d/up.sh", os.X_OK)
    assert (hub / APP / "link.md").is_symlink()
    assert not (hub / "checks/late.py").exists()
    type_at_terminal(tmux, hub.root, ACCEPT, "yes")
    other.sync(None)
    assert hub.git("rev-parse", "HEAD") == other.git("rev-parse", "HEAD")
    assert hub.git("status", "--porcelain") == ""
    assert "--accept" not in hub.context()


@pytest.mark.long
@pytest.mark.parametrize("later", ["hub", "other"])
def test_of_two_updates_the_later_runtime_stands_whole(hub, other, remote, monkeypatch, later):
    for name, clone in {"hub": hub, "other": other}.items():
        replace(clone / ".copier-answers.yml", "_commit: ", f"_commit: {name} # ")
        for path in ("__init__.py", f"only_{name}.py"):
            write(clone / ".hub/hub_checks" / path, f"# {name}\n")
        clone.set_state(APP if clone is hub else CI, open=[f"from {name}"])
        with monkeypatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) - 60 * (name != later)} +0000")
            commit(clone.root)
    other.sync()
    hub.sync()
    winner = {"hub": hub, "other": other}[later]
    for path in (".hub", ".copier-answers.yml"):
        assert git(remote, "rev-parse", f"main:{path}") == winner.git("rev-parse", f"HEAD:{path}")
    assert "from other" in hub.context()
    assert "clash" not in git(remote, "ls-tree", "-r", "--name-only", "main", "clashes")


def test_a_note_is_not_written_through_a_link(hub, other, tmp_path):
    (tmp_path / "outside").mkdir()
    (hub / "meetings").symlink_to(tmp_path / "outside")
    write(other / "meetings/a.md", "A note.")
    other.sync()
    assert "keeps out the incoming meetings/a.md" in hub.sync("partial")
    assert not list((tmp_path / "outside").iterdir())


def test_nothing_is_exchanged_with_a_newer_format(hub, other, remote):
    replace(other / "hub.yml", "format: 1", "format: 2")
    other.set_state(APP, open=["in the new format"])
    commit(other.root)
    other.git("push", "--no-verify")
    hub.set_state(CI, open=["in the old format"])
    assert "newer format" in hub.sync("refused", 1)
    assert git(remote, "rev-parse", "main") == other.git("rev-parse", "HEAD")
    assert "new format" not in (hub / APP / "STATE.md").read_text()


@pytest.mark.long
def test_what_the_owner_purged_from_the_remote_is_not_sent_back(hub, other, remote, tmux):
    write(other / APP / "purged.md", "Should never have been written.\n")
    other.sync()
    hub.sync()
    other.git("reset", "--hard", "HEAD~")
    other.git("push", "--no-verify", "--force")
    hub.set_state(CI, open=["written since"])
    for _ in range(2):
        assert "history was rewritten" in hub.sync("refused", 1)
    assert "-Should never" in type_at_terminal(tmux, hub.root, ACCEPT, "yes")
    other.sync()
    assert "written since" in other.context()
    assert "purged.md" not in git(remote, "log", "--name-only")
    assert not (hub / APP / "purged.md").exists()
    assert hub.git("for-each-ref", "refs/rescue")
