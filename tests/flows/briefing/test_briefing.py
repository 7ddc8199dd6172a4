"""The plain briefing. tests/adapters/hosts has the one that a model writes."""

import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.secrets import token
from support.shell import script, write

from hub_checks.flows.briefing import layout


def test_with_no_client_a_plain_briefing_has_the_five_parts_and_says_so(hub):
    soon = datetime.date.today() + datetime.timedelta(days=3)
    hub.set_state(APP, live=["v2 in production"], waiting=["Vendor: quote", "Robin: sign"], next=["paginate"])
    hub.set_state(CI, broken=["runner is out of disk"], open=[f"audit on {soon}"], staged=["new runner"])
    script(hub / CI / "monitors.d/site.sh", "echo ALERT got 503")
    hub.run("monitor", code=1)
    hub.run("remind", APP, "today", "Call the bank")
    hub.run("journal", APP, f"Client call set for {soon}.")
    text = hub.run("briefing").stdout
    assert "Plain, from state, alerts and the journal: the model could not be used (cannot run claude" in text
    parts = {title: "\n".join(lines) for title, (_, lines) in layout.split(text).items()}
    assert list(parts) == list(layout.PARTS)
    assert "v2 in production" in parts["Live"]
    assert "got 503" in parts["Broken"]
    assert "out of disk" in parts["Broken"]
    assert parts["Waiting"].index("Robin: sign") < parts["Waiting"].index("Vendor: quote")
    assert all(words in parts["Upcoming"] for words in ("Call the bank", "audit on", "Client call"))
    assert f"{APP}: paginate" in parts["Top tasks"]
    assert text in hub.journal()


def test_a_full_hub_still_takes_25_lines_and_a_private_folder_none(hub):
    for number in range(30):
        items = [f"item {each} {token()}" for each in range(9)]
        hub.set_state(f"ops/f{number}", live=items, broken=items, waiting=items, open=items)
    hub.configure(private=[APP])
    hub.set_state(APP, broken=["layoffs leaked"])
    hub.run("journal", APP, "layoffs planned")
    text = hub.run("briefing", "--plain", "--dry-run").stdout
    assert len(text.splitlines()) == 25
    assert "without 1 private folder" in text
    assert "layoffs" not in text
    assert token() not in text
    assert "Morning briefing" not in hub.journal()


def test_the_scheduler_does_not_get_two_in_one_morning(hub):
    hub.configure(briefing__max_cost=0)
    hub.run("journal", "hub", "Morning briefing, as agreed, moves to nine.")
    assert hub.run("briefing", "--auto").stdout == "written plainly: no model was asked\n"
    assert hub.run("briefing", "--auto").stdout == "already written\n"
    assert hub.journal().count("Plain, from state") == 1


@given(st.lists(st.sampled_from([*layout.PARTS, "**Broken:** none", "- Live item", "text", "", "x" * 999])))
def test_any_reply_fits(lines):
    text = layout.fit("Title", list(layout.split("\n".join(lines * 3)).values()))
    assert len(text.split("\n")) <= layout.MAX_LINES
    assert max(map(len, text.split("\n"))) < 320


def briefing_from(reply, hub, on_path):
    answer = write(on_path / "answer", json.dumps({"result": reply}))
    script(on_path / "claude", f'cat > /dev/null; cat "{answer}"')
    return hub.run("briefing", "--dry-run").stdout


def test_a_reply_that_is_no_briefing_gives_way_to_the_plain_one(hub, on_path):
    hub.set_state(APP, live=["v2 in production"])
    text = briefing_from("Sorry, I need permission to read the notes.", hub, on_path)
    assert "the model could not be used (its reply is no briefing: Sorry" in text
    assert "v2 in production" in text


def test_a_model_cannot_leave_out_a_part_or_that_an_alert_is_open(hub, on_path):
    script(hub / CI / "monitors.d/site.sh", "echo ALERT got 503")
    hub.run("monitor", code=1)
    text = briefing_from(
        "Here it is!\nLive: all well\nWaiting: no\nUpcoming: no\nTop tasks: rest", hub, on_path
    )
    title, live, broken, alert, *_ = text.split("\n")
    assert title.endswith(", 1 open alert")
    assert (live, broken) == ("Live: all well", "Broken:")
    assert "got 503" in alert


@pytest.mark.parametrize(
    "headings",
    [
        ("## 🟢 LIVE", "## 🔴 BROKEN", "## WAITING", "## UPCOMING", "## TOP TASKS"),
        ("**Live & healthy**", "**Broken:** no", "**Waiting on you**", "__Upcoming__", "### Top 5 tasks"),
        ("1. What's live", "2) Broken - none", "3. Waiting:", "- **Upcoming**: no", "Top Tasks (today):"),
    ],
)
def test_headings_as_models_write_them(headings):
    items = ["- Waiting on the vendor", "Broken link on the home page", "1. Live-migrate the database"]
    parts = layout.split("\n".join(line for heading in headings for line in (heading, *items)))
    assert {title: lines for title, (_, lines) in parts.items()} == dict.fromkeys(layout.PARTS, items)
