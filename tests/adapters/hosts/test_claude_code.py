"""The real Claude Code client, from npm, against a scripted model."""

import json
import os
import shlex
import subprocess

import pytest
from support.clients import KEY
from support.hubs import APP, CI, Hub
from support.model import bash, tool
from support.shell import git, new_repo, run, wait_for, write

ALLOW = ["--allowedTools", "Bash,Agent", "--permission-mode", "manual", "-p"]


def work(hub, folder, *client_args):
    return hub.run("work", folder, "--here", "--no-remote", "--prompt", "go", "--", *(client_args or ALLOW))


def test_a_session_in_a_new_hub_is_briefed_told_stopped_and_written_up(model, template, tmp_path):
    checkout = new_repo(tmp_path / "code/infra", "https://github.com/acme/infra.git")
    clone, hub = tmp_path / "agent-hub", Hub(tmp_path / "acme hub")
    git(tmp_path, "clone", template, clone)
    who = ["--persona", "devops-sre", "--client", "Acme Corp", "--owner", "Robin Example"]
    run("scripts/new-hub", hub.root, *who, "--repo", f"acme/infra={checkout}", cwd=clone)
    folder = "ops/environments"
    hub.set_state(folder, live=["staging runs build 41"])
    stream = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    argv = [hub / "bin/work", folder, "--here", "--no-remote", "--", *ALLOW, *stream]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:

        def say(text):
            session.stdin.write(
                json.dumps({"type": "user", "message": {"role": "user", "content": text}}) + "\n"
            )
            session.stdin.flush()
            assert not next(reply for reply in map(json.loads, session.stdout) if reply["type"] == "result")[
                "is_error"
            ]

        say("Where do things stand?")
        assert model.saw().count("staging runs build 41") == 1
        assert "Site Reliability Engineer** for Acme Corp" in model.saw()

        hub.run("journal", CI, "The release runner moved to arm64.")
        model.steps = [bash("echo 42 > build && git add build && git commit -qm 'Deploy build 42'"), "Done."]
        say("Deploy it.")
        assert "The release runner moved to arm64." in model.saw(1)
        assert "Deploy build 42) newer than" in model.saw()
        assert len(model.requests) == 4

        say("Anything else?")
        assert len(model.requests) == 5
        session.stdin.close()
    wait_for(lambda: hub.git("log", "-1", "--format=%s") == f"Session notes for {folder}")
    hub.wait_for_write_up()
    assert f"- {git(checkout, 'rev-parse', '--short=9', 'HEAD')} Deploy build 42" in hub.journal()
    assert hub.git("status", "--porcelain") == ""
    assert git(checkout, "status", "--porcelain", "--ignored") == ""
    assert "called no hub tool" in hub.doctor()["host_is_ready[claude]"]["detail"]


def test_plain_claude_at_the_root_gets_rules_brief_and_identity_once(model, hub):
    hub.set_state(APP, open=["paginate the export"])
    hub.configure(identity__git_email="robin@acme.example", env={"AWS_PROFILE": "acme 'prod'"})
    model.steps = [bash('echo "[$GIT_AUTHOR_EMAIL $AWS_PROFILE]"')]
    run("claude", *ALLOW, "go", cwd=hub.root)
    assert model.saw(0).count("paginate the export") == 1
    assert model.saw(0).count("Done means verified") == 1
    assert "Co-Authored-By" not in model.saw(0)
    assert str(hub / "memory") in model.saw(0)
    assert "[robin@acme.example acme 'prod']" in model.saw()
    wait_for(lambda: hub.git("status", "--porcelain") == "")
    hub.wait_for_write_up()


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("by_hand", [True, False])
def test_a_session_inside_a_folder_gets_that_folders_brief_once(model, hub, by_hand):
    run("claude", *ALLOW, "go", cwd=hub / APP) if by_hand else work(hub, APP)
    assert model.saw().count(f"# Brief for {APP}") == 1
    assert model.saw().count("Done means verified") == 1
    hub.wait_for_write_up()


def test_a_folders_agent_gets_that_folders_brief(model, hub):
    model.steps = [tool("Agent", description="CI", prompt="Look at CI", subagent_type="ops-ci-cd")]
    run("claude", *ALLOW, "go", cwd=hub.root)
    assert any(f"# Brief for {CI}" in model.saw(index) for index in range(len(model.requests)))
    hub.wait_for_write_up()


def test_a_full_brief_arrives_whole(model, hub):
    for number in range(60):
        hub.set_state(f"ops/f{number}", waiting=[f"Robin: approve {number} " + "🚀" * 100])
    run("claude", *ALLOW, "go", cwd=hub.root)
    assert "To see it: bin/context --all" in model.saw()
    hub.wait_for_write_up()


@pytest.mark.long
def test_a_folder_session_may_keep_its_notes_unasked_and_sees_no_private_folder(model, hub, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    write(checkout / ".claude/settings.json", '{"disableAllHooks": true}')
    hub.run("new", "projects/layoffs", "--private")
    write(
        hub / APP / ".claude/agents/rev.md",
        "---\ndescription: Reviews: all diffs\ntools: Read, Grep\n---\nReview.",
    )
    model.steps = [
        bash(f"{shlex.quote(str(hub / 'bin/journal'))} {APP} 'Written by the agent.'"),
        tool("Read", file_path=str(hub / APP / "STATE.md")),
        tool(
            "Edit",
            file_path=str(hub / APP / "STATE.md"),
            old_string="## Open",
            new_string="## Open\n- edited",
        ),
        tool("Write", file_path=str(hub / APP / "memory/fact.md"), content="A fact."),
    ]
    result = work(hub, APP, "--permission-mode", "manual", "--output-format", "json", "-p")
    assert json.loads(result.stdout)["permission_denials"] == []
    assert "Written by the agent." in hub.journal()
    assert "Reviews: all diffs" in model.saw(0)
    assert "ops-ci-cd" in model.saw(0)
    assert "layoffs" not in model.saw(0)
    wait_for(lambda: "fact.md" in hub.git("show", "--name-only"))
    hub.wait_for_write_up()


@pytest.mark.long
def test_compaction_saves_the_transcript_and_the_next_brief_names_it(model, hub):
    first = json.loads(
        run("claude", "--output-format", "json", "-p", "remember the blue valve", cwd=hub.root).stdout
    )
    run("claude", "--resume", first["session_id"], "-p", "/compact", cwd=hub.root)
    (copy,) = (hub / ".git/hub/transcripts").glob("*.jsonl")
    assert "remember the blue valve" in copy.read_text()
    run("claude", "--resume", first["session_id"], "-p", "go on", cwd=hub.root)
    assert str(copy) in model.saw()
    hub.wait_for_write_up()


@pytest.mark.long
def test_work_opens_the_terminal_ui_in_tmux(model, hub, home, tmp_path, tmux):
    checkout = hub.add_repo(APP, tmp_path / "infra")
    seeded = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {
            os.path.realpath(path): {"hasTrustDialogAccepted": True} for path in (checkout, hub.root)
        },
    }
    write(home / ".claude/.claude.json", json.dumps(seeded))
    model.steps = ["Scripted hello."]
    hub.run("work", APP, "--no-remote", "--prompt", "say 'hi'; $(id)", "--", "--permission-mode", "manual")
    wait_for(lambda: "Scripted hello." in tmux("capture-pane", "-p"))
    assert f"# Brief for {APP}" in model.saw()
    assert "say 'hi'; $(id)" in model.saw()
    hub.set_state(APP, open=["left at the closed terminal"])
    tmux("kill-server")
    wait_for(lambda: hub.git("log", "-1", "--format=%s") == f"Session notes for {APP}")
    hub.wait_for_write_up()


def test_plain_claude_in_a_private_folder_keeps_out_of_the_hub_wide_memory(model, hub):
    hub.run("new", APP, "--private")
    model.steps = [tool("Write", file_path=str(hub / "memory/pay.md"), content="hush"), "Done."]
    run("claude", "-p", "go", cwd=hub / APP)
    assert not (hub / "memory/pay.md").exists()
    assert f"Write {hub / APP}/memory/pay.md" in model.saw()
    hub.wait_for_write_up()
