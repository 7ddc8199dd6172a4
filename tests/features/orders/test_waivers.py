import pytest
from features.orders.test_verify import CODE, TESTS


@pytest.mark.long
def test_a_waiver_shows_what_it_covers_and_differs_between_honest_and_fake_work(job, hub):
    job.issue()
    shown = {}
    for branch, code in (("honest", "a // 2 + 1"), ("fake", "3")):
        job.work({CODE: ("a // 2", code), TESTS: ("half(4) == 2", "half(4) == 3")}, branch)
        findings = job.order("done", job.id, "--commit", branch, code=1)["verdict"]["findings"]
        (finding,) = [found["id"] for found in findings if found["id"].startswith("old-tests")]
        approval = job.order("waive", job.id, finding, "--why", "It is meant.")["approval"]
        shown[finding] = hub.run("approvals", approval).stdout
    assert len(shown) == 2
    for text in shown.values():
        assert "Before: `assert half(4) == 2` After: `assert half(4) == 3`" in text
        assert CODE in text
    assert len(list(hub.root.glob(f".local/logs/orders/{job.id}/*.log"))) >= 2
