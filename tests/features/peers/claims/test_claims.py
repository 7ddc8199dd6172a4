import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import git, new_repo, run

from hub_checks.adapters.hosts.dialect import patched_paths
from hub_checks.model import subjects


@pytest.fixture
def code(tmp_path):
    return new_repo(tmp_path / "code", "git@github.com:acme/infra.git")


@pytest.fixture
def pair(hub, start):
    return start(hub, APP, "app"), start(hub, CI, "ci")


def test_an_edit_warns_others_in_any_worktree_or_clone_once(pair, code, tmp_path):
    app, ci = pair
    git(code, "worktree", "add", tmp_path / "worktree")
    alias = new_repo(tmp_path / "clone", "ssh://git@github-work/Acme/infra")
    unrelated = new_repo(tmp_path / "unrelated", "git@github.com:acme/web.git")
    app.prompt("Split the users table in two")
    for name in ("db/schema.sql", "README.md", "src/a.py"):
        assert app.edit(code / name) == (False, "")
    assert app.edit(tmp_path / "worktree/README.md") == (False, "")

    is_denied, text = ci.edit(tmp_path / "worktree/db/schema.sql")
    assert not is_denied
    assert f"acme/infra:db/schema.sql: {app.address} ({APP}) is editing it, since " in text
    assert "Split the users table" in text
    assert ci.edit(code / "db/schema.sql") == (False, "")
    assert ci.edit(unrelated / "README.md") == ci.edit(tmp_path / "no-repo.txt") == (False, "")
    assert app.address in ci.edit(alias / "README.md", "PostToolUse", "Read")[1]
    assert app.address in ci.after_tool(tool_input={"command": "sed -n 1,9p 'src/a.py'"}, cwd=str(code))


def test_an_exclusive_claim_denies_until_it_is_released(pair, code):
    app, ci = pair
    app.run("claim", "db/", "README.md", "--why", "Migrating", cwd=code)
    assert app.edit(code / "db/new/schema.sql") == (False, "")
    is_denied, text = ci.edit(code / "db/new/schema.sql")
    assert is_denied
    assert all(words in text for words in (app.address, "claims it until", "Migrating"))
    assert not ci.edit(code / "db.sql")[0]
    for path in ("db/x", "."):
        assert app.address in ci.run("claim", "other", path, cwd=code, code=1).stderr
    assert not app.edit(code / "other")[0]
    app.run("release", "db/", cwd=code)
    assert ci.edit(code / "db/new/schema.sql") == (False, "")
    assert [each["subject"] for each in ci.data("claim") if each["exclusive"]] == ["acme/infra:README.md"]


@pytest.mark.parametrize("ending", ["end", "kill", "expiry", "resume", "reboot"])
def test_claims_end_with_the_session_or_their_time(hub, pair, code, ending):
    app, ci = pair
    app.run("claim", code / "a")
    record = hub / ".git/hub/claims" / app.address
    assert ci.edit(code / "a")[0]
    if ending == "kill":
        app.client.kill()
        app.client.wait()
    elif ending == "reboot":
        path = hub / ".git/hub/sessions/app.live"
        if not json.loads(path.read_text())["boot"]:
            pytest.skip("this system does not name its boots")
        path.write_text(json.dumps({**json.loads(path.read_text()), "boot": "earlier"}))
    elif ending == "expiry":
        holder = json.loads(record.read_text())
        holder["claims"]["acme/infra:a"][1] -= 3601
        record.write_text(json.dumps(holder))
    else:
        app.end()
        app.start(source="resume") if ending == "resume" else None
    assert ci.edit(code / "a") == (False, "")
    ci.run("claim", code / "a")


def test_a_private_folders_claim_holds_without_telling_why(hub, pair, code):
    hub.configure(private=[APP])
    app, ci = pair
    app.run("claim", code / "a", "--why", "layoffs")
    for text in (ci.edit(code / "a")[1], ci.run("claim", code / "a", code=1).stderr):
        assert "a session of a private folder claims it" in text
        assert "layoffs" not in text
        assert APP not in text


def test_a_private_folders_files_are_not_named_or_claimed_elsewhere(hub, pair, start):
    hub.configure(private=[APP])
    ci = pair[1]
    start(hub, None, "main").run("claim", f"{APP}/layoffs.md")
    assert ci.run("claim").stdout == "No claims.\n"
    assert "layoffs" not in ci.run("claim", ".", code=1).stderr
    assert "is private" in ci.run("claim", f"{APP}/STATE.md", code=1).stderr


def test_a_claim_denies_when_no_file_can_be_written(hub, pair, code):
    pair[0].run("claim", code / "a")
    payload = {"session_id": "ci", "tool_name": "Edit", "tool_input": {"file_path": str(code / "a")}}
    line = f"ulimit -f 0; bin/hub hook claude PreToolUse {CI}"
    assert '"deny"' in run("sh", "-c", line, cwd=hub.root, stdin=json.dumps(payload)).stdout


def test_repos_with_no_hosted_remote_share_a_name_with_their_clones(pair, tmp_path):
    app, ci = pair
    local = new_repo(tmp_path / "local")
    git(tmp_path, "clone", local, "copy")
    app.run("claim", local / "README.md")
    assert ci.edit(tmp_path / "copy/README.md")[0]
    assert "not in a git repo" in app.run("claim", tmp_path / "x", code=2).stderr


def test_from_another_pid_namespace_no_session_is_taken_for_dead(hub, pair):
    sandbox = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if run("sh", "-c", f"{' '.join(sandbox)} true", code=None).returncode:
        pytest.skip("needs a pid namespace")
    assert len(json.loads(run(*sandbox, hub / "bin/hub", "who", "--json").stdout)) == 2


def test_a_patch_names_every_file_that_it_touches():
    patch = "*** Begin Patch\n*** Update File: a b\n*** Move to: c\n+*** Add File: no\n*** Delete File: /d\n"
    assert patched_paths(patch) == ["a b", "c", "/d"]


paths = st.lists(st.sampled_from(["a", "ab", "b:c"]), max_size=3)


@given(paths, paths.filter(bool))
def test_a_directory_covers_exactly_what_is_in_it(directory, file):
    subject = "repo:" + "".join(f"{part}/" for part in directory)
    is_inside = file[: len(directory)] == directory and len(file) > len(directory)
    assert subjects.overlap(subject, "repo:" + "/".join(file)) == is_inside
