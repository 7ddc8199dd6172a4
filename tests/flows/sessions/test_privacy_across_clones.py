"""A folder's privacy reaches every clone with its notes, and stays with it."""

import pytest
from support.hubs import APP, CI
from support.shell import replace

HR = "projects/hr"


def fill(hub, folder):
    hub.set_state(folder, waiting=["Robin: hush state"], broken=["hush alarm"], open=["hush plan"])
    hub.run("journal", folder, "hush entry")
    hub.run("remember", folder, "fact", "hush memory")


def shown_to_others(hub):
    session = hub.session(APP)
    texts = [
        session.start(),
        session.run("context", "--all").stdout,
        session.run("brain", "search", "hush", code=None).stdout,
        hub.run("handover", "-o", "-", code=None).stdout,
        hub.run("briefing", "--plain", "--dry-run", code=None).stdout,
    ]
    return "\n".join(texts)


@pytest.mark.long
def test_a_new_private_folder_is_private_on_another_clone_before_the_settings_are_accepted(hub, other):
    hub.run("new", HR, "--private")
    fill(hub, HR)
    hub.set_state(CI, broken=["a public alarm"])
    hub.sync()
    other.sync(None, None)
    assert HR not in (other / "hub.yml").read_text()
    shown = shown_to_others(other)
    assert ("hush" in shown, "a public alarm" in shown) == (False, True)
    assert "hush alarm" in other.context()


@pytest.mark.long
def test_a_folder_that_is_listed_by_hand_is_too_and_only_the_owner_makes_it_public_again(hub, other):
    hub.configure(private=[CI])
    fill(hub, CI)
    hub.sync()
    other.sync(None, None)
    assert "hush" not in shown_to_others(other)
    other.git("pull", "--no-rebase", "--no-edit")
    hub.configure(private=[])
    hub.sync()
    other.sync(None, None)
    assert "hush" not in shown_to_others(other)
    other.git("pull", "--no-rebase", "--no-edit")
    assert "hush" in shown_to_others(other)


@pytest.mark.long
def test_two_clones_that_each_add_a_private_folder_keep_both_private(hub, other):
    for clone, folder in ((hub, HR), (other, "projects/pay")):
        clone.run("new", folder, "--private")
        fill(clone, folder)
    for clone in (hub, other, hub):
        clone.sync(None, None)
    other.git("checkout", "origin/main", "--", "hub.yml")
    assert "hush" not in shown_to_others(hub) + shown_to_others(other)


def test_a_renamed_private_folder_stays_private_and_hides_no_other(hub):
    hub.run("new", HR, "--private")
    fill(hub, HR)
    hub.set_state(CI, broken=["a public alarm"])
    (hub / HR).rename(hub / "projects/people")
    shown = shown_to_others(hub)
    assert ("hush" in shown, "a public alarm" in shown) == (False, True)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("slip", ["misspelt", "renamed"])
def test_while_a_listed_name_fits_no_folder_no_other_folder_is_shown(hub, slip):
    fill(hub, CI)
    hub.configure(private=["ops/cicd" if slip == "misspelt" else CI])
    if slip == "renamed":
        (hub / CI).rename(hub / "ops/pipeline")
    assert "hush" not in shown_to_others(hub)
    assert (
        "correct `private`"
        in hub.session(APP).run("context", "pipeline" if slip == "renamed" else CI, code=None).stderr
    )


def test_a_folder_is_public_again_once_its_mark_and_its_entry_are_gone(hub):
    hub.run("new", HR, "--private")
    fill(hub, HR)
    replace(hub / "hub.yml", HR, "")
    assert "hush" not in hub.session(APP).start()
    (hub / HR / "PRIVATE.md").unlink()
    assert "hush" in hub.session(APP).start()


def test_a_private_folders_session_saves_no_memory_where_every_session_reads_it(hub):
    hub.run("new", HR, "--private")
    session = hub.session()
    session.env["CLAUDE_PROJECT_DIR"] = hub / HR
    is_denied, reason = session.edit(hub / "memory/salaries.md", tool="Write")
    assert (is_denied, str(hub / HR / "memory/salaries.md") in reason) == (True, True)
    shell = {"tool_name": "Bash", "tool_input": {"command": "echo 90k >> memory/MEMORY.md"}}
    assert '"deny"' in session.hook("PreToolUse", **shell)
    assert not session.edit(hub / HR / "memory/salaries.md", tool="Write")[0]
    assert not hub.session(APP, "public").edit(hub / "memory/style.md", tool="Write")[0]
