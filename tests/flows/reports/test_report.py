"""The report for the client, through its command."""

import json
import re

import pytest
from support import client_weeks as past
from support.hubs import APP, CI
from support.secrets import token
from support.shell import write
from support.terminal import type_at_terminal

from hub_checks.model.notes.journal_parser import UNNAMED_WRITE_UPS

WEEK = ("--week", "2026-10-21")
PULL = "https://github.com/acme/app/pull/41"


def report(hub, *words, **options):
    return hub.run("report", "-o", "-", *words, **options).stdout


def section(text, title):
    return text.partition(f"## {title}")[2].partition("\n## ")[0]


def test_a_week_has_what_was_delivered_decided_and_awaited(hub):
    root = hub.root
    past.order(root, "2026-10-18 23:59", APP, "The week before")
    past.order(root, "2026-10-20 10:00", APP, "Page the export", url=PULL, uncertain="Very large files")
    past.order(root, "2026-10-21 10:00", APP, "Tidy the logs", evidence=[])
    past.order(root, "2026-10-22 10:00", APP, "Cache the prices", state="taken")
    past.order(root, "2026-10-22 11:00", APP, "Retry the mail", state="verified", url=PULL)
    for text in (
        "Decided to keep Postgres.",
        "Moved the queue.",
        "Looked at logs.",
        "Not decided: the cache.",
    ):
        past.note(root, "2026-10-23 09:00", CI, text)
    hub.set_state(APP, waiting=["Legal: the terms", "AWS support: the quota"], staged=["The new cart"])
    text = report(hub, *WEEK)
    assert "19 to 25 October 2026" in text
    assert "| 3 | 3 | 2 |" in text
    for title, parts in {
        "Delivered": ["Page the export", "failed before the change; 40 tests pass", f"({PULL})"],
        "Under way": ["Cache the prices", "The new cart", "AWS support"],
        "Waiting on you": ["Legal: the terms", "Review and merge: Retry the mail"],
        "Decisions": ["keep Postgres"],
    }.items():
        assert [part for part in parts if part not in section(text, title)] == []
    assert "Still uncertain: Very large files." in text
    assert "no test shows the change itself" in text.partition("Tidy the logs")[2]
    assert not re.search("week before|Looked|Not decided|Hours", text)
    landed = hub.run("handover", "-o", "-").stdout.partition("### Landed orders")[2]
    assert all(title in landed for title in ("The week before", "Page the export", "Tidy the logs", PULL))


@pytest.mark.long
def test_neither_document_has_what_is_not_for_the_client(hub):
    hub.configure(private=[CI])
    hidden = [
        "Moved it. Pad the next estimate by 30% LEAK.",
        "[internal] Moved LEAK",
        f"Moved LEAK to {CI}",
        "Moved LEAK to the CI CD system",
    ]
    commented = ["Moved one %%LEAK%%", "Moved two <!-- LEAK -->", "Moved three {# LEAK #}"]
    for text in (*hidden, *commented):
        past.note(hub.root, "2026-10-20 10:00", APP, text)
        past.order(hub.root, "2026-10-20 10:00", APP, text)
        past.order(hub.root, "2026-10-21 10:00", APP, text, state="open")
    for opening in UNNAMED_WRITE_UPS:
        past.note(hub.root, "2026-10-20 10:00", APP, f"{opening}\n- Decided on LEAK")
    past.order(hub.root, "2026-10-20 10:00", CI, "LEAK")
    past.note(hub.root, "2026-10-20 10:00", CI, "Moved LEAK")
    hub.set_state(APP, open=[*hidden, *commented, f"Log in with {token()}"], waiting=hidden)
    hub.run("journal", APP, "Moved LEAK again", "--internal")
    hub.run("remember", APP, "quiet", "LEAK is blue.", "--internal")
    hub.run("remember", APP, "old", "LEAK holds the backups.")
    hub.run("remember", APP, "new", "Backups are kept offsite.", "--supersedes", "old")
    for kind in ("user", "feedback"):
        write(hub / APP / f"memory/{kind}-one.md", f"---\ntype: {kind}\n---\nLEAK")
    for words in (["report", "--since", "2026-10-01"], ["handover"]):
        for _ in ("first", "from the cache"):
            result = hub.run(*words, "-o", "-")
            assert not re.search(r"(?i)LEAK|ci.cd", result.stdout)
            assert token() not in result.stdout
            assert all(f"Moved {word}" in result.stdout for word in ("one", "two", "three"))
            assert re.search(r"h-\w{8} .*on money: Pad the next estimate", result.stderr)
    assert "Backups are kept offsite" in result.stdout


def test_the_older_of_two_contradicting_memories_is_held_back(hub):
    for name, day, port in (("a", "2026-01-05", 5432), ("b", "2026-06-05", 6432)):
        fact = f"The staging database listens on port {port}."
        write(hub / APP / f"memory/{name}.md", f"---\ndescription: {fact}\nwritten: {day}\n---\n{fact}\n")
    result = hub.run("handover", "-o", "-")
    assert "6432" in result.stdout
    assert "5432" not in result.stdout
    assert "contradicted by" in result.stderr


@pytest.mark.long
def test_only_the_owner_lets_a_held_line_in(hub, tmux):
    hub.set_state(APP, open=["Our day rate goes up in March"])
    (held,) = json.loads(report(hub, "--json"))["held"]
    assert "only the owner" in hub.run("report", "--release", held["id"], code=1).stderr
    assert "day rate" not in report(hub)
    screen = type_at_terminal(tmux, hub.root, [hub / "bin/hub", "report", "--release", held["id"]], "yes")
    assert screen.endswith("exit 0")
    assert "day rate" in report(hub)
    assert "day rate" in hub.run("handover", "-o", "-").stdout
    hub.set_state(APP, open=["Our day rate goes up in March, and again in May"])
    assert "day rate" not in report(hub)


@pytest.mark.long
def test_two_clones_give_one_month_across_zones_and_a_change_of_the_clocks(hub, remote, tmp_path):
    hub.configure(comms__timezone="Europe/Berlin")
    hub.sync()
    other = hub.clone(tmp_path / "other")
    for when, title in (("09-30 21:59", "Before"), ("09-30 22:00", "First")):
        past.order(hub.root, f"2026-{when}", APP, title)
    for when, title in (("10-31 22:59", "Last"), ("10-31 23:00", "After")):
        past.order(other.root, f"2026-{when}", APP, title)
    down = range(int(past.seconds("2026-10-25 00:00")), int(past.seconds("2026-10-25 02:00")))
    for clone, start, end in ((hub, "24 21:00", "25 13:00"), (other, "25 09:00", "26 01:00")):
        past.monitors(
            clone.root,
            f"2026-10-{start}",
            f"2026-10-{end}",
            lambda now: {f"{APP}/monitors.d/shop.sh": "no answer" if now in down else ""},
        )
        past.hours(clone.root, APP, "2026-10-25 00:30", 90 if clone is hub else 120)
    for clone in (hub, other, hub):
        clone.sync()
    month = ("--since", "2026-10", "--until", "2026-10", "--hours")
    text = report(hub, *month, env={"TZ": "America/Los_Angeles"})
    assert text == report(other, *month, env={"TZ": "Pacific/Auckland"})
    assert re.findall(r"\*\*(Before|First|Last|After)\*\*", text) == ["First", "Last"]
    assert "Sun 25 Oct, 02:00; working again 2 h later" in text
    assert "| **Total** | **2:05** |" in text
    # The month has 745 hours, and those that nobody checked are named.
    assert re.search(r"\| Shop \| 8\d(\.\d)?% \| 2 h \| 30 d 6 h", text)


def test_a_draft_is_a_page_too_and_edits_are_kept(hub):
    hub.set_state(
        APP, open=["Mend <script>alert(1)</script> <b>x</b> ![a](http://127.0.0.1:9/a.png) {{ 7 }}"]
    )
    draft, page = json.loads(hub.run("report", "--json").stdout)["files"]
    html = (hub / page).read_text()
    assert ".html" not in hub.git("status", "--porcelain", "--untracked-files=all")
    assert "&lt;b&gt;x&lt;/b&gt;" in html
    assert not re.search(r"<(?:script|img|link|b>x)|url\(|@import", html)
    assert json.loads(hub.run("report", "--json").stdout)["files"] == [draft, page]
    write(hub / draft, (hub / draft).read_text() + "\nThank you. %%LEAK%%\n")
    assert "-2.md" in hub.run("report").stdout
    hub.run("report", "--page", draft)
    assert "<p>Thank you.</p>" in (hub / page).read_text()
    assert "own files" in hub.run("report", "--force", "-o", f"{APP}/STATE.md", code=1).stderr


def test_the_template_is_the_owners_to_edit(hub):
    usual = report(hub, *WEEK)
    hub.run("report", "--template")
    assert report(hub, *WEEK) == usual
    write(hub / "templates/report.md", "# Bericht für {{ client }}\n")
    hub.run("report", "--template")
    assert report(hub) == "# Bericht für Acme Corp\n"
    write(hub / "templates/report.md", "# A\n{{ nothing }}\n")
    assert "templates/report.md:2: 'nothing' is undefined" in hub.run("report", code=1).stderr


@pytest.mark.parametrize(
    "words",
    [("--days", "0"), ("--since", "2026-02-30"), ("--since", "2999-01-01"), ("--week", "--days", "3")],
)
def test_days_that_make_no_period_are_refused(first_hub, words):
    assert "Traceback" not in first_hub.run("report", "-o", "-", *words, code=2).stderr
