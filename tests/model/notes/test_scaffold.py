import pytest
from support.hubs import APP
from support.shell import contents


def test_new_never_overwrites(hub):
    hub.set_state(APP, open=["mine"])
    (hub / APP / "AGENTS.md").unlink()
    output = hub.run("new", APP).stdout
    assert f"kept    {APP}/STATE.md" in output
    assert f"created {APP}/AGENTS.md" in output
    assert "mine" in hub.context(APP)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("billing", 2),
        ("projects/../x", 2),
        ("ops/A b", 2),
        ("projects/ops-ci-cd", 1),
        ("projects/devops-sre", 1),
    ],
)
def test_new_refuses_a_bad_or_taken_name(hub, name, code):
    before = contents(hub.root)
    hub.run("new", name, code=code)
    assert contents(hub.root) == before


def test_archive_keeps_every_note_and_can_be_undone(hub):
    hub.set_state(APP, open=["unfinished"])
    before = contents(hub.root, "journal")
    hub.run("archive", APP)
    assert "unfinished" not in hub.context()
    assert not (hub / ".claude/agents/app.md").exists()
    hub.run("archive", "--restore", f"archive/{APP}")
    assert contents(hub.root, "journal") == before


def test_archiving_a_name_twice_keeps_both(hub):
    for text in ("first", "second"):
        hub.run("new", APP)
        hub.set_state(APP, open=[text])
        hub.run("archive", APP)
    assert "first" in (hub / "archive" / APP / "STATE.md").read_text()
    assert "second" in (hub / f"archive/{APP}-2/STATE.md").read_text()


def test_a_folder_with_a_live_session_is_not_archived(hub):
    hub.session(APP).start()
    assert "still working" in hub.run("archive", APP, code=1).stderr
