"""Checkouts as people have them. Commands really run, and touch only the test's own folders."""

import ctypes
import hashlib
import os
import traceback

import pytest
from features.undo.conftest import Agent, files_of, state_of
from support.shell import commit, git, new_repo, run, write

from hub_checks.features.undo import sorting


def status(repo):
    asked = "git status; git ls-files -v; git log --all --format=%H%d"
    return state_of(repo), run("sh", "-c", asked, cwd=repo).stdout


@pytest.fixture
def clean(repo):
    """The checkout without uncommitted work, where main and spike conflict."""
    run("sh", "-c", "git reset -q --hard && git clean -qfdx", cwd=repo)
    commit(repo, "Ours", {"spike.py": "print('main')\n"})
    return repo


@pytest.mark.parametrize("kind", ["merge", "rebase", "cherry-pick"])
def test_a_conflict_is_undone_and_so_is_giving_it_up(agent, clean, kind):
    before = status(clean)
    agent.run(f"git {kind} spike")
    agent.undo()
    assert status(clean) == before
    agent.undo()
    write(clean / "spike.py", "print('both')\n")
    halfway = status(clean)
    assert "spike.py" in agent.run(f"git {kind} --abort")
    agent.undo()
    assert status(clean) == halfway
    run("sh", "-c", f"git add -A && GIT_EDITOR=true git {kind} --continue", cwd=clean)


def test_the_index_keeps_what_is_intended_sparse_or_assumed(agent, clean):
    commit(clean, "Guide", {"docs/guide.md": "# Newer\n", "env.example": "MORE=\n", "src/__init__.py": ""})
    write(clean / "src/soon.py", "soon\n")
    for words in (
        "sparse-checkout set src",
        "add -N src/soon.py",
        "update-index --assume-unchanged env.example",
    ):
        git(clean, *words.split())
    before = status(clean)
    agent.run("git reset -q --hard HEAD~1")
    agent.undo()
    assert status(clean) == before


def test_a_partial_clone_fetches_nothing(bare_hub, clean, home):
    git(clean, "config", "uploadpack.allowFilter", "true")
    git(home, "clone", "-q", "--filter=blob:none", "--sparse", f"file://{clean}", part := home / "part")
    git(part, "config", "protocol.file.allow", "always")
    write(part / "src/app.py", "draft\n")
    packs = sorted(os.listdir(part / ".git/objects/pack"))
    assert "src/app.py" in Agent(bare_hub, part, "one").run("rm src/app.py")
    assert sorted(os.listdir(part / ".git/objects/pack")) == packs


@pytest.mark.parametrize("options", ["--object-format=sha256", "--object-format=sha1"])
def test_a_repo_without_a_commit(bare_hub, home, options):
    write((new := home / "new") / "a.txt", "words\n")
    run("sh", "-ec", f"git init -q {options}; git add a.txt; touch b c; git add -N b; git add c", cwd=new)
    agent, before = Agent(bare_hub, new, "one"), (files_of(new), git(new, "status"))
    agent.run("git add -A && git commit -qm First && git rm -qr .")
    agent.undo()
    assert (files_of(new), git(new, "status")) == before


def test_a_moved_checkout_keeps_its_checkpoints(agent, repo, home):
    agent.run("rm .env")
    agent.repo = repo.rename(home / "moved")
    agent.undo()
    assert (home / "moved/.env").exists()


def test_a_new_clone_gets_the_stashes_branches_and_staged_work_of_a_deleted_one(agent, repo, tmp_path):
    (repo / "src/app.o").unlink()
    git(repo, "clone", "-q", "--no-local", "--single-branch", "--bare", ".", tmp_path / "origin")
    before = state_of(repo)
    agent.run('rm -rf "$PWD"')
    git(tmp_path, "clone", "-q", "origin", repo)
    git(repo, "remote", "remove", "origin")
    assert agent.undo() == {}
    assert state_of(repo) == before


def test_settings_for_tests_are_no_build_output(agent, repo):
    write(repo / ".git/info/exclude", ".env.*\n")
    write(repo / ".env.test", "KEY=for tests\n")
    assert ".env.test" in agent.run("git clean -qfX")


def test_a_folder_that_is_no_longer_ignored_gets_its_mode_back(agent, repo):
    mode = (repo / "data").stat().st_mode
    agent.run("rm .gitignore; chmod 711 data")
    agent.undo()
    assert (repo / "data").stat().st_mode == mode


def test_a_folder_that_outgrows_checkpoints_in_the_call_that_destroys_a_file_there(agent, repo, monkeypatch):
    monkeypatch.setattr(sorting, "MOST_IN_IGNORED_FOLDER", 5)
    for name in "abc":
        write(repo / "data" / name, f"{name}\n")
    assert "data/a, data/b" in agent.run("cd data; rm a; echo new | tee b c 1 2 3 4 5")
    write(repo / "data/c", "the person's\n")
    assert list(agent.undo()) == ["data/c"]
    assert [(repo / "data" / name).read_text() for name in "abc"] == ["a\n", "b\n", "the person's\n"]
    agent.undo()
    assert ((repo / "data/a").exists(), (repo / "data/b").read_text()) == (False, "new\n")


def test_no_notice_of_what_an_inner_repo_or_lfs_has_or_the_same_command_wrote(agent, repo):
    inner = new_repo(repo / "inner")
    commit(inner, "One", {"a.txt": "first words\n"})
    commit(inner, "Two", {"a.txt": "other text\n"})
    digest = hashlib.sha256(b"a picture").hexdigest()
    write(repo / "p.png", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 9\n")
    git(repo, "add", "p.png")
    write(repo / "p.png", "a picture")
    quiet = ("git -C inner checkout -q HEAD~1", "rm inner/a.txt", "rm p.png", *["date +%N > report"] * 2)
    assert [command for command in quiet if agent.run(command)] == []
    write(inner / "a.txt", "a draft\n")
    assert "inner/a.txt" in agent.run("git -C inner checkout -q .")


def test_a_submodule_is_a_part_of_its_checkout_and_works_again(bare_hub, repo, home):
    top, library = new_repo(home / "unlisted"), new_repo(home / "library")
    git(top, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    write(top / "lib/README.md", "a draft\n")
    agent = Agent(bare_hub, top, "one")
    assert agent.denial("rm lib/README.md") == ""
    agent.run("rm -rf lib")
    agent.undo()
    assert git(top / "lib", "diff", "--name-only") == "README.md"
    agent.run("rm -rf lib .git/modules/lib")
    assert list(agent.undo()) == ["lib/.git"]


def test_the_agent_is_told_of_a_loss_that_no_checkpoint_covers(agent, repo):
    write(repo / "dev.db", b"1" * 3_000_000)
    assert agent.run("mv dev.db old.db") == ""
    assert "too large for a checkpoint" in agent.run("rm old.db")


def without_roots_rights():
    """Root may read and write anything. On Linux, a process can give that up and stay the files' owner."""
    header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert os.geteuid() or ctypes.CDLL(None).capset(header, nothing) == 0


def test_read_only_folders_and_unreadable_files(agent, repo):
    (repo / "src/app.o").unlink()
    (repo / "docs").chmod(0o555)
    before = files_of(repo)
    commands = ("echo a > docs/guide.md", "chmod 0 .env", "find src -depth ! -type l -exec chmod 0 {} +")
    if (child := os.fork()) == 0:
        code = 1
        try:
            without_roots_rights()
            for command in commands:
                agent.run(command)
                assert (agent.undo(), files_of(repo)) == ({}, before), command
            code = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    assert os.waitpid(child, 0)[1] == 0
