"""Questions as people put them, by keyword and in this process."""

import argparse
import os
import time

import pytest
from support.bare_hubs import bare_hub
from support.secrets import token
from support.shell import write

from hub_checks.base.clock import DAY, day_of
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.search.hits import as_text
from hub_checks.features.search.scope import Scope
from hub_checks.features.search.search import Searcher
from hub_checks.flows.operations.call import Call
from hub_checks.flows.operations.journal_days import read_days
from hub_checks.fronts.cli import journal as journal_command
from hub_checks.model.index import dates
from hub_checks.model.notes import scaffold
from hub_checks.model.notes.privacy import Viewer

APP = "projects/app"
# A Thursday.
NOW = 1793880000


class Notes:
    def __init__(self, root):
        self.root, self.hub = root, Hub(str(bare_hub(root)))

    def journal(self, day, text, clock="12:00", folder=APP, clone="a"):
        day = day if isinstance(day, str) else day_of(time.time() - day * DAY)
        path = self.root / f"journal/{day}.{clone}.md"
        before = path.read_text() if path.exists() else ""
        write(path, f"{before}\n## {clock} UTC · {folder}\n{text}\n")

    def hits(self, query, **scope):
        return Searcher(self.hub, Scope(Viewer(self.hub, None), **scope), by_keyword=True).search(query, 8)

    def said(self, query, **scope):
        return [hit["snippet"] for hit in self.hits(query, **scope)]


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield Notes(tmp_path / "hub")
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what broke last Tuesday?", "11-03", "11-03"),
        ("last thursday", "10-29", "10-29"),
        ("on Tuesday of last week", "10-27", "10-27"),
        ("yesterday's deploy", "11-04", "11-04"),
        ("the day before yesterday", "11-03", "11-03"),
        ("three days ago", "11-02", "11-02"),
        ("in the past 2 weeks", "10-22", "11-05"),
        ("since Monday", "11-02", "11-05"),
        ("last week", "10-26", "11-01"),
        ("this month", "11-01", "11-05"),
        ("last month", "10-01", "10-31"),
        ("at 2026-03-04T09:30:00Z", "03-04", "03-04"),
    ],
)
def test_the_days_that_a_question_names(question, first, last):
    period = dates.in_question(question, NOW)
    assert (period.first, period.last) == (f"2026-{first}", f"2026-{last}")


@pytest.mark.parametrize("question", ["the Friday freeze", "keep logs for 30 days", "the last deploy", "sun"])
def test_what_names_no_day(question):
    assert dates.in_question(question, NOW) is None


def test_a_named_day_comes_first_with_or_without_other_words(notes):
    for days in range(1, 9):
        notes.journal(days, f"Deployed build {days}." if days != 3 else "Deployed the new queue, at last.")
    notes.journal(40, "Work on what happened last Tuesday, last Monday and yesterday.")
    weekday = dates.WEEKDAYS[time.gmtime(time.time() - 3 * DAY).tm_wday]
    for question in ("last {}", "what happened last {}?", "what did we deploy last {}", "3 days ago"):
        assert notes.said(question.format(weekday))[0] == "Deployed the new queue, at last."
    assert notes.said("deployed", since="yesterday") == ["Deployed build 1."]
    assert len(notes.said("deployed", since="4d", until="2d")) == 3
    with pytest.raises(UsageError, match="after it ends"):
        notes.said("deployed", since="2d", until="4d")


def test_yesterday_is_the_askers_own(notes, monkeypatch):
    monkeypatch.setenv("TZ", "AAA+8")
    time.tzset()
    today = time.time() - 8 * 3600
    notes.journal(day_of(today), "Late in the evening.", clock="03:00")
    notes.journal(day_of(today - DAY), "The evening before.", clock="03:00")
    assert notes.said("evening yesterday")[0] == "Late in the evening."


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("2026-11-05", "It failed at 2026-11-05T09:30:00Z.", "It failed at 2026-11-06T09:30:00Z."),
        ("2026-11-05", "See dump_2026-11-05.sql", "See dump_2026-11-15.sql"),
        ("2026-11-05", "Signed on November 5, 2026.", "Signed on November 15, 2026."),
        ("5 November 2026", "Due 2026-11-05.", "Due 2025-11-06."),
        ("invoice", "Call fetchInvoiceTotals first.", "Call fetchVoiceTotals first."),
        ("http server", "The HTTPServer hangs.", "The URLs hang."),
        ("InvoiceTotals", "Call fetch_invoice_totals.", "Totals of an invoice."),
        ("github", "It is on GitHub.", "A git hub."),
    ],
)
def test_a_date_or_a_name_is_found_however_it_is_written(notes, query, text, other):
    write(notes.root / "notes/a.md", text)
    write(notes.root / "notes/b.md", other)
    assert notes.said(query) == [text]


def test_a_path_finds_its_note(notes):
    path = f"{APP}/runbooks/db restore.md"
    write(notes.root / path, "# One\nStop it.\n\n# Two\nStart it.\n")
    write(notes.root / f"{APP}/plan.md", "Later.")
    write(notes.root / "notes/links.md", f"See {path} and {APP}/plan.md. " * 3)
    for typed in (path, f"./{path}", str(notes.root / path), "db restore.md", path.removesuffix(".md")):
        assert notes.said(typed)[0] == "Stop it."
    assert notes.said(f"{path}:5")[0] == "Start it."
    assert notes.said(f"what is in `{APP}/plan.md`?")[0] == "Later."
    assert "Later." not in notes.said(f"{APP}/plan.md", directory="notes")


def test_nothing_fits_a_question_that_only_shares_a_word(notes):
    write(notes.root / "AGENTS.md", "# Rules\nChange code on a branch. Never store a password.\n")
    (notes.root / APP).mkdir(parents=True)
    scaffold.fill(notes.hub, APP)
    for number in range(6):
        write(notes.root / f"notes/{number}.md", f"The office has {number} plants.")
    for question in (
        "how do I change the wifi password",
        "which repo has the payroll code",
        "office parking permit rules",
    ):
        assert notes.hits(question) == []
    assert notes.hits("store a password")[0]["path"] == "AGENTS.md"


@pytest.mark.parametrize(
    "routine",
    [
        "monitor disk_space: ALERT disk full on the queue host, {}%",
        "Checked the queue disk: full to {}%.",
        "Session ended · claude id{0} · 5 min\nClosing words: disk full, queue disk, step{0}x",
    ],
)
def test_routine_entries_do_not_bury_a_decision(notes, routine):
    decision = "Decided with the client to leave the disk of the queue as it is until the move in spring."
    notes.journal(30, decision)
    for number in range(400):
        notes.journal(number // 20, routine.format(number), clock=f"10:{number % 20:02}")
    hits = notes.hits("queue disk")
    assert decision in [hit["snippet"] for hit in hits[:3]]
    assert len(hits) == 8
    assert routine.startswith("Session") or any(hit.get("alike", 0) > 100 for hit in hits)


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("which postgres version", "The Postgres version is 14.", "We upgraded the database to Postgres 16."),
        (
            "api rate limit",
            "The API rate limit is 100 a minute.",
            "After the outage we raised the rate limit to 250.",
        ),
        ("when is the audit", "The audit is on March 3.", "They asked, so the audit got moved to April 9."),
        ("where is the site hosted", "The site is hosted on Heroku.", "The site is hosted on Render."),
    ],
)
def test_a_later_statement_comes_first_and_the_earlier_is_marked(notes, question, old, new):
    notes.journal("2026-01-05", old)
    notes.journal("2026-03-01", new)
    first, second = notes.hits(question)
    assert (first["snippet"], "later" in first) == (new, False)
    assert "(earlier statement; see journal/2026-03-01.a.md:3)" in as_text(second)


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("postgres", "Production runs Postgres 14.", "Staging now runs Postgres 16."),
        ("timeout", "The export timeout is 30 s.", "The login timeout is 5 s."),
        ("postgres backups", "Postgres backups run at 02:00.", "Tested the Postgres backups."),
    ],
)
def test_a_later_note_on_something_else_marks_nothing(notes, question, old, new):
    notes.journal("2026-01-05", old)
    notes.journal("2026-03-01", new)
    assert ["later" in hit for hit in notes.hits(question)] == [False, False]


def test_two_memories_of_one_day_are_ordered_by_their_time(notes):
    for name, version, when in (("a", 16, NOW + 60), ("b", 14, NOW)):
        os.utime(write(notes.root / f"memory/{name}.md", f"We run Postgres {version}.\n"), (when, when))
    write(notes.root / "memory/MEMORY.md", "- [b](b.md) - We run Postgres 14.\n")
    assert [hit.get("later") for hit in notes.hits("postgres 14")] == [None, "memory/a.md:1", None]


def test_a_retired_memory_is_marked_and_front_matter_is_no_snippet(notes):
    for place, version in (("retired-memory", 14), ("memory", 16)):
        text = f"---\nname: db\ntags: storage\n---\nWe run Postgres {version}.\n"
        write(notes.root / APP / place / "db.md", text)
    new, old = notes.hits("postgres")
    assert (new["snippet"], new["line"], old["later"]) == ("We run Postgres 16.", 5, f"{APP}/memory/db.md:5")
    assert notes.said("storage")[0] == "tags: storage"


@pytest.mark.parametrize(
    ("place", "name"), [("retired-memory", "../retired-memory/old.md"), ("memory", "old")]
)
def test_a_successor_stands_above_what_it_supersedes_in_whatever_words(notes, place, name):
    write(notes.root / APP / place / "old.md", "The queue is RabbitMQ, and RabbitMQ has two nodes.\n")
    write(notes.root / APP / "memory/new.md", f"---\nsupersedes: ['{name}']\n---\nAmazon has the queue.\n")
    assert [hit.get("later") for hit in notes.hits("queue RabbitMQ nodes")] == [
        None,
        f"{APP}/memory/new.md:4",
    ]
    assert [hit.get("later") for hit in notes.hits("RabbitMQ")] == [""]


def test_reading_the_journal_masks_and_keeps_private_folders(notes):
    for folder in (APP, "ops/pay"):
        (notes.root / folder).mkdir(parents=True)
        scaffold.fill(notes.hub, folder)
        notes.journal(1, f"In {folder}: {token()}", folder=folder)
    write(notes.root / "hub.yml", (notes.root / "hub.yml").read_text() + "private: [ops/pay]\n")
    hub = Hub(str(notes.root))
    call = Call(hub, argparse.Namespace(session=None, viewer=Viewer(hub, APP)))
    text = read_days(call, "", "7d", "").text
    assert (f"In {APP}" in text, "ops/pay" in text, token() in text) == (True, False, False)


def test_the_journal_is_read_for_a_range_of_days(notes):
    (notes.root / APP).mkdir(parents=True)
    scaffold.fill(notes.hub, APP)
    notes.journal("2026-01-04", "Too early.")
    notes.journal("2026-01-05", "Second.", clock="11:00")
    notes.journal("2026-01-05", "First.", clock="09:00", folder="hub", clone="b")
    notes.journal("2026-01-06", "Third.")
    notes.journal("2026-01-07", "Too late.")
    call = Call(notes.hub, argparse.Namespace(session=None, viewer=Viewer(notes.hub, None)))

    def read(folder="", limit=9):
        return read_days(call, folder, "2026-01-05", "2026-01-06", limit)

    assert [entry["text"] for entry in read().data] == ["First.", "Second.", "Third."]
    assert [entry["text"] for entry in read("app").data] == ["Second.", "Third."]
    assert read(limit=1).text.startswith("(2 earlier left out")
    write(notes.root / "journal/2026-01-06.c.md", b"caf\xe9")
    assert (read().exit_code, len(read().data), "2026-01-06.c.md" in read().caveat) == (3, 3, True)


@pytest.mark.parametrize(
    ("typed", "text", "since"),
    [
        ("--since 7d", [], "7d"),
        ("app --json -n 5 --since=7d", [], "7d"),
        ("--since 7d app", [], "7d"),
        ("app added --since 7d", ["added", "--since", "7d"], None),
        ("app -- --since 7d", ["--since", "7d"], None),
        ("app -n is new", ["-n", "is", "new"], None),
    ],
)
def test_an_entry_may_mention_the_options_for_reading(typed, text, since):
    journal_command.configure(parser := argparse.ArgumentParser())
    args = journal_command.parse(parser, typed.split())
    assert (args.text, args.since) == (text, since)
