"""The desk, the draft gate and the doctor on each forge, and on several at once."""

import json

import pytest
from support.gitea import ME
from support.hubs import APP, CI
from support.hubs import Hub as Files
from support.shell import write
from support.slack import TEAM

from hub_checks.adapters.forges.gaps import Incomplete
from hub_checks.base.errors import UnknownError, UsageError
from hub_checks.base.records.tickets import PASS
from hub_checks.features.comms import drafts, gate, review_scan
from hub_checks.features.comms.reviews import names, parking, publishing, review_file, transcript
from hub_checks.model.sessions.caller import Caller

pytest_plugins = ["support.comms", "support.forges"]
# The other tests of the desk are on GitHub.
BESIDES_GITHUB = pytest.mark.parametrize("forge", ["gitlab", "gitea"], indirect=True)
DOWN = (503, {}, {"message": "Back soon"})


def asking(repo):
    """Open a pull request that asks for my review."""
    repo.commit("work", {"app.py": "one\ntwo\n"})
    repo.request(number := repo.pull("work"), ME)
    return number


def waiting(comms):
    return sorted((item.kind, item.repo) for item in comms.overview().queue)


def post_review(comms, name, head):
    hub, ref = comms.hub, names.on_own_server(comms.hub, name)
    transcript.write(hub, ref)
    note = {"path": "app.py", "line": 2, "body": "Name it."}
    review = {"head": head, "body": "One name.", "comments": [note], "findings": [{"kind": "nit"}]}
    path = write(comms.root / "review.json", json.dumps(review))
    approval = publishing.request(hub, Caller(hub, None), ref, review_file.read(str(path)))
    return publishing.carry_out(hub, approval.action)["url"]


@pytest.mark.long(but_first=True)
@BESIDES_GITHUB
def test_a_request_is_routed_once_outlasts_an_outage_and_ends_with_the_review(comms, forge):
    repo = forge.repo()
    number = asking(repo)
    Files(comms.root).set_repos(APP)
    Files(comms.root).set_repos(CI, (repo.remote, ""))
    comms.configure(**{forge.name: {"owners": [repo.owner]}})
    comms.tick()
    forge.server.trouble = lambda *_: DOWN
    with pytest.raises(UnknownError, match="503"):
        comms.tick()
    assert waiting(comms) == [("requested", repo.name)]
    forge.server.trouble = lambda *_: None
    comms.tick()
    (mail,) = comms.mail(CI)
    assert repo.pull_url(number) in mail

    urls = {post_review(comms, repo.pull_url(number), repo.head(number)) for _ in range(2)}
    assert (len(urls), review_scan.by_hand(comms.hub)) == (1, [])


@pytest.mark.long(but_first=True)
@BESIDES_GITHUB
def test_a_drafts_claims_are_held_against_the_forge(comms, forge):
    repo = forge.repo()
    link = repo.pull_url(number := asking(repo))
    repo.status(repo.head(number), "failure")

    def check(text):
        return gate.check(comms.hub, drafts.parse(f"to: {TEAM} top-level\n---\n{text}"))

    assert "is not merged" in check(f"Merged {link}").problems[0]
    assert check(f"CI is green on {link}").problems[0].endswith("fail")
    assert check(f"{link} is still open") == gate.Verdict()
    forge.server.trouble = lambda *_: DOWN
    assert "503" in check(f"{link} is still open").unknown


def test_two_forges_with_the_same_names_stay_apart(comms, on_github, on_gitlab):
    here, there = on_github.repo(), on_gitlab.repo(owner="acme")
    assert (here.name, asking(here)) == (there.name, asking(there))
    comms.configure(github={"owners": ["acme"]}, gitlab={"owners": ["acme"], "watch": ["acme/api!1"]})
    comms.tick()
    both = [("requested", "acme/api"), ("requested", "gitlab:acme/api"), ("watched", "gitlab:acme/api")]
    assert waiting(comms) == both

    for down in (on_github, on_gitlab):
        down.server.trouble = lambda *_: DOWN
        with pytest.raises(Incomplete, match="503") as incomplete:
            review_scan.by_hand(comms.hub)
        assert incomplete.value.found
        assert waiting(comms) == both
        down.server.trouble = lambda *_: None
    comms.tick()
    assert len(comms.mail()) == 3

    post_review(comms, there.pull_url(1), there.head(1))
    parking.park(comms.hub, names.typed(comms.hub, "gitlab:acme/api#1"), "")
    comms.tick()
    assert (waiting(comms), here.pulls[1]["reviews"]) == ([("requested", "acme/api")], [])
    comms.configure(gitlab={"owners": []})
    with pytest.raises(UsageError, match="names no pull request"):
        names.typed(comms.hub, "gitlab:acme/api#1")


def test_an_orders_pull_request_is_left_to_the_order_and_its_namesake_is_not(comms, on_github, on_gitlab):
    here, there = on_github.repo(), on_gitlab.repo(owner="acme")
    comms.configure(github={"owners": ["acme"]}, gitlab={"owners": ["acme"]})
    with PASS.at(comms.hub).edit() as last:
        last.pulls = [there.pull_url(asking(there))]
    asking(here)
    comms.tick()
    (mail,) = comms.mail()
    assert here.pull_url(1) in mail


def test_the_doctor_tells_how_to_sign_in(hub, on_gitlab, home):
    repo = on_gitlab.repo()
    hub.set_repos(APP, (repo.remote, ""))
    hub.configure(gitlab={"owners": ["acme"], "server": on_gitlab.server.url})

    def doctor():
        rows = hub.doctor("-k", "forge_login or queue_can").values()
        return [row["status"] for row in rows], json.dumps(list(rows))

    assert doctor()[0] == ["passed", "passed"]
    (home / ".config/glab-cli/config.yml").unlink()
    hub.configure(orders__pull_requests=[repo.remote])
    statuses, said = doctor()
    assert (statuses, said.count("glab auth login --hostname 127.0.0.1") >= 2) == (["failed", "failed"], True)
