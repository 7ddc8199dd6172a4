"""One scenario for every client: notes that a session must be reminded of at each of the three moments."""

from .hubs import APP
from .shell import write

PROMPT = "Let's try zlib level 9. Which Postgres version does the production database run?"
OLD_ENTRIES = (
    "Tried zlib level 9: failed.",
    "The production database runs Postgres 14.",
    "Tried threads in free.txt, and it broke the totals.",
    "The registry said: certificate signed by unknown authority. The corporate CA cured it.",
)
LATER_ENTRIES = (
    "The production database now runs Postgres 16.",
    *(f"Routine work, part {n}." for n in range(8)),
)


def write_notes(hub):
    """Too long ago for the brief."""
    for day, texts in (("2026-01-05", OLD_ENTRIES), ("2026-02-05", LATER_ENTRIES)):
        entries = (f"## 09:{at:02} UTC · {APP}\n{text}\n" for at, text in enumerate(texts))
        write(hub / f"journal/{day}.0000abcd.md", "\n".join(entries))
    hub.run("remember", APP, "database", "Reports need Postgres 14")
    hub.run("remember", APP, "reports", "Reports need Postgres 16", "--supersedes", "database")


def failing_command(agent):
    return agent.shell("echo fatal: certificate signed by unknown $(echo authority); exit 3")


def check(model):
    first, saw = model.saw(0), model.saw()
    assert "Tried zlib level 9: failed." in first
    assert "now runs Postgres 16" in first
    assert "Postgres 14" not in saw
    for later in ("it broke the totals", "The corporate CA cured it"):
        assert (later in first, saw.count(later)) == (False, 1)
    assert saw.count("Tried zlib") == 1
    # The brief has it, so it is not recalled.
    assert ("Reports need Postgres 16" in first, "memory/reports.md:" in saw) == (True, False)
