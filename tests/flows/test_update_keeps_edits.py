"""No way of updating loses what the user wrote in one of the template's files."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.shell import COPIER, commit, contents, git, replace, run, script, wait_for, write
from support.updates import release

from hub_checks.base.template_files import is_templates
from hub_checks.features.sync import three_way

PROPOSAL = "templates/proposal.md"
WINDOWS_1251 = "Никогда не трогай прод\n".encode("cp1251")
IN_OTHER_ENCODINGS = WINDOWS_1251 + "本番に触るな\n".encode("shift_jis") + "Café fermé\r\n".encode("latin-1")


def append(path, content):
    write(path, path.read_bytes() + content)


def copier_update(hub, from_elsewhere=False):
    run(*COPIER, "update", "--defaults", hub.root, cwd=hub.root.parent if from_elsewhere else hub.root)


def next_command(hub):
    return hub.run("context").stderr


def untrack(hub, *paths):
    append(hub / ".git/info/exclude", "".join(f"/{path}\n" for path in paths).encode())
    hub.git("rm", "-r", "--cached", *paths)
    commit(hub.root)


@pytest.mark.long
def test_lines_in_any_encoding_survive(hub, source, update):
    for name in ("AGENTS.md", PROPOSAL):
        append(hub / name, IN_OTHER_ENCODINGS)
    commit(hub.root, files={"roles/worker.md": "# Работник\n".encode("utf-16")})
    unchanged = contents(hub / "templates"), contents(hub / "roles")
    release(source)
    update()
    next_command(hub)
    assert (hub / "AGENTS.md").read_bytes().endswith(IN_OTHER_ENCODINGS)
    assert b"Read only on demand." in (hub / "AGENTS.md").read_bytes()
    assert (contents(hub / "templates"), contents(hub / "roles")) == unchanged


@pytest.mark.long
def test_edits_survive_plain_copier_in_files_that_the_global_gitignore_lists(hub, source, home):
    write(home / ".config/git/ignore", "CLAUDE.md\nAGENTS.md\nroles\n")
    for name in ("CLAUDE.md", "AGENTS.md", "roles/worker.md"):
        append(hub / name, b"Mine.\n")
    commit(hub.root)
    append(source / "template/roles/worker.md", b"The template's.\n")
    release(source)
    copier_update(hub)
    assert "CLAUDE.md" in next_command(hub)
    for name in ("CLAUDE.md", "AGENTS.md", "roles/worker.md"):
        assert "Mine.\n" in (hub / name).read_text()
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()
    assert "The template's." in (hub / "roles/worker.md").read_text()


@pytest.mark.long
def test_a_clash_that_was_settled_for_the_template_stays_settled(hub, source):
    replace(hub / "AGENTS.md", "Read on demand.", "Read everything.")
    commit(hub.root)
    release(source)
    copier_update(hub)
    hub.git("checkout", "--theirs", "AGENTS.md")
    commit(hub.root)
    assert next_command(hub) == ""
    assert "Read everything." not in (hub / "AGENTS.md").read_text()


@pytest.mark.long
def test_a_clash_in_another_encoding_is_shown_and_can_be_settled(hub, source):
    rules = hub / "AGENTS.md"
    write(rules, rules.read_bytes().replace(b"Read on demand.", WINDOWS_1251.strip()))
    release(source)
    assert "clash in AGENTS.md" in hub.run("update", code=1).stderr
    hub.run("update", "--prefer", "mine")
    assert WINDOWS_1251.strip() in rules.read_bytes()


@pytest.mark.long
def test_rules_saved_with_windows_line_endings_take_the_update(hub, source):
    write(hub / "AGENTS.md", ((hub / "AGENTS.md").read_bytes() + b"Mine.\n").replace(b"\n", b"\r\n"))
    before = (hub / "AGENTS.md").read_bytes()
    release(source)
    hub.run("update")
    assert (hub / "AGENTS.md").read_bytes() == before.replace(b"Read on demand.", b"Read only on demand.")


@pytest.mark.long
@pytest.mark.parametrize("is_committed", [False, True])
def test_an_edited_file_that_plain_copier_removed_comes_back_once(hub, source, is_committed):
    append(hub / PROPOSAL, b"My own section.\n")
    commit(hub.root)
    mine = (hub / PROPOSAL).read_bytes()
    git(source, "rm", f"template/{PROPOSAL}", "template/roles/worker.md")
    commit(source)
    copier_update(hub)
    if is_committed:
        commit(hub.root)
    assert PROPOSAL in next_command(hub)
    assert (hub / PROPOSAL).read_bytes() == mine
    assert not (hub / "roles/worker.md").exists()
    assert PROPOSAL in hub.journal()
    (hub / PROPOSAL).unlink()
    assert next_command(hub) == ""
    assert not (hub / PROPOSAL).exists()


@pytest.mark.long
def test_a_session_start_brings_it_back_too_even_with_the_template_gone(hub, source):
    commit(hub.root, files={PROPOSAL: "Mine.\n"})
    git(source, "rm", f"template/{PROPOSAL}")
    commit(source)
    copier_update(hub)
    source.rename(source.with_name("moved"))
    hub.session().start()
    wait_for(lambda: PROPOSAL in hub.journal())
    assert (hub / PROPOSAL).read_text() == "Mine.\n"


@pytest.mark.long
@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_ignored_files_outlive_plain_copier(hub, source, from_elsewhere):
    untrack(hub, "templates", "roles/worker.md", "roles/reviewer.md")
    for name in (PROPOSAL, "roles/worker.md"):
        append(hub / name, b"Only on this machine.\n")
    mine = {name: (hub / name).read_bytes() for name in (PROPOSAL, "roles/worker.md", "roles/reviewer.md")}
    git(source, "rm", f"template/{PROPOSAL}")
    append(source / "template/roles/worker.md", b"New in the template.\n")
    release(source)
    copier_update(hub, from_elsewhere)
    said = next_command(hub)
    assert {name: (hub / name).read_bytes() for name in mine} == mine
    assert all(name in said for name in mine)
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()


@pytest.mark.long
def test_the_hubs_own_update_leaves_ignored_files_alone(hub, source):
    untrack(hub, "templates")
    mine = {"proposal.md": b"Mine.\n", "incident.md": b"Mine too.\n"}
    for name, text in mine.items():
        write(hub / "templates" / name, text)
    git(source, "rm", f"template/{PROPOSAL}")
    commit(source, files={"template/templates/incident.md": "The template's.\n"})
    hub.run("update")
    assert contents(hub / "templates") == mine


@pytest.mark.long
def test_a_command_that_runs_while_copier_does_leaves_the_mending_to_the_next(hub, source, on_path):
    commit(hub.root, files={PROPOSAL: "Mine.\n"})
    git(source, "rm", f"template/{PROPOSAL}")
    commit(source)
    midway = f'[ "$1" = apply ] && "{hub.root}/bin/hub" journal hub Midway </dev/null'
    script(on_path / "git", f'{midway}\nexec {shutil.which("git")} "$@"')
    copier_update(hub)
    assert "Midway" in hub.journal()
    assert PROPOSAL in next_command(hub)


@pytest.mark.long
def test_a_file_that_is_tracked_again_is_updated_again(hub, source):
    untrack(hub, "AGENTS.md")
    replace(hub / ".git/info/exclude", "/AGENTS.md\n", "")
    hub.run("sync", "--yes", code=None)
    release(source)
    copier_update(hub)
    assert "Read only on demand." in (hub / "AGENTS.md").read_text()


def test_every_file_that_an_update_merges_is_known_as_the_templates(hub):
    users = ("hub.yml", "ACCESS.md", "checks/", "journal/", "memory/", "ops/", "projects/")
    made = hub.git("ls-tree", "-r", "--name-only", "HEAD").split("\n")
    assert [name for name in made if is_templates(name) == name.startswith(users)] == []


@settings(max_examples=40)
@given(st.binary(min_size=1, max_size=30), st.integers(0, 5), st.integers(0, 4))
def test_a_line_of_any_bytes_survives_a_change_anywhere(text, mine_at, changed_at):
    line = b"mine " + text.translate(None, b"\0\n") + b"\n"
    base = [b"line %d\n" % number for number in range(5)]
    mine = [*base[:mine_at], line, *base[mine_at:]]
    template = [*base[:changed_at], b"changed\n", *base[changed_at + 1 :]]
    merged, clashes = three_way.merge_lines(*map(b"".join, (mine, base, template)), favour="both")
    assert not clashes
    assert line in merged
    assert b"changed\n" in merged
