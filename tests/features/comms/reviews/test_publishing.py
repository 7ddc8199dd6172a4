import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.github import LOST, ME
from support.hubs import APP
from support.secrets import token
from support.shell import wait_for, write
from support.terminal import type_at_terminal

from hub_checks.adapters.forges.values import Ref
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.features.comms.reviews import (
    publishing,
    queue,
    review_file,
    transcript,
)
from hub_checks.flows import approving
from hub_checks.model import alerts, approvals
from hub_checks.model.sessions.caller import Caller

pytest_plugins = ["support.github"]

REF = Ref("acme/api", 1)
NIT = {"path": "app.py", "line": 2, "body": "Name it for what it holds."}


@pytest.fixture
def pull(github):
    return github.add(requested=[ME])


@pytest.fixture
def file(pull, tmp_path):
    def make(**changes):
        review = {
            "head": pull["headRefOid"],
            "body": "One name.",
            "comments": [NIT],
            "findings": [{"kind": "nit"}],
        }
        return str(write(tmp_path / "review.json", json.dumps({**review, **changes})))

    return make


def request(hub, path):
    return publishing.request(hub, Caller(hub, None), REF, review_file.read(path))


def post(hub, path):
    return publishing.carry_out(hub, request(hub, path).action)


def posts(github):
    return [body for _, path, body in github.requests if path.endswith("/reviews")]


def told(hub):
    return "\n".join(alert.text for alert in alerts.recorded(hub, "github-reviews"))


@pytest.mark.long
def test_an_agent_reviews_and_the_owner_lets_it_out(hub, github, pull, file, tmux):
    hub.configure(identity__gh_account=ME, github__owners=["acme"])
    assert "requested acme/api#1: sam asks you" in hub.run("comms", "scan").stdout
    assert "acme/api#1 is parked" in hub.run("comms", "park", "acme/api#1", "later").stdout
    hub.run("comms", "unpark", pull["url"])
    assert hub.run("comms", "resolve").stdout == "No open threads.\n"
    read = json.loads(hub.run("comms", "review", "acme/api#1", "--json").stdout)
    assert read["head"] == pull["headRefOid"]
    assert "| +new = 1" in Path(read["transcript"]).read_text()

    agent = hub.session(APP)
    agent.start()
    approval = agent.data("comms", "review", "acme/api#1", "--post", file())["approval"]
    file(body="Edited after it was asked for.")
    agent.run("approve", approval, code=1)
    assert not posts(github)
    screen = type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    assert NIT["body"] in screen
    assert "approvable" in screen
    assert screen.endswith("exit 0")
    sent = {
        "commit_id": read["head"],
        "event": "COMMENT",
        "body": "One name.",
        "comments": [{**NIT, "side": "RIGHT"}],
    }
    assert posts(github) == [sent]
    assert f"Reviewed acme/api#1 at {read['head'][:9]}: approvable" in hub.context()
    assert ": approvable" in agent.run("comms", "review", "acme/api#1", "--post", file()).stdout
    assert posts(github) == [sent]
    assert hub.run("comms", "scan").stdout == "Nothing waits on GitHub.\n"

    github.remaining = 3
    result = hub.run("comms", "scan", "--json", code=3)
    assert not result.stdout
    assert "BLOCKED" in result.stderr
    assert "approvable" in hub.context()


def test_a_crash_during_the_post_never_posts_twice(hub, github, pull, file, tmux):
    hub.configure(github__owners=["acme"])
    assert "only the owner" in hub.run("comms", "lift", "Acme/API", code=1).stderr
    assert type_at_terminal(tmux, hub.root, ["bin/hub", "comms", "lift", "Acme/API"], "yes").endswith(
        "exit 0"
    )
    hub.run("comms", "review", "acme/api#1")
    words = ["comms", "review", "acme/api#1", "--post", file()]

    def crash(method, path, body):
        if path.endswith("/reviews"):
            os.kill(process.pid, signal.SIGKILL)
            retries.append(hub.run(*words, code=None))

    retries, github.before_request = [], crash
    process = subprocess.Popen([hub / "bin/hub", *words], cwd=hub.root)
    assert process.wait(30) == -signal.SIGKILL
    wait_for(lambda: pull["reviews"])
    assert retries[0].returncode == 3
    assert "may yet appear" in retries[0].stderr
    assert ": approvable" in hub.run(*words).stdout
    assert len(posts(github)) == 1
    assert "github_review" in hub.run("ledger", "show").stdout


def test_a_lost_reply_is_read_back_and_a_refusal_leaves_it_to_do(github, github_hub, pull, file, monkeypatch):
    hub = github_hub()
    transcript.write(hub, REF)
    for status, code in ((422, 1), (403, 3), (429, 3)):
        github.post_fault = (status, {}, {"message": "No"})
        with pytest.raises(HubError, match="nothing was posted") as caught:
            post(hub, file())
        assert caught.value.exit_code == code
    github.post_fault = (502, {}, "Bad gateway")
    with pytest.raises(UnknownError, match="may be posted"):
        post(hub, file())
    with pytest.raises(UnknownError, match="may yet appear"):
        post(hub, file(body="Reworded."))
    assert len(posts(github)) == 4
    assert not told(hub)

    monkeypatch.setattr(publishing, "DOUBT_SECONDS", 0)
    github.post_fault = LOST
    assert post(hub, file()) == post(hub, file())
    assert len(posts(github)) == 5
    assert len(pull["reviews"]) == 1
    assert pull["reviews"][0]["url"] in told(hub)


def test_a_bad_file_or_pull_request_posts_nothing(github, github_hub, pull, file):
    hub = github_hub(comms={"forbidden": ["Project Kite"], "style": {"ASAP": "give a date"}})

    def refused(why, **changes):
        with pytest.raises(HubError, match=why) as caught:
            post(hub, file(**changes))
        assert caught.value.exit_code == 1
        assert token() not in str(caught.value)

    refused("has not been read")
    transcript.write(hub, REF)
    refused("no review.*event", event="APPROVE")
    refused("no review.*head", head=pull["headRefOid"][:7])
    refused("no review.*kind", findings=[{"kind": token()}])
    refused("1501 characters", body="x" * 1501)
    refused("body is empty", body=" ")
    refused("comment 1 holds a secret", comments=[{**NIT, "body": f"Use {token()}"}])
    refused("gives a verdict", body="One name.\n\n**Approved.**")
    refused("comms.forbidden.*give a date", body="Tell project\nkite ASAP.")
    refused("outside this hub", body="See o-3fa91c07.")
    refused("entry in findings", findings=[])
    for place in ({"line": 5}, {"line": 4, "side": "LEFT"}, {"path": "other.py"}):
        refused("diff does not show", comments=[{**NIT, **place}])
    refused("has moved", head="0" * 40)
    for change, why in (({"isDraft": True}, "a draft"), ({"state": "MERGED"}, "merged")):
        pull.update(change)
        refused(why)
    hub = github_hub(github={"owners": ["other"]})
    refused("not among github.owners")
    assert not posts(github)


def test_a_push_voids_the_approval(github, github_hub, pull, file):
    hub = github_hub()
    transcript.write(hub, REF)
    approval = request(hub, file())
    assert approval.id != request(hub, file(comments=[{**NIT, "body": "Other words."}])).id
    approvals.add(hub, approval)
    pull.push()
    with pytest.raises(HubError, match=r"is void.*has moved"):
        approving.carry_out(hub, approval)
    assert not posts(github)
    assert not approvals.pending(hub)


def test_a_push_during_the_post_is_never_called_approvable(github, github_hub, pull, file):
    hub = github_hub()
    head = transcript.write(hub, REF)[1]
    github.before_request = lambda method, path, body: path.endswith("/reviews") and pull.push()
    assert post(hub, file())["outcome"].endswith("it has changed since.")
    assert pull["reviews"][0]["commit"] == {"oid": head}
    assert not told(hub)


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"findings": [{"kind": "nit"}, {"kind": "consider"}]}, "approvable"),
        ({"findings": [{"kind": "question"}]}, "needs your read"),
        ({"findings": [{"kind": "blocking"}]}, "needs your read"),
        ({"body": "[Blocking] It leaks."}, "needs your read"),
        ({"escalate": "It changes billing."}, "needs your read"),
    ],
)
def test_only_nits_and_suggestions_are_approvable(file, changes, verdict):
    assert review_file.read(file(**changes)).verdict()[0] == verdict


def test_new_commits_end_approvable_until_a_relook(github, github_hub, pull, file):
    hub = github_hub()
    transcript.write(hub, REF)
    with pytest.raises(HubError, match="no re-look"):
        transcript.record_relook(hub, REF, "fine")
    first = post(hub, file())["commit"]
    head = pull.push()
    assert [each.kind for each in queue.scan(hub)] == ["moved"]
    assert not told(hub)
    with pytest.raises(HubError, match="has not been read"):
        transcript.record_relook(hub, REF, "fine")
    assert f"Changes since your review of {first}" in Path(transcript.write(hub, REF)[0]).read_text()
    transcript.record_relook(hub, REF, "all fixed")
    assert queue.scan(hub) == []
    assert f"{head[:9]}: approvable" in told(hub)

    head = pull.push()
    pull.history.remove(first)
    assert "A force-push dropped" in Path(transcript.write(hub, REF)[0]).read_text()
    pull.review(ME, body="Typed on the web")
    assert queue.scan(hub) == []
    assert f"{head[:9]}: needs your read" in told(hub)
    pull.review(ME, "APPROVED")
    assert queue.scan(hub) == []
    assert not told(hub)


def test_a_transcript_holds_everything_as_masked_outside_text(github_hub, pull):
    pull["body"] = "First\r\n## OUTSIDE heading\rOUTSIDE\u2028OUTSIDE"
    pull.review("kim", "APPROVED")
    pull.reply(pull.thread("kim", "OUTSIDE inline", path="a\nOUTSIDE"), "sam", f"OUTSIDE {token()}")
    pull.files += [{"filename": "logo.png", "status": "added"}] * 299
    text = Path(transcript.write(github_hub(), REF)[0]).read_text()
    assert text.count("OUTSIDE") == 6
    assert token() not in text
    assert all(line.startswith("| ") for line in text.splitlines() if "OUTSIDE" in line)
    assert "kim approved" in text
    assert "INCOMPLETE" in text
    assert "no diff of that file" in text
