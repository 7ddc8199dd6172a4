"""The end of an engagement: the handover document, and the purge."""

import json
import random

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import contents, script, write
from support.terminal import type_at_terminal

from hub_checks.adapters.keyring import secret_store
from hub_checks.base.hub import Hub as Clone
from hub_checks.scanner.scan import scan


@pytest.mark.long
def test_the_handover_has_each_folders_notes_and_nothing_private_or_secret(hub, tmp_path):
    path = tmp_path / "handover.md"
    hub.configure(private=[CI], secrets=["grafana-token"], remote={"host": "box.test", "user": "deploy"})
    hub.add_repo(APP, tmp_path / "infra")
    hub.set_state(
        APP, open=[f"Log in with {token()}", f"Ask about {CI}", "Mend the ci-cd badge"], waiting=["Legal"]
    )
    hub.set_state(CI, open=["Zebra runner"])
    write(hub / APP / "memory/tz.md", "---\ndescription: Exports are in UTC\n---\nFinance asked for it.")
    write(hub / "memory/me.md", "---\ntype: user\n---\nRobin dislikes meetings.")
    script(hub / APP / "monitors.d/disk.sh", "echo ALERT disk is full; exit 1")
    for words in (
        ["journal", APP, "Moved the queue"],
        ["journal", "hub", "Zebra, says the briefing"],
        ["remind", APP, "2099-01-01", "Renew the certificate"],
        ["goal", "new", APP, "Faster exports"],
        ["goal", "new", CI, "Zebra goal"],
        ["order", "new", APP, "--title=Page it", "--why=Slow", "--check=true", "--bounds=None"],
        ["monitor", "--auto"],
    ):
        hub.run(*words)
    told, text = hub.run("handover", "-o", path).stderr, path.read_text()
    for fact in (
        *("# Handover: Acme Corp", "`grafana-token`", "repo `acme/infra`", "`deploy@box.test`"),
        *("### Waiting on\n\n- Legal", "Exports are in UTC\n\n  Finance asked", "`disk.sh`: alert"),
        *("Moved the queue", "2099-01-01: Renew", "Faster exports (idea)", "Page it (open", "| acme/infra |"),
    ):
        assert fact in text
    assert not [
        word for word in ("ci-cd", "Zebra", "private", "dislikes", "<!--", "## Services") if word in text
    ]
    assert not scan(text.encode())
    for remark in (f"private: {CI}", "1 item(s)", "may name a private folder", "Masked 1"):
        assert remark in told
    assert "pass --force" in hub.run("handover", "-o", path, code=1).stderr
    write(hub / APP / "STATE.md", b"\xff")
    assert "not UTF-8" in hub.run("handover", "-o", path, "--force", "--with-private", code=3).stderr
    assert "Zebra runner" in path.read_text()


def test_a_secret_that_only_its_table_or_heading_gives_away_is_masked_everywhere(hub):
    first, second, third = (random.Random(seed).randbytes(8).hex() for seed in range(3))
    table = f"| Service | User | Password |\n|---|---|---|\n| db | admin | {first} |"
    write(hub / APP / "STATE.md", f"## Waiting on\n{table}\n\n## Admin password\n{second}\n")
    write(hub / APP / "memory/db.md", f"Admin password:\n{third}\n")
    for words in (["handover", "-o", "-"], ["context", APP], ["status"], ["briefing", "--plain"]):
        text = hub.run(*words).stdout
        assert "[masked" in text
        assert not [value for value in (first, second, third) if value in text]


def test_the_handover_keeps_a_notes_markdown_and_drops_what_is_about_a_private_folder(hub):
    hub.configure(private=[CI])
    kept = ["```sh\nmake deploy\n# then\nmake smoke\n```", "| Host | Cost |\n|---|---|\n| RDS | 400 |"]
    note = [
        *("# Title", "## Open", kept[0], f"{kept[1]}\n| {CI} | SECRET |"),
        *("- [the plan](../ci-cd/STATE.md):\n  - SECRET\n- Shown", f"Those in {CI} are\nSECRET."),
        *(f"Those in {CI}:", "- SECRET", "<!-- SECRET -->", f"## On {CI}", "SECRET", "### More", "SECRET"),
        *("# Contacts", "Ask the desk.", "```\nnever closed"),
    ]
    for name in ("STATE.md", "ACCESS.md"):
        write(hub / APP / name, "\n\n".join(note))
    write(hub / APP / "memory/a.md", "Two nodes. <!-- SECRET -->")
    write(hub / "memory/me.md", "---\ntype: User\n---\nSECRET")
    text = hub.run("handover", "-o", "-").stdout
    assert "SECRET" not in text
    for part in (*kept, "- Shown", "### Contacts\n\nAsk the desk.", "never closed\n```"):
        assert text.count(part) == 2
    assert "outside it" in hub.run("handover", "--with-private", "-o", "reports/a.md", code=2).stderr
    assert "own files" in hub.run("handover", "--force", "-o", f"{APP}/STATE.md", code=1).stderr
    (hub / CI).rename(hub / "ops/renamed")
    assert "correct `private`" in hub.run("handover", code=1).stderr


@pytest.mark.long
def test_a_purge_takes_nothing_that_it_was_not_meant_to(hub, other):
    def plan(code=1, **options):
        result = hub.run("uninstall", "--purge", "--dry-run", code=code, **options)
        return result.stdout + result.stderr

    assert "unset it" in plan(env={"AGENT_KEYCHAIN_SERVICE": "theirs"})
    other.root.rename(other.root.with_name("moved"))
    assert "list --prune" in plan()
    hub.run("list", "--prune")
    assert "only copy" not in plan(0)
    write(hub / APP / "draft.md", "A draft.")
    hub.git("stash", "--include-untracked")
    assert "only copy of a stash" in plan(0)
    write(hub / ".local/gh/hosts.yml", "")
    hub.configure(identity={"gh_config_dir": ".local/gh"})
    hub.sync()
    assert ".local/gh would go with" in plan()


@pytest.mark.long
def test_a_purge_waits_for_sync_and_the_owner_and_spares_what_others_use(
    hub, other, keyring, tmux, home, first_hub
):
    def purge(clone, answer="yes"):
        return type_at_terminal(tmux, clone.root, [clone / "bin/hub", "uninstall", "--purge"], answer)

    secret_store.store(Clone(str(hub.root)), "grafana-token", "value")
    checkout = hub.add_repo(APP, home / "code/infra")
    before = contents(hub.root), contents(checkout)
    hub.run("connect", "codex")
    write(hub / ".local/browser/profile/Cookies", "login")
    assert "only the owner" in hub.run("uninstall", "--purge", code=1).stderr
    assert f"not committed: {APP}" in hub.run("uninstall", "--purge", "--dry-run", code=1).stderr
    hub.git("commit", "--no-verify", "-am", "Notes")
    assert "not reached the remote" in hub.run("uninstall", "--purge", "--dry-run", code=1).stderr
    hub.git("push", "--no-verify")

    assert "hub uses too" in purge(other)
    assert json.loads(hub.run("secret", "--list", "--json").stdout) == ["grafana-token"]
    assert "nothing was changed" in purge(hub, "no")
    screen = purge(hub)
    assert screen.index("Would forget grafana-token") < screen.index("Type yes")
    assert screen.endswith("exit 0")
    assert (contents(hub.root), contents(checkout)) == before
    for place in (hub / ".local", hub / ".git/hub", home / ".codex", home / ".local/state"):
        assert not place.exists()
    hub.borrow_venv(first_hub)
    assert secret_store.names(Clone(str(hub.root))) == []
