"""How often the background exchange uses the remote. A test moves the clock, in place of waiting."""

import time

import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import script

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.peers import mirror
from hub_checks.features.peers.exchange import pace
from hub_checks.features.peers.exchange.rounds import refresh
from hub_checks.features.peers.presence import roster


@pytest.fixture
def rounds(monkeypatch):
    """Lets each clone take its turn at the usual interval, for some minutes."""

    def rounds(clones, minutes, before_each=lambda clone, second: None):
        began = time.time()
        for second in range(0, 60 * minutes, mirror.INTERVAL_SECONDS):
            monkeypatch.setattr(time, "time", lambda second=second: began + second)
            for clone in clones:
                before_each(clone, second)
                refresh(Hub(str(clone.root)))

    monkeypatch.setattr(mirror, "is_automatic", lambda hub: True)
    return rounds


@pytest.mark.long
def test_three_busy_clones_stay_under_six_pushes_a_minute(hub, other, remote, start, rounds, tmp_path):
    clones = [hub, other, hub.clone(tmp_path / "third")]
    sessions = {clone: start(clone, APP, "one") for clone in clones}
    script(remote / "hooks/post-receive", f"echo >> {tmp_path}/pushes")
    rounds(clones, 3, lambda clone, second: sessions[clone].edit(clone / f"{second}.md"))
    assert 9 <= len((tmp_path / "pushes").read_text()) <= 15


def test_a_failing_remote_is_asked_less_and_less_often(hub, remote, rounds, tmp_path):
    hub.git(
        "config", "remote.origin.uploadpack", script(tmp_path / "down", f"echo >> {tmp_path}/tries; exit 1")
    )
    rounds([hub], 10)
    assert 4 <= len((tmp_path / "tries").read_text()) <= 6
    hub.git("config", "--unset", "remote.origin.uploadpack")
    hub.run("exchange")


def test_why_an_exchange_failed_is_shown_masked(hub, remote):
    pace.note_failure(Hub(str(hub.root)), HubError(f"the remote said {token()}"))
    for shown in (hub.run("status", "--json").stdout, roster.caveat(Hub(str(hub.root)))):
        assert "the remote said [masked: " in shown
        assert token() not in shown
