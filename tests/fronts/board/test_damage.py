"""Secrets and damage in what the board reads."""

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import run, wait_for, write

from hub_checks.fronts.board.views import MENU

PAGES = (*MENU, f"folder?name={APP}", "sessions", "checkpoints", "search?q=zebra")


@pytest.mark.long
def test_a_secret_in_a_note_or_pane_is_masked_on_every_page(hub, team, start_board):
    secret = token()
    text = f"A zebra uses {secret}"
    # The second is where a line is cut.
    hub.set_state(APP, broken=[text, f"{'x ' * 108}{secret}"], waiting=[text], staged=[text])
    hub.run("journal", APP, "MARK")
    for path in hub.root.glob("journal/2*.md"):
        write(path, path.read_text().replace("MARK", text))
    write(hub / APP / "plan.md", f"# {text}\n\n{text}\n")
    run("tmux", "-S", team["socket"], "send-keys", "-t", "orchestrator", secret, "Enter")
    board = start_board(hub)
    wait_for(lambda: "Answered [masked" in board.ask("agents")[1])
    shown = {name: board.ask(name)[1] for name in (*PAGES, f"note?path={APP}/plan.md")}
    assert [name for name, page in shown.items() if secret[:16] in page] == []
    assert all("A zebra uses [masked" in shown[name] for name in ("now", "folders", "journal", PAGES[-1]))


@pytest.mark.long
def test_damage_blanks_no_page(hub, ask_to_push, start_board):
    ask_to_push("main", {"a": "1\n"})
    hub.run("goal", "new", APP, "Fast exports")
    hub.run("order", "new", APP, "--title", "A", "--why", "B", "--check", "false", "--bounds", "C")
    hub.run("journal", APP, "All calm")
    hub.set_state(APP, broken=["Login fails"])
    board = start_board(hub)
    patterns = ("ledger/*.tsv", "goals/*.tsv", "journal/2*.md", f"{CI}/*.md", f"{APP}/orders/*", "hub.yml")
    found = []
    for pattern in patterns:
        for path in hub.root.glob(pattern):
            path.write_bytes(b"\xff\0{[\n" + path.read_bytes()[9:])
        found += [(pattern, name, *board.ask(name)) for name in PAGES]
        assert "Login fails" in hub.run("status").stdout
    assert [(*each[:3], each[3][-200:]) for each in found if each[2] != 200 and each[1] != PAGES[-1]] == []
    assert all("<nav" in text for *_, text in found)
