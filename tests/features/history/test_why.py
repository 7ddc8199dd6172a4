"""Which session is named for a line or a commit, after all that people do to their history."""

import os
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bare_hubs import bare_hub
from support.past_sessions import Transcript
from support.secrets import token
from support.shell import git, write

from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.history.why import matching, shell_edits
from hub_checks.features.orders.ledger import Editing
from hub_checks.flows.operations.call import Call
from hub_checks.flows.operations.why import why
from hub_checks.model.notes import journal
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

APP = "projects/app"
START = "import os\n\n\ndef size():\n    return 5\n\n\ndef name():\n    return os.name\n"
RETRY = "def retry(call, attempts=3):\n    return [call('again') for _ in range(attempts)]\n"
LIMIT = "def limit(pool):\n    return min(pool.workers * 2, pool.connections)\n"


class World:
    """A hub, a checkout, and a clock that each session and commit moves on."""

    def __init__(self, tmp_path, monkeypatch):
        self.root, self.repo = bare_hub(tmp_path.resolve() / "hub"), tmp_path.resolve() / "app"
        for path in (self.root, self.repo):
            git(tmp_path, "init", path)
        self.hub, self.now, self.patch = Hub(str(self.root)), time.time() - 50_000, monkeypatch
        self.list_repo(APP, self.repo)
        write(self.repo / "pool.py", START)
        self.commit("Start")
        monkeypatch.chdir(self.repo)

    def list_repo(self, folder, repo):
        write(self.root / folder / "STATE.md", "# State\n")
        table = f"| Repo | Checkout |\n|---|---|\n| acme/{repo.name} | {repo} |\n"
        write(self.root / folder / "ACCESS.md", f"## Code\n\n{table}")

    def tick(self, seconds=1000):
        self.now += seconds
        for role in ("AUTHOR", "COMMITTER"):
            self.patch.setenv(f"GIT_{role}_DATE", f"{int(self.now)} +0000")

    def session(self, name, directory=None):
        self.tick()
        transcript = Transcript(name, directory or self.repo)
        transcript.time = self.now
        return transcript.prompt(f"Please do the work of {name}")

    def edit(self, session, old, new, path="pool.py"):
        self.type(old, new, Path(session.directory) / path)
        return session.edit(path, new, old)

    def append(self, session, text):
        return self.edit(session, "    return os.name\n", f"    return os.name\n{text}")

    def rewrite(self, session):
        session.call("Read", {"file_path": f"{self.repo}/pool.py"})
        session.edit("pool.py", (self.repo / "pool.py").read_text())

    def type(self, old, new, path="pool.py"):
        path = self.repo / path
        write(path, path.read_text().replace(old, new, 1) if old else new)

    def commit(self, subject="Work", repo=None, after=1000):
        self.tick(after)
        git(repo or self.repo, "add", "-A")
        git(repo or self.repo, "commit", "-m", subject)
        return git(repo or self.repo, "rev-parse", "HEAD")

    def why(self, target, folder=None):
        return why(Call(self.hub, Caller(self.hub, None, folder)), target)

    def named(self, target):
        """The sessions, each with a question mark if it is not certain."""
        sessions = self.why(target).data["sessions"]
        return [found["session"] + ("" if found["is_certain"] else "?") for found in sessions]

    def behind(self, words, path="pool.py"):
        lines = (self.repo / path).read_text().split("\n")
        return self.named(f"{path}:{next(at for at, line in enumerate(lines, 1) if words in line)}")


@pytest.fixture
def world(tmp_path, home, monkeypatch):
    return World(tmp_path, monkeypatch)


def test_the_answer_has_the_request_the_explanation_and_the_journal(world, monkeypatch):
    session = world.session("one").answer("Shall I?").prompt("yes").answer("The pool is too small.")
    world.edit(session, "5", "50").answer("Raised it, since 5 starved the workers.").prompt("Now lunch")
    journal.write(world.hub, APP, "Session ended · claude one · 1 min\nChanged pool.py")
    journal.write(world.hub, APP, "Session ended · claude other · 1 min")
    monkeypatch.chdir(world.root)
    result = world.why("pool.py:5")
    [found] = result.data["sessions"]
    assert (found["folder"], found["is_certain"], found["wrote"]) == (APP, True, {"pool.py": [5]})
    assert found["request"] == "Please do the work of one\nyes"
    for said in ("not committed", "The pool is too small.", "since 5 starved", "Changed pool.py"):
        assert said in result.text
    assert len(result.data["journal"]) == 1
    unknown = world.why("pool.py:4")
    assert (unknown.exit_code, unknown.data["sessions"]) == (3, [])
    assert "No session is known" in unknown.text


def test_it_follows_a_rebase_a_squash_a_rename_and_a_formatter_and_writes_nothing(world):
    git(world.repo, "switch", "-c", "work")
    world.append(world.session("one"), RETRY)
    world.commit()
    world.edit(world.session("two"), "def size", f"{LIMIT}def size")
    world.commit()
    git(world.repo, "switch", "main")
    world.type("import os", "import os  # Typed by the owner")
    world.commit()
    git(world.repo, "rebase", "main", "work")
    git(world.repo, "switch", "main")
    git(world.repo, "merge", "--squash", "work")
    squash = world.commit("Squashed")
    git(world.repo, "branch", "-D", "work")
    git(world.repo, "mv", "pool.py", "new näme.py")
    world.commit()
    world.type("[call('again') for", '[\n        call("again")\n        for', "new näme.py")
    formatting = world.commit("Format")

    before = {path: path.stat().st_mtime_ns for path in world.repo.rglob("*")}
    assert world.behind("again", "new näme.py") == ["one"]
    assert world.behind("workers", "new näme.py") == ["two"]
    assert world.behind("Typed", "new näme.py") == []
    assert world.why("new näme.py:14").data["commit"] == squash
    assert sorted(world.named(squash[:8])) == sorted(world.named("new näme.py")) == ["one", "two"]
    assert world.named(formatting) == []
    assert before == {path: path.stat().st_mtime_ns for path in world.repo.rglob("*")}


def test_a_file_may_be_formatted_and_renamed_before_its_first_commit(world):
    world.session("one").edit("draft.py", RETRY)
    write(world.repo / "retry.py", RETRY.replace("call, attempts=3", "\n    call,\n    attempts = 3,\n"))
    assert world.behind("attempts = 3", "retry.py") == ["one"]
    assert world.named(world.commit()) == ["one"]


def test_a_file_of_one_short_line_may_be_renamed_too(world):
    world.session("one").edit("draft.py", "POOL_TIMEOUT = 600\n")
    write(world.repo / "limits.py", "POOL_TIMEOUT = 600\n")
    world.commit()
    assert world.behind("POOL_TIMEOUT", "limits.py") == ["one"]


def test_what_the_owner_changed_or_repeated_is_not_a_sessions(world):
    world.append(world.session("one"), f"{RETRY}def idle():\n    return None\n{LIMIT}")
    world.commit()
    world.type("attempts=3", "attempts=9")
    world.type(", pool.connections)", ")")
    world.type("    return 5", "    return None")
    commit = world.commit()
    assert [world.behind(words) for words in ("attempts=9", "workers", "return None")] == [[], [], []]
    assert world.named(commit) == []
    assert world.behind("again") == ["one"]


def test_a_line_from_long_ago_that_the_owner_typed_again_is_not_certain(world):
    world.append(world.session("one"), RETRY + LIMIT)
    world.commit()
    world.type(RETRY + LIMIT, "")
    world.commit()
    world.type("    return 5", LIMIT.splitlines()[1])
    assert world.behind("workers") == ["one?"]


def test_a_line_that_the_owner_added_to_is_not_certain(world):
    world.append(world.session("one"), LIMIT)
    world.type("pool.connections)", "pool.connections) + 1")
    assert world.behind("workers") == ["one?"]


def test_a_renaming_is_behind_every_line_that_it_changed(world):
    world.type("import os", "import os\nsmall = size()\nlarge = size() * size()")
    world.commit()
    write(world.repo / "pool.py", (world.repo / "pool.py").read_text().replace("size", "connection_count"))
    world.session("one").edit("pool.py", "connection_count", "size")
    [found] = world.why("pool.py").data["sessions"]
    assert (found["is_certain"], found["wrote"]) == (True, {"pool.py": [2, 3, 6]})


def test_context_and_rewritten_files_do_not_take_another_writers_lines(world):
    world.append(world.session("one"), RETRY)
    world.edit(world.session("two"), RETRY, RETRY + LIMIT)
    world.type("return 5", "return typed_by_the_owner_and_not_yet_committed")
    world.rewrite(world.session("three"))
    world.commit()
    world.rewrite(world.session("four"))
    found = [world.behind(words) for words in ("again", "workers", "typed_by", "import os")]
    assert found == [["one"], ["two"], ["three?"], []]


def test_a_line_that_came_back_is_the_last_writers_and_two_who_wrote_it_are_both_named(world):
    for name, old, new in (("one", "5", "50"), ("two", "50", "7"), ("three", "7", "50")):
        world.edit(world.session(name), f"    return {old}", f"    return {new}")
    assert world.behind("return 50") == ["three"]
    world.append(world.session("discarded"), RETRY)
    world.type(RETRY, "")
    world.append(world.session("kept"), RETRY)
    assert sorted(world.behind("again")) == ["discarded?", "kept?"]


def test_a_worktree_counts_after_it_is_gone_and_another_repo_never_does(world, tmp_path):
    other, tree = tmp_path.resolve() / "other", world.repo / ".worktrees/a"
    git(tmp_path, "init", other)
    world.list_repo("projects/other", other)
    world.edit(world.session("elsewhere", other), "", LIMIT)
    world.commit(repo=other)
    git(world.repo, "worktree", "add", tree, "-b", "work")
    world.append(world.session("one", tree), RETRY)
    assert world.named(f"{tree}/pool.py:11") == ["one"]
    world.commit(repo=tree)
    git(world.repo, "worktree", "remove", tree)
    git(world.repo, "merge", "work")
    world.type("def size", f"{LIMIT}def size")
    assert (world.behind("again"), world.behind("workers")) == (["one"], [])
    world.edit(world.session("copied"), "", LIMIT, "limits.py")
    assert world.behind("workers") == ["copied?"]


def test_a_session_is_named_for_the_commit_that_it_made_and_for_lines_that_it_removed(world):
    session = world.session("one").command("npm install")
    write(world.repo / "lock.json", '{"generated": true}\n')
    commit = world.commit("Update the lock", after=5)
    session.command("git commit -qm 'Update the lock'")
    session.time += 10
    session.answer("Done.")
    git(world.repo, "commit", "--amend", "--no-edit", "--trailer", "Reviewed-by: someone")
    assert world.named(commit) == world.named("HEAD") == ["one"]
    assert world.behind("generated", "lock.json") == ["one?"]
    write(world.repo / "lock.json", '{"by hand": true}\n')
    assert world.named(world.commit("Update the lock", after=60)) == []
    world.edit(world.session("two"), "def size():\n    return 5\n", "")
    assert world.why(world.commit()).data["sessions"][0]["removed"] == {"pool.py": [4, 5]}


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("cat >> pool.py <<'EOF'\nretries = count_of_attempts\nEOF\npytest", ["one"]),
        ("cd sub && echo 'retries = count_of_attempts' | tee -a ../pool.py", ["one"]),
        ("printf 'retries = count_of_attempts\\n' >>pool.py", ["one"]),
        ("sed -i 's/import os/retries = count_of_attempts/' pool.py", ["one"]),
        (
            "git apply <<E\n--- a/pool.py\n+++ b/pool.py\n@@ -1 +1 @@\n+retries = count_of_attempts\nE",
            ["one"],
        ),
        ("python - <<E\nopen('pool.py', 'a').write('retries = count_of_attempts')\nE", ["one?"]),
        ("grep 'retries = count_of_attempts' pool.py > found.txt", []),
        ("echo 'retries = count_of_attempts' > spool.py", []),
        ("cat > notes.md <<E\necho 'retries = count_of_attempts' > pool.py\nE", []),
    ],
)
def test_edits_through_the_shell(world, command, named):
    world.session("one").command(command)
    world.type("import os", "retries = count_of_attempts")
    assert world.behind("retries") == named


def issue(ledger, name):
    lists = {"checks": [], "paths": [], "after": [], "has_tests": False}
    texts = dict.fromkeys(("repo", "base", "branch", "prepare", "text"), "")
    ledger.add("issue", "owner", order=name, folder=APP, title=f"Title of {name}", **lists, **texts)


def test_the_order_is_the_one_that_the_session_was_working_on(world):
    with Editing(world.hub) as ledger:
        for name, session in (("o-1", "one"), ("o-2", "two")):
            issue(ledger, name)
            ledger.add("take", registry.address_of(world.hub, "claude", session), order=name)
        issue(ledger, "o-3")
    world.now = time.time() - 1000.5
    world.append(world.session("one"), RETRY)
    assert [order["title"] for order in world.why("pool.py:11").data["orders"]] == ["Title of o-1"]


def test_a_private_folders_session_is_neither_shown_nor_replaced_by_another(world):
    write(world.root / "projects/secret/STATE.md", "# State\n")
    write(world.root / "projects/secret/PRIVATE.md", "")
    world.session("hidden", world.root / "projects/secret").edit("../../../app/pool.py", RETRY, "import os")
    world.type("import os", RETRY)
    world.rewrite(world.session("shown"))
    assert world.behind("again") == ["hidden"]
    result = world.why("pool.py:2", APP)
    assert (result.exit_code, result.data["sessions"]) == (3, [])
    with pytest.raises(HubError, match="is private"):
        world.why(f"{world.root}/projects/secret/STATE.md", APP)


def test_a_partial_clone_is_not_made_to_fetch(world, tmp_path):
    world.append(world.session("one"), RETRY)
    world.commit()
    git(world.repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", world.repo.as_uri(), "partial")
    packs = sorted((tmp_path / "partial/.git/objects/pack").iterdir())
    with pytest.raises(UnknownError, match="git cannot trace"):
        world.why(f"{tmp_path}/partial/pool.py:11")
    world.patch.chdir(tmp_path / "partial")
    with pytest.raises(UnknownError, match="git cannot read"):
        world.why("HEAD")
    assert sorted((tmp_path / "partial/.git/objects/pack").iterdir()) == packs


def test_a_teams_member_is_tied_to_its_order_by_the_commit_that_it_made(world):
    world.now = time.time() - 1010
    session = world.append(world.session("one"), RETRY)
    commit = world.commit(after=5)
    session.command("git commit", f"[main {commit[:7]}] Work")
    world.patch.setattr(time, "time", lambda: world.now - 100)
    world.patch.setattr(time, "time_ns", lambda: int(time.time() * 10**9))
    with Editing(world.hub) as ledger:
        issue(ledger, "o-1")
        world.now += 200
        counts = dict.fromkeys(("passed", "failed", "skipped"), 0)
        texts = {"status": "pass", "commit": commit, "branch": "main", "uncertain": ""}
        ledger.add("receipt", "team-worker-1", order="o-1", **counts, **texts)
    git(world.repo, "commit", "--amend", "-m", "Reworded")
    assert [order["id"] for order in world.why("pool.py:11").data["orders"]] == ["o-1"]


def test_no_secret_is_shown(world):
    secret = token(1)
    session = world.session("one").prompt(f"Use {secret} for the client")
    world.append(session, f"{RETRY}KEY = '{secret}'\n").answer(f"I put {secret} there.")
    world.commit(f"Add {secret}")
    result = world.why("pool.py:10-12")
    assert result.data["sessions"][0]["is_certain"]
    assert secret[4:14] not in f"{result.text} {result.data}"


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("pool.py:0", "lines 1 to 9"),
        ("pool.py:10", "lines 1 to 9"),
        ("pool.py:2", "no words"),
        ("absent.py:3", "no file or commit"),
        ("--output=made", "no file or commit"),
        ("HEAD~1..HEAD", "no file or commit"),
        (".", "is a directory"),
        ("image.png", "is not text"),
    ],
)
def test_what_cannot_be_traced_gets_a_clear_error(world, typed, problem):
    (world.repo / "image.png").write_bytes(b"\x89PNG\0")
    world.commit()
    with pytest.raises(HubError, match=problem):
        world.why(typed)
    assert sorted(os.listdir(world.repo)) == [".git", "image.png", "pool.py"]


CODE = st.text("ab1 =(),'\n", max_size=30)


@given(CODE, CODE, CODE)
def test_an_edit_is_matched_only_to_lines_that_have_its_words(start, added, end):
    alphabet = matching.Alphabet()
    after, before = (
        matching.Text(text, alphabet) for text in (f"{start}\n{added}\n{end}", f"{start}\n{end}")
    )
    found = list(matching.matches(added, "", after, before))
    assert bool(found) == bool(matching.TOKEN.search(added))
    assert all(set(after.spelled[match.line]) & set(matching.Text(added, alphabet).tokens) for match in found)
    assert not list(matching.matches(added, added, after, before))


@given(st.lists(st.sampled_from([*"'\"\\\n;|> ", "cat ", "echo ", "<<E", "E", "a.py", "sed -i ", "s/a/b/"])))
def test_any_command_can_be_read(words):
    assert all(edit.path.endswith("a.py") for edit in shell_edits.edits_of("".join(words), "a.py"))
