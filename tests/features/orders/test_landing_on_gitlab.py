import pytest
from support.shell import git
from support.terminal import type_at_terminal

pytest_plugins = ["support.forges"]


@pytest.mark.long
def test_an_order_becomes_a_draft_merge_request_and_lands_with_it(job, hub, on_gitlab, home, tmux):
    repo, pushed_to = on_gitlab.repo("infra"), home / "infra.git"
    git(home, "init", "--bare", pushed_to)
    git(home, "config", "--global", f"url.{pushed_to}.insteadOf", repo.remote)
    git(job.repo, "remote", "set-url", "origin", repo.remote)
    git(job.repo, "push", "-u", "origin", "main")
    order, work = job.verified()
    repo.tips["a"], repo.files[work], repo.parents[work] = work, {}, None

    approval = job.order("land", order, "--pr")["approval"]
    assert not repo.merge_requests
    assert "merge_requests/1" in type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    pull = repo.merge_requests[1]
    assert (pull["draft"], git(pushed_to, "rev-parse", pull["source_branch"])) == (True, work)
    assert "5 passed, 0 failed" in pull["description"]

    repo.merge(1, "squash")
    on_gitlab.server.trouble = lambda *_: (503, {}, {})
    assert "503" in job.order("land", order, code=3)
    assert job.state() == "proposed"
    on_gitlab.server.trouble = lambda *_: None
    assert job.order("land", order)["state"] == "landed"
