"""What another clone wrote to refs/hub/* and this one cannot read is unknown, and costs nothing else."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import git

from hub_checks.features.peers.exchange import shared_claims

CLAIM = {
    "holder": "claude-000001",
    "clone": "0000000a",
    "folder": None,
    "subject": "hub:README.md",
    "since": 0,
    "until": 600,
    "why": "",
    "is_exclusive": True,
}
JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3))


def put(remote, name, content, file="hub.json"):
    blob = git(remote, "hash-object", "-w", "--stdin", stdin=json.dumps(content))
    tree = git(remote, "mktree", stdin=f"100644 blob {blob}\t{file}\n")
    git(remote, "update-ref", f"refs/hub/{name}", git(remote, "commit-tree", "-m", "x", tree))


@given(st.lists(JSON, max_size=3), st.lists(JSON, max_size=3))
def test_a_claim_is_read_whatever_stands_beside_it(before, after):
    (claim,) = shared_claims.decode(json.dumps([*before, CLAIM, *after]).encode())
    assert claim.subject == CLAIM["subject"]


def test_a_report_that_is_too_big_is_not_read_and_its_clone_is_unknown(hub, remote):
    session = {"address": "a-1", "host": "a", "folder": APP, "state": "busy", "task": "", "active": 0}
    put(remote, "clones/0000000a", {"at": 2**32, "machine": "far", "sessions": [session], "x": "x" * 10**6})
    assert "0 live session" in hub.run("exchange").stdout
    assert "Clone 0000000a is unknown" in hub.run("who").stdout


def test_no_claims_is_not_said_with_certainty_while_the_remote_is_away(hub, remote):
    remote.rename(remote.with_name("away"))
    hub.run("exchange", code=3)
    for command in ("claim", "inbox"):
        assert "Other clones are unknown" in hub.run(command).stderr


@pytest.mark.long
@pytest.mark.parametrize("file", ["hub.json", "another name"])
def test_damaged_claims_are_unknown_and_are_put_back(hub, other, remote, file):
    other.run("claim", "README.md")
    hub.run("exchange")
    other.run("claim", "ACCESS.md")
    put(remote, "claims", {"not": "a list"}, file)
    assert "refs/hub/claims was damaged" in hub.run("claim", "ACCESS.md", code=3).stderr
    hub.run("claim", "README.md", code=1)
    other.run("exchange")
    hub.run("claim", "ACCESS.md", code=1)
    hub.run("claim", "AGENTS.md")


@pytest.mark.long
@pytest.mark.parametrize("file", ["hub.json", "another name"])
def test_an_order_is_not_taken_twice_over_damaged_takes(hub, other, remote, order, file):
    hub.sync()
    other.sync()
    other.run("order", "take", order)
    put(remote, "orders", ["not a table"], file)
    step = hub.run("order", "take", order, code=3).stderr.rpartition("then run: git ")[2]
    hub.git(*step.split())
    assert git(remote, "for-each-ref", "refs/hub/orders") == ""


def test_status_shows_an_exchange_that_fails_while_sync_works(hub, remote):
    hub.sync(None)
    git(remote, "config", "transfer.hideRefs", "refs/hub")
    hub.run("claim", "README.md", code=3)
    assert "exchange: other clones are unknown: could not push" in hub.run("status").stdout
    git(remote, "config", "--unset", "transfer.hideRefs")
    hub.run("exchange")
    assert "exchange" not in hub.run("status", "--line").stdout
