"""No clone judges another's times by its own clock."""

import json
import shutil

import pytest
from support.hubs import APP
from support.shell import run

pytestmark = pytest.mark.skipif(not shutil.which("faketime"), reason="faketime is not installed")


def shifted(shift, hub, *words, env=None, **options):
    return run("faketime", "-f", shift, hub / "bin/hub", *words, cwd=hub.root, env=env, **options)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(("first", "second"), [("+0h", "+2h"), ("-2h", "+0h"), ("+0h", "+400d")])
def test_a_claim_has_one_winner(hub, other, first, second):
    shifted(first, hub, "claim", "README.md")
    assert "not claimed" in shifted(second, other, "claim", "README.md", code=1).stderr
    shifted(second, other, "claim", "ACCESS.md")
    shifted(first, hub, "claim", "ACCESS.md", code=1)
    shifted(second, other, "claim", "README.md", code=1)


@pytest.mark.long
def test_the_claim_of_a_clone_that_is_ahead_and_gone_lasts_no_longer_than_asked(hub, other):
    shifted("+9h", hub, "claim", "README.md", "--minutes", "30")
    other.run("claim", "README.md", code=1)
    shifted("+20m", other, "claim", "README.md", code=1)
    shifted("+31m", other, "claim", "README.md")


@pytest.mark.long
def test_a_claim_that_has_run_out_holds_up_no_clone_that_comes_later(hub, other, tmp_path):
    hub.run("claim", "README.md", "--minutes", "30")
    other.run("exchange")
    shifted("+31m", other, "exchange")
    shifted("+31m", hub.clone(tmp_path / "third"), "claim", "README.md")


def test_the_sessions_and_intents_of_a_clone_that_is_behind_are_seen(hub, other, start):
    here = start(hub, APP, "here")
    here.edit(hub / "README.md")
    hub.run("exchange")
    shifted("+2h", other, "exchange")
    assert [peer["state"] for peer in json.loads(shifted("+2h", other, "who", "--json").stdout)] == [
        "unknown"
    ]
    assert here.address in shifted("+2h", other, "claim").stdout
    here.edit(hub / "ACCESS.md")
    hub.run("exchange")
    shifted("+2h", other, "exchange")
    assert "busy, active 2 h ago" not in (text := shifted("+2h", other, "who").stdout)
    assert "busy, active " in text


def test_a_message_from_the_future_does_not_stay_behind_later_ones(hub, other, start):
    there = start(other, APP, "there")
    shifted("+2h", hub, "send", APP, "first")
    hub.run("exchange")
    other.run("exchange")
    other.run("send", APP, "second")
    text = there.prompt()
    assert text.index("> first") < text.index("> second")


@pytest.mark.long
def test_a_clone_that_is_far_ahead_forgets_no_take(hub, other, order):
    terms = ["--title", "Another", "--why", "Clients ask.", "--check", "true", "--bounds", "None."]
    second = json.loads(hub.run("order", "new", APP, *terms, "--json").stdout)["id"]
    hub.sync()
    other.sync()
    hub.run("order", "take", order)
    shifted("+400d", other, "order", "take", second)
    assert "on another clone" in other.run("order", "take", order, code=1).stderr
