"""An order from its issue to its landing in the short form, and what happens when its agent leaves."""

import json
import subprocess

import pytest
from support.hubs import APP
from support.shell import commit, git, wait_for

DOUBLE = {
    "src/calc/double.py": "def double(a):\n    return 2 * a\n",
    "tests/test_double.py": "from calc.double import double\n\n\ndef test_it():\n    assert double(4) == 8\n",
}


def needs_you(hub):
    return " ".join(
        item["text"] for item in json.loads(hub.run("status", "--json", code=None).stdout)["needs_you"]
    )


def test_a_title_is_enough_and_stop_sends_the_agent_back_once(job):
    job.id = job.order("new", APP, "--title", "Add doubling")["id"]
    agent, bystander = job.hub.session(APP), job.hub.session(APP, "two")
    agent.start()
    agent.run("order", "take", job.id)
    assert job.id not in str(bystander.stop())
    assert f"order done {job.id}" in agent.stop()["reason"]
    assert job.id not in str(agent.stop())
    assert (
        "is still here" in bystander.run("order", "done", job.id, "--commit", job.work(DOUBLE), code=1).stderr
    )

    git(job.repo, "switch", "-q", "work")
    (job.repo / "forgotten.py").touch()
    result = agent.run("order", "done", job.id, "--uncertain", "Floats")
    assert "Verified" in result.stdout
    assert "6 passed" in result.stdout
    assert "1 uncommitted" in result.stderr
    assert job.id not in str(agent.stop())
    assert f"{job.id} is verified and not landed" in needs_you(job.hub)
    assert "not landed" in job.hub.run("context", APP).stdout

    assert "is landed. It is not pushed." in job.hub.run("order", "land", "--all").stdout
    journal = "".join(path.read_text() for path in (job.hub / "journal").glob("2*.md"))
    assert all(words in journal for words in (f"Landed {job.id} on main", "Floats"))
    assert job.id not in needs_you(job.hub)


@pytest.mark.long
def test_an_ended_session_loses_its_order_until_it_is_resumed(job):
    job.issue(check="false")
    agent = job.hub.session(APP)
    agent.start()
    agent.run("order", "take", job.id)
    agent.end()
    assert f"{job.id} is stuck, as its session ended" in needs_you(job.hub)
    assert "is still yours" in agent.start("resume")
    wait_for(lambda: job.state() == "taken")
    agent.end()
    job.order("take", job.id)
    assert "is now taken by terminal" in agent.start("resume")


@pytest.mark.long
def test_another_clone_can_take_the_order_of_a_session_that_was_killed(job, other):
    job.issue(check="false")
    with subprocess.Popen(["sleep", "100"]) as client:
        agent = job.hub.session(APP, pid=client.pid)
        agent.start()
        agent.run("order", "take", job.id)
        client.kill()
    job.hub.sync()
    other.sync()
    assert json.loads(other.run("order", "take", job.id, "--json").stdout)["state"] == "taken"


@pytest.mark.long
def test_landing_looks_at_the_remotes_branch_and_goes_on_after_a_refusal(job, tmp_path):
    git(tmp_path, "clone", "-q", job.repo, tmp_path / "theirs")
    git(job.repo, "remote", "set-url", "origin", tmp_path / "theirs")
    git(job.repo, "fetch", "-q", "origin")
    orders = {}
    for name in ("a", "b"):
        orders[name] = job.issue(check=f"test -f {name}")
        job.order("done", job.id, "--commit", job.work({name: "yes"}, branch=name))
    commit(tmp_path / "theirs", "Theirs", {"c": "yes"})
    assert "origin/main is ahead, by 1 commit" in job.order("land", orders["a"], code=1)

    git(tmp_path / "theirs", "pull", "-q", "--no-rebase", "--no-edit", job.repo, "b")
    first, second = job.order("land", "--all")
    assert (first["state"], second["state"]) == ("landed", "landed")
    assert all((job.repo / name).exists() for name in "abc")
    assert "It is pushed" in second["detail"]
