"""A team's work lands only after another agent's review."""

import pytest
from support.hubs import APP

from hub_checks.base.hub import Hub
from hub_checks.model.sessions import seats


@pytest.mark.long
def test_a_member_cannot_get_round_the_review(hub, job):
    member = {"AGENT_MEMBER": "worker1-abcdef"}
    seats.put(Hub(str(hub.root)), member["AGENT_MEMBER"], APP, "Work.", "", [])
    worker, child, reviewer = (hub.session(APP, name) for name in ("worker", "child", "reviewer"))
    worker.start(env=member)
    child.start()
    reviewer.start()
    child.env |= member
    # Nobody takes the order.
    job.issue("--refactor")
    job.work({"src/calc/a.py": "X = 1\n"})
    job.receipt(env=worker.env)
    job.verify(0)
    assert "must first approve" in job.order("land", job.id, code=1)
    review = ("order", "review", job.id, "--commit", job.commit, "--note", "Read.")
    assert "another agent must review" in child.run(*review, "--approve", code=1).stderr

    reviewer.run(*review, "--reject")
    assert job.state() == "open"
    job.receipt(env=worker.env)
    job.verify(0)
    assert "must first approve" in job.order("land", job.id, code=1)
    assert "read that commit" in reviewer.run(*review, "--approve", "--commit", "1234567", code=1).stderr
    reviewer.run(*review, "--approve")
    assert job.order("land", job.id)["state"] == "landed"
