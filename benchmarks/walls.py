"""What walls cost: starting a command beside sandbox-runtime, and a test suite beside its time outside."""

import json
import sys
from collections.abc import Iterator

from . import hubs
from .bench import Bench, Cases
from .hubs import Hub, write
from .timing import Process

# What walls could slow: paths, files and new processes. No test sleeps.
TESTS = """import subprocess, pytest
@pytest.mark.parametrize("number", range(150))
def test_files(number, tmp_path):
    for name in range(60):
        (tmp_path / f"{name}.txt").write_text(str(number) * 500)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.run(["git", "status", "--porcelain"], cwd=tmp_path, capture_output=True)
    assert len(listed.stdout.splitlines()) == 60
"""


def suite(bench: Bench) -> Iterator[str]:
    # Each is the other's neighbour, so each has a hub and its checkouts to hide.
    sized = {
        f"{name.title()} hub": hubs.in_use(bench.scratch / f"walls-{name}", scale, bench.text, orders=0)
        for name, scale in hubs.SIZES.items()
    }
    return bench.table({title: _cases(bench, hub) for title, hub in sized.items()})


def _cases(bench: Bench, hub: Hub) -> Cases:
    def walled(*argv: object, **options: object) -> Process:
        return Process([hub.root / "bin/hub", "wall", hub.folder, "--", *argv], cwd=hub.checkout, **options)

    peer = {}
    if bench.options.srt:
        paths = {"denyRead": [str(hub.root / ".git")], "allowWrite": [str(hub.checkout)], "denyWrite": []}
        rules = {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": paths}
        settings = write(bench.scratch / f"{hub.root.name}.json", json.dumps(rules))
        argv = [bench.options.srt, "--settings", settings, "echo", "started"]
        theirs = Process(argv, cwd=hub.checkout, label="sandbox-runtime", expect="started")
        peer = {"against": theirs, "target": 0.2}
    tests = write(hub.checkout / "test_files.py", TESTS)
    argv = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q", tests]
    argv += ["--basetemp", hub.checkout / "scratch"]
    outside = Process(argv, cwd=hub.checkout, label="outside", expect="150 passed")
    return {
        "`wall FOLDER -- echo`": walled("echo", "started", expect="started", **peer),
        "`wall FOLDER -- bin/hub context`": walled(
            hub.root / "bin/hub", "context", hub.folder, expect="Brief"
        ),
        "A test suite, walled": walled(*argv, expect="150 passed", against=outside, target=1.03),
    }
