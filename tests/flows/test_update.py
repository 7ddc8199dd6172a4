"""From one template commit to the next, by plain `copier update` and by `bin/hub update`."""

import shutil

import pytest
import yaml
from support.hubs import APP, CI, Hub, copier_copy
from support.shell import COPIER, commit, contents, git, replace, run, wait_for, write
from support.updates import RULES, release

USERS = (
    "hub.yml",
    "ACCESS.md",
    "projects/",
    "ops/",
    "memory/",
    "journal/",
    "checks/",
    ".claude/agents/",
    "notes/",
)


def users_files(hub):
    files = contents(hub.root).items()
    return {name: text for name, text in files if name.startswith(USERS) and "devops-sre" not in name}


def answers(hub):
    return yaml.safe_load((hub / ".copier-answers.yml").read_text())


@pytest.mark.long(but_first=True)
@pytest.mark.whole_template
def test_rules_and_runtime_move_on_and_the_users_files_do_not(hub, source, update):
    hub.set_state(APP, open=["edited"])
    hub.run("new", "ops/added")
    hub.configure(tools=["git"])
    write(hub / "notes/café latin.md", "caf\xe9\r\n".encode("latin-1"))
    write(hub / APP / "diagram.bin", bytes(range(256)))
    shutil.rmtree(hub / CI)
    for name in ("ACCESS.md", ".claude/agents/ops-ci-cd.md", "memory/MEMORY.md"):
        (hub / name).unlink()
    replace(hub / "AGENTS.md", "## The hub", "My own rule.\n\n## The hub")
    commit(hub.root)
    before, new = users_files(hub), release(source)
    update()
    assert users_files(hub) == before
    assert "My own rule." in (hub / "AGENTS.md").read_text()
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()
    assert "Add a dated entry" in hub.run("--help").stdout
    assert new.startswith(answers(hub)["_commit"])
    assert "??" not in hub.git("status", "--porcelain")
    hub.run("doctor", "--offline")


@pytest.mark.long
def test_changing_every_answer_touches_no_users_file(hub, source, update):
    write(hub / ".claude/agents/tech-lead.md", "The user's own agent.")
    replace(hub / ".claude/agents/devops-sre.md", "five lines or fewer.", "five lines or fewer.\n\nMy edit.")
    commit(hub.root)
    before = users_files(hub)
    update(
        "-d", "persona=tech-lead", "-d", "client=Société 🚀 {{ x }}", "-d", "owner=Kim", "-d", "name=other"
    )
    assert users_files(hub) == before
    assert "Tech Lead for Société 🚀 {{ x }}" in (hub / "AGENTS.md").read_text()
    agent = (hub / ".claude/agents/devops-sre.md").read_text()
    assert "name: tech-lead" in agent
    assert "My edit." in agent


@pytest.mark.long
def test_dropping_or_adding_a_folder_in_the_answers_changes_no_notes(hub, source):
    hub.set_state(CI, open=["keep me"])
    commit(hub.root)
    before = users_files(hub)
    release(source)
    run(*COPIER, "update", "--defaults", "-d", "folders=[projects/app, ops/later]", cwd=hub.root)
    assert users_files(hub) == before
    commit(hub.root)
    assert "an update does not use folders" in hub.run("update", "-d", "folders=[ops/x]", code=1).stderr
    hub.run("new", "ops/later")
    assert "new in the template" in (hub / "ops/later/STATE.md").read_text()


@pytest.mark.long
def test_fifteen_thousand_notes_survive(hub, source):
    for number in range(15_000):
        write(
            hub / APP / f"memory/a-fact-with-quite-a-long-file-name-as-agents-give-them-{number}.md",
            "A fact.\n",
        )
    replace(hub / "AGENTS.md", "## The hub", "My own rule.\n\n## The hub")
    commit(hub.root)
    release(source)
    run(*COPIER, "update", "--defaults", cwd=hub.root)
    assert hub.git("status", "--porcelain", "--", APP) == ""
    assert "My own rule." in (hub / "AGENTS.md").read_text()


@pytest.mark.long
def test_a_busy_hub_is_updated_and_stays_as_busy_as_it_was(hub, source):
    hub.run("journal", APP, "Not committed yet.")
    write(hub / "journal/2020-01-01.other.md", "## 10:00 UTC · hub\nUntracked.\n")
    write(hub / "old.rej", "ignored")
    write(hub / ".git/info/exclude", "*.rej\n")
    hub.set_state(APP, open=["staged"])
    hub.git("add", APP)
    hub.set_state(APP, open=["staged", "and edited again"])
    status, before = hub.git("status", "--porcelain"), users_files(hub)
    replace(hub / "AGENTS.md", "## The hub", "An unsaved rule.\n\n## The hub")
    release(source)
    assert "AGENTS.md" in hub.run("update", "--dry-run").stdout
    assert "Read only on demand." not in (hub / "AGENTS.md").read_text()
    hub.run("update")
    assert (hub.git("status", "--porcelain"), users_files(hub)) == (status, before)
    assert "An unsaved rule." in (hub / "AGENTS.md").read_text()
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()
    assert hub.run("update").stdout == "Already up to date.\n"


@pytest.mark.long
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_conflict_leaves_the_hub_untouched(hub, source, is_committed):
    replace(hub / "AGENTS.md", "Read on demand.", "Read everything.")
    if is_committed:
        commit(hub.root)
    before = contents(hub.root), hub.git("rev-parse", "HEAD"), hub.git("status", "--porcelain")
    release(source)
    error = hub.run("update", code=1).stderr
    assert "clash in AGENTS.md" in error
    assert (contents(hub.root), hub.git("rev-parse", "HEAD"), hub.git("status", "--porcelain")) == before


@pytest.mark.parametrize(
    ("side", "kept"), [("mine", "Read everything."), ("template", "Read only on demand.")]
)
@pytest.mark.long
def test_a_conflict_can_be_settled_either_way(hub, source, side, kept):
    replace(hub / "AGENTS.md", "Read on demand.", "Read everything.")
    commit(hub.root)
    release(source)
    hub.run("update", "--prefer", side)
    assert f"## Token budget\n\n{kept} Send long output" in (hub / "AGENTS.md").read_text()
    assert "<<<<" not in (hub / "AGENTS.md").read_text()


@pytest.mark.long
def test_the_doctor_finds_the_markers_that_plain_copier_leaves(hub, source):
    replace(hub / "AGENTS.md", "Read on demand.", "Read everything.")
    commit(hub.root)
    release(source)
    run(*COPIER, "update", "--defaults", cwd=hub.root)
    assert "AGENTS.md" in hub.doctor()["notes_are_readable"]["detail"]
    session = hub.session()
    session.start()
    session.end()
    assert "<<<<<<<" not in hub.git("show", "HEAD:AGENTS.md")


@pytest.mark.long
def test_a_new_template_file_does_not_replace_the_users_own(hub, source):
    commit(hub.root, files={"templates/incident.md": "Mine.\n"})
    commit(source, files={"template/templates/incident.md": "The template's.\n"})
    assert "templates/incident.md" in hub.run("update", code=1).stderr
    assert (hub / "templates/incident.md").read_text() == "Mine.\n"


@pytest.mark.long
def test_a_stricter_validator_cannot_reset_an_answer(hub, source):
    hub.run("update", "-d", "model=haiku")
    replace(source / "copier.yml", "{% if model.split() != [model] %}", "{% if model == 'haiku' %}")
    commit(source)
    assert "refuses your model" in hub.run("update", code=1).stderr
    assert answers(hub)["model"] == "haiku"


@pytest.mark.long
def test_a_template_that_moved_can_be_named_again(hub, source, tmp_path):
    release(source)
    source.rename(tmp_path / "moved here")
    assert hub.doctor()["hub_can_be_updated"]["status"] == "warned"
    assert "update --from" in hub.run("update", code=1).stderr
    hub.run("update", "--from", "../moved here")
    assert answers(hub)["_src_path"] == str(tmp_path / "moved here")
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()
    hub.run("update", "--from", (tmp_path / "moved here").as_uri())
    assert hub.doctor("-k", "updated")["hub_can_be_updated"]["status"] == "passed"


@pytest.mark.long
def test_uncommitted_template_changes_never_reach_a_hub(hub, source):
    new = release(source)
    replace(source / RULES, "Reply briefly.", "A draft.")
    hub.run("update")
    assert new.startswith(answers(hub)["_commit"])
    assert "A draft." not in (hub / "AGENTS.md").read_text()


@pytest.mark.whole_template
@pytest.mark.long
def test_the_doctor_names_a_hub_that_was_copied_from_uncommitted_changes(first_hub, source, tmp_path):
    replace(source / RULES, "Reply briefly.", "A draft.")
    copier_copy(source, tmp_path / "draft")
    draft = Hub(tmp_path / "draft").borrow_venv(first_hub)
    draft.run("setup")
    check = draft.doctor()["hub_can_be_updated"]
    assert (check["status"], "uncommitted changes" in check["detail"]) == ("failed", True)


@pytest.mark.long
def test_the_newest_tag_is_taken_unless_a_ref_is_given(hub, source):
    tagged = release(source)
    git(source, "tag", "v1.0.0")
    commit(source, files={"template/later.md": "After the tag.\n"})
    hub.run("update")
    assert git(source, "rev-parse", answers(hub)["_commit"]) == tagged
    hub.run("update", "--ref", "HEAD")
    assert (hub / "later.md").exists()


@pytest.mark.long
def test_one_malformed_persona_breaks_only_itself(source, tmp_path):
    commit(
        source,
        files={
            "personas/broken.md": "no front matter {{",
            "personas/dba.md": (source / "personas/tech-lead.md").read_text(),
        },
    )
    copier_copy(source, tmp_path / "good", persona="dba")
    copier_copy(source, tmp_path / "bad", persona="broken", code=1)


@pytest.mark.parametrize("trigger", ["hub update", "a command", "a session"])
@pytest.mark.long
def test_the_venv_follows_by_itself(hub, source, trigger):
    (hub / ".local/venv").unlink()
    hub.run("setup")
    pins = "template/.hub/requirements.txt"
    commit(source, files={pins: (source / pins).read_text() + "six==1.16.0\n"})
    if trigger == "hub update":
        hub.run("update")
    else:
        run(*COPIER, "update", "--defaults", cwd=hub.root)
        hub.run("new", "ops/x") if trigger == "a command" else hub.session().start()
    wait_for(lambda: "six==" in (hub / ".local/venv/hub-requirements.txt").read_text())
    run(hub / ".local/venv/bin/python", "-c", "import six")


@pytest.mark.long
def test_an_edited_file_is_not_lost_when_the_template_drops_or_replaces_it(hub, source):
    commit(hub.root, files={"templates/proposal.md": "Mine.\n", "templates/logo.bin": b"\0mine"})
    git(source, "mv", "template/templates/proposal.md", "template/templates/offer.md")
    git(source, "rm", "template/CLAUDE.md")
    commit(source, files={"template/templates/logo.bin": b"\0theirs"})
    assert "replaces templates/logo.bin, templates/proposal.md, which" in hub.run("update", code=1).stderr
    hub.run("update", "--prefer", "mine")
    assert contents(hub / "templates").keys() == {"proposal.md", "offer.md", "logo.bin"}
    assert (hub / "templates/logo.bin").read_bytes() == b"\0mine"
    assert not (hub / "CLAUDE.md").exists()
