"""`order land --all`, called in this process. The check is a script that fails on a file named `bad*`."""

import os
import random
import signal
import subprocess
import sys

import pytest
from support.hubs import APP
from support.shell import commit, git, script, write

from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import issuing, receipts, repos, verifying
from hub_checks.features.orders.landing import Landed
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.features.orders.queue import running
from hub_checks.model.sessions.caller import Caller

RED = "ls bad* 2>/dev/null || { test -f left && test -f right; }"


class Queue:
    def __init__(self, hub, repo, directory):
        self.hub, self.repo, self.directory, self.own = hub, repo, directory, Hub(str(hub.root))
        self.caller = Caller(self.own, None, None)
        self.check = str(directory / "check")
        self.also("")

    def also(self, line):
        """Have the check run a line first."""
        script(self.directory / "check", f"echo >> {self.directory}/runs\n{line}\n! {{ {RED}; }}")

    def runs(self):
        return len((self.directory / "runs").read_text())

    def add(self, files, start="main", verify=False, **terms):
        """A verified order. Unless it is to be verified for real, its verdict is just written down."""
        terms = {"checks": [self.check], "has_tests": False, **terms}
        order = issuing.issue(self.own, self.caller, issuing.Wanted(APP, "Work", **terms)).id
        git(self.repo, "switch", "-qc", order, start)
        for part in files if isinstance(files, list) else [files]:
            work = commit(self.repo, f"Add {' '.join(part)}", part)
        git(self.repo, "switch", "-q", "main")
        receipts.submit(self.own, self.caller, order, receipts.Receipt("pass", work, 0, 0, 0, "Nothing"))
        if verify:
            assert verifying.verify(self.own, self.caller, order).state == "verified"
            return order
        with Editing(self.own) as ledger:
            facts = {"receipt": ledger.order(order).receipt["at"], "checks": "pass", "detail": ""}
            ledger.add("verify", "terminal-test", order=order, commit=work, findings=[], **facts)
        return order

    def land(self):
        return running.land_all(Hub(self.own.root), self.caller)

    def order(self, name):
        return Ledger.read(self.own).order(name)

    def states(self, *names):
        return " ".join(self.order(name).state for name in names)

    def files(self, revision="main"):
        return set(git(self.repo, "ls-tree", "--name-only", revision).split())


@pytest.fixture
def queue(job, tmp_path):
    return Queue(job.hub, job.repo, tmp_path)


def test_good_orders_are_rebased_and_tested_once(queue):
    first = queue.add([{"a": "1\n"}, {"a": "2\n"}])
    orders = [first, queue.add({"b": "1"}), queue.add({"a": "3\n"}, start=first)]
    commit(queue.repo, "Meanwhile", {"c": "1"})
    work = [git(queue.repo, "rev-parse", name) for name in orders]
    queue.land()
    assert (queue.states(*orders), queue.runs()) == ("landed landed landed", 1)
    assert git(queue.repo, "log", "-5", "--format=%s").split("\n") == [
        *(f"Add {n}" for n in "abaa"),
        "Meanwhile",
    ]
    assert (queue.repo / "a").read_text() == "3\n"
    assert [git(queue.repo, "rev-parse", name) for name in orders] == work
    assert queue.order(orders[-1]).rebased == git(queue.repo, "rev-parse", "main")
    assert queue.hub.journal().count("Landed o-") == 3


def test_rebased_work_is_no_proof_of_a_later_order(queue):
    queue.add({"a": "1"}), queue.add({"b": "1"})
    later = issuing.issue(queue.own, queue.caller, issuing.Wanted(APP, "Later", checks=["true"]))
    queue.land()
    tip = git(queue.repo, "rev-parse", "main")
    git(queue.repo, "switch", "-qc", "later")
    work = commit(queue.repo, "Later", {"c": "1"})
    assert repos.baselines(Ledger.read(queue.own), later, str(queue.repo), work)[0] == tip


def test_culprits_are_reopened_and_what_needs_them_waits(queue):
    left, bad, right = (queue.add({name: "1"}) for name in ("left", "bad", "right"))
    built_on, after = queue.add({"x": "1"}, start=bad), queue.add({"y": "1"}, after=[bad])
    # The first conflicts only with work that fails, and the second with work that lands.
    queue.add({"bad2": "1", "same": "0"})
    winner, loser = queue.add({"same": "1"}), queue.add({"same": "2"})
    said = queue.land()
    assert queue.states(left, winner, bad, right, loser) == "landed landed open open open"
    assert queue.states(built_on, after) == "verified verified"
    assert all(f"needs {bad} to land first" in str(said[name]) for name in (built_on, after))
    assert queue.order(bad).verdict["detail"].endswith("failed: bad")
    assert f"Landed just before it: {left}" in queue.order(right).verdict["evidence"]
    assert queue.order(loser).verdict["detail"].endswith(" in same")
    assert not queue.files() & {"bad", "bad2", "right", "x", "y"}


@pytest.mark.long
def test_an_order_may_not_break_the_check_of_one_before_it(queue):
    first, second = queue.add({"a": "1"}, checks=["test ! -f b"]), queue.add({"b": "1"})
    proved = queue.add({"c": "1"}, checks=["test -f c && test ! -f a"])
    queue.land()
    assert queue.states(first, second, proved) == "landed open open"


def test_nor_may_one_that_had_to_wait_for_another_branch(queue):
    git(queue.repo, "branch", "release")
    first, needed = queue.add({"a": "1"}, checks=["test ! -f b"]), queue.add({"c": "1"}, branch="release")
    second = queue.add({"b": "1"}, after=[needed])
    queue.land()
    assert queue.states(first, needed, second) == "landed landed open"


def test_a_flaky_check_blames_nobody(queue):
    orders = [queue.add({name: "1"}) for name in "ab"]
    queue.also(f"test $(wc -l < {queue.directory}/runs) = 1 && exit 1")
    queue.land()
    assert queue.states(*orders) == "landed landed"


@pytest.mark.long
def test_a_red_branch_blames_nobody_and_its_mending_lets_the_rest_land(queue):
    queue.also("test -f broken && ! test -f mended && exit 1")
    good, bad = queue.add({"a": "1"}), queue.add({"bad": "1"})
    commit(queue.repo, "Break it", {"broken": "1"})
    assert "fails without it too" in str(queue.land()[good])
    assert queue.states(good, bad) == "verified verified"
    mending = queue.add({"mended": "1"})
    queue.land()
    assert queue.states(good, bad, mending) == "landed open landed"


def test_a_check_that_cannot_run_is_unknown(queue):
    unknown, good = queue.add({"a": "1"}, checks=["no-such-program"]), queue.add({"b": "1"})
    assert isinstance(queue.land()[unknown], UnknownError)
    assert queue.states(unknown, good) == "verified landed"


@pytest.mark.long
def test_tests_that_fail_only_together_with_a_red_one_beside_them(queue):
    commit(queue.repo, "Red", {"tests/test_old.py": "def test_old():\n    assert 0\n"})
    terms = {"checks": ["pytest"], "has_tests": True}
    calc = (queue.repo / "src/calc/__init__.py").read_text()
    first = queue.add({"src/calc/__init__.py": calc.replace("[1, 2, 3]", "[1, 2]")}, **terms)
    test = "from calc import SIZES\n\n\ndef test_three():\n    assert 3 in SIZES\n"
    second = queue.add({"tests/test_new.py": test}, **terms)
    queue.land()
    assert queue.states(first, second) == "landed open"
    assert queue.order(second).verdict["detail"].endswith("`pytest` failed: tests/test_new.py::test_three")


@pytest.mark.long
def test_a_branch_that_moves_is_tested_again(queue):
    order = queue.add({"right": "1"})
    once = f"mkdir {queue.directory}/once 2>/dev/null"
    queue.hub.configure(walls__checks=False)  # The check stands in for someone who moves the branch.
    queue.also(f"({once} && cd '{queue.repo}' && touch left && git add left && git commit -qm Left)")
    queue.land()
    assert (queue.states(order), "right" in queue.files()) == ("open", False)
    order = queue.add({"a": "1"})
    queue.also(f"git -C '{queue.repo}' commit -qm Again --allow-empty")
    assert "main moved while the check ran" in str(queue.land()[order])


def test_only_what_is_in_the_way_of_uncommitted_work_or_lacks_a_review_waits(queue):
    orders = [queue.add({name: "new"}) for name in ("README.md", "untracked", "a", "b")]
    git(queue.repo, "branch", "release")
    orders.append(queue.add({"c": "1"}, branch="release"))
    with Editing(queue.own) as ledger:
        ledger.add(
            "review", "other", order=orders[2], status="approved", commit="", change="another", note=""
        )
    for name in ("README.md", "untracked"):
        write(queue.repo / name, "mine")
    said = queue.land()
    assert queue.states(*orders) == "verified verified verified landed landed"
    assert "must first approve" in str(said[orders[2]])
    assert (queue.repo / "README.md").read_text() == (queue.repo / "untracked").read_text() == "mine"
    assert queue.files("release") - queue.files() == {"c"}


def test_work_that_holds_a_merge_or_is_there_already(queue):
    git(queue.repo, "switch", "-qc", "side")
    commit(queue.repo, "Side", {"side": "1"})
    git(queue.repo, "switch", "-qc", "joined", "main")
    git(queue.repo, "merge", "-q", "--no-ff", "--no-edit", "side")
    git(queue.repo, "switch", "-q", "main")
    orders = [queue.add({"a": "1"}, start="joined"), queue.add([{"b": "1"}, {"b": "2"}])]
    commit(queue.repo, "By hand", {"b": "2"})
    assert all(isinstance(outcome, Landed) for outcome in queue.land().values())
    assert queue.files() >= {"side", "a", "b"}
    assert not queue.order(orders[1]).rebased


def test_a_landing_that_is_killed_after_the_move_is_recorded_next_time(queue):
    first = queue.add({"a": "1"})
    orders = [first, queue.add({"a": "2"}, start=first), queue.add({"a": "3"}, start=first)]
    commit(queue.repo, "Meanwhile", {"c": "1"})
    hook = script(queue.repo / ".git/hooks/post-merge", "kill -9 $(ps -o ppid= -p $PPID)")
    queue.hub.run("order", "land", "--all", code=-9)
    assert queue.states(*orders) == "verified verified verified"
    os.remove(hook)
    queue.land()
    assert (queue.states(*orders), queue.runs()) == ("landed landed open", 1)


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("is_dropped", [False, True])
def test_git_is_killed_between_the_files_and_the_branch(queue, is_dropped):
    orders, tip = [queue.add({name: "1"}) for name in "ab"], git(queue.repo, "rev-parse", "main")
    kill = 'test "$1" = prepared && grep -q refs/heads/main && kill $PPID; exit 0'
    hook = script(queue.repo / ".git/hooks/reference-transaction", kill)
    assert "git was killed" in str(queue.land()[orders[0]])
    assert (git(queue.repo, "rev-parse", "main"), (queue.repo / "b").exists()) == (tip, True)
    os.remove(hook)
    if is_dropped:
        issuing.drop(queue.own, queue.caller, orders[1], "Not wanted.")
    queue.land()
    if is_dropped:
        assert "b" not in queue.files()
    else:
        assert (queue.states(*orders), queue.runs()) == ("landed landed", 1)
        assert not git(queue.repo, "status", "--porcelain")


@pytest.mark.long
@pytest.mark.parametrize(("count", "kills"), [(6, 5), pytest.param(40, 60, marks=pytest.mark.long)])
def test_the_branch_is_never_red_whatever_is_killed(queue, count, kills):
    """Two queues run at once. Each dies just before or after a seeded one of its writes and programs."""
    chance = random.Random(count)
    names = ["left", "right", *(f"bad{n}" if n % 6 == 0 else f"good{n}" for n in range(count - 2))]
    chance.shuffle(names)
    orders = {name: queue.add({name: "1"}) for name in names}
    commit(queue.repo, "Meanwhile", {"c": "1"})
    killed = 0
    for _ in range(kills * 2):
        argvs = [
            [sys.executable, "-c", DYING, queue.own.root, str(chance.randrange(40 * count))] for _ in "ab"
        ]
        codes = [process.wait(300) for process in [subprocess.Popen(argv) for argv in argvs]]
        assert set(codes) <= {0, -signal.SIGKILL}
        killed += codes.count(-signal.SIGKILL)
        if killed >= kills:
            break
    queue.land()
    for tip in git(queue.repo, "reflog", "--format=%H", "main").split():
        files = queue.files(tip)
        assert not {"left", "right"} <= files
        assert not any(name.startswith("bad") for name in files)
    second = max("left", "right", key=names.index)
    for name, order in orders.items():
        is_good = name != second and not name.startswith("bad")
        kinds = [event["kind"] for event in queue.order(order).history]
        assert (queue.states(order), kinds.count("land")) == (("landed", 1) if is_good else ("open", 0))
        assert git(queue.repo, "log", "--format=%s").split("\n").count(f"Add {name}") == is_good
    assert (git(queue.repo, "status", "--porcelain"), killed >= kills) == ("", True)


DYING = """
import itertools, os, sys
from hub_checks.base import files, processes
from hub_checks.base.hub import Hub
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.queue import running
from hub_checks.model.sessions.caller import Caller

steps = itertools.count()

def mortal(function):
    def call(*args, **options):
        next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), 9)
        result = function(*args, **options)
        next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), 9)
        return result
    return call

processes.run, files.write_atomic, Ledger.add = map(mortal, (processes.run, files.write_atomic, Ledger.add))
running.land_all(Hub(sys.argv[1]), Caller(Hub(sys.argv[1]), None, None))
"""
