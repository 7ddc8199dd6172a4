import concurrent.futures
import hashlib
import json
import random
import subprocess
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP
from support.shell import commit
from support.terminal import type_at_terminal

from hub_checks.base.hub import Hub
from hub_checks.model import chain


def rehashed(lines, start):
    """An edit by someone who knows the format."""
    previous = lines[start - 1][:64]
    for at in range(start, len(lines)):
        body = json.dumps(
            {**json.loads(lines[at][65:]), "prev": previous, **({"title": "forged"} if at == start else {})}
        )
        previous = hashlib.sha256(body.encode()).hexdigest()
        lines[at] = f"{previous}\t{body}"
    return lines


DAMAGE = {
    "edited": (
        lambda lines: [*lines[:2], lines[2].replace("goal 3", "goal 9"), *lines[3:]],
        ":3: record 3 was edited",
    ),
    "removed": (lambda lines: lines[:1] + lines[2:], ":2: record 2 was removed"),
    "reordered": (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], ":2: record 2 is out of order"),
    "repeated": (lambda lines: [*lines[:3], lines[1], *lines[3:]], ":4: record 4 is out of order"),
    "one rehashed": (lambda lines: [*rehashed(lines[:3], 2), *lines[3:]], "record 3 was edited"),
    "all rehashed": (lambda lines: rehashed(lines, 2), "record 3 was edited since it was committed"),
    "tail cut": (lambda lines: lines[:3], "cut off, from record 4 of 5"),
    "emptied": (lambda lines: [], "cut off, from record 1 of 5"),
}


@pytest.fixture
def log(hub):
    for number in range(1, 6):
        hub.run("goal", "new", APP, f"goal {number}")
    (path,) = (hub / "goals").iterdir()
    return path


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_halts_changes_and_is_repaired(hub, log, kind):
    commit(hub.root)
    whole = log.read_text()
    log.write_text("".join(f"{line}\n" for line in DAMAGE[kind][0](whole.splitlines())))
    assert DAMAGE[kind][1] in hub.run("ledger", "verify", code=1).stdout
    refusal = hub.run("goal", "new", APP, "more", code=1).stderr
    assert f"goals/{log.name}" in refusal
    assert "bin/hub ledger repair" in refusal
    hub.run("ledger", "repair")
    assert log.read_text() == whole
    hub.run("goal", "new", APP, "more")
    assert hub.run("ledger", "verify").stdout == "Intact: 6 record(s).\n"


@pytest.mark.long
def test_another_clone_notices_a_committed_cut_from_history_alone(hub, log, remote, tmp_path):
    hub.sync()
    log.unlink()
    commit(hub.root)
    hub.git("push")
    other = hub.clone(tmp_path / "other")
    assert "cut off, from record 1 of 5 committed" in other.doctor()["ledger_is_intact"]["detail"]
    other.run("ledger", "repair")
    assert len(json.loads(other.run("goal", "list", "--json").stdout)) == 5


def test_records_with_no_intact_copy_are_dropped_only_by_the_owner(hub, log, tmux):
    log.write_text(log.read_text().replace("goal 3", "goal 9"))
    next((hub / ".git/hub/logs").iterdir()).unlink()
    assert "only the owner" in hub.run("ledger", "repair", code=1).stderr
    assert "Drop records 3 to 5?" in type_at_terminal(tmux, hub.root, ["bin/hub", "ledger", "repair"], "yes")
    assert hub.run("ledger", "verify").stdout == "Intact: 2 record(s).\n"


def test_a_file_as_an_editor_saves_it_is_intact(hub, log):
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n").rstrip())
    hub.run("goal", "new", APP, "more")
    assert hub.run("ledger", "verify").stdout == "Intact: 6 record(s).\n"


@given(st.text(max_size=20), st.integers(0, 400), st.booleans())
def test_a_crash_at_any_byte_of_an_append_loses_nothing(tmp_path_factory, text, kept, is_in_copy):
    root = tmp_path_factory.mktemp("log")
    hub = Hub(str(root))
    chain.Log(hub, "ledger").append("note", text="acknowledged")
    paths = [next(root.glob("ledger/*")), next(root.glob(".local/kept/logs/*"))]
    before = [path.read_bytes() for path in paths]
    chain.Log(hub, "ledger").append("note", text=text)
    paths[is_in_copy].write_bytes(paths[is_in_copy].read_bytes()[: len(before[is_in_copy]) + kept])
    if not is_in_copy:
        paths[1].write_bytes(before[1])
    chain.Log(hub, "ledger").append("note", text="next")
    after = chain.Log(hub, "ledger")
    assert not after.problems
    assert [each["text"] for each in after.records] in (
        ["acknowledged", "next"],
        ["acknowledged", text, "next"],
    )
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_full_file_gets_a_sequel(tmp_path):
    hub = Hub(str(tmp_path))
    log = chain.Log(hub, "ledger")
    for _ in range(15):
        log.append("note", text="word " * 18_000)
    assert max(path.stat().st_size for path in tmp_path.glob("ledger/*")) < 700_000
    assert len(chain.Log(hub, "ledger").records) == 15


@pytest.mark.long
def test_no_acknowledged_record_is_lost_under_kills(hub, tmp_path):
    hub.add_repo(APP, tmp_path / "code")

    def write(worker):
        dice, acknowledged, kills = random.Random(worker), [], 0
        for number in range(40):
            title = f"w{worker}-{number}"
            terms = ["--title", title, "--why", "W", "--check", "true", "--bounds", "B"]
            words = ["order", "new", APP, *terms] if number % 2 else ["goal", "new", APP, title]
            with subprocess.Popen([hub / "bin/hub", *words], stdout=subprocess.DEVNULL) as process:
                killer = threading.Timer(dice.uniform(0, 0.25) if dice.random() < 0.7 else 60, process.kill)
                killer.start()
            killer.cancel()
            assert process.returncode in (0, -9)
            acknowledged += [title] * (process.returncode == 0)
            kills += process.returncode == -9
        return acknowledged, kills

    with concurrent.futures.ThreadPoolExecutor() as pool:
        results = list(pool.map(write, range(3)))
    listed = [
        row["title"]
        for kind in ("order", "goal")
        for row in json.loads(hub.run(kind, "list", "--json").stdout)
    ]
    assert all(acknowledged and kills and set(acknowledged) <= set(listed) for acknowledged, kills in results)
    assert len(listed) == len(set(listed))
    hub.run("ledger", "verify")
