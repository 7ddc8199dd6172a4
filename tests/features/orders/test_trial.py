"""What `order new` says of the checks, before any work."""

import shutil

import pytest
from support.hubs import APP
from support.shell import wait_for

from hub_checks.base.hub import Hub
from hub_checks.features.orders import trial
from hub_checks.features.orders.ledger import Ledger


@pytest.mark.long
def test_it_says_at_once_what_will_not_work(job, hub):
    job.work({"tests/test_red.py": "def test_red(): assert 0"}, "main")
    checks = ["--check", "pytest", "--check", "no-such-linter", "--changes", "test_typo"]
    checks += ["--check", "pytest tests && pytest slow"]
    order = job.order("new", APP, "--title", "Doubling", *checks)["id"]
    wait_for(lambda: "At the base" in hub.run("order", "show", order).stdout, 120)
    said = hub.run("order", "new", APP, "--title", "Halving", *checks)
    for words in (
        "`pytest` has 5 passed, 1 failed",
        "tolerated if they still do: tests/test_red.py::test_red",
        "Will not work, unless the work adds what it lacks: `no-such-linter`",
        "no file: test_typo",
        "the rest of a check from running: pytest tests && pytest slow; give each part",
    ):
        assert words in said.stdout + said.stderr


@pytest.mark.long
def test_a_slow_check_is_tried_in_the_background(job, hub, tmp_path, monkeypatch):
    gate, runs = tmp_path / "gate", tmp_path / "runs"
    check = f"echo >> {runs}; for n in $(seq 600); do test -e {gate} && break; sleep 0.1; done"
    gate.touch()
    for _ in range(2):
        job.issue(check=check)
        wait_for(lambda: "pass already" in hub.run("order", "show", job.id).stdout)
    assert runs.read_text() == "\n"

    shutil.rmtree(hub / ".local/cache/bases")
    gate.unlink()
    monkeypatch.setattr(trial, "WAIT_SECONDS", 0)
    runtime = Hub(str(hub.root))
    assert "still being tried" in trial.start(runtime, Ledger.read(runtime).order(job.id))[0]
    gate.touch()
    wait_for(lambda: "pass already" in hub.run("order", "show", job.id).stdout)
