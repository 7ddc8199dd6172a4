"""Fakes and honest work in projects of other shapes."""

import json
import sys

import pytest
from features.orders.test_verify import BREAK, CODE, CONFIG
from support.hubs import APP, CI
from support.shell import git, run

from hub_checks.base.hub import Hub
from hub_checks.model import chain

MORE = {"src/calc/more.py": "X = 1\n"}
UNIT = """\
import unittest
class Unit(unittest.TestCase):
    def test_a(self):
        for each in (1, 2):
            with self.subTest(each):
                self.assertTrue(each)
    def test_b(self):
        self.assertEqual(1, 1)
"""


@pytest.mark.long
@pytest.mark.parametrize("options", [["-e"], []], ids=["editable", "copy"])
def test_a_makefile_with_its_own_python_path_tests_this_commits_module(job, on_path, options):
    project = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["pytest"]\n'
    files = {"src/calc.py": (job.repo / CODE).read_text(), "check.sh": "PYTHONPATH=. pytest"}
    job.work({CODE: None, CONFIG: project, **files, ".gitignore": ".venv\nbuild\n*.egg-info"}, "main")
    run("uv", "venv", "-q", "-p", sys.executable, job.repo / ".venv")
    run("uv", "pip", "install", "-q", *options, ".", cwd=job.repo)
    job.issue(check="sh check.sh")
    job.work({"src/calc.py": BREAK[CODE]})
    job.receipt()
    assert "test_half" in job.verify(1)[1]


@pytest.mark.long
def test_no_path_of_this_machine_reaches_the_ledger(job, hub, tmp_path):
    job.issue(check='echo "$PWD/x $HOME/y"; false')
    job.work(MORE)
    job.receipt()
    assert job.verify(1)[1].endswith("the code/x ~/y")
    git(tmp_path, "init", "--bare", "a secret place")
    git(job.repo, "remote", "add", "near", tmp_path / "a secret place")
    asked = json.loads(hub.run("push", "infra", "main", "main", "--remote", "near", "--json").stdout)
    hub.run("reject", asked["approval"])
    assert "secret place" not in hub.run("ledger", "show").stdout


def test_a_private_folders_approvals_are_hidden(job, hub, home):
    hub.configure(private=[APP])
    git(home, "init", "--bare", home / "forge/acme/infra.git")
    approval = json.loads(hub.run("push", "infra", "main", "layoffs", "--json").stdout)["approval"]
    session = hub.session(CI)
    assert "layoffs" not in session.run("approvals").stdout
    session.run("reject", approval, code=1)
    hub.run("reject", approval)
    assert "layoffs" in hub.run("ledger", "show").stdout
    assert "layoffs" not in session.run("ledger", "show").stdout


def test_a_record_that_lacks_fields_is_passed_over(job, hub):
    job.issue()
    for directory in chain.LOGS:
        log = chain.Log(Hub(str(hub.root)), directory)
        for kind in ("issue", "receipt", "verify", "take", "new"):
            log.append(kind, order=job.id)
    assert f"{job.id} open" in hub.context("app")
    assert hub.run("goal", "list").stdout == "No goals.\n"
    assert "verify" in hub.run("ledger", "show").stdout


def test_repair_asks_before_it_drops_another_clones_last_record(job, hub):
    job.issue()
    (own,) = (hub / "ledger").iterdir()
    other = own.with_name("other.tsv")
    other.write_text(own.read_text().replace("doubling", "tripling"))
    assert "only the owner" in hub.run("ledger", "repair", code=1).stderr
    assert "tripling" in other.read_text()


@pytest.mark.long
def test_unittest_is_counted_with_the_checkouts_venv_named_in_the_check(job):
    run(sys.executable, "-m", "venv", "--without-pip", job.repo / ".venv")
    job.work({"test_unit.py": UNIT}, "main")
    job.issue("--refactor", check=". .venv/bin/activate && .venv/bin/python -m unittest")
    job.work(MORE)
    job.receipt(2)
    assert job.verify(0) == (set(), "")
    job.work({"test_unit.py": ("    def test_b", "    @unittest.skip('')\n    def test_b")})
    job.receipt(1, skipped=1)
    assert job.verify(1)[0] == {"skipped"}
    job.work({"test_unit.py": ("(1, 2)", "(1, 0)")})
    job.receipt(1, skipped=1)
    assert "test_unit.py::Unit::test_a" in job.verify(1)[1]
