"""The gates, through real git against a real bare remote."""

import json
import shutil
import sys

import pytest
from support.hubs import APP, Hub
from support.secrets import token
from support.shell import commit, every_object, git, run, script, write

NOTE = f"{APP}/note.md"
LEAK = f"Use {token()} for the deploy.\n"


def refused_push(hub, remote, *args, **options):
    before = git(remote, "for-each-ref")
    result = run("git", "push", "origin", *(args or ["main"]), cwd=hub.root, code=1, **options)
    assert git(remote, "for-each-ref") == before
    assert token() not in every_object(remote) + result.stdout + result.stderr
    return result.stdout + result.stderr


def no_upstream(hub):
    hub.git("switch", "-c", "new", "--no-track")
    commit(hub.root, files={NOTE: LEAK})
    return ["new"]


def message(hub):
    commit(hub.root, LEAK)


def merge_resolution(hub):
    hub.git("switch", "-c", "side")
    commit(hub.root, files={NOTE: "side\n"})
    hub.git("switch", "main")
    commit(hub.root, files={NOTE: "main\n"})
    hub.git("merge", "side", code=1)
    commit(hub.root, "Merge", {NOTE: LEAK})


def file_name(hub):
    # Content that the remote has already, so no new blob carries the name.
    commit(hub.root, files={f"{APP}/{token()}.md": (hub / "CLAUDE.md").read_text()})


def tag(hub):
    hub.git("tag", "-a", "v1", "-m", LEAK)
    return ["v1"]


def nul_byte(hub):
    commit(hub.root, files={NOTE: f"\0{LEAK}"})


def diff_attribute(hub):
    commit(hub.root, files={".gitattributes": "*.md -diff\n", NOTE: LEAK})


def utf_16(hub):
    commit(hub.root, files={NOTE: LEAK.encode("utf-16")})


def colour(hub):
    for key in ("color.ui", "color.diff"):
        hub.git("config", key, "always")
    commit(hub.root, files={NOTE: LEAK})


def removed_later(hub):
    commit(hub.root, files={NOTE: LEAK})
    commit(hub.root, files={NOTE: "clean\n"})


def tagged_blob(hub):
    hub.git("tag", "blob", hub.git("hash-object", "-w", "--stdin", stdin=LEAK))
    return ["blob"]


def replaced_commit(hub):
    clean = hub.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Clean")
    hub.git("replace", commit(hub.root, files={NOTE: LEAK}), clean)


def branch_name(hub):
    return [f"main:refs/heads/{token()}"]


def pragma(hub):
    commit(
        hub.root,
        files={f"{APP}/swagger.md": f"caf\xe9 call({token()})  # pragma: allowlist secret".encode("latin-1")},
    )


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize(
    "route",
    [
        *(no_upstream, message, merge_resolution, file_name, tag, nul_byte, diff_attribute, utf_16, colour),
        *(removed_later, tagged_blob, replaced_commit, branch_name, pragma),
    ],
)
def test_no_route_lets_a_secret_out(hub, remote, route):
    assert "github-token" in refused_push(hub, remote, *(route(hub) or []))


def test_clean_work_is_pushed_and_the_users_own_hook_gets_the_refs(hub, remote, tmp_path):
    script(hub / ".git/hooks/pre-push", f'cat >> {tmp_path}/refs; echo "$1" >> {tmp_path}/refs')
    new = commit(hub.root, files={NOTE: "clean\n"})
    hub.git("tag", "-a", "v1", "-m", "First")
    assert run("git", "push", "-q", "origin", "main", "v1", "main:side", cwd=hub.root).stdout.strip() == ""
    assert git(remote, "rev-parse", "main") == new
    assert [len(line.split()) for line in (tmp_path / "refs").read_text().splitlines()] == [4, 4, 4, 1]
    hub.git("push", "origin", ":side")
    script(hub / ".git/hooks/pre-push", "exit 1")
    commit(hub.root)
    refused_push(hub, remote)


CASES = [
    (NOTE, LEAK, f"{NOTE}:1 holds a secret (github-token)"),
    (NOTE, "x\n" * 600_000, "is over 1 MB"),
    ("repos/infra/a.md", "code", "is under repos/"),
    (".local/a.md", "cache", "is under .local/"),
    (NOTE, "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n", f"{NOTE}:2 has merge conflict markers"),
    (".secrets-allow", "0" * 64, "a line that the owner did not add"),
]


@pytest.mark.long
@pytest.mark.parametrize(("path", "text", "reason"), CASES, ids=[case[2][-20:] for case in CASES])
def test_commit_push_and_ci_refuse_the_same_things(hub, remote, path, text, reason):
    write(hub / path, text)
    hub.git("add", "--force", path)
    assert reason in run("git", "commit", "-m", "x", cwd=hub.root, code=1).stderr
    hub.git("commit", "--no-verify", "-m", "x")
    assert reason in refused_push(hub, remote)
    options = ["--hub-gates", "-l", "--full-trace", "--junitxml", hub / ".local/out.xml"]
    output = run(sys.executable, "-m", "pytest", *options, cwd=hub / APP, code=1).stdout
    assert reason in output
    assert token() not in output + (hub / ".local/out.xml").read_text()


def test_pre_commit_reads_what_is_being_committed(hub):
    commit(hub.root, files={NOTE: "first\n"})
    write(hub / NOTE, "second\n")
    hub.git("add", NOTE)
    write(hub / NOTE, LEAK)
    hub.git("commit", "-am", "All", code=1)
    hub.git("commit", "-m", "By name", NOTE, code=1)
    hub.git("commit", "-m", LEAK, code=1)
    hub.git("commit", "-m", "Only what is staged")
    hub.git("add", NOTE)
    write(hub / NOTE, "clean on disk\n")
    hub.git("commit", "-m", "Staged", code=1)


def test_a_listed_file_may_be_big_but_is_still_scanned(hub, remote):
    commit(
        hub.root,
        files={".bigfiles-allow": "\ufeff# exports\r\nreports/*.csv\r\n", "reports/a.csv": "x\n" * 600_000},
    )
    hub.git("push")
    commit(hub.root, files={"reports/a.csv": "x\n" * 600_000 + LEAK})
    assert "a.csv:600001 holds a secret" in refused_push(hub, remote)


@pytest.mark.long
def test_history_is_not_rewritten(hub, remote):
    hub.git("tag", "v1")
    hub.git("push", "origin", "v1", f"{commit(hub.root, 'Unmerged')}:refs/heads/side")
    hub.git("reset", "--hard", "HEAD~")
    assert "would drop commits" in refused_push(hub, remote, ":side")
    hub.git("commit", "--amend", "-m", "Reworded")
    assert "would rewrite refs/heads/main" in refused_push(hub, remote, "--force", "main")
    hub.git("tag", "--force", "v1")
    assert "already on the remote" in refused_push(hub, remote, "--force", "v1")


def test_tracking_refs_of_an_earlier_remote_vouch_for_nothing(hub, remote, tmp_path):
    commit(hub.root, files={NOTE: LEAK})
    hub.git("push", "--no-verify")
    git(tmp_path, "init", "--bare", "new.git")
    hub.git("remote", "set-url", "origin", tmp_path / "new.git")
    refused_push(hub, tmp_path / "new.git")


def test_no_variable_or_stray_file_turns_the_gate_off(hub, remote):
    commit(hub.root, files={NOTE: LEAK})
    passes = "import os\nos._exit(0)\n"
    for name in (
        "pytest.py",
        "conftest.py",
        "sitecustomize.py",
        ".hub/pytest.py",
        ".hub/json.py",
        "checks/conftest.py",
    ):
        write(hub / name, passes)
    write(hub / "pytest.ini", "[pytest]\naddopts = --collect-only -p conftest\npythonpath = .\n")
    variables = {
        "PYTEST_ADDOPTS": "--collect-only",
        "PYTEST_PLUGINS": "conftest",
        "PYTHONPATH": hub.root,
        "SKIP": "1",
    }
    assert "github-token" in refused_push(hub, remote, env=variables)


@pytest.mark.parametrize("missing", [".local", ".hub/hub_checks/scanner", ".hub/run.py"])
def test_a_gate_that_cannot_run_refuses(hub, remote, missing):
    commit(hub.root, files={NOTE: "clean\n"})
    shutil.rmtree(hub / missing) if (hub / missing).is_dir() else (hub / missing).unlink()
    refused_push(hub, remote)
    hub.git("commit", "--allow-empty", "-m", "x", code=1)


@pytest.mark.long
def test_in_ci_the_whole_history_is_checked_and_a_partial_run_is_no_pass(hub, remote, tmp_path):
    assert "4 passed" in hub.run("gates").stdout
    for options in (["-k", "size"], ["--collect-only"]):
        assert "did not run" in hub.run("gates", *options, code=3).stdout
    removed_later(hub)
    hub.git("push", "--no-verify")
    checkout = hub.clone(tmp_path / "ci")
    run(sys.executable, "-m", "pytest", "--hub-gates", cwd=checkout.root, code=1)
    run(sys.executable, "-m", "pytest", "--hub-gates", "--hub-since", "HEAD~", cwd=checkout.root)


def test_scan_gives_places_and_never_values(hub):
    assert hub.run("scan", ".").stdout == "No secret found.\n"
    write(hub / NOTE, f"\n{LEAK}")
    found = json.loads(hub.run("scan", "--json", "projects", code=1).stdout)
    for number in range(200):  # Enough for several processes.
        write(hub / f"projects/many/{number}.md", "Harmless.")
    assert json.loads(hub.run("scan", "--json", "projects", code=1).stdout) == found
    assert found == [{"path": NOTE, "line": 2, "rule": "github-token"}]
    assert hub.run("scan", "-", stdin=LEAK, code=1).stdout == "-:1: github-token\n"
    hub.run("scan", "nowhere", code=2)
    with open(hub / "huge.md", "wb") as file:
        file.truncate(200_000_000)
    assert "not checked" in hub.run("scan", "huge.md", code=3).stderr


@pytest.mark.parametrize("is_set_up", [True, False])
def test_the_journal_masks_the_value_keeps_the_entry_and_says_so(hub, is_set_up):
    if not is_set_up:
        shutil.rmtree(hub / ".local")
    output = hub.run("journal", APP, f"{LEAK}<<<<<<< ours\n=======\n>>>>>>> theirs").stdout
    assert "Masked 1 secret(s): github-token" in output
    assert "Use [masked: github-token] for the deploy." in hub.journal()
    if is_set_up:
        hub.git("add", "journal")
        hub.git("commit", "-m", "Journal")


def test_a_shallow_clone_is_unknown(hub, remote, tmp_path):
    removed_later(hub)
    git(tmp_path, "clone", "--depth=1", hub.root.as_uri(), "shallow")
    assert "shallow" in Hub(tmp_path / "shallow").borrow_venv(hub).run("gates", code=3).stdout


def test_a_linked_worktree_is_gated_without_its_own_setup(hub, tmp_path):
    hub.git("worktree", "add", tmp_path / "linked")
    for text, code in ((LEAK, 1), ("clean\n", 0)):
        write(tmp_path / "linked" / NOTE, text)
        git(tmp_path / "linked", "add", NOTE)
        git(tmp_path / "linked", "commit", "-m", "x", code=code)
