"""Past sessions as the real clients write them: with a subagent, resumed and forked."""

import pytest
from support.bare_hubs import bare_hub
from support.model import tool
from support.shell import git, run

from hub_checks.adapters.hosts import history
from hub_checks.adapters.hosts.steps import Skipped
from hub_checks.base.hub import Hub

LOOK = {"description": "Look", "prompt": "Look"}
SUBAGENT = {
    "claude": tool("Agent", **LOOK, subagent_type="general-purpose"),
    "codex": {"namespace": "multi_agent_v1", **tool("spawn_agent", message="Look", fork_context=True)},
    "gemini": tool("invoke_agent", agent_name="generalist", prompt="Look"),
    "copilot": tool("task", **LOOK, name="look", agent_type="general-purpose", mode="sync"),
    "opencode": tool("task", **LOOK, subagent_type="general"),
}
RESUME = {"gemini": "--resume=latest"}
FORK = {"claude": "--fork-session", "opencode": "--fork"}


@pytest.mark.parametrize(
    "host", ["claude", *(pytest.param(name, marks=pytest.mark.long) for name in list(SUBAGENT)[1:])]
)
def test_every_step_is_found_once(request, host, tmp_path):
    client, hub, repo = (
        request.getfixturevalue(host),
        Hub(str(bare_hub(tmp_path / "hub"))),
        tmp_path.resolve() / "my_repo",
    )
    git(tmp_path, "init", repo)
    client.trust(repo)
    path = repo / "a.py"
    client.model.steps = [
        client.write_file(path, "one = 1\ntwo = 2\n"),
        client.edit_file(path, "two = 2", "two = 22"),
        client.edit_file(path, "absent", "never"),
        client.shell("echo boom >&2; exit 3"),
        client.shell("echo '[main 1a2b3c4] Add a'"),
        SUBAGENT[host],
        # Whichever of the two asks first, the parent outlasts the subagent's first step.
        [client.shell("sleep 1")] * 2,
        [tool("complete_task", result={"response": "Seen"})] if host == "gemini" else [],
    ]
    client.run(repo, "first prompt")
    [first] = history.past_sessions(hub, lambda directory: True)
    client.model.steps = ["Second answer."]
    if host == "codex":
        run(host, *client.headless("resume"), first.id, "second prompt", cwd=repo)
        run(host, *client.headless("fork"), first.id, "third prompt", cwd=repo)
    else:
        client.run(repo, "second prompt", RESUME.get(host, "--continue"))
        if host in FORK:
            client.run(repo, "third prompt", "--continue", FORK[host])

    assert not list(history.past_sessions(hub, lambda directory: directory != str(repo)))
    sessions = list(history.past_sessions(hub, lambda directory: directory == str(repo)))
    assert len(sessions) == (2 if host in (*FORK, "codex") else 1)
    resumed = history.locate(hub, host, first.id, first.files[0])
    assert resumed in sessions
    assert resumed.signature != first.signature
    skipped = Skipped()
    steps = {step.id: step for session in sessions for step in history.steps(session, skipped)}.values()
    prompts = [step.text for step in sorted(steps, key=lambda step: step.time) if step.kind == "prompt"]
    assert prompts == ["first prompt", "second prompt", "third prompt"][: len(sessions) + 1]
    assert [
        (step.path, step.added.strip(), step.removed.strip()) for step in steps if step.kind == "edit"
    ] == [
        (str(path), "one = 1\ntwo = 2", ""),
        (str(path), "two = 22", "two = 2"),
    ]
    commands = [(step.failed, step.commits) for step in steps if step.text.startswith("echo")]
    assert commands == [(True, ()), (False, ("1a2b3c4 Add a",))]
    assert sum(step.kind == "error" and "boom" in step.text for step in steps) == 1
    assert sum(step.text == "Second answer." for step in steps) == 1
    assert any(step.by_subagent for step in steps)
    assert not skipped.total
