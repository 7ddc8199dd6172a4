"""The hook is told of commands and runs none. Shims run only against this test's own folders."""

import json
import os
import time

import pytest
from support.hubs import APP
from support.shell import git, run, script, write

from hub_checks.base.hub import Hub
from hub_checks.features.guard import shim_calls
from hub_checks.model.sessions import seats

BYPASS = {"AGENT_BYPASS": "1"}


def test_a_denial_says_why_and_what_to_do_and_follows_the_repos_state(call, checkout):
    assert call("git reset --hard") == ("", "")
    write(checkout / "README.md", "unsaved")
    decision, reason = call("git reset --hard")
    assert decision == "deny"
    assert "uncommitted work in README.md" in reason
    assert "git stash" in reason


def test_an_everyday_command_loads_no_parser(hub):
    python = [hub / ".local/venv/bin/python", "-I", "-S", "-X", "importtime", hub / ".hub/run.py"]
    payload = json.dumps(
        {"tool_name": "Bash", "tool_input": {"command": "git status && npm test 2>&1 | tail"}}
    )
    hub.session(APP, "unknown").start()
    imports = run(*python, "hook", "claude", "PreToolUse", APP, stdin=payload).stderr
    assert "guard.everyday" in imports
    assert not any(name in imports for name in ("guard.syntax", "tree_sitter", "subprocess", "typing"))


def test_a_host_that_cannot_ask_refuses_and_queues(call, hub):
    assert call("terraform destroy")[0] == "ask"
    assert "Nothing is waiting" in hub.run("approvals").stdout
    assert call("terraform destroy", host=("codex", "PreToolUse"))[0] == "deny"
    assert "run terraform destroy" in hub.run("approvals").stdout


def test_the_main_session_leaves_client_code_to_its_subagents(call, hub, checkout, home):
    git(checkout, "worktree", "add", "--detach", home / "linked")
    for place in (checkout, home / "linked"):
        assert call({"file_path": str(place / "a.py")}, "Write", folder=None)[0] == "deny"
    for command in ("git commit -m x", "echo x > a.py"):
        assert "main session" in call(command, folder=None)[1]
        assert call(command, folder=None, agent_id="a1") == ("", "")
    assert call("git log > /dev/null", folder=None) == ("", "")
    assert call({"file_path": str(hub / APP / "STATE.md")}, "Write", folder=None) == ("", "")


def test_edits_to_the_hubs_records_and_rules(call, hub):
    for name in (".secrets-allow", "ledger/a.tsv", ".git/hub/approvals/a-1"):
        assert call({"file_path": str(hub / name)}, "Write")[0] == "deny"
    edit = {"file_path": str(hub / "hub.yml")}
    assert call(edit | {"old_string": "allow: []", "new_string": "allow: ['*']"}, "Edit")[0] == "ask"
    assert call(edit | {"old_string": "tools: []", "new_string": "tools: [jq]"}, "Edit") == ("", "")
    assert call(edit | {"old_string": "tools: []", "new_string": "tools:\n  - task"}, "Edit") == ("", "")
    assert call(edit | {"content": "format: 1\n"}, "Write")[0] == "ask"


def test_a_teams_worktree_among_the_records_is_ordinary_code(call, hub, checkout):
    git(checkout, "worktree", "add", "--detach", place := hub / ".git/hub/teams/one/worker")
    assert call("echo x > a.py; rm -rf build; git commit -nam x", cwd=str(place)) == ("", "")
    assert call("echo x > ../manifest.json", cwd=str(place))[0] == "deny"


@pytest.mark.long
def test_a_call_that_a_hanging_git_keeps_from_being_judged_is_denied(call, hub, tmp_path):
    limits = hub / ".hub/hub_checks/features/guard/deadline.py"
    write(limits, limits.read_text().replace("6, 5, 3", "1, 1, 1"))
    script(tmp_path / "slow/git", 'case "$*" in *quotePath*|*rev-parse*) exec sleep 30 ;; esac')
    env, start = {"PATH": f"{tmp_path}/slow:{os.environ['PATH']}"}, time.monotonic()
    for command, mode in (("git reset --hard", {}), ("git reset --hard", BYPASS), ("npm publish", BYPASS)):
        decision, reason = call(command, env=env | mode)
        assert (decision, "no answer in 1 s" in reason) == ("deny", True)
    assert time.monotonic() - start < 20


@pytest.mark.parametrize(
    "words",
    ["rm -rf /", "rm -rf /bin /boot /etc", "find / -delete", "rsync -a --delete empty/ /", "rm -r docs src"],
)
def test_what_a_shim_decides(situation, words, world):
    if "docs" in words:
        words += " README.md build draft.py"
    assert "would delete" in str(shim_calls.judge(situation.hub, words.split(), situation.cwd))


def test_shims_stop_what_shows_at_run_time_and_pass_the_rest(hub, first_hub, checkout, tmp_path):
    """Behind them stand programs that only print. Another hub's shims and a wrapper lie in between."""
    for name in ("rm", "find", "rsync"):
        script(tmp_path / "real" / name, f'echo real {name} "$@"')
    script(tmp_path / "wrapper/rm", 'PATH="${PATH#*/wrapper:}" exec rm "$@"')
    folders = [
        hub / ".hub/shims",
        first_hub / ".hub/shims",
        tmp_path / "wrapper",
        hub / ".hub/shims",
        tmp_path / "real",
    ]
    env = {"PATH": os.pathsep.join(map(str, folders)), "TARGET": checkout}

    def shell(line, code):
        result = run("/bin/sh", "-c", line, cwd=checkout, env=env, code=code, timeout=20)
        return result.stdout + result.stderr

    for line in ('rm -fr "$TARGET/"', 'find "$TARGET" -exec rm {} +', 'rsync -a --delete x/ "$TARGET"'):
        assert "is a checkout" in (printed := shell(line, 1))
        assert "real" not in printed.replace(str(tmp_path), "")
    assert shell('rm -rf node_modules "a b"; rm -- -r; find . -name x', 0).splitlines() == [
        "real rm -rf node_modules a b",
        "real rm -- -r",
        "real find . -name x",
    ]
    assert hub.doctor("-k", "guard_works")["guard_works"]["status"] == "passed"


def test_a_shim_that_is_also_last_in_path_finds_the_real_program(hub, tmp_path):
    real = script(tmp_path / "real/rm", 'echo "real $1"').parent
    path = f"{hub / '.hub/shims'}:{real}:{hub / '.hub/shims'}"
    assert run("/bin/sh", "-c", "rm nothing", env={"PATH": path}).stdout == "real nothing\n"


def test_the_hook_knows_a_team_agents_target_branch(hub, checkout, call):
    seats.put(Hub(str(hub.root)), "worker1-abc123", APP, "", str(checkout), ["main"])
    assert call("git merge spike") == ("", "")
    assert "only a landing moves main" in call("git merge spike", env={"AGENT_MEMBER": "worker1-abc123"})[1]
