"""Commands really run here, and touch only the test's own checkout."""

import os
import random
import shutil
import signal
import time

import pytest
from features.undo.conftest import FOLDER, Agent, files_of, state_of
from support.secrets import token
from support.shell import commit, git, new_repo, run, script, write

from hub_checks.base.errors import HubError
from hub_checks.features.undo import closing, places, recording, staleness, store, upkeep
from hub_checks.flows import undoing

FORGET = "git reflog expire --expire=now --all && git gc -q --prune=now"
DESTRUCTIVE = (
    "git checkout -- src/app.py",
    "git restore src/app.py src/util.py",
    "rm -rf src",
    "git clean -qfX",
    "git clean -qfdx",
    "cp env.example .env",
    f"git reset -q --hard && {FORGET}",
    f"git stash clear && {FORGET}",
    f"git branch -qD spike && {FORGET}",
    "git stash drop -q 'stash@{1}'",
    "git add -A && git commit -qm all",
    "git checkout -qf spike",
    "git checkout -qf --detach HEAD~1",
    "git stash -qu",
    "git reset -q --hard && git stash pop -q",
    "git rm -qrf --cached .",
    "rm -rf src && ln -s docs src",
    "rm -f run.sh && mkdir run.sh && echo a > run.sh/b",
    "rm -rf docs && echo a > docs",
    "mv src lib",
    "chmod -R go-rx . && chmod 644 run.sh",
    "rm -f odd*; : > src/app.py; rmdir src/empty",
    "find . -name .git -prune -o -type f -print0 | xargs -0 sed -i s/r/R/",
    "touch -r src/app.py ../time && echo 'WORK IN PROGRESS' > src/app.py && touch -r ../time src/app.py",
)


def without_outputs(state):
    return {path: found for path, found in state[0].items() if not path.endswith(".o")}, state[1]


@pytest.mark.long
def test_every_command_is_undone_byte_for_byte_and_so_is_its_undo(agent, repo):
    (repo / "src/app.o").unlink()
    before = state_of(repo)
    for command in DESTRUCTIVE:
        agent.run(command)
        after = state_of(repo)
        assert after != before, command
        for wanted in (before, after, before):
            assert agent.undo() == {}, command
            assert state_of(repo) == wanted, command


def killed_at_random(work, chance):
    """Run it in a child, which may be killed at any point."""
    if (child := os.fork()) == 0:
        try:
            os.setsid()
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.001, 0.04))
            work()
        finally:
            os._exit(0)
    os.waitpid(child, 0)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("seed", range(int(os.environ.get("HUB_TEST_KILLS", 4))))
def test_random_commands_are_all_undone_also_under_kills(agent, repo, seed):
    chance = random.Random(seed)
    (repo / "src/app.o").unlink()
    before = state_of(repo)
    agent.run("echo first > first.txt")
    first = agent.listed()[0]["id"]
    for command in chance.sample(DESTRUCTIVE, 5):
        killed_at_random(lambda command=command: agent.begin(command), chance)
        call = agent.begin(command)
        run("sh", "-c", command, cwd=repo, code=None)
        killed_at_random(lambda call=call: closing.after(agent.hub, call.mark), chance)
    for _ in range(3):
        killed_at_random(lambda: agent.undo(first), chance)
    time.sleep(0.1)  # A git that the last child started may still hold its lock.
    assert agent.undo(first) == {}
    assert state_of(repo) == before


def test_what_others_changed_since_is_left_alone_and_named(agent, second_agent, repo):
    agent.run("echo 1 | tee src/app.py src/util.py docs/guide.md")
    write(repo / "src/app.py", "the person's\n")
    second_agent.edit("src/util.py", "the other's\n")
    left = agent.undo(is_owner=False)
    assert "person" in left.pop("src/app.py")
    assert second_agent.session.address in left.pop("src/util.py")
    assert left == {}
    texts = [(repo / path).read_text() for path in ("src/app.py", "src/util.py", "docs/guide.md")]
    assert texts == ["the person's\n", "the other's\n", "# Guide\n"]
    agent.undo(agent.listed()[-1]["id"], "src/app.py", overwrites=True)
    assert (repo / "src/app.py").read_text() == "work in progress\n"
    assert (repo / "src/util.py").read_text() == "the other's\n"


def test_a_checkpoint_takes_back_its_sessions_later_calls_and_paths_narrow_it(agent, repo):
    agent.edit("src/app.py", "one\n")
    write(repo / "notes.txt", "the person's\n")
    agent.run("rm -r docs; echo two > src/app.py")
    agent.edit("src/deep/er.py", "three\n")
    rows = agent.listed()
    assert [row["files"] for row in rows] == [
        ["src/deep/er.py"],
        ["docs/guide.md", "src/app.py"],
        ["notes.txt"],
        ["src/app.py"],
    ]
    agent.undo("", "docs")
    assert ((repo / "docs/guide.md").exists(), (repo / "src/app.py").read_text()) == (True, "two\n")
    assert list(agent.undo(rows[-1]["id"])) == ["notes.txt"]
    assert (repo / "src/app.py").read_text() == "work in progress\n"
    assert [(repo / path).exists() for path in ("notes.txt", "src/deep", "docs/guide.md")] == [
        True,
        False,
        True,
    ]


def test_a_call_whose_end_no_hook_tells_is_undone_alone(agent, repo):
    for command in ("rm src/app.py", "rm .env"):
        agent.begin(command)
        run("sh", "-c", command, cwd=repo)
    agent.undo()
    assert [(repo / path).exists() for path in ("src/app.py", ".env")] == [False, True]


def test_a_call_that_is_undone_takes_no_later_change_for_its_own(agent, repo):
    agent.begin("rm .env")
    (repo / ".env").unlink()
    agent.undo()
    write(repo / "notes.txt", "the person's\n")
    assert (agent.listed()[0]["session"], agent.listed()[0]["files"]) == ("", ["notes.txt"])


def test_uncommitted_work_outlasts_the_checkout(agent, repo, tmp_path):
    before = without_outputs((files_of(repo), ""))
    git(repo, "clone", "-q", ".", tmp_path / "origin")
    assert "--yes" in agent.run('rm -rf "$PWD"')
    agent.undo()
    assert (files_of(repo), "") == before
    agent.run('rm -rf "$PWD"')
    git(tmp_path, "clone", "-q", "origin", repo)
    assert agent.undo() == {}
    assert (repo / "src/app.py").read_text() == "work in progress\n"


def test_nothing_is_written_into_the_repo_and_none_of_its_programs_runs(agent, repo, tmp_path, bare_hub):
    ran = tmp_path / "ran"
    tell = script(tmp_path / "tell", f"echo $0 $* >> {ran}; cat")
    write(repo / ".gitattributes", "* filter=tell text eol=crlf\n")
    for key in ("filter.tell.clean", "filter.tell.smudge", "core.fsmonitor"):
        git(repo, "config", key, tell)
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        shutil.copy(tell, repo / ".git/hooks" / hook)
    inside = {path: path.stat().st_ctime_ns for path in (repo / ".git").rglob("*")}
    assert "src/app.py" in agent.run("rm -r src")
    assert {path: path.stat().st_ctime_ns for path in (repo / ".git").rglob("*")} == inside
    agent.run("rm .git/index .git/refs/heads/spike")
    agent.undo(agent.listed()[-1]["id"])
    assert not ran.exists()
    kept = [places.inside(bare_hub), *places.stores(bare_hub)]
    assert [os.stat(path).st_mode & 0o077 for path in kept] == [0, 0]


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("git checkout -- src/app.py", "src/app.py"),
        ("cp env.example .env", ".env"),
        ("rm -r src/new", "src/new/draft.py"),
        ("git stash drop -q", "a stash"),
        ("git branch -qD spike", "the branch spike"),
        ("rm -r docs node_modules src/app.o", ""),
        ("mv src lib", ""),
        ("git stash -qu", ""),
        ("echo more >> src/app.py && git commit -qam more", ""),
        ("echo more >> .env; sed -i 's/ /  /' src/app.py", ""),
    ],
)
def test_the_agent_is_told_only_of_work_that_git_cannot_give_back(agent, command, lost):
    told = agent.run(command)
    assert f": {lost}. " in told and f"undo {agent.listed()[0]['id']} --yes" in told if lost else told == ""


def test_the_guard_denies_a_loss_that_no_checkpoint_covers(agent, repo, home):
    write(repo / "dev.db", b"1" * 3_000_000)
    for number in range(301):
        write(repo / f"data/rows/{number}.csv", "1")
    for path in ("Documents/scans/tax.pdf", ".cache/tool/blob", "other/node_modules/a.js", "notes.txt"):
        write(home / path, "1")
    for path in ("Documents/coverage/policy.txt", "other/package.json", "other/build/a.js"):
        write(home / path, "1")
    write(home / "bin/tool", b"\x7fELF")
    tidy = new_repo(home / "code/tidy")
    denied = (
        "rm dev.db",
        "rm -rf data",
        "rm data/rows/1.csv",
        "git clean -fX",
        ": > dev.db",
        "cp run.sh dev.db",
    )
    denied += (
        "rm -rf ~/Documents/scans",
        "rm ~/Documents/*/*.pdf",
        "echo a > ~/notes.txt",
        "mv run.sh ~/notes.txt",
    )
    denied += ("find ~/Documents/scans -delete", "find ~/Documents -iname '*.PDF' -delete", "ln -sf a dev.db")
    denied += ("find . -name '*.db' | xargs rm", "find . -name '*.db' -exec rm {} +", "mv dev.db a && rm a")
    denied += ("rm -r ~/Documents/coverage", "mv ~/Documents/scans /tmp/absent && rm -rf /tmp/absent")
    assert [text for text in denied if "no undo could" not in agent.denial(text)] == []
    passed = (
        "rm -rf src node_modules .env",
        "git checkout -- src/app.py",
        "mv dev.db old.db",
        "cp dev.db b.db",
    )
    passed += (
        "rm -rf ~/.cache/tool ~/other/node_modules ~/absent",
        "echo a >> ~/notes.txt",
        f"rm {tidy}/README.md",
    )
    passed += ("mv ~/notes.txt .", "cp -n run.sh ~/notes.txt", "echo a > /dev/null", "cp run.sh ~/Documents")
    passed += ("find . -name '*.py' -delete", "find . -name '*.db' ! -name 'dev*' -delete", "rm ~/bin/tool")
    passed += ("find ~ -maxdepth 2 -name '*.pdf' -delete", "rm -r ~/other/build")
    assert [text for text in passed if agent.denial(text)] == []
    assert "data, dev.db" in undoing.listed(agent.caller(True), str(repo), [], 1)[1][0]


@pytest.mark.parametrize("trouble", ["full", "damaged", "slow", "busy"])
def test_trouble_blocks_only_what_would_destroy_work(agent, repo, bare_hub, monkeypatch, trouble):
    agent.run("true")
    write(repo / "src/app.py", "newer work\n")
    if trouble == "full":
        monkeypatch.setattr(store, "FREE_BYTES_LEFT", 10**18)
    elif trouble == "damaged":
        with open(places.store_of(bare_hub, str(repo)), "r+b") as file:
            file.write(b"torn" * 100)
    elif trouble == "slow":
        monkeypatch.setattr(recording, "SECONDS", -1)
    else:
        monkeypatch.setattr(recording, "SECONDS", 0.05)
        holder = store.connect(places.store_of(bare_hub, str(repo)), 1)
        holder.execute("BEGIN IMMEDIATE")
    assert "src/app.py" in agent.denial("git checkout -- src/app.py")
    assert [agent.denial(text) for text in ("npm test", "rm -rf node_modules docs")] == ["", ""]
    monkeypatch.setattr(store, "FREE_BYTES_LEFT", 0)
    monkeypatch.setattr(recording, "SECONDS", 2)
    if trouble == "busy":
        holder.close()
    assert agent.denial("git checkout -- src/app.py") == ""


def test_old_checkpoints_go_and_the_rest_fit_the_cap(agent, repo, bare_hub):
    with open(bare_hub.path("hub.yml"), "a") as file:
        file.write("undo: {most_mb: 2, days: 1}\n")
    for _ in range(12):
        agent.run("head -c 300000 /dev/urandom > blob")
        upkeep.prune(agent.hub)
        assert store.used_bytes(agent.hub) <= 2_000_000
    last = (repo / "blob").read_bytes()
    agent.run("rm blob")
    agent.undo()
    assert (repo / "blob").read_bytes() == last
    os.utime(places.stores(bare_hub)[0], (0, 0))
    upkeep.prune(agent.hub)
    assert places.stores(bare_hub) == []


def test_many_folders_are_shared_among_processes(agent, repo, monkeypatch):
    monkeypatch.setattr(staleness, "FOLDERS_A_PROCESS", 1)
    agent.run("sleep 0.02")
    agent.run("echo a | tee -a src/app.py src/new/draft.py docs/guide.md data/small.csv run.sh")
    assert len(agent.listed()[0]["files"]) == 5


def test_another_clients_repo_gets_no_checkpoint_and_a_worktree_its_own(agent, repo, home, bare_hub):
    foreign = new_repo(home / "code/foreign")
    git(repo, "worktree", "add", "-q", home / "spike", "spike")
    agent.run(f"touch {foreign}/a; cd ~/spike && rm spike.py")
    assert sorted(store.tops(bare_hub)) == [str(repo), str(home / "spike")]
    Agent(bare_hub, home / "spike", "two").undo()
    assert (home / "spike/spike.py").exists()


def test_a_secret_in_a_command_is_not_kept_past_a_sessions_end(bare_hub, home):
    agent, secret = Agent(bare_hub, home / "hub", "one"), token(2)
    agent.run(f"touch new.txt # {secret}")
    agent.run(f"sh -c true # {secret}")
    upkeep.prune(bare_hub)
    stored = b"".join(path.read_bytes() for path in (home / "hub/.git/hub/undo").glob("*.db"))
    assert (b"touch new.txt" in stored, secret.encode() in stored) == (True, False)


def test_in_the_hub_private_notes_stay_hidden_and_the_ledger_only_grows(bare_hub, home):
    root, secret = home / "hub", token(1)
    commit(root, "Notes", {"ops/pay/PRIVATE.md": "", "ops/pay/STATE.md": "# Pay\n", "ledger/a.tsv": "one\n"})
    agent = Agent(bare_hub, root, "one")
    agent.run(f"rm ops/pay/STATE.md {FOLDER}/STATE.md; echo two >> ledger/a.tsv # {secret}")
    [row] = agent.listed(is_owner=False)
    assert ("pay/STATE.md" in str(row["files"]), secret in str(row)) == (False, False)
    assert list(agent.undo(is_owner=False)) == ["ledger/a.tsv"]
    assert [(root / path / "STATE.md").exists() for path in (FOLDER, "ops/pay")] == [True, False]
    assert "only grow" in agent.undo(row["id"], "ops", "ledger")["ledger/a.tsv"]
    assert (root / "ops/pay/STATE.md").exists()


def test_a_persons_own_change_is_undone_only_by_name(agent, repo):
    agent.run("true")
    (repo / "src/app.py").unlink()
    with pytest.raises(HubError, match="no agent has changed"):
        agent.undo()
    agent.undo(agent.listed()[0]["id"])
    assert (repo / "src/app.py").read_text() == "work in progress\n"
