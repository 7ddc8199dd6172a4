"""What the features have raised, sync above all."""

import pytest

from hub_checks.base import defaults, git
from hub_checks.base.hub import Hub
from hub_checks.features.sync.gates.destination import Destination
from hub_checks.features.sync.outcome import NO_REMOTE
from hub_checks.model import chain_audit
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.open_alerts import open_alerts


def test_no_open_alerts(hub: Hub) -> None:
    """No monitor alerts, no note is held back, and no other alert is open

    A sync that was refused, or has failed for a day, is one.
    """
    if found := [
        alert.text for alert in open_alerts(Viewer.of_owner(hub), with_setup=False) if not alert.is_notice
    ]:
        pytest.fail("\n".join(found))


@pytest.mark.usefixtures("repo")
def test_ledger_is_intact(hub: Hub) -> None:
    """The ledger and the goals' log are intact"""
    if found := chain_audit.problems(hub):
        pytest.fail("\n".join(found))


@pytest.mark.usefixtures("repo")
def test_notes_are_synced(hub: Hub) -> None:
    """Sync has a remote, and nothing waits for you

    Warns of a clash, a staged file, an incoming change, an unknown monitor, and a last sync that failed or
    is a day old.
    """
    notices = [alert.text for alert in open_alerts(Viewer.of_owner(hub), with_setup=False) if alert.is_notice]
    if found := list(dict.fromkeys(notices + ([] if git.run(hub.root, "remote") else [NO_REMOTE]))):
        pytest.xfail("\n".join(found))


@pytest.mark.usefixtures("repo", "online")
def test_remote_is_not_public(hub: Hub) -> None:
    """No remote is public

    Each is asked for the repo with no login. Warns of one whose answer settles nothing.
    """
    if not (names := git.run(hub.root, "remote").splitlines()):
        pytest.skip("needs a remote")
    doubts = [Destination(hub, name, defaults.SYNC_SECONDS).check_private() for name in names]
    if any(doubts):
        pytest.xfail("\n".join(filter(None, doubts)))
