"""Three clones write and sync at once, and are killed at random. `nox -s kills` runs it at length."""

import contextlib
import itertools
import os
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.hubs import APP, CI
from support.shell import contents, git, write

KILLS = int(os.environ.get("HUB_TEST_KILLS", "30"))
SEED = int(os.environ.get("HUB_TEST_SEED", "1"))
SHARED = f"{APP}/shared.md"


def kill(process, whole_tree):
    """As when a laptop dies: its git goes too, but the server's side of a push does not."""
    parent = psutil.Process(process.pid)
    parent.suspend()
    for child in parent.children() if whole_tree else []:
        with contextlib.suppress(psutil.Error):
            child.kill()
    parent.kill()


def write_line(hub, line, way):
    if way == "journal":
        hub.run("journal", APP, line)
    elif way == "append":
        with open(hub / SHARED, "a") as file:
            file.write(f"{line}\n")
    elif way == "new file":
        write(hub / APP / f"memory/{line}.md", f"{line}\n")
    else:
        path = hub / CI / "STATE.md"
        text = path.read_text().replace("## Open\n", f"## Open\n- {line}\n", 1)
        write(hub / ".local/saving", text).rename(path) if way == "replace" else path.write_text(text)


@pytest.mark.long
def test_every_acknowledged_line_reaches_every_clone(hub, remote, tmp_path):
    write(hub / SHARED, "start\n")
    hub.sync()
    clones = [hub, hub.clone(tmp_path / "second"), hub.clone(tmp_path / "third")]
    acknowledged, kills, finished, done = [], [], [], threading.Event()

    def writer(number):
        dice = random.Random(f"{SEED} writer {number}")
        for count in itertools.count():
            if done.wait(dice.uniform(0, 0.3)):
                return
            line = f"line-{number}-{count}"
            write_line(
                clones[number], line, dice.choice(["journal", "append", "new file", "replace", "rewrite"])
            )
            acknowledged.append(line)

    def syncer(number):
        dice, usual = random.Random(f"{SEED} syncer {number}"), 1.0
        while len(kills) < KILLS and not done.is_set():
            start = time.monotonic()
            with subprocess.Popen(
                [clones[number] / "bin/sync", "--yes"], stdout=subprocess.DEVNULL
            ) as process:
                try:
                    # Some runs are left to finish, which shows how long a whole one takes.
                    finished.append(process.wait(dice.uniform(0, usual) if dice.random() < 0.8 else None))
                    usual = (usual + time.monotonic() - start) / 2
                except subprocess.TimeoutExpired:
                    kill(process, whole_tree=dice.random() < 0.7)
                    kills.append(number)

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(writer, number) for number in range(3)]
        try:
            list(pool.map(syncer, range(3)))
        finally:
            done.set()
        for each in writers:
            each.result()
    for clone in clones * 2:
        clone.sync(None)
    files = contents(hub.root, ".claude")
    counts = Counter(
        word.decode() for text in files.values() for word in text.split() if word.startswith(b"line-")
    )
    repeated = [line for line in acknowledged if counts[line] > 1]
    print(f"{len(kills)} kills, {len(finished)} syncs, {len(acknowledged)} lines, {len(repeated)} repeated")
    assert len(acknowledged) > KILLS / 3
    assert [line for line in acknowledged if not counts[line]] == []
    assert set(finished) <= {0, 1}
    for clone in clones:
        clone.sync("nothing to sync")
        assert contents(clone.root, ".claude") == files
        assert clone.git("status", "--porcelain") == ""
        assert clone.git("rev-parse", "HEAD") == git(remote, "rev-parse", "main")
        assert list((clone / ".git").rglob("*.lock")) == []
        clone.git("fsck", "--connectivity-only")
