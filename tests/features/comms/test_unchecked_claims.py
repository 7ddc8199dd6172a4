"""A claim is checked on the server that its link names, or it is unknown. The shell changes neither."""

import json

import pytest
from support.github import ME
from support.secrets import token
from support.shell import write
from support.slack import TEAM

from hub_checks.base import environment, schema
from hub_checks.base.records.comms import LIFTED, TICK, State
from hub_checks.features.comms import (
    drafts,
    gate,
    permission,
    review_scan,
)
from hub_checks.features.comms.approved import describe
from hub_checks.features.comms.reviews import (
    queue,
)
from hub_checks.model import approvals

pytest_plugins = ["support.comms", "support.github"]
PUBLIC, ENTERPRISE = "https://github.com/acme/api/pull/1", "https://github.acme.test/acme/api/pull/1"
GITLAB = "https://gitlab.example/acme/team/api/-/merge_requests/4"


def check(comms, text, header=""):
    return gate.check(comms.hub, drafts.parse(f"to: {TEAM} top-level\n{header}\n---\n{text}"))


def sign_in(home):
    hosts = home / ".config/gh/hosts.yml"
    write(hosts, f"{hosts.read_text()}github.acme.test:\n  user: {ME}\n  oauth_token: none\n")


def test_an_enterprise_claim_is_checked_on_its_own_server_or_is_unknown(comms, github, home, monkeypatch):
    github.add()
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "none")
    assert "gh auth login --hostname github.acme.test" in check(comms, f"Merged {ENTERPRISE}").unknown
    assert not github.hosts
    sign_in(home)
    assert "is not merged" in check(comms, f"Merged {ENTERPRISE}").problems[0]
    assert check(comms, f"{ENTERPRISE} is still open") == gate.Verdict()
    assert set(github.hosts) == {"github.acme.test"}


@pytest.mark.parametrize(
    "text",
    [
        "Merged http://www.GitHub.com/acme/api/pull/1/files",
        "Merged github.com/acme/api/pull/1",
        f"[The fix (v2)]({PUBLIC}#diff-(1)) is merged",
        f"Here: {PUBLIC}. It's merged.",
        f"Merged _{PUBLIC}_",
        f"Merged...{PUBLIC}",
    ],
)
def test_a_false_claim_fails_however_it_is_linked(comms, github, text):
    github.add()
    assert "is not merged" in check(comms, text).problems[0]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (f"{GITLAB} is merged", ""),
        (f"{GITLAB} is up. CI is green.", ""),
        ("Please review https://git.example/acme/api/pulls/4", ""),
        ("Approved https://bitbucket.org/acme/api/pull-requests/4", ""),
        (f"See {PUBLIC} and https://github.com/acme/api/pull/2. CI is green.", ""),
        ("It is out", "claims:\n- the ticket is closed | https://jira.example/OPS-7"),
        ("It is out", f"claims:\n- it is in production | {PUBLIC}"),
    ],
)
def test_what_nothing_can_check_is_unknown(comms, github, text, header):
    github.add(), github.add()
    assert "cannot check" in check(comms, text, header).unknown


def test_only_the_owner_sends_what_nothing_can_check(comms, slack):
    assert check(comms, f"I will deploy once {GITLAB} is merged") == gate.Verdict()
    LIFTED.at(comms.hub).write({TEAM: True})
    comms.submit(f"{GITLAB} is merged")
    assert (comms.send(), slack.mine()) == ([State.WAITING], [])
    [approval] = approvals.pending(comms.hub)
    assert f"cannot check what it says of {GITLAB}" in describe(comms.hub, approval.action)
    permission.give(comms.hub, approval.id)
    assert comms.send() == [State.SENT]


def test_a_held_draft_does_not_hold_the_next_one_for_its_thread(comms, slack, github):
    LIFTED.at(comms.hub).write({TEAM: True})
    thread = slack.say("Any news?", age=60)
    comms.submit(f"Merged {ENTERPRISE}", thread), comms.submit("More tomorrow", thread)
    comms.send()
    assert slack.mine() == [(thread, "More tomorrow")]


@pytest.mark.parametrize(
    "setting",
    ["CLICOLOR_FORCE=1", "GH_FORCE_TTY=80", "GH_HOST=github.acme.test", "GH_REPO=x", "GH_DEBUG=api"],
)
def test_the_shell_changes_no_answer(comms, github, home, monkeypatch, setting):
    sign_in(home)
    monkeypatch.setenv(*setting.split("="))
    monkeypatch.setenv("GH_PAGER", "false")
    comms.configure(github={"owners": ["acme"]})
    github.add(requested=[ME])
    assert [item.number for item in queue.scan(comms.hub)] == [1]
    assert "is not merged" in check(comms, f"Merged {PUBLIC}").problems[0]
    assert set(github.hosts) == {"api.github.com"}


def test_a_hub_on_an_enterprise_server_routes_by_repo_and_keeps_servers_apart(comms, github, home):
    sign_in(home)
    comms.configure(github={"owners": ["acme"]}, env={"GH_HOST": "github.acme.test"})
    github.add(requested=[ME], url=ENTERPRISE)
    comms.tick()
    assert (len(comms.mail()), set(github.hosts)) == (1, {"github.acme.test"})
    check(comms, f"See {PUBLIC}")
    assert github.hosts[-1] == "api.github.com"


def test_a_link_to_another_server_is_not_reviewed_on_this_one(hub, github):
    hub.configure(github__owners=["acme"])
    github.add()
    assert "is on github.acme.test" in hub.run("comms", "review", ENTERPRISE, code=1).stderr
    hub.run("comms", "review", PUBLIC)


def test_a_hub_with_its_own_login_inherits_no_enterprise_token(comms):
    comms.configure(identity={"gh_config_dir": "~/.config/gh-acme"})
    assert environment.pins(comms.hub).get("GH_ENTERPRISE_TOKEN") == ""


def test_a_secret_is_found_in_the_text_as_it_would_be_sent(comms):
    escaped = token().replace("_", "\\_")
    assert "a secret" in check(comms, f"[a](https://b.example/{escaped})").problems[0]


def test_a_draft_with_a_field_from_a_newer_version_is_kept(comms):
    draft = comms.submit("Hello")
    [path] = comms.root.rglob(draft.id)
    write(path, path.read_text().replace("{", '{"new": 1, ', 1))
    assert schema.encode(drafts.find(comms.hub, draft.id)) == {"new": 1, **schema.encode(draft)}


def test_records_from_before_their_english_became_fields_still_mean_the_same(comms, github):
    draft = comms.submit("Hello")
    [path] = comms.root.rglob(draft.id)
    fields = {name: value for name, value in schema.encode(draft).items() if name != "is_blocked"}
    for reason, is_unknown in (("unknown: no answer", True), ("quiet hours", False)):
        write(path, json.dumps(fields | {"state": "held", "reason": reason}))
        assert drafts.find(comms.hub, draft.id).is_unknown == is_unknown

    comms.configure(github={"owners": ["acme"]})
    write(comms.root / TICK.at(comms.hub).path, json.dumps({"problems": ["GitHub: down", "Slack: down"]}))
    review_scan.by_hand(comms.hub)
    assert comms.overview().problems == ["Slack: down"]
