"""A remote that says no: its reason is shown, and what does not depend on it goes on."""

import concurrent.futures

import pytest
from support.hubs import APP, CI
from support.shell import git, script

BANNER = "".join(f"echo 'Rule {number} of the house' >&2\n" for number in range(6))


def decline(remote, tmp_path, condition="true"):
    """Returns the file that gets a line for each declined push."""
    lines = f"echo >> {tmp_path}/tries\n{BANNER}echo 'Push blocked: ask the Blue team' >&2; exit 1"
    script(remote / "hooks/pre-receive", f"if {condition}; then {lines}; fi")
    return tmp_path / "tries"


def test_a_blocked_push_is_tried_once_and_its_reason_is_whole(hub, remote, start, tmp_path):
    tries = decline(remote, tmp_path)
    hub.set_state(APP, open=["stays here"])
    assert "Push blocked: ask the Blue team" in hub.sync("failed", 1)
    assert tries.read_text() == "\n"
    start(hub, APP, "here")
    assert "Push blocked: ask the Blue team" in hub.run("exchange", code=3).stderr
    assert tries.read_text() == "\n\n"


@pytest.mark.long
@pytest.mark.parametrize("way", ["hook", "hidden"])
def test_orders_have_one_winner_where_only_main_may_be_pushed(hub, other, remote, order, tmp_path, way):
    if way == "hook":
        decline(remote, tmp_path, "grep -qv refs/heads/main")
    else:
        git(remote, "config", "transfer.hideRefs", "refs/hub")
    hub.sync()
    other.sync()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda clone: clone.run("order", "take", order, code=None), (hub, other)))
    assert sorted(result.returncode for result in results) == [0, 1], [result.stderr for result in results]
    winner, loser = (other, hub) if results[0].returncode else (hub, other)
    winner.run("order", "release", order)
    winner.sync()
    loser.sync(None)
    loser.run("order", "take", order)
    # The remote now takes refs/hub/orders, which knows nothing of that.
    (remote / "hooks/pre-receive").unlink(missing_ok=True)
    git(remote, "config", "transfer.hideRefs", "refs/none")
    assert "on another clone" in winner.run("order", "take", order, code=1).stderr


@pytest.mark.long
def test_a_clone_that_may_not_push_still_hears_and_claims_among_its_own(hub, other, remote, start, tmp_path):
    here, neighbour, there = start(hub, APP, "here"), start(hub, APP, "neighbour"), start(other, CI, "there")
    there.run("claim", other / "README.md")
    decline(remote, tmp_path)
    assert "on this clone only" in here.run("claim", hub / "ACCESS.md", code=3).stderr
    assert neighbour.edit(hub / "ACCESS.md")[0]
    assert there.address in here.edit(hub / "README.md")[1]
    assert there.address in here.run("claim", hub / "README.md", code=1).stderr
