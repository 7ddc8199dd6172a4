import json

import pytest
from support.hubs import APP
from support.terminal import type_at_terminal

from hub_checks.features.orders.editing import loosened

TERMS = {
    "title": "T",
    "checks": ["a"],
    "prepare": "",
    "bring": [],
    "paths": ["src", "tests"],
    "after": ["o-1"],
    "has_tests": True,
    "proof": "change",
    "changes": ["test_a"],
    "added_checks": [],
}
TIGHTER = [{"title": "U"}, {"checks": ["a", "b"], "added_checks": ["b"]}, {"paths": ["src"]}, {"changes": []}]
LOOSER = [
    {"checks": ["b", "a"], "added_checks": ["b"]},
    *({"checks": checks} for checks in (["b"], ["a", "b"])),
    *({"paths": paths} for paths in ([], ["src", "docs"])),
    *({name: value} for name, value in (("prepare", "x"), ("bring", [".env"]), ("has_tests", False))),
    *({"after": []}, {"proof": "refactor"}, {"changes": ["test_a", "test_b"]}),
]


@pytest.mark.parametrize("change", [*TIGHTER, *LOOSER], ids=json.dumps)
def test_whatever_lets_more_work_through_counts_as_looser(change):
    assert bool(loosened(TERMS, TERMS | change)) == (change in LOOSER)


def test_an_older_order_gets_another_proof_only_from_the_owner():
    assert loosened(TERMS | {"proof": ""}, TERMS)


@pytest.mark.long
def test_tighter_terms_void_the_verdict_and_looser_ones_wait_for_the_owner(job, tmux):
    job.issue(check="test -f done")
    job.work({"done": "yes"})
    job.order("done", job.id, "--commit", job.commit)
    edited = job.order("edit", job.id, "--check", "test -f done", "--check", "test -f more")
    assert (edited["state"], edited["verdict"]) == ("submitted", None)
    assert "only one that is verified" in job.order("land", job.id, code=1)
    text = (job.hub / edited["file"]).read_text()
    assert all(words in text for words in ("test -f more", "Clients ask.", "No new libraries."))

    approval = job.order("edit", job.id, "--check", "test -f done", "--why", "One is enough")["approval"]
    assert job.order("show", job.id)["checks"] == edited["checks"]
    screen = type_at_terminal(tmux, job.hub.root, ["bin/hub", "approve", approval], "yes")
    assert "a check is dropped" in screen
    assert "edited or lost" not in job.hub.run("order", "show", job.id).stdout
    assert job.order("done", job.id, "--commit", job.commit)["state"] == "verified"

    assert "changes no term" in job.order("edit", job.id, code=2)
    later = job.order("new", APP, "--title", "Later", "--check", "false", "--after", job.id)["id"]
    assert "wait for itself" in job.order("edit", job.id, "--after", later, code=2)
