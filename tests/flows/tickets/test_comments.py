"""What goes back to a ticket passes the gate, and is posted once. The forge is a real Gitea."""

import pytest
from support.secrets import token

from hub_checks.adapters.forges import marks
from hub_checks.adapters.forges.gaps import Blocked
from hub_checks.base.errors import HubError
from hub_checks.flows import approving
from hub_checks.flows.tickets import comments
from hub_checks.model import approvals

pytest_plugins = ["support.gitea", "support.tickets"]


class Killed(BaseException):
    pass


@pytest.mark.long
def test_a_comment_passes_the_gate_and_is_never_posted_twice(desk, monkeypatch):
    desk.hub.configure(comms__forbidden=["Project Kestrel"])
    number = desk.labelled()
    desk.run()
    order, really_post = desk.order(number), marks.comment_once
    for text in (f"Use {token()}", "As in project kestrel", f"See {order.id}", "Done.\n/close", " "):
        with pytest.raises(HubError, match=r"does not pass|is empty"):
            comments.request(desk.own, "agent", order, text)
    assert "Nothing is done yet" in desk.hub.run("tickets", "comment", order.id, "Which export?").stdout
    [first] = desk.waiting()
    assert not desk.repo.comments(number)

    def killed_after_posting(*words, **options):
        really_post(*words, **options)
        raise Killed

    def lost_on_the_way(*words, **options):
        raise Blocked("no answer")

    monkeypatch.setattr(marks, "comment_once", killed_after_posting)
    with pytest.raises(Killed):
        desk.approve_all()
    assert "issuecomment" in approving.carry_out(desk.own, approvals.get(desk.own, first.id))
    with pytest.raises(HubError, match="posted already"):
        comments.request(desk.own, "agent", order, "Which  export?")
    monkeypatch.setattr(marks, "comment_once", lost_on_the_way)
    approvals.add(desk.own, second := comments.request(desk.own, "agent", order, "And which format?"))
    for words in ("may be posted", "may yet appear"):
        with pytest.raises(Blocked, match=words):
            approving.carry_out(desk.own, approvals.get(desk.own, second.id))
    assert len(desk.repo.comments(number)) == 1
