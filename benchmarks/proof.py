"""What proof costs: a second order on one base, beside one run of its checks."""

import json
import shlex
import sys
from collections.abc import Iterator

from . import hubs
from .bench import Bench
from .hubs import Hub, write
from .timing import Case, Process, run

CHECK = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q"
# Each test takes 50 ms.
OLD_TESTS = """import time, pytest
@pytest.mark.parametrize("number", range({count}))
def test_old(number):
    time.sleep(0.05)
    assert number >= 0
"""
NEW_TEST = "from calc import half\ndef test_rounds_up():\n    assert half(5) == 3\n"


def suite(bench: Bench) -> Iterator[str]:
    columns = {}
    for seconds in (3, 30):
        hub = hubs.in_use(bench.scratch / f"proof-{seconds}", 1, bench.text, 100)
        columns[f"Tests of {seconds} s"] = {"`order done`, a second order": _second_order(hub, seconds)}
    return bench.table(columns)


def _second_order(hub: Hub, seconds: int) -> Case:
    """The target leaves nothing extra for the new test's run at the base."""
    checkout, issued = hub.checkout, []

    def commit(files: dict[str, str]) -> None:
        run("git", "add", *(write(checkout / name, text) for name, text in files.items()), cwd=checkout)
        run("git", "commit", "-m", "Work", cwd=checkout)

    def issue() -> None:
        said = hub.run("order", "new", hub.folder, "--title", "Round up", "--check", CHECK, "--json")
        issued.append(json.loads(said)["id"])
        # One commit cannot be the work of two orders.
        write(checkout / "test_new.py", NEW_TEST.replace("rounds_up", f"rounds_up_{len(issued)}"))
        run("git", "commit", "--all", "--amend", "--no-edit", cwd=checkout)

    commit(
        {"calc.py": "def half(a):\n    return a // 2\n", "test_old.py": OLD_TESTS.format(count=seconds * 20)}
    )
    run("git", "switch", "--detach", cwd=checkout)
    commit({"calc.py": "def half(a):\n    return -(-a // 2)\n", "test_new.py": NEW_TEST})
    by_hand = Process(["bash", "-c", CHECK], cwd=checkout, label="runs of the checks", expect="passed")
    done = hub.command(
        "order", "done", lambda: issued[-1], before=issue, against=by_hand, target=1.3, expect="Proof"
    )
    done.run()
    return done
